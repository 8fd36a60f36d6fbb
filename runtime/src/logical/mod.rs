//! Logical types and the Rust types that hold them.

#[cfg(feature = "chrono")]
mod chrono;
#[cfg(feature = "decimal")]
pub(crate) mod decimal;
#[cfg(feature = "jiff")]
mod jiff;
pub(crate) mod time;
pub(crate) mod unscaled;
#[cfg(feature = "uuid")]
pub(crate) mod uuid;

use avro_model::Logical;

use crate::codec::Json;

/// The JSON of `logical` on a primitive, or on a fixed of `size` bytes that is named after it.
fn describe(logical: Logical, primitive: &str, size: Option<usize>) -> Json {
    let mut members = vec![
        ("type", size.map_or(primitive, |_| "fixed").into()),
        ("logicalType", logical.name().into()),
    ];
    let mut name = logical.name().to_owned();
    if let Logical::Decimal { precision, scale } = logical {
        members.extend([("precision", Json::number(precision)), ("scale", Json::number(scale))]);
        name = format!("decimal_{precision}_{scale}");
    }
    if let Some(size) = size {
        members.extend([
            ("name", Json::String(format!("{name}_{size}"))),
            ("size", Json::number(size)),
        ]);
    }
    Json::object(members)
}

/// Lets a logical type's marker hold types as the marker of its underlying type does.
macro_rules! held_as_underlying {
    ($([$($generics:tt)*] $marker:ty as $underlying:ty: $ty:ty;)*) => {$(
        impl<$($generics)*> $crate::codec::EncodeAs<$ty> for $marker {
            const IS_WORD: bool = <$underlying as $crate::codec::EncodeAs<$ty>>::IS_WORD;

            #[inline(always)]
            fn to_word(value: Option<&$ty>) -> Option<(u64, usize)> {
                <$underlying>::to_word(value)
            }

            #[inline(always)]
            fn encode(value: &$ty, out: &mut Vec<u8>, depth: $crate::codec::Depth) -> $crate::Result<()> {
                <$underlying>::encode(value, out, depth)
            }
        }

        impl<'de, $($generics)*> $crate::codec::DecodeAs<'de, $ty> for $marker {
            const IS_WORD: bool = <$underlying as $crate::codec::DecodeAs<'de, $ty>>::IS_WORD;

            #[inline(always)]
            fn from_word(word: u64) -> Option<($ty, usize)> {
                <$underlying>::from_word(word)
            }

            #[inline(always)]
            fn decode(reader: &mut $crate::codec::Reader<'de>, plan: impl $crate::codec::Plan) -> $crate::Result<$ty> {
                <$underlying>::decode(reader, plan)
            }
        }
    )*};
}

use held_as_underlying;
