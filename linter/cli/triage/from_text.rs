//! Reads a plan as people paste it. Only brackets give it structure, since pasting ruins indentation.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::plan::{Action, Change, Node, Plan, Reason};

/// What CI systems and Terragrunt put in front of each line.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"\[?([0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ])?[0-9]{2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?(Z|[+-][0-9]{2}:?[0-9]{2})?\]?";
    Regex::new(&format!(r"^([^\t]*\t[^\t]*\t)?\x{{feff}}?{time}( [0-9a-f]{{2}}[OE]\+?| STDOUT( \[[^\]]*\])? \S+:)?"))
        .expect("the pattern is fixed")
});

const HEADERS: [(&str, Action); 13] = [
    (" will be created", Action::Create),
    (" will be updated in-place", Action::Update),
    (" is tainted, so ", Action::Replace),
    (" must be replaced", Action::Replace),
    (" will be replaced", Action::Replace),
    (" will be destroyed", Action::Delete),
    (" will be read during apply", Action::Read),
    (" has moved to ", Action::Record),
    (" will be imported", Action::Record),
    (" will no longer be managed", Action::Record),
    (" will be removed from the ", Action::Record),
    (" has been changed", Action::Update),
    (" has changed", Action::Update),
];
const MAX_DEPTH: usize = 200;
const UNKNOWN: &str = "(known after apply)";

struct Reader<'t> {
    lines: &'t [&'t str],
    at: usize,
    forces_replacement: bool,
    is_cut_off: bool,
}

type Pair = (Node, Node);

pub fn read(text: &str) -> Result<Plan, String> {
    let plain: Vec<String> = text
        .split('\n')
        .map(|line| if line.contains('\u{1b}') { strip_colours(line) } else { line.to_owned() })
        .collect();
    let lines: Vec<&str> =
        plain.iter().map(|line| line[PREFIX.find(line).map_or(0, |prefix| prefix.end())..].trim()).collect();
    let (mut reader, mut plan) =
        (Reader { lines: &lines, at: 0, forces_replacement: false, is_cut_off: false }, Plan::default());
    let mut is_plan = false;
    while let Some(line) = reader.next() {
        if let Some((address, action, rest)) = header(line) {
            let list = if rest.starts_with(" has been") || rest.starts_with(" has changed") {
                &mut plan.drift
            } else {
                &mut plan.changes
            };
            list.push(reader.resource(address, action, rest));
        } else if line == "Changes to Outputs:" {
            reader.outputs(&mut plan.outputs);
        }
        is_plan |= line.starts_with("No changes.") || line.starts_with("Plan: 0 to add, 0 to change, 0 to destroy");
    }
    plan.drift.extend(vanished(&lines, &plan.changes));
    // A log may print its plan twice.
    for list in [&mut plan.changes, &mut plan.drift, &mut plan.outputs] {
        let mut seen = rustc_hash::FxHashSet::default();
        list.retain(|change| seen.insert((change.address.clone(), change.action.name())));
        is_plan |= !list.is_empty();
    }
    if is_plan {
        Ok(plan)
    } else {
        Err("it has no line such as `# aws_vpc.main will be updated in-place`, and does not say `No changes.`"
            .to_owned())
    }
}

/// What was refreshed and is then created has been deleted, though from 1.2 the text seldom says so.
fn vanished(lines: &[&str], changes: &[Change]) -> Vec<Change> {
    let refreshed: rustc_hash::FxHashSet<&str> =
        lines.iter().filter_map(|line| Some(line.split_once(": Refreshing state...")?.0)).collect();
    let deletion = |change: &Change| Change {
        address: change.address.clone(),
        action: Action::Delete,
        reason: change.reason,
        before: Node::Null,
        after: Node::Null,
        forcing: Vec::new(),
    };
    let is_gone = |change: &&Change| change.action == Action::Create && refreshed.contains(change.address.as_str());
    changes.iter().filter(is_gone).map(deletion).collect()
}

/// Tabs are kept, since they mark a CI log's columns.
fn strip_colours(line: &str) -> String {
    line.split('\t').map(strip_ansi_escapes::strip_str).collect::<Vec<_>>().join("\t")
}

fn header(line: &str) -> Option<(&str, Action, &str)> {
    let title = line.strip_prefix("# ")?;
    let end = find_outside_strings(title, " ")?;
    let rest = title[end..]
        .strip_prefix(" (deposed object")
        .and_then(|rest| rest.split_once(')'))
        .map_or(&title[end..], |(_, rest)| rest);
    let action =
        HEADERS.iter().chain(&[(" has been deleted", Action::Delete)]).find(|(words, _)| rest.starts_with(words))?.1;
    title[..end].contains('.').then_some((&title[..end], action, rest))
}

fn find_outside_strings(text: &str, wanted: &str) -> Option<usize> {
    let (mut in_string, mut is_escaped) = (false, false);
    text.char_indices().map(|(at, _)| at).find(|&at| {
        let is_found = !in_string && text[at..].starts_with(wanted);
        in_string ^= !is_escaped && text[at..].starts_with('"');
        is_escaped = in_string && !is_escaped && text[at..].starts_with('\\');
        is_found
    })
}

/// Atlantis writes `!` for `~`.
fn split_sign(line: &str) -> (char, &str) {
    match line.split_once(' ') {
        Some((sign @ ("+" | "-" | "~" | "!" | "-/+" | "+/-" | "<="), rest)) => {
            (if matches!(sign, "+" | "-") { line.as_bytes()[0] as char } else { '~' }, rest.trim_start())
        }
        _ => (' ', line),
    }
}

impl<'t> Reader<'t> {
    fn next(&mut self) -> Option<&'t str> {
        self.at += 1;
        self.lines.get(self.at - 1).copied()
    }

    fn peek(&self) -> Option<&'t str> {
        self.lines.get(self.at).copied()
    }

    fn resource(&mut self, address: &str, action: Action, title: &str) -> Change {
        let mut reason = match title {
            _ if title.contains("replace_triggered_by") => Reason::Triggered,
            _ if title.contains("tainted") || title.contains("as requested") => Reason::Unexplained,
            _ => Reason::None,
        };
        while let Some(note) = self.peek().filter(|line| line.is_empty() || line.starts_with("# (")) {
            reason = if note.contains("not yet known") { Reason::UnknownArgument } else { reason };
            self.at += 1;
        }
        let (mut forcing, has_body) = (Vec::new(), self.peek().is_some_and(|line| line.ends_with('{')));
        self.at += usize::from(has_body);
        self.is_cut_off = !has_body;
        let (before, after) = if has_body { self.fields(0, &mut forcing).0 } else { Pair::default() };
        let reason = if self.is_cut_off { Reason::Unexplained } else { reason };
        Change { address: address.to_owned(), action, reason, before, after, forcing }
    }

    fn outputs(&mut self, into: &mut Vec<Change>) {
        while let Some((sign, (name, value))) =
            self.peek().map(split_sign).and_then(|(sign, rest)| Some((sign, rest.split_once(" = ")?)))
        {
            self.at += 1;
            let (before, after) = self.value(sign, value, 1);
            let action = if sign == '+' {
                Action::Create
            } else if sign == '-' {
                Action::Delete
            } else {
                Action::Update
            };
            into.push(Change {
                address: format!("output.{}", name.trim()),
                action,
                reason: Reason::None,
                before,
                after,
                forcing: Vec::new(),
            });
        }
    }

    /// The next line of a bracketed part, without its comment. A new resource's header ends the part early.
    fn inner_line(&mut self) -> Option<(char, &'t str)> {
        let line = self.peek().filter(|line| header(line).is_none() && !line.starts_with("Plan: "));
        self.is_cut_off |= line.is_none();
        let (sign, line) = split_sign(line?);
        self.at += 1;
        let Some(comment) = find_outside_strings(line, " # ") else { return Some((sign, line)) };
        self.forces_replacement |= line[comment..].contains("forces replacement");
        Some((sign, line[..comment].trim_end()))
    }

    /// The fields up to a closing brace, and the line that has the brace.
    fn fields(&mut self, depth: usize, forcing: &mut Vec<String>) -> (Pair, &'t str) {
        let (mut old, mut new, mut closing) = (BTreeMap::new(), BTreeMap::new(), "");
        loop {
            if depth == 0 {
                self.forces_replacement = false;
            }
            let Some((sign, line)) = self.inner_line() else { break };
            let (name, (before, after)) = match find_outside_strings(line, " = ") {
                _ if line.starts_with('}') => {
                    closing = line;
                    break;
                }
                _ if line.starts_with('#') && line.contains("hidden") => {
                    ("#".to_owned(), (Node::Hidden(self.at), Node::Hidden(self.at)))
                }
                _ if line.is_empty() || line.starts_with('#') => continue,
                Some(at) => (unquote(line[..at].trim()), self.value(sign, &line[at + 3..], depth + 1)),
                None => {
                    let name = line.split(' ').next().unwrap_or_default().to_owned();
                    self.is_cut_off |= !(line.ends_with(['{', '}']) || line.ends_with(UNKNOWN));
                    let (before, after) = self.value(
                        sign,
                        line.rsplit_once(" {").map_or(UNKNOWN, |(_, rest)| if rest.is_empty() { "{" } else { "{}" }),
                        depth + 1,
                    );
                    let push = |side: &mut BTreeMap<String, Node>, block: Node| match side.remove(&name) {
                        Some(Node::List(earlier)) => {
                            Node::List(earlier.into_iter().chain((block != Node::Null).then_some(block)).collect())
                        }
                        _ => Node::List(Vec::from_iter((block != Node::Null).then_some(block))),
                    };
                    let blocks = (push(&mut old, before), push(&mut new, after));
                    (name, blocks)
                }
            };
            forcing.extend((depth == 0 && self.forces_replacement).then(|| name.clone()));
            old.insert(name.clone(), before);
            new.insert(name, after);
        }
        // When the fields that name an element change, it has moved, and what is hidden of it need not pin it in place.
        if depth > 0 && ["key", "name"].iter().any(|name| old.get(*name) != new.get(*name)) {
            old.remove("#");
            new.remove("#");
        }
        ((Node::Map(old), Node::Map(new)), closing)
    }

    fn elements(&mut self, depth: usize) -> (Pair, &'t str) {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        while let Some((sign, line)) = self.inner_line() {
            let (before, after) = match line {
                _ if line.starts_with([']', ')']) => return ((Node::List(old), Node::List(new)), line),
                _ if line.starts_with('#') => (Node::Hidden(self.at), Node::Hidden(self.at)),
                "" => continue,
                _ => self.value(sign, line, depth + 1),
            };
            old.extend((sign != '+').then_some(before));
            new.extend((sign != '-').then_some(after));
        }
        ((Node::List(old), Node::List(new)), "")
    }

    fn value(&mut self, sign: char, written: &'t str, depth: usize) -> Pair {
        let written = written.trim().trim_end_matches(',');
        let arrow =
            find_outside_strings(written, " -> ").map(|at| (written[..at].trim_end(), written[at + 4..].trim_start()));
        let ((before, after), closing) = match (written, arrow) {
            _ if depth > MAX_DEPTH => {
                self.is_cut_off = true;
                return Pair::default();
            }
            (_, Some((old, new))) => ((self.scalar(old, 0), self.value('+', new, depth + 1).1), ""),
            ("{", _) => self.fields(depth, &mut Vec::new()),
            ("[", _) => self.elements(depth),
            ("jsonencode(", _) => {
                let ((old, new), closing) = self.elements(depth);
                let only = |side: Node| {
                    Box::new(if let Node::List(mut items) = side { items.pop().unwrap_or_default() } else { side })
                };
                ((Node::Json(only(old), false), Node::Json(only(new), sign == '~')), closing)
            }
            _ if written.starts_with("<<") => self.heredoc(sign),
            _ if written == UNKNOWN => ((Node::Null, Node::Unknown), ""),
            _ => ((self.scalar(written, 0), self.scalar(written, u64::from(sign == '~'))), ""),
        };
        // What follows the closing bracket can replace the whole of it.
        let after = match closing.split_once(" -> ").map(|(_, new)| new) {
            Some(new) => self.value('+', new, depth + 1).1,
            None => after,
        };
        (if sign == '+' { Node::Null } else { before }, if sign == '-' { Node::Null } else { after })
    }

    /// Its lines may start with signs of their own, so all that is read from it is whether it changes.
    fn heredoc(&mut self, sign: char) -> (Pair, &'t str) {
        let length = self.lines[self.at.min(self.lines.len())..].iter().position(|line| line.starts_with("EOT"));
        self.is_cut_off |= length.is_none();
        let text = self.lines.iter().skip(self.at).take(length.unwrap_or(0)).copied().collect::<Vec<_>>().join("\n");
        self.at += length.unwrap_or(0);
        let closing = length.and_then(|_| self.inner_line()).map_or("", |(_, line)| line);
        let side = |which: bool| {
            if sign == '~' {
                Node::Hidden(2 * self.at + usize::from(which) + self.lines.len())
            } else {
                Node::Scalar(text.clone())
            }
        };
        ((side(false), side(true)), closing)
    }

    /// `side` tells apart the two sides of a sensitive value that changes.
    fn scalar(&self, written: &str, side: u64) -> Node {
        match written.trim_end_matches(',') {
            "null" => Node::Null,
            UNKNOWN => Node::Unknown,
            "[]" => Node::List(Vec::new()),
            "{}" => Node::Map(BTreeMap::new()),
            note if note.starts_with('(') => Node::Sensitive(2 * self.at as u64 + side),
            text => Node::Scalar(unquote(text)),
        }
    }
}

fn unquote(text: &str) -> String {
    serde_json::from_str(text).unwrap_or_else(|_| text.to_owned())
}
