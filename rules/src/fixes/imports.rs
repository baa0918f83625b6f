//! Turns an imported resource into a data source, and lets go of it without destroying it.

use tfsettle_engine::model::{Import, Key};
use tfsettle_engine::module::Mode;
use tfsettle_engine::{Model, Span};

use super::{Editor, Fix};
use crate::ProviderFacts;
use crate::blame::short_name;
use crate::checks::foreign_import::has_removed_blocks;

const CHECK: &str = "that something else does manage the object, that the lookup finds it, \
                     and that the data source has every attribute that is used";

/// `import` is the only one of its target.
pub fn import_to_data<'a>(model: &Model<'a>, import: &Import<'a>) -> Option<Fix> {
    let (target, import_block) = (import.target, import.block?);
    let (module, block) = (
        target.module.module.filter(|_| target.module.caller.is_none() && !target.module.is_downloaded)?,
        &target.resource.block,
    );
    let mentions = module.mentions(target.resource_index);
    // Only a managed resource can be watched by `replace_triggered_by`.
    let is_simple = matches!(target.key, Key::None) && !mentions.iter().any(|mention| mention.is_trigger);
    let is_name_free = module.resource_index(Mode::Data, target.type_name(), target.resource.name()).is_none();
    if !is_simple || !is_name_free || model.is_incomplete || !has_removed_blocks(&model.versions) {
        return None;
    }
    let mut editor = Editor::new(model.workspace);
    let id = import_block.body.expression("id").filter(|_| ProviderFacts::is_found_by_id(target.type_name()));
    let lookups = if id.is_some() { &[] } else { ProviderFacts::lookup_arguments(target.type_name()) };
    let arguments = block.body.attributes.iter().map(|one| (one.name.as_str(), one.span()));
    let (kept, mut dropped): (Vec<_>, Vec<_>) = arguments
        .chain(block.body.blocks.iter().map(|one| (one.produced_kind(), one.span)))
        .partition(|(name, _)| lookups.contains(name));
    dropped.retain(|(name, _)| *name != "provider");
    let is_on_own_lines = editor.starts_line(Span { start: block.span.end - 1, ..block.span });
    let is_split = kept.iter().chain(&dropped).any(|(_, span)| !block.span.contains(*span));
    if (kept.is_empty() && id.is_none()) || is_split || (!is_on_own_lines && !dropped.is_empty()) {
        return None;
    }

    editor.replace(Span { end: block.header.start + "resource".len() as u32, ..block.header }, "data");
    dropped.iter().for_each(|(_, span)| remove_keeping_comments(model, &mut editor, *span));
    if let Some(id) = id {
        editor.append(block, &format!("id = {}", editor.text(id.span)));
    }
    let comments = comments_in(model, import_block.span, "  ");
    editor.replace(
        import_block.span,
        &format!(
            "removed {{\n{comments}  from = {}\n\n  lifecycle {{\n    destroy = false\n  }}\n}}",
            short_name(target)
        ),
    );

    for span in mentions.iter().map(|mention| mention.span).filter(|&span| !import_block.span.contains(span)) {
        let offset = editor.text(span).find(target.type_name())?;
        editor.insert_before(Span { start: span.start + offset as u32, ..span }, "data.");
    }
    let fix = editor.finish("Read it with a data source, and let go of it", Some(CHECK))?;
    Some(Fix { reshapes: Some(module.folder.clone()), ..fix })
}

fn comments_in(model: &Model, span: Span, indent: &str) -> String {
    let source = model.workspace.source(span.file);
    let document = model.workspace.document(&source);
    let inside = document.comments.iter().copied().filter(|&comment| span.contains(comment));
    inside.map(|comment| format!("{indent}{}\n", source.slice(comment).trim_end())).collect()
}

fn remove_keeping_comments(model: &Model, editor: &mut Editor, span: Span) {
    match comments_in(model, span, &editor.indent(span)).trim() {
        "" => editor.remove(span),
        comments => editor.replace(span, comments),
    }
}
