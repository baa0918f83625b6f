//! The `lifecycle` block.

use crate::Span;
use crate::syntax::{self, Accessor, Block, Expr, ExprKind, Name};

#[derive(Debug, Default)]
pub struct Lifecycle {
    /// Where `ignore_changes = all` is written. A list that cannot be read counts as `all`.
    pub ignores_all: Option<Span>,
    pub ignored: Vec<IgnoreEntry>,
    /// The header of the first precondition or postcondition.
    pub condition: Option<Span>,
}

#[derive(Debug)]
pub struct IgnoreEntry {
    pub span: Span,
    /// Never empty: it starts with the attribute.
    pub path: Vec<IgnoreStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum IgnoreStep {
    Attribute(Name),
    Key(Name),
    Index(usize),
}

impl IgnoreStep {
    pub fn name(&self) -> Option<&str> {
        match self {
            IgnoreStep::Attribute(name) | IgnoreStep::Key(name) => Some(name),
            IgnoreStep::Index(_) => None,
        }
    }
}

impl IgnoreEntry {
    pub fn attribute(&self) -> &str {
        self.path[0].name().unwrap_or_default()
    }

    fn from_expression(expr: &Expr) -> Option<IgnoreEntry> {
        let (name, accessors) = match &expr.kind {
            ExprKind::Reference(name, accessors) => (name, accessors),
            // Quoted entries are deprecated, and still work.
            ExprKind::String(text) => {
                let inner = syntax::parse_expression(expr.span.file, text, expr.span.start as usize + 1).ok()?;
                return Self::from_expression(&Expr { span: expr.span, ..inner });
            }
            _ => return None,
        };
        let mut path = vec![IgnoreStep::Attribute(name.clone())];
        for accessor in accessors {
            path.push(match accessor {
                Accessor::Attribute(name, _) => IgnoreStep::Attribute(name.clone()),
                Accessor::Index(key) => match &key.kind {
                    ExprKind::String(key) => IgnoreStep::Key(key.clone()),
                    ExprKind::Number(index) => IgnoreStep::Index(*index as usize),
                    _ => return None,
                },
                _ => return None,
            });
        }
        Some(IgnoreEntry { span: expr.span, path })
    }
}

impl std::fmt::Display for IgnoreEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.attribute())?;
        self.path[1..].iter().try_for_each(|step| match step {
            IgnoreStep::Attribute(name) => write!(f, ".{name}"),
            IgnoreStep::Key(key) => write!(f, "[{}]", syntax::quote(key)),
            IgnoreStep::Index(index) => write!(f, "[{index}]"),
        })
    }
}

impl Lifecycle {
    pub(super) fn from_block(block: &Block) -> Lifecycle {
        let is_condition = |block: &&Block| block.kind == "precondition" || block.kind == "postcondition";
        let condition = block.body.blocks.iter().find(is_condition).map(|block| block.header);
        let mut lifecycle = Lifecycle { condition, ..Lifecycle::default() };
        if let Some(written) = block.body.attribute("ignore_changes") {
            let entries = written.value.items().iter().map(IgnoreEntry::from_expression).collect();
            match (&written.value.kind, entries) {
                (ExprKind::Tuple(_), Some(entries)) => lifecycle.ignored = entries,
                _ => lifecycle.ignores_all = Some(written.span()),
            }
        }
        lifecycle
    }
}
