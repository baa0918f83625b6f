//! Inputs that lose to something which the module creates.

mod inputs;
mod unread;
mod unset;
mod uses;
mod wording;

use inputs::{Input, input_of, leaves};
use rustc_hash::FxHashSet;
use tfsettle_engine::Span;
use tfsettle_engine::model::{Discard, Instance};
use tfsettle_engine::value::StepKind;
use unread::unread_inputs;
use wording::report;

use crate::analysis::Analysis;
use crate::draft::Draft;
use crate::matching::{Match, Target};

/// `rows` has matches of two kinds: arguments of well-known modules, and attributes whose change is never applied.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, rows: Vec<Match<'_, 'a>>) -> Vec<Draft<'a>> {
    let model = analysis.model;
    let (of_modules, never_applied): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|found| matches!(found.target, Target::Module(_)));
    let mut candidates = Vec::new();
    for discard in &model.discards {
        let inputs =
            leaves(model, discard.dropped).into_iter().filter_map(|leaf| input_of(model, discard.module, leaf));
        candidates.extend(inputs.filter_map(|input| Some((discard, own_resource(discard, &input)?, input))));
    }
    let live = uses::are_live(model, &Vec::from_iter(candidates.iter().map(|(.., input)| input)));
    let mut drafts = Vec::<Draft>::new();
    for ((discard, own, input), _) in candidates.iter().zip(live).filter(|(_, is_live)| !is_live) {
        let user = uses::first_user(model, discard.chosen.flow, own);
        drafts.extend(user.map(|user| report(analysis, input, own, Some((discard, user)), &never_applied)));
    }
    drafts.extend(
        unread_inputs(model).into_iter().map(|(input, own)| report(analysis, &input, own, None, &never_applied)),
    );
    drafts.extend(unset::check(model));
    // Of several places that drop one input, the one with consequences should word the finding.
    drafts.sort_by_key(|draft| draft.changes.is_empty());
    let mut seen = FxHashSet::default();
    drafts.retain(|draft| seen.insert((draft.finding.primary.span, draft.finding.address.clone())));
    let reported: FxHashSet<Span> = drafts.iter().map(|draft| draft.finding.primary.span).collect();
    let from_rows = of_modules
        .iter()
        .map(|found| found.draft(analysis))
        .filter(|draft| !reported.contains(&draft.finding.primary.span));
    drafts.extend(from_rows.map(|mut draft| {
        draft.finding.primary.message = "has no effect".to_owned();
        draft
    }));
    drafts
}

/// The resource of the module that takes the input's place.
fn own_resource<'a>(discard: &Discard<'a>, input: &Input<'a>) -> Option<&'a Instance<'a>> {
    let chosen = discard.chosen.as_list().and_then(|list| list.items.first().copied()).unwrap_or(discard.chosen);
    let read = chosen
        .flow
        .trail()
        .into_iter()
        .rev()
        .find_map(|step| if let StepKind::Read(read) = step.kind { Some(read) } else { None })?;
    let own = read.instance;
    let is_certain =
        own.existence.guard.len() <= input.entry.module.existence.guard.len() && own.existence.disabled_by.is_none();
    let is_input_itself = input.value.flow.reads().any(|given| given.instance.id == own.id)
        || chosen.identity() == input.value.identity();
    (own.is_managed() && own.module.is_inside(input.entry.module) && is_certain && !is_input_itself).then_some(own)
}
