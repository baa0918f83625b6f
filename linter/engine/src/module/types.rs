//! Type constraints of variables.

use crate::Span;
use crate::syntax::{Expr, ExprKind, Name};

#[derive(Debug)]
pub enum Type {
    Any,
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    /// Sorted by name.
    Object(Vec<Field>),
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub name_span: Span,
    pub kind: Type,
    pub is_optional: bool,
    pub default: Option<Expr>,
}

impl Type {
    /// What cannot be read constrains nothing.
    pub fn from_expression(expr: &Expr) -> Type {
        let (name, argument) = match &expr.kind {
            ExprKind::Reference(name, _) | ExprKind::String(name) => (name, None),
            ExprKind::Call(call) => (&call.name, call.arguments.first()),
            _ => return Type::Any,
        };
        let element = || Box::new(argument.map_or(Type::Any, Type::from_expression));
        match (name.as_str(), argument) {
            ("string", _) => Type::String,
            ("number", _) => Type::Number,
            ("bool", _) => Type::Bool,
            ("list", _) => Type::List(element()),
            ("set", _) => Type::Set(element()),
            ("map", _) => Type::Map(element()),
            ("tuple", Some(items)) => Type::Tuple(items.items().iter().map(Type::from_expression).collect()),
            ("object", Some(fields)) => {
                let mut fields: Vec<Field> = fields.fields().iter().rev().filter_map(|(k, v)| field(k, v)).collect();
                fields.sort_by(|a, b| a.name.cmp(&b.name));
                fields.dedup_by(|a, b| a.name == b.name);
                Type::Object(fields)
            }
            _ => Type::Any,
        }
    }
}

fn field(key: &Expr, written: &Expr) -> Option<Field> {
    let (kind, default, is_optional) = match &written.kind {
        ExprKind::Call(call) if call.name == "optional" => (call.arguments.first()?, call.arguments.get(1), true),
        _ => (written, None, false),
    };
    let (name, kind) = (key.as_str()?.into(), Type::from_expression(kind));
    Some(Field { name, name_span: key.span, kind, is_optional, default: default.cloned() })
}
