//! One object that two roots import.

use std::path::PathBuf;

use indexmap::IndexMap;
use tfsettle_engine::model::Import;
use tfsettle_engine::{Model, Span};

use super::advice::help;
use crate::{Finding, Label, Rule, Severity};

/// An import whose id names one object in the whole world.
#[derive(Debug)]
pub struct ImportedId {
    id: String,
    type_name: String,
    root: PathBuf,
    address: String,
    span: Span,
    help: String,
}

pub fn unique_ids(model: &Model) -> Vec<ImportedId> {
    let summarise = |import: &Import| {
        let (id, type_name) = (import.id.as_str()?, import.target.type_name());
        let is_hex_id = id
            .rsplit_once('-')
            .is_some_and(|(_, tail)| matches!(tail.len(), 8 | 12 | 17) && tail.chars().all(|c| c.is_ascii_hexdigit()));
        let is_global_type =
            matches!(type_name, "aws_s3_bucket" | "aws_route53_zone" | "google_project" | "google_storage_bucket");
        let is_unique = is_hex_id
            || is_global_type
            || ["arn:", "/subscriptions/", "projects/", "https://"].iter().any(|start| id.starts_with(start));
        // Azure's ids ignore case.
        let id = if id.starts_with('/') { id.to_lowercase() } else { id.to_owned() };
        (is_unique && import.target.existence.is_certain()).then(|| (id, type_name.to_owned()))
    };
    let imports = model.imports.iter().filter_map(|import| Some((import, summarise(import)?)));
    let root = &model.root.folder;
    imports
        .map(|(import, (id, type_name))| ImportedId {
            id,
            type_name,
            root: root.clone(),
            address: import.target.address(),
            span: import.span,
            help: help(model, import.target),
        })
        .collect()
}

pub fn imported_twice<'i>(imports: impl Iterator<Item = &'i ImportedId>) -> Vec<Finding> {
    let mut by_object: IndexMap<_, Vec<&ImportedId>> = IndexMap::new();
    imports.for_each(|import| by_object.entry((&import.type_name, &import.id)).or_default().push(import));
    let report = |owners: &[&ImportedId], own: &ImportedId| {
        let other = owners.iter().find(|other| other.root != own.root)?;
        let message = format!("{} is imported here and by another root", own.address);
        let primary = Label::new(own.span, "makes this stack its owner");
        let mut finding = Finding::new(Rule::ForeignImport, Severity::Warning, own.address.clone(), primary, message);
        finding.relate(Label::new(other.span, "and so does this").at(other.address.clone()));
        finding.help = own.help.clone();
        finding.roots.insert(own.root.clone());
        Some(finding)
    };
    by_object.values().flat_map(|owners| owners.iter().filter_map(|own| report(owners, own))).collect()
}
