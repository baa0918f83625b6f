//! Source texts, and places in them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

/// Names a file within one [`crate::Workspace`]. Ids depend on thread timing, so never order output by them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a [`SourceFile`]'s text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    /// Absolute, with symbolic links resolved.
    pub path: PathBuf,
    /// Without its byte order mark.
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(id: FileId, path: PathBuf, text: String) -> Self {
        Self { id, path, text, line_starts: OnceLock::new() }
    }

    /// It is HCL, and not JSON, a template or data.
    pub fn is_native_syntax(&self) -> bool {
        self.path
            .extension()
            .is_some_and(|ending| ["tf", "tofu", "tfvars", "hcl"].iter().any(|native| ending == *native))
    }

    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        })
    }

    /// The line that holds `offset`, from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, with its line break.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let start_of = |line: usize| self.line_starts().get(line).copied().unwrap_or(self.text.len());
        start_of(index)..start_of(index + 1)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let index = self.line_index(offset);
        Position { line: index + 1, column: self.text[self.line_starts()[index]..offset].chars().count() + 1 }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }
}
