//! Finds where the rows of the catalogue apply. Every rule that is made of rows shares this mechanism.

mod conditions;
mod identity;
mod links;
mod one_offs;
mod paths;
mod predicates;
mod verdict;
mod versions;
mod wording;

use conditions::Subject;
use links::{Candidates, Pair};
pub use one_offs::{Check, is_ignored_tag};
pub use paths::{collect, segments};
use tfsettle_engine::model::{Instance, Key, ModuleInstance};
use tfsettle_engine::module::ModuleSource;
use tfsettle_engine::value::{Basis, Test, Value};
pub use verdict::Proof;
use verdict::Verdict;
use versions::Affected;

use crate::Rule;
use crate::analysis::Analysis;
use crate::catalog::{Effect, Row, wildcard_match};

/// A resource is compared with this many others at most, and reported with fewer.
const MAX_PAIRS_TRIED: usize = 1000;
const MAX_PAIRS_REPORTED: usize = 8;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Resource(&'a Instance<'a>),
    Module(&'a ModuleInstance<'a>),
}

pub struct Match<'m, 'a> {
    pub row: &'m Row,
    pub attribute: &'m str,
    pub target: Target<'a>,
    /// The second resource, and its value that points at the first.
    pub other: Option<(&'a Instance<'a>, Option<Value<'a>>)>,
    pub proof: Proof<'a>,
    affected: Affected,
}

impl Match<'_, '_> {
    /// The names and the key that lead to what differs.
    pub fn path(&self) -> Vec<&str> {
        faulty_path(self.attribute, &self.proof)
    }
}

pub fn all<'m, 'a>(analysis: &'m Analysis<'m, 'a>) -> Vec<Match<'m, 'a>> {
    let mut matches = Vec::new();
    for (type_name, instances) in analysis.types() {
        for row in analysis.catalog.for_type(type_name) {
            if let Some(affected) = versions::of_provider(row, &analysis.model.versions) {
                match_resources(analysis, row, instances, affected, &mut matches);
            }
        }
    }
    for &module in
        analysis.model.modules.iter().filter(|module| module.caller.is_some() && !module.source.starts_with('.'))
    {
        for row in analysis.catalog.for_module(&ModuleSource::parse(module.source)) {
            // With the source at hand, the rows about its resources say more. Only a dropped input may escape them.
            if module.module.is_some() && row.rule != Rule::OverriddenInput {
                continue;
            }
            let Some(affected) = versions::of_module(row, analysis.model, module) else { continue };
            for attribute in &row.attribute {
                let subject = Subject {
                    analysis,
                    instance: None,
                    other: None,
                    config: module.arguments(),
                    attribute,
                    inner: None,
                };
                if let Verdict::Yes(proof) = subject.all(&row.when).under(module.existence.guard) {
                    matches.push(Match {
                        row,
                        attribute,
                        target: Target::Module(module),
                        other: None,
                        proof,
                        affected,
                    });
                }
            }
        }
    }
    matches
}

fn match_resources<'m, 'a>(
    analysis: &'m Analysis<'m, 'a>,
    row: &'m Row,
    instances: &[&'a Instance<'a>],
    affected: Affected,
    matches: &mut Vec<Match<'m, 'a>>,
) {
    let candidates = row.with.as_ref().map(|with| {
        // A `*` stands for the same text on both sides.
        let family =
            row.types.iter().find_map(|pattern| wildcard_match(pattern, instances[0].type_name())).unwrap_or_default();
        let is_wanted = |name: &str| {
            with.types
                .iter()
                .filter_map(|pattern| wildcard_match(pattern, name))
                .any(|own| family.is_empty() || own.is_empty() || own == family)
        };
        let others =
            analysis.types().filter(|(name, _)| is_wanted(name)).flat_map(|(_, others)| others.iter().copied());
        Candidates::new(analysis.model.heap, &with.link, others)
    });
    if candidates.as_ref().is_some_and(Candidates::is_empty) {
        return;
    }
    for (&instance, attribute) in
        instances.iter().flat_map(|instance| row.attribute.iter().map(move |attribute| (instance, attribute)))
    {
        let try_with = |pair: Option<Pair<'a>>| {
            let other = pair.as_ref().map(|pair| pair.other);
            let subject =
                Subject { analysis, instance: Some(instance), other, config: instance.config, attribute, inner: None };
            let together = pair.as_ref().map_or(true.into(), |pair| can_coexist(row, instance, pair));
            let Verdict::Yes(proof) = together.and(|| subject.all(&row.when)).under(instance.existence.guard) else {
                return None;
            };
            let peer = other.filter(|other| is_symmetric(row, instance, other));
            let is_ignored =
                [Some(instance), peer].into_iter().flatten().any(|one| is_ignored(row, one, attribute, &proof));
            let other = pair.map(|pair| (pair.other, pair.link));
            (!is_ignored).then(|| Match { row, attribute, target: Target::Resource(instance), other, proof, affected })
        };
        match &candidates {
            Some(candidates) => {
                matches.extend(
                    candidates
                        .pairs(instance)
                        .take(MAX_PAIRS_TRIED)
                        .filter_map(|pair| try_with(Some(pair)))
                        .take(MAX_PAIRS_REPORTED),
                );
            }
            None => matches.extend(try_with(None)),
        }
    }
}

fn is_symmetric(row: &Row, instance: &Instance, other: &Instance) -> bool {
    row.rule == Rule::TwoOwners && instance.type_name() == other.type_name()
}

/// Both must exist at once. Conditions that have nothing to do with each other leave that open.
fn can_coexist<'a>(row: &Row, instance: &Instance<'a>, pair: &Pair<'a>) -> Verdict<'a> {
    let (ours, theirs) = (instance.existence, pair.other.existence);
    // A pair of peers is reported once, at the later one.
    if is_symmetric(row, instance, pair.other) && pair.other.id > instance.id {
        return Verdict::No;
    }
    // An instance that stands for keys which we cannot see may be the other one itself.
    let is_stand_in = |one: &Instance| matches!(one.key, Key::Each(key, _) if !key.is_known());
    if instance.module.id == pair.other.module.id
        && instance.resource_index == pair.other.resource_index
        && is_stand_in(instance) != is_stand_in(pair.other)
    {
        return Verdict::No;
    }
    // Flipping one default to enable a block may well disable the other.
    if ours.disabled_by != theirs.disabled_by {
        return Verdict::No;
    }
    let implies = |a: &[Test], b: &[Test]| b.iter().all(|wanted| a.iter().any(|test| test.implies(wanted)));
    let doubt = ours.guard.first().filter(|_| !implies(ours.guard, theirs.guard) && !implies(theirs.guard, ours.guard));
    let doubt = doubt.map(|test| Test::new(0, Basis::Unseen, test.span));
    Verdict::from(true).under(theirs.guard).under(&pair.conditions).under(doubt.as_slice())
}

fn is_ignored(row: &Row, instance: &Instance, attribute: &str, proof: &Proof) -> bool {
    if row.effect == Effect::Hazard || row.recreates {
        return false;
    }
    let path = faulty_path(attribute, proof);
    // Without a key at fault, an entry for any part of the attribute may be the right one.
    if proof.key.is_some() { instance.ignores(&path) } else { instance.ignores_part_of(&path) }
}

fn faulty_path<'p, 'a: 'p>(attribute: &'p str, proof: &Proof<'a>) -> Vec<&'p str> {
    segments(attribute).into_iter().take_while(|segment| !segment.starts_with('*')).chain(proof.key).collect()
}
