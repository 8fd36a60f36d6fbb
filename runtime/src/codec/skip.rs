//! Passes over values of the writer's schema without building or checking them.

use std::collections::HashMap;

use avro_model::plan::Pass;
use avro_model::{Graph, Kind, NodeId};

use super::Reader;
use crate::{Result, Schema};

/// How to pass over one type.
#[derive(Debug)]
enum Skip {
    /// Always this many bytes.
    Fixed(usize),
    Varint,
    /// A length, then that many bytes.
    Counted,
    Array(NodeId),
    Map(NodeId),
    Union(Box<[NodeId]>),
    /// The positions and types of the fields that take any bytes.
    Record(Box<[(usize, NodeId)]>),
}

/// Where large, deeply nested records end, by their offset and type.
///
/// A reordered field is passed over and read later. In a recursive type that happens at each level,
/// and without this table each level would pass over everything below it again.
pub(super) type Extents = HashMap<(usize, NodeId), usize>;

/// Extents are kept at every eighth level, and only for records worth a table entry.
const EXTENT_LEVELS: usize = 8;
const EXTENT_MIN_BYTES: usize = 1024;

/// A [`Skip`] for each type of a schema.
#[derive(Debug)]
pub(crate) struct Skipper {
    pub(super) schema: Schema,
    skips: Box<[Skip]>,
}

impl Skipper {
    pub(super) fn new(schema: &Schema) -> Self {
        let graph = schema.graph();
        let widths = fixed_widths(graph);
        let skips = graph.iter().map(|(id, node)| match (widths[id.index()], &node.kind) {
            (Some(width), _) => Skip::Fixed(width),
            (None, Kind::Bytes | Kind::String) => Skip::Counted,
            (None, Kind::Array(items)) => Skip::Array(*items),
            (None, Kind::Map(values)) => Skip::Map(*values),
            (None, Kind::Union(branches)) => Skip::Union(branches.as_slice().into()),
            (None, Kind::Record(_)) => Skip::Record(
                node.children()
                    .enumerate()
                    .filter(|(_, ty)| widths[ty.index()] != Some(0))
                    .collect(),
            ),
            (None, _) => Skip::Varint,
        });
        Self { schema: schema.clone(), skips: skips.collect() }
    }

    /// Passes over fields of the writer, and marks those that will be read later.
    #[inline(always)]
    pub(crate) fn pass(
        &self,
        fields: &[Pass],
        marks: &mut [usize],
        reader: &mut Reader<'_>,
    ) -> Result<()> {
        for field in fields {
            let skipped = match field.mark {
                Some(mark) => {
                    marks[mark] = reader.offset();
                    self.skip_for_now(field.ty, reader)
                }
                None => self.skip(field.ty, reader),
            };
            skipped.map_err(|error| error.in_field(&field.name))?;
        }
        Ok(())
    }

    /// Passes over a value whose empty items will count when it is read.
    #[inline(always)]
    fn skip_for_now(&self, ty: NodeId, reader: &mut Reader<'_>) -> Result<()> {
        let empty_items_left = reader.empty_items_left;
        self.skip(ty, reader).inspect(|()| reader.empty_items_left = empty_items_left)
    }

    /// Passes over one value of type `ty`.
    #[inline(always)]
    pub(crate) fn skip(&self, ty: NodeId, reader: &mut Reader<'_>) -> Result<()> {
        let mut ty = ty;
        if let Skip::Union(branches) = &self.skips[ty.index()] {
            ty = branches[reader.branch(branches.len())?];
        }
        match &self.skips[ty.index()] {
            Skip::Fixed(width) => reader.take(*width).map(drop),
            Skip::Varint => reader.long().map(drop),
            Skip::Counted => reader.bytes().map(drop),
            Skip::Array(items) => self.array(*items, reader),
            Skip::Map(values) => self.map(*values, reader),
            Skip::Record(fields) => self.record(ty, fields, reader),
            Skip::Union(_) => unreachable!("the parser refuses a union in a union"),
        }
    }

    #[inline(never)]
    fn array(&self, items: NodeId, reader: &mut Reader<'_>) -> Result<()> {
        reader.check_stack()?;
        let mut done = 0;
        while let Some(count) = reader.block()? {
            match self.skips[items.index()] {
                Skip::Fixed(0) => reader.count_empty(count)?,
                Skip::Fixed(width) => drop(reader.take(width.saturating_mul(count))?),
                _ => (done..done + count)
                    .try_for_each(|i| self.skip(items, reader).map_err(|e| e.in_item(i)))?,
            }
            done += count;
        }
        Ok(())
    }

    #[inline(never)]
    fn map(&self, values: NodeId, reader: &mut Reader<'_>) -> Result<()> {
        reader.check_stack()?;
        while let Some(count) = reader.block()? {
            for _ in 0..count {
                let key = reader.bytes()?;
                self.skip(values, reader)
                    .map_err(|error| error.in_entry(&String::from_utf8_lossy(key)))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn record(
        &self,
        ty: NodeId,
        fields: &[(usize, NodeId)],
        reader: &mut Reader<'_>,
    ) -> Result<()> {
        reader.enter_record()?;
        let (start, is_kept_level) =
            (reader.offset(), reader.depth.records_left.is_multiple_of(EXTENT_LEVELS));
        if is_kept_level
            && let Some(&end) = reader.extents.as_ref().and_then(|known| known.get(&(start, ty)))
        {
            reader.seek(end);
        } else {
            for &(position, field) in fields {
                let name = || &self.schema.graph()[ty].fields()[position].name;
                self.skip(field, reader).map_err(|error| error.in_field(name()))?;
            }
            let end = reader.offset();
            if is_kept_level && end - start >= EXTENT_MIN_BYTES {
                reader.extents.get_or_insert_default().insert((start, ty), end);
            }
        }
        reader.leave_record()
    }
}

/// The size of each type whose values all have one size. A record is settled once all its fields
/// are, so those in a cycle never are, and none is expanded.
fn fixed_widths(graph: &Graph) -> Vec<Option<usize>> {
    let nodes = graph.iter().len();
    let (mut widths, mut holders) = (vec![None; nodes], vec![Vec::new(); nodes]);
    let mut unsettled_fields: Vec<usize> =
        graph.iter().map(|(_, node)| node.fields().len()).collect();
    let mut settled = Vec::new();
    for (id, node) in graph.iter() {
        node.fields().iter().for_each(|field| holders[field.ty.index()].push(id));
        match &node.kind {
            Kind::Null => settled.push((id, 0)),
            Kind::Boolean => settled.push((id, 1)),
            Kind::Float => settled.push((id, 4)),
            Kind::Double => settled.push((id, 8)),
            Kind::Fixed(size) => settled.push((id, *size)),
            Kind::Record(fields) if fields.is_empty() => settled.push((id, 0)),
            _ => {}
        }
    }
    while let Some((id, width)) = settled.pop() {
        widths[id.index()] = Some(width);
        for &record in &holders[id.index()] {
            unsettled_fields[record.index()] -= 1;
            if unsettled_fields[record.index()] == 0 {
                let of_fields = graph[record].children().filter_map(|field| widths[field.index()]);
                settled.push((record, of_fields.fold(0, usize::saturating_add)));
            }
        }
    }
    widths
}
