//! From what each root gave to one report: selection, suppression, configured severities, and merging.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tfsettle_engine::module_graph::ModuleGraph;
use tfsettle_engine::syntax::SyntaxError;
use tfsettle_engine::{FileId, SkipReason, Skipped, Span};
use tfsettle_rules::Finding;

use super::Scan;
use super::root::Analysed;
use super::suppression::{Suppressions, may_have_suppressions};
use crate::Failure;
use crate::report::Report;

#[derive(Default)]
struct Gathered {
    /// Each with whether the selection asks for it.
    findings: Vec<(Finding, bool)>,
    errors: Vec<SyntaxError>,
    /// The modules that were read.
    folders: BTreeSet<PathBuf>,
    /// Those of roots whose findings are all wanted.
    wanted: FxHashSet<PathBuf>,
    /// Those of roots that were not analysed in full.
    doubtful: FxHashSet<PathBuf>,
}

impl<'s> Scan<'s> {
    fn is_selected(&self, span: Span) -> bool {
        self.selection.contains(&self.workspace.source(span.file).path)
    }

    pub(super) fn gather(&self, graph: &ModuleGraph, mut analysed: Vec<Analysed>) -> Result<Report<'s>, Failure> {
        analysed.sort_by(|a, b| a.folder.cmp(&b.folder));
        let (mut report, mut all) = (Report::new(self.workspace), Gathered::default());
        report.analysed = analysed.iter().map(|one| one.folder.clone()).collect();
        let touches_selection = |finding: &Finding| finding.labels().any(|label| self.is_selected(label.span));
        let across_roots = tfsettle_rules::compare_roots(analysed.iter().map(|one| &one.report));
        all.findings.extend(across_roots.iter().map(|finding| (finding.clone(), touches_selection(finding))));

        let mut calls = FxHashSet::default();
        for one in analysed {
            let is_input = |&file: &FileId| self.selection.feeds_whole_roots(&self.workspace.source(file).path);
            let takes_all = self.selection.takes_all_of(&one.folder, graph) || one.files.iter().any(is_input);
            for finding in one.report.findings {
                let is_wanted = takes_all || touches_selection(&finding);
                all.findings.push((finding, is_wanted));
            }
            let is_relevant = |skip: &Skipped| {
                takes_all || skip.reason != SkipReason::ModuleNotInstalled || self.is_selected(skip.span)
            };
            report.skipped.extend(one.skipped.into_iter().chain(one.report.skipped).filter(is_relevant));
            report.secrets.extend(one.secrets);
            calls.extend(one.calls);
            all.errors.extend(one.errors);
            all.wanted.extend(one.modules.iter().filter(|_| takes_all).cloned());
            all.doubtful.extend(one.modules.iter().filter(|_| one.is_incomplete).cloned());
            all.folders.extend(one.modules);
        }
        report.calls = calls.len();
        let files = self.add_module_faults(&mut all, &mut report)?;
        report.files = files.len();

        let mut suppressions = Suppressions::default();
        let (mut silenced, mut kept) = (Vec::new(), Vec::new());
        for (finding, is_wanted) in all.findings {
            let list = if suppressions.silences(self.workspace, &finding) { &mut silenced } else { &mut kept };
            list.extend(is_wanted.then_some(finding));
        }
        let sources = files.into_par_iter().map(|file| self.workspace.source(file));
        let commented = sources.filter(|source| may_have_suppressions(source) && self.selection.contains(&source.path));
        for source in commented.collect::<Vec<_>>() {
            let folder = source.path.parent().unwrap_or(Path::new(""));
            let is_doubtful = all.doubtful.contains(folder) || !all.folders.contains(folder);
            kept.extend(suppressions.unused(
                self.workspace,
                source.id,
                &self.configuration.of(folder)?.catalog,
                &report.skipped,
                is_doubtful,
            ));
        }
        report.suppressed = tfsettle_rules::merge(self.configured(silenced)?).len();
        report.findings = tfsettle_rules::merge(self.configured(kept)?);
        report.sort();
        Ok(report)
    }

    /// Adds syntax errors and unreadable files, and returns every file that was read.
    fn add_module_faults(&self, all: &mut Gathered, report: &mut Report) -> Result<FxHashSet<FileId>, Failure> {
        let mut files = FxHashSet::default();
        for module in
            all.folders.union(&self.selection.included(self.configuration)?).map(|folder| self.workspace.module(folder))
        {
            all.errors.extend(
                module
                    .errors
                    .iter()
                    .filter(|error| all.wanted.contains(&module.folder) || self.is_selected(error.span))
                    .cloned(),
            );
            report.skipped.extend(module.skipped.iter().cloned());
            files.extend(&module.files);
        }
        for error in all.errors.drain(..) {
            match error.is_limit {
                true => {
                    report.skipped.push(Skipped { reason: SkipReason::Limit, detail: error.message, span: error.span })
                }
                false => all.findings.push((tfsettle_rules::syntax_finding(&error), true)),
            }
        }
        let unreadable = self.selection.unreadable.iter();
        report.skipped.extend(
            unreadable.map(|(path, error)| self.workspace.unreadable(path, &std::io::Error::from(error.kind()).into())),
        );
        Ok(files)
    }

    /// Applies the settings of the folder that each finding points into.
    fn configured(&self, findings: Vec<Finding>) -> Result<Vec<Finding>, Failure> {
        let mut kept = Vec::new();
        for finding in findings {
            let source = self.workspace.source(finding.primary.span.file);
            let settings = self.configuration.of(source
                .path
                .parent()
                .filter(|folder| folder.is_absolute())
                .unwrap_or(Path::new("/")))?;
            let severity = settings.severity(&finding, &source.path).filter(|_| !settings.excludes(&source.path));
            kept.extend(severity.map(|severity| Finding { severity, ..finding }));
        }
        Ok(kept)
    }
}
