//! Whether a row's versions are the ones in use.

use tfsettle_engine::Model;
use tfsettle_engine::model::{ModuleInstance, Versions};
use tfsettle_engine::module::ModuleSource;
use tfsettle_engine::version::{Constraint, Version};

use crate::catalog::Row;

#[derive(Clone, Default)]
pub struct Affected {
    /// The version in use is affected, and not merely one that is allowed.
    pub is_certain: bool,
    pub note: Option<String>,
}

pub fn of_provider(row: &Row, versions: &Versions) -> Option<Affected> {
    if row.versions.is_empty() {
        return Some(Affected { is_certain: true, note: None });
    }
    let mut affected = judge(row, &versions.provider(row.family()), &format!("the {} provider", row.family()))?;
    affected.is_certain &= !versions.is_doubtful;
    Some(affected)
}

pub fn of_module(row: &Row, model: &Model, module: &ModuleInstance) -> Option<Affected> {
    match module_versions(model, module) {
        Some(allowed) => judge(row, &allowed, "the module"),
        None if row.versions.is_empty() => Some(Affected { is_certain: true, note: None }),
        None => {
            let note = format!(
                "This affects versions {} of the module. A comment such as `# v1.2.3` after its source says which one is pinned.",
                row.affected_versions()
            );
            Some(Affected { is_certain: false, note: Some(note) })
        }
    }
}

fn judge(row: &Row, allowed: &Constraint, what: &str) -> Option<Affected> {
    if row.versions.is_empty() {
        return Some(Affected { is_certain: true, note: None });
    }
    let top = allowed.top()?;
    let start = format!("This affects versions {} of {what}", row.affected_versions());
    if row.versions.iter().any(|versions| versions.range.allows(top)) {
        return Some(Affected { is_certain: true, note: Some(format!("{start}, and the one in use is {top}.")) });
    }
    let note = format!("{start}. The newest allowed is not among them, but an older one may be installed.");
    let is_possible = row.versions.iter().any(|versions| versions.range.overlaps(allowed));
    is_possible.then_some(Affected { is_certain: row.any_allowed_version, note: Some(note) })
}

fn module_versions(model: &Model, module: &ModuleInstance) -> Option<Constraint> {
    let (_, call) = module.caller?;
    if let Some(installed) = module.version {
        return Some(Constraint::exactly(installed));
    }
    let source = ModuleSource::parse(module.source);
    let Some(revision) = source.revision().filter(|revision| !matches!(*revision, "main" | "master" | "HEAD")) else {
        return call
            .body()
            .expression("version")
            .map_or(Some(Constraint::default()), |written| written.as_str()?.parse().ok());
    };
    let as_version = |word: &str| word.parse::<Version>().ok().filter(|_| word.contains('.'));
    let file = model.workspace.source(call.source_span().file);
    let comment = file.text[call.source_span().end as usize..].lines().next().unwrap_or_default();
    let mut words = comment.split(|c: char| !c.is_alphanumeric() && c != '.');
    as_version(revision.trim_start_matches("tags/")).or_else(|| words.find_map(as_version)).map(Constraint::exactly)
}
