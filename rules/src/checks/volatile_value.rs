//! Findings for the volatile values that are stored.

use rustc_hash::FxHashMap;
use tfsettle_engine::changes::{Action, Change};
use tfsettle_engine::model::Instance;
use tfsettle_engine::value::{Basis, Step, StepKind};

use crate::analysis::Analysis;
use crate::blame::{self, short_name};
use crate::draft::Draft;
use crate::volatility::{Holder, Sink};
use crate::{Consequence, Finding, Label, ProviderFacts, Rule, Severity, fixes};

const TRIGGERS: [&str; 3] = ["triggers", "triggers_replace", "keepers"];

pub fn check<'a>(analysis: &Analysis<'_, 'a>, mut sinks: Vec<Sink<'_, 'a>>) -> Vec<Draft<'a>> {
    // A finding is worded after its first sink, which should be the one nearest the cause.
    sinks.sort_by_key(|sink| (sink.is_secondhand, sink.instance().is_none()));
    let mut drafts: Vec<Draft> = Vec::new();
    let mut first_by_source = FxHashMap::default();
    for sink in &sinks {
        match first_by_source.get(&sink.origin.span).map(|&index: &usize| &mut drafts[index]) {
            Some(first) if sink.is_secondhand => {
                first.changes.extend(change(sink));
                first.finding.consequences.extend(changed_output(sink));
            }
            // Whatever explains the resource that it copies from explains this too.
            None if sink.is_secondhand => {}
            _ => {
                first_by_source.entry(sink.origin.span).or_insert(drafts.len());
                drafts.push(report(analysis, sink));
            }
        }
    }
    drafts.extend(analysis.model.instances.iter().filter_map(|instance| changing_key(analysis, instance)));
    drafts
}

pub fn change<'a>(sink: &Sink<'_, 'a>) -> Option<Change<'a>> {
    let instance = sink.instance()?;
    Some(Change::new(instance, instance.action_on(sink.keys.first().unwrap_or(&""))?))
}

fn changed_output(sink: &Sink) -> Option<Consequence> {
    let Holder::Output(output) = sink.holder else { return None };
    Some(Consequence::direct(format!("output.{}", output.block.label(0)), Action::Update))
}

fn report<'a>(analysis: &Analysis<'_, 'a>, sink: &Sink<'_, 'a>) -> Draft<'a> {
    let model = analysis.model;
    let ((made_at, source), change) = (sink.source(), change(sink));
    let argument = sink.keys.first().copied().unwrap_or_default();
    let (module, existence, address, outcome) = match sink.holder {
        Holder::Resource(one) | Holder::DefaultTag(one) => {
            let verb = match change.map(|change| change.action) {
                Some(Action::Read) => "read only at apply",
                Some(Action::Replace) => "replaced on every plan",
                _ => "updated on every plan",
            };
            (one.module, one.existence, one.address(), format!("{} is {verb}", short_name(one)))
        }
        Holder::Output(output) => {
            let address = format!("output.{}", output.block.label(0));
            (model.root_module(), Default::default(), address.clone(), format!("{address} changes on every plan"))
        }
        Holder::AbsentModule(module) => {
            (module, module.existence, module.address(), format!("{} may never settle", blame::call_name(module)))
        }
    };

    let steps = &sink.steps();
    let is_editable = !sink.origin.module.is_downloaded && blame::is_on_disk(model, made_at);
    let fallback = steps.iter().map(|step| step.span).find(|&span| blame::is_on_disk(model, span)).unwrap_or(made_at);
    let primary = match sink.holder {
        Holder::AbsentModule(_) if is_editable => made_at,
        _ if is_editable && !steps.iter().any(blame::is_editable_argument) => made_at,
        _ if is_editable => blame::editable_place(module, steps, made_at),
        _ => blame::editable_place(sink.origin.module, &[], fallback),
    };
    let label =
        if primary == made_at { "differs on every run" } else { "a value that differs on every run enters here" };
    let message = format!("{source} differs on every run, so {outcome}");
    let mut finding =
        Finding::new(Rule::VolatileValue, Severity::Error, address.clone(), Label::new(primary, label), message);
    if blame::is_on_disk(model, made_at) {
        let reader = if let StepKind::Read(read) = sink.origin.kind { read.instance.address() } else { String::new() };
        finding.relate(Label::new(made_at, "differs on every run").at(reader));
    }
    blame::add_trail(model, &mut finding, steps);
    let stored_at = steps.iter().rfind(|step| matches!(step.kind, StepKind::Setting(_))).map(|step| step.span);
    finding.help = advice(sink, steps);
    match sink.holder {
        Holder::Resource(one) => {
            let verb = if one.is_data() { "unknown until apply, which puts off the read" } else { "stored here" };
            finding.relate(Label::new(stored_at.unwrap_or(one.header()), verb).at(address));
        }
        Holder::DefaultTag(one) => {
            finding.relate(
                Label::new(stored_at.unwrap_or(made_at), "given to every resource of this provider")
                    .at(one.provider.address()),
            );
            finding.relate(Label::new(one.header(), "gets it as a default").at(address));
        }
        Holder::Output(output) => {
            finding.relate(Label::new(output.block.header, "stored in state").at(address));
            finding.consequences.extend(changed_output(sink));
        }
        Holder::AbsentModule(_) => {
            finding.severity = Severity::Hint;
            finding
                .notes
                .push(format!("The module's source is not at hand, so whether it stores `{argument}` is not known."));
        }
    }
    if let Some(row) = sink.row {
        finding.severity = finding.severity.min(row.highest_severity());
        (finding.row, finding.references, finding.help) =
            (Some(row.id.clone()), row.sources.clone(), row.advice.clone());
        finding.notes.push(row.why.clone());
        if let Holder::Output(_) = sink.holder {
            finding.help.insert_str(0, "remove the output, and ");
        }
    }
    blame::say_where_to_act(&mut finding, module);
    blame::qualify(model, &mut finding, &[existence], &sink.conditions);

    // Ignoring a deliberate trigger would stop the work, and a default tag is better mended where it is set.
    if let (Holder::Resource(instance), false) = (sink.holder, is_deliberate(sink, steps) || redeploys(sink)) {
        finding.fix = fixes::add_ignore(model, instance, &sink.keys);
    }
    let mut draft = Draft::new(finding, Vec::from_iter(change));
    if is_deliberate(sink, steps) {
        let finding = &mut draft.finding;
        finding.severity = finding.severity.min(Severity::Warning);
        finding.help = "trigger on a hash of what the work depends on; if it must run every time, \
                        accept it with `# tfsettle:ignore volatile-value <reason>`"
            .to_owned();
    }
    draft
}

/// A trigger whose name says so, or that is nothing but the volatile call in a resource that only runs a provisioner.
fn is_deliberate(sink: &Sink, steps: &[Step]) -> bool {
    let Some(instance) = sink.instance().filter(|_| sink.keys.first().is_some_and(|first| TRIGGERS.contains(first)))
    else {
        return false;
    };
    let says_so = |key: &&str| {
        key.to_lowercase().split(['_', '-']).any(|word| word.starts_with("always") || matches!(word, "every" | "force"))
    };
    let is_bare = steps[1..].iter().all(|step| matches!(step.kind, StepKind::Member | StepKind::Setting(_)));
    sink.keys.iter().any(says_so)
        || (is_bare
            && !instance.effects.is_null()
            && matches!(instance.type_name(), "null_resource" | "terraform_data"))
}

fn redeploys(sink: &Sink) -> bool {
    sink.instance().is_some_and(|instance| ProviderFacts::is_deployment(instance.type_name()))
        && change(sink).is_some_and(|change| change.action == Action::Replace)
}

fn advice(sink: &Sink, steps: &[Step]) -> String {
    if redeploys(sink) {
        return "put a hash of what it deploys in `triggers` instead; with a fixed value, changes would never go live"
            .to_owned();
    }
    // Keeping the first value would let it lapse.
    if steps.iter().any(|step| matches!(step.kind, StepKind::Function("timeadd"))) {
        return "take the time from a `time_rotating` resource that rotates before the result is due".to_owned();
    }
    let stable = match sink.origin.kind {
        StepKind::Volatile("uuid") => "use a `random_uuid` resource, or `uuidv5()`",
        StepKind::Volatile("bcrypt") => "use the `bcrypt_hash` of a `random_password`",
        _ => "keep the time in a `time_static` resource",
    };
    match sink
        .instance()
        .filter(|instance| instance.is_managed())
        .and_then(|instance| fixes::narrowest_entry(instance, &sink.keys))
    {
        Some(entry) => {
            format!("{stable}; or, to keep the first value, add `{entry}` to `ignore_changes`")
        }
        _ => stable.to_owned(),
    }
}

/// `plantimestamp()` in `for_each` gives new instances on every run.
fn changing_key<'a>(analysis: &Analysis<'_, 'a>, instance: &'a Instance<'a>) -> Option<Draft<'a>> {
    let clock =
        instance.existence.guard.iter().find(|test| test.basis == Basis::Clock).filter(|_| instance.is_managed())?;
    let message =
        format!("`plantimestamp()` differs on every run, so {} gets new instances on every plan", short_name(instance));
    let primary = Label::new(blame::editable_place(instance.module, &[], clock.span), "differs on every run");
    let address = instance.module.qualify(short_name(instance));
    let mut finding = Finding::new(Rule::VolatileValue, Severity::Error, address.clone(), primary, message);
    finding.relate(Label::new(instance.header(), "its instance keys change").at(address.clone()));
    finding.consequences.push(Consequence::direct(address, Action::Replace));
    finding.help = "key the instances by something stable".to_owned();
    blame::qualify(analysis.model, &mut finding, &[instance.existence], &[]);
    Some(Draft::new(finding, Vec::new()))
}
