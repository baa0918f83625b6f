//! Fixes, as byte-range edits that leave comments, layout and line ends alone.

mod arguments;
mod editor;
mod ignoring;
mod imports;
mod locals;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(crate) use arguments::for_row;
pub use editor::Editor;
pub(crate) use ignoring::{add_ignore, narrowest_entry, remove_entry, rewrite_entry};
pub(crate) use imports::import_to_data;
pub(crate) use locals::pass_through_locals;
use tfsettle_engine::Span;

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

/// The places that the fixes taken so far will change.
#[derive(Default)]
pub struct Claims {
    spans: BTreeSet<Span>,
    reshaped: BTreeSet<PathBuf>,
}

impl Claims {
    /// Takes `fix`, unless it collides with an earlier one. Edits that merely touch collide too, since either may
    /// have counted on its neighbour.
    pub fn take(&mut self, fix: &Fix) -> bool {
        let touches = |&Edit { span, .. }: &Edit| {
            let last_before_end = self.spans.range(..=Span { start: span.end, end: u32::MAX, ..span }).next_back();
            last_before_end.is_some_and(|other| other.file == span.file && other.end >= span.start)
        };
        let is_free =
            !fix.edits.iter().any(touches) && fix.reshapes.clone().is_none_or(|folder| self.reshaped.insert(folder));
        self.spans.extend(fix.edits.iter().filter(|_| is_free).map(|edit| edit.span));
        is_free
    }
}
