//! Locals. One that is written as an object is often a table by environment, of which only one entry is wanted,
//! so its fields are evaluated one by one.

use std::ops::Range;

use super::{Evaluator, Scope};
use crate::Span;
use crate::model::{ModuleInstance, cells};
use crate::syntax::{Accessor, Attribute, Expr};
use crate::value::{Evaluated, Kind, StepKind, Value};

#[derive(Clone, Copy)]
struct Table<'a> {
    instance: &'a ModuleInstance<'a>,
    index: usize,
    local: &'a Attribute,
    fields: &'a [(Expr, Expr)],
}

impl<'a> Table<'a> {
    fn of(instance: &'a ModuleInstance<'a>, index: usize) -> Option<Self> {
        let local = Some(&instance.module?.locals[index]).filter(|local| local.is_table)?.attribute();
        Some(Table { instance, index, local, fields: local.value.fields() })
    }

    /// Of equal keys the last wins.
    fn position(&self, name: &str) -> Option<usize> {
        let last = self.fields.partition_point(|(key, _)| key.as_str() <= Some(name)).checked_sub(1)?;
        (self.fields[last].0.as_str() == Some(name)).then_some(last)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn local(&self, instance: &'a ModuleInstance<'a>, index: usize) -> Value<'a> {
        let Some(local) = instance.module.map(|module| module.locals[index].attribute()) else { return self.fresh() };
        let evaluate = || match Table::of(instance, index) {
            Some(table) => self.with_fields(table, 0..table.fields.len()),
            None => self.as_local(self.value(Scope::of(instance), &local.value), instance, local),
        };
        instance.memos.locals[index].get_or(evaluate).unwrap_or_else(|| self.local_in_cycle(local))
    }

    /// `path` is what follows the local's name.
    pub(super) fn local_reference(
        &self,
        scope: Scope<'_, 'a>,
        index: usize,
        path: &'a [Accessor],
        span: Span,
    ) -> Evaluated<'a> {
        let instance = scope.module;
        let is_waiting = !path.is_empty() && instance.memos.locals[index].get().is_none();
        let (key, rest) = match path {
            [Accessor::Attribute(name, _), rest @ ..] if is_waiting => (Kind::String(name).into(), rest),
            [Accessor::Index(key), rest @ ..] if is_waiting => (self.eval(scope, key)?, rest),
            _ => return self.access(scope, self.local(instance, index), path, span),
        };
        let entry = Table::of(instance, index).and_then(|table| Some((table, table.position(key.as_str()?)?)));
        let container = match entry {
            Some((table, position)) => self.with_fields(table, position..position + 1),
            None => self.local(instance, index),
        };
        let member = match &path[0] {
            Accessor::Index(written) => self.index(scope, container, key, written.span)?,
            _ => return self.access(scope, container, path, span),
        };
        self.access(scope, member, rest, span)
    }

    /// The table as if it had only the fields at `positions`.
    fn with_fields(&self, table: Table<'a>, positions: Range<usize>) -> Value<'a> {
        let Table { instance, index, local, fields } = table;
        let memos = instance.memos.fields[index].get_or(|| cells(self.heap, fields.len())).unwrap_or_default();
        let entry = |position: usize| {
            let (key, written) = &fields[position];
            let evaluate = || self.pass(self.value(Scope::of(instance), written), instance, key.span, StepKind::Member);
            (
                key.as_str().unwrap_or_default(),
                memos[position].get_or(evaluate).unwrap_or_else(|| self.local_in_cycle(local)),
            )
        };
        let object = self.within_size(self.heap.object(positions.map(entry).collect()), local.value.span);
        self.as_local(object, instance, local)
    }

    fn as_local(&self, value: Value<'a>, instance: &'a ModuleInstance<'a>, local: &'a Attribute) -> Value<'a> {
        self.pass(value, instance, local.name_span, StepKind::Local(&local.name))
    }

    fn local_in_cycle(&self, local: &Attribute) -> Value<'a> {
        self.in_cycle(local.name_span, format_args!("local.{}", local.name))
    }
}
