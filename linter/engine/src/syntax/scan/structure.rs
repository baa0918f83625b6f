//! Blocks and attributes, and where to go on after an error.

use rustc_hash::FxHashSet;

use super::{Breaks, Scan, Scanner, leading_identifier};
use crate::{Span, limits};

impl Scanner<'_> {
    /// Scans every top-level item, and returns those that had to be left out.
    pub(super) fn document(&mut self) -> Vec<Span> {
        let mut lost = Vec::new();
        let mut seen = FxHashSet::default();
        while self.at < self.text.len() {
            let (start, errors_before) = (self.at, self.errors.len());
            self.names.clear();
            let scanned = self.line().and_then(|()| match self.names.pop() {
                Some((name, at)) if !seen.insert(name) => Err(self.set_twice(name, at)),
                _ => Ok(()),
            });
            let Err(error) = scanned else { continue };
            // After one error in a block, the next may only be its echo.
            self.errors.truncate(errors_before + 1);
            if self.errors.len() == errors_before {
                self.errors.push(error);
            }
            let first_error = self.errors[errors_before].span.start as usize;
            let gives_up = self.errors.len() >= limits::SYNTAX_ERRORS_PER_FILE;
            self.at = if gives_up { self.text.len() } else { self.next_top_level_item(first_error) };
            self.masked[self.at..].copy_from_slice(&self.text.as_bytes()[self.at..]);
            self.blank(start..self.at);
            lost.push(Span::new(self.file, start..self.at));
        }
        lost
    }

    /// One line of a body: empty, an attribute, or a whole block.
    fn line(&mut self) -> Scan {
        self.space(Breaks::End)?;
        if self.peek().is_none() || self.line_break_length() > 0 {
            return self.end_of_line();
        }
        let start = self.at;
        let name = self.identifier().ok_or_else(|| self.expected("an argument or a block"))?;
        self.space(Breaks::End)?;
        if self.eat("=") {
            self.names.push((name, start));
            return self.value_or_recover(start);
        }
        if self.depth > 0 && self.line_break_length() > 0 && self.may_recover() {
            // A name that is still being typed takes nothing from its block.
            self.errors.push(self.expected("`=` or `{`"));
            self.blank(start..self.at);
        } else {
            self.block()?;
        }
        self.end_of_line()
    }

    fn end_of_line(&mut self) -> Scan {
        self.space(Breaks::End)?;
        if self.peek().is_some() && self.line_break_length() == 0 {
            return Err(self.expected("the end of the line"));
        }
        self.at += self.line_break_length();
        Ok(())
    }

    fn may_recover(&self) -> bool {
        self.errors.len() < limits::SYNTAX_ERRORS_PER_FILE
    }

    /// Scans an attribute's value. A broken one becomes `_`, so that the rest of its block is kept.
    fn value_or_recover(&mut self, name_start: usize) -> Scan {
        let value_start = self.at;
        let Err(error) = self.expression(Breaks::End).and_then(|()| self.end_of_line()) else { return Ok(()) };
        let resume = self.next_sibling(name_start).filter(|&resume| resume >= value_start + 2 && self.may_recover());
        let Some(resume) = resume else { return Err(error) };
        self.errors.push(error);
        let touched = resume..self.text.ceil_char_boundary(self.at.max(resume));
        self.masked[touched.clone()].copy_from_slice(&self.text.as_bytes()[touched]);
        self.blank(value_start..resume);
        self.masked[value_start] = b'_';
        self.masked[resume - 1] = b'\n';
        self.at = resume;
        Ok(())
    }

    /// The start of the next line that, by its indentation, is no longer part of the attribute at `name_start`.
    fn next_sibling(&self, name_start: usize) -> Option<usize> {
        let indent = name_start - self.text[..name_start].rfind('\n').map_or(0, |at| at + 1);
        let is_sibling = |line: &str| {
            let content = line.trim_start();
            let own_indent = line.len() - content.len();
            (own_indent <= indent && starts_item(content)) || (own_indent < indent && content.starts_with('}'))
        };
        let (start, line) = self.lines_after(name_start).find(|(_, line)| is_sibling(line))?;
        let leaves_block = line.len() - line.trim_start().len() < indent && starts_item(line.trim_start());
        (!leaves_block).then_some(start)
    }

    fn next_top_level_item(&self, after: usize) -> usize {
        self.lines_after(after).find(|(_, line)| starts_item(line)).map_or(self.text.len(), |(start, _)| start)
    }

    fn lines_after(&self, offset: usize) -> impl Iterator<Item = (usize, &str)> {
        let mut start = (self.line_end(offset) + 1).min(self.text.len());
        self.text[start..].split_inclusive('\n').map(move |line| {
            start += line.len();
            (start - line.len(), line)
        })
    }

    fn block(&mut self) -> Scan {
        while !self.eat("{") {
            if self.peek() == Some(b'"') {
                self.label()?;
            } else if self.identifier().is_none() {
                return Err(self.expected("`=` or `{`"));
            }
            self.space(Breaks::End)?;
        }
        let open = self.at - 1;
        self.space(Breaks::End)?;
        if self.peek().is_none() || self.line_break_length() > 0 {
            return self.nested(|scanner| scanner.body(open));
        }
        if self.identifier().is_some() {
            self.space(Breaks::End)?;
            self.expect("=")?;
            self.expression(Breaks::End)?;
        }
        self.expect("}")
    }

    fn body(&mut self, open: usize) -> Scan {
        let first_name = self.names.len();
        loop {
            self.space(Breaks::End)?;
            if self.eat("}") {
                break;
            }
            if self.peek().is_none() {
                return Err(self.error(open..open + 1, "this block is never closed"));
            }
            self.line()?;
        }
        let names = &mut self.names[first_name..];
        names.sort_unstable();
        if let Some(&[_, (name, at)]) = names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(self.set_twice(name, at));
        }
        self.names.truncate(first_name);
        Ok(())
    }

    fn set_twice(&self, name: &str, at: usize) -> super::SyntaxError {
        self.error(at..at + name.len(), format!("`{name}` is set twice"))
    }
}

fn starts_item(line: &str) -> bool {
    leading_identifier(line).is_some_and(|name| {
        let rest = line[name.len()..].trim();
        (rest.starts_with('=') && !rest.starts_with("==")) || rest.starts_with(['"', '{']) || rest.ends_with('{')
    })
}
