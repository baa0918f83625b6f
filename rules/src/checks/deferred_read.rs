use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tfsettle_engine::Span;
use tfsettle_engine::changes::{self, Action, Change, Target, Wait, WaitKind};
use tfsettle_engine::model::Instance;
use tfsettle_engine::version::Version;

use crate::analysis::{Analysis, Draft, Unsettled};
use crate::blame::{self, short_name};
use crate::{Finding, Label, ProviderFacts, Rule, Severity};

/// A read that can be put off, and the wait that matters most.
pub struct Deferral<'a> {
    pub data: &'a Instance<'a>,
    pub wait: Wait<'a>,
    /// What it waits on first: one that never settles, if there is one.
    pub target: Target<'a>,
    /// The cause that keeps the target changing.
    pub cause: Option<Label>,
}

/// Remembers what each wait leads to, since many reads share one.
#[derive(Default)]
pub struct Waits<'a>(FxHashMap<changes::Place, Option<(Target<'a>, Option<Label>)>>);

impl<'a> Waits<'a> {
    pub fn of(
        &mut self,
        analysis: &Analysis<'_, 'a>,
        unsettled: &Unsettled,
        data: &'a Instance<'a>,
    ) -> Vec<Deferral<'a>> {
        let resolve = |wait: Wait<'a>| {
            let first_target = || {
                let cause = |target: &Target| {
                    if let Target::Resource(one) = target { unsettled.get(&one.id).cloned() } else { None }
                };
                let mut targets = changes::targets(analysis.model, &wait).peekable();
                let first = *targets.peek()?;
                let restless = targets
                    .take_while(|_| !unsettled.is_empty())
                    .find_map(|target| Some((target, Some(cause(&target)?))));
                Some(restless.unwrap_or((first, None)))
            };
            let (target, cause) = self.0.entry(wait.place).or_insert_with(first_target).clone()?;
            Some(Deferral { data, wait, target, cause: cause.filter(|_| unsettled.contains_key(&data.id)) })
        };
        changes::waits(data).into_iter().filter_map(resolve).collect()
    }
}

impl Deferral<'_> {
    pub fn target_name(&self) -> String {
        match self.target {
            Target::Resource(one) if one.module.id == self.data.module.id => short_name(one),
            Target::Resource(one) => one.module.qualify(short_name(one)),
            Target::Module(module) => module.address(),
        }
    }

    pub fn target_label(&self) -> Label {
        let message =
            if self.cause.is_some() { "changes on every plan" } else { "any pending change here defers the read" };
        match self.target {
            Target::Resource(one) => Label::new(one.header(), message).at(one.address()),
            Target::Module(module) => {
                Label::new(module.caller.map_or(self.wait.span, |(_, call)| call.block.header), message)
                    .at(module.address())
            }
        }
    }

    fn is_in_download(&self) -> bool {
        match self.wait.kind {
            WaitKind::ModuleDependsOn => self.wait.module.caller.is_some_and(|(parent, _)| parent.is_downloaded),
            _ => self.wait.module.is_downloaded,
        }
    }
}

/// `explained` has the ids of reads that a more specific rule reports.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, unsettled: &Unsettled, explained: &FxHashSet<usize>) -> Vec<Draft<'a>> {
    let (mut waits, mut drafts) = (Waits::default(), Vec::new());
    let mut groups: IndexMap<(Span, bool, Severity), Vec<Deferral>> = IndexMap::new();
    for &data in analysis.model.instances.iter().filter(|one| one.is_data() && !explained.contains(&one.id)) {
        if data.resource.is_in_check {
            drafts.push(in_check(data));
            continue;
        }
        let rated = waits
            .of(analysis, unsettled, data)
            .into_iter()
            .filter_map(|deferral| Some((severity(analysis, &deferral)?, deferral)));
        let (of_modules, own): (Vec<_>, Vec<_>) =
            rated.partition(|(_, deferral)| deferral.wait.kind == WaitKind::ModuleDependsOn);
        let worst_own = own.into_iter().rev().max_by_key(|(severity, _)| *severity);
        for (severity, deferral) in of_modules.into_iter().chain(worst_own) {
            let is_module = deferral.wait.kind == WaitKind::ModuleDependsOn;
            let awaited = if is_module { deferral.wait.span } else { deferral.target_label().span };
            groups.entry((awaited, is_module, severity)).or_default().push(deferral);
        }
    }
    drafts.extend(groups.into_iter().map(|((.., severity), group)| report(analysis, severity, &group)));
    drafts
}

fn severity<'a>(analysis: &Analysis<'_, 'a>, deferral: &Deferral<'a>) -> Option<Severity> {
    let (data, kind) = (deferral.data, deferral.wait.kind);
    let plan = || analysis.graph().consequences(&[Change::new(data, Action::Read)]);
    let is_harmless = ProviderFacts::reads_locally(data.type_name()) || ProviderFacts::reads_secret(data.type_name());
    // Before 0.13, `depends_on` put off a read in every plan.
    let always_waits = kind == WaitKind::DependsOn
        && analysis.model.versions.terraform.top().is_some_and(|top| top < Version([0, 13, 0]));
    let is_constant = matches!(deferral.target, Target::Resource(target) if ProviderFacts::is_made_once(target));
    Some(match kind {
        WaitKind::Reference if is_constant && deferral.cause.is_none() => return None,
        _ if deferral.is_in_download() || data.existence.disabled_by.is_some() => Severity::Hint,
        _ if deferral.cause.is_some() || always_waits => Severity::Error,
        WaitKind::ModuleDependsOn => {
            let plan = plan();
            let is_stored =
                plan.iter().any(|change| change.action != Action::Read) || !analysis.unknown_outputs(&plan).is_empty();
            is_stored.then_some(Severity::Warning)?
        }
        WaitKind::Reference if is_harmless && !plan().iter().any(|change| change.action == Action::Replace) => {
            Severity::Hint
        }
        _ => Severity::Warning,
    })
}

fn report<'a>(analysis: &Analysis<'_, 'a>, severity: Severity, group: &[Deferral<'a>]) -> Draft<'a> {
    let first = &group[0];
    let mut readers: Vec<_> =
        group.iter().map(|deferral| short_name(deferral.data)).collect::<indexmap::IndexSet<_>>().into_iter().collect();
    let (verb, target) = (if readers.len() == 1 { "is" } else { "are" }, first.target_name());
    let when = if first.cause.is_some() {
        format!("on every plan, because {target} never settles")
    } else {
        format!("whenever {target} has a pending change")
    };
    let is_module = first.wait.kind == WaitKind::ModuleDependsOn;
    let (address, message, owner) = match first.wait.module.caller.filter(|_| is_module) {
        Some((parent, _)) => {
            readers.sort();
            let module = first.wait.module;
            (
                module.address(),
                format!("`depends_on` defers {} in {} {when}", blame::enumerate(&readers), blame::call_name(module)),
                parent,
            )
        }
        None => (
            first.data.address(),
            format!("{} {verb} read only at apply {when}", blame::enumerate(&readers)),
            first.data.module,
        ),
    };
    let primary = Label::new(blame::editable_place(owner, &[], first.wait.span), wait_label(first.wait.kind));
    let mut finding = Finding::new(Rule::DeferredRead, severity, address, primary, message);
    let mut shown = FxHashSet::default();
    for deferral in group.iter().filter(|deferral| shown.insert(deferral.data.header())).take(6) {
        let (span, message) = if is_module {
            (deferral.data.header(), "this read is deferred")
        } else {
            (deferral.wait.span, wait_label(deferral.wait.kind))
        };
        finding.relate(Label::new(span, message).at(deferral.data.address()));
    }
    finding.relate(first.target_label());
    if let Some(cause) = &first.cause {
        finding.relate(Label::new(cause.span, "the cause of that"));
    }
    finding.notes.push(
        "While a read is deferred, its results are \"known after apply\", so whatever uses them shows as changing."
            .to_owned(),
    );
    finding.help = advice(first);
    finding.fix = group
        .iter()
        .filter(|one| !is_module && one.cause.is_none())
        .find_map(|one| crate::fixes::pass_through_locals(analysis.model, one.data));
    finding.count = group.len();
    let existence = tfsettle_engine::model::Existence { guard: &[], ..first.data.existence };
    blame::qualify(analysis.model, &mut finding, &[existence], &[]);
    if !first.data.existence.guard.is_empty() {
        finding.severity = finding.severity.min(Severity::Warning);
    }
    Draft::new(finding, group.iter().map(|deferral| Change::new(deferral.data, Action::Read)).collect())
}

fn wait_label(kind: WaitKind) -> &'static str {
    match kind {
        WaitKind::Reference => "naming a resource makes the read wait for it",
        WaitKind::DependsOn => "the read waits for this",
        WaitKind::ModuleDependsOn => "applies to every data source in the module",
        WaitKind::Condition => "a condition makes the read wait for everything upstream",
    }
}

fn advice(deferral: &Deferral) -> String {
    let (target, data) = (deferral.target_name(), deferral.data);
    let is_read_back = matches!(deferral.target, Target::Resource(one) if one.type_name() == data.resource.type_name());
    let first = match deferral.target {
        _ if data.type_name() == "data.aws_iam_policy_document" => {
            "write the policy with `jsonencode()` and drop the data source".to_owned()
        }
        Target::Resource(_) if is_read_back => {
            format!("use the attributes of {target} itself and drop the data source")
        }
        Target::Resource(_) => {
            format!("if {target} has what you need, use its own attributes and drop the data source")
        }
        Target::Module(_) => format!("if {target} has an output with what you need, use that and drop the data source"),
    };
    match deferral.wait.kind {
        _ if deferral.cause.is_some() => format!("make {target} settle, which ends this too"),
        WaitKind::ModuleDependsOn => "remove `depends_on`, and pass the module an attribute of what it must wait for: that orders only the resources that use it".to_owned(),
        WaitKind::Condition => format!("{first}; or move the condition to the resource that uses the result"),
        WaitKind::DependsOn => format!("{first}; or remove `depends_on`, and give it an argument that is unknown until creation, through a local"),
        WaitKind::Reference if may_pass_through_local(deferral) => format!("{first}; or pass the reference through a local, which ends the wait"),
        WaitKind::Reference => first,
    }
}

/// Only an attribute that is unknown until creation still holds the read back in the first plan of a new environment.
fn may_pass_through_local(deferral: &Deferral) -> bool {
    let (Target::Resource(target), Some(attribute)) = (deferral.target, deferral.wait.attribute) else { return false };
    ProviderFacts::is_unknown_until_created(target, attribute)
}

fn in_check<'a>(data: &'a Instance<'a>) -> Draft<'a> {
    let primary = Label::new(blame::editable_place(data.module, &[], data.header()), "inside a `check` block");
    let message = format!("{} is listed as a read in every plan", short_name(data));
    let mut finding = Finding::new(Rule::DeferredRead, Severity::Hint, data.address(), primary, message);
    finding.help = "if you rely on `-detailed-exitcode`, move the data source out of the `check` block".to_owned();
    Draft::new(finding, vec![Change::new(data, Action::Read)])
}
