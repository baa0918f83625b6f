//! Variables from the command line and the environment.

use std::path::Path;

use tfsettle_engine::model::Assignment;
use tfsettle_engine::{Root, Workspace};

use crate::Failure;
use crate::arguments::Inputs;

/// The inputs that every root of this run gets.
pub fn common_root(workspace: &Workspace, inputs: &Inputs) -> Result<Root, Failure> {
    let text =
        |origin: String, assignment: String| Assignment::Text(workspace.register(Path::new(&origin), assignment));
    let from_environment = std::env::vars_os().filter_map(|(name, value)| {
        let name = name.to_str()?;
        Some(text(format!("<{name}>"), format!("{}={}", name.strip_prefix("TF_VAR_")?, value.to_str()?)))
    });

    // The parser keeps each flag's values in order, but not the order between the two flags.
    let flags = std::env::args_os().filter_map(|word| match word.to_str()?.split('=').next()? {
        "--var" => Some(true),
        "--var-file" => Some(false),
        _ => None,
    });
    let (mut texts, mut files, mut variables) = (inputs.variables.iter(), inputs.variable_files.iter(), Vec::new());
    for is_text in flags {
        if is_text && let Some(assignment) = texts.next() {
            if !assignment.contains('=') {
                return Err(Failure::new(format!("`--var {assignment}` has no value")).help("write `--var NAME=VALUE`"));
            }
            variables.push(text(format!("<--var {}>", variables.len()), assignment.clone()));
        } else if !is_text && let Some(path) = files.next() {
            variables.push(variable_file(workspace, path)?);
        }
    }
    let workspace_name = inputs.workspace.clone().filter(|name| !name.is_empty());
    Ok(Root { workspace_name, environment_variables: from_environment.collect(), variables, ..Root::default() })
}

pub fn variable_file(workspace: &Workspace, path: &Path) -> Result<Assignment, Failure> {
    let real = dunce::canonicalize(path).map_err(Failure::at("read", path))?;
    let source = workspace.read(&real).map_err(Failure::at("read", path))?;
    Ok(Assignment::File(workspace.document(&source)))
}
