//! Strings, bytes and fixed types, owned and borrowed.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use avro_model::plan::Step;

use super::number::primitive_markers;
use super::plan::wrong_step;
use super::{DecodeAs, Definitions, Depth, EncodeAs, Json, Plan, Reader, Wire, raw, write};
use crate::macros::avro_types;
use crate::{AvroType, ErrorKind, Lend, Result, Type, TypeName};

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

/// What `str` and `[u8]` have in common: the types that hold one.
macro_rules! holders {
    ($marker:ident, $slice:ty, $owned:ty) => {
        holders!(@encode $marker, $slice: $slice, &$slice, Cow<'_, $slice>, $owned, Box<$slice>, Arc<$slice>, Rc<$slice>);
        holders!(@decode $marker, $slice: Box<$slice>, Arc<$slice>, Rc<$slice>);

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
    (@decode $marker:ident, $slice:ty: $($ty:ty),*) => {$(
        impl<'de> DecodeAs<'de, $ty> for $marker {
            #[inline]
            fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<$ty> {
                <Self as DecodeAs<'de, Cow<'de, $slice>>>::decode(reader, plan).map(Into::into)
            }
        }
    )*};
}

holders!(Str, str, String);
holders!(Bytes, [u8], Vec<u8>);

impl<'a, 'de: 'a> DecodeAs<'de, &'a str> for Str {
    #[inline(always)]
    fn decode(reader: &mut Reader<'de>, _: impl Plan) -> Result<&'a str> {
        reader.text()
    }

    #[inline(always)]
    fn decode_usual(reader: &mut Reader<'de>) -> Option<&'a str> {
        reader.short_bytes().and_then(raw::short_ascii)
    }
}

impl<'a, 'de: 'a> DecodeAs<'de, Cow<'a, str>> for Str {
    #[inline(always)]
    fn decode(reader: &mut Reader<'de>, _: impl Plan) -> Result<Cow<'a, str>> {
        reader.text().map(Cow::Borrowed)
    }
}

impl DecodeAs<'_, String> for Str {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_>, _: impl Plan) -> Result<String> {
        reader.utf8(raw::boxed_text).map(str::into_string)
    }

    #[inline(always)]
    fn decode_into(value: &mut String, reader: &mut Reader<'_>, _: impl Plan) -> Result<()> {
        reader.utf8(|bytes| raw::overwrite(value, bytes))
    }

    #[inline(always)]
    fn is_next(key: &String, reader: &mut Reader<'_>) -> bool {
        reader.bytes().is_ok_and(|next| next == key.as_bytes())
    }
}

impl<'a, 'de: 'a> DecodeAs<'de, Cow<'a, [u8]>> for Bytes {
    #[inline(always)]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<Cow<'a, [u8]>> {
        match plan.evolved().map(|plan| plan.step) {
            None => reader.bytes().map(Cow::Borrowed),
            Some(Step::Decimal(step)) => reader.rescaled_bytes(step),
            Some(_) => wrong_step(),
        }
    }
}

impl<'a, 'de: 'a> DecodeAs<'de, &'a [u8]> for Bytes {
    #[inline(always)]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<&'a [u8]> {
        match Self::decode(reader, plan)? {
            Cow::Borrowed(bytes) => Ok(bytes),
            Cow::Owned(_) => Err(reader
                .error(ErrorKind::Value, "a decimal of another scale cannot be borrowed as bytes")),
        }
    }
}

impl DecodeAs<'_, Vec<u8>> for Bytes {
    #[inline]
    fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<Vec<u8>> {
        Self::decode(reader, plan).map(Cow::<[u8]>::into_owned)
    }

    #[inline]
    fn decode_into(value: &mut Vec<u8>, reader: &mut Reader<'_>, plan: impl Plan) -> Result<()> {
        Self::decode(reader, plan).map(|new: Cow<'_, [u8]>| (*new).clone_into(value))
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
