use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use tfsettle_engine::changes::{Action, Change};
use tfsettle_engine::model::{Discard, Instance, ModuleInstance};
use tfsettle_engine::module::{Module, Reference, Symbol};
use tfsettle_engine::syntax::{Expr, ExprKind};
use tfsettle_engine::value::{Flow, Kind, Marks, Step, StepKind, Value};
use tfsettle_engine::{Model, Span};

use crate::analysis::{Analysis, Draft};
use crate::blame::{self, short_name};
use crate::matching::{self, Match, Target};
use crate::{Finding, Label, Rule, Severity};

/// One field of an argument, or of a root variable.
struct Input<'a> {
    /// Where it enters. Its module is the one that should use it.
    entry: &'a Step<'a>,
    /// The node that every use of this field passes through.
    identity: Flow<'a>,
    value: Value<'a>,
    place: Span,
    name: String,
}

/// Everything that goes into each resource, provider, absent module and root output, by the id of its module.
struct Uses<'m, 'a> {
    model: &'m Model<'a>,
    values: OnceCell<Vec<(usize, Value<'a>)>>,
    /// What goes into everything inside the module with this id.
    ingredients: RefCell<FxHashMap<usize, FxHashSet<usize>>>,
}

/// `rows` has matches of two kinds: arguments of well-known modules, and attributes whose change is never applied.
pub fn check<'a>(analysis: &Analysis<'_, 'a>, rows: Vec<Match<'_, 'a>>) -> Vec<Draft<'a>> {
    let model = analysis.model;
    let (of_modules, never_applied): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|found| matches!(found.target, Target::Module(_)));
    let uses = Uses { model, values: OnceCell::new(), ingredients: RefCell::default() };
    let mut drafts = Vec::<Draft>::new();
    for discard in &model.discards {
        for input in
            leaves(model, discard.dropped).into_iter().filter_map(|value| input_of(model, discard.module, value))
        {
            let Some(own) = own_resource(discard, &input) else { continue };
            if !uses.is_live(&input)
                && let Some(user) = uses.first_user(discard.chosen.flow, own)
            {
                drafts.push(report(analysis, &input, own, Some((discard, user)), &never_applied));
            }
        }
    }
    drafts.extend(
        unread_inputs(model).into_iter().map(|(input, own)| report(analysis, &input, own, None, &never_applied)),
    );
    drafts.extend(unset_inputs(&uses));
    // Of several places that drop one input, the one with consequences should word the finding.
    drafts.sort_by_key(|draft| draft.changes.is_empty());
    let mut seen = FxHashSet::default();
    drafts.retain(|draft| seen.insert((draft.finding.primary.span, draft.finding.address.clone())));
    let reported: FxHashSet<Span> = drafts.iter().map(|draft| draft.finding.primary.span).collect();
    let from_rows = of_modules
        .iter()
        .map(|found| found.draft(analysis))
        .filter(|draft| !reported.contains(&draft.finding.primary.span));
    drafts.extend(from_rows.map(|mut draft| {
        draft.finding.primary.message = "has no effect".to_owned();
        draft
    }));
    drafts
}

/// The single values in `value` that are set to something.
fn leaves<'a>(model: &Model<'a>, value: Value<'a>) -> Vec<Value<'a>> {
    match value.kind {
        Kind::Null | Kind::String("") | Kind::Bool(_) | Kind::Number(_) | Kind::Choice(_) | Kind::Map(_) => Vec::new(),
        Kind::List(list) => list.items.iter().flat_map(|&item| leaves(model, model.heap.taken(item, value))).collect(),
        _ => vec![value],
    }
}

fn input_of<'a>(model: &Model<'a>, module: &'a ModuleInstance<'a>, value: Value<'a>) -> Option<Input<'a>> {
    let is_users = |step: &Step<'a>| {
        module.is_inside(step.module) && (blame::is_editable_argument(step) || matches!(step.kind, StepKind::Given(_)))
    };
    let (entry, identity) = value.flow.entry(&is_users)?;
    let (StepKind::Argument(written) | StepKind::Given(written)) = entry.kind else { return None };
    let trail = value.flow.trail();
    // A default that fills in an object's missing field is the module's own doing.
    let origin = trail.iter().find(|step| !matches!(step.kind, StepKind::Member | StepKind::Function(_)));
    if origin.is_some_and(|step| matches!(step.kind, StepKind::Default(_)) && step.module.is_inside(entry.module)) {
        return None;
    }
    // What may well be null is not an input that somebody plainly set.
    if matches!(value.kind, Kind::Opaque(_, tfsettle_engine::value::Presence::MaybeNull)) && may_be_optional(&trail) {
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

fn field_name(model: &Model, place: Span) -> Option<String> {
    let text = model.text(place);
    text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-').then_some(text)
}

/// The resource of the module that takes the input's place.
fn own_resource<'a>(discard: &Discard<'a>, input: &Input<'a>) -> Option<&'a Instance<'a>> {
    let chosen = discard.chosen.as_list().and_then(|list| list.items.first().copied()).unwrap_or(discard.chosen);
    let read = chosen
        .flow
        .trail()
        .into_iter()
        .rev()
        .find_map(|step| if let StepKind::Read(read) = step.kind { Some(read) } else { None })?;
    let own = read.instance;
    let is_certain =
        own.existence.guard.len() <= input.entry.module.existence.guard.len() && own.existence.disabled_by.is_none();
    let is_input_itself = input.value.flow.reads().any(|given| given.instance.id == own.id)
        || chosen.identity() == input.value.identity();
    (own.is_managed() && own.module.is_inside(input.entry.module) && is_certain && !is_input_itself).then_some(own)
}

impl<'a> Uses<'_, 'a> {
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

    fn is_live(&self, input: &Input<'a>) -> bool {
        let (model, module) = (self.model, input.entry.module);
        // A node that the caller made may also be used by the caller, so outside the module only the argument's own counts.
        let is_own_node = input.identity.own_steps().next().is_some_and(|step| match input.entry.kind {
            StepKind::Argument(written) | StepKind::Given(written) => written.span().contains(step.span),
            _ => false,
        });
        model.is_incomplete || self.is_used_in(if is_own_node { model.root_module() } else { module }, input.identity)
    }

    fn is_used_in(&self, module: &ModuleInstance, flow: Flow<'a>) -> bool {
        let collect = || {
            let mut seen = FxHashSet::default();
            let inside = self.all().iter().filter(|(user, _)| self.model.modules[*user].is_inside(module));
            inside.for_each(|&(_, value)| self.model.heap.contents(value).collect_ingredients(&mut seen));
            seen
        };
        self.ingredients.borrow_mut().entry(module.id).or_insert_with(collect).contains(&flow.id())
    }

    /// The first resource, other than `own`, that gets the chosen value, and the argument that holds it.
    fn first_user(&self, chosen: Flow<'a>, own: &Instance) -> Option<(&'a Instance<'a>, &'a str)> {
        let existing =
            self.model.instances.iter().filter(|one| one.id != own.id && one.existence.disabled_by.is_none());
        let mut arguments = existing.flat_map(|&one| {
            one.config.as_map().map_or(&[][..], |map| map.entries).iter().map(move |entry| (one, entry))
        });
        arguments.find(|(_, entry)| holds(self.model, entry.1, chosen)).map(|(one, entry)| (one, entry.0))
    }
}

fn holds<'a>(model: &Model<'a>, value: Value<'a>, ingredient: Flow<'a>) -> bool {
    let mut seen = FxHashSet::default();
    if value.marks().contains(Marks::MANAGED) {
        model.heap.contents(value).collect_ingredients(&mut seen);
    }
    seen.contains(&ingredient.id())
}

/// Inputs that the module never names, while it makes and uses a resource of the kind that they stand for.
fn unread_inputs<'a>(model: &Model<'a>) -> Vec<(Input<'a>, &'a Instance<'a>)> {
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
            let fields = whole
                .as_map()
                .map_or(&[][..], |map| map.entries)
                .iter()
                .map(|&(field, value)| (Some(field), model.heap.taken(value, whole)));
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
        let names_it = |references: Vec<Reference>| references.iter().any(|one| one.symbol == Symbol::Resource(index));
        let users: Vec<_> =
            module.resources.values().filter(|other| names_it(module.body_references(&other.block.body))).collect();
        let is_used = !users.is_empty()
            || module.locals.values().any(|local| names_it(module.references(&local.attribute().value)));
        let own = &module.resources[index];
        let mut labels =
            users.into_iter().chain([own]).flat_map(|one| &one.block.labels).flat_map(|label| label.split(['_', '-']));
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

/// In a root, a variable that nobody has set yet would be dropped just the same.
fn unset_inputs<'a>(uses: &Uses<'_, 'a>) -> Vec<Draft<'a>> {
    let model = uses.model;
    let report = |discard: &Discard<'a>| {
        let step = discard
            .dropped
            .flow
            .own_steps()
            .last()
            .filter(|step| step.module.caller.is_none() && !model.root.is_library)?;
        let (StepKind::Default(name), own) = (step.kind, discard.chosen.flow.reads().next()?.instance) else {
            return None;
        };
        let variable = model.root_variable(model.root_module().module?.variables.get_index_of(name)?)?;
        if discard.module.caller.is_some()
            || !own.existence.is_certain()
            || uses.is_used_in(discard.module, variable.flow)
        {
            return None;
        }
        let has_value = leaves(model, variable).iter().any(|leaf| leaf.is_known());
        if matches!(variable.kind, Kind::List(_) | Kind::Map(_) | Kind::Bool(_) | Kind::Number(_)) {
            return None;
        }
        let (severity, verb) =
            if has_value { (Severity::Warning, "ignores") } else { (Severity::Hint, "would ignore") };
        let message = format!("this configuration {verb} `var.{name}` and uses {}, which it creates", short_name(own));
        let mut finding = Finding::new(
            Rule::OverriddenInput,
            severity,
            own.address(),
            Label::new(step.span, "a value here has no effect"),
            message,
        );
        finding.relate(Label::new(discard.decision.span, format!("picks {}", short_name(own))));
        let user = uses.first_user(discard.chosen.flow, own)?.0;
        finding.relate(Label::new(user.header(), format!("gets {}", short_name(own))).at(user.address()));
        finding.address = user.address();
        finding.help = format!("create {} only when `var.{name}` is null", short_name(own));
        Some(Draft::new(finding, Vec::new()))
    };
    model
        .discards
        .iter()
        .filter(|discard| !discard.dropped.marks().contains(Marks::INPUT) && !model.is_incomplete)
        .filter_map(report)
        .collect()
}

fn report<'a>(
    analysis: &Analysis<'_, 'a>,
    input: &Input<'a>,
    own: &'a Instance<'a>,
    dropped: Option<(&Discard<'a>, (&'a Instance<'a>, &'a str))>,
    never_applied: &[Match<'_, 'a>],
) -> Draft<'a> {
    let model = analysis.model;
    let switch = dropped.and_then(|(discard, _)| switch(discard, own, input));
    // A wrapper that passes on both the input and the switch leaves the choice to its own caller.
    let trail = input.value.flow.trail();
    let sets_switch = |outer: &Step| {
        switch
            .iter()
            .flat_map(|(_, value)| value.flow.own_steps())
            .any(|step| blame::is_editable_argument(step) && step.module.id == outer.module.id)
    };
    let outermost = trail
        .iter()
        .find(|step| blame::is_editable_argument(step) && step.module.id < input.entry.module.id && sets_switch(step));
    let (module, place) =
        outermost.map_or((input.entry.module, input.place), |step| (step.module, blame::narrowest(step, &trail)));
    let name = outermost.and_then(|_| field_name(model, place)).unwrap_or_else(|| input.name.clone());
    let switch = switch.and_then(|(name, value)| {
        let passed = value.flow.own_steps().find_map(|step| match step.kind {
            StepKind::Argument(written) if step.module.id == module.id => Some(written.name.as_str()),
            _ => None,
        });
        Some((passed.unwrap_or(name), value.to_bool()?))
    });
    let noun = noun(own.resource.type_name());
    let own_id = own.attribute(model.heap, "id", own.header());
    let takes_own = |value: Value<'a>| match dropped {
        Some((discard, _)) => holds(model, value, discard.chosen.flow),
        None => value.flow.reads().any(|read| read.instance.id == own.id) || value.identity() == own_id.identity(),
    };
    let stuck = never_applied.iter().find_map(|found| {
        let Target::Resource(holder) = found.target else { return None };
        matching::collect(model.heap, holder.config, &matching::segments(found.attribute))
            .0
            .into_iter()
            .any(takes_own)
            .then_some((found, holder))
    });
    let user = stuck.map(|(_, holder)| holder).or(dropped.map(|(_, (user, _))| user));

    let address = if module.caller.is_some() { module.address() } else { user.unwrap_or(own).address() };
    let message =
        format!("{} ignores the {noun} you pass in `{}` and uses one it creates", blame::call_name(module), name);
    let label = user.map_or("is never read".to_owned(), |user| format!("never reaches {}", short_name(user)));
    let mut finding =
        Finding::new(Rule::OverriddenInput, Severity::Warning, address, Label::new(place, label), message);
    let callers = trail.iter().copied().filter(|step| blame::is_editable_argument(step) && step.module.id < module.id);
    blame::add_trail(model, &mut finding, &callers.collect::<Vec<_>>());
    if let Some((discard, _)) = dropped {
        let reason = switch.as_ref().map_or(String::new(), |(name, value)| format!("`{name}` is {value}, so "));
        finding.relate(Label::new(discard.decision.span, format!("{reason}the module's own {noun} wins")));
    }
    finding.relate(Label::new(own.header(), format!("the module's own {noun}")).at(own.address()));
    if let Some(user) = user {
        finding.relate(Label::new(user.header(), format!("gets that {noun}")).at(user.address()));
    }
    if let Some((found, _)) = stuck {
        finding.notes.push(found.fill(&found.row.why));
        (finding.row, finding.references) = (Some(found.row.id.clone()), found.row.sources.clone());
    }
    let to_keep_yours =
        switch.map_or("make the module use it".to_owned(), |(name, value)| format!("set `{name} = {}`", !value));
    finding.help = format!(
        "check which {noun} is in use first, since the module destroys its own when it stops creating it. \
         If it is yours, {to_keep_yours}; if it is the module's, delete this argument"
    );
    blame::qualify(model, &mut finding, &[tfsettle_engine::model::Existence { guard: &[], ..module.existence }], &[]);
    Draft::new(finding, Vec::from_iter(stuck.map(|(_, holder)| Change::new(holder, Action::Update))))
}

fn noun(type_name: &str) -> String {
    let words = type_name.split_once('_').map_or(type_name, |(_, rest)| rest).split('_');
    let noun = words
        .map(|word| {
            if matches!(word, "kms" | "iam" | "vpc" | "db" | "sns" | "sqs" | "s3" | "acm" | "lb") {
                word.to_uppercase()
            } else {
                word.to_owned()
            }
        })
        .collect::<Vec<_>>()
        .join(" ");
    if type_name.starts_with("random_") && noun != "password"
        || type_name == "terraform_data"
        || type_name == "null_resource"
    {
        "value".to_owned()
    } else {
        noun
    }
}

/// The boolean variable that most plausibly made the choice, and its value.
fn switch<'a>(discard: &Discard<'a>, own: &Instance<'a>, input: &Input<'a>) -> Option<(&'a str, Value<'a>)> {
    let module = discard.module.module?;
    let count = own.resource.block.body.expression("count").filter(|_| own.module.id == discard.module.id);
    let mut pending: Vec<&Expr> = [Some(discard.decision), count].into_iter().flatten().collect();
    let (mut seen, mut flags) = (FxHashSet::default(), Vec::new());
    while let Some(expr) = pending.pop() {
        for reference in module.references(expr).into_iter().filter(|reference| seen.insert(reference.symbol)) {
            match reference.symbol {
                Symbol::Local(index) => pending.push(&module.locals[index].attribute().value),
                Symbol::Variable(index) => {
                    let value = discard.module.variable(index).filter(|value| matches!(value.kind, Kind::Bool(_)));
                    flags.extend(value.map(|on| (module.variables[index].block.label(0), on)));
                }
                _ => {}
            }
        }
    }
    let topic = format!("{}_{}", input.name, own.resource.type_name());
    let shared_words = |name: &str| name.split('_').filter(|word| topic.split('_').any(|other| other == *word)).count();
    let is_only = flags.len() == 1;
    flags
        .into_iter()
        .filter(|(name, _)| is_only || shared_words(name) > 0)
        .max_by_key(|(name, _)| (name.starts_with("create"), shared_words(name)))
}
