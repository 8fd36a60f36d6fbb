//! Reads a datum by its schema and hands each part to a builder.

use avro_model::{Graph, Kind, Node, NodeId};

use crate::codec::array::reserve_announced;
use crate::codec::{Body, Reader};
use crate::{Limits, Result};

/// A value without parts.
pub(crate) enum Scalar<'a> {
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// Of `bytes` or a fixed.
    Bytes(&'a [u8]),
    String(&'a str),
    Symbol(#[cfg_attr(not(feature = "apache-avro"), expect(dead_code))] usize, &'a str),
}

/// Makes something of a datum. It is told of the parts in their order, and of each whole after them.
pub(crate) trait Build {
    type Value;
    type Key;
    type Output;

    /// Whether it looks at floats and doubles. If not, an array of them is passed over at once.
    const TAKES_FLOATS: bool = true;

    fn new() -> Self;
    fn scalar(&mut self, node: &Node, scalar: Scalar<'_>) -> Result<Self::Value>;
    fn open_array(&mut self) {}
    /// A map or a record begins.
    fn open_entries(&mut self) {}
    fn key(&mut self, key: &str) -> Self::Key;
    fn array(&mut self, items: Vec<Self::Value>) -> Self::Value;
    fn map(&mut self, entries: Vec<(Self::Key, Self::Value)>) -> Self::Value;
    fn record(&mut self, fields: Vec<(Self::Key, Self::Value)>) -> Self::Value;
    fn branch(index: usize, value: Self::Value) -> Self::Value;
    fn finish(self, value: Self::Value) -> Self::Output;
}

/// Builds from `body`, which must be one value of type `ty`.
pub(crate) fn walk<B: Build>(
    graph: &Graph,
    ty: NodeId,
    body: Body<'_>,
    limits: &Limits,
) -> Result<B::Output> {
    Reader::whole_body(body, limits, |reader| build::<B>(graph, ty, reader))
}

/// Builds from the next value.
#[inline(always)]
pub(crate) fn build<B: Build>(
    graph: &Graph,
    ty: NodeId,
    reader: &mut Reader<'_>,
) -> Result<B::Output> {
    let mut builder = B::new();
    value(&mut builder, graph, ty, reader).map(|value| builder.finish(value))
}

#[inline(always)]
fn value<B: Build>(
    builder: &mut B,
    graph: &Graph,
    ty: NodeId,
    reader: &mut Reader<'_>,
) -> Result<B::Value> {
    let mut node = &graph[ty];
    let mut branch = None;
    if let Kind::Union(branches) = &node.kind {
        node = &graph[branches[*branch.insert(reader.branch(branches.len())?)]];
    }
    let value = match &node.kind {
        Kind::Array(items) => array(builder, graph, *items, reader),
        Kind::Map(values) => map(builder, graph, *values, reader),
        Kind::Record(_) => record(builder, graph, node, reader),
        kind => {
            let (start, scalar) = (reader.rest(), scalar(kind, reader)?);
            reader.placed(start, builder.scalar(node, scalar))
        }
    }?;
    Ok(match branch {
        Some(index) => B::branch(index, value),
        None => value,
    })
}

// In a debug build, inlining would put its many locals on the stack at each level of nesting.
#[cfg_attr(not(debug_assertions), inline(always))]
fn scalar<'a, 'de: 'a>(kind: &'a Kind, reader: &mut Reader<'de>) -> Result<Scalar<'a>> {
    Ok(match kind {
        Kind::Boolean => Scalar::Boolean(reader.boolean()?),
        Kind::Int => Scalar::Int(reader.int()?),
        Kind::Long => Scalar::Long(reader.long()?),
        Kind::Float => Scalar::Float(f32::from_le_bytes(*reader.array()?)),
        Kind::Double => Scalar::Double(f64::from_le_bytes(*reader.array()?)),
        Kind::Bytes => Scalar::Bytes(reader.bytes()?),
        Kind::Fixed(size) => Scalar::Bytes(reader.take(*size)?),
        Kind::String => Scalar::String(reader.text()?),
        Kind::Enum { symbols, .. } => {
            reader.symbol(symbols.len()).map(|index| Scalar::Symbol(index, &symbols[index]))?
        }
        _ => Scalar::Null,
    })
}

#[inline(never)]
fn array<B: Build>(
    builder: &mut B,
    graph: &Graph,
    ty: NodeId,
    reader: &mut Reader<'_>,
) -> Result<B::Value> {
    reader.check_stack()?;
    builder.open_array();
    let (mut items, mut passed) = (Vec::new(), 0);
    let passed_width = match graph[ty].kind {
        Kind::Float if !B::TAKES_FLOATS => Some(size_of::<f32>()),
        Kind::Double if !B::TAKES_FLOATS => Some(size_of::<f64>()),
        _ => None,
    };
    while let Some(count) = reader.block()? {
        if passed_width.is_some_and(|width| reader.advance(width.saturating_mul(count))) {
            passed += count;
            continue;
        }
        reserve_announced(&mut items, count);
        for _ in 0..count {
            let start = reader.rest();
            items.push(
                value(builder, graph, ty, reader)
                    .map_err(|error| error.in_item(passed + items.len()))?,
            );
            reader.end_item::<B::Value>(start)?;
        }
    }
    Ok(builder.array(items))
}

#[inline(never)]
fn map<B: Build>(
    builder: &mut B,
    graph: &Graph,
    ty: NodeId,
    reader: &mut Reader<'_>,
) -> Result<B::Value> {
    reader.check_stack()?;
    builder.open_entries();
    let mut entries = Vec::new();
    while let Some(count) = reader.block()? {
        reserve_announced(&mut entries, count);
        for _ in 0..count {
            let key = reader.text()?;
            entries.push((
                builder.key(key),
                value(builder, graph, ty, reader).map_err(|error| error.in_entry(key))?,
            ));
        }
    }
    Ok(builder.map(entries))
}

/// How many fields without bytes a record that has any bytes may hold uncounted.
const FREE_EMPTY_FIELDS: usize = 4;

#[inline(never)]
fn record<B: Build>(
    builder: &mut B,
    graph: &Graph,
    node: &Node,
    reader: &mut Reader<'_>,
) -> Result<B::Value> {
    reader.enter_record()?;
    builder.open_entries();
    let (start, mut empty_fields) = (reader.offset(), 0_usize);
    let mut fields = Vec::with_capacity(node.fields().len());
    for field in node.fields() {
        let (field_start, key) = (reader.offset(), builder.key(&field.name));
        let value =
            value(builder, graph, field.ty, reader).map_err(|error| error.in_field(&field.name))?;
        fields.push((key, value));
        empty_fields += usize::from(reader.offset() == field_start);
    }
    // Records of empty records can double at each level without taking a byte, and one byte must
    // not pay for a thousand nulls.
    let paid_for = if reader.offset() == start { 0 } else { FREE_EMPTY_FIELDS };
    reader.count_empty(empty_fields.saturating_sub(paid_for))?;
    reader.leave_record()?;
    Ok(builder.record(fields))
}
