//! Operators, collections and references.

use super::{Breaks, Scan, Scanner};
use crate::limits;

/// Of a number that the parser is sure to hold.
const MAX_DIGITS: usize = 15;

impl Scanner<'_> {
    /// Scans an expression and the space around it.
    pub(super) fn expression(&mut self, breaks: Breaks) -> Scan {
        self.nested(|scanner| {
            scanner.operands(breaks)?;
            if scanner.eat("?") {
                scanner.expression(breaks)?;
                scanner.expect(":")?;
                scanner.expression(breaks)?;
            }
            Ok(())
        })
    }

    fn operands(&mut self, breaks: Breaks) -> Scan {
        for _ in 0..=limits::OPERATORS {
            self.operand(breaks)?;
            self.at += match self.rest() {
                [b'<', b'<', ..] => return Ok(()),
                [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
                [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>', ..] => 1,
                [sign @ (b'&' | b'|' | b'^'), ..] => {
                    return Err(self.error(self.at..self.at + 1, format!("there is no `{}` operator", *sign as char)));
                }
                _ => return Ok(()),
            };
        }
        Err(self.limit(format!("more than {} operators in a row", limits::OPERATORS)))
    }

    fn operand(&mut self, breaks: Breaks) -> Scan {
        self.space(breaks)?;
        match self.peek() {
            Some(b'!' | b'-') => {
                self.at += 1;
                return self.nested(|scanner| scanner.operand(breaks));
            }
            Some(b'"') => self.quoted()?,
            Some(b'<') if self.rest().starts_with(b"<<") && !self.rest().starts_with(b"<<<") => self.heredoc()?,
            Some(b'0'..=b'9') => self.number(),
            Some(b'(') => self.bracketed(")", |scanner| scanner.expression(Breaks::Ignored))?,
            Some(b'[') => self.bracketed("]", Self::tuple)?,
            Some(b'{') => self.bracketed("}", Self::object)?,
            _ => self.name_or_call(breaks)?,
        }
        self.accessors(breaks)
    }

    pub(super) fn bracketed(&mut self, close: &str, inside: impl FnOnce(&mut Self) -> Scan) -> Scan {
        let open = self.at;
        self.at += 1;
        inside(self).and_then(|()| self.expect(close)).map_err(|error| {
            if error.span.start as usize == self.text.len() {
                self.error(open..open + 1, format!("this `{}` is never closed", &self.text[open..=open]))
            } else {
                error
            }
        })
    }

    fn number(&mut self) {
        let start = self.at;
        self.at += number_length(self.rest());
        let digits = &self.text[start..self.at];
        if digits.len() > MAX_DIGITS || digits.contains(['e', 'E']) || (digits.starts_with('0') && digits.len() > 1) {
            self.blank(start..self.at);
            self.masked[start] = b'0';
        }
    }

    fn name_or_call(&mut self, breaks: Breaks) -> Scan {
        self.identifier().ok_or_else(|| self.expected("a value"))?;
        self.space(breaks)?;
        let mut is_qualified = false;
        while self.eat("::") {
            self.space(breaks)?;
            self.identifier().ok_or_else(|| self.expected("a function name"))?;
            self.space(breaks)?;
            is_qualified = true;
        }
        match self.peek() {
            Some(b'(') => self.bracketed(")", |scanner| scanner.items(b')', Self::expression)),
            _ if is_qualified => Err(self.expected("`(`")),
            _ => Ok(()),
        }
    }

    pub(super) fn items(&mut self, close: u8, item: fn(&mut Self, Breaks) -> Scan) -> Scan {
        loop {
            self.space(Breaks::Ignored)?;
            if self.peek() == Some(close) {
                return Ok(());
            }
            item(self, Breaks::Ignored)?;
            if close == b')' && self.eat("...") {
                return self.space(Breaks::Ignored);
            }
            if !self.eat(",") && self.peek() != Some(close) {
                return Err(self.expected(&format!("`,` or `{}`", close as char)));
            }
        }
    }

    fn tuple(&mut self) -> Scan {
        self.space(Breaks::Ignored)?;
        if self.keyword("for") { self.for_expression(false) } else { self.items(b']', Self::expression) }
    }

    fn object(&mut self) -> Scan {
        let open = self.at - 1;
        self.space(Breaks::Ignored)?;
        if self.keyword("for") { self.for_expression(true) } else { self.fields(open, Self::expression) }
    }

    /// `part` scans each key and each value of the object that starts at `open`.
    pub(super) fn fields(&mut self, open: usize, part: fn(&mut Self, Breaks) -> Scan) -> Scan {
        self.space(Breaks::Ignored)?;
        while self.peek() != Some(b'}') {
            part(self, Breaks::End)?;
            if !matches!(self.peek(), Some(b'=' | b':')) {
                return Err(self.expected("`=`"));
            }
            self.mask_as_comma();
            part(self, Breaks::End)?;
            if self.peek() == Some(b',') || self.line_break_length() > 0 {
                self.mask_as_comma();
                self.space(Breaks::Ignored)?;
            } else if self.peek() != Some(b'}') {
                return Err(self.expected("`,`, `}` or a new line"));
            }
        }
        self.masked[open] = b'[';
        self.masked[self.at] = b']';
        Ok(())
    }

    fn mask_as_comma(&mut self) {
        self.masked[self.at] = b',';
        self.at += 1;
    }

    fn for_expression(&mut self, is_object: bool) -> Scan {
        self.loop_header()?;
        self.expect(":")?;
        self.expression(Breaks::Ignored)?;
        if is_object {
            self.expect("=>")?;
            self.expression(Breaks::Ignored)?;
            self.eat("...");
            self.space(Breaks::Ignored)?;
        }
        if self.keyword("if") { self.expression(Breaks::Ignored) } else { Ok(()) }
    }

    /// What follows `for`, up to the end of the collection.
    pub(super) fn loop_header(&mut self) -> Scan {
        self.loop_variable()?;
        if self.eat(",") {
            self.loop_variable()?;
        }
        if self.keyword("in") { self.expression(Breaks::Ignored) } else { Err(self.expected("`in`")) }
    }

    fn loop_variable(&mut self) -> Scan {
        self.space(Breaks::Ignored)?;
        self.identifier().ok_or_else(|| self.expected("a name"))?;
        self.space(Breaks::Ignored)
    }

    fn accessors(&mut self, breaks: Breaks) -> Scan {
        loop {
            self.space(breaks)?;
            match self.rest() {
                [b'.', b'.', b'.', ..] => return Ok(()),
                [b'.', ..] => {
                    self.at += 1;
                    self.space(breaks)?;
                    if !self.eat("*") && !self.legacy_index() && self.identifier().is_none() {
                        return Err(self.expected("an attribute name"));
                    }
                }
                [b'[', ..] => self.bracketed("]", |scanner| {
                    scanner.space(Breaks::Ignored)?;
                    if scanner.eat("*") { scanner.space(Breaks::Ignored) } else { scanner.expression(Breaks::Ignored) }
                })?,
                _ => return Ok(()),
            }
        }
    }

    fn legacy_index(&mut self) -> bool {
        let digits = count_digits(self.rest());
        let padding = self.rest().iter().take(digits.saturating_sub(1)).take_while(|&&digit| digit == b'0').count();
        self.blank(self.at..self.at + padding);
        // No list is that long, so which index it is does not matter.
        if digits - padding > MAX_DIGITS {
            self.blank(self.at..self.at + digits - MAX_DIGITS);
            self.masked[self.at + digits - MAX_DIGITS] = b'9';
        }
        self.at += digits;
        digits > 0
    }
}

fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

pub(in crate::syntax) fn number_length(text: &[u8]) -> usize {
    let mut length = count_digits(text);
    if let [b'.', b'0'..=b'9', ..] = &text[length..] {
        length += 1 + count_digits(&text[length + 1..]);
    }
    let exponent = match &text[length..] {
        [b'e' | b'E', b'0'..=b'9', ..] => 1,
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 2,
        _ => return length,
    };
    length + exponent + count_digits(&text[length + exponent..])
}
