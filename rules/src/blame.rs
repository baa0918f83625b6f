//! Which line to point at, how the cause gets from there to its effect, and how sure we may sound.

use tfsettle_engine::model::{Existence, Instance, ModuleInstance};
use tfsettle_engine::value::{Basis, Marks, PLACEHOLDER, Step, StepKind, Test, Value};
use tfsettle_engine::{Model, Span};

use crate::{Finding, Label, Severity};

/// Middle steps beyond these are left out of a trail.
const MAX_TRAIL: usize = 6;

/// Where the user can change what happens at `own` in `module`, given the `trail` that led there.
pub fn editable_place<'a>(module: &'a ModuleInstance<'a>, trail: &[Step<'a>], own: Span) -> Span {
    let entry = trail.iter().find(|step| is_editable_argument(step) && module.is_inside(step.module));
    match (entry, module.editable_call()) {
        (Some(step), _) => narrowest(step, trail),
        (None, Some(call)) if module.is_downloaded => call,
        _ => own,
    }
}

pub fn is_editable_argument(step: &Step) -> bool {
    match step.kind {
        StepKind::Argument(_) => step.module.caller.is_some_and(|(parent, _)| !parent.is_downloaded),
        StepKind::Given(written) => step.module.unit_source.is_some() && written.name == "inputs",
        _ => false,
    }
}

/// The field of an argument that a value was written in, or else the argument's name.
pub fn narrowest(step: &Step, trail: &[Step]) -> Span {
    let (StepKind::Argument(written) | StepKind::Given(written) | StepKind::Setting(written)) = step.kind else {
        return step.span;
    };
    // What went into a function is no longer a part of its result.
    let trail = &trail[trail.iter().rposition(|one| matches!(one.kind, StepKind::Function(_))).unwrap_or(0)..];
    let inside =
        trail.iter().find(|inner| matches!(inner.kind, StepKind::Member) && written.value.span.contains(inner.span));
    inside.map_or(step.span, |inner| inner.span)
}

/// Whether a span is in a real file, and not in text from the command line or a computed template.
pub fn is_on_disk(model: &Model, span: Span) -> bool {
    model.workspace.source(span.file).path.is_absolute()
}

/// Labels the named places that a value passed.
pub fn add_trail(model: &Model, finding: &mut Finding, trail: &[Step]) {
    let mut labels = Vec::new();
    let origin = trail.iter().position(|step| !matches!(step.kind, StepKind::Function(_) | StepKind::File));
    // Several steps may share a line, so more are looked at than are shown.
    let is_near_an_end = |index: usize| index.min(trail.len() - 1 - index) < 8 * MAX_TRAIL;
    for (index, step) in trail.iter().enumerate().filter(|(index, _)| is_near_an_end(*index)) {
        let message = match step.kind {
            StepKind::Member if origin == Some(index) => "written here".to_owned(),
            StepKind::Default(name) => format!("the default of `{name}`"),
            StepKind::Given(written) => format!("`{}` is set here", written.name),
            StepKind::Local(name) => format!("through `local.{name}`"),
            StepKind::Argument(_) => format!("passed to {}", call_name(step.module)),
            StepKind::Output(name) => format!("through output `{name}`"),
            _ => continue,
        };
        let is_shown = |other: &Label| is_on_one_line(model, other.span, step.span);
        if is_on_disk(model, step.span) && !finding.labels().chain(&labels).any(is_shown) {
            labels.push(Label::new(step.span, message));
        }
    }
    if labels.len() > MAX_TRAIL {
        labels.drain(MAX_TRAIL / 2..labels.len() - MAX_TRAIL / 2);
    }
    labels.into_iter().for_each(|label| finding.relate(label));
}

fn is_on_one_line(model: &Model, a: Span, b: Span) -> bool {
    a.file == b.file && {
        let source = model.workspace.source(a.file);
        source.line_index(a.start as usize) == source.line_index(b.start as usize)
    }
}

/// Lowers a finding's severity to what its conditions allow, and says what they are.
pub fn qualify(model: &Model, finding: &mut Finding, existences: &[Existence], conditions: &[Test]) {
    if let Some(switch) = existences.iter().find_map(|existence| existence.disabled_by) {
        finding.severity = Severity::Hint;
        finding.relate(Label::new(switch, "only if enabled: a variable's default switches this off"));
    }
    let given: Vec<&Test> = existences.iter().flat_map(|existence| existence.guard).collect();
    let further = conditions.iter().filter(|test| !given.iter().any(|known| known.implies(test)));
    let (mut said, mut is_named) = (Vec::new(), false);
    for test in given.iter().copied().chain(further) {
        let (most, note) = match test.basis {
            Basis::Clock => continue,
            Basis::Period => {
                (Severity::Warning, Some("Runs within one minute or hour agree; later ones do not.".to_owned()))
            }
            Basis::Named(_) => (Severity::Warning, None),
            Basis::Intended => (Severity::Warning, None),
            Basis::Unseen => (Severity::Hint, None),
        };
        finding.severity = finding.severity.min(most);
        if let Basis::Named(name) = test.basis
            && !std::mem::replace(&mut is_named, true)
        {
            finding.message += &format!(" (when `{}` is {name:?})", one_line(&model.text(test.span)));
        }
        if test.basis == Basis::Unseen && is_on_disk(model, test.span) {
            finding.relate(Label::new(test.span, "it depends on this, which source does not show"));
        }
        if test.basis == Basis::Intended
            && given.iter().any(|own| own.span == test.span)
            && is_on_disk(model, test.span)
        {
            finding.relate(Label::new(test.span, "when this makes the block exist"));
        }
        said.extend(note.filter(|note| !said.contains(note)));
    }
    finding.notes.append(&mut said);
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `module.eks`, as its caller writes it.
pub fn call_name(module: &ModuleInstance) -> String {
    module.caller.map_or_else(|| "this configuration".to_owned(), |(_, call)| format!("module.{}", call.name()))
}

/// `aws_vpc.main`, as its own module writes it.
pub fn short_name(instance: &Instance) -> String {
    format!("{}.{}", instance.type_name(), instance.resource.name())
}

/// An instance as it is known at `place`: `module.db.aws_db_instance.this`, if that is in a call around it.
pub fn name_at<'a>(instance: &Instance<'a>, place: Span) -> String {
    let calls: Vec<_> = instance.module.lineage().filter_map(|module| module.caller).map(|(_, call)| call).collect();
    let between = calls.iter().position(|call| call.block.span.contains(place)).map_or(0, |outermost| outermost + 1);
    calls[..between].iter().fold(short_name(instance), |inner, call| format!("module.{}.{inner}", call.name()))
}

/// Advice is written for whoever can edit `module`, which nobody here can if it is a download.
pub fn say_where_to_act<'a>(finding: &mut Finding, module: &'a ModuleInstance<'a>) {
    if module.is_downloaded && module.editable_call() == Some(finding.primary.span) {
        finding.help = format!("through the module's inputs or in its own repository, {}", finding.help);
    } else if module.is_downloaded && finding.help.contains("`ignore_changes`") {
        finding.help += ". Only the module's own source can set `ignore_changes`";
    }
}

/// A value for a message. Sensitive ones are never spelled.
pub fn describe(value: Value) -> String {
    const MAX_CHARACTERS: usize = 60;
    match (value.outline(), value.flow.reads().last()) {
        _ if value.marks().contains(Marks::SENSITIVE) => "a sensitive value".to_owned(),
        (Some(text), _)
            if text.chars().count() <= MAX_CHARACTERS && value.to_number().is_some() && value.as_str().is_none() =>
        {
            text.into_owned()
        }
        (Some(text), _) if text.chars().count() <= MAX_CHARACTERS => format!("{:?}", text.replace(PLACEHOLDER, "…")),
        (_, Some(read)) => format!("`{}.{}`", short_name(read.instance), read.attribute),
        _ => "this value".to_owned(),
    }
}

/// `a`, `a and b`, or `a, b and 3 more`.
pub fn enumerate(names: &[String], and: &str) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first, second] => format!("{first} {and} {second}"),
        [first, second, third] => format!("{first}, {second} {and} {third}"),
        [first, second, rest @ ..] => format!("{first}, {second} {and} {} more", rest.len()),
    }
}
