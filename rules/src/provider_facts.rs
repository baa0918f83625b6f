//! What we know of providers: a digest of their schemas, a curated table, and models of attributes that only compute.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tfsettle_engine::Facts;
use tfsettle_engine::model::Instance;
use tfsettle_engine::value::{Heap, Kind, Value};
use tfsettle_engine::version::Version;

use crate::catalog::wildcard_match;

/// `linter/tools/digest.py` writes it and describes its format.
const DIGEST: &str = include_str!("../schema/digest.txt");

type ByType = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Curated {
    shared: Vec<String>,
    local_reads: Vec<String>,
    secret_reads: Vec<String>,
    names: ByType,
    unknown_after_update: ByType,
    replaces: ByType,
}

static CURATED: LazyLock<Curated> =
    LazyLock::new(|| toml::from_str(include_str!("../catalog/types.toml")).expect("a test reads it"));

pub struct ProviderFacts;

/// The rest of the digest's line that starts with `key`.
fn digest_line(key: &str) -> Option<&'static str> {
    static LINES: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| DIGEST.lines().map(|line| line.split_once(' ').unwrap_or((line, ""))).collect());
    LINES.get(key).copied()
}

fn digest_paths(type_name: &str, letter: &'static str) -> impl Iterator<Item = &'static str> + use<> {
    digest_line(type_name).unwrap_or_default().split(' ').filter_map(move |word| word.strip_prefix(letter))
}

fn lists(table: &ByType, type_name: &str, attribute: &str) -> bool {
    let mut rows = table.iter().filter(|(pattern, _)| wildcard_match(pattern, type_name).is_some());
    rows.any(|(_, attributes)| {
        attributes.iter().any(|listed| listed == attribute || (listed == "*" && attribute != "tags"))
    })
}

fn is_among(patterns: &[String], type_name: &str) -> bool {
    patterns.iter().any(|pattern| wildcard_match(pattern, type_name).is_some())
}

impl ProviderFacts {
    /// The version of a provider whose schema was digested.
    pub fn schema_version(family: &str) -> Option<Version> {
        digest_line(&format!("#{family}"))?.parse().ok()
    }

    pub fn is_known_type(type_name: &str) -> bool {
        digest_line(type_name).is_some()
    }

    /// A random value with no `keepers` has nothing that could drift or be updated.
    pub fn is_made_once(instance: &Instance) -> bool {
        instance.type_name().starts_with("random_") && instance.argument("keepers").is_none()
    }

    pub fn has_data_source(type_name: &str) -> bool {
        digest_paths(type_name, "d:").next().is_some()
    }

    /// The arguments that a resource shares with the data source of its name.
    pub fn lookup_arguments(type_name: &str) -> Vec<&'static str> {
        digest_paths(type_name, "k:").collect()
    }

    pub fn is_list_block(type_name: &str, path: &str) -> bool {
        digest_paths(type_name, "l:").any(|listed| listed == path)
    }

    pub fn is_unknown_until_created(instance: &Instance, attribute: &str) -> bool {
        instance.argument(attribute).is_none()
            && (matches!(attribute, "id" | "arn") || ProviderFacts.is_computed_only(instance.type_name(), attribute))
    }

    pub fn is_commonly_shared(type_name: &str) -> bool {
        is_among(&CURATED.shared, type_name)
    }

    pub fn reads_locally(type_name: &str) -> bool {
        is_among(&CURATED.local_reads, type_name)
    }

    pub fn reads_secret(type_name: &str) -> bool {
        is_among(&CURATED.secret_reads, type_name)
    }

    /// Whether an attribute names the object that has it.
    pub fn is_name(type_name: &str, attribute: &str) -> bool {
        let type_name = type_name.trim_start_matches("data.");
        let noun = ["_id", "_name", "_identifier"].iter().find_map(|ending| attribute.strip_suffix(ending));
        matches!(attribute, "id" | "arn" | "name" | "self_link")
            || noun.and_then(|noun| type_name.strip_suffix(noun)).is_some_and(|start| start.ends_with('_'))
            || CURATED.names.get(type_name).is_some_and(|names| names.iter().any(|name| name == attribute))
    }
}

impl Facts for ProviderFacts {
    fn is_computed_only(&self, type_name: &str, path: &str) -> bool {
        matches!((type_name, path), ("terraform_data", "id" | "output"))
            || digest_paths(type_name, "c:").any(|listed| listed == path)
    }

    fn is_write_only(&self, type_name: &str, path: &str) -> bool {
        // Providers name them alike, which covers those that are newer than the digest or not in it.
        path.ends_with("_wo") || digest_paths(type_name, "w:").any(|listed| listed == path)
    }

    fn is_map(&self, type_name: &str, path: &str) -> bool {
        digest_paths(type_name, "m:").any(|listed| listed == path)
    }

    fn forces_replacement(&self, type_name: &str, attribute: &str) -> bool {
        lists(&CURATED.replaces, type_name, attribute)
    }

    fn is_unknown_after_update(&self, type_name: &str, attribute: &str) -> bool {
        // Whoever takes the whole object takes these too.
        if attribute.is_empty() {
            CURATED.unknown_after_update.contains_key(type_name)
        } else {
            lists(&CURATED.unknown_after_update, type_name, attribute)
        }
    }

    fn compute<'a>(&self, heap: Heap<'a>, instance: &'a Instance<'a>, attribute: &str) -> Option<Value<'a>> {
        match (instance.type_name(), attribute) {
            ("data.aws_iam_policy_document", "json" | "minified_json") => Some(policy_document(heap, instance.config)),
            ("data.aws_default_tags", "tags") => default_tags(heap, instance.provider.config),
            (name, "member")
                if (name.ends_with("_service_account") || name.ends_with("_service_identity"))
                    && name.contains("google_") =>
            {
                let email = if name.contains("google_storage_") { "email_address" } else { "email" };
                heap.concatenate(&[
                    Kind::String("serviceAccount:").into(),
                    instance.attribute(heap, email, instance.header()),
                ])
                .ok()
            }
            ("data.null_data_source", "outputs") => instance.argument("inputs"),
            _ => None,
        }
    }
}

/// The `default_tags` of an AWS provider.
pub fn default_tags<'a>(heap: Heap<'a>, provider: Value<'a>) -> Option<Value<'a>> {
    let blocks = provider.get("default_tags")?;
    let block = blocks.as_list().map_or(Some(blocks), |list| list.items.first().copied())?;
    heap.across(block, |block| Ok(heap.taken(block.get("tags").unwrap_or(Value::null()), block))).ok()
}

fn policy_document<'a>(heap: Heap<'a>, config: Value<'a>) -> Value<'a> {
    const RENAMED: [(&str, &str); 7] = [
        ("sid", "Sid"),
        ("effect", "Effect"),
        ("actions", "Action"),
        ("not_actions", "NotAction"),
        ("resources", "Resource"),
        ("not_resources", "NotResource"),
        ("condition", "Condition"),
    ];
    let each = |blocks: Value<'a>, convert: &dyn Fn(Value<'a>) -> Value<'a>| heap.map_items(blocks, convert);
    let principal = |block: Value<'a>| match (block.get("type").and_then(Value::as_str), block.get("identifiers")) {
        (Some(kind), Some(identifiers)) => heap.object(vec![(kind, identifiers)]),
        _ => block,
    };
    let statement = |block: Value<'a>| {
        let mut fields = vec![("Effect", Kind::String("Allow").into())];
        fields.extend(
            RENAMED.iter().filter_map(|&(from, to)| Some((to, block.get(from).filter(|value| !value.is_null())?))),
        );
        let principals = [("principals", "Principal"), ("not_principals", "NotPrincipal")];
        fields.extend(principals.iter().filter_map(|&(from, to)| Some((to, each(block.get(from)?, &principal)))));
        heap.object(fields)
    };
    // Documents that are merged in stay as they are, beside the statements, which keeps two policies apart.
    let entries = config.as_map().map_or(&[][..], |map| map.entries).iter().filter(|(_, value)| !value.is_null());
    let convert = |&(name, value): &(&'a str, Value<'a>)| {
        if name == "statement" { ("Statement", each(value, &statement)) } else { (name, value) }
    };
    heap.json(heap.object(entries.map(convert).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_digest_is_found() {
        for line in DIGEST.lines() {
            let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
            assert_eq!(digest_line(name), Some(rest));
        }
        assert_eq!(digest_line("aws_no_such_thing"), None);
    }

    #[test]
    fn curated_types_exist() {
        let tables = [&CURATED.names, &CURATED.unknown_after_update, &CURATED.replaces];
        for name in tables.into_iter().flat_map(ByType::keys).chain(&CURATED.shared) {
            assert!(name.contains('*') || name == "terraform_data" || ProviderFacts::is_known_type(name), "{name}");
        }
    }
}
