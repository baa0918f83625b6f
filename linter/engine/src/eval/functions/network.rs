//! Address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::Call;
use super::Needs::{self, Known, Question};
use crate::value::{Evaluated, Invalid, Value};

pub(super) fn lookup(name: &str) -> Option<Needs> {
    Some(match name {
        "cidrhost" => Known(host),
        "cidrsubnet" => Known(|call| {
            let (network, bits) = (network(call)?, call.integer(1)?);
            let index = u128::try_from(call.integer(2)?).or(Err(Invalid))?;
            let offset = index.checked_mul(size(network, bits)?).ok_or(Invalid)?;
            call.string(subnet(network, offset, bits)?)
        }),
        "cidrsubnets" => Known(subnets),
        "cidrnetmask" => Known(|call| {
            network(call).and_then(|net| {
                if net.addr().is_ipv4() { call.string(net.netmask().to_string()) } else { Err(Invalid) }
            })
        }),
        "cidrcontains" => Question(|call| {
            let inner: IpNet =
                call.str(1)?.parse().or_else(|_| call.str(1)?.parse::<IpAddr>().map(IpNet::from).or(Err(Invalid)))?;
            Ok(Value::bool(network(call)?.contains(&inner)))
        }),
        _ => return None,
    })
}

fn network(call: &Call) -> Result<IpNet, Invalid> {
    call.str(0)?.parse().map(|network: IpNet| network.trunc()).or(Err(Invalid))
}

/// How many addresses a subnet has whose prefix is `bits` longer.
fn size(network: IpNet, bits: i64) -> Result<u128, Invalid> {
    let free =
        u32::from(network.max_prefix_len() - network.prefix_len()).checked_sub(u32::try_from(bits).or(Err(Invalid))?);
    Ok(1u128.checked_shl(free.ok_or(Invalid)?).unwrap_or(u128::MAX))
}

fn address(network: IpNet, offset: u128) -> Result<IpAddr, Invalid> {
    match network.network() {
        _ if offset >= size(network, 0)? => Err(Invalid),
        IpAddr::V4(base) => Ok(Ipv4Addr::from_bits(base.to_bits() + offset as u32).into()),
        IpAddr::V6(base) => Ok(Ipv6Addr::from_bits(base.to_bits() + offset).into()),
    }
}

fn subnet(network: IpNet, offset: u128, bits: i64) -> Result<String, Invalid> {
    Ok(format!("{}/{}", address(network, offset)?, i64::from(network.prefix_len()) + bits))
}

fn host<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let (network, index) = (network(call)?, call.integer(1)?);
    let start = if index < 0 { size(network, 0)? } else { 0 };
    call.string(address(network, start.checked_add_signed(index.into()).ok_or(Invalid)?)?.to_string())
}

fn subnets<'a>(call: &Call<'_, 'a>) -> Evaluated<'a> {
    let (network, mut used, mut all) = (network(call)?, 0u128, Vec::new());
    for index in 1..call.arguments.len() {
        let (bits, size) = (call.integer(index)?, size(network, call.integer(index)?)?);
        let offset = used.checked_next_multiple_of(size).ok_or(Invalid)?;
        all.push(subnet(network, offset, bits)?);
        used = offset.saturating_add(size);
    }
    call.strings(all.iter())
}
