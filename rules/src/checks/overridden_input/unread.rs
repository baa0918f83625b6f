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
            Some(_) => instance.arguments().entries().to_vec(),
            None => module
                .variables
                .keys()
                .enumerate()
                .filter_map(|(index, name)| Some((name.as_str(), model.root_variable(index)?)))
                .collect(),
        };
        for (variable, whole) in given {
            let Some(index) = module.variables.get_index_of(variable) else { continue };
            for (name, value, is_field) in unread_parts(model, module, index, whole) {
                let input = leaves(model, value).into_iter().find_map(|leaf| input_of(model, instance, leaf));
                // An object that is passed whole has spare fields. Only one that is written at the call is meant.
                let is_meant = |input: &Input| {
                    input.entry.module.id == instance.id && (!is_field || input.place != input.entry.span)
                };
                found.extend(input.filter(is_meant).and_then(|input| Some((input, stand_in(module, instance, name)?))));
            }
        }
    }
    found
}

/// A variable or its fields, where one stands for an object and is never named. Each says whether it is a field.
fn unread_parts<'a>(
    model: &Model<'a>,
    module: &'a Module,
    index: usize,
    whole: Value<'a>,
) -> Vec<(&'a str, Value<'a>, bool)> {
    let is_read = |field| module.reads_variable(index, field);
    // The module may take the same object by another of its names.
    let has_read_twin =
        |name| whole.entries().iter().any(|&(other, _)| stands_for(other) == stands_for(name) && is_read(Some(other)));
    let fields = whole.entries().iter().filter(|&&(name, _)| stands_for(name).is_some() && !has_read_twin(name));
    let name = module.variables[index].block.label(0);
    let own = (stands_for(name).is_some() && !is_read(None)).then_some((name, whole, false));
    fields.map(|&(name, value)| (name, model.heap.taken(value, whole), true)).chain(own).collect()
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
