//! The tool's own errors, as opposed to findings.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, NamedSource, SourceSpan};

use crate::terminal::{self, printable};

#[derive(Clone, Debug)]
pub struct Failure(Box<Details>);

#[derive(Clone, Debug, thiserror::Error, Diagnostic)]
#[error("{message}")]
struct Details {
    message: String,
    #[help]
    help: Option<String>,
    #[source_code]
    text: Option<NamedSource<String>>,
    #[label("here")]
    span: Option<SourceSpan>,
}

impl Failure {
    pub fn new(message: impl AsRef<str>) -> Failure {
        Failure(Box::new(Details { message: printable(message.as_ref()), help: None, text: None, span: None }))
    }

    /// For `map_err`: `doing` something to `path` failed.
    pub fn at<E: std::fmt::Display>(doing: &str, path: &Path) -> impl FnOnce(E) -> Failure {
        move |error| Failure::new(format!("cannot {doing} {}: {error}", path.display()))
    }

    pub fn help(mut self, help: impl AsRef<str>) -> Failure {
        self.0.help = Some(printable(help.as_ref()));
        self
    }

    /// Offers whichever of `known` is closest to `written`, if one is close.
    pub fn suggest<'k>(self, written: &str, known: impl Iterator<Item = &'k str>) -> Failure {
        match closest(written, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn located(mut self, path: &Path, text: &str, range: Range<usize>) -> Failure {
        let shown = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path);
        self.0.text = Some(NamedSource::new(printable(&shown.display().to_string()), terminal::printable_source(text)));
        self.0.span = Some(range.into());
        self
    }

    pub fn plain(&self) -> String {
        self.render(GraphicalTheme::unicode_nocolor())
    }

    fn render(&self, theme: GraphicalTheme) -> String {
        let mut text = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
        handler.render_report(&mut text, &*self.0).map_or_else(|_| self.0.message.clone(), |()| text)
    }

    pub fn print(&self) {
        // There is nowhere left to report a failure to write here.
        let _ = anstream::stderr().write_all(self.render(GraphicalTheme::unicode()).as_bytes());
    }
}

pub fn closest<'k>(written: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    let scored = known.map(|name| (strsim::jaro(written, name), name));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
