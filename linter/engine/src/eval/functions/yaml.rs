//! YAML as Terraform reads it. An alias shares its anchor's value, so it costs nothing to expand.

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::value::{Evaluated, Heap, Invalid, Value};

struct Open<'a> {
    anchor: usize,
    is_mapping: bool,
    members: Vec<Value<'a>>,
}

impl<'a> Heap<'a> {
    pub fn decode_yaml(self, text: &str) -> Evaluated<'a> {
        decode(self, text)
    }
}

pub(super) fn decode<'a>(heap: Heap<'a>, text: &str) -> Evaluated<'a> {
    let mut parser = Parser::new_from_str(text);
    let (mut open, mut anchors, mut document) = (Vec::<Open>::new(), FxHashMap::default(), None);
    loop {
        let (anchor, value) = match parser.next_token().or(Err(Invalid))?.0 {
            Event::StreamEnd => return document.ok_or(Invalid),
            Event::SequenceStart(anchor, _) => {
                open.push(Open { anchor, is_mapping: false, members: Vec::new() });
                continue;
            }
            Event::MappingStart(anchor, _) => {
                open.push(Open { anchor, is_mapping: true, members: Vec::new() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let done = open.pop().ok_or(Invalid)?;
                (done.anchor, if done.is_mapping { mapping(heap, &done.members)? } else { heap.list(&done.members) })
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, None) => (anchor, plain_scalar(heap, &text)),
            Event::Scalar(text, _, anchor, _) => (anchor, heap.string(&text)),
            Event::Alias(anchor) => (0, *anchors.get(&anchor).ok_or(Invalid)?),
            _ => continue,
        };
        // The caller turns this into a message that names the limit.
        if value.is_oversized() {
            return Ok(value);
        }
        anchors.insert(anchor, value);
        match open.last_mut() {
            Some(parent) => parent.members.push(value),
            None if document.is_some() => return Err(Invalid),
            None => document = Some(value),
        }
    }
}

fn mapping<'a>(heap: Heap<'a>, members: &[Value<'a>]) -> Evaluated<'a> {
    let mut entries = Vec::new();
    for pair in members.chunks_exact(2) {
        match heap.to_string(pair[0])?.as_str().ok_or(Invalid)? {
            "<<" => entries.extend(pair[1].as_map().ok_or(Invalid)?.entries),
            name => entries.push((name, pair[1])),
        }
    }
    Ok(heap.object(entries))
}

fn plain_scalar<'a>(heap: Heap<'a>, text: &str) -> Value<'a> {
    let radix = |prefix, base| i64::from_str_radix(text.strip_prefix(prefix)?, base).ok().map(|number| number as f64);
    let decimal = || {
        text.parse().ok().filter(|_| text.trim_start_matches(['+', '-', '.']).starts_with(|c: char| c.is_ascii_digit()))
    };
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Value::bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Value::bool(false),
        _ if text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok() => heap.string(&format!("{text}T00:00:00Z")),
        _ => radix("0x", 16)
            .or(radix("0o", 8))
            .or_else(decimal)
            .map_or_else(|| heap.string(text), super::super::operators::exact_number),
    }
}
