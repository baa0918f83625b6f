//! From a match to a finding.

use tfsettle_engine::Span;
use tfsettle_engine::changes::{Action, Change};
use tfsettle_engine::model::Instance;
use tfsettle_engine::syntax::ExprKind;
use tfsettle_engine::value::{Marks, Step, StepKind, Value};

use super::{Match, Target};
use crate::analysis::Analysis;
use crate::blame::{self, short_name};
use crate::catalog::{Effect, RowFix};
use crate::draft::Draft;
use crate::{Finding, Label, Rule, Severity};

impl<'a> Match<'_, 'a> {
    pub fn draft(&self, analysis: &Analysis<'_, 'a>) -> Draft<'a> {
        let (row, model) = (self.row, analysis.model);
        let (module, address, header) = match self.target {
            Target::Resource(instance) => (instance.module, instance.address(), instance.header()),
            Target::Module(module) => {
                (module, module.address(), module.caller.map_or_else(Span::default, |(_, call)| call.block.header))
            }
        };
        let own = self.own_place().unwrap_or(header);
        // What only the other resource holds is a condition of the finding, and not its place.
        let is_ours = |value: Value<'a>| match self.target {
            Target::Resource(instance) => self.other.is_none() || written_in(instance, value).is_some(),
            Target::Module(_) => true,
        };
        let at_fault = |value: &Value<'a>| module.is_downloaded || (self.is_callers_doing(*value) && is_ours(*value));
        let trails: Vec<_> = self.proof.values.iter().copied().filter(at_fault).map(own_trail).collect();
        let is_entry = |step: &Step<'a>| blame::is_editable_argument(step) && module.is_inside(step.module);
        let trail =
            trails.iter().find(|trail| trail.iter().any(is_entry)).or(trails.first()).map_or(&[][..], Vec::as_slice);
        let primary = match (self.target, module.caller) {
            (Target::Module(_), Some((parent, _))) => blame::editable_place(parent, trail, own),
            _ => blame::editable_place(module, trail, own),
        };

        let (is_certain, fill) = (self.affected.is_certain(row), |template| self.fill(template, primary));
        let severity = if is_certain { row.highest_severity() } else { Severity::Hint };
        let effect = effect_label(row.effect);
        let mut finding =
            Finding::new(row.rule, severity, address.clone(), Label::new(primary, effect), fill(&row.message));
        finding.row = Some(row.id.clone());
        finding.help = fill(&row.advice);
        blame::say_where_to_act(&mut finding, module);
        finding.fix = crate::fixes::for_row(model, self).filter(|_| self.fits_every_instance());
        if !is_certain {
            finding.message += " (if an affected release is in use)";
        }
        finding.references = row.sources.clone();
        finding.notes.push(fill(&row.why));
        finding.notes.extend(self.affected.note(row));
        if primary != own {
            finding.primary.message = "the cause enters here".to_owned();
        }
        blame::add_trail(model, &mut finding, trail);
        finding.relate(Label::new(own, effect).at(address));

        let mut existences = vec![match self.target {
            Target::Resource(instance) => instance.existence,
            Target::Module(module) => module.existence,
        }];
        if let Some((other, link)) = self.other {
            let place = link.and_then(|link| written_in(other, link)).unwrap_or(other.header());
            let editable = blame::editable_place(other.module, &[], place);
            let verb = match row.rule {
                Rule::TwoOwners => "also manages it",
                Rule::ExternallyManaged => "makes it change",
                _ => "brings this about",
            };
            finding.relate(Label::new(editable, format!("{} {verb}", short_name(other))).at(other.address()));
            existences.push(other.existence);
        }
        for third in &self.proof.dissenters {
            let place = blame::editable_place(third.module, &[], third.header());
            finding.relate(Label::new(place, format!("{} has another value", short_name(third))).at(third.address()));
        }
        blame::qualify(model, &mut finding, &existences, &self.proof.conditions);

        let action = if row.effect == Effect::Replace { Action::Replace } else { Action::Update };
        let changes = match self.target {
            Target::Resource(instance) if row.effect != Effect::Hazard => vec![Change::new(instance, action)],
            _ => Vec::new(),
        };
        Draft::new(finding, changes)
    }

    /// Where any value would do, a caller is at fault only for setting what it could have left out.
    fn is_callers_doing(&self, value: Value<'a>) -> bool {
        let is_optional = |step: &Step| match (step.kind, step.module.module) {
            (StepKind::Argument(written), Some(module)) => {
                let default =
                    module.variables.get(&written.name).and_then(|variable| variable.block.body.expression("default"));
                default.is_some_and(|default| matches!(default.kind, ExprKind::Null))
            }
            _ => false,
        };
        !self.proof.merely_set.contains(&value.flow.id()) || value.flow.own_steps().any(is_optional)
    }

    /// Renaming an argument whose value a caller chooses could be wrong for another caller.
    fn fits_every_instance(&self) -> bool {
        let is_chosen_elsewhere = |value: &Value| value.marks().contains(Marks::INPUT);
        !matches!(self.row.fix, Some(RowFix::Rename(_))) || !self.proof.values.iter().take(1).any(is_chosen_elsewhere)
    }

    /// The argument or block of the target that the proof rests on.
    pub fn own_place(&self) -> Option<Span> {
        let first = super::segments(self.attribute).into_iter().next().unwrap_or_default();
        match self.target {
            Target::Resource(instance) => {
                let fallback = instance.config.get(first);
                self.proof.values.iter().copied().chain(fallback).find_map(|value| written_in(instance, value))
            }
            Target::Module(module) => self.proof.values.iter().find_map(|&value| {
                let trail = value.flow.trail();
                let step = trail
                    .iter()
                    .find(|step| matches!(step.kind, StepKind::Argument(_)) && step.module.id == module.id)?;
                Some(blame::narrowest(step, &trail))
            }),
        }
    }

    /// Resources are named as they are known at `place`.
    pub fn fill(&self, template: &str, place: Span) -> String {
        let own_name = match self.target {
            Target::Resource(instance) => blame::name_at(instance, place),
            Target::Module(module) => blame::call_name(module),
        };
        let value = |name: &str| match name {
            "self" => Some(own_name.clone()),
            "other" => self.other.map(|(other, _)| match blame::name_at(other, place) {
                same if same == own_name => other.address(),
                name => name,
            }),
            "attribute" => Some(self.attribute.to_owned()),
            "key" => self.proof.key.map(|key| key.escape_debug().to_string()),
            "match" => Some(self.proof.captured.unwrap_or("…").to_owned()),
            "value" => Some(self.proof.values.first().map_or("this value".to_owned(), |&value| blame::describe(value))),
            _ => None,
        };
        // One pass, so that braces in the user's own text stay as they are.
        let mut parts = template.split('{');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| match part.split_once('}').and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((filled, rest)) => text + &filled + rest,
            None => text + "{" + part,
        })
    }
}

/// The way that a value came since it was last read from a resource.
fn own_trail(value: Value) -> Vec<Step> {
    let mut trail = value.flow.trail();
    let last_read = trail.iter().rposition(|step| matches!(step.kind, StepKind::Read(_)));
    trail.drain(..last_read.unwrap_or(0));
    trail
}

/// The innermost argument or block of `instance` that holds `value`.
pub fn written_in<'a>(instance: &Instance<'a>, value: Value<'a>) -> Option<Span> {
    let trail = value.flow.trail();
    let is_own = |step: &&Step| {
        matches!(step.kind, StepKind::Setting(_) | StepKind::Block) && step.module.id == instance.module.id
    };
    let block = instance.resource.block.span;
    let step = trail
        .iter()
        .filter(is_own)
        .find(|step| block.contains(step.span))
        .or(trail.iter().rfind(is_own).filter(|step| step.span.file != block.file))?;
    Some(blame::narrowest(step, &trail))
}

fn effect_label(effect: Effect) -> &'static str {
    match effect {
        Effect::Update => "updated on every plan",
        Effect::Replace => "forces replacement on every plan",
        Effect::Flap => "undoes the other's work on every apply",
        Effect::Fail => "the apply fails with an inconsistent result",
        Effect::Drift => "changed outside Terraform, and planned back",
        Effect::Hazard => "does not do what it seems to",
    }
}
