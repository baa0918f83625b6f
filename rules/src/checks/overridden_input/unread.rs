//! Inputs that a module never names.

use tfsettle_engine::Model;
use tfsettle_engine::model::{Instance, ModuleInstance};
use tfsettle_engine::module::Module;
use tfsettle_engine::value::Value;

use super::inputs::{Input, input_of, leaves};

/// Inputs that the module never names, while it makes and uses a resource of the kind that they stand for.
pub fn unread_inputs<'a>(model: &Model<'a>) -> Vec<(Input<'a>, &'a Instance<'a>)> {
    let mut found = Vec::new();
    for &instance in model.modules.iter().filter(|one| !model.is_incomplete && one.existence.disabled_by.is_none()) {
        let Some(module) = instance.module else { continue };
        let given: Vec<(&str, Value)> = match instance.caller {
            Some(_) => instance.arguments().as_map().map_or(Vec::new(), |map| map.entries.to_vec()),
            None => module
                .variables
                .keys()
                .enumerate()
                .filter_map(|(index, name)| Some((name.as_str(), model.root_variable(index)?)))
                .collect(),
        };
        for (variable, whole) in given {
            let fields = whole.entries().iter().map(|&(field, value)| (Some(field), model.heap.taken(value, whole)));
            for (field, value) in
                fields.chain([(None, whole)]).filter(|(field, _)| stands_for(field.unwrap_or(variable)).is_some())
            {
                let Some(index) =
                    module.variables.get_index_of(variable).filter(|&index| !module.reads_variable(index, field))
                else {
                    continue;
                };
                let own = stand_in(module, instance, field.unwrap_or(&module.variables[index].block.labels[0]));
                let input = leaves(model, value).into_iter().find_map(|leaf| input_of(model, instance, leaf));
                found.extend(input.filter(|input| input.entry.module.id == instance.id).zip(own));
            }
        }
    }
    found
}

/// The kind of object that a name such as `kms_key_arn` or `master_password` stands for.
fn stands_for(name: &str) -> Option<&str> {
    let noun = ["_arn", "_id"].iter().find_map(|ending| name.strip_suffix(ending));
    noun.or((name.ends_with("password") || name.ends_with("kms_key") || name.ends_with("_role")).then_some(name))
}

fn stand_in<'a>(module: &Module, instance: &'a ModuleInstance<'a>, name: &str) -> Option<&'a Instance<'a>> {
    let words: Vec<&str> = stands_for(name)?.split('_').collect();
    let is_of_kind = |type_name: &str| match words.as_slice() {
        [.., "kms"] | [.., "key"] => {
            type_name.ends_with("kms_key") || type_name.ends_with("crypto_key") || type_name.ends_with("vault_key")
        }
        [.., "role"] => type_name.ends_with("iam_role"),
        [.., "password"] => type_name == "random_password",
        [.., first, last] => type_name.ends_with(&format!("_{first}_{last}")),
        _ => false,
    };
    // The module may take the same object by another of its names.
    let is_twin = |other: &str| other != name && stands_for(other) == stands_for(name);
    if module.variables.keys().enumerate().any(|(index, other)| is_twin(other) && module.reads_variable(index, None)) {
        return None;
    }
    const GENERAL: [&str; 10] =
        ["kms", "key", "iam", "role", "password", "master", "existing", "custom", "security", "group"];
    let purposes: Vec<&str> = words.iter().copied().filter(|word| !GENERAL.contains(word)).collect();
    let serves_purpose = |index: usize| {
        let mentions = module.mentions(index);
        let users = mentions.iter().filter_map(|mention| Some(&module.resources[mention.by?]));
        let is_in_local = |span| module.locals.values().any(|local| local.attribute().span().contains(span));
        let is_used = mentions.iter().any(|mention| mention.by.is_some() || is_in_local(mention.span));
        let own = &module.resources[index];
        let mut labels = users.chain([own]).flat_map(|one| &one.block.labels).flat_map(|label| label.split(['_', '-']));
        is_used
            && (purposes.is_empty()
                || matches!(own.name(), "this" | "main" | "default")
                || labels.any(|word| purposes.contains(&word)))
    };
    let mut candidates = (0..module.resources.len())
        .filter(|&index| is_of_kind(module.resources[index].type_name()) && serves_purpose(index));
    candidates.find_map(|index| {
        instance.resource_instances(index).iter().copied().find(|one| one.is_managed() && one.existence.is_certain())
    })
}
