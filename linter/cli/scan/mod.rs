//! One run: from a selection to a report. `check`, the language server and the other commands all go through it.

pub mod inputs;
pub mod selection;
pub mod suppression;

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tfsettle_engine::installed::{Located, RemoteModules};
use tfsettle_engine::model::Assignment;
use tfsettle_engine::module::{Module, ModuleSource};
use tfsettle_engine::module_graph::ModuleGraph;
use tfsettle_engine::syntax::SyntaxError;
use tfsettle_engine::version::Constraint;
use tfsettle_engine::{Context, FileId, Root, SkipReason, Skipped, Span, Storage, Workspace};
use tfsettle_rules::catalog::Catalog;
use tfsettle_rules::{Finding, ProviderFacts, RootReport};

use crate::report::Report;
use selection::Selection;
use suppression::Suppressions;

pub struct Scan<'s> {
    pub workspace: &'s Workspace,
    pub selection: &'s Selection,
    /// The inputs that every root gets.
    pub common: &'s Root,
    pub catalog: &'s Catalog,
}

/// What is kept of one folder once its models are gone.
#[derive(Default)]
struct Analysed {
    folder: PathBuf,
    report: RootReport,
    skipped: Vec<Skipped>,
    secrets: Vec<Span>,
    modules: BTreeSet<PathBuf>,
}

struct NoRemote;

impl RemoteModules for NoRemote {
    fn locate(&self, _: &ModuleSource, _: &Constraint) -> Option<Located> {
        None
    }
}

impl<'s> Scan<'s> {
    pub fn run(&self) -> Report<'s> {
        let graph = self.selection.load(self.workspace);
        let is_wanted = |module: &&Arc<Module>| {
            !module.files.is_empty()
                && graph.reached_from(&module.folder).iter().any(|inner| self.selection.touches(self.workspace, inner))
        };
        let is_root = |module: &&Arc<Module>| {
            module.backend.is_some()
                || !(graph.is_called(&module.folder) || self.selection.is_in_modules(&module.folder))
        };
        let (roots, mut libraries): (Vec<_>, Vec<_>) = graph.modules().filter(is_wanted).partition(is_root);
        let mut analysed: Vec<Analysed> =
            roots.par_iter().with_max_len(1).map(|root| self.analyse(&root.folder, false)).collect();

        // What no root instantiates is analysed alone, callers first.
        loop {
            let instantiated: FxHashSet<&Path> =
                analysed.iter().flat_map(|one| &one.modules).map(PathBuf::as_path).collect();
            libraries.retain(|module| !instantiated.contains(module.folder.as_path()));
            let waiting: FxHashSet<&Path> = libraries.iter().map(|module| module.folder.as_path()).collect();
            let called = graph.calls().filter(|(caller, _)| waiting.contains(caller.folder.as_path()));
            let called: FxHashSet<&Path> = called.map(|(_, callee)| callee.folder.as_path()).collect();
            let mut next: Vec<_> =
                libraries.extract_if(.., |module| !called.contains(module.folder.as_path())).collect();
            // In a cycle of calls, any module will do.
            next.extend(next.is_empty().then(|| libraries.pop()).flatten());
            if next.is_empty() {
                return self.gather(&graph, analysed);
            }
            analysed.par_extend(next.par_iter().with_max_len(1).map(|library| self.analyse(&library.folder, true)));
        }
    }

    fn analyse(&self, folder: &Path, is_library: bool) -> Analysed {
        let root = Root { folder: folder.to_owned(), is_library, ..self.common.clone() };
        let evaluate = || {
            let storage = Storage::default();
            let context = Context { workspace: self.workspace, facts: &ProviderFacts, remote: &NoRemote };
            let model = tfsettle_engine::evaluate(context, &root, &storage);
            let modules: FxHashSet<&PathBuf> =
                model.modules.iter().filter_map(|one| Some(&one.module?.folder)).collect();
            let report = tfsettle_rules::analyse(&model, self.catalog);
            let modules = modules.into_iter().cloned().collect();
            Analysed { folder: folder.to_owned(), report, modules, skipped: model.skipped, secrets: model.secrets }
        };
        panic::catch_unwind(AssertUnwindSafe(evaluate)).unwrap_or_else(|_| {
            let span = Span::new(self.workspace.module(folder).files[0], 0..0);
            let detail = "this root was not checked, because of a bug in tfsettle; please report it".to_owned();
            Analysed {
                folder: folder.to_owned(),
                skipped: vec![Skipped { reason: SkipReason::InternalError, detail, span }],
                ..Analysed::default()
            }
        })
    }

    fn gather(&self, graph: &ModuleGraph, mut analysed: Vec<Analysed>) -> Report<'s> {
        analysed.sort_by(|a, b| a.folder.cmp(&b.folder));
        let is_selected = |span: Span| self.selection.contains(&self.workspace.source(span.file).path);
        let mut report = Report::new(self.workspace);
        let mut findings = tfsettle_rules::compare_roots(analysed.iter().map(|one| &one.report));
        findings.retain(|finding| finding.labels().any(|label| is_selected(label.span)));

        let (mut read, mut wanted_whole) = (BTreeSet::new(), FxHashSet::default());
        report.roots = analysed.len();
        for one in analysed {
            let takes_all = self.selection.takes_all_of(&one.folder, &graph.reached_from(&one.folder));
            let is_wanted = |finding: &Finding| takes_all || finding.labels().any(|label| is_selected(label.span));
            findings.extend(one.report.findings.into_iter().filter(is_wanted));
            report.skipped.extend(
                one.skipped.into_iter().filter(|skip| {
                    takes_all || skip.reason != SkipReason::ModuleNotInstalled || is_selected(skip.span)
                }),
            );
            report.secrets.extend(one.secrets);
            wanted_whole.extend(one.modules.iter().filter(|_| takes_all).cloned());
            read.extend(one.modules);
        }

        let mut errors: Vec<SyntaxError> = Vec::new();
        let mut files = FxHashSet::<FileId>::default();
        for module in read
            .iter()
            .chain(&self.selection.folders)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|folder| self.workspace.module(folder))
        {
            errors.extend(
                module
                    .errors
                    .iter()
                    .filter(|error| wanted_whole.contains(&module.folder) || is_selected(error.span))
                    .cloned(),
            );
            report.skipped.extend(module.skipped.iter().cloned());
            files.extend(&module.files);
        }
        for assignment in &self.common.variables {
            if let Assignment::File(document) = assignment {
                errors.extend(document.errors.iter().cloned());
            }
        }
        for error in errors {
            match error.is_limit {
                true => report.skipped.push(Skipped {
                    reason: SkipReason::Limit,
                    detail: format!("{}, which is the limit", error.message),
                    span: error.span,
                }),
                false => findings.push(tfsettle_rules::syntax_finding(&error)),
            }
        }
        let unreadable = self.selection.unreadable.iter();
        report.skipped.extend(
            unreadable.map(|(path, error)| self.workspace.unreadable(path, &std::io::Error::from(error.kind()).into())),
        );
        report.files = files.len();

        let mut suppressions = Suppressions::default();
        let (silenced, kept): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| suppressions.silences(self.workspace, finding));
        report.suppressed = tfsettle_rules::merge(silenced).len();
        report.findings = tfsettle_rules::merge(kept);
        report.sort();
        report
    }
}
