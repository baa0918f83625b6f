//! Decides a row's conditions.

use tfsettle_engine::model::Instance;
use tfsettle_engine::value::{Basis, Heap, Kind, Likeness, Presence, Read, StepKind, Value};

use super::identity::{self, Agreement};
use super::paths;
use super::verdict::{Proof, Verdict};
use crate::analysis::Analysis;
use crate::catalog::{Condition, Scalar, State, wildcard_match};

/// What the paths of a condition start from.
#[derive(Clone, Copy)]
pub struct Subject<'s, 'a> {
    pub analysis: &'s Analysis<'s, 'a>,
    /// Absent in a row about a module.
    pub instance: Option<&'a Instance<'a>>,
    pub other: Option<&'a Instance<'a>>,
    pub config: Value<'a>,
    /// The row's attribute, which is the path of a top-level condition that gives none.
    pub attribute: &'s str,
    /// Set inside `has` and `whose`.
    pub inner: Option<Value<'a>>,
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn heap(&self) -> Heap<'a> {
        self.analysis.model.heap
    }

    pub fn all(&self, conditions: &[Condition]) -> Verdict<'a> {
        conditions.iter().fold(true.into(), |so_far: Verdict<'a>, next| so_far.and(|| self.holds(next)))
    }

    /// Where a path starts, and the rest of it.
    fn start<'p>(&self, path: &'p str) -> (Value<'a>, Vec<&'p str>)
    where
        's: 'p,
    {
        let mut segments = paths::segments(path);
        let of = |instance: Option<&'a Instance<'a>>, rest: &mut Vec<&str>| match (instance, rest.first().copied()) {
            // An object's own id is not in its configuration.
            (Some(instance), Some(name @ ("id" | "arn"))) if instance.argument(name).is_none() => {
                rest.remove(0);
                instance.attribute(self.heap(), if name == "id" { "id" } else { "arn" }, instance.header())
            }
            _ => instance.map_or(self.config, |instance| instance.config),
        };
        let start = match segments.first().copied().filter(|first| first.starts_with('$')).map(|_| segments.remove(0)) {
            Some("$other") => of(self.other, &mut segments),
            Some("$provider") => self.instance.map_or(Value::unseen("provider"), |instance| instance.provider.config),
            Some("$attribute") => return (self.config, [paths::segments(self.attribute), segments].concat()),
            Some(_) => of(self.instance, &mut segments),
            None => self.inner.unwrap_or(self.config),
        };
        (start, segments)
    }

    pub fn some(&self, path: &str, test: paths::Test<'_, 'a>) -> Verdict<'a> {
        let (start, segments) = self.start(path);
        paths::some(self.heap(), start, &segments, test)
    }

    pub fn collect(&self, path: &str) -> (Vec<Value<'a>>, bool) {
        let (start, segments) = self.start(path);
        paths::collect(self.heap(), start, &segments)
    }

    fn holds(&self, condition: &Condition) -> Verdict<'a> {
        let path = condition.at.as_deref().unwrap_or(if self.inner.is_some() { "" } else { self.attribute });
        let test = |value: Value<'a>| {
            let assumed = condition.default.as_ref().filter(|_| value.is_null());
            let value = assumed
                .and_then(|json| self.heap().decode_json(self.heap().string(&json.to_string())).ok())
                .unwrap_or(value);
            let of_elements = || match condition.tests_elements() {
                true => {
                    paths::elements(self.heap(), value, &|item| self.of_element(condition, item).and(|| witness(item)))
                }
                false if condition.is.is_some() => {
                    witness(value).and(|| Verdict::Yes(Proof { merely_set: vec![value.flow.id()], ..Proof::default() }))
                }
                false => witness(value),
            };
            self.of_whole(condition, value).and(of_elements)
        };
        let direct =
            if condition.tests_whole() || condition.tests_elements() { self.some(path, &test) } else { true.into() };
        let versions = &self.analysis.model.versions;
        let is_allowed =
            condition.provider_allows.iter().all(|(family, wanted)| versions.provider(family).overlaps(&wanted.range));
        direct
            .and(|| is_allowed.into())
            .and(|| self.all(&condition.all))
            .and(|| {
                if condition.any.is_empty() {
                    true.into()
                } else {
                    Verdict::any(condition.any.iter().map(|one| self.holds(one)))
                }
            })
            .and(|| condition.not.as_ref().map_or(true.into(), |inner| self.holds(inner).negate()))
    }

    fn of_whole(&self, condition: &Condition, value: Value<'a>) -> Verdict<'a> {
        let heap = self.heap();
        let compare = |path: &str, judge: fn(Agreement, Value<'a>) -> Verdict<'a>| {
            self.some(path, &|other| judge(identity::agreement(heap, value, other), value))
        };
        optional(condition.is, |state| in_state(value, state))
            .and(|| {
                optional(condition.min_count, |least| {
                    count(value, |certain, most| {
                        (certain >= least).then_some(true).or(most.filter(|&most| most < least).map(|_| false))
                    })
                })
            })
            .and(|| {
                optional(condition.max_count, |limit| {
                    count(value, |certain, most| {
                        (certain > limit).then_some(false).or(most.filter(|&most| most <= limit).map(|_| true))
                    })
                })
            })
            .and(|| {
                optional(condition.key.as_ref(), |pattern| match value.kind {
                    Kind::Map(map) => {
                        let at_key = |&(key, member): &(&'a str, Value<'a>)| {
                            paths::some(heap, heap.taken(member, value), &[], &|member| {
                                if member.is_null() { Verdict::No } else { Verdict::at_key(key, member) }
                            })
                        };
                        let matching = map.entries.iter().filter(|(key, _)| pattern.is_match(key));
                        Verdict::any(matching.map(at_key).chain((!map.is_closed()).then_some(Verdict::Unknown)))
                    }
                    _ => value.is_known().then_some(false).into(),
                })
            })
            .and(|| {
                optional(condition.same_as.as_deref(), |path| {
                    compare(path, |agreement, value| differs(agreement, value).negate())
                })
            })
            .and(|| optional(condition.differs_from.as_deref(), |path| compare(path, differs)))
            .and(|| optional(condition.check, |check| check.run(self, value)))
    }

    fn of_element(&self, condition: &Condition, value: Value<'a>) -> Verdict<'a> {
        if value.is_null() {
            return Verdict::No;
        }
        let equals = |listed: &[Scalar]| match value.to_text() {
            Some(text) => listed.iter().any(|one| one.0 == text).into(),
            None if value.is_symbolic()
                && listed.iter().any(|one| value.likeness(self.heap().string(&one.0)) != Likeness::Different) =>
            {
                Verdict::Unknown
            }
            None => Verdict::No,
        };
        let matches = |pattern: &crate::catalog::Pattern| match value.outline() {
            Some(text) if pattern.is_match(&text) => true.into(),
            _ => Verdict::from((!value.is_symbolic()).then_some(false)),
        };
        let number = |test: &dyn Fn(f64) -> bool| {
            Verdict::from(value.to_number().map(test).or(value.is_known().then_some(false)))
        };
        let made_by = |names: &[String]| match value.flow.own_steps().last().map(|step| step.kind) {
            Some(StepKind::Function(name)) => names.iter().any(|listed| listed == name).into(),
            _ => Verdict::from(value.is_known().then_some(false)),
        };
        let pieces = if let Kind::Text(pieces) = value.kind { pieces } else { &[] };
        optional(filled(&condition.equals), equals)
            .and(|| optional(filled(&condition.not_equals), |listed| equals(listed).negate()))
            .and(|| optional(condition.matches.as_ref(), matches))
            .and(|| optional(condition.not_matches.as_ref(), |pattern| matches(pattern).negate()))
            .and(|| optional(condition.above, |bound| number(&|number| number > bound)))
            .and(|| optional(condition.below, |bound| number(&|number| number < bound)))
            .and(|| optional(filled(&condition.made_by), made_by))
            .and(|| optional(filled(&condition.refers_to), |targets| self.refers(value, targets, &condition.whose)))
            .and(|| {
                optional(filled(&condition.mentions), |targets| {
                    Verdict::any(
                        pieces.iter().chain([&value]).map(|&piece| self.refers(piece, targets, &condition.whose)),
                    )
                })
            })
            .and(|| {
                optional(condition.not_among.as_deref(), |path| {
                    let (members, is_all) = self.collect(path);
                    differs(identity::among(self.heap(), value, &members, is_all), value)
                })
            })
            .and(|| Subject { inner: Some(value), ..*self }.all(&condition.has))
    }

    fn refers(&self, value: Value<'a>, targets: &[String], whose: &[Condition]) -> Verdict<'a> {
        let is_target = |read: &Read| {
            let mut listed = targets.iter().filter_map(|target| target.rsplit_once('.'));
            listed.any(|(type_name, attribute)| {
                wildcard_match(type_name, read.instance.type_name()).is_some()
                    && [read.attribute, "*"].contains(&attribute)
            })
        };
        // The other resource's values say nothing of where ours is written.
        // A resource that ignores changes to what is asked of it does not fight for it.
        let is_idle = |read: &Read| {
            whose
                .iter()
                .filter(|one| one.differs_from.is_some())
                .any(|one| read.instance.ignores_part_of(&paths::segments(one.at.as_deref().unwrap_or_default())))
        };
        let describe = |read: Read<'a>| match (Subject { inner: Some(read.instance.config), ..*self }).all(whose) {
            Verdict::Yes(proof) => {
                let dissenters =
                    Vec::from_iter(whose.iter().any(|one| one.differs_from.is_some()).then_some(read.instance));
                Verdict::Yes(Proof { conditions: proof.conditions, dissenters, ..Proof::default() })
            }
            other => other,
        };
        let is_unseen = matches!(value.kind, Kind::Opaque(..)) && value.flow.reads().next().is_none();
        Verdict::any(
            value
                .flow
                .reads()
                .filter(|read| is_target(read) && !is_idle(read))
                .map(describe)
                .chain(is_unseen.then_some(Verdict::Unknown)),
        )
    }
}

fn optional<'a, T>(given: Option<T>, test: impl FnOnce(T) -> Verdict<'a>) -> Verdict<'a> {
    given.map_or(true.into(), test)
}

fn filled<T>(items: &[T]) -> Option<&[T]> {
    (!items.is_empty()).then_some(items)
}

fn witness(value: Value) -> Verdict {
    Verdict::Yes(Proof { values: Vec::from_iter((!value.is_null()).then_some(value)), ..Proof::default() })
}

pub fn differs(agreement: Agreement, value: Value) -> Verdict {
    match agreement {
        Agreement::Same => Verdict::No,
        Agreement::Unknown => Verdict::probably(Basis::Unseen, value),
        Agreement::ProbablyDifferent => Verdict::probably(Basis::Intended, value),
        Agreement::Different => true.into(),
    }
}

/// Judges by how many members a collection surely has, and how many it can have at most.
fn count<'a>(value: Value<'a>, judge: impl FnOnce(usize, Option<usize>) -> Option<bool>) -> Verdict<'a> {
    let certain =
        |members: &mut dyn Iterator<Item = Value<'a>>| members.filter(|member| !member.may_be_absent()).count();
    Verdict::from(match value.kind {
        Kind::Null => judge(0, Some(0)),
        Kind::List(list) => {
            judge(certain(&mut list.items.iter().copied()), list.rest.is_none().then_some(list.items.len()))
        }
        Kind::Map(map) => {
            judge(certain(&mut map.entries.iter().map(|entry| entry.1)), map.is_closed().then_some(map.entries.len()))
        }
        _ => None,
    })
}

fn in_state(value: Value, state: State) -> Verdict {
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
        Kind::List(_) | Kind::Map(_) if wants_content => count(value, |certain, most| {
            (certain > 0).then_some(true).or(most.filter(|&most| most == 0).map(|_| false))
        }),
        Kind::Opaque(_, presence) if presence < if wants_content { Presence::NotEmpty } else { Presence::NotNull } => {
            // Nobody passes nothing to a required variable, or reads an attribute that has nothing.
            let origin = value.flow.own_steps().last().map(|step| step.kind);
            let is_meant =
                presence == Presence::NotNull || matches!(origin, Some(StepKind::Default(_) | StepKind::Read(_)));
            Verdict::probably(if is_meant { Basis::Intended } else { Basis::Unseen }, value)
        }
        _ => true.into(),
    };
    if matches!(state, State::Set | State::Filled) { is_there } else { is_there.negate() }
}

fn is_block(value: Value) -> bool {
    value.flow.own_steps().next().is_some_and(|step| matches!(step.kind, StepKind::Block))
}
