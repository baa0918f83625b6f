//! `tfsettle check`

use std::io::IsTerminal;

use tfsettle_engine::Workspace;
use tfsettle_rules::{Fix, Severity};

use crate::arguments::Check;
use crate::config::{self, Configuration};
use crate::fixing::{self, Fixer};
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
    let fails_on = arguments.fail_on.severity();
    // What fails the run is shown, unless the user says otherwise.
    let min_severity =
        arguments.min_severity.map(Into::into).or(fails_on.filter(|&severity| severity == Severity::Hint));
    let accepted = match &arguments.baseline {
        None if !arguments.no_baseline && arguments.write_baseline.is_none() => {
            selection.configured_baseline(&configuration)?
        }
        given => given.clone(),
    };

    let (mut fixer, mut rounds_left) =
        (Fixer::default(), if arguments.fix || arguments.diff { fixing::MAX_ROUNDS } else { 0 });
    let mut report = loop {
        let scan =
            Scan { workspace, selection: &selection, configuration: &configuration, cache: &cache, common: &common };
        let mut report = scan.run(&terminal::progress("Checking"))?;
        accepted.iter().try_for_each(|path| baseline::apply(path, &mut report))?;
        let accepts = |fix: &Fix| {
            (fix.check.is_none() || arguments.unsafe_fixes)
                && fixing::is_editable(workspace, fix, selection.workspaces.iter())
        };
        let changed = if rounds_left > 0 {
            fixer.round(&report, View { min_severity, has_color: false }, accepts)
        } else {
            Vec::new()
        };
        if changed.is_empty() {
            break report;
        }
        rounds_left -= 1;
        changed.into_iter().for_each(|(path, text)| workspace.set_buffer(&path, Some(text)));
    };
    if arguments.diff {
        terminal::print(&fixer.diff(&report, std::io::stdout().is_terminal())?)?;
        fixer.applied.iter().for_each(|fix| eprintln!("Would fix {fix}"));
        return Ok(if fixer.applied.is_empty() { Outcome::Clean } else { Outcome::Found });
    }
    fixer.write()?;
    fixer.applied.iter().for_each(|fix| eprintln!("Fixed {fix}"));
    if let Some(path) = &arguments.write_baseline {
        let written = baseline::write(path, &report, &selection, min_severity.unwrap_or(Severity::Warning))?;
        eprintln!("Wrote {} to {}.", counted(written, "finding"), terminal::printable(&path.display().to_string()));
        baseline::apply(path, &mut report)?;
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
