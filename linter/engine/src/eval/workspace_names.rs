//! Works out which workspaces a root is written for, from what it compares `terraform.workspace` with.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::WorkspaceNames;
use crate::value::{Identity, Value};

/// What was cut off the workspace's name to get some value.
#[derive(Clone, Copy, Default)]
struct Cut<'a> {
    prefix: &'a str,
    suffix: &'a str,
    /// This many characters, which we have not seen, in place of `prefix`.
    unseen_prefix: usize,
}

#[derive(Default)]
pub(super) struct Collector<'a> {
    cuts: FxHashMap<Identity, Cut<'a>>,
    comparisons: Vec<(Cut<'a>, &'a str, bool)>,
}

impl<'a> Collector<'a> {
    pub fn start(&mut self, workspace: Value<'a>) {
        self.cuts.entry(workspace.identity()).or_default();
    }

    pub fn called(&mut self, function: &str, arguments: &[Value<'a>], result: Value<'a>) {
        let Some(&cut) =
            arguments.first().filter(|_| !self.cuts.is_empty()).and_then(|first| self.cuts.get(&first.identity()))
        else {
            return;
        };
        let text = |index: usize| arguments.get(index).and_then(|argument| argument.as_str());
        let cut = match (function, text(1), text(2)) {
            ("lower" | "trimspace", ..) => cut,
            ("trimsuffix", Some(suffix), _) => Cut { suffix, ..cut },
            ("trimprefix", Some(prefix), _) | ("replace", Some(prefix), Some("")) if !prefix.starts_with('/') => {
                Cut { prefix, ..cut }
            }
            ("substr", ..) if arguments.get(2).is_some_and(|length| length.to_number().is_none_or(|n| n < 0.0)) => {
                let Some(offset) = arguments[1].to_number().filter(|offset| *offset >= 0.0) else { return };
                Cut { unseen_prefix: offset as usize, ..cut }
            }
            _ => return,
        };
        self.cuts.insert(result.identity(), cut);
    }

    pub fn is_derived(&self, value: Value<'a>) -> bool {
        self.cuts.contains_key(&value.identity())
    }

    /// Says whether `subject` comes from the workspace's name.
    pub fn compared(&mut self, subject: Value<'a>, name: &'a str, is_required: bool) -> bool {
        let cut = if self.cuts.is_empty() { None } else { self.cuts.get(&subject.identity()) };
        self.comparisons.extend(cut.map(|&cut| (cut, name, is_required && cut.unseen_prefix == 0)));
        cut.is_some_and(|cut| cut.unseen_prefix == 0)
    }

    pub fn finish(self) -> WorkspaceNames {
        let is_exhaustive = self.comparisons.iter().any(|&(_, _, is_required)| is_required);
        let prefixes: BTreeSet<&str> = self.cuts.values().map(|cut| cut.prefix).collect();
        let rebuild = |&(cut, middle, _): &(Cut, &str, bool)| {
            let prefix = match cut.unseen_prefix {
                0 => cut.prefix,
                length => prefixes.iter().find_map(|prefix| prefix.get(..length))?,
            };
            Some(format!("{prefix}{middle}{}", cut.suffix))
        };
        let relevant = self.comparisons.iter().filter(|&&(_, _, is_required)| is_required == is_exhaustive);
        WorkspaceNames {
            names: relevant.filter_map(rebuild).collect::<BTreeSet<_>>().into_iter().collect(),
            is_exhaustive,
        }
    }
}
