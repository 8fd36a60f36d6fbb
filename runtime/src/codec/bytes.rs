//! Strings, bytes and fixed types, owned and borrowed.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use avro_model::plan::Step;

use super::number::primitive_markers;
use super::plan::wrong_step;
use super::{DecodeAs, Definitions, Depth, EncodeAs, Json, Plan, Reader, Wire, write};
use crate::macros::avro_types;
use crate::{AvroType, Error, Lend, Result, Type, TypeName};

primitive_markers! {
    Str String "string",
    Bytes Bytes "bytes",
}

avro_types! {
    String => Str,
    Box<str> => Str,
    Arc<str> => Str,
    Rc<str> => Str,
    Vec<u8> => Bytes,
    Box<[u8]> => Bytes,
    Arc<[u8]> => Bytes,
    Rc<[u8]> => Bytes,
}

/// What `str` and `[u8]` have in common: every way to hold one, from a borrowed slice.
macro_rules! holders {
    ($marker:ident, $slice:ty, $owned:ty, $read:ident, $append:ident) => {
        holders!(@encode $marker, $slice: $slice, &$slice, Cow<'_, $slice>, $owned, Box<$slice>, Arc<$slice>, Rc<$slice>);
        holders!(@decode $marker, $read: Box<$slice>, Arc<$slice>, Rc<$slice>);

        impl AvroType for $slice {
            type Codec = $marker;
        }

        impl AvroType for &$slice {
            type Codec = $marker;
        }

        impl<'de> Lend<'de> for &$slice {
            type Value = &'de $slice;
        }

        impl AvroType for Cow<'_, $slice> {
            type Codec = $marker;
        }

        impl<'de> Lend<'de> for Cow<'_, $slice> {
            type Value = Cow<'de, $slice>;
        }

        impl<'a, 'de: 'a> DecodeAs<'de, Cow<'a, $slice>> for $marker {
            #[inline(always)]
            fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<Cow<'a, $slice>> {
                $read(reader, plan)
            }
        }

        impl<'a, 'de: 'a> DecodeAs<'de, &'a $slice> for $marker {
            #[inline(always)]
            fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<&'a $slice> {
                reader.checked(|reader| $read(reader, plan), |value| match value {
                    Cow::Borrowed(value) => Ok(value),
                    Cow::Owned(_) => Err(Error::value("a decimal of another scale cannot be borrowed as bytes")),
                })
            }
        }

        impl<'de> DecodeAs<'de, $owned> for $marker {
            #[inline]
            fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<$owned> {
                $read(reader, plan).map(Cow::into_owned)
            }

            #[inline]
            fn decode_into(value: &mut $owned, reader: &mut Reader<'de>, plan: impl Plan) -> Result<()> {
                let new = $read(reader, plan)?;
                value.clear();
                value.$append(&new);
                Ok(())
            }

            #[inline(always)]
            fn is_next(key: &$owned, reader: &mut Reader<'de>) -> bool {
                reader.bytes().is_ok_and(|next| next == AsRef::<[u8]>::as_ref(key))
            }
        }
    };
    (@encode $marker:ident, $slice:ty: $($ty:ty),*) => {$(
        impl EncodeAs<$ty> for $marker {
            #[inline(always)]
            fn encode(value: &$ty, out: &mut Vec<u8>, _: Depth) -> Result<()> {
                let slice: &$slice = value;
                write::bytes(out, slice.as_ref());
                Ok(())
            }
        }
    )*};
    (@decode $marker:ident, $read:ident: $($ty:ty),*) => {$(
        impl<'de> DecodeAs<'de, $ty> for $marker {
            #[inline]
            fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<$ty> {
                $read(reader, plan).map(Into::into)
            }
        }
    )*};
}

holders!(Str, str, String, read_text, push_str);
holders!(Bytes, [u8], Vec<u8>, read_bytes, extend_from_slice);

#[inline(always)]
fn read_text<'de>(reader: &mut Reader<'de>, _: impl Plan) -> Result<Cow<'de, str>> {
    reader.text().map(Cow::Borrowed)
}

#[inline(always)]
fn read_bytes<'de>(reader: &mut Reader<'de>, plan: impl Plan) -> Result<Cow<'de, [u8]>> {
    match plan.evolved().map(|plan| plan.step) {
        None => reader.bytes().map(Cow::Borrowed),
        Some(Step::Decimal(step)) => reader.rescaled_bytes(step),
        Some(_) => wrong_step(),
    }
}

/// A fixed type of `N` bytes. Where a Rust type is the source of the schema, it is named `FixedN`.
#[derive(Debug)]
pub struct Fixed<const N: usize>;

impl<const N: usize> Wire for Fixed<N> {
    const TYPE: Type = Type::Fixed(TypeName::UNNAMED, N);

    fn describe(_: &mut Definitions) -> Json {
        Json::object([
            ("type", "fixed".into()),
            ("name", Json::String(format!("Fixed{N}"))),
            ("size", Json::number(N)),
        ])
    }
}

impl<const N: usize> AvroType for [u8; N] {
    type Codec = Fixed<N>;
}

impl<const N: usize> Lend<'_> for [u8; N] {
    type Value = Self;
}

impl<const N: usize> EncodeAs<[u8; N]> for Fixed<N> {
    #[inline(always)]
    fn encode(value: &[u8; N], out: &mut Vec<u8>, _: Depth) -> Result<()> {
        out.extend_from_slice(value);
        Ok(())
    }
}

impl<const N: usize> DecodeAs<'_, [u8; N]> for Fixed<N> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<[u8; N]> {
        match plan.evolved().map(|plan| plan.step) {
            None => reader.array().copied(),
            Some(Step::Decimal(step)) => {
                Ok(*reader.rescaled_bytes(step)?.first_chunk().unwrap_or_else(|| wrong_step()))
            }
            Some(_) => wrong_step(),
        }
    }
}
