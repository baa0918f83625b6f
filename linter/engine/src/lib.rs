pub mod limits;
mod source;
pub mod syntax;
pub mod version;
pub use source::{FileId, Position, SourceFile, Span};
