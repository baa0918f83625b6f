//! What `terraform init` leaves beside a root: the module manifest and the lock file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::files::ReadError;
use crate::module::{Module, ModuleSource, provider_family};
use crate::syntax::{Document, Expr, Name};
use crate::version::{Constraint, Version};
use crate::{SkipReason, Skipped, SourceFile, Span, Workspace};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
pub const MANIFEST_FILE: &str = ".terraform/modules/modules.json";

/// A remote module whose source is at hand.
#[derive(Clone, Debug)]
pub struct Located {
    pub folder: PathBuf,
    /// The top of its package, which its `file()` calls may read.
    pub package: PathBuf,
    pub version: Option<Version>,
    /// It is the user's own checkout, not a download.
    pub is_editable: bool,
}

/// Finds remote modules that `init` has not installed.
pub trait RemoteModules: Sync {
    fn locate(&self, source: &ModuleSource, versions: &Constraint) -> Option<Located>;
}

impl RemoteModules for () {
    fn locate(&self, _: &ModuleSource, _: &Constraint) -> Option<Located> {
        None
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    source: String,
    version: Option<String>,
    dir: String,
}

#[derive(Default)]
pub(crate) struct Installed {
    root: PathBuf,
    manifest: Manifest,
    pub locked: Vec<(Name, Version)>,
    pub uses_opentofu: bool,
    pub lock_is_unreadable: bool,
    pub skipped: Vec<Skipped>,
}

impl Installed {
    pub fn read(workspace: &Workspace, root: &Module) -> Installed {
        let mut installed = Installed { root: root.folder.clone(), ..Installed::default() };
        if let Some(source) = installed.open(workspace, MANIFEST_FILE) {
            match serde_json::from_str(&source.text) {
                Ok(manifest) => installed.manifest = manifest,
                Err(error) => installed.skip(Span::new(source.id, 0..0), "module manifest", &error.to_string()),
            }
        }
        if root.other_files.iter().any(|name| name == LOCK_FILE) {
            let lock = installed.open(workspace, LOCK_FILE).map(|source| workspace.document(&source));
            installed.lock_is_unreadable = lock.as_ref().is_none_or(|lock| !lock.errors.is_empty());
            lock.inspect(|lock| installed.add_locked(lock));
        }
        installed
    }

    fn open(&mut self, workspace: &Workspace, name: &str) -> Option<Arc<SourceFile>> {
        let path = self.root.join(name);
        let opened = workspace.open(&path, &self.root);
        let fault = opened.as_ref().err().filter(|error| !matches!(***error, ReadError::Missing));
        self.skipped.extend(fault.map(|error| workspace.unreadable(&path, error)));
        opened.ok()
    }

    fn add_locked(&mut self, lock: &Document) {
        if let Some(error) = lock.errors.first() {
            self.skip(error.span, "lock file", &error.message);
        }
        for provider in lock.blocks.iter().filter(|block| block.kind == "provider") {
            let version = provider.body.expression("version").and_then(Expr::as_str).and_then(|text| text.parse().ok());
            self.locked.extend(version.map(|version| (provider_family(provider.label(0)), version)));
            self.uses_opentofu |= provider.label(0).starts_with("registry.opentofu.org/");
        }
    }

    fn skip(&mut self, span: Span, what: &str, cause: &str) {
        let detail = format!("the {what} could not be read: {cause}");
        self.skipped.push(Skipped { reason: SkipReason::UnreadableFile, detail, span });
    }

    /// The copy installed for the call at `key`, unless the call has since moved to another source or version.
    pub fn module(
        &self,
        workspace: &Workspace,
        key: &str,
        source: &ModuleSource,
        versions: &Constraint,
    ) -> Option<Located> {
        let record = self.manifest.modules.iter().find(|record| record.key == key)?;
        let recorded = ModuleSource::parse(&record.source);
        let version: Option<Version> = record.version.as_ref().and_then(|text| text.parse().ok());
        let is_current = (matches!(source, ModuleSource::Other(_)) || recorded.is_same_module(source))
            && recorded.revision() == source.revision()
            && version.is_none_or(|version| versions.allows(version));
        let folder = workspace.files().resolve(&self.root.join(record.dir.replace('\\', "/")), &self.root).ok()?;
        // A committed manifest must not widen what `file()` may read.
        let package = workspace.files().resolve(&package_of(&folder, source), &self.root).unwrap_or(folder.clone());
        (is_current && folder.is_dir()).then_some(Located { folder, package, version, is_editable: false })
    }
}

fn package_of(folder: &Path, source: &ModuleSource) -> PathBuf {
    let depth =
        if folder.ends_with(source.subfolder()) { Path::new(source.subfolder()).components().count() } else { 0 };
    folder.ancestors().nth(depth).unwrap_or(folder).to_owned()
}
