use rustc_hash::FxHashSet;
use tfsettle_engine::changes::{Action, Change};
use tfsettle_engine::model::Provider;
use tfsettle_engine::value::{Marks, StepKind};

use super::deferred_read::{Deferral, Waits};
use crate::analysis::{Analysis, Draft, Unsettled};
use crate::blame::{self, short_name};
use crate::{Finding, Label, Rule, Severity};

/// Settings that do not say where or how to connect.
const NOT_CONNECTION: [&str; 3] = ["default_tags", "default_labels", "ignore_tags"];

/// Also returns the ids of the reads that it reports.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, unsettled: &Unsettled) -> (Vec<Draft<'a>>, FxHashSet<usize>) {
    let (model, mut waits) = (analysis.model, Waits::default());
    let (mut drafts, mut explained) = (Vec::new(), FxHashSet::default());
    for &provider in model.providers.iter().filter(|provider| provider.config.marks().contains(Marks::PENDING)) {
        let settings = provider
            .config
            .as_map()
            .map_or(&[][..], |map| map.entries)
            .iter()
            .filter(|(name, _)| !NOT_CONNECTION.contains(name));
        for &(_, value) in settings {
            for path in model
                .heap
                .contents(value)
                .paths(Marks::PENDING, |step| matches!(step.kind, StepKind::Read(read) if read.is_computed))
            {
                let StepKind::Read(read) = path.steps[0].kind else { continue };
                let deferrals = waits.of(analysis, unsettled, read.instance);
                let Some(deferral) = deferrals.into_iter().rev().max_by_key(|deferral| deferral.cause.is_some()) else {
                    continue;
                };
                let setting =
                    path.steps.iter().rfind(|step| matches!(step.kind, StepKind::Setting(_))).map(|step| step.span);
                let mut finding = report(provider, &deferral);
                finding.related.extend(
                    setting.map(|span| Label::new(span, "unknown while the read is deferred").at(provider.address())),
                );
                blame::qualify(model, &mut finding, &[read.instance.existence], &path.conditions);
                let is_first = explained.insert(read.instance.id);
                if is_first
                    || !drafts.iter().any(|draft: &Draft| {
                        draft.finding.labels().any(|label| label.address == Some(provider.address()))
                    })
                {
                    drafts.push(Draft::new(finding, vec![Change::new(read.instance, Action::Read)]));
                }
            }
        }
    }
    (drafts, explained)
}

fn report(provider: &Provider, deferral: &Deferral) -> Finding {
    let (data, target) = (short_name(deferral.data), deferral.target_name());
    let (severity, when) = match deferral.cause {
        Some(_) => (Severity::Error, format!("on every plan, because {target} never settles")),
        None => (Severity::Warning, format!("whenever {target} has a pending change")),
    };
    let message =
        format!("the {} provider is configured from {data}, which is read only at apply {when}", provider.name);
    let primary =
        Label::new(blame::editable_place(deferral.data.module, &[], deferral.wait.span), "the read waits for this");
    let mut finding = Finding::new(Rule::ProviderFromResource, severity, provider.address(), primary, message);
    finding.relate(Label::new(deferral.data.header(), "this read is deferred").at(deferral.data.address()));
    finding.relate(deferral.target_label());
    finding.notes.push(
        "The provider is then left without its settings, and the plan fails or looks at the wrong place.".to_owned(),
    );
    finding.help = format!(
        "configure the provider from the attributes or outputs of {target} itself, or manage what it creates in a root of its own"
    );
    finding
}
