//! The values that a user passes in.

use tfsettle_engine::model::ModuleInstance;
use tfsettle_engine::syntax::{Expr, ExprKind};
use tfsettle_engine::value::{Flow, Kind, Presence, Step, StepKind, Value};
use tfsettle_engine::{Model, Span};

use crate::blame;

/// One field of an argument, or of a root variable.
pub struct Input<'a> {
    /// Where it enters. Its module is the one that should use it.
    pub entry: &'a Step<'a>,
    /// The node that every use of this field passes through.
    pub identity: Flow<'a>,
    pub value: Value<'a>,
    pub place: Span,
    pub name: String,
}

/// The single values in `value` that are set to something.
pub fn leaves<'a>(model: &Model<'a>, value: Value<'a>) -> Vec<Value<'a>> {
    match value.kind {
        Kind::Null | Kind::String("") | Kind::Bool(_) | Kind::Number(_) | Kind::Choice(_) | Kind::Map(_) => Vec::new(),
        Kind::List(list) => list.items.iter().flat_map(|&item| leaves(model, model.heap.taken(item, value))).collect(),
        _ => vec![value],
    }
}

pub fn input_of<'a>(model: &Model<'a>, module: &'a ModuleInstance<'a>, value: Value<'a>) -> Option<Input<'a>> {
    let is_users = |step: &Step<'a>| {
        module.is_inside(step.module) && (blame::is_editable_argument(step) || matches!(step.kind, StepKind::Given(_)))
    };
    let (entry, identity) = value.flow.entry(&is_users)?;
    let (StepKind::Argument(written) | StepKind::Given(written)) = entry.kind else { return None };
    // What was dropped may be made from an input that is itself empty.
    if entry.module.arguments().get(&written.name).is_some_and(|given| given.is_null() || given.as_str() == Some("")) {
        return None;
    }
    let trail = value.flow.trail();
    // A default that fills in an object's missing field is the module's own doing.
    let origin = trail.iter().find(|step| !matches!(step.kind, StepKind::Member | StepKind::Function(_)));
    if origin.is_some_and(|step| matches!(step.kind, StepKind::Default(_)) && step.module.is_inside(entry.module)) {
        return None;
    }
    // What may well be null is not an input that somebody plainly set.
    if matches!(value.kind, Kind::Opaque(_, Presence::MaybeNull)) && may_be_optional(&trail) {
        return None;
    }
    let place = blame::narrowest(entry, &trail);
    let name = if place == entry.span {
        written.name.to_string()
    } else {
        field_name(model, place).unwrap_or_else(|| written.name.to_string())
    };
    let declared = || entry.module.module?.variables.get(&written.name).map(|variable| variable.block.header);
    let place = if blame::is_on_disk(model, place) { place } else { declared()? };
    Some(Input { entry, identity, value, place, name })
}

/// It is a member of something that we cannot see, picked by a loop or behind a fallback.
fn may_be_optional(trail: &[Step]) -> bool {
    let is_lenient =
        |expr: &Expr| matches!(&expr.kind, ExprKind::Call(call) if matches!(call.name.as_str(), "try" | "lookup"));
    trail.iter().any(|step| match step.kind {
        StepKind::Argument(written) => {
            is_lenient(&written.value) || matches!(&written.value.kind, ExprKind::Reference(root, _) if root == "each")
        }
        _ => false,
    })
}

pub fn field_name(model: &Model, place: Span) -> Option<String> {
    let text = model.text(place);
    text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-').then_some(text)
}
