//! What the paths on the command line ask for. They select what to report on, not what to read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tfsettle_engine::Workspace;
use tfsettle_engine::discover::{self, Discovered};
use tfsettle_engine::installed::LOCK_FILE;
use tfsettle_engine::module::Module;
use tfsettle_engine::module_graph::{self, ModuleGraph};

use crate::Failure;

pub const CONFIGURATION_FILE: &str = ".tfsettle.toml";

#[derive(Default)]
pub struct Selection {
    /// Each folder or file, with no links in its path.
    paths: BTreeSet<PathBuf>,
    /// The folders that hold Terraform and are selected, or hold a selected file.
    pub folders: BTreeSet<PathBuf>,
    /// Folders whose findings are all wanted, because a file that feeds the whole root is selected.
    whole: BTreeSet<PathBuf>,
    pub workspaces: BTreeSet<PathBuf>,
    pub unreadable: Vec<(PathBuf, std::io::Error)>,
}

/// The nearest enclosing folder with a configuration file or a repository, and otherwise `folder`.
pub fn workspace_of(folder: &Path) -> &Path {
    folder
        .ancestors()
        .find(|outer| outer.join(CONFIGURATION_FILE).is_file() || outer.join(".git").exists())
        .unwrap_or(folder)
}

impl Selection {
    pub fn new(written: &[PathBuf]) -> Result<Selection, Failure> {
        let mut selection = Selection::default();
        for path in written {
            let metadata = path.symlink_metadata().map_err(Failure::at("read", path))?;
            if metadata.is_dir() || path.is_dir() {
                if !selection.add_folder(dunce::canonicalize(path).map_err(Failure::at("read", path))?) {
                    return Err(Failure::new(format!("there are no Terraform files in {}", path.display())));
                }
            } else {
                selection.add_file(path, false);
            }
        }
        Ok(selection)
    }

    /// Says whether there is any Terraform in it.
    pub fn add_folder(&mut self, folder: PathBuf) -> bool {
        let mut found = Discovered::default();
        discover::discover(&folder, workspace_of(&folder), &mut found);
        let has_terraform = !found.folders.is_empty();
        self.unreadable.append(&mut found.unreadable);
        self.folders.extend(found.folders.into_keys());
        self.workspaces.insert(workspace_of(&folder).to_owned());
        self.paths.insert(folder);
        has_terraform
    }

    /// The file need not exist. With `selects_roots`, everything in the roots that reach it is reported.
    pub fn add_file(&mut self, written: &Path, selects_roots: bool) {
        let Ok(path) = std::path::absolute(written) else { return };
        let Some(nearest) = path.ancestors().skip(1).find_map(|outer| dunce::canonicalize(outer).ok()) else { return };
        let (name, workspace) = (path.file_name().unwrap_or_default(), workspace_of(&nearest));
        // Templates, data and variable files often sit in a subfolder of the module that reads them.
        let is_source = discover::is_terraform(&name.to_string_lossy());
        let mut outward = nearest.ancestors().take_while(|outer| outer.starts_with(workspace));
        let Some(folder) = outward.find(|outer| is_source || discover::has_terraform(outer)) else { return };
        if selects_roots || name == LOCK_FILE || name.to_string_lossy().contains(".tfvars") {
            self.whole.insert(folder.to_owned());
        }
        self.folders.insert(folder.to_owned());
        self.workspaces.insert(workspace.to_owned());
        self.paths.extend(dunce::canonicalize(&path).ok().filter(|real| real.starts_with(workspace)));
        self.paths.insert(nearest.join(name));
    }

    pub fn contains(&self, path: &Path) -> bool {
        path.ancestors().any(|outer| self.paths.contains(outer))
    }

    /// Whether every finding of the root that has these modules is wanted.
    pub fn takes_all_of(&self, root: &Path, reached: &[&std::sync::Arc<Module>]) -> bool {
        self.contains(root) || reached.iter().any(|module| self.whole.contains(&module.folder))
    }

    pub fn touches(&self, workspace: &Workspace, module: &Module) -> bool {
        self.folders.contains(&module.folder)
            || module.files.iter().any(|&file| self.contains(&workspace.source(file).path))
    }

    /// Loads what is selected, what calls it, and what those call.
    pub fn load(&self, workspace: &Workspace) -> ModuleGraph {
        let mut folders = self.folders.clone();
        for top in self.workspaces.iter().filter(|top| !self.contains(top)) {
            // A folder with a backend is a root, so the search for its callers can be spared.
            let may_be_called =
                |folder: &&PathBuf| folder.starts_with(top) && workspace.module(folder).backend.is_none();
            let targets: BTreeSet<PathBuf> = self.folders.iter().filter(may_be_called).cloned().collect();
            if !targets.is_empty() {
                let mut all = Discovered::default();
                discover::discover(top, top, &mut all);
                folders.extend(module_graph::possible_callers(workspace, &all, &targets));
            }
        }
        ModuleGraph::load(workspace, folders)
    }

    /// Whether a folder sits under one named `modules`, within its workspace.
    pub fn is_in_modules(&self, folder: &Path) -> bool {
        let inside = self.workspaces.iter().rev().find_map(|top| folder.strip_prefix(top).ok());
        inside.and_then(Path::parent).is_some_and(|above| above.iter().any(|name| name == "modules"))
    }
}
