//! What each wait of a data source leads to.

use rustc_hash::FxHashMap;
use tfsettle_engine::Span;
use tfsettle_engine::changes::{self, Place, Target, Wait, WaitKind};
use tfsettle_engine::model::Instance;

use crate::analysis::{Analysis, Unsettled};
use crate::blame::short_name;
use crate::{Label, ProviderFacts};

/// A read that can be put off, and one of its waits.
#[derive(Clone)]
pub struct Deferral<'a> {
    pub data: &'a Instance<'a>,
    pub wait: Wait<'a>,
    /// What it waits on first: one that never settles, if there is one.
    pub target: Target<'a>,
    /// The cause that keeps the target changing.
    pub cause: Option<Label>,
    /// Nothing that it waits on changes once it is made.
    pub waits_only_once: bool,
}

/// Remembers what each wait leads to, since many reads share one.
#[derive(Default)]
pub struct Waits<'a>(FxHashMap<Place, Option<Deferral<'a>>>);

impl<'a> Waits<'a> {
    pub fn of(
        &mut self,
        analysis: &Analysis<'_, 'a>,
        unsettled: &Unsettled,
        data: &'a Instance<'a>,
    ) -> Vec<Deferral<'a>> {
        let resolve = |wait: Wait<'a>| {
            let first = self.0.entry(wait.place).or_insert_with(|| follow(analysis, unsettled, data, wait)).clone()?;
            Some(Deferral { data, wait, cause: first.cause.filter(|_| unsettled.contains_key(&data.id)), ..first })
        };
        changes::waits(data).into_iter().filter_map(resolve).collect()
    }
}

fn follow<'a>(
    analysis: &Analysis<'_, 'a>,
    unsettled: &Unsettled,
    data: &'a Instance<'a>,
    wait: Wait<'a>,
) -> Option<Deferral<'a>> {
    let mut targets = changes::targets(analysis.model, &wait).peekable();
    let mut deferral = Deferral { data, wait, target: *targets.peek()?, cause: None, waits_only_once: true };
    for target in targets {
        let resource = if let Target::Resource(one) = target { Some(one) } else { None };
        if let Some(cause) = resource.and_then(|one| unsettled.get(&one.id)) {
            return Some(Deferral { target, cause: Some(cause.clone()), waits_only_once: false, ..deferral });
        }
        deferral.waits_only_once &= resource.is_some_and(ProviderFacts::is_made_once);
        if !deferral.waits_only_once && unsettled.is_empty() {
            break;
        }
    }
    Some(deferral)
}

impl Deferral<'_> {
    pub fn target_name(&self) -> String {
        match self.target {
            Target::Resource(one) if one.module.id == self.data.module.id => short_name(one),
            Target::Resource(one) => one.module.qualify(short_name(one)),
            Target::Module(module) => module.address(),
        }
    }

    pub fn target_label(&self) -> Label {
        let message =
            if self.cause.is_some() { "changes on every plan" } else { "any pending change here defers the read" };
        Label::new(self.target_span(), message).at(match self.target {
            Target::Resource(one) => one.address(),
            Target::Module(module) => module.address(),
        })
    }

    pub fn target_span(&self) -> Span {
        match self.target {
            Target::Resource(one) => one.header(),
            Target::Module(module) => module.caller.map_or(self.wait.span, |(_, call)| call.block.header),
        }
    }

    pub fn is_in_download(&self) -> bool {
        match self.wait.kind {
            WaitKind::ModuleDependsOn => self.wait.module.caller.is_some_and(|(parent, _)| parent.is_downloaded),
            _ => self.wait.module.is_downloaded,
        }
    }
}
