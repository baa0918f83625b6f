//! The tree of a value. Most values are plain data or names, which the scan has already taken apart.
//! Whatever computes goes to the parser.

use smallvec::SmallVec;

use super::expressions::number_length;
use super::{Breaks, Scan, Scanner, leading_identifier};
use crate::syntax::recent::remembered;
use crate::syntax::{Accessor, Expr, ExprKind, parse_masked};

impl Scanner<'_> {
    /// Scans an expression and the space around it, and gives its tree.
    pub(super) fn value(&mut self, breaks: Breaks) -> Scan<Expr> {
        self.space(breaks)?;
        let start = self.at;
        if let Some(kind) = self.nested(Self::plain)? {
            let span = self.span(start..self.at);
            self.space(breaks)?;
            if self.is_at_end_of_value() {
                return Ok(Expr { span, kind });
            }
        }
        self.at = start;
        self.expression(breaks)?;
        Ok(self.parsed_from(start))
    }

    /// The parser's tree of all that was scanned since `start`.
    pub(super) fn parsed_from(&mut self, start: usize) -> Expr {
        let masked = str::from_utf8(&self.masked[start..self.at]).expect("masks cover whole characters");
        let (text, place) = (&self.text[start..self.at], self.span(start..self.at));
        remembered(text, place, || parse_masked(self.file, text, masked, start)).unwrap_or_else(|error| {
            self.errors.push(error);
            Expr { span: place, kind: ExprKind::Broken }
        })
    }

    fn is_at_end_of_value(&self) -> bool {
        match self.rest() {
            [b'=', b'=', ..] | [b':', b':', ..] => false,
            [] | [b'\n' | b'\r' | b',' | b']' | b'}' | b'=' | b':', ..] => true,
            _ => false,
        }
    }

    fn plain(&mut self) -> Scan<Option<ExprKind>> {
        Ok(match self.peek() {
            Some(b'"') => self.plain_string().map(|text| ExprKind::String(text.into())),
            Some(b'0'..=b'9') => self.take(number_length(self.rest())).parse().ok().map(ExprKind::Number),
            Some(b'[' | b'{') if self.opens_loop()? => None,
            Some(b'[') => Some(self.plain_tuple()?),
            Some(b'{') => Some(self.plain_object()?),
            _ => self.plain_name(),
        })
    }

    fn opens_loop(&mut self) -> Scan<bool> {
        let open = self.at;
        self.at += 1;
        self.space(Breaks::Ignored)?;
        let is_loop = self.keyword("for");
        self.at = open;
        Ok(is_loop)
    }

    fn plain_tuple(&mut self) -> Scan<ExprKind> {
        let first = self.members.len();
        self.bracketed("]", |scanner| scanner.items(b']', Self::member))?;
        Ok(ExprKind::Tuple(self.members.drain(first..).collect()))
    }

    fn plain_object(&mut self) -> Scan<ExprKind> {
        let (first, text) = (self.members.len(), self.text);
        self.bracketed("}", |scanner| scanner.fields(scanner.at - 1, Self::member))?;
        let mut fields = Vec::with_capacity((self.members.len() - first) / 2);
        let mut members = self.members.drain(first..);
        while let (Some(mut key), Some(value)) = (members.next(), members.next()) {
            if let Some(name) = leading_identifier(&text[key.span.range()])
                && name.len() == key.span.range().len()
            {
                key.kind = ExprKind::String(name.into());
            }
            fields.push((key, value));
        }
        Ok(ExprKind::object(fields))
    }

    fn member(&mut self, breaks: Breaks) -> Scan {
        let member = self.value(breaks)?;
        self.members.push(member);
        Ok(())
    }

    fn plain_name(&mut self) -> Option<ExprKind> {
        let root = match self.identifier()? {
            "null" => return Some(ExprKind::Null),
            "true" => return Some(ExprKind::Bool(true)),
            "false" => return Some(ExprKind::Bool(false)),
            root => root,
        };
        let mut accessors = SmallVec::<[Accessor; 4]>::new();
        while self.eat(".") {
            let (start, name) = (self.at, self.identifier()?);
            accessors.push(Accessor::Attribute(name.into(), self.span(start..self.at)));
        }
        Some(ExprKind::Reference(root.into(), accessors.into_iter().collect()))
    }
}
