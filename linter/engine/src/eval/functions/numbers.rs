//! Numeric functions.

use super::super::operators::rounded;
use super::Call;
use super::Needs::{self, Known};
use crate::value::{Evaluated, Invalid, Value};

/// Terraform's own limit.
const MAX_RANGE: usize = 1024;

pub(super) fn lookup(name: &str) -> Option<Needs> {
    Some(Known(match name {
        "abs" => |call| result(call.number(0)?.abs()),
        "ceil" => |call| result(call.number(0)?.ceil()),
        "floor" => |call| result(call.number(0)?.floor()),
        "signum" => |call| result(call.integer(0)?.signum() as f64),
        "pow" => |call| result(call.number(0)?.powf(call.number(1)?)),
        "log" => |call| result(call.number(0)?.log(call.number(1)?)),
        "max" => |call| reduce(call.arguments, f64::max),
        "min" => |call| reduce(call.arguments, f64::min),
        "sum" => |call| reduce(call.list(0)?.items, |a, b| a + b),
        "parseint" => |call| {
            let base = u32::try_from(call.integer(1)?).ok().filter(|base| (2..=36).contains(base)).ok_or(Invalid)?;
            result(i128::from_str_radix(call.argument(0)?.as_str().ok_or(Invalid)?, base).or(Err(Invalid))? as f64)
        },
        "range" => range,
        _ => return None,
    }))
}

fn result<'a>(number: f64) -> Evaluated<'a> {
    if number.is_nan() { Err(Invalid) } else { Ok(rounded(number)) }
}

fn reduce<'a>(values: &[Value<'a>], combine: fn(f64, f64) -> f64) -> Evaluated<'a> {
    let numbers: Option<Vec<f64>> = values.iter().map(|value| value.to_number()).collect();
    result(numbers.and_then(|numbers| numbers.into_iter().reduce(combine)).ok_or(Invalid)?)
}

fn range<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let (start, end) =
        if call.arguments.len() == 1 { (0.0, call.number(0)?) } else { (call.number(0)?, call.number(1)?) };
    let step = if call.arguments.len() == 3 { call.number(2)? } else { 1f64.copysign(end - start) };
    let count = ((end - start) / step).ceil();
    if count > MAX_RANGE as f64 && !call.scope.catches_errors {
        let cause = if step == 0.0 { ", since its step is 0" } else { "" };
        return Ok(call.evaluator.too_large(call.span(), format_args!("{MAX_RANGE} numbers in a range{cause}")));
    }
    if !(0.0..=MAX_RANGE as f64).contains(&count) {
        return Err(Invalid);
    }
    Ok(call.heap.list(&(0..count as usize).map(|index| rounded(start + step * index as f64)).collect::<Vec<_>>()))
}
