//! `tfsettle triage`

use std::io::Read;
use std::path::Path;

use tfsettle_engine::{Root, Workspace};

use crate::arguments::Triage as Arguments;
use crate::config::Configuration;
use crate::remote::cache::Cache;
use crate::report::Report;
use crate::scan::selection::{Selection, workspace_of};
use crate::scan::{Scan, inputs};
use crate::triage::kinds::Judge;
use crate::triage::plan::Plan;
use crate::triage::render::Triage;
use crate::triage::source::Source;
use crate::{Failure, Outcome, terminal, triage};

pub fn run(arguments: &Arguments) -> Result<Outcome, Failure> {
    let first = read_plan(&arguments.plan)?;
    let second = arguments.later_plan.as_deref().map(read_plan).transpose()?;
    let (plan, earlier) = second.as_ref().map_or((&first, None), |second| (second, Some(&first)));

    let folder = dunce::canonicalize(&arguments.dir).map_err(Failure::at("read", &arguments.dir))?;
    let (mut workspace, configuration, cache) = (Workspace::default(), Configuration::default(), Cache::of_user());
    workspace.allow(workspace_of(&folder).to_owned());
    let (common, settings) = (inputs::common_root(&workspace, &arguments.inputs)?, configuration.of(&folder)?);
    let scan = Scan {
        workspace: &workspace,
        selection: &Selection::default(),
        configuration: &configuration,
        cache: &cache,
        common: &common,
    };
    let mut roots = scan.roots(&folder, false, &settings);
    // The plan does not say which of several environments it is for.
    let root = if roots.len() == 1 { roots.remove(0).1 } else { Root { folder, ..common.clone() } };

    scan.with_model(&root, &settings, |model| {
        let source = Source::new(model, tfsettle_rules::analyse(model, &settings.catalog).findings);
        let has_source =
            plan.changes.iter().chain(&plan.drift).chain(&plan.outputs).any(|change| source.knows(&change.address));
        let judge = Judge { plan, catalog: &settings.catalog, source: has_source.then_some(&source) };
        let mut report = Report::new(&workspace);
        report.secrets.clone_from(&model.secrets);
        let triage = Triage { plan, earlier, causes: triage::causes(&judge, earlier), report: &report, has_source };
        terminal::print(&triage.render(arguments.format, terminal::has_color()))?;
        Ok(if triage.causes.iter().any(|cause| cause.is_recurring) { Outcome::Found } else { Outcome::Clean })
    })
}

fn read_plan(path: &Path) -> Result<Plan, Failure> {
    let mut bytes = Vec::new();
    let read = if path == "-" {
        std::io::stdin().read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.map_err(Failure::at("read", path))?;
    triage::read(&bytes).map_err(Failure::at("triage", if path == "-" { Path::new("standard input") } else { path }))
}
