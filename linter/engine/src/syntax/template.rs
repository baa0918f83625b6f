//! Templates, with escapes, `~` and heredoc indentation applied as Terraform applies them.

use hcl::edit::template::{Directive, Element, Strip, Template};

use super::lower::Lowering;
use super::{Expr, ExprKind, Loop, Part};
use crate::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Quoted,
    Bare,
    Indented,
}

/// A template laid flat, since `~` and indentation reach across directives. Unquoted text is one token a line.
enum Token {
    Text(String),
    Value(Expr),
    If(Expr),
    For(Loop),
    Else,
    End,
}

struct Tokens<'l, 't> {
    lowering: &'l Lowering<'t>,
    style: Style,
    tokens: Vec<Token>,
    strips_next: bool,
}

impl Lowering<'_> {
    pub fn template(&self, template: &Template, style: Style, span: Span) -> Expr {
        let mut flat = Tokens { lowering: self, style, tokens: Vec::new(), strips_next: false };
        flat.elements(template);
        if style == Style::Indented {
            unindent(&mut flat.tokens);
        }
        // A lone interpolation keeps the type of its value.
        if let [Token::Value(_)] = flat.tokens.as_slice()
            && let Some(Token::Value(value)) = flat.tokens.pop()
        {
            return Expr { span, ..value };
        }
        nest(&mut flat.tokens.into_iter(), span).0
    }
}

impl Tokens<'_, '_> {
    fn elements(&mut self, template: &Template) {
        let lowering = self.lowering;
        for element in template {
            match element {
                Element::Literal(text) => self.text(lowering.original(lowering.span(text))),
                Element::Interpolation(value) => self.push(Token::Value(lowering.expression(&value.expr)), value.strip),
                Element::Directive(directive) => self.directive(directive),
            }
        }
    }

    fn directive(&mut self, directive: &Directive) {
        match directive {
            Directive::If(choice) => {
                self.push(Token::If(self.lowering.expression(&choice.if_expr.cond_expr)), choice.if_expr.strip);
                self.elements(&choice.if_expr.template);
                if let Some(otherwise) = &choice.else_expr {
                    self.push(Token::Else, otherwise.strip);
                    self.elements(&otherwise.template);
                }
                self.push(Token::End, choice.endif_expr.strip);
            }
            Directive::For(each) => {
                let over = Loop {
                    key: each.for_expr.key_var.as_ref().map(|name| name.as_str().into()),
                    value: each.for_expr.value_var.as_str().into(),
                    collection: self.lowering.expression(&each.for_expr.collection_expr),
                };
                self.push(Token::For(over), each.for_expr.strip);
                self.elements(&each.for_expr.template);
                self.push(Token::End, each.endfor_expr.strip);
            }
        }
    }

    fn text(&mut self, raw: &str) {
        for line in raw.split_inclusive('\n') {
            let mut text =
                if line.contains('{') { line.replace("$${", "${").replace("%%{", "%{") } else { line.into() };
            if self.style == Style::Quoted && text.contains('\\') {
                text = hcl::edit::parser::parse_expr(&format!("\"{line}\""))
                    .ok()
                    .and_then(|string| string.as_str().map(str::to_owned))
                    .unwrap_or(text);
            }
            if std::mem::take(&mut self.strips_next) {
                text = text.trim_start().to_owned();
            }
            self.tokens.push(Token::Text(text));
        }
    }

    fn push(&mut self, token: Token, strip: Strip) {
        if strip.strip_start()
            && let Some(Token::Text(text)) = self.tokens.last_mut()
        {
            text.truncate(text.trim_end().len());
        }
        self.strips_next = strip.strip_end();
        self.tokens.push(token);
    }
}

fn unindent(tokens: &mut [Token]) {
    let mut starts_line = true;
    let mut lines = Vec::new();
    for token in tokens {
        let Token::Text(text) = token else {
            if starts_line {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim().is_empty()) {
            lines.push(text);
        }
        starts_line = ends_line;
    }
    let indent = lines.iter().map(|line| line.chars().take_while(|c| c.is_whitespace()).count()).min().unwrap_or(0);
    for line in lines {
        line.drain(..line.chars().take(indent).map(char::len_utf8).sum::<usize>());
    }
}

/// Builds the template up to the next `else` or end, and says whether it was an `else`.
fn nest(tokens: &mut impl Iterator<Item = Token>, span: Span) -> (Expr, bool) {
    let literal = |text: &str| Expr { span, kind: ExprKind::String(text.into()) };
    let (mut parts, mut pending, mut has_else) = (Vec::new(), String::new(), false);
    while let Some(token) = tokens.next() {
        let part = match token {
            Token::Text(text) => {
                pending += &text;
                continue;
            }
            Token::Else | Token::End => {
                has_else = matches!(token, Token::Else);
                break;
            }
            Token::Value(value) => Part::Value(value),
            Token::For(over) => Part::Repeat(Box::new((over, nest(tokens, span).0))),
            Token::If(condition) => {
                let (then, has_else) = nest(tokens, span);
                let otherwise = if has_else { nest(tokens, span).0 } else { literal("") };
                let span = condition.span;
                Part::Value(Expr { span, kind: ExprKind::Conditional(Box::new([condition, then, otherwise])) })
            }
        };
        if !pending.is_empty() {
            parts.push(Part::Value(literal(&std::mem::take(&mut pending))));
        }
        parts.push(part);
    }
    if parts.is_empty() {
        return (literal(&pending), has_else);
    }
    if !pending.is_empty() {
        parts.push(Part::Value(literal(&pending)));
    }
    (Expr { span, kind: ExprKind::Template(parts.into()) }, has_else)
}
