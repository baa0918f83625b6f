//! The finding for reads that wait on one thing.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use tfsettle_engine::Model;
use tfsettle_engine::changes::{Action, Change, Target, WaitKind};
use tfsettle_engine::model::Instance;
use tfsettle_engine::module::{Mode, Symbol};

use super::deferrals::Deferral;
use crate::blame::{self, short_name};
use crate::draft::Draft;
use crate::{Finding, Label, ProviderFacts, Rule, Severity, fixes};

const READS_LABELLED: usize = 6;
const ACCEPT: &str = "accept this with `# tfsettle:ignore deferred-read <reason>`";

/// `all_waits` are those of the first read in `group`.
pub fn report<'a>(
    model: &Model<'a>,
    severity: Severity,
    group: &[Deferral<'a>],
    all_waits: &[Deferral<'a>],
) -> Draft<'a> {
    let (first, mut shown) = (&group[0], FxHashSet::default());
    let reads: Vec<_> = group.iter().filter(|deferral| shown.insert(deferral.data.header())).collect();
    let mut readers = Vec::from_iter(IndexSet::<_>::from_iter(reads.iter().map(|deferral| short_name(deferral.data))));
    let caller = first.wait.module.caller.filter(|_| first.wait.kind == WaitKind::ModuleDependsOn);
    // The other waits of one read need not be those of the rest.
    let is_shared = |other: &&Deferral| match caller {
        Some(_) => other.wait.span == first.wait.span,
        None => other.wait.kind != WaitKind::ModuleDependsOn && readers.len() == 1,
    };
    let when = occasion(first, all_waits.iter().filter(is_shared));
    let (address, message, owner) = match caller {
        Some((parent, _)) => {
            readers.sort();
            let (module, readers) = (first.wait.module, blame::enumerate(&readers, "and"));
            (module.address(), format!("`depends_on` defers {readers} in {} {when}", blame::call_name(module)), parent)
        }
        None => {
            let (verb, readers) = (if readers.len() == 1 { "is" } else { "are" }, blame::enumerate(&readers, "and"));
            (first.data.address(), format!("{readers} {verb} read only at apply {when}"), first.data.module)
        }
    };
    let primary = Label::new(blame::editable_place(owner, &[], first.wait.span), wait_label(first.wait.kind));
    let mut finding = Finding::new(Rule::DeferredRead, severity, address, primary, message);
    for Deferral { data, wait, .. } in reads.iter().take(READS_LABELLED) {
        let label = match caller {
            Some(_) => Label::new(data.header(), "this read is deferred"),
            None => Label::new(wait.span, wait_label(wait.kind)),
        };
        finding.relate(label.at(data.address()));
    }
    finding.relate(first.target_label());
    if let Some(cause) = &first.cause {
        finding.relate(Label::new(cause.span, "the cause of that"));
    }
    let note =
        "While a read is deferred, its results are \"known after apply\", so whatever uses them shows as changing.";
    finding.notes.push(note.to_owned());
    finding.help = advice(model, first, all_waits);
    blame::say_where_to_act(&mut finding, owner);
    let mut fixable = reads.iter().filter(|one| caller.is_none() && one.cause.is_none());
    finding.fix = fixable.find_map(|one| fixes::pass_through_locals(model, one.data));
    finding.count = group.len();
    blame::qualify(model, &mut finding, &[first.data.existence.unguarded()], &[]);
    if !first.data.existence.guard.is_empty() {
        finding.severity = finding.severity.min(Severity::Warning);
    }
    Draft::new(finding, group.iter().map(|deferral| Change::new(deferral.data, Action::Read)).collect())
}

fn occasion<'d, 'a: 'd>(first: &'d Deferral<'a>, others: impl Iterator<Item = &'d Deferral<'a>>) -> String {
    if first.cause.is_some() {
        return format!("on every plan, because {} never settles", first.target_name());
    }
    let waits: Vec<_> = std::iter::once(first).chain(others).collect();
    let names = Vec::from_iter(IndexSet::<_>::from_iter(waits.iter().map(|deferral| awaited(deferral))));
    let is_resource = |deferral: &&Deferral| match deferral.wait.named {
        Some((module, Symbol::Resource(index))) => module.resources[index].mode == Mode::Managed,
        named => named.is_none(),
    };
    let upstream = if waits.iter().all(is_resource) { "" } else { ", or anything upstream," };
    format!("whenever {}{upstream} has a pending change", blame::enumerate(&names, "or"))
}

/// As the wait is written, and not as where it ends.
fn awaited(deferral: &Deferral) -> String {
    deferral.wait.named.map_or_else(|| deferral.target_name(), |(module, symbol)| module.name_of(symbol))
}

fn wait_label(kind: WaitKind) -> &'static str {
    match kind {
        WaitKind::Reference => "naming a resource makes the read wait for it",
        WaitKind::DependsOn => "the read waits for this",
        WaitKind::ModuleDependsOn => "applies to every data source in the module",
        WaitKind::Condition => "a condition makes the read wait for everything upstream",
    }
}

fn advice(model: &Model, deferral: &Deferral, all_waits: &[Deferral]) -> String {
    let name = awaited(deferral);
    let otherwise = match deferral.wait.kind {
        _ if deferral.cause.is_some() => return format!("make {} settle, which ends this too", deferral.target_name()),
        WaitKind::ModuleDependsOn => {
            return "remove `depends_on`, and pass the module an attribute of what it must wait for: \
                    that orders only the resources that use it"
                .to_owned();
        }
        WaitKind::Condition => "move the condition to what uses the result, or to a `check` block".to_owned(),
        WaitKind::DependsOn => {
            let reference = all_waits.iter().find(|other| other.wait.kind == WaitKind::Reference);
            let too = reference.map(|other| format!(" and the reference to {}", awaited(other))).unwrap_or_default();
            format!("remove `depends_on`{too} if the read does not need {name} to exist first; if it does, {ACCEPT}")
        }
        WaitKind::Reference if may_pass_through_local(deferral) => {
            let is_listed_too = all_waits.iter().any(|other| other.wait.kind == WaitKind::DependsOn);
            let (written, too) =
                (model.text(deferral.wait.span), if is_listed_too { " and remove `depends_on`" } else { "" });
            match written.contains("each.") || written.contains("count.") {
                true => format!(
                    "collect the values from all of {name} in a local, and index that{too}, which ends the wait"
                ),
                false => format!("pass the expression with `{written}` through a local{too}, which ends the wait"),
            }
        }
        WaitKind::Reference => {
            format!(
                "if {name} always exists before this read, replace `{}` with the variable or text that sets it; \
                 if not, {ACCEPT}",
                model.text(deferral.wait.span)
            )
        }
    };
    match without_the_read(deferral, &name) {
        Some(first) => format!("{first}; or {otherwise}"),
        None => otherwise,
    }
}

/// How to do without the data source, where what it waits on could hold the same facts.
fn without_the_read(deferral: &Deferral, name: &str) -> Option<String> {
    let type_name = deferral.data.resource.type_name();
    let is_module = matches!(deferral.wait.named, Some((_, Symbol::Call(_))));
    let is_of_same_service = |other: &str| other.split('_').take(2).eq(type_name.split('_').take(2));
    Some(match deferral.target {
        _ if type_name == "aws_iam_policy_document" => {
            "write the policy with `jsonencode()` and drop the data source".to_owned()
        }
        // Its own attributes would hold a placeholder, or nothing.
        Target::Resource(one)
            if ProviderFacts::reads_secret(deferral.data.type_name()) && !holds_its_secret(one) && !is_module =>
        {
            return None;
        }
        _ if is_module => {
            format!("if {name} has an output with what you need, use that and drop the data source")
        }
        Target::Resource(one) if one.type_name() == type_name => {
            format!("use the attributes of {name} itself and drop the data source")
        }
        Target::Resource(one) if is_of_same_service(one.type_name()) || deferral.wait.kind == WaitKind::Reference => {
            format!("if {name} has what you need, use its own attributes and drop the data source")
        }
        _ => return None,
    })
}

fn holds_its_secret(target: &Instance) -> bool {
    let lifecycle = &target.resource.lifecycle;
    let has_value =
        ["secret_string", "secret_data", "value", "data"].iter().any(|name| target.argument(name).is_some());
    has_value
        && lifecycle.ignores_all.is_none()
        && lifecycle.ignored.iter().all(|entry| entry.attribute().starts_with("tags"))
}

/// Only an attribute that is unknown until creation still holds the read back in the first plan of a new environment.
fn may_pass_through_local(deferral: &Deferral) -> bool {
    let (Target::Resource(target), Some(attribute)) = (deferral.target, deferral.wait.attribute) else { return false };
    ProviderFacts::is_unknown_until_created(target, attribute)
}

pub fn in_check<'a>(data: &'a Instance<'a>) -> Draft<'a> {
    let primary = Label::new(blame::editable_place(data.module, &[], data.header()), "inside a `check` block");
    let message = format!("{} is listed as a read in every plan", short_name(data));
    let mut finding = Finding::new(Rule::DeferredRead, Severity::Hint, data.address(), primary, message);
    finding.help = "if you rely on `-detailed-exitcode`, move the data source out of the `check` block".to_owned();
    Draft::new(finding, vec![Change::new(data, Action::Read)])
}
