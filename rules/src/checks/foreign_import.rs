use std::path::PathBuf;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use tfsettle_engine::model::{Import, Instance, Versions};
use tfsettle_engine::value::Marks;
use tfsettle_engine::version::Version;
use tfsettle_engine::{Model, Span};

use crate::analysis::Analysis;
use crate::blame::{self, short_name};
use crate::draft::Draft;
use crate::matching::{Match, Target};
use crate::{Finding, Label, ProviderFacts, Rule, Severity};

/// Arguments that somebody who only wants to refer to an object copies from it, to get a clean plan.
const COPIED: [&str; 5] = ["tags", "labels", "location", "region", "description"];

/// `rows` are matches for platform-made objects, and for resources that adopt without an import.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, rows: Vec<Match<'_, 'a>>) -> Vec<Draft<'a>> {
    let model = analysis.model;
    let mut drafts = Vec::new();
    let mut explained = FxHashSet::default();
    for found in &rows {
        let mut draft = found.draft(analysis);
        if let Target::Resource(instance) = found.target {
            explained.extend((draft.finding.severity > Severity::Hint).then_some(instance.id));
            draft.finding.primary.message = "takes over an object that already exists".to_owned();
            draft.finding.help = format!("if something else manages this, {}", draft.finding.help);
            if ProviderFacts::has_data_source(instance.type_name()) && found.row.advice.contains("data source") {
                draft.finding.help += &format!(":\n{}", replacement(model, instance));
            }
            if let Some(import) = analysis.imports_of(instance).first() {
                draft.finding.relate(Label::new(import.span, "imported here"));
            }
        }
        drafts.push(draft);
    }
    let imports = model.imports.iter().filter(|import| !explained.contains(&import.target.id));
    drafts.extend(imports.filter_map(|import| report(analysis, import)).map(|finding| Draft::new(finding, Vec::new())));
    drafts
}

fn report<'a>(analysis: &Analysis<'_, 'a>, import: &Import<'a>) -> Option<Finding> {
    let (model, target) = (analysis.model, import.target);
    let (severity, reason) =
        if target.resource.lifecycle.ignores_all.is_some_and(|span| model.text(span).contains("all")) {
            (Severity::Warning, "with all its changes ignored")
        } else if ProviderFacts::is_commonly_shared(target.type_name()) {
            (Severity::Warning, "although objects of this kind are usually shared")
        } else if is_only_referenced(target) {
            (Severity::Warning, "with little more than its name, only to be referred to")
        } else {
            (
                ProviderFacts::has_data_source(target.type_name()).then_some(Severity::Hint)?,
                "and could be read with a data source",
            )
        };
    let message = format!("{} is imported {reason}", short_name(target));
    let mut finding = Finding::new(
        Rule::ForeignImport,
        severity,
        target.address(),
        Label::new(import.span, "makes this stack its owner"),
        message,
    );
    finding.relate(Label::new(target.header(), "planned back to this, and deleted on destroy").at(target.address()));
    finding.notes.push(
        "Two owners undo each other's changes, and destroying this stack deletes the object for everyone.".to_owned(),
    );
    finding.help = help(model, target);
    finding.fix =
        (analysis.imports_of(target).len() == 1).then(|| crate::fixes::import_to_data(model, import)).flatten();
    blame::qualify(model, &mut finding, &[target.existence.unguarded()], &[]);
    Some(finding)
}

fn help<'a>(model: &Model<'a>, target: &Instance<'a>) -> String {
    let verb = if ProviderFacts::has_data_source(target.type_name()) {
        "read it with a data source and let go of it"
    } else {
        "let go of it"
    };
    format!("if something else manages this, {verb}:\n{}", replacement(model, target))
}

fn is_only_referenced(target: &Instance) -> bool {
    let (type_name, Some(module)) = (target.type_name(), target.module.module) else { return false };
    let lookups = ProviderFacts::lookup_arguments(type_name);
    let mut set = target.config.entries().iter().filter(|(_, value)| !value.is_null());
    let mentions = module.mentions(target.resource_index);
    // An owner may configure it through other resources, such as a bucket's versioning.
    let mut users = mentions.iter().filter_map(|mention| Some(&module.resources[mention.by?]));
    let is_configured_elsewhere =
        users.any(|other| other.qualified_type.strip_prefix(type_name).is_some_and(|rest| rest.starts_with('_')));
    !lookups.is_empty()
        && !mentions.is_empty()
        && !is_configured_elsewhere
        && set.all(|(name, _)| lookups.contains(name) || COPIED.contains(name))
}

/// Whether `removed` blocks can say `destroy = false` in the newest version that is allowed.
pub fn has_removed_blocks(versions: &Versions) -> bool {
    versions.terraform.top().is_some_and(|top| top >= Version([1, if versions.uses_opentofu { 10 } else { 7 }, 0]))
}

/// The blocks to write in place of a resource.
fn replacement<'a>(model: &Model<'a>, target: &Instance<'a>) -> String {
    let mut text = String::new();
    if ProviderFacts::has_data_source(target.type_name()) {
        text += &format!("  data \"{}\" \"{}\" {{\n", target.type_name(), target.resource.name());
        for name in ProviderFacts::lookup_arguments(target.type_name()) {
            let Some(written) = target.resource.block.body.expression(name) else { continue };
            let is_shown = target.config.get(name).is_some_and(|value| !value.marks().contains(Marks::SENSITIVE))
                && !model.text(written.span).contains('\n');
            text += &format!("    {name} = {}\n", if is_shown { model.text(written.span) } else { "…".to_owned() });
        }
        text += "  }\n";
    }
    match has_removed_blocks(&model.versions) {
        true => {
            text + &format!(
                "  removed {{\n    from = {}\n    lifecycle {{\n      destroy = false\n    }}\n  }}",
                short_name(target)
            )
        }
        false => {
            let program = if model.versions.uses_opentofu { "tofu" } else { "terraform" };
            text + &format!("  {program} state rm '{}'", target.address().replace('\'', r"'\''"))
        }
    }
}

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
