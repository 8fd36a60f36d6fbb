//! Long records: generated code makes one call here for each field, to a function that all fields
//! of its type share. The optimizer's time grows faster than a function does, so inlining would
//! make them slow to compile.
//!
//! In reading, the first error is kept and later calls do nothing, so the code is one straight run.

use super::plan::Evolved;
use super::resolution::{Conversion, Marks, Resolution};
use super::{DecodeAs, Depth, EncodeAs, Reader, Same};
use crate::{Error, Result};

/// Writes the fields of one long record.
#[derive(Debug)]
pub struct LongWriter {
    depth: Depth,
    names: &'static [&'static str],
}

impl LongWriter {
    /// Enters a record whose fields have these `names`.
    #[inline(always)]
    pub fn new(depth: Depth, names: &'static [&'static str]) -> Result<Self> {
        depth.enter_record().map(|depth| Self { depth, names })
    }

    /// Appends the field at `position`.
    #[inline(never)]
    pub fn write<M: EncodeAs<T>, T>(
        &self,
        position: usize,
        value: &T,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        M::encode(value, out, self.depth).map_err(|error| error.in_field(self.names[position]))
    }
}

/// Reads the long record `T`. One copy of its code serves with and without resolution.
pub trait DecodeLong<'de, T> {
    /// Reads a value.
    fn decode_long(reader: &mut Reader<'de>, plan: impl AnyPlan) -> Result<T>;

    /// Reads over `value`, reusing its allocations.
    fn decode_long_into(value: &mut T, reader: &mut Reader<'de>, plan: impl AnyPlan) -> Result<()>;
}

/// A step of a plan, or none. Only one type is this, but being generic over it has a decoder
/// compiled only if a program uses it.
pub trait AnyPlan {
    /// The step.
    fn step(&self) -> Option<Evolved<'_>>;
}

impl AnyPlan for Option<Evolved<'_>> {
    #[inline(always)]
    fn step(&self) -> Option<Evolved<'_>> {
        *self
    }
}

/// Reads the fields of one long record, in order, with or without resolution.
#[derive(Debug)]
pub struct LongReader<'r, 'de> {
    reader: &'r mut Reader<'de>,
    resolution: Option<Resolution<'r>>,
    /// The fields before this position need neither the resolution nor a look at `error`.
    plain_until: usize,
    names: &'static [&'static str],
    error: Option<Error>,
}

impl<'r, 'de> LongReader<'r, 'de> {
    /// Enters a record whose fields have these `names`.
    #[inline]
    pub fn new(
        reader: &'r mut Reader<'de>,
        plan: &'r impl AnyPlan,
        marks: &'r mut Marks,
        names: &'static [&'static str],
    ) -> Result<Self> {
        reader.enter_record()?;
        let resolution = Resolution::new(plan.step(), marks);
        let plain_until =
            resolution.as_ref().map_or(usize::MAX, |resolution| resolution.next_change);
        Ok(Self { reader, resolution, plain_until, names, error: None })
    }

    /// Reads the field at `position`, unless that or an earlier one fails.
    #[inline(never)]
    pub fn read<M: DecodeAs<'de, T>, T>(&mut self, position: usize) -> Option<T> {
        if position >= self.plain_until {
            return self.read_changed::<M, T>(position);
        }
        self.reader.attempt(M::decode_usual).or_else(|| self.read_plain::<M, T>(position))
    }

    #[inline(never)]
    fn read_plain<M: DecodeAs<'de, T>, T>(&mut self, position: usize) -> Option<T> {
        M::decode(self.reader, Same).map_err(|error| self.fail_in(position, error)).ok()
    }

    #[inline(never)]
    fn read_changed<M: DecodeAs<'de, T>, T>(&mut self, position: usize) -> Option<T> {
        let Some(conversion) = self.steer(position)? else {
            return self.read_plain::<M, T>(position);
        };
        conversion.read::<M, T>(self.reader).map_err(|error| self.fail_in(position, error)).ok()
    }

    /// Reads the field at `position` over `value`.
    #[inline(never)]
    pub fn read_into<M: DecodeAs<'de, T>, T>(&mut self, position: usize, value: &mut T) {
        // What holds no memory has nothing to reuse.
        if !std::mem::needs_drop::<T>()
            && position < self.plain_until
            && let Some(new) = self.reader.attempt(M::decode_usual)
        {
            *value = new;
        } else {
            self.read_any_into::<M, T>(position, value);
        }
    }

    #[inline(never)]
    fn read_any_into<M: DecodeAs<'de, T>, T>(&mut self, position: usize, value: &mut T) {
        let steered = if position < self.plain_until { Some(None) } else { self.steer(position) };
        let read = match steered {
            Some(Some(conversion)) => conversion.read_into::<M, T>(value, self.reader),
            Some(None) => M::decode_into(value, self.reader, Same),
            None => return,
        };
        read.unwrap_or_else(|error| self.fail_in(position, error));
    }

    /// Leaves the record, or gives the first error.
    #[inline]
    pub fn end(mut self) -> Result<()> {
        self.error.map_or(Ok(()), Err)?;
        if let Some(resolution) = &mut self.resolution {
            resolution.end(self.reader)?;
        }
        self.reader.leave_record()
    }

    /// As [`Resolution::steer`], or `None` after an error.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steer(&mut self, position: usize) -> Option<Option<Conversion<'r>>> {
        let resolution = self.resolution.as_mut()?;
        let conversion = resolution.steer(position, self.reader);
        self.plain_until = resolution.next_change;
        conversion.map_err(|error| self.fail(error)).ok()
    }

    #[cold]
    #[inline(never)]
    fn fail_in(&mut self, position: usize, error: Error) {
        self.fail(error.in_field(self.names[position]));
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, error: Error) {
        (self.error, self.resolution, self.plain_until) = (Some(error), None, 0);
    }
}
