//! `check` and `triage` on text that is not on disk, for the fuzz targets.

use std::path::Path;

use indicatif::ProgressBar;
use tfsettle_engine::{Root, SkipReason, Workspace};
use tfsettle_rules::Severity;
use tfsettle_rules::catalog::Catalog;

use crate::config::Configuration;
use crate::fixing::Fixer;
use crate::remote::cache::Cache;
use crate::report::{Format, Report, View};
use crate::scan::Scan;
use crate::scan::selection::Selection;
use crate::triage::kinds::Judge;
use crate::triage::render::{self, Triage};

/// The text and JSON reports on `text`, as the `main.tf` of an empty `folder`. Its fixes are tried too.
pub fn check(folder: &Path, text: &str) -> [String; 2] {
    let (mut workspace, mut selection, path) = (Workspace::default(), Selection::default(), folder.join("main.tf"));
    workspace.set_buffer(&path, Some(text.to_owned()));
    selection.add_file(&path, true);
    selection.add_unsaved([&path].into_iter());
    let (configuration, cache, common) = (&Configuration::default(), &Cache::default(), &Root::default());
    let scan = Scan { workspace: &workspace, selection: &selection, configuration, cache, common };
    let report = scan.run(&ProgressBar::hidden()).expect("there is no configuration to be wrong");
    assert!(report.skipped.iter().all(|skip| skip.reason != SkipReason::InternalError));
    let view = View { min_severity: Some(Severity::Hint), has_color: false };
    Fixer::default().round(&report, view, |_| true);
    [Format::Text, Format::Json].map(|format| report.render(format, view))
}

/// The text and JSON reports on a plan without its source, if it is a plan.
pub fn triage(bytes: &[u8]) -> Option<[String; 2]> {
    let (plan, workspace) = (crate::triage::read(bytes).ok()?, Workspace::default());
    let judge = Judge { plan: &plan, catalog: &Catalog::default(), source: None };
    let (causes, report) = (crate::triage::causes(&judge, None), Report::new(&workspace));
    let triage = Triage { plan: &plan, earlier: None, causes, report: &report, has_source: false };
    Some([render::Format::Text, render::Format::Json].map(|format| triage.render(format, false)))
}
