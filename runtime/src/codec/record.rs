//! Records: generated code makes one call here for each field.

use std::marker::PhantomData;

use avro_model::plan::{Origin, Pass, RecordStep, Step};

use super::plan::{Evolved, Program, TypedStep, wrong_step};
use super::reader::Position;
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

/// Where a record's fields are, when they are not simply next in the data.
#[derive(Debug)]
pub struct Marks<'de, P: ?Sized = [usize]> {
    /// Where the writer's next field starts, while the reader is at a default or an earlier field.
    resume: Option<Position<'de>>,
    /// Where each field that the writer puts early starts.
    places: P,
}

/// The marks for a record of `N` fields.
#[inline(always)]
pub fn marks<'de, const N: usize>() -> Marks<'de, [usize; N]> {
    Marks { resume: None, places: [0; N] }
}

/// Reads the `N` fields of one record, in order. The last read ends the record, so that generated
/// code can build its struct in the place where it is returned.
///
/// Resolution only moves the reader to where a field's value is. Unless that value needs converting,
/// it is then read by the same inlined code as without resolution.
#[derive(Debug)]
pub struct RecordReader<'r, 'de, P, const N: usize> {
    reader: &'r mut Reader<'de>,
    marks: &'r mut Marks<'de, [usize; N]>,
    resolution: Option<Resolution<'r>>,
    plain: u64,
    plan: PhantomData<P>,
}

#[derive(Clone, Copy, Debug)]
struct Resolution<'p> {
    program: &'p Program<&'static [u8]>,
    record: &'p RecordStep<&'static [u8]>,
}

impl<'r, 'de, P: Plan, const N: usize> RecordReader<'r, 'de, P, N> {
    /// Enters a record.
    #[inline(always)]
    pub fn new(
        reader: &'r mut Reader<'de>,
        plan: &'r P,
        marks: &'r mut Marks<'de, [usize; N]>,
    ) -> Result<Self> {
        reader.enter_record()?;
        let resolution = plan.evolved().map(|Evolved { program, step }| match step {
            Step::Record(record) => Resolution { program, record },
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
        let value = if const { is_shared::<T>(N) } {
            match self.resolution {
                Some(resolution) if P::IS_EVOLVED => {
                    resolution.read::<M, T>(position, name, self.marks, self.reader)
                }
                _ => read_shared::<M, T>(self.reader, name),
            }
        } else {
            let value = match self.steer(position)? {
                Some(plan) if P::IS_EVOLVED => convert::<M, T>(plan, self.reader),
                _ => M::decode(self.reader, Same),
            };
            value.map_err(|error| error.in_field(name))
        }?;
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
        let read = match self.steer(position)? {
            Some(plan) if P::IS_EVOLVED => convert_into::<M, T>(value, plan, self.reader),
            _ if const { is_shared::<T>(N) } => read_shared_into::<M, T>(value, self.reader),
            _ => M::decode_into(value, self.reader, Same),
        };
        read.map_err(|error| error.in_field(name))?;
        if position + 1 == N { self.end() } else { Ok(()) }
    }

    /// Moves the reader to the value of a field, and returns its plan if it needs converting.
    #[inline(always)]
    fn steer(&mut self, position: usize) -> Result<Option<Evolved<'r>>> {
        let Some(resolution) = self.resolution else { return Ok(None) };
        if is_plain(self.plain, position) {
            return Ok(None);
        }
        let step = resolution.steer(position, self.marks, self.reader)?;
        Ok(step.map(|step| Evolved { program: resolution.program, step }))
    }

    #[inline(always)]
    fn end(&mut self) -> Result<()> {
        if let Some(Resolution { program, record }) = self.resolution {
            self.marks.come_back(self.reader);
            if !record.trailing.is_empty() {
                pass_fields(&program.skipper, &record.trailing, &mut [], self.reader)?;
            }
        }
        self.reader.leave_record()
    }
}

/// Whether a field of a record of so many `fields` is read by a function that all fields of its type
/// share. The optimizer's time grows faster than a function does, so long records inline only scalars.
const fn is_shared<T>(fields: usize) -> bool {
    fields > 16 && size_of::<T>() > 16
}

#[inline(never)]
fn read_shared<'de, M: DecodeAs<'de, T>, T>(reader: &mut Reader<'de>, name: &str) -> Result<T> {
    M::decode(reader, Same).map_err(|error| error.in_field(name))
}

#[inline(never)]
fn read_shared_into<'de, M: DecodeAs<'de, T>, T>(
    value: &mut T,
    reader: &mut Reader<'de>,
) -> Result<()> {
    M::decode_into(value, reader, Same)
}

#[inline(never)]
fn convert<'de, M: DecodeAs<'de, T>, T>(plan: Evolved<'_>, reader: &mut Reader<'de>) -> Result<T> {
    plan.read::<M, T>(reader)
}

#[inline(never)]
fn convert_into<'de, M: DecodeAs<'de, T>, T>(
    value: &mut T,
    plan: Evolved<'_>,
    reader: &mut Reader<'de>,
) -> Result<()> {
    plan.read_into::<M, T>(value, reader)
}

impl<'de, P: ?Sized> Marks<'de, P> {
    #[inline(always)]
    fn come_back(&mut self, reader: &mut Reader<'de>) {
        if let Some(position) = self.resume.take() {
            reader.go_to(position);
        }
    }
}

#[inline(always)]
fn is_plain(plain: u64, position: usize) -> bool {
    position < 64 && plain >> position & 1 == 1
}

impl<'p> Resolution<'p> {
    /// Steers to a field and reads it, out of line.
    #[inline(never)]
    fn read<'de, M: DecodeAs<'de, T>, T>(
        self,
        position: usize,
        name: &str,
        marks: &mut Marks<'de>,
        reader: &mut Reader<'de>,
    ) -> Result<T> {
        if !is_plain(self.record.plain, position)
            && let Some(step) = self.steer(position, marks, reader)?
        {
            return convert::<M, T>(Evolved { program: self.program, step }, reader)
                .map_err(|error| error.in_field(name));
        }
        read_shared::<M, T>(reader, name)
    }

    #[inline(never)]
    fn steer<'de>(
        self,
        position: usize,
        marks: &mut Marks<'de>,
        reader: &mut Reader<'de>,
    ) -> Result<Option<&'p TypedStep>> {
        let field = &self.record.fields[position];
        let step = match field.origin {
            Origin::Next(step) => {
                marks.come_back(reader);
                if !field.before.is_empty() {
                    pass_inlined(&self.program.skipper, &field.before, &mut marks.places, reader)?;
                }
                step
            }
            Origin::Marked(step) => {
                let resume = marks.resume.get_or_insert_with(|| reader.position());
                reader.go_to(resume.at(marks.places[position]));
                step
            }
            Origin::Default(bytes) => {
                marks.resume.get_or_insert_with(|| reader.position());
                reader.go_to(Position::start_of(bytes));
                return Ok(None);
            }
        };
        Ok((!field.is_same).then(|| &self.program.plan()[step]))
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
    pass_inlined(skipper, fields, marks, reader)
}

#[inline(always)]
fn pass_inlined(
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
