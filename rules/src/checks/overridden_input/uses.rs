//! Whether a value goes into anything, and into what.

use rustc_hash::FxHashMap;
use tfsettle_engine::Model;
use tfsettle_engine::model::{Instance, ModuleInstance};
use tfsettle_engine::value::{Flow, StepKind, Value, Walk};

use super::inputs::Input;

/// Which of `inputs` go into some resource, provider, absent module or root output.
pub fn are_live<'a>(model: &Model<'a>, inputs: &[&Input<'a>]) -> Vec<bool> {
    let (mut live, mut by_module) = (vec![model.is_incomplete; inputs.len()], FxHashMap::<_, Vec<_>>::default());
    inputs
        .iter()
        .enumerate()
        .for_each(|(index, input)| by_module.entry(input.entry.module.id).or_default().push(index));
    for (module, indexes) in by_module {
        let used = used_in(model, model.modules[module]);
        indexes.into_iter().for_each(|index| live[index] |= used.has_passed(inputs[index].identity));
    }
    // A node that the caller made may also be used by the caller, so outside the module only the argument's own counts.
    let mut anywhere = None;
    for (input, is_live) in inputs.iter().zip(&mut live).filter(|(input, is_live)| !**is_live && is_own_node(input)) {
        *is_live = anywhere.get_or_insert_with(|| used_in(model, model.root_module())).has_passed(input.identity);
    }
    live
}

fn is_own_node(input: &Input) -> bool {
    input.identity.own_steps().next().is_some_and(|step| match input.entry.kind {
        StepKind::Argument(written) | StepKind::Given(written) => written.span().contains(step.span),
        _ => false,
    })
}

/// All that goes into `top` and the modules inside it.
pub fn used_in<'a>(model: &Model<'a>, top: &'a ModuleInstance<'a>) -> Walk<'a> {
    let (walk, mut pending) = (model.heap.walk(), vec![top]);
    while let Some(module) = pending.pop() {
        let existing = module.instances().filter(|one| one.existence.disabled_by.is_none());
        let resources = existing.flat_map(|one| [one.config, one.effects]);
        let settings = module.providers().map(|provider| provider.config);
        let passed_on = module.module.is_none().then(|| module.arguments());
        let outputs = model.outputs.iter().take_while(|_| module.caller.is_none()).map(|output| output.value);
        let users = resources.chain(settings).chain(passed_on).chain(outputs);
        users.for_each(|value| walk.add_ingredients(value));
        pending.extend(module.called());
    }
    walk
}

/// The first resource, other than `own`, that gets the chosen value.
pub fn first_user<'a>(model: &Model<'a>, chosen: Flow<'a>, own: &Instance) -> Option<&'a Instance<'a>> {
    let walk = model.heap.walk();
    // What reads a resource is evaluated after it.
    let later = model.instances[own.id + 1..].iter().filter(|one| one.existence.disabled_by.is_none());
    later.copied().find(|one| {
        walk.add_ingredients(one.config);
        walk.has_passed(chosen)
    })
}

pub fn holds<'a>(model: &Model<'a>, value: Value<'a>, ingredient: Flow<'a>) -> bool {
    let walk = model.heap.walk();
    walk.add_ingredients(value);
    walk.has_passed(ingredient)
}
