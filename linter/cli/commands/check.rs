//! `tfsettle check`

use std::path::{Path, PathBuf};

use tfsettle_engine::Workspace;
use tfsettle_rules::Severity;

use crate::arguments::Check;
use crate::config::{self, Configuration};
use crate::remote::cache::Cache;
use crate::report::{Format, Report, View};
use crate::scan::selection::Selection;
use crate::scan::{Scan, inputs};
use crate::terminal::{self, counted};
use crate::{Failure, Outcome, baseline, changed};

pub fn run(arguments: &Check) -> Result<Outcome, Failure> {
    if arguments.format.iter().filter(|output| output.file.is_none()).count() > 1 {
        return Err(Failure::new("only one report can go to standard output")
            .help("send the others to files: `--format sarif=tfsettle.sarif`"));
    }
    let rows = arguments.catalog.iter().map(|path| config::read_rows(path)).collect::<Result<Vec<_>, _>>()?;
    let (configuration, cache) = (Configuration::new(rows.concat()), Cache::of_user());
    let mut selection = select(arguments)?;
    selection.add_users_of_variable_files(&configuration)?;
    // The process ends with this command, so freeing every tree would only cost time.
    let workspace: &mut Workspace = Box::leak(Box::default());
    selection.workspaces.iter().for_each(|top| workspace.allow(top.clone()));
    let common = inputs::common_root(workspace, &arguments.inputs)?;
    let scan = Scan { workspace, selection: &selection, configuration: &configuration, cache: &cache, common: &common };
    let mut report = scan.run(&terminal::progress("Checking"))?;

    let fails_on = arguments.fail_on.severity();
    // What fails the run is shown, unless the user says otherwise.
    let min_severity =
        arguments.min_severity.map(Into::into).or(fails_on.filter(|&severity| severity == Severity::Hint));
    if let Some(path) = &arguments.write_baseline {
        let written = baseline::write(path, &report, &selection, min_severity.unwrap_or(Severity::Warning))?;
        eprintln!("Wrote {} to {}.", counted(written, "finding"), terminal::printable(&path.display().to_string()));
    }
    if let Some(path) = baseline_path(arguments, &selection, &configuration)? {
        baseline::apply(&path, &mut report)?;
    }
    write_reports(arguments, &report, min_severity)?;
    let fails = report.findings.iter().any(|finding| fails_on.is_some_and(|least| finding.severity >= least));
    Ok(if fails { Outcome::Found } else { Outcome::Clean })
}

fn select(arguments: &Check) -> Result<Selection, Failure> {
    let changed = match &arguments.changed_since {
        Some(revision) => arguments
            .paths
            .iter()
            .map(|path| changed::files_since(revision, path))
            .collect::<Result<Vec<_>, _>>()?
            .concat(),
        None if arguments.changed => arguments.paths.clone(),
        None => return Selection::new(&arguments.paths),
    };
    Ok(Selection::of_changes(&changed))
}

fn baseline_path(
    arguments: &Check,
    selection: &Selection,
    configuration: &Configuration,
) -> Result<Option<PathBuf>, Failure> {
    let settings = selection.folders.first().map(|folder| configuration.of(folder)).transpose()?;
    let configured = settings.as_ref().and_then(|settings| settings.baseline()).filter(|_| !arguments.no_baseline);
    Ok(arguments.write_baseline.as_deref().or(arguments.baseline.as_deref()).or(configured).map(Path::to_owned))
}

fn write_reports(arguments: &Check, report: &Report, min_severity: Option<Severity>) -> Result<(), Failure> {
    let view = View { min_severity, has_color: false };
    for (format, path) in arguments.format.iter().filter_map(|output| Some((output.format, output.file.as_ref()?))) {
        std::fs::write(path, report.render(format, view)).map_err(Failure::at("write", path))?;
    }
    let format =
        arguments.format.iter().find(|output| output.file.is_none()).map_or(Format::Text, |output| output.format);
    match format {
        Format::Text | Format::Concise if arguments.statistics => terminal::print(&report.statistics(view)),
        _ => {
            // Standard output must stay valid in its format.
            if arguments.statistics {
                eprint!("{}", report.statistics(view));
            }
            terminal::print(&report.render(format, View { has_color: terminal::has_color(), ..view }))
        }
    }
}
