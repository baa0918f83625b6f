//! Text to trees. No other module imports a parser.
//!
//! hcl-rs builds the tree, but it stops at the first error, often misplaces it, can take exponential time to find
//! it, and rejects some valid files. So [`scan`] reads the text first, and hands over a copy of the same length
//! in which errors and troublesome bytes are masked. Spans then hold for the original.

mod json;
mod lower;
mod scan;
mod template;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

pub use json::{parse_json_configuration, parse_json_value};
pub use tree::*;

use crate::{FileId, Span};
use lower::Lowering;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// The text may well be valid, but it is past one of our limits.
    pub is_limit: bool,
}

/// What could be read of a file.
#[derive(Debug, Default)]
pub struct Document {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Arc<Block>>,
    pub errors: Vec<SyntaxError>,
    /// Top-level items that were left out because of an error.
    pub lost: Vec<Span>,
}

impl Document {
    /// Stands for a file of which nothing could be read.
    pub fn unreadable(cause: crate::Skipped) -> Document {
        let error = SyntaxError { span: cause.span, message: cause.detail, is_limit: true };
        Document { errors: vec![error], lost: vec![cause.span], ..Document::default() }
    }
}

pub fn parse(file: FileId, text: &str) -> Document {
    let scanned = scan::document(file, text);
    let mut document = Document { errors: scanned.errors, lost: scanned.lost, ..Document::default() };
    match hcl::edit::parser::parse_body(&scanned.masked) {
        Ok(body) => {
            let body = Lowering::new(file, text, 0).body(&body);
            document.attributes = body.attributes;
            document.blocks = body.blocks.into_iter().map(Arc::new).collect();
        }
        Err(error) => {
            document.errors.push(parser_limit(file, text, 0, &error));
            document.lost.push(Span::new(file, 0..text.len()));
        }
    }
    document
}

/// Parses a lone expression whose text starts at `offset` in `file`.
pub fn parse_expression(file: FileId, text: &str, offset: usize) -> Result<Expr, SyntaxError> {
    let masked = scan::expression(file, text).map_err(|error| shifted(error, offset))?;
    let start = masked.len() - masked.trim_start().len();
    let parsed = hcl::edit::parser::parse_expr(masked.trim()).map_err(|e| parser_limit(file, text, offset, &e))?;
    Ok(Lowering::new(file, &text[start..], offset + start).expression(&parsed))
}

/// Parses a template file, or a JSON string, whose text starts at `offset` in `file`.
pub fn parse_template(file: FileId, text: &str, offset: usize) -> Result<Expr, SyntaxError> {
    let masked = scan::template(file, text).map_err(|error| shifted(error, offset))?;
    let parsed = hcl::edit::parser::parse_template(&masked).map_err(|e| parser_limit(file, text, offset, &e))?;
    let lowering = Lowering::new(file, text, offset);
    Ok(lowering.template(&parsed, template::Style::Bare, Span::new(file, offset..offset + text.len())))
}

/// The comments of a file in native syntax, in order.
pub fn comments(file: FileId, text: &str) -> Vec<Span> {
    scan::document(file, text).comments
}

fn shifted(error: SyntaxError, offset: usize) -> SyntaxError {
    let range = error.span.range();
    SyntaxError { span: Span::new(error.span.file, range.start + offset..range.end + offset), ..error }
}

/// The scanner passed this text, so the fault is the parser's and not the author's.
fn parser_limit(file: FileId, text: &str, offset: usize, error: &hcl::edit::parser::Error) -> SyntaxError {
    let at = offset + text.floor_char_boundary(error.location().offset());
    let message = format!("the parser cannot read this: {}", error.message());
    SyntaxError { span: Span::new(file, at..at), message, is_limit: true }
}

/// Text as a string literal in native syntax.
pub fn quote(text: &str) -> String {
    hcl::edit::expr::Expression::from(text).to_string()
}
