//! Records: generated code makes one call here for each field.

use std::marker::PhantomData;

use avro_model::plan::{Origin, Pass, RecordStep, Step};

use super::plan::{Evolved, wrong_step};
use super::skip::Skipper;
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
    #[inline(always)]
    pub fn write<M: EncodeAs<T>, T>(
        self,
        name: &'static str,
        value: &T,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        M::encode(value, out, self.0).map_err(|error| error.in_field(name))
    }
}

/// Reads the `N` fields of one record, in order. The last read ends the record, so that generated
/// code can build its struct in the place where it is returned.
#[derive(Debug)]
pub struct RecordReader<'r, 'de, P, const N: usize> {
    reader: &'r mut Reader<'de>,
    /// Where each field that the writer puts early starts.
    marks: &'r mut [usize; N],
    resolution: Option<Resolution<'r>>,
    plain: u64,
    plan: PhantomData<P>,
}

#[derive(Clone, Copy, Debug)]
struct Resolution<'p> {
    plan: Evolved<'p>,
    record: &'p RecordStep<&'static [u8]>,
}

impl<'r, 'de, P: Plan, const N: usize> RecordReader<'r, 'de, P, N> {
    /// Enters a record.
    #[inline(always)]
    pub fn new(
        reader: &'r mut Reader<'de>,
        plan: &'r P,
        marks: &'r mut [usize; N],
    ) -> Result<Self> {
        reader.enter_record()?;
        let resolution = plan.evolved().map(|plan| match plan.step {
            Step::Record(record) if record.fields.len() == N => Resolution { plan, record },
            _ => wrong_step(),
        });
        let plain = resolution.map_or(0, |resolution| resolution.record.plain);
        let mut this = Self { reader, marks, resolution, plain, plan: PhantomData };
        if N == 0 {
            this.end()?;
        }
        Ok(this)
    }

    /// Reads the field at `position`.
    #[inline(always)]
    pub fn read<M: DecodeAs<'de, T>, T>(
        &mut self,
        position: usize,
        name: &'static str,
    ) -> Result<T> {
        let value = match self.resolution_of(position) {
            Some(resolution) if P::IS_EVOLVED => {
                resolution.read::<M, T>(position, self.marks, self.reader)?
            }
            _ => M::decode(self.reader, Same).map_err(|error| error.in_field(name))?,
        };
        if position + 1 == N {
            self.end()?;
        }
        Ok(value)
    }

    /// Reads the field at `position` over `value`.
    #[inline(always)]
    pub fn read_into<M: DecodeAs<'de, T>, T>(
        &mut self,
        position: usize,
        name: &'static str,
        value: &mut T,
    ) -> Result<()> {
        match self.resolution_of(position) {
            Some(resolution) if P::IS_EVOLVED => {
                resolution.read_into::<M, T>(value, position, self.marks, self.reader)?;
            }
            _ => M::decode_into(value, self.reader, Same).map_err(|error| error.in_field(name))?,
        }
        if position + 1 == N { self.end() } else { Ok(()) }
    }

    /// The resolution, if this field needs it.
    #[inline(always)]
    fn resolution_of(&self, position: usize) -> Option<Resolution<'r>> {
        self.resolution.filter(|resolution| match position {
            ..64 => self.plain >> position & 1 == 0,
            _ => !resolution.record.fields[position].is_plain,
        })
    }

    #[inline(always)]
    fn end(&mut self) -> Result<()> {
        if let Some(Resolution { plan, record }) = self.resolution
            && !record.trailing.is_empty()
        {
            pass_fields(&plan.program.skipper, &record.trailing, &mut [], self.reader)?;
        }
        self.reader.leave_record();
        Ok(())
    }
}

impl<'p> Resolution<'p> {
    #[inline(never)]
    fn read<'de, M: DecodeAs<'de, T>, T>(
        self,
        position: usize,
        marks: &mut [usize],
        reader: &mut Reader<'de>,
    ) -> Result<T> {
        self.visit(position, marks, reader, |plan, reader| match plan {
            Some(plan) => plan.read::<M, T>(reader),
            None => M::decode(reader, Same),
        })
    }

    #[inline(never)]
    fn read_into<'de, M: DecodeAs<'de, T>, T>(
        self,
        value: &mut T,
        position: usize,
        marks: &mut [usize],
        reader: &mut Reader<'de>,
    ) -> Result<()> {
        self.visit(position, marks, reader, |plan, reader| match plan {
            Some(plan) => plan.read_into::<M, T>(value, reader),
            None => M::decode_into(value, reader, Same),
        })
    }

    /// Takes `reader` to the value of a field, runs `read` there, and leaves it where the writer's
    /// next field starts.
    #[inline(always)]
    fn visit<'de, T>(
        self,
        position: usize,
        marks: &mut [usize],
        reader: &mut Reader<'de>,
        read: impl FnOnce(Option<Evolved<'p>>, &mut Reader<'de>) -> Result<T>,
    ) -> Result<T> {
        let field = &self.record.fields[position];
        let result = match field.origin {
            Origin::Next(step) => {
                if !field.before.is_empty() {
                    pass_fields(&self.plan.program.skipper, &field.before, marks, reader)?;
                }
                read(Some(self.plan.at(step)), reader)
            }
            Origin::Marked(step) => {
                let resume = reader.offset();
                reader.seek(marks[position]);
                let result = read(Some(self.plan.at(step)), reader);
                reader.seek(resume);
                result
            }
            Origin::Default(bytes) => {
                let result = reader.detour(bytes, |reader| read(None, reader));
                result.map_err(|error| error.context("the field's default").at(reader.offset()))
            }
        };
        result.map_err(|error| error.in_field(&field.name))
    }
}

/// Passes over fields of the writer, and marks those that will be read later.
#[inline(never)]
pub(crate) fn pass_fields(
    skipper: &Skipper,
    fields: &[Pass],
    marks: &mut [usize],
    reader: &mut Reader<'_>,
) -> Result<()> {
    for field in fields {
        let (start, empty_items_left) = (reader.offset(), reader.empty_items_left);
        skipper.skip(field.ty, reader).map_err(|error| error.in_field(&field.name))?;
        if let Some(mark) = field.mark {
            marks[mark] = start;
            // Its empty items count when they are read.
            reader.empty_items_left = empty_items_left;
        }
    }
    Ok(())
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
