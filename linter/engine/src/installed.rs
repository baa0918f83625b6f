//! What `terraform init` leaves beside a root: the module manifest and the lock file.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::module::{Module, ModuleSource, provider_family};
use crate::syntax::{Expr, Name};
use crate::version::{Constraint, Version};
use crate::{SkipReason, Skipped, Span, Workspace};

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
        let mut unreadable = |span, what: &str, cause: &str| {
            let detail = format!("the {what} could not be read: {cause}");
            installed.skipped.push(Skipped { reason: SkipReason::UnreadableFile, detail, span });
        };
        if let Ok(source) = workspace.open(&root.folder.join(MANIFEST_FILE), &root.folder) {
            match serde_json::from_str(&source.text) {
                Ok(manifest) => installed.manifest = manifest,
                Err(error) => unreadable(Span::new(source.id, 0..0), "module manifest", &error.to_string()),
            }
        }
        if root.other_files.iter().any(|name| name == LOCK_FILE)
            && let Ok(source) = workspace.open(&root.folder.join(LOCK_FILE), &root.folder)
        {
            let lock = workspace.document(&source);
            if let Some(error) = lock.errors.first() {
                unreadable(error.span, "lock file", &error.message);
                installed.lock_is_unreadable = true;
            }
            for provider in lock.blocks.iter().filter(|block| block.kind == "provider") {
                let version = provider.body.expression("version").and_then(Expr::as_str).and_then(|v| v.parse().ok());
                installed.locked.extend(version.map(|version| (provider_family(provider.label(0)), version)));
                installed.uses_opentofu |= provider.label(0).starts_with("registry.opentofu.org/");
            }
        }
        installed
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
        let package = package_of(&folder, source);
        (is_current && folder.is_dir()).then_some(Located { folder, package, version, is_editable: false })
    }
}

fn package_of(folder: &Path, source: &ModuleSource) -> PathBuf {
    let depth =
        if folder.ends_with(source.subfolder()) { Path::new(source.subfolder()).components().count() } else { 0 };
    folder.ancestors().nth(depth).unwrap_or(folder).to_owned()
}
