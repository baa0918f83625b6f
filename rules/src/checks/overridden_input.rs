mod inputs;
mod unread;
mod uses;
mod wording;

use rustc_hash::FxHashSet;
use tfsettle_engine::Span;
use tfsettle_engine::model::{Discard, Instance};
use tfsettle_engine::value::{Kind, Marks, StepKind};

use crate::analysis::{Analysis, Draft};
use crate::blame::short_name;
use crate::matching::{Match, Target};
use crate::{Finding, Label, Rule, Severity};
use inputs::{Input, input_of, leaves};
use unread::unread_inputs;
use uses::Uses;
use wording::report;

/// `rows` has matches of two kinds: arguments of well-known modules, and attributes whose change is never applied.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, rows: Vec<Match<'_, 'a>>) -> Vec<Draft<'a>> {
    let model = analysis.model;
    let (of_modules, never_applied): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|found| matches!(found.target, Target::Module(_)));
    let uses = Uses::new(model);
    let mut drafts = Vec::<Draft>::new();
    for discard in &model.discards {
        for input in
            leaves(model, discard.dropped).into_iter().filter_map(|value| input_of(model, discard.module, value))
        {
            let Some(own) = own_resource(discard, &input) else { continue };
            if !uses.is_live(&input)
                && let Some(user) = uses.first_user(discard.chosen.flow, own)
            {
                drafts.push(report(analysis, &input, own, Some((discard, user)), &never_applied));
            }
        }
    }
    drafts.extend(
        unread_inputs(model).into_iter().map(|(input, own)| report(analysis, &input, own, None, &never_applied)),
    );
    drafts.extend(unset_inputs(&uses));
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

/// In a root, a variable that nobody has set yet would be dropped just the same.
fn unset_inputs<'a>(uses: &Uses<'_, 'a>) -> Vec<Draft<'a>> {
    let model = uses.model;
    let report = |discard: &Discard<'a>| {
        let step = discard
            .dropped
            .flow
            .own_steps()
            .last()
            .filter(|step| step.module.caller.is_none() && !model.root.is_library)?;
        let (StepKind::Default(name), own) = (step.kind, discard.chosen.flow.reads().next()?.instance) else {
            return None;
        };
        let variable = model.root_variable(model.root_module().module?.variables.get_index_of(name)?)?;
        if discard.module.caller.is_some()
            || !own.existence.is_certain()
            || uses.is_used_in(discard.module, variable.flow)
        {
            return None;
        }
        let has_value = leaves(model, variable).iter().any(|leaf| leaf.is_known());
        if matches!(variable.kind, Kind::List(_) | Kind::Map(_) | Kind::Bool(_) | Kind::Number(_)) {
            return None;
        }
        let (severity, verb) =
            if has_value { (Severity::Warning, "ignores") } else { (Severity::Hint, "would ignore") };
        let message = format!("this configuration {verb} `var.{name}` and uses {}, which it creates", short_name(own));
        let mut finding = Finding::new(
            Rule::OverriddenInput,
            severity,
            own.address(),
            Label::new(step.span, "a value here has no effect"),
            message,
        );
        finding.relate(Label::new(discard.decision.span, format!("picks {}", short_name(own))));
        let user = uses.first_user(discard.chosen.flow, own)?.0;
        finding.relate(Label::new(user.header(), format!("gets {}", short_name(own))).at(user.address()));
        finding.address = user.address();
        finding.help = format!("create {} only when `var.{name}` is null", short_name(own));
        Some(Draft::new(finding, Vec::new()))
    };
    model
        .discards
        .iter()
        .filter(|discard| !discard.dropped.marks().contains(Marks::INPUT) && !model.is_incomplete)
        .filter_map(report)
        .collect()
}
