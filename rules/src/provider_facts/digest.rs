//! The digest of the providers' schemas. `linter/tools/digest.py` writes it and describes its format.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

const DIGEST: &str = include_str!("../../schema/digest.txt");

/// One type's paths, by kind.
#[derive(Default)]
pub struct Schema {
    pub computed_only: Vec<&'static str>,
    pub write_only: Vec<&'static str>,
    pub maps: Vec<&'static str>,
    pub list_blocks: Vec<&'static str>,
    pub lookup_arguments: Vec<&'static str>,
    pub has_data_source: bool,
}

/// What follows a line's first word, which is taken apart when first needed.
type Line = (&'static str, OnceLock<Box<Schema>>);

static LINES: LazyLock<FxHashMap<&str, Line>> = LazyLock::new(|| {
    let lines = DIGEST.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
    lines.map(|(name, rest)| (name, (rest, OnceLock::new()))).collect()
});

pub fn provider_version(family: &str) -> Option<&'static str> {
    LINES.get(format!("#{family}").as_str()).map(|(version, _)| *version)
}

pub fn schema(type_name: &str) -> Option<&'static Schema> {
    LINES.get(type_name).map(|(words, parsed)| &**parsed.get_or_init(|| Box::new(parse(words))))
}

fn parse(words: &'static str) -> Schema {
    let mut schema = Schema::default();
    for (letter, path) in words.split(' ').filter_map(|word| word.split_once(':')) {
        match letter {
            "c" => schema.computed_only.push(path),
            "w" => schema.write_only.push(path),
            "m" => schema.maps.push(path),
            "l" => schema.list_blocks.push(path),
            "k" => schema.lookup_arguments.push(path),
            "d" => schema.has_data_source = true,
            _ => unreachable!("the digest is generated"),
        }
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_is_read() {
        assert!(LINES.keys().all(|name| schema(name).is_some()));
        let bucket = schema("aws_s3_bucket").unwrap();
        assert!(bucket.has_data_source && bucket.maps.contains(&"tags") && bucket.computed_only.contains(&"arn"));
        assert!(schema("aws_no_such_thing").is_none());
    }
}
