//! What expressions name, whether or not they use it. Terraform orders its work by this alone.

use rustc_hash::FxHashSet;

use super::{Mode, Module};
use crate::Span;
use crate::syntax::{Accessor, Body, Expr, ExprKind, Name};

/// A declaration, by its index in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Variable(usize),
    Local(usize),
    Resource(usize),
    Call(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Reference<'m> {
    pub symbol: Symbol,
    /// The first attribute taken from it: a module's output, a resource's attribute, or a variable's field.
    pub attribute: Option<&'m str>,
    pub span: Span,
}

impl Module {
    /// Resolves the start of a reference, and returns the accessors that remain.
    pub fn resolve<'e>(&self, root: &str, accessors: &'e [Accessor]) -> Option<(Symbol, &'e [Accessor])> {
        let name = accessors.first()?.name()?;
        let resource = |mode| self.resource_index(mode, name, accessors.get(1)?.name()?).map(Symbol::Resource);
        let (symbol, used) = match root {
            "var" => (Symbol::Variable(self.variables.get_index_of(name)?), 1),
            "local" => (Symbol::Local(self.locals.get_index_of(name)?), 1),
            "module" => (Symbol::Call(self.calls.get_index_of(name)?), 1),
            "data" => (resource(Mode::Data)?, 2),
            "ephemeral" => (resource(Mode::Ephemeral)?, 2),
            "resource" => (resource(Mode::Managed)?, 2),
            _ => (Symbol::Resource(self.resource_index(Mode::Managed, root, name)?), 1),
        };
        Some((symbol, &accessors[used..]))
    }

    pub fn reference<'e>(&self, expr: &'e Expr) -> Option<Reference<'e>> {
        let ExprKind::Reference(root, accessors) = &expr.kind else { return None };
        let (symbol, rest) = self.resolve(root, accessors)?;
        Some(Reference { symbol, attribute: rest.iter().find_map(Accessor::name), span: expr.span })
    }

    pub fn references<'e>(&self, expr: &'e Expr) -> Vec<Reference<'e>> {
        let mut found = Vec::new();
        expr.walk(&mut |inner| found.extend(self.reference(inner)));
        found
    }

    /// Whether anything names a variable, in a way that could reach `field` of it.
    pub fn reads_variable(&self, index: usize, field: Option<&str>) -> bool {
        let uses = self.variable_uses.get_or_init(|| {
            let mut uses = FxHashSet::default();
            self.each_expression(&mut |expr| {
                if let ExprKind::Reference(root, path) = &expr.kind
                    && let Some((Symbol::Variable(index), rest)) = self.resolve(root, path)
                {
                    uses.insert((index, rest.first().and_then(Accessor::name).map(Name::from)));
                }
            });
            uses
        });
        match field {
            Some(field) => uses.contains(&(index, None)) || uses.contains(&(index, Some(field.into()))),
            None => uses.iter().any(|(used, _)| *used == index),
        }
    }

    /// The references of a block, apart from its `depends_on`.
    pub fn body_references<'e>(&self, body: &'e Body) -> Vec<Reference<'e>> {
        let mut found = Vec::new();
        body.each_attribute(&mut |attribute| {
            if !matches!(attribute.name.as_str(), "depends_on" | "ignore_changes") {
                found.extend(self.references(&attribute.value));
            }
        });
        found
    }

    /// The entries of a list of references such as `depends_on`, which may be quoted in old code.
    pub fn listed_references<'e>(&self, list: Option<&'e Expr>) -> Vec<Reference<'e>> {
        let unquote = |entry: &Expr| {
            let inner = crate::syntax::parse_expression(entry.span.file, entry.as_str()?, 0).ok()?;
            Some(Reference { symbol: self.reference(&inner)?.symbol, attribute: None, span: entry.span })
        };
        let entries = list.map_or(&[][..], Expr::items);
        entries.iter().filter_map(|entry| self.reference(entry).or_else(|| unquote(entry))).collect()
    }
}
