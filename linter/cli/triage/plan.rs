//! A plan, whichever form it was read from.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;
use serde_json::Value;

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// What a refresh found changed or gone.
    pub drift: Vec<Change>,
    pub outputs: Vec<Change>,
    /// By address without instance keys. Only a plan in JSON has these.
    pub dependencies: FxHashMap<String, Dependencies>,
    /// When it was made.
    pub timestamp: Option<String>,
}

#[derive(Default)]
pub struct Dependencies {
    /// Blocks and modules, without instance keys.
    pub addresses: Vec<String>,
    pub are_complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    Replace,
    Delete,
    Read,
    /// A move, an import or a forget, which changes only state.
    Record,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Action::Create => "create",
            Action::Update => "update",
            Action::Replace => "replace",
            Action::Delete => "delete",
            Action::Read => "read",
            Action::Record => "record",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    #[default]
    None,
    UnknownArgument,
    Triggered,
    /// Tainted or asked for, or its text is cut off: nothing in the diff can explain it away.
    Unexplained,
}

pub struct Change {
    pub address: String,
    pub action: Action,
    pub reason: Reason,
    pub before: Node,
    pub after: Node,
    /// The top-level attributes that force its replacement.
    pub forcing: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    #[default]
    Null,
    Unknown,
    /// Only a digest is kept, so it cannot be shown by mistake.
    Sensitive(u64),
    /// Left out of a text plan. Each stands only for itself.
    Hidden(usize),
    Scalar(String),
    /// Text that holds JSON, and a mark that differs when only its layout does.
    Json(Box<Node>, bool),
    List(Vec<Node>),
    Map(BTreeMap<String, Node>),
}

/// The smallest part of a change in which two values differ.
pub struct Difference<'p> {
    /// Names and keys, without indexes.
    pub path: Vec<&'p str>,
    pub before: &'p Node,
    pub after: &'p Node,
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Node {
        match value {
            Value::Null => Node::Null,
            Value::String(text) => Node::Scalar(text.clone()),
            Value::Array(items) => Node::List(items.iter().map(Node::from).collect()),
            Value::Object(fields) => {
                Node::Map(fields.iter().map(|(name, field)| (name.clone(), field.into())).collect())
            }
            other => Node::Scalar(other.to_string()),
        }
    }
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Node::Scalar(text) = self { Some(text) } else { None }
    }

    pub fn get(&self, name: &str) -> &Node {
        if let Node::Map(fields) = self { fields.get(name).unwrap_or(&Node::Null) } else { &Node::Null }
    }

    pub fn leaves(&self) -> Vec<&Node> {
        match self {
            Node::List(items) => items.iter().flat_map(Node::leaves).collect(),
            Node::Map(fields) => fields.values().flat_map(Node::leaves).collect(),
            Node::Json(inner, _) => inner.leaves(),
            leaf => vec![leaf],
        }
    }

    pub fn has_unknown(&self) -> bool {
        self.leaves().contains(&&Node::Unknown)
    }

    pub fn is_empty(&self) -> bool {
        self.leaves().iter().all(|leaf| **leaf == Node::Null || leaf.text() == Some(""))
    }

    /// The same elements in another order.
    pub fn is_reordering_of(&self, other: &Node) -> bool {
        let (Node::List(ours), Node::List(theirs)) = (self, other) else { return false };
        let [mut a, mut b] = [ours, theirs].map(Vec::from_iter);
        a.sort_unstable();
        b.sort_unstable();
        ours != theirs && a == b && !self.has_unknown()
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const MAX_CHARACTERS: usize = 90;
        match self {
            Node::Null => f.write_str("null"),
            Node::Unknown => f.write_str("(known after apply)"),
            Node::Sensitive(_) => f.write_str("(sensitive value)"),
            Node::Scalar(text) if text.chars().count() <= MAX_CHARACTERS => write!(f, "{text:?}"),
            Node::List(_) => f.write_str("[…]"),
            Node::Map(_) => f.write_str("{…}"),
            _ => f.write_str("\"…\""),
        }
    }
}

impl Change {
    pub fn differences(&self) -> Vec<Difference<'_>> {
        let mut found = Vec::new();
        compare(&self.before, &self.after, &mut Vec::new(), &mut found);
        // `tags_all` repeats what `tags` says.
        let in_tags: Vec<_> =
            found.iter().filter(|one| one.path.first() == Some(&"tags")).map(|one| one.path.get(1).copied()).collect();
        found.retain(|one| {
            one.path.first() != Some(&"tags_all")
                || !(in_tags.contains(&None) || in_tags.contains(&one.path.get(1).copied()))
        });
        // A replacement starts from nothing, so whatever is not configured goes back to null or unknown.
        if self.action == Action::Replace && !self.forcing.is_empty() {
            let is_forcing =
                |one: &Difference| one.path.first().is_some_and(|first| self.forcing.iter().any(|name| name == first));
            let is_zero = |node: &Node| node.is_empty() || matches!(node.text(), Some("0" | "false"));
            found.retain(|one| {
                is_forcing(one) || !(one.after.has_unknown() || (is_zero(one.before) && is_zero(one.after)))
            });
        }
        found
    }

    /// `aws_vpc` or `data.aws_vpc`.
    pub fn type_name(&self) -> String {
        let block = without_keys(&self.address);
        let local = block[module_of(&self.address).len()..].trim_start_matches('.');
        local.rsplit_once('.').map_or(local, |(type_name, _)| type_name).to_owned()
    }
}

fn compare<'p>(before: &'p Node, after: &'p Node, path: &mut Vec<&'p str>, found: &mut Vec<Difference<'p>>) {
    match (before, after) {
        _ if before == after && !after.has_unknown() => {}
        (Node::Map(old), Node::Map(new)) => {
            for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
                path.push(name);
                compare(before.get(name), after.get(name), path, found);
                path.pop();
            }
        }
        (Node::List(old), Node::List(new)) if old.len() == new.len() && !before.is_reordering_of(after) => {
            old.iter().zip(new).for_each(|(old, new)| compare(old, new, path, found));
        }
        (Node::Null, Node::List(_) | Node::Map(_)) | (Node::List(_) | Node::Map(_), Node::Null)
            if before.leaves().len() + after.leaves().len() == 1 => {}
        _ => found.push(Difference { path: path.clone(), before, after }),
    }
}

pub fn without_keys(address: &str) -> String {
    let (mut plain, mut in_key, mut in_string, mut is_escaped) = (String::new(), false, false, false);
    for character in address.chars() {
        match character {
            _ if in_string => {
                (in_string, is_escaped) = (is_escaped || character != '"', !is_escaped && character == '\\')
            }
            '"' => in_string = true,
            '[' | ']' => in_key = character == '[',
            _ => plain.extend((!in_key).then_some(character)),
        }
    }
    plain
}

/// `module.a.module.b`, without instance keys.
pub fn module_of(address: &str) -> String {
    let plain = without_keys(address);
    let parts: Vec<&str> = plain.split('.').collect();
    parts[..2 * parts.chunks_exact(2).take_while(|pair| pair[0] == "module").count()].join(".")
}
