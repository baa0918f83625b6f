//! The user's cache of modules. Entries are named by digests, so no source can choose a path.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use etcetera::BaseStrategy;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use tfsettle_engine::installed::Located;
use tfsettle_engine::module::ModuleSource;
use tfsettle_engine::version::{Constraint, Version};

use super::Fault;

/// An entry holds the download, and a file that says where in it the package starts.
const CONTENT: &str = "content";
const START: &str = "start";

#[derive(Default)]
pub struct Cache {
    folder: Option<PathBuf>,
    located: Mutex<FxHashMap<(ModuleSource, Constraint), Option<Located>>>,
}

impl Cache {
    pub fn of_user() -> Cache {
        let folder = etcetera::choose_base_strategy().ok().map(|folders| folders.cache_dir().join("tfsettle/modules"));
        Cache { folder, ..Cache::default() }
    }

    /// For a registry package this holds an entry for each version. For any other source it is the entry.
    pub fn home_of(&self, source: &ModuleSource) -> Option<PathBuf> {
        let identity = match source {
            ModuleSource::Registry { host, package, .. } => format!("registry {host} {package}"),
            ModuleSource::Git { url, revision, .. } => format!("git {url} {}", revision.as_deref().unwrap_or_default()),
            ModuleSource::Other(address) => format!("other {address}"),
            ModuleSource::Local(_) => return None,
        };
        Some(self.folder.as_ref()?.join(hex::encode(&Sha256::digest(identity)[..16])))
    }

    pub fn locate(&self, source: &ModuleSource, versions: &Constraint) -> Option<Located> {
        let mut located = self.located.lock().expect("never held across a panic");
        located.entry((source.clone(), versions.clone())).or_insert_with(|| self.search(source, versions)).clone()
    }

    pub fn search(&self, source: &ModuleSource, versions: &Constraint) -> Option<Located> {
        let (mut entry, mut version) = (self.home_of(source)?, None);
        if matches!(source, ModuleSource::Registry { .. }) {
            let held =
                entry.read_dir().ok()?.flatten().filter_map(|one| one.file_name().to_str()?.parse::<Version>().ok());
            version = held.filter(|&held| versions.allows(held)).max();
            entry.push(version?.to_string());
        }
        let package = dunce::canonicalize(entry.join(CONTENT)).ok()?;
        let start = package.join(fs::read_to_string(entry.join(START)).ok()?);
        let folder =
            dunce::canonicalize(start.join(source.subfolder())).ok().filter(|folder| folder.starts_with(&package))?;
        Some(Located { folder, package, version, is_editable: false })
    }

    /// `download` fills a new folder and says where in it the package starts. The entry appears whole or not at all.
    pub fn store(entry: &Path, download: impl FnOnce(&Path) -> Result<String, Fault>) -> Result<(), Fault> {
        let parent = entry.parent().ok_or("the cache has no folder")?;
        fs::create_dir_all(parent)?;
        let scratch = tempfile::Builder::new().prefix(".partial-").tempdir_in(parent)?;
        let staged = scratch.path().join("new");
        fs::create_dir_all(staged.join(CONTENT))?;
        fs::write(staged.join(START), download(&staged.join(CONTENT))?)?;
        if entry.exists() {
            fs::rename(entry, scratch.path().join("old"))?;
        }
        match fs::rename(staged, entry) {
            // Another run has just stored the same thing.
            Err(_) if entry.exists() => Ok(()),
            moved => Ok(moved?),
        }
    }
}
