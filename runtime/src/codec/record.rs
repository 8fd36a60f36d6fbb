//! Short records: generated code makes one call here for each field.
//!
//! The calls are inlined, except in debug builds, where that would only cost time and stack.

use std::hint::cold_path;
use std::marker::PhantomData;

use super::resolution::{Conversion, Marks, Resolution};
use super::{DecodeAs, Depth, EncodeAs, Plan, Reader, Same};
use crate::{Limits, Result};

/// Writes the fields of one record.
#[derive(Clone, Copy, Debug)]
pub struct RecordWriter(Depth);

impl RecordWriter {
    /// Enters a record.
    #[inline(always)]
    pub fn new(depth: Depth) -> Result<Self> {
        depth.enter_record().map(Self)
    }

    /// Appends one field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write<M: EncodeAs<T>, T>(
        self,
        name: &'static str,
        value: &T,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        M::encode(value, out, self.0).map_err(|error| error.in_field(name))
    }
}

/// Reads the fields of one record, in order.
///
/// A field that the writer has not changed is read by the same code as without resolution.
#[derive(Debug)]
pub struct RecordReader<'r, 'de, P> {
    reader: &'r mut Reader<'de>,
    resolution: Option<Resolution<'r>>,
    plan: PhantomData<P>,
}

impl<'r, 'de, P: Plan> RecordReader<'r, 'de, P> {
    /// Enters a record.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(reader: &'r mut Reader<'de>, plan: &'r P, marks: &'r mut Marks) -> Result<Self> {
        reader.enter_record()?;
        Ok(Self { reader, resolution: Resolution::new(plan.evolved(), marks), plan: PhantomData })
    }

    /// Reads the field at `position`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<M: DecodeAs<'de, T>, T>(
        &mut self,
        position: usize,
        name: &'static str,
    ) -> Result<T> {
        let value = match self.steer(position)? {
            Some(conversion) if P::IS_EVOLVED => conversion.read::<M, T>(self.reader),
            _ => M::decode(self.reader, Same),
        };
        value.map_err(|error| error.in_field(name))
    }

    /// Reads the field at `position` over `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_into<M: DecodeAs<'de, T>, T>(
        &mut self,
        position: usize,
        name: &'static str,
        value: &mut T,
    ) -> Result<()> {
        let read = match self.steer(position)? {
            Some(conversion) if P::IS_EVOLVED => conversion.read_into::<M, T>(value, self.reader),
            _ => M::decode_into(value, self.reader, Same),
        };
        read.map_err(|error| error.in_field(name))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steer(&mut self, position: usize) -> Result<Option<Conversion<'r>>> {
        match &mut self.resolution {
            Some(resolution) if P::IS_EVOLVED && position == resolution.next_change => {
                cold_path();
                resolution.steer(position, self.reader)
            }
            _ => Ok(None),
        }
    }

    /// Leaves the record.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn end(&mut self) -> Result<()> {
        if P::IS_EVOLVED
            && let Some(resolution) = &mut self.resolution
        {
            resolution.end(self.reader)?;
        }
        self.reader.leave_record()
    }
}

/// The one copy of a short record's encoder that its callers share. Being generic, it is compiled
/// only if a program uses it.
#[inline(never)]
pub fn encode_shared<M: EncodeAs<T>, T>(value: &T, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
    M::encode_inlined(value, out, depth)
}

/// Whether a call would be a large part of the time for a record `T`, so that it is worth another
/// copy of its code where it is a whole datum or an array's item.
pub const fn is_small<T>() -> bool {
    size_of::<T>() <= 96
}

/// Reads a whole datum or an array's item.
#[inline(always)]
pub(crate) fn decode_hot<'de, M: DecodeAs<'de, T> + ?Sized, T>(
    reader: &mut Reader<'de>,
) -> Result<T> {
    if const { is_small::<T>() } {
        M::decode_inlined(reader, Same)
    } else {
        M::decode(reader, Same)
    }
}

/// Writes a whole datum or an array's item.
#[inline(always)]
pub(crate) fn encode_hot<M: EncodeAs<T> + ?Sized, T: ?Sized>(
    value: &T,
    out: &mut Vec<u8>,
    depth: Depth,
) -> Result<()> {
    if const { M::IS_SMALL } {
        M::encode_inlined(value, out, depth)
    } else {
        M::encode(value, out, depth)
    }
}

/// A default of a schema file, from its binary form.
///
/// # Panics
///
/// If the field was given a Rust type that cannot hold its default.
pub fn default_value<M: DecodeAs<'static, T>, T>(encoded: &'static [u8]) -> T {
    let value = Reader::whole(encoded, &Limits::new(), |reader| M::decode(reader, Same));
    value.unwrap_or_else(|error| {
        panic!("a schema's default does not fit `{}`: {error}", std::any::type_name::<T>())
    })
}
