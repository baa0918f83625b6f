//! `tfsettle check`

use tfsettle_engine::Workspace;
use tfsettle_rules::catalog::Catalog;

use crate::arguments::Check;
use crate::report::View;
use crate::scan::selection::Selection;
use crate::scan::{Scan, inputs};
use crate::{Failure, Outcome, terminal};

pub fn run(arguments: &Check) -> Result<Outcome, Failure> {
    let selection = Selection::new(&arguments.paths)?;
    // The process ends with this command, so freeing every tree would only cost time.
    let workspace: &mut Workspace = Box::leak(Box::default());
    selection.workspaces.iter().for_each(|top| workspace.allow(top.clone()));
    let common = inputs::common_root(workspace, &arguments.inputs)?;
    let catalog = Catalog {
        own: arguments
            .catalog
            .iter()
            .map(|path| super::verify::read_rows(path))
            .collect::<Result<Vec<_>, _>>()?
            .concat(),
    };
    let report = Scan { workspace, selection: &selection, common: &common, catalog: &catalog }.run();

    let fails_on = arguments.fail_on.severity();
    // What fails the run is always shown.
    let min_severity = arguments
        .min_severity
        .map(Into::into)
        .or(fails_on.filter(|&severity| severity == tfsettle_rules::Severity::Hint));
    terminal::print(&report.render(arguments.format, View { min_severity, has_color: terminal::has_color() }))?;
    let fails = report.findings.iter().any(|finding| fails_on.is_some_and(|least| finding.severity >= least));
    Ok(if fails { Outcome::Found } else { Outcome::Clean })
}
