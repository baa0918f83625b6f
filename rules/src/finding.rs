//! What a rule reports. It owns its data, and so outlives the model.

use std::collections::BTreeSet;
use std::path::PathBuf;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tfsettle_engine::Span;
use tfsettle_engine::changes::Action;

use crate::{Fix, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Hint => "hint",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
    pub address: Option<String>,
}

impl Label {
    pub fn new(span: Span, message: impl Into<String>) -> Label {
        Label { span, message: message.into(), address: None }
    }

    pub fn at(self, address: String) -> Label {
        Label { address: Some(address).filter(|address| !address.is_empty()), ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Consequence {
    pub address: String,
    pub action: Action,
    /// The change that brings this one about, if the finding does not do so by itself.
    pub because_of: Option<String>,
}

impl Consequence {
    pub fn direct(address: String, action: Action) -> Self {
        Consequence { address, action, because_of: None }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// The id of the catalogue row behind it.
    pub row: Option<String>,
    pub severity: Severity,
    /// One line that stands alone.
    pub message: String,
    pub notes: Vec<String>,
    pub help: String,
    pub address: String,
    /// The line that the user can edit.
    pub primary: Label,
    /// The trail, from the cause to its effect.
    pub related: Vec<Label>,
    pub consequences: Vec<Consequence>,
    pub references: Vec<String>,
    pub fix: Option<Fix>,
    pub roots: BTreeSet<PathBuf>,
    /// The environments that it holds in, when its root has several.
    pub environments: BTreeSet<String>,
    /// Given when the report is put together.
    pub fingerprint: String,
    /// How many instances, over all roots, it stands for.
    pub count: usize,
}

impl Finding {
    pub fn new(rule: Rule, severity: Severity, address: String, primary: Label, message: impl Into<String>) -> Finding {
        Finding {
            rule,
            row: None,
            severity,
            message: message.into(),
            notes: Vec::new(),
            help: String::new(),
            address,
            primary,
            related: Vec::new(),
            consequences: Vec::new(),
            references: Vec::new(),
            fix: None,
            roots: BTreeSet::new(),
            environments: BTreeSet::new(),
            fingerprint: String::new(),
            count: 1,
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        std::iter::once(&self.primary).chain(&self.related)
    }

    /// Adds a label, unless its place has one.
    pub fn relate(&mut self, label: Label) {
        if let Some(existing) = self.related.iter_mut().find(|existing| existing.span == label.span) {
            existing.address = existing.address.take().or(label.address);
        } else if label.span != self.primary.span
            || label.address.as_ref().is_some_and(|address| *address != self.address)
        {
            self.related.push(label);
        }
    }

    /// Findings with one key are one cause.
    pub fn key(&self) -> (Span, Rule, Option<String>) {
        // An input is dropped for one reason, whatever a row adds about the outcome.
        (self.primary.span, self.rule, self.row.clone().filter(|_| self.rule != Rule::OverriddenInput))
    }

    /// Takes in another sighting of the same cause, and keeps the words of the more serious one.
    pub fn absorb(&mut self, mut other: Finding) {
        if other.severity > self.severity {
            std::mem::swap(self, &mut other);
        }
        self.count += other.count;
        self.roots.extend(other.roots);
        self.environments.extend(other.environments);
    }
}

/// One finding for each cause, however many roots reach it. The order of first sightings is kept.
pub fn merge(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let mut merged: IndexMap<_, Finding> = IndexMap::new();
    for finding in findings {
        match merged.get_mut(&finding.key()) {
            Some(first) => first.absorb(finding),
            None => drop(merged.insert(finding.key(), finding)),
        }
    }
    fold_lone_reads(merged.into_values().map(Some).collect())
}

/// Reads are grouped by what they wait on, and one root may have only some of the group that another has.
fn fold_lone_reads(mut findings: Vec<Option<Finding>>) -> Vec<Finding> {
    let mut groups = FxHashMap::default();
    for (index, finding) in findings.iter().flatten().enumerate().filter(|(_, one)| one.rule == Rule::DeferredRead) {
        for label in finding.related.iter().filter(|label| label.span != finding.primary.span) {
            groups.entry((label.span, label.message.clone(), finding.severity)).or_insert(index);
        }
    }
    for index in 0..findings.len() {
        let key = |one: &Finding| (one.primary.span, one.primary.message.clone(), one.severity);
        let group =
            findings[index].as_ref().and_then(|one| groups.get(&key(one))).filter(|&&at| findings[at].is_some());
        if let Some(Ok([lone, Some(group)])) = group.map(|&group| findings.get_disjoint_mut([index, group])) {
            lone.take().into_iter().for_each(|lone| group.absorb(lone));
        }
    }
    findings.into_iter().flatten().collect()
}
