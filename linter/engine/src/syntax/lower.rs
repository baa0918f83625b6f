//! From the parser's tree, which is twenty times the size of the source, to ours.

use hcl::edit::expr::{self as parsed, BinaryOperator, Expression, TraversalOperator, UnaryOperator};

use super::template::Style;
use super::{Accessor, Call, Expr, ExprKind, For, Loop, Name, Operator, scan};
use crate::{FileId, Span};

pub(super) struct Lowering<'t> {
    file: FileId,
    /// The text before masking.
    text: &'t str,
    /// Where `text` starts in its file.
    offset: usize,
}

impl<'t> Lowering<'t> {
    pub fn new(file: FileId, text: &'t str, offset: usize) -> Self {
        Self { file, text, offset }
    }

    pub fn span(&self, node: &impl hcl::edit::Span) -> Span {
        let range = node.span().unwrap_or_default();
        Span::new(self.file, range.start + self.offset..range.end + self.offset)
    }

    pub fn original(&self, span: Span) -> &'t str {
        self.text.get(span.start as usize - self.offset..span.end as usize - self.offset).unwrap_or_default()
    }

    pub fn expression(&self, parsed: &Expression) -> Expr {
        let span = self.span(parsed);
        let kind = match parsed {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(_) => return self.number(span),
            Expression::String(text) => ExprKind::String(text.as_str().into()),
            Expression::StringTemplate(template) => return self.template(template, Style::Quoted, span),
            Expression::HeredocTemplate(heredoc) => {
                let style = if self.original(span).starts_with("<<-") { Style::Indented } else { Style::Bare };
                return self.template(&heredoc.template, style, span);
            }
            Expression::Array(items) if self.original(span).starts_with('{') => self.masked_object(items),
            Expression::Array(items) => ExprKind::Tuple(items.iter().map(|item| self.expression(item)).collect()),
            // The scanner masks every object as a tuple.
            Expression::Object(_) => ExprKind::Broken,
            Expression::Parenthesis(inner) => self.expression(inner.inner()).kind,
            Expression::Variable(name) => ExprKind::Reference(name.as_str().into(), Box::default()),
            Expression::Traversal(traversal) => self.traversal(traversal),
            Expression::FuncCall(call) => ExprKind::Call(Box::new(self.call(call))),
            Expression::UnaryOp(unary) => match unary.operator.value() {
                UnaryOperator::Not => ExprKind::Not(Box::new(self.expression(&unary.expr))),
                UnaryOperator::Neg => ExprKind::Negate(Box::new(self.expression(&unary.expr))),
            },
            Expression::BinaryOp(binary) => ExprKind::Binary(
                operator(*binary.operator.value()),
                Box::new([&binary.lhs_expr, &binary.rhs_expr].map(|operand| self.expression(operand))),
            ),
            Expression::Conditional(choice) => ExprKind::Conditional(Box::new(
                [&choice.cond_expr, &choice.true_expr, &choice.false_expr].map(|operand| self.expression(operand)),
            )),
            Expression::ForExpr(each) => ExprKind::For(Box::new(self.for_expression(each))),
        };
        Expr { span, kind }
    }

    /// Read from the text, since the scanner may have masked it.
    fn number(&self, span: Span) -> Expr {
        let rest = &self.text[span.start as usize - self.offset..];
        let digits = rest.find(|c: char| c.is_ascii_digit()).unwrap_or_default();
        let end = digits + scan::number_length(&rest.as_bytes()[digits..]);
        let sign = if rest.starts_with('-') { -1.0 } else { 1.0 };
        let kind = rest[digits..end].parse().map_or(ExprKind::Broken, |number: f64| ExprKind::Number(sign * number));
        Expr { span: Span { end: span.start + end as u32, ..span }, kind }
    }

    fn masked_object(&self, items: &parsed::Array) -> ExprKind {
        let key = |key: &Expression| match key {
            Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_) => {
                Expr { span: self.span(key), kind: ExprKind::String(self.original(self.span(key)).into()) }
            }
            _ => self.expression(key),
        };
        let mut fields = Vec::with_capacity(items.len() / 2);
        let mut items = items.iter();
        while let (Some(name), Some(value)) = (items.next(), items.next()) {
            fields.push((key(name), self.expression(value)));
        }
        ExprKind::object(fields)
    }

    fn traversal(&self, traversal: &parsed::Traversal) -> ExprKind {
        let accessors = traversal.operators.iter().map(|operator| match operator.value() {
            TraversalOperator::GetAttr(name) => Accessor::Attribute(name.as_str().into(), self.span(name)),
            TraversalOperator::Index(index) => Accessor::Index(Box::new(self.expression(index))),
            TraversalOperator::LegacyIndex(index) => Accessor::Index(Box::new(Expr {
                span: self.span(index),
                kind: ExprKind::Number(*index.value() as f64),
            })),
            TraversalOperator::FullSplat(_) => Accessor::Splat,
            TraversalOperator::AttrSplat(_) => Accessor::AttributeSplat,
        });
        match &traversal.expr {
            Expression::Variable(name) => ExprKind::Reference(name.as_str().into(), accessors.collect()),
            base => ExprKind::Access(Box::new(self.expression(base)), accessors.collect()),
        }
    }

    fn call(&self, call: &parsed::FuncCall) -> Call {
        let name = match call.name.namespace.as_slice() {
            [] => call.name.name.as_str().into(),
            [core] if core.as_str() == "core" => call.name.name.as_str().into(),
            path => path.iter().flat_map(|part| [part.as_str(), "::"]).chain([call.name.name.as_str()]).collect(),
        };
        let arguments = call.args.iter().map(|argument| self.expression(argument)).collect();
        Call { name, arguments, expands_last: call.args.expand_final() }
    }

    fn for_expression(&self, each: &parsed::ForExpr) -> For {
        For {
            over: Loop {
                key: each.intro.key_var.as_ref().map(|name| Name::from(name.as_str())),
                value: each.intro.value_var.as_str().into(),
                collection: self.expression(&each.intro.collection_expr),
            },
            key: each.key_expr.as_ref().map(|key| self.expression(key)),
            value: self.expression(&each.value_expr),
            groups: each.grouping,
            filter: each.cond.as_ref().map(|filter| self.expression(&filter.expr)),
        }
    }
}

fn operator(parsed: BinaryOperator) -> Operator {
    match parsed {
        BinaryOperator::Or => Operator::Or,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::Less => Operator::Less,
        BinaryOperator::LessEq => Operator::LessOrEqual,
        BinaryOperator::Greater => Operator::Greater,
        BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
        BinaryOperator::Plus => Operator::Add,
        BinaryOperator::Minus => Operator::Subtract,
        BinaryOperator::Mul => Operator::Multiply,
        BinaryOperator::Div => Operator::Divide,
        BinaryOperator::Mod => Operator::Remainder,
    }
}
