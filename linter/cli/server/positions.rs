//! Between our paths and offsets and the protocol's URIs and positions.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tfsettle_engine::{Span, Workspace};
use url::Url;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

pub struct Document {
    /// As the client spells it.
    pub uri: String,
    pub version: Value,
    pub text: String,
}

pub struct Client {
    pub encoding: &'static str,
    pub open: FxHashMap<PathBuf, Document>,
    /// Each of its folders with links resolved, and as the client has it.
    folders: Vec<(PathBuf, PathBuf)>,
}

/// The path with links resolved, even if the file is not saved yet.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
    let existing =
        path.ancestors().find_map(|outer| Some(dunce::canonicalize(outer).ok()?.join(path.strip_prefix(outer).ok()?)));
    Some(existing?.components().collect())
}

impl Client {
    pub fn new(initialize: &Value) -> Client {
        let offered = initialize["capabilities"]["general"]["positionEncodings"].as_array().into_iter().flatten();
        let encoding =
            offered.filter_map(|offer| ["utf-8", "utf-16", "utf-32"].into_iter().find(|known| offer == known)).next();
        let folders = initialize["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let spellings =
            |uri: &Value| Some((path_of(uri.as_str()?)?, Url::parse(uri.as_str()?).ok()?.to_file_path().ok()?));
        let folders = folders.chain([&initialize["rootUri"]]).filter_map(spellings).collect();
        Client { encoding: encoding.unwrap_or("utf-16"), open: FxHashMap::default(), folders }
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().map(|(real, _)| real)
    }

    pub fn uri(&self, path: &Path) -> Option<String> {
        if let Some(document) = self.open.get(path) {
            return Some(document.uri.clone());
        }
        let spelled = self.folders.iter().find_map(|(real, own)| Some(own.join(path.strip_prefix(real).ok()?)));
        Url::from_file_path(spelled.as_deref().unwrap_or(path)).ok().map(String::from)
    }

    pub fn range(&self, workspace: &Workspace, span: Span) -> Range {
        let source = workspace.source(span.file);
        // Our text never starts with a byte order mark, and a buffer may.
        let mark = self
            .open
            .get(&source.path)
            .and_then(|document| document.text.get(..3))
            .filter(|start| *start == "\u{feff}");
        let position = |offset: u32| {
            let offset = source.text.floor_char_boundary(offset as usize);
            let line = source.line_index(offset);
            let before =
                [mark.filter(|_| line == 0).unwrap_or_default(), &source.text[source.line_starts()[line]..offset]];
            Position { line, character: before.iter().map(|text| self.width(text)).sum() }
        };
        Range { start: position(span.start), end: position(span.end) }
    }

    fn width(&self, text: &str) -> usize {
        match self.encoding {
            "utf-8" => text.len(),
            "utf-32" => text.chars().count(),
            _ => text.encode_utf16().count(),
        }
    }

    /// Applies one change of a `didChange`.
    pub fn edit(&self, text: &mut String, range: Option<Range>, new: &str) {
        let offset = |position: Position| {
            let start: usize = text.split_inclusive('\n').take(position.line).map(str::len).sum();
            let line = text[start..].lines().next().unwrap_or_default();
            let mut used = 0;
            let mut characters = line.char_indices().skip_while(|(_, character)| {
                used += self.width(character.encode_utf8(&mut [0; 4]));
                used <= position.character
            });
            start + characters.next().map_or(line.len(), |(at, _)| at)
        };
        let bytes = range.map_or(0..text.len(), |range| offset(range.start.min(range.end))..offset(range.end));
        text.replace_range(bytes, new);
    }
}
