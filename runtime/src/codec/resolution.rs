//! Reads the fields of a record that are not simply next in the data, or need converting.
//!
//! Resolution only moves the reader to where a field's value is. Unless that value needs converting,
//! it is then read by the same code as without resolution.

use avro_model::plan::{FieldStep, Origin, Pass, Step};

use super::plan::{Evolved, Program, wrong_step};
use super::skip::Skipper;
use super::varint::padded_word;
use super::{DecodeAs, Reader, Same};
use crate::Result;

type Field = FieldStep<&'static [u8]>;

/// Where a record's fields are, when the writer has them in another order.
#[derive(Debug)]
pub struct Marks<P: ?Sized = [usize]> {
    /// How far the reader had come before it went back for an earlier field.
    furthest: usize,
    /// Where each field that the writer puts early starts.
    places: P,
}

/// The marks for a record of `N` fields.
#[inline(always)]
pub fn marks<const N: usize>() -> Marks<[usize; N]> {
    Marks { furthest: 0, places: [0; N] }
}

/// How far one record has come in its plan.
#[derive(Debug)]
pub(super) struct Resolution<'r> {
    program: &'r Program<&'static [u8]>,
    fields: &'r [Field],
    trailing: &'r [Pass],
    marks: &'r mut Marks,
    /// The position of the next field that needs more than reading.
    pub(super) next_change: usize,
}

impl<'r> Resolution<'r> {
    #[inline(always)]
    pub(super) fn new(plan: Option<Evolved<'r>>, marks: &'r mut Marks) -> Option<Self> {
        let Evolved { program, step } = plan?;
        let Step::Record(record) = step else { wrong_step() };
        let (fields, trailing) = (&record.fields[..marks.places.len()], &*record.trailing);
        Some(Self { program, fields, trailing, marks, next_change: record.first_change })
    }

    /// Moves the reader to the changed field at `position`, and returns its conversion if it cannot
    /// then be read as it is.
    #[inline(always)]
    pub(super) fn steer(
        &mut self,
        position: usize,
        reader: &mut Reader<'_>,
    ) -> Result<Option<Conversion<'r>>> {
        let field = &self.fields[position];
        self.next_change = field.next_change;
        if !field.follows_on {
            go_to(&self.program.skipper, field, position, self.marks, reader)?;
        }
        Ok((!field.is_same).then_some(Conversion { program: self.program, field }))
    }

    /// Moves the reader to the end of the record.
    #[inline(always)]
    pub(super) fn end(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        if self.trailing.is_empty() && self.marks.furthest == 0 {
            return Ok(());
        }
        go_on(&self.program.skipper, self.trailing, self.marks, reader)
    }
}

/// Goes back or forward to the value of `field`, the reader's field at `position`. Inlined into
/// each field, this would add a fifth to the time of a release build.
#[inline(never)]
fn go_to(
    skipper: &Skipper,
    field: &Field,
    position: usize,
    marks: &mut Marks,
    reader: &mut Reader<'_>,
) -> Result<()> {
    if let Origin::Marked(_) = field.origin {
        marks.furthest = marks.furthest.max(reader.offset());
        reader.seek(marks.places[position]);
        return Ok(());
    }
    go_on(skipper, &field.before, marks, reader)
}

/// Goes on from the furthest field that was read, past the writer's `fields`.
#[inline(never)]
fn go_on(
    skipper: &Skipper,
    fields: &[Pass],
    marks: &mut Marks,
    reader: &mut Reader<'_>,
) -> Result<()> {
    if marks.furthest != 0 {
        reader.seek(marks.furthest.max(reader.offset()));
    }
    skipper.pass(fields, &mut marks.places, reader)
}

/// A field that takes its default, or whose value is not in the reader's own layout.
#[derive(Clone, Copy, Debug)]
pub(super) struct Conversion<'r> {
    program: &'r Program<&'static [u8]>,
    field: &'r Field,
}

impl<'r> Conversion<'r> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read<'de, M: DecodeAs<'de, T>, T>(self, reader: &mut Reader<'de>) -> Result<T> {
        if let Some(value) = self.default().and_then(M::from_default) {
            return Ok(value);
        }
        reader.detour(|reader| {
            if M::IS_WORD {
                self.read_scalar::<M, T>(reader)
            } else {
                self.read_any::<M, T>(reader)
            }
        })
    }

    #[inline(always)]
    fn default(self) -> Option<&'static [u8]> {
        if let Origin::Default(encoded) = self.field.origin { Some(encoded) } else { None }
    }

    /// The default of a number or a boolean needs no reader of its own.
    #[inline(never)]
    fn read_scalar<'de, M: DecodeAs<'de, T>, T>(self, reader: &mut Reader<'de>) -> Result<T> {
        let parsed = match self.default() {
            // Most take one byte, and knowing that leaves little of the parser.
            Some(&[byte @ ..0x80]) => M::from_word(byte.into()),
            other => other.and_then(|encoded| M::from_word(padded_word(encoded))),
        };
        match parsed {
            Some((value, _)) => Ok(value),
            None => self.read_any::<M, T>(reader),
        }
    }

    #[inline(never)]
    fn read_any<'de, M: DecodeAs<'de, T>, T>(self, reader: &mut Reader<'de>) -> Result<T> {
        let mut over_default = None;
        match self.source(reader, &mut over_default)? {
            (reader, Some(plan)) => M::decode(reader, plan),
            (reader, None) => M::decode(reader, Same),
        }
    }

    #[inline(never)]
    pub(super) fn read_into<'de, M: DecodeAs<'de, T>, T>(
        self,
        value: &mut T,
        reader: &mut Reader<'de>,
    ) -> Result<()> {
        if const { M::IS_WORD } {
            return self.read_scalar::<M, T>(reader).map(|new| *value = new);
        }
        let mut over_default = None;
        match self.source(reader, &mut over_default)? {
            (reader, Some(plan)) => M::decode_into(value, reader, plan),
            (reader, None) => M::decode_into(value, reader, Same),
        }
    }

    /// The reader that is at the field's value, and the value's plan unless it needs none.
    #[inline]
    fn source<'s, 'de>(
        self,
        reader: &'s mut Reader<'de>,
        over_default: &'s mut Option<Reader<'de>>,
    ) -> Result<(&'s mut Reader<'de>, Option<Evolved<'r>>)> {
        match self.field.origin {
            Origin::Default(encoded) => Ok((over_default.insert(reader.over(encoded)), None)),
            Origin::Next(step) | Origin::Marked(step) => {
                let plan = self.program.at(step).select(reader)?;
                Ok((reader, plan))
            }
        }
    }
}
