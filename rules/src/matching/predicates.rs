//! The tests that a condition makes of one value.

use tfsettle_engine::value::{Basis, Heap, Kind, Marks, PLACEHOLDER, Presence, StepKind, Value};

use super::identity::Agreement;
use super::paths;
use super::verdict::{Proof, Verdict};
use crate::catalog::{Pattern, State};

pub fn differs(agreement: Agreement, value: Value) -> Verdict {
    match agreement {
        Agreement::Same => Verdict::No,
        Agreement::Unknown => Verdict::probably(Basis::Unseen, value),
        Agreement::ProbablyDifferent => Verdict::probably(Basis::Intended, value),
        Agreement::Different => true.into(),
    }
}

pub fn matches<'a>(heap: Heap<'a>, value: Value<'a>, pattern: &Pattern) -> Verdict<'a> {
    let text = value.outline();
    let Some(found) = text.as_deref().and_then(|text| pattern.find(text)) else {
        return (!value.is_symbolic()).then_some(false).into();
    };
    let shown =
        if value.marks().contains(Marks::SENSITIVE) { "…" } else { heap.str(&found.replace(PLACEHOLDER, "…")) };
    Verdict::Yes(Proof { captured: Some(shown), ..Proof::default() })
}

pub fn has_key<'a>(heap: Heap<'a>, value: Value<'a>, pattern: &Pattern) -> Verdict<'a> {
    let Kind::Map(map) = value.kind else { return value.is_known().then_some(false).into() };
    let at_key = |&(key, member): &(&'a str, Value<'a>)| {
        let is_set = |member: Value<'a>| if member.is_null() { Verdict::No } else { Verdict::at_key(key, member) };
        paths::some(heap, heap.taken(member, value), &[], &is_set)
    };
    let matching = map.entries.iter().filter(|(key, _)| pattern.is_match(key));
    Verdict::any(matching.map(at_key).chain((!map.is_closed()).then_some(Verdict::Unknown)))
}

pub fn has_at_least(value: Value, least: usize) -> Verdict {
    let is_certain = |member: &Value| !member.may_be_absent();
    let (certain, most) = match value.kind {
        Kind::Null => (0, Some(0)),
        Kind::List(list) => {
            (list.items.iter().copied().filter(is_certain).count(), list.rest.is_none().then_some(list.items.len()))
        }
        Kind::Map(map) => (
            map.entries.iter().map(|entry| entry.1).filter(is_certain).count(),
            map.is_closed().then_some(map.entries.len()),
        ),
        _ => return Verdict::Unknown,
    };
    (certain >= least).then_some(true).or(most.filter(|&most| most < least).map(|_| false)).into()
}

pub fn in_state(value: Value, state: State) -> Verdict {
    let wants_content = matches!(state, State::Filled | State::Empty);
    let is_there = match value.kind {
        Kind::Null => Verdict::No,
        Kind::String(text) => (!wants_content || !text.is_empty()).into(),
        // Blocks that may all be absent leave the argument unset.
        Kind::List(list) if !list.items.is_empty() && (wants_content || is_block(value)) => {
            let guard = |item: &Value| {
                if let Kind::Choice(choice) = item.kind
                    && !choice.is_complete
                {
                    choice.alternatives[0].guard.len()
                } else {
                    0
                }
            };
            let surest = list.items.iter().min_by_key(|item| guard(item)).filter(|item| item.may_be_absent());
            match surest.map(|item| item.kind) {
                Some(Kind::Choice(choice)) => Verdict::from(true).under(choice.alternatives[0].guard),
                _ => true.into(),
            }
        }
        Kind::List(_) | Kind::Map(_) if wants_content => has_at_least(value, 1),
        Kind::Opaque(_, presence) if presence < if wants_content { Presence::NotEmpty } else { Presence::NotNull } => {
            // Nobody passes nothing to a required variable, or reads an attribute that has nothing.
            let origin = value.flow.own_steps().last().map(|step| step.kind);
            let is_meant =
                presence == Presence::NotNull || matches!(origin, Some(StepKind::Default(_) | StepKind::Read(_)));
            Verdict::probably(if is_meant { Basis::Intended } else { Basis::Unseen }, value)
        }
        _ => true.into(),
    };
    // An empty default of a root variable is often a stand-in for what the pipeline passes.
    let is_stand_in = value.as_str() == Some("") && value.marks().contains(Marks::DEFAULT);
    match state {
        State::Set | State::Filled => is_there,
        State::Empty if is_stand_in => Verdict::probably(Basis::Intended, value),
        State::Unset | State::Empty => is_there.negate(),
    }
}

fn is_block(value: Value) -> bool {
    value.flow.own_steps().next().is_some_and(|step| matches!(step.kind, StepKind::Block))
}
