//! Whether a value goes into anything, and into what.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use tfsettle_engine::Model;
use tfsettle_engine::model::{Instance, ModuleInstance};
use tfsettle_engine::value::{Flow, Marks, StepKind, Value};

use super::inputs::Input;

/// Everything that goes into each resource, provider, absent module and root output, by the id of its module.
pub struct Uses<'m, 'a> {
    pub model: &'m Model<'a>,
    values: OnceCell<Vec<(usize, Value<'a>)>>,
    /// What goes into everything inside the module with this id.
    ingredients: RefCell<FxHashMap<usize, FxHashSet<usize>>>,
}

impl<'m, 'a> Uses<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        Uses { model, values: OnceCell::new(), ingredients: RefCell::default() }
    }

    fn all(&self) -> &[(usize, Value<'a>)] {
        self.values.get_or_init(|| {
            let model = self.model;
            let existing = model.instances.iter().filter(|one| one.existence.disabled_by.is_none());
            let resources = existing.flat_map(|one| [one.config, one.effects].map(|value| (one.module.id, value)));
            let providers = model.providers.iter().map(|one| (one.module.id, one.config));
            let absent = model.modules.iter().filter(|one| one.module.is_none()).map(|one| (one.id, one.arguments()));
            let all =
                resources.chain(providers).chain(absent).chain(model.outputs.iter().map(|output| (0, output.value)));
            all.filter(|(_, value)| !value.is_null()).collect()
        })
    }

    pub fn is_live(&self, input: &Input<'a>) -> bool {
        let (model, module) = (self.model, input.entry.module);
        // A node that the caller made may also be used by the caller, so outside the module only the argument's own counts.
        let is_own_node = input.identity.own_steps().next().is_some_and(|step| match input.entry.kind {
            StepKind::Argument(written) | StepKind::Given(written) => written.span().contains(step.span),
            _ => false,
        });
        model.is_incomplete || self.is_used_in(if is_own_node { model.root_module() } else { module }, input.identity)
    }

    pub fn is_used_in(&self, module: &ModuleInstance, flow: Flow<'a>) -> bool {
        let collect = || {
            let mut seen = FxHashSet::default();
            let inside = self.all().iter().filter(|(user, _)| self.model.modules[*user].is_inside(module));
            inside.for_each(|&(_, value)| self.model.heap.contents(value).collect_ingredients(&mut seen));
            seen
        };
        self.ingredients.borrow_mut().entry(module.id).or_insert_with(collect).contains(&flow.id())
    }

    /// The first resource, other than `own`, that gets the chosen value, and the argument that holds it.
    pub fn first_user(&self, chosen: Flow<'a>, own: &Instance) -> Option<(&'a Instance<'a>, &'a str)> {
        let existing =
            self.model.instances.iter().filter(|one| one.id != own.id && one.existence.disabled_by.is_none());
        let mut arguments = existing.flat_map(|&one| {
            one.config.as_map().map_or(&[][..], |map| map.entries).iter().map(move |entry| (one, entry))
        });
        arguments.find(|(_, entry)| holds(self.model, entry.1, chosen)).map(|(one, entry)| (one, entry.0))
    }
}

pub fn holds<'a>(model: &Model<'a>, value: Value<'a>, ingredient: Flow<'a>) -> bool {
    let mut seen = FxHashSet::default();
    if value.marks().contains(Marks::MANAGED) {
        model.heap.contents(value).collect_ingredients(&mut seen);
    }
    seen.contains(&ingredient.id())
}
