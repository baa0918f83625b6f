//! Runs the rules over one root, and works out what follows from each finding.

use std::cell::OnceCell;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tfsettle_engine::Model;
use tfsettle_engine::changes::{Action, Change, ChangeGraph};
use tfsettle_engine::model::Instance;
use tfsettle_engine::syntax::SyntaxError;
use tfsettle_engine::value::Marks;

use crate::catalog::Catalog;
use crate::checks::{self, foreign_import::ImportedId};
use crate::{Consequence, Finding, Label, Rule, Severity, matching, volatility};

/// All that is kept of a root.
#[derive(Debug, Default)]
pub struct RootReport {
    pub findings: Vec<Finding>,
    imported: Vec<ImportedId>,
}

impl RootReport {
    /// Takes in the report on the same root in another environment.
    pub fn append(&mut self, mut other: RootReport) {
        self.findings.append(&mut other.findings);
        self.imported.append(&mut other.imported);
    }
}

pub(crate) struct Analysis<'m, 'a> {
    pub model: &'m Model<'a>,
    pub catalog: &'m Catalog,
    by_type: IndexMap<&'a str, Vec<&'a Instance<'a>>, rustc_hash::FxBuildHasher>,
    graph: OnceCell<ChangeGraph<'m, 'a>>,
}

/// A finding, with the changes that it causes by itself.
pub(crate) struct Draft<'a> {
    pub finding: Finding,
    pub changes: Vec<Change<'a>>,
    /// Those changes are in every plan, and not only under some condition.
    pub is_perpetual: bool,
}

impl<'a> Draft<'a> {
    pub fn new(finding: Finding, changes: Vec<Change<'a>>) -> Self {
        Draft { is_perpetual: finding.severity == Severity::Error, finding, changes }
    }
}

/// For each instance that changes in every plan, by id: the place of the cause.
pub(crate) type Unsettled = FxHashMap<usize, Label>;

impl<'m, 'a> Analysis<'m, 'a> {
    pub fn graph(&self) -> &ChangeGraph<'m, 'a> {
        self.graph.get_or_init(|| ChangeGraph::new(self.model))
    }

    pub fn types(&self) -> impl Iterator<Item = (&'a str, &[&'a Instance<'a>])> {
        self.by_type.iter().map(|(name, instances)| (*name, instances.as_slice()))
    }

    pub fn instances_of(&self, type_name: &str) -> &[&'a Instance<'a>] {
        self.by_type.get(type_name).map_or(&[], Vec::as_slice)
    }

    /// The root outputs that are unknown in a plan with `changes`.
    pub fn unknown_outputs(&self, changes: &[Change<'a>]) -> Vec<Consequence> {
        let hidden: rustc_hash::FxHashSet<_> =
            changes.iter().filter(|one| one.action != Action::Update).map(|one| one.instance.id).collect();
        let outputs = self.model.outputs.iter().filter(|_| !self.model.root.is_library && !hidden.is_empty());
        let consequence = |output: &tfsettle_engine::model::Output<'a>| {
            let read = self
                .model
                .heap
                .contents(output.value)
                .computed_reads(Marks::PENDING)
                .into_iter()
                .find(|read| hidden.contains(&read.instance.id))?;
            Some(Consequence {
                address: format!("output.{}", output.block.label(0)),
                action: Action::Update,
                because_of: Some(read.instance.address()),
            })
        };
        outputs.filter_map(consequence).collect()
    }

    /// Makes one finding of each cause, and fills in its consequences.
    fn conclude(&self, drafts: Vec<Draft<'a>>, unsettled: &mut Unsettled) -> Vec<Finding> {
        const MAX_RELATED: usize = 12;
        let mut merged: IndexMap<_, Draft<'a>> = IndexMap::new();
        for mut draft in drafts {
            let Some(first) = merged.get_mut(&draft.finding.key()) else {
                merged.insert(draft.finding.key(), draft);
                continue;
            };
            if (draft.finding.severity, draft.is_perpetual) > (first.finding.severity, first.is_perpetual) {
                std::mem::swap(first, &mut draft);
            }
            if (draft.finding.severity, draft.is_perpetual) == (first.finding.severity, first.is_perpetual) {
                first.changes.append(&mut draft.changes);
                first.finding.consequences.append(&mut draft.finding.consequences);
                let room = MAX_RELATED.saturating_sub(first.finding.related.len());
                let ends = draft.finding.related.iter().filter(|label| label.address.is_some()).take(room);
                ends.for_each(|label| first.finding.relate(label.clone()));
                if let Some((fix, more)) =
                    first.finding.fix.as_mut().zip(draft.finding.fix.take()).filter(|(fix, more)| !fix.collides(more))
                {
                    fix.edits.extend(more.edits);
                }
                first.finding.absorb(draft.finding);
            }
        }
        merged.into_values().map(|draft| self.with_consequences(draft, unsettled)).collect()
    }

    fn with_consequences(
        &self,
        Draft { mut finding, changes, is_perpetual }: Draft<'a>,
        unsettled: &mut Unsettled,
    ) -> Finding {
        let plan = if changes.is_empty() { Vec::new() } else { self.graph().consequences(&changes) };
        if is_perpetual {
            for change in &plan {
                unsettled.entry(change.instance.id).or_insert_with(|| finding.primary.clone());
            }
        }
        let resources = plan.iter().map(|change| Consequence {
            address: change.instance.address(),
            action: change.action,
            because_of: change.because_of.map(Instance::address),
        });
        let outputs = self.unknown_outputs(&plan);
        let mut seen = rustc_hash::FxHashSet::default();
        finding.consequences = resources
            .chain(outputs)
            .chain(finding.consequences)
            .filter(|one| seen.insert(one.address.clone()))
            .collect();
        if self.model.root.is_library {
            finding.severity = finding.severity.min(Severity::Warning);
        }
        finding.roots.insert(self.model.root.folder.clone());
        finding
    }
}

pub fn analyse(model: &Model, catalog: &Catalog) -> RootReport {
    let mut analysis = Analysis { model, catalog, by_type: IndexMap::default(), graph: OnceCell::new() };
    for &instance in &model.instances {
        analysis.by_type.entry(instance.type_name()).or_default().push(instance);
    }
    let mut matches = matching::all(&analysis);
    let mut take = |rule| matches.extract_if(.., |found| found.row.rule == rule).collect::<Vec<_>>();
    let (overridden, imported, volatile) =
        (take(Rule::OverriddenInput), take(Rule::ForeignImport), take(Rule::VolatileValue));

    // An entry that fails to cover a volatile value is the more specific cause, so it takes that value over.
    let (mut sinks, mut drafts) = volatility::sinks(&analysis, volatile);
    drafts.extend(checks::ineffective_ignore::check(&analysis, &mut sinks));
    drafts.extend(checks::volatile_value::check(&analysis, sinks));
    drafts.extend(checks::overridden_input::check(&analysis, overridden));
    drafts.extend(checks::foreign_import::check(&analysis, imported));
    drafts.extend(matches.iter().map(|found| found.draft(&analysis)));
    let mut unsettled = Unsettled::default();
    let mut findings = analysis.conclude(drafts, &mut unsettled);

    // These rules ask what never settles.
    let (mut drafts, explained) = checks::provider_from_resource::check(&analysis, &unsettled);
    drafts.extend(checks::deferred_read::check(&analysis, &unsettled, &explained));
    drafts.extend(checks::ineffective_ignore::check_triggers(&analysis, &unsettled));
    findings.extend(analysis.conclude(drafts, &mut Unsettled::default()));

    keep_most_specific(&mut findings);
    RootReport { findings, imported: checks::foreign_import::unique_ids(model) }
}

/// Of several rows that describe one place, only the most serious are kept.
fn keep_most_specific(findings: &mut Vec<Finding>) {
    let mut worst = FxHashMap::default();
    for finding in findings.iter().filter(|finding| finding.row.is_some()) {
        let severity = worst.entry((finding.primary.span, finding.rule)).or_insert(finding.severity);
        *severity = finding.severity.max(*severity);
    }
    findings.retain(|finding| {
        finding.severity > Severity::Hint
            || worst.get(&(finding.primary.span, finding.rule)).is_none_or(|&worst| worst == Severity::Hint)
    });
}

/// What shows only when roots are seen together.
pub fn compare_roots<'r>(reports: impl Iterator<Item = &'r RootReport>) -> Vec<Finding> {
    checks::foreign_import::imported_twice(reports.flat_map(|report| &report.imported))
}

pub fn syntax_finding(error: &SyntaxError) -> Finding {
    let mut finding =
        Finding::new(Rule::SyntaxError, Severity::Error, String::new(), Label::new(error.span, ""), &error.message);
    finding.help = "fix the syntax; until then this part of the file is taken as unknown".to_owned();
    finding
}
