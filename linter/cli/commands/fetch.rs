//! `tfsettle fetch`, the only command that uses the network.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use rayon::prelude::*;
use tfsettle_engine::Workspace;
use tfsettle_engine::module::ModuleSource;
use tfsettle_engine::module_graph;

use crate::arguments::Fetch;
use crate::config::Configuration;
use crate::remote::cache::Cache;
use crate::remote::registry::Client;
use crate::remote::{Fault, archive, git};
use crate::scan::selection::Selection;
use crate::terminal::{self, counted};
use crate::{Failure, Outcome};

/// Downloads mostly wait, so there are more of them than cores.
const DOWNLOADS_AT_ONCE: usize = 8;

/// A source as it is written, and its version constraint.
type Call = (String, String);

struct Fetcher {
    cache: Cache,
    client: Client,
    refreshes: bool,
    progress: ProgressBar,
}

pub fn run(arguments: &Fetch) -> Result<Outcome, Failure> {
    let (selection, configuration) = (Selection::new(&arguments.paths)?, Configuration::default());
    let mut workspace = Workspace::default();
    selection.workspaces.iter().for_each(|top| workspace.allow(top.clone()));
    let fetcher = Fetcher {
        cache: Cache::of_user(),
        client: Client::new(),
        refreshes: arguments.refresh,
        progress: terminal::progress("Fetching"),
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(DOWNLOADS_AT_ONCE)
        .build()
        .map_err(|error| Failure::new(format!("cannot start threads: {error}")))?;

    let (mut seen, mut faults, mut downloaded) = (BTreeSet::<Call>::new(), Vec::new(), 0);
    let mut folders = selection.included(&configuration)?;
    // Each round follows the calls in what the last one brought.
    while !folders.is_empty() {
        let mut by_package: BTreeMap<PathBuf, Vec<Call>> = BTreeMap::new();
        for module in Selection::graph_of(&workspace, &configuration, std::mem::take(&mut folders)).modules() {
            for call in module_graph::sources(&workspace, module) {
                let source = ModuleSource::parse(&call.0);
                if !matches!(source, ModuleSource::Local(_))
                    && configuration.checkout(&module.folder, &source).is_none()
                    && seen.insert(call.clone())
                {
                    let home = fetcher
                        .cache
                        .home_of(&source)
                        .ok_or(Failure::new("there is no cache folder").help("set XDG_CACHE_HOME"))?;
                    by_package.entry(home).or_default().push(call);
                }
            }
        }
        fetcher.progress.inc_length(by_package.len() as u64);
        let results: Vec<_> =
            pool.install(|| by_package.par_iter().map(|(home, calls)| fetcher.package(home, calls)).collect());
        for ((written, _), result) in by_package.values().flatten().zip(results.into_iter().flatten()) {
            match result {
                Ok((folder, is_new)) => {
                    downloaded += usize::from(is_new);
                    folders.insert(folder);
                }
                Err(fault) => faults.push(format!("cannot fetch {}: {fault}", ModuleSource::redact(written))),
            }
        }
    }
    fetcher.progress.finish_and_clear();
    faults.iter().for_each(|fault| Failure::new(fault).print());
    terminal::print(&format!(
        "Downloaded {}; {} of {} are in the cache.\n",
        counted(downloaded, "package"),
        seen.len() - faults.len(),
        counted(seen.len(), "source")
    ))?;
    if faults.is_empty() {
        Ok(Outcome::Clean)
    } else {
        Err(Failure::new(format!("{} could not be fetched", counted(faults.len(), "source"))))
    }
}

impl Fetcher {
    /// For each call to one package: its module's folder, and whether that took a download.
    fn package(&self, home: &Path, calls: &[Call]) -> Vec<Result<(PathBuf, bool), String>> {
        let (mut listing, mut attempts) = (None, BTreeMap::<PathBuf, Result<(), String>>::new());
        let mut fetch = |(written, constraint): &Call| -> Result<(PathBuf, bool), Fault> {
            let (source, versions) = (ModuleSource::parse(written), constraint.parse()?);
            if source.subfolder().split('/').any(|part| part == "..") {
                return Err("its subfolder leaves the package".into());
            }
            if let Some(located) = self.cache.search(&source, &versions).filter(|_| !self.refreshes) {
                return Ok((located.folder, false));
            }
            let mut is_new = false;
            let mut store_once =
                |entry: PathBuf, address: &dyn Fn() -> Result<String, Fault>, keeps_subfolder: bool| {
                    let store = |entry: &PathBuf| {
                        is_new = self.refreshes || !entry.exists();
                        let stored = is_new
                            .then(|| Cache::store(entry, |folder| self.download(&address()?, folder, keeps_subfolder)));
                        stored.unwrap_or(Ok(())).map_err(|fault| fault.to_string())
                    };
                    attempts.entry(entry).or_insert_with_key(store).clone()
                };
            match &source {
                ModuleSource::Registry { host, package, .. } => {
                    let package = listing
                        .get_or_insert_with(|| self.client.package(host, package))
                        .as_ref()
                        .map_err(ToString::to_string)?;
                    let (version, spelled) = package.newest(constraint)?;
                    store_once(home.join(version.to_string()), &|| self.client.location(package, spelled), true)?;
                }
                _ => store_once(home.to_owned(), &|| Ok(written.clone()), false)?,
            }
            Ok((self.cache.search(&source, &versions).ok_or("the package has no such folder")?.folder, is_new))
        };
        let results = calls.iter().map(|call| fetch(call).map_err(|fault| fault.to_string())).collect();
        self.progress.inc(1);
        results
    }

    /// Returns where the package starts. A git source's own subfolder is not part of its entry.
    fn download(&self, address: &str, folder: &Path, keeps_subfolder: bool) -> Result<String, Fault> {
        match ModuleSource::parse(address) {
            ModuleSource::Git { url, revision, subfolder } => {
                git::download(&url, revision.as_deref(), folder)?;
                Ok(if keeps_subfolder { subfolder } else { String::new() })
            }
            _ => archive::download(&self.client, address, folder),
        }
    }
}
