//! Finds the pairs of resources that concern one object.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tfsettle_engine::model::Instance;
use tfsettle_engine::value::{Heap, Identity, Kind, Marks, Test, Value};

use super::identity::{self, Agreement, Names, Sameness};
use super::paths;
use crate::catalog::Link;

/// A value of one side of a link, and when it has that value.
struct End<'a> {
    names: Names<'a>,
    guard: Vec<Test<'a>>,
}

pub struct Pair<'a> {
    pub other: &'a Instance<'a>,
    /// The other's value that points at the shared object.
    pub link: Option<Value<'a>>,
    pub conditions: Vec<Test<'a>>,
}

/// Resources that may be the other half of a pair, indexed by the first link.
pub struct Candidates<'r, 'a> {
    heap: Heap<'a>,
    links: &'r [Link],
    all: Vec<(&'a Instance<'a>, Vec<Vec<End<'a>>>)>,
    by_key: FxHashMap<Identity, Vec<usize>>,
}

impl<'r, 'a> Candidates<'r, 'a> {
    pub fn new(heap: Heap<'a>, links: &'r [Link], instances: impl Iterator<Item = &'a Instance<'a>>) -> Self {
        let their_ends = |instance| links.iter().map(|link| ends(heap, instance, link, false)).collect();
        let all: Vec<(_, Vec<Vec<End>>)> = instances.map(|instance| (instance, their_ends(instance))).collect();
        let mut by_key: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, (_, ends)) in all.iter().enumerate() {
            ends.iter()
                .take(1)
                .flatten()
                .flat_map(|end| end.names.keys())
                .for_each(|key| by_key.entry(key).or_default().push(index));
        }
        Candidates { heap, links, all, by_key }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn pairs(&self, subject: &'a Instance<'a>) -> impl Iterator<Item = Pair<'a>> {
        let ours: Vec<_> = self.links.iter().map(|link| ends(self.heap, subject, link, true)).collect();
        let mut indexes: Vec<usize> = match ours.first().filter(|_| self.links[0].all_except.is_none()) {
            Some(first) => first
                .iter()
                .flat_map(|end| end.names.keys())
                .filter_map(|key| self.by_key.get(&key))
                .flatten()
                .copied()
                .collect(),
            None => (0..self.all.len()).collect(),
        };
        indexes.sort_unstable();
        indexes.dedup();
        indexes.into_iter().filter_map(move |index| self.pair(subject, &ours, index))
    }

    fn pair(&self, subject: &'a Instance<'a>, ours: &[Vec<End<'a>>], index: usize) -> Option<Pair<'a>> {
        let (other, theirs) = &self.all[index];
        if other.id == subject.id {
            return None;
        }
        let (mut pair, mut is_by_reference) = (Pair { other, link: None, conditions: Vec::new() }, false);
        for ((link, ours), theirs) in self.links.iter().zip(ours).zip(theirs) {
            if let Some(exceptions) = &link.all_except {
                arguments_agree(self.heap, subject, other, exceptions).then_some(())?;
                continue;
            }
            if link.unless_different {
                let differ = |a: &End<'a>, b: &End<'a>| {
                    a.names.is_spelled_out() && b.names.is_spelled_out() && a.names.compare(&b.names) == Sameness::No
                };
                (!ours.first().zip(theirs.first()).is_some_and(|(a, b)| differ(a, b))).then_some(())?;
                continue;
            }
            let all = ours.iter().flat_map(|a| theirs.iter().map(move |b| (a.names.compare(&b.names), a, b)));
            let (sameness, a, b) =
                all.max_by_key(|(sameness, a, b)| (*sameness, Reverse(a.guard.len() + b.guard.len())))?;
            (sameness != Sameness::No).then_some(())?;
            is_by_reference |= sameness == Sameness::ByReference;
            pair.link.get_or_insert(b.names.value);
            pair.conditions.extend(a.guard.iter().chain(&b.guard));
        }
        (is_by_reference || share_scope(subject, other)).then_some(pair)
    }
}

/// Names mean the same to both. Google's two providers see the same objects, within one project.
fn share_scope<'a>(a: &Instance<'a>, b: &Instance<'a>) -> bool {
    if a.type_name().starts_with("google_") {
        let default_project =
            |one: &Instance<'a>| one.provider.config.get("project").filter(|_| one.argument("project").is_none());
        // A bucket's name is the same in every project, and the rows about grants compare projects themselves.
        let is_global = a.type_name().starts_with("google_storage_") || a.type_name().contains("_iam_");
        return is_global
            || default_project(a).zip(default_project(b)).is_none_or(|(a, b)| a.identity() == b.identity());
    }
    let region = |instance: &Instance| instance.argument("region").map(Value::identity);
    a.provider.id == b.provider.id && region(a) == region(b)
}

fn ends<'a>(heap: Heap<'a>, instance: &'a Instance<'a>, link: &Link, is_ours: bool) -> Vec<End<'a>> {
    let mut found = Vec::new();
    let own = if is_ours { &link.ours } else { &link.theirs };
    for path in own.iter().chain(&link.same) {
        let segments = paths::segments(path);
        let Some((first, rest)) = segments.split_first() else { continue };
        let is_computed =
            instance.argument(first).is_none() && link.same.is_empty() && link.default.is_none() && is_ours;
        if instance.argument(first).is_some() || is_computed {
            gather(heap, instance.attribute(heap, heap.str(first), instance.header()), rest, &[], &mut found);
        }
    }
    if found.is_empty() && (link.default.is_some() || !link.same.is_empty()) {
        let from_provider = link.same.first().and_then(|name| instance.provider.config.get(name));
        let omitted = link.default.as_deref().map(|text| heap.string(text)).or(from_provider);
        found.push((omitted.unwrap_or(Value::unseen(("omitted", instance.provider.id))), Vec::new()));
    }
    let end = |(value, guard): (Value<'a>, Vec<Test<'a>>)| {
        let value = link.part.filter(|_| !is_ours).map_or(Some(value), |index| part(heap, value, index))?;
        Some(End { names: Names::of(value, link.any_attribute), guard })
    };
    found.into_iter().filter_map(end).collect()
}

fn gather<'a>(
    heap: Heap<'a>,
    value: Value<'a>,
    path: &[&str],
    guard: &[Test<'a>],
    found: &mut Vec<(Value<'a>, Vec<Test<'a>>)>,
) {
    match (value.kind, path) {
        (Kind::Choice(_), _) => {
            // Two uses of one choice are the same, whichever way it goes.
            found.extend(
                (path.is_empty()
                    && !value.may_be_absent()
                    && heap.alternatives(value).all(|one| one.value.outline().is_some_and(|text| !text.is_empty())))
                .then(|| (value, guard.to_vec())),
            );
            heap.alternatives(value).for_each(|one| gather(heap, one.value, path, &[guard, one.guard].concat(), found));
        }
        (Kind::List(list), _) => {
            list.items.iter().for_each(|&item| gather(heap, heap.taken(item, value), path, guard, found))
        }
        (Kind::Map(map), [first, rest @ ..]) => {
            map.get(first).into_iter().for_each(|member| gather(heap, member, rest, guard, found))
        }
        (Kind::Null | Kind::String(""), _) | (_, [_, ..]) => {}
        (_, []) => found.push((value, guard.to_vec())),
    }
}

/// One of the `/`-separated parts of a string that may have unknown pieces.
fn part<'a>(heap: Heap<'a>, value: Value<'a>, index: usize) -> Option<Value<'a>> {
    let pieces = if let Kind::Text(pieces) = value.kind { pieces } else { std::slice::from_ref(&value) };
    let mut parts = vec![Vec::new()];
    for &piece in pieces {
        let Some(text) = piece.as_str() else {
            parts.last_mut()?.push(piece);
            continue;
        };
        for (position, text) in text.split('/').enumerate() {
            parts.extend((position > 0).then(Vec::new));
            parts.last_mut()?.extend((!text.is_empty()).then(|| Value::from(Kind::String(text))));
        }
    }
    match parts.get(index)?.as_slice() {
        [only] => Some(heap.taken(*only, value)),
        several => heap.concatenate(several).ok(),
    }
}

fn arguments_agree<'a>(heap: Heap<'a>, a: &Instance<'a>, b: &Instance<'a>, exceptions: &[String]) -> bool {
    let names = |instance: &Instance<'a>| instance.config.entries().iter().map(|entry| entry.0);
    let effective = |instance: &Instance<'a>, name| {
        instance.argument(name).or(instance.provider.config.get(name)).unwrap_or(Value::null())
    };
    let uses_default_project = |instance: &Instance<'a>| {
        instance.argument("project").is_none() && !instance.config.marks().contains(Marks::MANAGED)
    };
    let by_default = (uses_default_project(a) && uses_default_project(b)).then_some("project");
    let mut compared =
        names(a).chain(names(b)).chain(by_default).filter(|name| !exceptions.iter().any(|exception| exception == name));
    compared.all(|name| identity::agreement(heap, effective(a, name), effective(b, name)) == Agreement::Same)
}
