//! Fixes, as byte-range edits that leave comments, layout and line ends alone.

mod arguments;
mod editor;
mod ignoring;
mod imports;
mod locals;

use std::path::PathBuf;

use tfsettle_engine::Span;

pub(crate) use arguments::for_row;
pub use editor::Editor;
pub(crate) use ignoring::{add_ignore, narrowest_entry, remove_entry, rewrite_entry};
pub(crate) use imports::import_to_data;
pub(crate) use locals::pass_through_locals;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// What to check after applying it. A fix without this is safe: it cannot change any plan.
    pub check: Option<String>,
    pub edits: Vec<Edit>,
    /// It picks new names or rewrites references in this module, so only one such fix may be applied at a time.
    pub reshapes: Option<PathBuf>,
}

impl Fix {
    /// Edits that merely touch collide too, since either may have counted on its neighbour.
    pub fn collides(&self, other: &Fix) -> bool {
        let touch =
            |a: &Edit, b: &Edit| a.span.file == b.span.file && a.span.start <= b.span.end && b.span.start <= a.span.end;
        (self.reshapes.is_some() && self.reshapes == other.reshapes)
            || self.edits.iter().any(|a| other.edits.iter().any(|b| touch(a, b)))
    }
}
