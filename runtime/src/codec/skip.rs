//! Passes over values of the writer's schema without building or checking them.

use std::collections::HashMap;

use avro_model::plan::Pass;
use avro_model::{Graph, Kind, NodeId};

use super::{Reader, varint};
use crate::{Result, Schema};

/// How to pass over one type.
#[derive(Debug)]
#[repr(u8)]
enum Skip {
    Scalar(Width),
    Array(NodeId),
    Map(NodeId),
    /// The branches; and if they are null and a scalar, the position of null and the other's width.
    Union(Box<[NodeId]>, Option<(usize, Width)>),
    /// The positions and types of the fields that take any bytes.
    Record(Box<[(usize, NodeId)]>),
}

/// How long a value is that needs no walk through its parts.
#[derive(Clone, Copy, Debug)]
enum Width {
    /// Always this many bytes.
    Fixed(usize),
    Varint,
    /// A length, then that many bytes.
    Counted,
}

impl Width {
    /// The length of the value that starts with `word`, if that is enough to tell.
    #[inline(always)]
    fn of(self, word: u64) -> Option<((), usize)> {
        let length = match self {
            Self::Fixed(width) => width,
            Self::Varint => varint::length(word)?,
            Self::Counted => 1 + varint::short_length(word as u8)?,
        };
        Some(((), length))
    }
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
        let width = |id: NodeId| match (widths[id.index()], &graph[id].kind) {
            (Some(width), _) => Some(Width::Fixed(width)),
            (None, Kind::Bytes | Kind::String) => Some(Width::Counted),
            (None, Kind::Int | Kind::Long | Kind::Enum { .. }) => Some(Width::Varint),
            (None, _) => None,
        };
        let is_null = |id: NodeId| matches!(graph[id].kind, Kind::Null);
        let optional = |branches: &[NodeId]| match *branches {
            [null, other] if is_null(null) => Some((0, width(other)?)),
            [other, null] if is_null(null) => Some((1, width(other)?)),
            _ => None,
        };
        let skips = graph.iter().map(|(id, node)| match (width(id), &node.kind) {
            (Some(width), _) => Skip::Scalar(width),
            (None, Kind::Array(items)) => Skip::Array(*items),
            (None, Kind::Map(values)) => Skip::Map(*values),
            (None, Kind::Union(branches)) => Skip::Union(branches[..].into(), optional(branches)),
            (None, _) => Skip::Record(
                node.children()
                    .enumerate()
                    .filter(|(_, ty)| widths[ty.index()] != Some(0))
                    .collect(),
            ),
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
        match self.pass_scalars(fields, marks, reader) {
            [] => Ok(()),
            rest => self.pass_rest(rest, marks, reader),
        }
    }

    /// Goes as far as it can without a call, and returns the other fields. The first is marked.
    #[inline(always)]
    fn pass_scalars<'f>(
        &self,
        mut fields: &'f [Pass],
        marks: &mut [usize],
        reader: &mut Reader<'_>,
    ) -> &'f [Pass] {
        while let [field, rest @ ..] = fields {
            if let Some(mark) = field.mark {
                marks[mark] = reader.offset();
            }
            if !self.scalar(field.ty, reader) {
                break;
            }
            fields = rest;
        }
        fields
    }

    #[inline(never)]
    fn pass_rest(
        &self,
        mut fields: &[Pass],
        marks: &mut [usize],
        reader: &mut Reader<'_>,
    ) -> Result<()> {
        while let [field, rest @ ..] = fields {
            self.field(field, reader)?;
            fields = self.pass_scalars(rest, marks, reader);
        }
        Ok(())
    }

    #[inline(always)]
    fn field(&self, field: &Pass, reader: &mut Reader<'_>) -> Result<()> {
        let empty_items_left = reader.empty_items_left;
        self.any(field.ty, reader).map_err(|error| error.in_field(&field.name))?;
        if field.mark.is_some() {
            // Its empty items count when they are read.
            reader.empty_items_left = empty_items_left;
        }
        Ok(())
    }

    /// Passes over one value of type `ty`.
    #[inline(always)]
    pub(crate) fn skip(&self, ty: NodeId, reader: &mut Reader<'_>) -> Result<()> {
        if self.scalar(ty, reader) { Ok(()) } else { self.any(ty, reader) }
    }

    /// Passes over a scalar, optional or not, if one word gives its length, and says whether it did.
    #[inline(always)]
    fn scalar(&self, ty: NodeId, reader: &mut Reader<'_>) -> bool {
        match &self.skips[ty.index()] {
            Skip::Scalar(width) => reader.word(|word| width.of(word)).is_some(),
            Skip::Union(_, Some((null_at, width))) => {
                reader.optional_word(*null_at, |word| width.of(word)).is_some()
            }
            _ => false,
        }
    }

    #[inline]
    fn any(&self, mut ty: NodeId, reader: &mut Reader<'_>) -> Result<()> {
        if let Skip::Union(branches, _) = &self.skips[ty.index()] {
            ty = branches[reader.branch(branches.len())?];
        }
        match &self.skips[ty.index()] {
            Skip::Scalar(Width::Fixed(width)) => reader.take(*width).map(drop),
            Skip::Scalar(Width::Varint) => reader.long().map(drop),
            Skip::Scalar(Width::Counted) => reader.bytes().map(drop),
            Skip::Array(items) => self.array(*items, reader),
            Skip::Map(values) => self.map(*values, reader),
            Skip::Record(fields) => self.record(ty, fields, reader),
            Skip::Union(..) => unreachable!("the parser refuses a union in a union"),
        }
    }

    #[inline(never)]
    fn array(&self, items: NodeId, reader: &mut Reader<'_>) -> Result<()> {
        reader.check_stack()?;
        let mut done = 0;
        while let Some(count) = reader.block()? {
            match self.skips[items.index()] {
                Skip::Scalar(Width::Fixed(0)) => reader.count_empty(count)?,
                Skip::Scalar(Width::Fixed(width)) => {
                    _ = reader.take(width.saturating_mul(count))?
                }
                Skip::Record(ref fields) => {
                    for index in done..done + count {
                        // Most items are records of scalars, which need no call each.
                        let scalars = |reader: &mut _| {
                            fields.iter().all(|&(_, ty)| self.scalar(ty, reader)).then_some(())
                        };
                        if reader.attempt(scalars).is_none() {
                            self.record(items, fields, reader).map_err(|e| e.in_item(index))?;
                        }
                    }
                }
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
