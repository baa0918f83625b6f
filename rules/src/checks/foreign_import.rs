//! Imports of objects that a stack only seems to use.

mod across_roots;
mod advice;
mod ownership;

use rustc_hash::FxHashSet;
use tfsettle_engine::model::Import;

use crate::analysis::Analysis;
use crate::blame::{self, short_name};
use crate::draft::Draft;
use crate::matching::{Match, Target};
use crate::{Finding, Label, ProviderFacts, Rule, Severity, fixes};
pub use across_roots::{ImportedId, imported_twice, unique_ids};
pub use advice::has_removed_blocks;
use advice::{help, replacement};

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
    let suspicion = match target.resource.lifecycle.ignores_all {
        Some(span) if model.text(span).contains("all") => Some("with all its changes ignored"),
        _ if ownership::looks_like_its_own(analysis, import) => None,
        _ if ProviderFacts::is_commonly_shared(target.type_name()) => {
            Some("although objects of this kind are usually shared")
        }
        _ => ownership::is_only_referenced(target).then_some("with little more than its name, only to be referred to"),
    };
    let (severity, reason) = match suspicion {
        Some(reason) => (Severity::Warning, reason),
        None if ProviderFacts::has_data_source(target.type_name()) => {
            (Severity::Hint, "and could be read with a data source")
        }
        None => return None,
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
    let as_owner = if import.block.is_some() {
        "delete the `import` block once it is applied"
    } else {
        "turn this rule off for the script in `.tfsettle.toml`"
    };
    finding.notes.push(format!("If this stack is the only owner, {as_owner}."));
    finding.help = help(model, target);
    finding.fix = (analysis.imports_of(target).len() == 1).then(|| fixes::import_to_data(model, import)).flatten();
    blame::qualify(model, &mut finding, &[target.existence.unguarded()], &[]);
    Some(finding)
}
