//! Quoted strings, heredocs and the templates in them.

use std::ops::Range;

use super::{Breaks, Scan, Scanner};
use crate::limits;
use crate::syntax::Name;

/// A `%{ if }`, `%{ else }` or `%{ for }` that has not been closed yet.
struct OpenDirective<'t> {
    word: &'t str,
    range: Range<usize>,
}

impl<'t> Scanner<'t> {
    pub(super) fn label(&mut self) -> Scan<Name> {
        let start = self.at;
        if let Some(text) = self.plain_string() {
            return Ok(text.into());
        }
        self.quoted()?;
        let label =
            self.parsed_from(start).as_str().map(Name::from).filter(|_| !self.text[start..self.at].contains("${"));
        label.ok_or_else(|| self.error(start..self.at, "a block label cannot be a template"))
    }

    /// Takes a quoted string, if it has no escape and is no template.
    pub(super) fn plain_string(&mut self) -> Option<&'t str> {
        let inside = &self.rest()[1..];
        let length = inside.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'{' | b'\n' | b'\r'))?;
        (inside[length] == b'"').then(|| &self.take(length + 2)[1..=length])
    }

    pub(super) fn quoted(&mut self) -> Scan {
        let start = self.at;
        self.at += 1;
        let mut open = Vec::new();
        loop {
            match self.peek() {
                Some(b'"') => break,
                None | Some(b'\n' | b'\r') => return Err(self.error(start..self.at, "this string is never closed")),
                Some(b'\\') => self.escape()?,
                Some(b'$' | b'%') => self.sequence(&mut open)?,
                Some(_) => self.at += 1,
            }
        }
        self.at += 1;
        self.all_closed(&open)
    }

    fn escape(&mut self) -> Scan {
        let is_character = |digits: usize| {
            let hex = self.text.get(self.at + 2..self.at + 2 + digits).filter(|hex| !hex.starts_with('+'));
            hex.and_then(|hex| u32::from_str_radix(hex, 16).ok()).and_then(char::from_u32).is_some()
        };
        self.at += match self.rest().get(1) {
            Some(b'n' | b'r' | b't' | b'"' | b'\\') => 2,
            Some(b'u') if is_character(4) => 6,
            Some(b'U') if is_character(8) => 10,
            _ => return Err(self.error(self.at..self.at + 1, r"unknown escape; write `\\` for a backslash")),
        };
        Ok(())
    }

    pub(super) fn heredoc(&mut self) -> Scan {
        let start = self.at;
        self.at += 2;
        self.eat("-");
        let marker = self.identifier().ok_or_else(|| self.expected("a heredoc marker"))?;
        let opening = start..self.at;
        if self.line_break_length() == 0 {
            return Err(self.expected("a new line after the heredoc marker"));
        }
        self.at += self.line_break_length();
        let body_start = self.at;
        let mut open = Vec::new();
        while self.peek().is_some() {
            let line = &self.text[self.at..self.line_end(self.at)];
            let content_start = self.at + line.len() - line.trim_start().len();
            if line.trim() == marker {
                self.blank(self.at..content_start);
                let is_empty = self.at == body_start;
                self.at = content_start + marker.len();
                if is_empty {
                    self.blank(start..self.at);
                    self.masked[start..start + 2].fill(b'"');
                }
                return self.all_closed(&open);
            }
            if line.trim_start().starts_with(marker) {
                self.masked[content_start..content_start + marker.len()].fill(b'?');
            }
            self.template_line(&mut open)?;
        }
        Err(self.error(opening, format!("this heredoc is never closed by a line with only `{marker}`")))
    }

    pub(super) fn bare_template(&mut self) -> Scan {
        let mut open = Vec::new();
        while self.peek().is_some() {
            self.template_line(&mut open)?;
        }
        self.all_closed(&open)
    }

    fn template_line(&mut self, open: &mut Vec<OpenDirective<'t>>) -> Scan {
        while let Some(skipped) = memchr::memchr3(b'\n', b'$', b'%', self.rest()) {
            self.at += skipped;
            if self.eat("\n") {
                return Ok(());
            }
            self.sequence(open)?;
        }
        self.at = self.text.len();
        Ok(())
    }

    /// Scans what starts at a `$` or `%`.
    fn sequence(&mut self, open: &mut Vec<OpenDirective<'t>>) -> Scan {
        let start = self.at;
        if self.eat("$${") || self.eat("%%{") {
            Ok(())
        } else if self.eat("${") {
            self.eat("~");
            self.expression(Breaks::Ignored)?;
            self.close_sequence()
        } else if self.eat("%{") {
            self.directive(start, open)
        } else {
            self.at += 1;
            Ok(())
        }
    }

    fn close_sequence(&mut self) -> Scan {
        self.space(Breaks::Ignored)?;
        self.eat("~");
        self.expect("}")
    }

    fn directive(&mut self, start: usize, open: &mut Vec<OpenDirective<'t>>) -> Scan {
        self.eat("~");
        self.space(Breaks::Ignored)?;
        let word = self.identifier().unwrap_or_default();
        let range = start..self.at;
        match (word, open.last().map(|directive| directive.word)) {
            ("if" | "for", _) if self.depth >= limits::NESTING => {
                return Err(self.limit(format!("nested more than {} levels deep", limits::NESTING)));
            }
            ("if" | "for", _) => {
                if word == "if" { self.expression(Breaks::Ignored) } else { self.loop_header() }?;
                self.depth += 1;
                open.push(OpenDirective { word, range });
            }
            ("else", Some("if")) => {
                open.pop();
                open.push(OpenDirective { word, range });
            }
            ("endif", Some("if" | "else")) | ("endfor", Some("for")) => {
                self.depth -= 1;
                open.pop();
            }
            ("else" | "endif" | "endfor", _) => return Err(self.error(range, format!("`{word}` closes nothing here"))),
            _ => return Err(self.error(range, "unknown directive; write `%%{` for the text `%{`")),
        }
        self.close_sequence()
    }

    fn all_closed(&self, open: &[OpenDirective]) -> Scan {
        match open.last() {
            Some(last) => Err(self.error(last.range.clone(), format!("this `{}` is never closed", last.word))),
            None => Ok(()),
        }
    }
}
