//! A module as one caller sees it.

use std::cell::Cell;
use std::fmt;
use std::path::Path;

use super::{Instance, Provider};
use crate::Span;
use crate::module::{Module, ModuleCall};
use crate::value::{Guard, Heap, Kind, Marks, Value};
use crate::version::Version;

/// The key of an instance under `count` or `for_each`.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    None,
    Index(usize),
    /// `each.key` and `each.value`.
    Each(Value<'a>, Value<'a>),
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Key::None => Ok(()),
            Key::Index(index) => write!(f, "[{index}]"),
            Key::Each(Value { kind: Kind::String(key), flow }, _) if !flow.marks().contains(Marks::SENSITIVE) => {
                write!(f, "[{}]", serde_json::Value::from(*key))
            }
            Key::Each(..) => write!(f, "[*]"),
        }
    }
}

/// When an instance exists, taking in the modules around it.
#[derive(Clone, Copy, Default)]
pub struct Existence<'a> {
    pub guard: Guard<'a>,
    /// The `count` or `for_each` that switches it off, only because of a root variable's default.
    pub disabled_by: Option<Span>,
}

impl Existence<'_> {
    pub fn is_certain(&self) -> bool {
        self.guard.is_empty() && self.disabled_by.is_none()
    }
}

pub struct ModuleInstance<'a> {
    pub id: usize,
    /// The caller and its `module` block. The root has none.
    pub caller: Option<(&'a ModuleInstance<'a>, &'a ModuleCall)>,
    pub key: Key<'a>,
    pub existence: Existence<'a>,
    /// Absent when its source is not at hand.
    pub module: Option<&'a Module>,
    pub source: &'a str,
    /// The installed version of a remote module.
    pub version: Option<Version>,
    /// Its source is a download, which the user cannot edit.
    pub is_downloaded: bool,
    /// For the root of a Terragrunt unit, where its source is written.
    pub unit_source: Option<Span>,
    pub(crate) package: &'a Path,
    pub(crate) depth: usize,
    pub(crate) memos: Memos<'a>,
}

#[derive(Clone, Copy, Default)]
enum State<T> {
    #[default]
    Waiting,
    Running,
    Done(T),
}

pub(crate) struct Memo<T>(Cell<State<T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo(Cell::default())
    }
}

impl<T: Copy> Memo<T> {
    /// Gives `None` to a computation that needs its own result.
    pub fn get_or(&self, compute: impl FnOnce() -> T) -> Option<T> {
        if let State::Waiting = self.0.get() {
            self.0.set(State::Running);
            self.0.set(State::Done(compute()));
        }
        self.get()
    }

    pub fn get(&self) -> Option<T> {
        if let State::Done(value) = self.0.get() { Some(value) } else { None }
    }
}

/// The instances of one block.
pub(crate) struct Expanded<'a, T> {
    pub instances: &'a [&'a T],
    /// Any number of instances that we cannot see may exist as well.
    pub is_open: bool,
    /// The flow of `count` or `for_each`.
    pub decided_by: crate::value::Flow<'a>,
}

impl<T> Clone for Expanded<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Expanded<'_, T> {}

/// One cell a declaration, in the module's order.
#[derive(Default)]
pub(crate) struct Memos<'a> {
    pub arguments: &'a [Memo<Value<'a>>],
    pub all_arguments: Memo<Value<'a>>,
    pub variables: &'a [Memo<Value<'a>>],
    pub locals: &'a [Memo<Value<'a>>],
    pub outputs: &'a [Memo<Value<'a>>],
    pub all_outputs: Memo<Value<'a>>,
    pub providers: &'a [Memo<&'a Provider<'a>>],
    pub resources: &'a [Memo<(Expanded<'a, Instance<'a>>, Value<'a>)>],
    pub calls: &'a [Memo<Expanded<'a, ModuleInstance<'a>>>],
    /// The ids of a call's instances, shaped as the call is.
    pub call_ids: &'a [Memo<Value<'a>>],
    pub whole_calls: &'a [Memo<Value<'a>>],
}

impl<'a> Memos<'a> {
    pub fn new(heap: Heap<'a>, module: Option<&Module>, call: Option<&ModuleCall>) -> Self {
        fn cells<T>(heap: Heap<'_>, count: usize) -> &[Memo<T>] {
            heap.0.alloc_slice_fill_default(count)
        }
        let count = |of: fn(&Module) -> usize| module.map_or(0, of);
        Memos {
            arguments: cells(heap, call.map_or(0, |call| call.body().attributes.len())),
            variables: cells(heap, count(|module| module.variables.len())),
            locals: cells(heap, count(|module| module.locals.len())),
            outputs: cells(heap, count(|module| module.outputs.len())),
            providers: cells(heap, count(|module| module.providers.len())),
            resources: cells(heap, count(|module| module.resources.len())),
            calls: cells(heap, count(|module| module.calls.len())),
            call_ids: cells(heap, count(|module| module.calls.len())),
            whole_calls: cells(heap, count(|module| module.calls.len())),
            ..Memos::default()
        }
    }
}

impl<'a> ModuleInstance<'a> {
    /// This instance, then its caller, and so on to the root.
    pub fn lineage(&'a self) -> impl Iterator<Item = &'a ModuleInstance<'a>> {
        std::iter::successors(Some(self), |instance| instance.caller.map(|(parent, _)| parent))
    }

    pub fn is_inside(&'a self, outer: &ModuleInstance) -> bool {
        self.lineage().any(|instance| instance.id == outer.id)
    }

    /// `module.a[0].module.b`, or nothing for the root.
    pub fn address(&self) -> String {
        self.caller.map_or_else(String::new, |(parent, call)| {
            parent.qualify(format_args!("module.{}{}", call.name(), self.key))
        })
    }

    /// The address of something declared in this module.
    pub fn qualify(&self, local_address: impl fmt::Display) -> String {
        match self.caller {
            Some(_) => format!("{}.{local_address}", self.address()),
            None => local_address.to_string(),
        }
    }

    /// The innermost call around this module that is written in code which the user can edit.
    pub fn editable_call(&'a self) -> Option<Span> {
        let editable =
            |inner: &Self| inner.caller.filter(|(parent, _)| !parent.is_downloaded).map(|(_, call)| call.block.header);
        self.lineage().find_map(|inner| editable(inner).or(inner.unit_source))
    }

    /// The caller's arguments as one object, before any conversion.
    pub fn arguments(&self) -> Value<'a> {
        self.memos.all_arguments.get().unwrap_or(Value::unseen(("arguments", self.id)))
    }

    pub fn variable(&self, index: usize) -> Option<Value<'a>> {
        self.memos.variables[index].get()
    }

    pub fn resource_instances(&self, index: usize) -> &'a [&'a Instance<'a>] {
        self.memos.resources[index].get().map_or(&[], |(expanded, _)| expanded.instances)
    }

    pub fn call_instances(&self, index: usize) -> &'a [&'a ModuleInstance<'a>] {
        self.memos.calls[index].get().map_or(&[], |expanded| expanded.instances)
    }

    /// The resource instances at an address relative to this module. A missing key matches every key.
    pub fn find(&'a self, address: &crate::Address) -> Vec<&'a Instance<'a>> {
        let matches = |wanted: &Option<String>, key: Key| {
            wanted.as_ref().is_none_or(|wanted| [wanted.as_str(), "[*]"].contains(&key.to_string().as_str()))
        };
        let mut modules = vec![self];
        for (name, key) in &address.modules {
            let called =
                |outer: &'a Self| outer.module?.calls.get_index_of(name.as_str()).map(|i| outer.call_instances(i));
            modules =
                modules.into_iter().filter_map(called).flatten().copied().filter(|m| matches(key, m.key)).collect();
        }
        let declared = |outer: &'a Self| {
            let index = outer.module?.resource_index(address.mode, &address.type_name, &address.name)?;
            Some(outer.resource_instances(index))
        };
        modules
            .into_iter()
            .filter_map(declared)
            .flatten()
            .copied()
            .filter(|one| matches(&address.key, one.key))
            .collect()
    }
}
