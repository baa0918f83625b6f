//! What a plan does, besides changing resources, when the attributes of some instances are unknown.

use rustc_hash::FxHashMap;
use tfsettle_engine::Model;
use tfsettle_engine::changes::{Action, Change};
use tfsettle_engine::model::Instance;
use tfsettle_engine::value::PendingReads;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependent {
    /// The root output with this index is unknown.
    Output(usize),
    /// The `count` or `for_each` with this index in [`Model::pending_keys`] is unknown, so the plan fails.
    PendingKeys(usize),
}

/// By the id of the instance that they read.
pub struct Dependents(FxHashMap<usize, Vec<Dependent>>);

impl Dependents {
    pub fn new(model: &Model) -> Self {
        let outputs = model.outputs.iter().enumerate().filter(|_| !model.root.is_library);
        let outputs = outputs.map(|(index, output)| (Dependent::Output(index), model.heap.contents(output.value)));
        let pending_keys =
            model.pending_keys.iter().enumerate().map(|(index, one)| (Dependent::PendingKeys(index), one.flow));
        let (mut by_instance, mut reads) = (FxHashMap::<_, Vec<_>>::default(), PendingReads::default());
        for (dependent, flow) in outputs.chain(pending_keys) {
            for read in reads.of(model.heap, flow) {
                by_instance.entry(read.instance.id).or_default().push(dependent);
            }
        }
        Dependents(by_instance)
    }

    /// Each with the first instance of `plan` that makes it unknown.
    pub fn of<'a>(&self, plan: &[Change<'a>]) -> Vec<(Dependent, &'a Instance<'a>)> {
        let hidden = plan.iter().filter(|change| change.action != Action::Update).map(|change| change.instance);
        let mut found: Vec<_> =
            hidden.flat_map(|one| self.0.get(&one.id).into_iter().flatten().map(move |&found| (found, one))).collect();
        found.sort_by_key(|(dependent, _)| *dependent);
        found.dedup_by_key(|(dependent, _)| *dependent);
        found
    }
}
