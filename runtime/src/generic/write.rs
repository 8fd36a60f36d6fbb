//! Encodes generic values by a schema.

use std::collections::BTreeMap;
use std::mem::discriminant;

use apache_avro::types::Value;
use avro_model::{Field, Graph, Kind, Logical, Node, NodeId};

use super::read::long_variant;
use crate::codec::array::write_block;
use crate::codec::{Depth, EncodeAs, SelfScaled, TextUuid, write};
use crate::dynamic::validate::check_logical;
use crate::logical::unscaled::Unscaled;
use crate::{Error, Result};

pub(super) fn value(
    graph: &Graph,
    ty: NodeId,
    given: &Value,
    out: &mut Vec<u8>,
    depth: Depth,
) -> Result<()> {
    depth.check_stack()?;
    match (&graph[ty].kind, given) {
        (Kind::Union(branches), _) => {
            let (index, given) = choose_branch(graph, branches, given, depth)?;
            write::length(out, index);
            value(graph, branches[index], given, out, depth)
        }
        (Kind::Record(fields), Value::Record(given)) => {
            record(graph, fields, given, out, depth.enter_record()?)
        }
        (Kind::Array(ty), Value::Array(items)) => write_block(items.len(), out, |out| {
            items.iter().enumerate().try_for_each(|(index, item)| {
                value(graph, *ty, item, out, depth).map_err(|error| error.in_item(index))
            })
        }),
        (Kind::Map(ty), Value::Map(entries)) => write_block(entries.len(), out, |out| {
            BTreeMap::from_iter(entries).into_iter().try_for_each(|(key, entry)| {
                write::bytes(out, key.as_bytes());
                value(graph, *ty, entry, out, depth).map_err(|error| error.in_entry(key))
            })
        }),
        _ => scalar(&graph[ty], given, out, depth)
            .unwrap_or_else(|| Err(misfit(given, &graph.describe(ty)))),
    }
}

fn misfit(given: &Value, ty: &str) -> Error {
    Error::value(format_args!(
        "a {:?} value does not fit {ty}",
        apache_avro::schema::SchemaKind::from(given)
    ))
}

/// A bare value is matched by its own kind alone, so that nothing nested is tried more than once.
fn choose_branch<'v>(
    graph: &Graph,
    branches: &[NodeId],
    given: &'v Value,
    depth: Depth,
) -> Result<(usize, &'v Value)> {
    if let Value::Union(index, inner) = given {
        let index = Some(*index as usize).filter(|&index| index < branches.len());
        return index
            .map(|index| (index, &**inner))
            .ok_or_else(|| Error::value("the union has no branch of that index"));
    }
    let takes = |&index: &usize| match (&graph[branches[index]].kind, given) {
        (Kind::Record(_), Value::Record(_))
        | (Kind::Array(_), Value::Array(_))
        | (Kind::Map(_), Value::Map(_)) => true,
        _ => scalar(&graph[branches[index]], given, &mut Vec::new(), depth).is_some(),
    };
    match (0..branches.len()).filter(takes).collect::<Vec<_>>()[..] {
        [index] => Ok((index, given)),
        [] => Err(misfit(given, "any branch of the union")),
        _ => Err(Error::value(
            "the value fits several branches of the union; name one with `Value::Union`",
        )),
    }
}

fn record(
    graph: &Graph,
    fields: &[Field],
    given: &[(String, Value)],
    out: &mut Vec<u8>,
    depth: Depth,
) -> Result<()> {
    let mut used = 0;
    for (position, field) in fields.iter().enumerate() {
        let found =
            given.get(position).into_iter().chain(given).find(|(name, _)| *name == field.name);
        used += usize::from(found.is_some());
        match (found, &field.default) {
            (Some((_, given)), _) => value(graph, field.ty, given, out, depth),
            (None, Some(default)) => {
                out.extend_from_slice(default);
                Ok(())
            }
            (None, None) => Err(Error::value("the record lacks this field, which has no default")),
        }
        .map_err(|error| error.in_field(&field.name))?;
    }
    match given
        .iter()
        .filter(|_| used < given.len())
        .find(|(name, _)| fields.iter().all(|field| field.name != *name))
    {
        Some((name, _)) => Err(Error::value("the schema has no such field").in_field(name)),
        None if used < given.len() => Err(Error::value("the record has a field twice")),
        None => Ok(()),
    }
}

/// `None` if the value is of another kind.
fn scalar(node: &Node, given: &Value, out: &mut Vec<u8>, depth: Depth) -> Option<Result<()>> {
    let checked = |bytes: &[u8]| match (&node.kind, node.logical) {
        (Kind::Fixed(_), Some(Logical::Uuid)) | (_, None) => Ok(()),
        (_, Some(logical)) => check_logical(logical, bytes),
    };
    match (&node.kind, node.logical, given) {
        (Kind::Null, _, Value::Null) => {}
        (Kind::Boolean, _, Value::Boolean(value)) => out.push(u8::from(*value)),
        (Kind::Int, _, Value::Int(value))
        | (_, Some(Logical::Date), Value::Date(value))
        | (Kind::Int, Some(Logical::Time(_)), Value::TimeMillis(value)) => {
            write::long(out, (*value).into())
        }
        (Kind::Long, logical, _) => write::long(out, long(logical, given)?),
        (Kind::Float, _, Value::Float(value)) => out.extend(value.to_le_bytes()),
        (Kind::Double, _, Value::Double(value)) => out.extend(value.to_le_bytes()),
        (Kind::String, _, Value::String(text)) => {
            return Some(checked(text.as_bytes()).map(|()| write::bytes(out, text.as_bytes())));
        }
        (Kind::Bytes, _, Value::Bytes(bytes)) => {
            return Some(checked(bytes).map(|()| write::bytes(out, bytes)));
        }
        (Kind::Fixed(size), _, Value::Fixed(_, bytes)) if bytes.len() == *size => {
            return Some(checked(bytes).map(|()| out.extend(bytes)));
        }
        (Kind::Enum { symbols, .. }, _, Value::Enum(_, symbol)) => {
            write::length(out, symbols.iter().position(|known| known == symbol)?)
        }
        (Kind::String, Some(Logical::Uuid), Value::Uuid(uuid)) => {
            return Some(TextUuid::encode(uuid, out, depth));
        }
        (_, Some(Logical::Uuid), Value::Uuid(uuid)) => out.extend(uuid.as_bytes()),
        (_, Some(Logical::Duration), Value::Duration(duration)) => {
            out.extend(<[u8; 12]>::from(duration))
        }
        (_, Some(Logical::BigDecimal), Value::BigDecimal(decimal)) => {
            return Some(SelfScaled::encode(decimal, out, depth));
        }
        (kind, Some(Logical::Decimal { precision, .. }), Value::Decimal(decimal)) => {
            let size = if let Kind::Fixed(size) = kind { Some(*size) } else { None };
            return Some(
                Unscaled::Large(decimal.clone().into())
                    .rescale(0, precision)
                    .map(|digits| digits.write(size, out)),
            );
        }
        _ => return None,
    }
    Some(Ok(()))
}

/// A plain long fits any logical type, but a time in one unit is not one in another.
fn long(logical: Option<Logical>, given: &Value) -> Option<i64> {
    match *given {
        Value::Long(value) => Some(value),
        Value::TimeMicros(value)
        | Value::TimestampMillis(value)
        | Value::TimestampMicros(value)
        | Value::TimestampNanos(value)
        | Value::LocalTimestampMillis(value)
        | Value::LocalTimestampMicros(value)
        | Value::LocalTimestampNanos(value) => {
            (discriminant(&long_variant(logical)(value)) == discriminant(given)).then_some(value)
        }
        _ => None,
    }
}
