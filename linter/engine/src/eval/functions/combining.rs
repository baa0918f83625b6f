//! Functions that make one list or set from several.

use rustc_hash::FxHashSet;

use super::Call;
use super::Needs::{self, Known, Outline};
use crate::limits;
use crate::value::{Evaluated, Invalid, Kind, ListForm, Presence, Value};

pub(super) fn lookup(name: &str) -> Option<Needs> {
    Some(match name {
        "flatten" => Outline(flatten),
        "setunion" => Outline(union),
        "setproduct" => Outline(product),
        "setintersection" | "setsubtract" => Known(intersect_or_subtract),
        "matchkeys" => Known(match_keys),
        _ => return None,
    })
}

/// Gathers the items of lists that may be choices, or partly unseen.
#[derive(Default)]
struct Gathered<'a> {
    items: Vec<Value<'a>>,
    unseen: Vec<Value<'a>>,
}

impl<'a> Gathered<'a> {
    fn add_list(&mut self, call: &Call<'_, 'a>, whole: Value<'a>, is_deep: bool) -> Result<(), Invalid> {
        for one in call.heap.alternatives(whole) {
            let first = self.items.len();
            match one.value.kind {
                Kind::List(list) => {
                    for &item in list.items {
                        self.add_item(call, call.heap.taken(item, one.value), is_deep)?;
                    }
                    self.unseen.extend(list.rest.map(|rest| call.heap.taken(rest, one.value)));
                }
                Kind::Opaque(..) => self.unseen.push(one.value),
                _ if is_deep => self.items.push(one.value),
                _ => return Err(Invalid),
            }
            if !one.guard.is_empty() {
                let added = self.items.split_off(first);
                self.items.extend(added.into_iter().flat_map(|item| call.heap.maybe(item, one.guard)));
            }
        }
        Ok(())
    }

    fn add_item(&mut self, call: &Call<'_, 'a>, item: Value<'a>, is_deep: bool) -> Result<(), Invalid> {
        // An unseen item may be a list, unless it is known to be text.
        let may_be_list = |one: Value| match one.kind {
            Kind::Opaque(_, presence) => presence != Presence::NotEmpty,
            kind => matches!(kind, Kind::List(_)),
        };
        if is_deep && call.heap.alternatives(item).any(|one| may_be_list(one.value)) && !item.is_unknown_at_plan() {
            return self.add_list(call, item, true);
        }
        self.items.push(item);
        Ok(())
    }

    fn rest(&self, call: &Call<'_, 'a>) -> Option<Value<'a>> {
        (!self.unseen.is_empty()).then(|| call.heap.opaque("items", &self.unseen, Presence::MaybeNull))
    }

    fn into_list(mut self, call: &Call<'_, 'a>) -> Evaluated<'a> {
        // Loops over what we cannot see each leave an item that may not be there. Many say no more than one.
        if !self.unseen.is_empty()
            && self.items.iter().filter(|item| item.may_be_absent()).count() > limits::ALTERNATIVES
        {
            self.unseen.extend(self.items.extract_if(.., |item| item.may_be_absent()));
        }
        call.check_size(self.items.len() as f64, 0.0)
            .map_or_else(|| call.reshaped(call.heap.partial_list(&self.items, self.rest(call), ListForm::Shuffled)), Ok)
    }
}

pub(super) fn concat<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let mut all = Gathered::default();
    call.arguments.iter().try_for_each(|&list| all.add_list(call, list, false))?;
    // `concat(own, [input])[0]` is a fallback. An input that is used elsewhere in the list stays live.
    if let [first, later @ ..] = all.items.as_mut_slice() {
        *first = call.evaluator.prefer(call.scope, call.expr, *first, || later.to_vec());
    }
    all.into_list(call)
}

fn flatten<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    call.items(0)?;
    let mut all = Gathered::default();
    all.add_list(call, call.argument(0)?, true)?;
    all.into_list(call)
}

fn union<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let mut all = Gathered::default();
    call.arguments.iter().try_for_each(|&list| all.add_list(call, list, false))?;
    let rest = all.rest(call);
    call.evaluator.unify(&mut all.items);
    call.reshaped(call.heap.set(all.items, rest))
}

fn product<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let lists = (0..call.arguments.len()).map(|index| call.items(index)).collect::<Result<Option<Vec<_>>, _>>()?;
    let Some(lists) = lists else { return Ok(call.unknown(Presence::NotNull)) };
    let size: f64 = lists.iter().map(|list| list.len() as f64).product();
    if size == 0.0 {
        return call.reshaped(call.heap.list(&[]));
    }
    if let Some(unknown) = call.check_size(size * lists.len() as f64, 0.0) {
        return Ok(unknown);
    }
    let rows = lists.iter().fold(vec![Vec::new()], |rows: Vec<Vec<_>>, list| {
        rows.iter().flat_map(|row| list.iter().map(move |&item| [row.as_slice(), &[item]].concat())).collect()
    });
    call.reshaped(call.heap.list(&rows.iter().map(|row| call.heap.list(row)).collect::<Vec<_>>()))
}

fn intersect_or_subtract<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let mut items = call.list(0)?.items.to_vec();
    for index in 1..call.arguments.len() {
        let other: FxHashSet<_> = call.list(index)?.items.iter().map(|item| item.identity()).collect();
        items.retain(|item| other.contains(&item.identity()) == (call.name == "setintersection"));
    }
    Ok(call.heap.set(items, None))
}

fn match_keys<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let (values, keys) = (call.list(0)?.items, call.list(1)?.items);
    let wanted: FxHashSet<_> = call.list(2)?.items.iter().map(|key| key.identity()).collect();
    let matching = values.iter().zip(keys).filter(|(_, key)| wanted.contains(&key.identity())).map(|(value, _)| *value);
    (values.len() == keys.len()).then(|| call.heap.list(&matching.collect::<Vec<_>>())).ok_or(Invalid)
}
