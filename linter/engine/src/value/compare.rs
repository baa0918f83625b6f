//! Equality, as far as it can be known.

use std::cmp::Ordering;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Choice, Guard, Heap, Kind, Presence, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    Different,
    Unknown,
}

impl<'a> Value<'a> {
    /// As `==` sees it, so with no conversion.
    pub fn likeness(self, other: Value<'a>) -> Likeness {
        let verdict = |same| if same { Likeness::Same } else { Likeness::Different };
        match (self.kind, other.kind) {
            (Kind::String(a), Kind::String(b)) => verdict(a == b),
            (Kind::List(a), Kind::List(b)) if a.is_exact && b.is_exact => {
                pairwise(a.items.len() == b.items.len(), a.items.iter().copied().zip(b.items.iter().copied()))
            }
            (Kind::Map(a), Kind::Map(b)) if a.is_exact() && b.is_exact() => {
                let same_keys = a.entries.iter().map(|entry| entry.0).eq(b.entries.iter().map(|entry| entry.0));
                pairwise(same_keys, a.entries.iter().zip(b.entries).map(|(a, b)| (a.1, b.1)))
            }
            (Kind::Json(a), Kind::Json(b)) => a.likeness(*b),
            _ if self.rules_out(other) || other.rules_out(self) => Likeness::Different,
            _ if self.identity() == other.identity() => Likeness::Same,
            _ if self.is_known() && other.is_known() => Likeness::Different,
            _ => Likeness::Unknown,
        }
    }

    fn rules_out(self, other: Value<'a>) -> bool {
        match (self.kind, other.kind) {
            (Kind::Choice(_), _) | (_, Kind::Choice(_)) => false,
            (Kind::Opaque(_, presence), Kind::Null) => presence >= Presence::NotNull,
            (Kind::Opaque(_, presence), Kind::String("")) => presence == Presence::NotEmpty,
            (Kind::Opaque(..), _) | (_, Kind::Opaque(..)) => false,
            (Kind::Text(pieces), Kind::String(text)) => !could_spell(pieces, text),
            (Kind::Text(a), Kind::Text(b)) => {
                let starts = a[0].as_str().zip(b[0].as_str());
                let ends = a[a.len() - 1].as_str().zip(b[b.len() - 1].as_str());
                starts.is_some_and(|(a, b)| !a.starts_with(b) && !b.starts_with(a))
                    || ends.is_some_and(|(a, b)| !a.ends_with(b) && !b.ends_with(a))
            }
            (Kind::Json(_), Kind::String(text)) => text.is_empty(),
            (Kind::Text(_) | Kind::Json(_) | Kind::String(_), Kind::Text(_) | Kind::Json(_) | Kind::String(_)) => false,
            (Kind::Resource(_), Kind::Map(_)) | (Kind::Map(_), Kind::Resource(_)) => false,
            (a, b) => std::mem::discriminant(&a) != std::mem::discriminant(&b),
        }
    }
}

fn pairwise<'a>(same_shape: bool, pairs: impl Iterator<Item = (Value<'a>, Value<'a>)>) -> Likeness {
    if !same_shape {
        return Likeness::Different;
    }
    let mut all = Likeness::Same;
    for (a, b) in pairs {
        match a.likeness(b) {
            Likeness::Different => return Likeness::Different,
            Likeness::Unknown => all = Likeness::Unknown,
            Likeness::Same => {}
        }
    }
    all
}

fn could_spell(pieces: &[Value], text: &str) -> bool {
    let known = |piece: Option<&Value>| piece.and_then(|piece| piece.as_str()).unwrap_or_default().to_owned();
    let mut rest =
        Some(text).filter(|text| text.starts_with(&known(pieces.first())) && text.ends_with(&known(pieces.last())));
    for piece in pieces.iter().filter_map(|piece| piece.as_str()) {
        rest = rest.and_then(|rest| rest.split_once(piece)).map(|(_, after)| after);
    }
    rest.is_some()
}

impl<'a> Heap<'a> {
    /// Each value once. One that several items may hold is there if any of them is.
    pub(crate) fn distinct(self, items: &[Value<'a>]) -> Vec<Value<'a>> {
        let mut by_value = IndexMap::<_, (Value, Vec<Guard>), FxBuildHasher>::default();
        for &item in items {
            let only = self
                .alternatives(item)
                .next()
                .filter(|_| matches!(item.kind, Kind::Choice(Choice { alternatives: [_], is_complete: false, .. })));
            let (value, guard) = only.map_or((item, None), |only| (only.value, Some(only.guard)));
            if !by_value.contains_key(&(value.identity(), true)) {
                by_value.entry((value.identity(), guard.is_none())).or_insert((value, Vec::new())).1.extend(guard);
            }
        }
        let guarded = |(value, guards): (Value<'a>, Vec<Guard<'a>>)| match guards.iter().find_map(|guard| guard.first())
        {
            Some(test) => self.maybe(value, self.either(&guards, test.span)).ok(),
            None => Some(value),
        };
        by_value.into_values().filter_map(guarded).collect()
    }
}

/// Known strings, numbers and booleans are sorted. The order of anything else is Terraform's own affair.
pub(super) fn set_order(a: Value, b: Value) -> Ordering {
    match (a.kind, b.kind) {
        (Kind::String(a), Kind::String(b)) => a.cmp(b),
        (Kind::Number(a), Kind::Number(b)) => a.total_cmp(&b),
        (Kind::Bool(a), Kind::Bool(b)) => a.cmp(&b),
        _ => rank(a).cmp(&rank(b)),
    }
}

fn rank(value: Value) -> u8 {
    match value.kind {
        Kind::String(_) => 0,
        Kind::Number(_) => 1,
        Kind::Bool(_) => 2,
        _ => 3,
    }
}
