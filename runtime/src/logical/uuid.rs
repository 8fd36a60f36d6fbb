//! UUIDs, as text or as 16 bytes.

use avro_model::Logical;
use uuid::Uuid;
use uuid::fmt::Hyphenated;
use uuid_simd::{AsOut, AsciiCase};

use super::{describe, held_as_underlying};
use crate::codec::{
    DecodeAs, Definitions, Depth, EncodeAs, Fixed, Json, Plan, Reader, Str, TextKey, Wire,
};
use crate::macros::avro_types;
use crate::{Error, Result, Type, TypeName};

/// `uuid` on a string.
#[derive(Debug)]
pub struct TextUuid;

/// `uuid` on a fixed of 16 bytes.
#[derive(Debug)]
pub struct FixedUuid;

avro_types!(Uuid => TextUuid,);

held_as_underlying! {
    [] TextUuid as Str: String;
    [] Str as TextUuid: Uuid;
    [] FixedUuid as Fixed<16>: [u8; 16];
}

impl TextKey for TextUuid {}

impl Wire for TextUuid {
    const TYPE: Type = Type::Logical(Logical::Uuid, &Type::String);

    fn describe(_: &mut Definitions) -> Json {
        describe(Logical::Uuid, "string", None)
    }
}

impl EncodeAs<Uuid> for TextUuid {
    #[inline]
    fn encode(value: &Uuid, out: &mut Vec<u8>, _: Depth) -> Result<()> {
        // Formatting in place saves a copy, which would have to wait for the stores before it.
        out.extend_from_slice(&[2 * Hyphenated::LENGTH as u8; 1 + Hyphenated::LENGTH]);
        if let Some(text) = out.last_chunk_mut() {
            _ = uuid_simd::format_hyphenated(value.as_bytes(), text.as_out(), AsciiCase::Lower);
        }
        Ok(())
    }
}

impl DecodeAs<'_, Uuid> for TextUuid {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_>, _: impl Plan) -> Result<Uuid> {
        let (start, text, mut bytes) = (reader.rest(), reader.bytes()?, [0; 16]);
        let parsed = uuid_simd::parse(text, bytes.as_out()).map(|bytes| Uuid::from_bytes(*bytes));
        reader.placed(start, parsed.map_err(|_| not_uuid(text)))
    }
}

#[cold]
fn not_uuid(text: &[u8]) -> Error {
    Error::value(format_args!("\"{}\" is not a UUID", text[..text.len().min(64)].escape_ascii()))
}

impl Wire for FixedUuid {
    const TYPE: Type = Type::Logical(Logical::Uuid, &Type::Fixed(TypeName::UNNAMED, 16));

    fn describe(_: &mut Definitions) -> Json {
        describe(Logical::Uuid, "fixed", Some(16))
    }
}

impl EncodeAs<Uuid> for FixedUuid {
    #[inline(always)]
    fn encode(value: &Uuid, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        Fixed::<16>::encode(value.as_bytes(), out, depth)
    }
}

impl DecodeAs<'_, Uuid> for FixedUuid {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<Uuid> {
        Fixed::<16>::decode(reader, plan).map(Uuid::from_bytes)
    }
}
