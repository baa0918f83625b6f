//! What the server knows, and how it brings that up to date.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use tfsettle_engine::Workspace;
use tfsettle_rules::Finding;

use super::entries::{Entries, Entry};
use super::positions::Client;
use crate::config::{CONFIGURATION_FILE, Configuration};
use crate::remote::cache::Cache;
use crate::scan::selection::{Selection, workspace_of};
use crate::scan::{Scan, inputs};
use crate::{Failure, baseline, fixing};

pub struct State {
    pub client: Client,
    pub entries: Entries,
    workspace: Workspace,
    configuration: Configuration,
    cache: Cache,
    /// Files and folders whose roots must be analysed again.
    changed: BTreeSet<PathBuf>,
    /// The folders that were last selected, and those that they led to. Searching for callers is too slow for each key.
    last_search: Option<(BTreeSet<PathBuf>, Vec<PathBuf>)>,
}

impl State {
    pub fn new(client: Client) -> State {
        let (workspace, configuration, cache) = (Workspace::default(), Configuration::default(), Cache::of_user());
        State {
            client,
            entries: Entries::default(),
            workspace,
            configuration,
            cache,
            changed: BTreeSet::new(),
            last_search: None,
        }
    }

    pub fn buffer_changed(&mut self, path: &Path) {
        self.workspace.set_buffer(path, self.client.open.get(path).map(|document| document.text.clone()));
        self.changed.insert(path.to_owned());
    }

    /// Forgets all that was read. Not every client reports changes on disk, so this also follows each open and save.
    pub fn disk_changed(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        (self.workspace, self.configuration, self.cache, self.last_search) =
            (Workspace::default(), Configuration::default(), Cache::of_user(), None);
        for (path, document) in &self.client.open {
            self.workspace.set_buffer(path, Some(document.text.clone()));
        }
        // What the client has been shown is kept current, and nothing else is analysed.
        let shown = self.entries.folders();
        let is_near =
            |path: &PathBuf| self.client.open.keys().chain(&shown).any(|known| known.starts_with(workspace_of(path)));
        let (settings, files): (Vec<_>, Vec<_>) =
            paths.into_iter().filter(is_near).partition(|path| path.ends_with(CONFIGURATION_FILE));
        self.changed.extend(files.into_iter().chain(self.client.open.keys().cloned()));
        self.changed.extend(shown.iter().filter(|_| !settings.is_empty()).map(|folder| folder.join("main.tf")));
    }

    pub fn refresh(&mut self) -> Result<(), Failure> {
        if self.changed.is_empty() {
            return Ok(());
        }
        let changed = Vec::from_iter(std::mem::take(&mut self.changed));
        let bug =
            |_| Err(Failure::new("the last change was not checked, because of a bug in tfsettle; please report it"));
        panic::catch_unwind(AssertUnwindSafe(|| self.analyse(&changed))).unwrap_or_else(bug)
    }

    fn analyse(&mut self, changed: &[PathBuf]) -> Result<(), Failure> {
        let mut selection = Selection::of_changes(changed);
        selection.add_unsaved(changed.iter().filter(|path| self.client.open.contains_key(*path)));
        selection.add_users_of_variable_files(&self.configuration)?;
        selection.workspaces.iter().for_each(|top| self.workspace.allow(top.clone()));
        let graph = match self.last_search.take().filter(|(selected, _)| *selected == selection.folders) {
            Some((_, folders)) => Selection::graph_of(&self.workspace, &self.configuration, folders),
            None => selection.load(&self.workspace, &self.configuration)?,
        };
        self.last_search =
            Some((selection.folders.clone(), graph.modules().map(|module| module.folder.clone()).collect()));
        // Suppressions are judged in selected files only, and every file of these folders gets its entries replaced.
        selection.add_files_of(&self.workspace, &graph);

        let common = inputs::common_root(&self.workspace, &Default::default())?;
        let scan = Scan {
            workspace: &self.workspace,
            selection: &selection,
            configuration: &self.configuration,
            cache: &self.cache,
            common: &common,
        };
        let mut report = scan.run_on(&graph, &ProgressBar::hidden())?;
        if let Some(path) = selection.configured_baseline(&self.configuration)? {
            baseline::apply(&path, &mut report)?;
        }
        let tops = selection.workspaces.iter().chain(self.client.folders()).collect::<Vec<_>>();
        let entry = |finding: &Finding| {
            let fix =
                finding.fix.as_ref().filter(|fix| fixing::is_editable(&self.workspace, fix, tops.iter().copied()));
            Entry::new(&self.client, &report, finding, fix)
        };
        let new = report.findings.iter().map(entry).collect();
        let gone = changed
            .iter()
            .filter_map(|path| path.parent())
            .filter(|folder| !tfsettle_engine::discover::has_terraform(folder));
        let folders =
            report.analysed.iter().chain(&selection.folders).cloned().chain(gone.map(Path::to_owned)).collect();
        self.entries.replace(&folders, new, |path| self.client.open.contains_key(path));
        Ok(())
    }
}
