//! What to write in place of an imported resource.

use tfsettle_engine::Model;
use tfsettle_engine::model::{Instance, Versions};
use tfsettle_engine::syntax::Body;
use tfsettle_engine::value::Marks;
use tfsettle_engine::version::Version;

use crate::ProviderFacts;
use crate::blame::short_name;

pub fn help<'a>(model: &Model<'a>, target: &Instance<'a>) -> String {
    let verb = if ProviderFacts::has_data_source(target.type_name()) {
        "read it with a data source and let go of it"
    } else {
        "let go of it"
    };
    format!("if something else manages this, {verb}:\n{}", replacement(model, target))
}

/// Whether `removed` blocks can say `destroy = false` in the newest version that is allowed.
pub fn has_removed_blocks(versions: &Versions) -> bool {
    versions.terraform.top().is_some_and(|top| top >= Version([1, if versions.uses_opentofu { 10 } else { 7 }, 0]))
}

/// The blocks to write in place of a resource.
pub fn replacement<'a>(model: &Model<'a>, target: &Instance<'a>) -> String {
    let mut text = String::new();
    if ProviderFacts::has_data_source(target.type_name()) {
        text += &format!("  data \"{}\" \"{}\" {{\n", target.type_name(), target.resource.name());
        text += &lookup(model, target);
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

fn lookup<'a>(model: &Model<'a>, target: &Instance<'a>) -> String {
    let line = |body: &Body, name: &str, holder: &str| {
        let text = model.text(body.expression(name)?.span);
        let is_shown = !target.config.get(holder)?.marks().contains(Marks::SENSITIVE) && !text.contains('\n');
        Some(format!("{name} = {}", if is_shown { &text } else { "…" }))
    };
    let body = &target.resource.block.body;
    let arguments =
        ProviderFacts::lookup_arguments(target.type_name()).iter().filter_map(|name| line(body, name, name));
    let metadata = body.block("metadata").and_then(|block| line(&block.body, "name", "metadata"));
    let lines = arguments.chain(metadata.map(|name| format!("metadata {{ {name} }}")));
    let text: String = lines.map(|line| format!("    {line}\n")).collect();
    if text.is_empty() { "    # the arguments that find it\n".to_owned() } else { text }
}
