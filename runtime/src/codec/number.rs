//! Null, booleans and numbers, with their promotions.

use std::any::type_name;
use std::fmt::Display;
use std::hint::select_unpredictable;

use avro_model::plan::{Number, Rescale, Step};

use super::plan::wrong_step;
use super::varint::{self, Zigzag};
use super::{DecodeAs, Definitions, Depth, EncodeAs, Json, Plan, Reader, Wire, array, raw, write};
use crate::macros::avro_types;
use crate::{Error, Result, Type};

macro_rules! primitive_markers {
    ($($marker:ident $ty:ident $name:literal,)*) => {$(
        #[doc = concat!("Avro's `", $name, "`.")]
        #[derive(Debug)]
        pub struct $marker;

        impl Wire for $marker {
            const TYPE: Type = Type::$ty;

            fn describe(_: &mut Definitions) -> Json {
                $name.into()
            }
        }
    )*};
}

pub(super) use primitive_markers;

primitive_markers! {
    Null Null "null",
    Boolean Boolean "boolean",
    Int Int "int",
    Long Long "long",
    Float Float "float",
    Double Double "double",
}

// `u8` is missing so that `Vec<u8>` can be bytes. The derive maps a bare `u8` itself.
avro_types! {
    () => Null,
    bool => Boolean,
    i8 => Int,
    i16 => Int,
    u16 => Int,
    i32 => Int,
    u32 => Long,
    i64 => Long,
    u64 => Long,
    i128 => Long,
    u128 => Long,
    isize => Long,
    usize => Long,
    f32 => Float,
    f64 => Double,
}

impl EncodeAs<()> for Null {
    const IS_NULLABLE: bool = true;

    #[inline(always)]
    fn encode((): &(), _: &mut Vec<u8>, _: Depth) -> Result<()> {
        Ok(())
    }
}

impl DecodeAs<'_, ()> for Null {
    #[inline(always)]
    fn decode(_: &mut Reader<'_>, _: impl Plan) -> Result<()> {
        Ok(())
    }
}

impl EncodeAs<bool> for Boolean {
    const IS_WORD: bool = true;

    #[inline(always)]
    fn encode(value: &bool, out: &mut Vec<u8>, _: Depth) -> Result<()> {
        out.push(u8::from(*value));
        Ok(())
    }

    #[inline(always)]
    fn to_word(value: Option<&bool>) -> Option<(u64, usize)> {
        Some((u64::from(value == Some(&true)), 1))
    }
}

impl DecodeAs<'_, bool> for Boolean {
    const IS_WORD: bool = true;

    #[inline(always)]
    fn decode(reader: &mut Reader<'_>, _: impl Plan) -> Result<bool> {
        reader.boolean()
    }

    #[inline(always)]
    fn from_word(word: u64) -> Option<(bool, usize)> {
        (word as u8 <= 1).then_some((word as u8 == 1, 1))
    }
}

#[inline(always)]
fn or_zero<T: Copy + Default>(value: Option<&T>) -> T {
    let zero = T::default();
    *select_unpredictable(value.is_some(), value, Some(&zero)).unwrap_or(&zero)
}

#[inline(always)]
fn narrowed<V, T: TryFrom<V>>(value: V) -> Option<T> {
    T::try_from(value).ok()
}

/// `value` as a `T`, never wrapped.
#[inline(always)]
fn narrow<V: Copy + Display, T: TryFrom<V>>(value: V, target: &'static str) -> Result<T> {
    #[cold]
    #[inline(never)]
    fn out_of_range(value: impl Display, target: &str) -> Error {
        Error::value(format_args!("{value} does not fit {target}"))
    }
    narrowed(value).ok_or_else(|| out_of_range(value, target))
}

/// How many integers get room at once, at eight bytes each.
const RUN: usize = 16;

/// Writes runs of integers that fit a word each in a loop without calls, and others one by one.
#[inline(always)]
fn encode_integers<M: EncodeAs<T>, T>(values: &[T], out: &mut Vec<u8>, depth: Depth) -> Result<()> {
    for (start, run) in (0..).step_by(RUN).zip(values.chunks(RUN)) {
        let done = raw::append_words(out, run, |value| M::to_word(Some(value)));
        for (index, value) in (start + done..).zip(&run[done..]) {
            M::encode(value, out, depth).map_err(|error| error.in_item(index))?;
        }
    }
    Ok(())
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        integers!(@as $ty, Int, i32, int, int_from_word, "an Avro int");
        integers!(@as $ty, Long, i64, long, long_from_word, "an Avro long");
    )*};
    (@as $ty:ty, $marker:ident, $wire:ty, $read:ident, $from_word:ident, $name:literal) => {
        impl EncodeAs<$ty> for $marker {
            const IS_WORD: bool = true;

            #[inline(always)]
            fn encode(value: &$ty, out: &mut Vec<u8>, _: Depth) -> Result<()> {
                write::varint(out, narrow::<$ty, $wire>(*value, $name)?.zigzag());
                Ok(())
            }

            #[inline(always)]
            fn to_word(value: Option<&$ty>) -> Option<(u64, usize)> {
                varint::to_word(narrowed::<$ty, $wire>(or_zero(value))?.zigzag())
            }

            #[inline]
            fn encode_items(values: &[$ty], out: &mut Vec<u8>, depth: Depth) -> Result<()> {
                encode_integers::<Self, $ty>(values, out, depth)
            }
        }

        impl DecodeAs<'_, $ty> for $marker {
            const IS_WORD: bool = true;

            #[inline(always)]
            fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<$ty> {
                let start = reader.rest();
                let value = match plan.evolved().map(|plan| plan.step) {
                    None => narrow(reader.$read()?, type_name::<$ty>()),
                    Some(Step::Rescale(step)) => narrow(reader.rescaled(step)?, type_name::<$ty>()),
                    Some(_) => wrong_step(),
                };
                reader.placed(start, value)
            }

            #[inline(always)]
            fn from_word(word: u64) -> Option<($ty, usize)> {
                let (value, length) = varint::$from_word(word)?;
                Some((narrowed(value)?, length))
            }
        }
    };
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);

macro_rules! floats {
    ($($marker:ident $ty:ident $promoted:ident,)*) => {$(
        impl EncodeAs<$ty> for $marker {
            const IS_WORD: bool = true;

            #[inline(always)]
            fn encode(value: &$ty, out: &mut Vec<u8>, _: Depth) -> Result<()> {
                out.extend_from_slice(&value.to_le_bytes());
                Ok(())
            }

            #[inline(always)]
            fn to_word(value: Option<&$ty>) -> Option<(u64, usize)> {
                Some((or_zero(value).to_bits().into(), size_of::<$ty>()))
            }

            #[inline]
            fn encode_items(values: &[$ty], out: &mut Vec<u8>, _: Depth) -> Result<()> {
                raw::append_each(out, values, |value| value.to_le_bytes());
                Ok(())
            }
        }

        impl DecodeAs<'_, $ty> for $marker {
            const IS_WORD: bool = true;

            #[inline(always)]
            fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<$ty> {
                match plan.evolved().map(|plan| plan.step) {
                    None => reader.array().map(|bytes| $ty::from_le_bytes(*bytes)),
                    Some(Step::Promote(from, _)) => reader.promoted(*from).map(Promoted::$promoted),
                    Some(_) => wrong_step(),
                }
            }

            #[inline(always)]
            fn from_word(word: u64) -> Option<($ty, usize)> {
                Some(($ty::from_le_bytes(*word.to_le_bytes().first_chunk()?), size_of::<$ty>()))
            }

            #[inline]
            fn decode_items(values: &mut Vec<$ty>, count: usize, reader: &mut Reader<'_>) -> Result<()> {
                let (items, _) = reader.take(count.saturating_mul(size_of::<$ty>()))?.as_chunks();
                array::reserve(values, count);
                values.extend(items.iter().map(|bytes| $ty::from_le_bytes(*bytes)));
                Ok(())
            }
        }
    )*};
}

floats! {
    Float f32 to_f32,
    Double f64 to_f64,
}

/// A number of the writer that the reader wants as floating point.
#[derive(Clone, Copy)]
pub(crate) enum Promoted {
    Integer(i64),
    Float(f32),
}

impl Promoted {
    #[inline(always)]
    pub(crate) fn to_f32(self) -> f32 {
        match self {
            Self::Integer(value) => value as f32,
            Self::Float(value) => value,
        }
    }

    #[inline(always)]
    pub(crate) fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value.into(),
        }
    }
}

impl Reader<'_> {
    #[inline(always)]
    pub(crate) fn promoted(&mut self, from: Number) -> Result<Promoted> {
        match from {
            Number::Int => self.int().map(|value| Promoted::Integer(value.into())),
            Number::Long => self.long().map(Promoted::Integer),
            _ => self.array().map(|bytes| Promoted::Float(f32::from_le_bytes(*bytes))),
        }
    }

    /// A time in the reader's unit.
    #[inline]
    pub(crate) fn rescaled(&mut self, step: &Rescale) -> Result<i64> {
        self.checked(Self::long, |time| {
            let exact = match step.divisor {
                1 => time.checked_mul(step.multiplier),
                divisor => (time % divisor == 0).then_some(time / divisor),
            };
            let fitting = exact.filter(|&time| !step.to_int || i32::try_from(time).is_ok());
            fitting.ok_or_else(|| {
                Error::value(format_args!("the time {time} has no exact value in the other unit"))
            })
        })
    }
}
