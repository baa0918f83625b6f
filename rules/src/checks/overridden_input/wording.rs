//! The finding for an input that a module drops.

use tfsettle_engine::changes::{Action, Change};
use tfsettle_engine::model::{Discard, Instance};
use tfsettle_engine::module::Symbol;
use tfsettle_engine::value::{Kind, Step, StepKind, Value};

use super::inputs::{Input, field_name};
use super::uses::holds;
use crate::analysis::Analysis;
use crate::blame::{self, short_name};
use crate::draft::Draft;
use crate::matching::{self, Match, Target};
use crate::{Finding, Label, Rule, Severity};

pub fn report<'a>(
    analysis: &Analysis<'_, 'a>,
    input: &Input<'a>,
    own: &'a Instance<'a>,
    dropped: Option<(&Discard<'a>, &'a Instance<'a>)>,
    never_applied: &[Match<'_, 'a>],
) -> Draft<'a> {
    let model = analysis.model;
    let switch = dropped.and_then(|(discard, user)| switch(discard, own, user, input));
    // A wrapper that passes on both the input and the switch leaves the choice to its own caller.
    let trail = input.value.flow.trail();
    let sets_switch = |outer: &Step| {
        switch
            .iter()
            .flat_map(|(_, value)| value.flow.own_steps())
            .any(|step| blame::is_editable_argument(step) && step.module.id == outer.module.id)
    };
    let outermost = trail
        .iter()
        .find(|step| blame::is_editable_argument(step) && step.module.id < input.entry.module.id && sets_switch(step));
    let (module, place) =
        outermost.map_or((input.entry.module, input.place), |step| (step.module, blame::narrowest(step, &trail)));
    let name = outermost.and_then(|_| field_name(model, place)).unwrap_or_else(|| input.name.clone());
    let switch = switch.and_then(|(name, value)| {
        let passed = value.flow.own_steps().find_map(|step| match step.kind {
            StepKind::Argument(written) if step.module.id == module.id => Some(written.name.as_str()),
            _ => None,
        });
        Some((passed.unwrap_or(name), value.to_bool()?))
    });
    let noun = noun(own.resource.type_name());
    let own_id = own.attribute(model.heap, "id", own.header());
    let takes_own = |value: Value<'a>| match dropped {
        Some((discard, _)) => holds(model, value, discard.chosen.flow),
        None => value.flow.reads().any(|read| read.instance.id == own.id) || value.identity() == own_id.identity(),
    };
    let stuck = never_applied.iter().find_map(|found| {
        let Target::Resource(holder) = found.target else { return None };
        matching::collect(model.heap, holder.config, &matching::segments(found.attribute))
            .0
            .into_iter()
            .any(takes_own)
            .then_some((found, holder))
    });
    let user = stuck.map(|(_, holder)| holder).or(dropped.map(|(_, user)| user));

    let address = if module.caller.is_some() { module.address() } else { user.unwrap_or(own).address() };
    let is_of_that_kind = name.split('_').any(|word| noun.to_lowercase().split(' ').any(|own| own == word));
    let message = match (blame::call_name(module), is_of_that_kind || noun == "value") {
        (call, true) => format!("{call} ignores the {noun} you pass in `{name}` and uses one it creates"),
        (call, false) => format!("{call} ignores what you pass in `{name}` and uses the {noun} that it creates"),
    };
    let label = user.map_or("is never read".to_owned(), |user| format!("never reaches {}", short_name(user)));
    let mut finding =
        Finding::new(Rule::OverriddenInput, Severity::Warning, address, Label::new(place, label), message);
    let callers = trail.iter().copied().filter(|step| blame::is_editable_argument(step) && step.module.id < module.id);
    blame::add_trail(model, &mut finding, &callers.collect::<Vec<_>>());
    if let Some((discard, _)) = dropped {
        let reason = switch.as_ref().map_or(String::new(), |(name, value)| format!("`{name}` is {value}, so "));
        finding.relate(Label::new(discard.decision.span, format!("{reason}the module's own {noun} wins")));
    }
    finding.relate(Label::new(own.header(), format!("the module's own {noun}")).at(own.address()));
    if let Some(user) = user {
        finding.relate(Label::new(user.header(), format!("gets that {noun}")).at(user.address()));
    }
    if let Some((found, _)) = stuck {
        finding.notes.push(found.fill(&found.row.why, place));
        (finding.row, finding.references) = (Some(found.row.id.clone()), found.row.sources.clone());
    }
    let to_keep_yours =
        switch.map_or("make the module use it".to_owned(), |(name, value)| format!("set `{name} = {}`", !value));
    finding.help = format!(
        "check which {noun} is in use first, since the module destroys its own when it stops creating it. \
         If it is yours, {to_keep_yours}; if it is the module's, delete this argument"
    );
    blame::qualify(model, &mut finding, &[module.existence.unguarded()], &[]);
    Draft::new(finding, Vec::from_iter(stuck.map(|(_, holder)| Change::new(holder, Action::Update))))
}

fn noun(type_name: &str) -> String {
    const INITIALS: [&str; 9] = ["kms", "iam", "vpc", "db", "sns", "sqs", "s3", "acm", "lb"];
    match type_name.split_once('_') {
        Some(("random", "password")) => "password".to_owned(),
        Some(("random" | "terraform" | "null", _)) | None => "value".to_owned(),
        Some((_, name)) => {
            let spell = |word: &str| if INITIALS.contains(&word) { word.to_uppercase() } else { word.to_owned() };
            Vec::from_iter(name.split('_').map(spell)).join(" ")
        }
    }
}

/// The boolean variable that most plausibly made the choice, and its value.
fn switch<'a>(
    discard: &Discard<'a>,
    own: &Instance<'a>,
    user: &Instance<'a>,
    input: &Input<'a>,
) -> Option<(&'a str, Value<'a>)> {
    let module = discard.module.module?;
    let count = own.resource.block.body.expression("count").filter(|_| own.module.id == discard.module.id);
    let flag = |symbol| {
        let Symbol::Variable(index) = symbol else { return None };
        let value = discard.module.variable(index).filter(|value| matches!(value.kind, Kind::Bool(_)))?;
        Some((module.variables[index].block.label(0), value))
    };
    // Flipping one that the user's own existence rests on would switch that off too.
    let repetition = ["count", "for_each"].map(|name| user.resource.block.body.expression(name));
    let behind_user = module.behind(repetition.into_iter().flatten().filter(|_| user.module.id == discard.module.id));
    let flags: Vec<_> = module
        .behind([discard.decision].into_iter().chain(count))
        .difference(&behind_user)
        .copied()
        .filter_map(flag)
        .collect();
    let topic = format!("{}_{}", input.name, own.resource.type_name());
    let shared_words = |name: &str| name.split('_').filter(|word| topic.split('_').any(|other| other == *word)).count();
    let is_only = flags.len() == 1;
    flags
        .into_iter()
        .filter(|(name, _)| is_only || shared_words(name) > 0)
        .max_by_key(|(name, _)| (name.starts_with("create"), shared_words(name)))
}
