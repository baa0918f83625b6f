//! Where values that differ on every run end up being compared with state.

use rustc_hash::FxHashMap;
use tfsettle_engine::model::{Instance, ModuleInstance, Output};
use tfsettle_engine::value::{Basis, Flow, Kind, Marks, Step, StepKind, Test, Tracer, Value};
use tfsettle_engine::{Facts, Model, Span};

use crate::analysis::Analysis;
use crate::catalog::Row;
use crate::draft::Draft;
use crate::matching::{self, Match, Target};
use crate::provider_facts::{ProviderFacts, default_tags};

#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Resource(&'a Instance<'a>),
    /// The value is a default tag of the resource's provider.
    DefaultTag(&'a Instance<'a>),
    Output(Output<'a>),
    /// An argument of a module whose source is not at hand.
    AbsentModule(&'a ModuleInstance<'a>),
}

pub struct Sink<'m, 'a> {
    pub holder: Holder<'a>,
    /// The argument, and the keys below it.
    pub keys: Vec<&'a str>,
    /// The volatile call or read.
    pub origin: &'a Step<'a>,
    pub conditions: Vec<Test<'a>>,
    /// It only copies the value from another resource that stores it.
    pub is_secondhand: bool,
    flow: Flow<'a>,
    /// The row that says that a data source's attribute is volatile.
    pub row: Option<&'m Row>,
}

impl<'a> Sink<'_, 'a> {
    pub fn instance(&self) -> Option<&'a Instance<'a>> {
        match self.holder {
            Holder::Resource(instance) | Holder::DefaultTag(instance) => Some(instance),
            _ => None,
        }
    }

    /// The way from the origin to here.
    pub fn steps(&self) -> Vec<Step<'a>> {
        self.flow.path_from(self.origin, if self.row.is_some() { Marks::COMPUTED } else { Marks::VOLATILE })
    }

    /// Where the volatile value is made, and what to call it.
    pub fn source(&self) -> (Span, String) {
        match self.origin.kind {
            StepKind::Read(read) => (
                read.instance.header(),
                format!("`{}.{}`", crate::blame::short_name(read.instance), read.attribute).replace(".`", "`"),
            ),
            StepKind::Volatile(function) => (self.origin.span, format!("`{function}()`")),
            _ => (self.origin.span, "the value".to_owned()),
        }
    }
}

struct Search<'s, 'm, 'a> {
    analysis: &'s Analysis<'m, 'a>,
    /// Matches that say which attributes are volatile, by the id of their data source.
    reads: FxHashMap<usize, Vec<Match<'m, 'a>>>,
    marks: Marks,
    tracer: Tracer<'a>,
    sinks: Vec<Sink<'m, 'a>>,
}

/// Also returns the findings of rows about managed resources, which need no search.
pub fn sinks<'m, 'a>(analysis: &Analysis<'m, 'a>, matches: Vec<Match<'m, 'a>>) -> (Vec<Sink<'m, 'a>>, Vec<Draft<'a>>) {
    let (mut reads, mut direct) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for found in matches {
        match found.target {
            Target::Resource(data) if data.is_data() => reads.entry(data.id).or_default().push(found),
            _ => direct.push(found.draft(analysis)),
        }
    }
    let (model, marks) =
        (analysis.model, if reads.is_empty() { Marks::VOLATILE } else { Marks::VOLATILE | Marks::COMPUTED });
    let mut search = Search { analysis, reads, marks, tracer: Tracer::new(model.heap, marks), sinks: Vec::new() };
    for &instance in &model.instances {
        if instance.is_managed() {
            search.walk(Holder::Resource(instance), instance.compared, &mut Vec::new());
            search.default_tags(instance);
        } else if instance.is_data() && instance.config.marks().contains(Marks::UNKNOWN) {
            let before = search.sinks.len();
            search.walk(Holder::Resource(instance), instance.config, &mut Vec::new());
            // Only what is unknown at plan puts off a read.
            let defers = |sink: &Sink| matches!(sink.origin.kind, StepKind::Volatile(name) if name != "plantimestamp");
            search.sinks.extract_if(before.., |sink| !defers(sink)).for_each(drop);
        }
    }
    for &output in model.outputs.iter().filter(|_| !model.root.is_library) {
        search.walk(Holder::Output(output), output.value, &mut Vec::new());
    }
    for &module in model.modules.iter().filter(|module| module.module.is_none()) {
        search.walk(Holder::AbsentModule(module), module.arguments(), &mut Vec::new());
    }
    (search.sinks, direct)
}

impl<'m, 'a> Search<'_, 'm, 'a> {
    fn walk(&mut self, holder: Holder<'a>, value: Value<'a>, keys: &mut Vec<&'a str>) {
        let heap = self.analysis.model.heap;
        match value.kind {
            _ if !value.marks().intersects(self.marks) => {}
            Kind::Map(map) if map.is_closed() || keys.is_empty() || !map.entries.is_empty() => {
                for &(key, member) in map.entries {
                    keys.push(key);
                    self.walk(holder, heap.taken(member, value), keys);
                    keys.pop();
                }
                let others = map.unnamed.iter().flat_map(|&(key, member)| [key, member]).chain(map.rest);
                others.for_each(|member| self.record(holder, heap.taken(member, value), keys));
            }
            Kind::List(list) => {
                list.items.iter().chain(&list.rest).for_each(|&item| self.walk(holder, heap.taken(item, value), keys))
            }
            _ => self.record(holder, value, keys),
        }
    }

    fn record(&mut self, holder: Holder<'a>, value: Value<'a>, keys: &[&'a str]) {
        let volatile_read = |step: &Step<'a>| {
            let StepKind::Read(read) = step.kind else { return None };
            self.reads.get(&read.instance.id)?.iter().find(|found| [found.attribute, ""].contains(&read.attribute))
        };
        let is_origin = |step: &Step<'a>| matches!(step.kind, StepKind::Volatile(_)) || volatile_read(step).is_some();
        let (model, flow) = (self.analysis.model, self.analysis.model.heap.contents(value));
        for origin in self.tracer.origins(flow, &is_origin) {
            let found = volatile_read(origin.step);
            let conditions = origin.conditions.iter().chain(found.iter().flat_map(|found| &found.proof.conditions));
            let way = found
                .filter(|_| !origin.is_secondhand)
                .map(|_| flow.path_from(origin.step, Marks::COMPUTED))
                .unwrap_or_default();
            let doubt = way
                .iter()
                .find(|step| may_drop_what_varies(model, step))
                .map(|step| Test::new(0, Basis::Unseen, step.span));
            self.sinks.push(Sink {
                holder,
                keys: keys.to_vec(),
                origin: origin.step,
                conditions: conditions.copied().chain(doubt).collect(),
                is_secondhand: origin.is_secondhand,
                flow,
                row: found.map(|found| found.row),
            });
        }
    }

    fn default_tags(&mut self, instance: &'a Instance<'a>) {
        let (heap, provider) = (self.analysis.model.heap, instance.provider.config);
        if !provider.marks().intersects(Marks::VOLATILE) {
            return;
        }
        let (argument, defaults) = match provider.get("default_labels") {
            Some(labels) => (
                "labels",
                Some(labels).filter(|_| ProviderFacts.is_computed_only(instance.type_name(), "terraform_labels")),
            ),
            None => (
                "tags",
                default_tags(heap, provider).filter(|_| ProviderFacts.is_map(instance.type_name(), "tags_all")),
            ),
        };
        let before = self.sinks.len();
        defaults
            .into_iter()
            .for_each(|defaults| self.walk(Holder::DefaultTag(instance), defaults, &mut vec![argument]));
        let is_overridden =
            |key: &str| instance.argument(argument).and_then(|own| own.get(key)).is_some_and(|own| !own.is_null());
        let is_hidden = |key: &&str| is_overridden(key) || matching::is_ignored_tag(heap, instance, key) != Some(false);
        self.sinks
            .extract_if(before.., |sink| instance.ignores(&sink.keys) || sink.keys.get(1).is_some_and(is_hidden))
            .for_each(drop);
    }
}

/// What a read gives is known at plan, so a part of it, such as the day of a time, may well stay the same.
fn may_drop_what_varies(model: &Model, step: &Step) -> bool {
    match step.kind {
        StepKind::Function("formatdate") => {
            !model.text(step.span).split(',').next().is_some_and(|format| format.contains("ss"))
        }
        StepKind::Function(name) => matches!(name, "substr" | "regex" | "regexall" | "floor" | "ceil"),
        _ => false,
    }
}
