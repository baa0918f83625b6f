//! From a plan to its root causes.

mod from_json;
mod from_text;
pub mod kinds;
mod lineage;
pub mod plan;
mod recurrence;
pub mod render;
pub mod source;

use std::sync::LazyLock;

use kinds::{Judge, Kind};
use plan::{Action, Change, Difference, Plan};
use recurrence::{Earlier, Recurrence};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use tfsettle_engine::{Facts, Span};
use tfsettle_rules::catalog::Row;
use tfsettle_rules::{Finding, ProviderFacts, Rule};

pub fn read(bytes: &[u8]) -> Result<Plan, String> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("it is a binary plan file; run `terraform show -json PLANFILE | tfsettle triage -`".to_owned());
    }
    if bytes.iter().take(64).any(|&byte| byte == 0) {
        return Err(
            "it is not UTF-8 text; PowerShell's `>` writes UTF-16, so use `| Out-File -Encoding utf8`".to_owned()
        );
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    // A CI wrapper may print its command first, and a chat puts a fence around it.
    static OPENING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\{(\r?\n *)?"format_version":"#).expect("the pattern is fixed"));
    match OPENING.find(text).map(|opening| opening.start()).or(text.starts_with('{').then_some(0)) {
        Some(start) => from_json::read(&text[start..]),
        None => from_text::read(text),
    }
}

pub struct Cause<'t> {
    pub change: &'t Change,
    pub kind: Kind,
    /// Otherwise it is drift that the plan leaves as it is.
    pub is_planned: bool,
    pub is_recurring: bool,
    pub differences: Vec<Difference<'t>>,
    pub place: Option<Span>,
    pub finding: Option<&'t Finding>,
    pub row: Option<&'t Row>,
    /// Whether the earlier plan had it too, if one was given.
    pub came_back: Option<bool>,
    /// The other owner, whose change in the earlier plan this undoes.
    pub rival: Option<&'t str>,
    /// It is an update of a kind of object that is commonly shared.
    pub is_shared: bool,
    /// Depth first.
    pub consequences: Vec<Consequence<'t>>,
}

pub struct Consequence<'t> {
    pub change: &'t Change,
    pub depth: usize,
    pub is_guess: bool,
}

pub fn causes<'t>(judge: &Judge<'t, '_>, earlier: Option<&'t Plan>) -> Vec<Cause<'t>> {
    let (plan, earlier) = (judge.plan, earlier.map(Earlier::new));
    let drifted: FxHashMap<&str, &Change> = plan.drift.iter().map(|drift| (drift.address.as_str(), drift)).collect();
    let drift = |address: &str| drifted.get(address).copied();
    let parents = lineage::parents(judge, &drift);
    let mut children = vec![Vec::new(); parents.len()];
    parents
        .iter()
        .enumerate()
        .for_each(|(child, parent)| parent.iter().for_each(|parent| children[parent.index].push(child)));
    let below = |top: usize, first_depth: usize| {
        let (mut tree, mut pending) = (Vec::new(), vec![(top, first_depth)]);
        while let Some((index, depth)) = pending.pop() {
            tree.push(Consequence {
                change: &plan.changes[index],
                depth,
                is_guess: parents[index].is_some_and(|parent| parent.is_guess),
            });
            pending.extend(children[index].iter().rev().map(|&child| (child, depth + 1)));
        }
        tree
    };

    // Drift that the plan does not undo is only a note, unless another change takes over its new value.
    let planned: FxHashSet<&str> = plan.changes.iter().map(|change| change.address.as_str()).collect();
    let mut notes: Vec<Cause> =
        plan.drift.iter().filter(|one| !planned.contains(one.address.as_str())).map(|one| note(judge, one)).collect();
    let moved = notes
        .iter()
        .enumerate()
        .flat_map(|(index, note)| note.differences.iter().map(move |one| ((one.before, one.after), index)));
    let moved: FxHashMap<_, _> =
        moved.filter(|((before, _), _)| before.text().is_some_and(|text| text.len() > 5)).collect();

    let mut causes = Vec::new();
    for (index, change) in plan.changes.iter().enumerate().filter(|(index, _)| parents[*index].is_none()) {
        let sources: Option<Vec<_>> =
            judge.own_differences(change).iter().map(|one| moved.get(&(one.before, one.after))).collect();
        match sources.and_then(|sources| sources.first().copied()) {
            Some(&note) => notes[note].consequences.extend(below(index, 1)),
            None => causes.push(Cause {
                consequences: below(index, 0).split_off(1),
                ..describe(judge, change, drift(&change.address), earlier.as_ref())
            }),
        }
    }
    // An output follows from the resources, unless none changes or it is volatile by itself.
    let is_own = |output: &&Change| {
        plan.changes.is_empty() || judge.findings(output).any(|finding| finding.address == output.address)
    };
    causes.extend(plan.outputs.iter().filter(is_own).map(|output| describe(judge, output, None, earlier.as_ref())));
    causes.sort_by_key(|cause| !cause.is_recurring);
    causes.extend(notes);
    causes
}

fn note<'t>(judge: &Judge<'t, '_>, drift: &'t Change) -> Cause<'t> {
    Cause {
        kind: Kind::Drift,
        is_planned: false,
        is_recurring: false,
        finding: None,
        row: None,
        ..describe(judge, drift, Some(drift), None)
    }
}

fn describe<'t>(
    judge: &Judge<'t, '_>,
    change: &'t Change,
    drift: Option<&Change>,
    earlier: Option<&Earlier<'t>>,
) -> Cause<'t> {
    let mut kind = judge.kind(change, drift);
    let mut differences = judge.own_differences(change);
    if differences.is_empty() {
        differences = change.differences();
        let is_argument = |one: &Difference| {
            one.path.first().is_none_or(|name| !Facts::is_computed_only(&ProviderFacts, &change.type_name(), name))
        };
        differences.retain(is_argument);
    }
    differences.retain(|_| matches!(change.action, Action::Update | Action::Replace));

    let recurrence = earlier.map(|earlier| earlier.compare(change, drift.is_some()));
    let came_back = recurrence.as_ref().map(|recurrence| matches!(recurrence, Recurrence::CameBack { .. }));
    let rival = if let Some(Recurrence::Undoes(other)) = recurrence { Some(other) } else { None };
    kind = match (kind, recurrence) {
        (Kind::Real | Kind::Drift, Some(Recurrence::Undoes(_))) => Kind::TwoOwners,
        (Kind::Real, Some(Recurrence::CameBack { .. })) if change.action == Action::Create => Kind::Drift,
        (Kind::Real, Some(Recurrence::CameBack { .. }))
            if differences.iter().all(|one| one.after.has_unknown()) && change.action != Action::Delete =>
        {
            Kind::Volatile
        }
        (Kind::Real, Some(Recurrence::CameBack { is_identical })) => {
            if is_identical {
                Kind::NotApplied
            } else {
                Kind::Drift
            }
        }
        (kind, _) => kind,
    };

    let rows: Vec<&Row> = differences.iter().flat_map(|one| judge.rows(change, &one.path)).collect();
    let is_about_it =
        |finding: &&Finding| kind != Kind::Real || rows.iter().any(|row| finding.row.as_ref() == Some(&row.id));
    let finding = judge
        .findings(change)
        .filter(is_about_it)
        .max_by_key(|finding| (rows.iter().any(|row| finding.row.as_ref() == Some(&row.id)), finding.severity));
    let fitting = match kind {
        Kind::OrderOnly => Some(Rule::UnorderedList),
        Kind::Spelling => Some(Rule::NormalizedValue),
        Kind::NotApplied => Some(Rule::OverriddenInput),
        _ => None,
    };
    let attribute = differences.first().and_then(|one| one.path.first().copied());
    Cause {
        change,
        kind,
        is_planned: true,
        // A real difference may ride along with one that never settles.
        is_recurring: came_back == Some(true)
            || finding.is_some_and(|finding| finding.severity == tfsettle_rules::Severity::Error)
            || !(kind == Kind::Real || (kind == Kind::Drift && finding.is_none())),
        place: finding.map(|finding| finding.primary.span).or_else(|| judge.source?.place(&change.address, attribute)),
        finding,
        row: finding
            .and_then(|finding| judge.catalog.get(finding.row.as_ref()?))
            .or(rows.into_iter().find(|row| Some(row.rule) == fitting)),
        came_back,
        rival,
        is_shared: change.action == Action::Update && ProviderFacts::is_commonly_shared(&change.type_name()),
        differences,
        consequences: Vec::new(),
    }
}
