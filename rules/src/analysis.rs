//! Runs the rules over one root, and works out what follows from each finding.

use std::cell::{Cell, OnceCell};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tfsettle_engine::changes::{Action, Change, ChangeGraph};
use tfsettle_engine::model::{Import, Instance, PendingKeys};
use tfsettle_engine::syntax::SyntaxError;
use tfsettle_engine::{Model, SkipReason, Skipped, limits};

use crate::catalog::Catalog;
use crate::checks::foreign_import::ImportedId;
use crate::checks::{self};
use crate::dependents::{Dependent, Dependents};
use crate::draft::Draft;
use crate::{Consequence, Finding, Label, Rule, Severity, matching, volatility};

/// All that is kept of a root.
#[derive(Debug, Default)]
pub struct RootReport {
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    imported: Vec<ImportedId>,
}

impl RootReport {
    /// Takes in the report on the same root in another environment.
    pub fn append(&mut self, mut other: RootReport) {
        self.findings.append(&mut other.findings);
        self.skipped.append(&mut other.skipped);
        self.imported.append(&mut other.imported);
    }
}

pub(crate) struct Analysis<'m, 'a> {
    pub model: &'m Model<'a>,
    pub catalog: &'m Catalog,
    by_type: IndexMap<&'a str, Vec<&'a Instance<'a>>, FxBuildHasher>,
    imports: FxHashMap<usize, Vec<Import<'a>>>,
    graph: OnceCell<ChangeGraph<'m, 'a>>,
    dependents: OnceCell<Dependents>,
    /// How many have been worked out.
    consequences: Cell<usize>,
}

/// For each instance that changes in every plan, by id: the place of the cause.
pub(crate) type Unsettled = FxHashMap<usize, Label>;

impl<'m, 'a> Analysis<'m, 'a> {
    fn new(model: &'m Model<'a>, catalog: &'m Catalog) -> Self {
        let (mut by_type, mut imports) = (IndexMap::<_, Vec<_>, _>::default(), FxHashMap::<_, Vec<_>>::default());
        model.instances.iter().for_each(|&instance| by_type.entry(instance.type_name()).or_default().push(instance));
        model.imports.iter().for_each(|&import| imports.entry(import.target.id).or_default().push(import));
        Analysis {
            model,
            catalog,
            by_type,
            imports,
            graph: OnceCell::new(),
            dependents: OnceCell::new(),
            consequences: Cell::new(0),
        }
    }

    pub fn types(&self) -> impl Iterator<Item = (&'a str, &[&'a Instance<'a>])> {
        self.by_type.iter().map(|(name, instances)| (*name, instances.as_slice()))
    }

    pub fn instances_of(&self, type_name: &str) -> &[&'a Instance<'a>] {
        self.by_type.get(type_name).map_or(&[], Vec::as_slice)
    }

    pub fn dependents(&self) -> &Dependents {
        self.dependents.get_or_init(|| Dependents::new(self.model))
    }

    pub fn imports_of(&self, instance: &Instance) -> &[Import<'a>] {
        self.imports.get(&instance.id).map_or(&[], Vec::as_slice)
    }

    /// The plan in which `causes` change. Once the root's budget for that is spent, it is only those.
    pub fn plan(&self, causes: &[Change<'a>]) -> Vec<Change<'a>> {
        if causes.is_empty() || self.is_overspent() {
            return causes.to_vec();
        }
        let plan = self.graph.get_or_init(|| ChangeGraph::new(self.model)).consequences(causes);
        self.consequences.update(|count| count + plan.len());
        plan
    }

    fn is_overspent(&self) -> bool {
        self.consequences.get() > limits::CONSEQUENCES
    }

    /// Makes one finding of each cause, and fills in its consequences.
    fn conclude(&self, drafts: Vec<Draft<'a>>, unsettled: &mut Unsettled) -> Vec<Finding> {
        let mut by_cause: IndexMap<_, Vec<Draft<'a>>> = IndexMap::new();
        drafts.into_iter().for_each(|draft| by_cause.entry(draft.finding.key()).or_default().push(draft));
        by_cause.into_values().filter_map(Draft::merge).map(|draft| self.with_consequences(draft, unsettled)).collect()
    }

    fn with_consequences(
        &self,
        Draft { mut finding, changes, is_perpetual }: Draft<'a>,
        unsettled: &mut Unsettled,
    ) -> Finding {
        let plan = self.plan(&changes);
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
        let mut outputs = Vec::new();
        for (dependent, instance) in self.dependents().of(&plan) {
            match dependent {
                Dependent::Output(index) => outputs.push(Consequence {
                    address: format!("output.{}", self.model.outputs[index].block.label(0)),
                    action: Action::Update,
                    because_of: Some(instance.address()),
                }),
                Dependent::PendingKeys(index) => note_failing_plan(&mut finding, &self.model.pending_keys[index]),
            }
        }
        let mut seen = FxHashSet::default();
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
    let analysis = Analysis::new(model, catalog);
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
    let cut_short = model.instances.first().filter(|_| analysis.is_overspent()).map(|first| Skipped {
        reason: SkipReason::Limit,
        detail: format!(
            "this root's findings have more consequences than the limit of {}; the rest were not followed",
            limits::CONSEQUENCES
        ),
        span: first.header(),
    });
    RootReport { findings, skipped: Vec::from_iter(cut_short), imported: checks::foreign_import::unique_ids(model) }
}

fn note_failing_plan(finding: &mut Finding, keys: &PendingKeys) {
    const START: &str = "Such a plan then fails";
    if !finding.notes.iter().any(|note| note.starts_with(START)) {
        let (name, block) = (&keys.written.name, keys.block.labels.join("."));
        finding.notes.push(format!("{START}, because `{name}` of {block} cannot be known."));
        finding.relate(Label::new(keys.written.name_span, "then unknown, which fails the plan"));
    }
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
