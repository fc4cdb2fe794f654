//! Integers, enums, flags and addresses as JSON.

use std::net::SocketAddr;
use std::num::IntErrorKind::{NegOverflow, PosOverflow};

use super::fault::{Fault, quote};
use super::node::Node;
use crate::checked::{Enum, Integer};

pub(super) fn integer(node: Node<'_>, ty: Integer) -> Result<i128, Fault> {
    let range = ty.range();
    let help = || format!("write an integer from {} to {}", range.start(), range.end());
    match node.text.parse::<i128>() {
        Ok(number) if range.contains(&number) => Ok(number),
        Err(error) if !matches!(error.kind(), PosOverflow | NegOverflow) => {
            Err(node.expected("an integer").help(help() + ", with no quotes, point or exponent"))
        }
        _ => Err(node.out_of_range(ty).help(help())),
    }
}

/// A value's first name, or for flags a list of names. What has no name stays a number.
pub(super) fn enum_to_json(number: i128, ty: &Enum) -> String {
    if !ty.flags {
        let known = ty.values.iter().find(|value| value.number == number);
        return known
            .map_or_else(|| number.to_string(), |value| format!("\"{}\"", value.name.text));
    }
    let (mut parts, mut unnamed) = (Vec::new(), number);
    for value in &ty.values {
        if number & value.number == value.number && unnamed & value.number != 0 {
            parts.push(format!("\"{}\"", value.name.text));
            unnamed &= !value.number;
        }
    }
    parts.extend((unnamed != 0).then(|| unnamed.to_string()));
    format!("[{}]", parts.join(", "))
}

pub(super) fn enum_number(node: Node<'_>, ty: &Enum) -> Result<i128, Fault> {
    match node.array() {
        Ok(parts) if ty.flags => parts.into_iter().enumerate().try_fold(0, |all, (index, part)| {
            Ok(all | enum_value(part, ty).map_err(|fault| fault.within(&format!("[{index}]")))?)
        }),
        _ => enum_value(node, ty),
    }
}

fn enum_value(node: Node<'_>, ty: &Enum) -> Result<i128, Fault> {
    if !node.is_string() {
        return integer(node, ty.repr);
    }
    let name = node.string()?;
    let known = ty.values.iter().find(|value| value.name.text == name);
    known.map(|value| value.number).ok_or_else(|| {
        let names: Vec<_> = ty.values.iter().map(|value| value.name.text.as_str()).collect();
        let cause = format!("`{}` has no value {}", ty.name.text, quote(&name));
        node.fault(cause).suggest(&name, &names)
    })
}

pub(super) fn address(node: Node<'_>) -> Result<SocketAddr, Fault> {
    match node.string().ok().and_then(|text| text.parse().ok()) {
        Some(SocketAddr::V6(address)) if address.scope_id() != 0 => {
            Err(node.fault("an address's scope does not travel").help("remove it, with its `%`"))
        }
        Some(address) => Ok(address),
        None => Err(node
            .expected("an IP address and port")
            .help(r#"write it like "192.0.2.1:5555" or "[2001:db8::1]:5555""#)),
    }
}
