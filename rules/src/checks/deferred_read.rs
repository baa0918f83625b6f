//! Reads that are put off, grouped by what they wait on.

pub mod deferrals;
mod wording;

use std::cell::OnceCell;

use deferrals::{Deferral, Waits};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use tfsettle_engine::Span;
use tfsettle_engine::changes::{Action, Change, Target, WaitKind};
use tfsettle_engine::version::Version;

use crate::analysis::{Analysis, Unsettled};
use crate::draft::Draft;
use crate::{ProviderFacts, Severity, blame};

/// `explained` has the ids of reads that a more specific rule reports.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, unsettled: &Unsettled, explained: &FxHashSet<usize>) -> Vec<Draft<'a>> {
    let (mut waits, mut drafts) = (Waits::default(), Vec::new());
    let mut groups: IndexMap<(Span, bool, Severity), Vec<Deferral>> = IndexMap::new();
    for &data in analysis.model.instances.iter().filter(|one| one.is_data() && !explained.contains(&one.id)) {
        if data.resource.is_in_check {
            drafts.push(wording::in_check(data));
            continue;
        }
        let plan = OnceCell::new();
        let plan = || plan.get_or_init(|| analysis.plan(&[Change::new(data, Action::Read)])).as_slice();
        let deferrals = waits.of(analysis, unsettled, data).into_iter();
        let rated = deferrals.filter_map(|deferral| Some((severity(analysis, &deferral, plan)?, deferral)));
        let (of_modules, own): (Vec<_>, Vec<_>) =
            rated.partition(|(_, deferral)| deferral.wait.kind == WaitKind::ModuleDependsOn);
        let worst_own = own.into_iter().rev().max_by_key(|(severity, _)| *severity);
        for (severity, deferral) in of_modules.into_iter().chain(worst_own) {
            let is_module = deferral.wait.kind == WaitKind::ModuleDependsOn;
            let awaited = if is_module { deferral.wait.span } else { deferral.target_span() };
            groups.entry((awaited, is_module, severity)).or_default().push(deferral);
        }
    }
    for ((.., severity), mut group) in groups {
        // The first gives the finding its place, which a baseline must find again however the code is moved.
        group.sort_by_cached_key(|deferral| deferral.data.module.qualify(blame::short_name(deferral.data)));
        let all_waits = waits.of(analysis, unsettled, group[0].data);
        drafts.push(wording::report(analysis.model, severity, &group, &all_waits));
    }
    drafts
}

/// `plan` gives what follows when the read is deferred.
fn severity<'p, 'a: 'p>(
    analysis: &Analysis<'_, 'a>,
    deferral: &Deferral<'a>,
    plan: impl Fn() -> &'p [Change<'a>],
) -> Option<Severity> {
    let (data, kind) = (deferral.data, deferral.wait.kind);
    let is_harmless = ProviderFacts::reads_locally(data.type_name()) || ProviderFacts::reads_secret(data.type_name());
    // Before 0.13, `depends_on` put off a read in every plan.
    let always_waits = kind == WaitKind::DependsOn
        && analysis.model.versions.terraform.top().is_some_and(|top| top < Version([0, 13, 0]));
    let is_stored =
        || plan().iter().any(|change| change.action != Action::Read) || !analysis.dependents().of(plan()).is_empty();
    let is_random = matches!(deferral.target, Target::Resource(target) if target.type_name().starts_with("random_"));
    Some(match kind {
        WaitKind::Reference if deferral.waits_only_once && is_random => return None,
        _ if deferral.is_in_download() || data.existence.disabled_by.is_some() => Severity::Hint,
        _ if deferral.cause.is_some() || always_waits => Severity::Error,
        WaitKind::ModuleDependsOn if !is_stored() => return None,
        _ if deferral.waits_only_once => Severity::Hint,
        WaitKind::Reference if is_harmless && !plan().iter().any(|change| change.action == Action::Replace) => {
            Severity::Hint
        }
        _ => Severity::Warning,
    })
}
