//! `format` and `formatlist`.

use super::Call;
use crate::value::{Evaluated, Invalid, Kind, Presence, Value};

/// What follows a `%`.
#[derive(Default)]
struct Verb<'t> {
    flags: &'t str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

const MAX_WIDTH: usize = 10_000;

fn parse_verb(text: &str) -> Option<(Verb<'_>, &str)> {
    fn digits(text: &str) -> (Option<usize>, &str) {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        (text[..text.len() - rest.len()].parse().ok(), rest)
    }
    let rest = text.trim_start_matches(['0', '#', '-', '+', ' ']);
    let mut verb = Verb { flags: &text[..text.len() - rest.len()], ..Verb::default() };
    let (width, mut rest) = digits(rest);
    verb.width = width.unwrap_or(0);
    if let Some(after) = rest.strip_prefix('.') {
        (verb.precision, rest) = digits(after);
    }
    if let Some(after) = rest.strip_prefix('[') {
        (verb.position, rest) = digits(after);
        rest = rest.strip_prefix(']')?;
    }
    verb.letter = rest.chars().next().filter(|_| verb.width.max(verb.precision.unwrap_or(0)) <= MAX_WIDTH)?;
    let rest = &rest[verb.letter.len_utf8()..];
    Some((verb, rest))
}

pub(super) fn format<'a>(call: &Call<'_, 'a>, arguments: &[Value<'a>]) -> Evaluated<'a> {
    let Some(mut rest) = arguments.first().ok_or(Invalid)?.as_str() else { return Ok(call.unknown(Presence::NotNull)) };
    let (mut parts, mut next, mut highest) = (vec![arguments[0].with_kind(Kind::String(""))], 1, 0);
    while let Some((literal, after)) = rest.split_once('%') {
        parts.push(Kind::String(literal).into());
        let (verb, after) = parse_verb(after).ok_or(Invalid)?;
        rest = after;
        if verb.letter == '%' {
            parts.push(Kind::String("%").into());
            continue;
        }
        next = verb.position.unwrap_or(next);
        let value = *arguments.get(next).filter(|_| next > 0).ok_or(Invalid)?;
        (highest, next) = (highest.max(next), next + 1);
        parts.push(call.heap.across(value, |value| spell(call, &verb, value))?);
    }
    parts.push(Kind::String(rest).into());
    if highest + 1 < arguments.len() { Err(Invalid) } else { call.evaluator.concatenate(&parts, call.span()) }
}

fn spell<'a>(call: &Call<'_, 'a>, verb: &Verb, value: Value<'a>) -> Evaluated<'a> {
    let unknown = || {
        Ok(call.heap.opaque(
            ("format", verb.flags, verb.width, verb.precision, verb.letter),
            &[value],
            Presence::NotNull,
        ))
    };
    let is_plain =
        matches!(verb.letter, 's' | 'v' | 'd') && verb.flags.is_empty() && verb.width == 0 && verb.precision.is_none();
    if !value.is_known() {
        return if is_plain && value.is_symbolic() { Ok(value) } else { unknown() };
    }
    let number = || value.to_number().ok_or(Invalid);
    let integer =
        || number().ok().filter(|number| number.fract() == 0.0).map(|number| number.abs() as u64).ok_or(Invalid);
    let text = || {
        value
            .to_text()
            .map(|text| text.chars().take(verb.precision.unwrap_or(usize::MAX)).collect::<String>())
            .ok_or(Invalid)
    };
    let body = match verb.letter {
        'v' if verb.flags.contains('#') || value.to_text().is_none() => value.to_json().ok_or(Invalid)?,
        's' | 'v' => text()?,
        'q' => Value::from(Kind::String(call.heap.str(&text()?))).to_json().ok_or(Invalid)?,
        't' => value.to_bool().ok_or(Invalid)?.to_string(),
        'd' => format!("{:01$}", integer()?, verb.precision.unwrap_or(0)),
        'b' => format!("{:b}", integer()?),
        'o' => format!("{:o}", integer()?),
        'x' => format!("{:x}", integer()?),
        'X' => format!("{:X}", integer()?),
        'f' => format!("{:.1$}", number()?.abs(), verb.precision.unwrap_or(6)),
        'e' | 'E' | 'g' | 'G' => return unknown(),
        _ => return Err(Invalid),
    };
    let sign = match "dboxXf".contains(verb.letter) {
        true if number()? < 0.0 => "-",
        true => ["+", " "].into_iter().find(|sign| verb.flags.contains(sign)).unwrap_or_default(),
        false => "",
    };
    let padding = verb.width.saturating_sub(sign.len() + body.chars().count());
    let padded = match (verb.flags.contains('-'), verb.flags.contains('0')) {
        (true, _) => format!("{sign}{body}{}", " ".repeat(padding)),
        (false, true) => format!("{sign}{}{body}", "0".repeat(padding)),
        (false, false) => format!("{}{sign}{body}", " ".repeat(padding)),
    };
    Ok(call.heap.string(&padded).with_flow(call.heap.contents(value)))
}

pub(super) fn format_list<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let may_be_list = |value: &Value| matches!(value.kind, Kind::Opaque(_, Presence::MaybeNull | Presence::NotNull));
    let mut lists = call.arguments.iter().filter_map(|argument| argument.as_list());
    if call.arguments.iter().any(may_be_list) || lists.clone().any(|list| !list.is_exact) {
        return Ok(call.unknown(Presence::NotNull));
    }
    let length = lists.next().map_or(1, |list| list.items.len());
    if lists.any(|list| list.items.len() != length) {
        return Err(Invalid);
    }
    let row = |index: usize| {
        let pick = |&argument: &Value<'a>| {
            argument.as_list().map_or(argument, |list| call.heap.taken(list.items[index], argument))
        };
        format(call, &call.arguments.iter().map(pick).collect::<Vec<_>>())
    };
    let rows = (0..length).take_while(|_| call.evaluator.spend(1, call.span())).map(row);
    call.reshaped(call.heap.list(&rows.collect::<Result<Vec<_>, _>>()?))
}
