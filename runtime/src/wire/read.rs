//! Finds the schema ID in a message.

use std::fmt::Display;

use super::{
    Format, Guid, HeaderNumber, Headers, Placement, Role, SINGLE_OBJECT_MAGIC, SchemaId,
    WireFormat, apicurio_encoding_name, apicurio_header_name, confluent_header_name,
};
use crate::{Error, ErrorKind, Result};

/// A message, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'m> {
    /// The writer's schema.
    pub id: SchemaId,
    /// The datum; but see [`WireFormat::has_raw_body`].
    pub body: &'m [u8],
}

impl WireFormat {
    /// Takes a message apart. One that names no schema is an error.
    #[inline]
    pub fn read<'m>(
        &self,
        role: Role,
        payload: &'m [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Result<Frame<'m>> {
        self.read_optional(role, payload, headers)?.ok_or_else(|| self.unnamed(payload))
    }

    /// The same, with `None` for a message that names no schema. A malformed header is an error.
    ///
    /// A bare datum that happens to start like this format's prefix cannot be told from one.
    #[inline(always)]
    pub fn read_optional<'m>(
        &self,
        role: Role,
        payload: &'m [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Result<Option<Frame<'m>>> {
        let in_header = match &self.0 {
            Format::ConfluentId | Format::ConfluentGuid | Format::ConfluentHeader => {
                return confluent_frame(role, payload, headers);
            }
            &Format::Apicurio { is_global, placement } => {
                match apicurio_header(role, placement, headers)? {
                    Some(id) => id,
                    None => return Ok(apicurio_prefix(is_global, placement, payload)),
                }
            }
            Format::Custom { header, is_version, number } => {
                let Some(value) = headers.last_value(header) else { return Ok(None) };
                let number = read_number(header, value, *number)?;
                if *is_version { SchemaId::Version(number) } else { SchemaId::Id(number) }
            }
            Format::SingleObject => {
                let parts =
                    payload.strip_prefix(&SINGLE_OBJECT_MAGIC).and_then(<[u8]>::split_first_chunk);
                return Ok(parts.map(|(hash, body)| Frame {
                    id: SchemaId::Fingerprint(u64::from_le_bytes(*hash)),
                    body,
                }));
            }
            Format::Bare => return Ok(None),
        };
        Ok(Some(Frame { id: in_header, body: payload }))
    }

    /// Whether this is one of the formats that [`confluent_frame`] reads.
    #[cfg(feature = "registry")]
    #[inline(always)]
    pub(crate) fn is_confluent(&self) -> bool {
        matches!(self.0, Format::ConfluentId | Format::ConfluentGuid | Format::ConfluentHeader)
    }

    /// Why `payload` names no schema.
    #[cold]
    pub(crate) fn unnamed(&self, payload: &[u8]) -> Error {
        let (magic, length): (&[u8], usize) = match (&self.0, payload.first()) {
            (Format::Custom { header, .. }, _) => {
                return frame_error(format_args!("the message has no `{header}` header"));
            }
            (Format::Bare, _) => {
                return frame_error("a bare datum names no schema; say which version to `assume`");
            }
            (Format::SingleObject, _) => (&SINGLE_OBJECT_MAGIC, 10),
            (Format::Apicurio { placement, .. }, _) => (&[0], 1 + placement.prefix_width()),
            (_, Some(1)) => (&[1], 17),
            _ => (&[0], 5),
        };
        let found = &payload[..payload.len().min(magic.len())];
        if magic.starts_with(found) {
            return frame_error(format_args!(
                "the message is too short: it has {} bytes, and its frame alone takes {length}",
                payload.len()
            ));
        }
        frame_error(format_args!(
            "wrong magic byte: the message starts with {found:02x?} instead of {magic:02x?}, so it is not in this wire format"
        ))
    }
}

/// Reads any of Confluent's formats. A header overrides what looks like a prefix.
#[inline(always)]
pub(crate) fn confluent_frame<'m>(
    role: Role,
    payload: &'m [u8],
    headers: &(impl Headers + ?Sized),
) -> Result<Option<Frame<'m>>> {
    let name = confluent_header_name(role);
    let Some(value) = headers.last_value(name) else { return Ok(confluent_prefix(payload)) };
    match confluent_prefix(value) {
        Some(Frame { id, body: [] }) => Ok(Some(Frame { id, body: payload })),
        _ => Err(bad_header(name, value, "the byte 0 and an ID, or the byte 1 and a GUID")),
    }
}

#[inline(always)]
fn confluent_prefix(bytes: &[u8]) -> Option<Frame<'_>> {
    match bytes.split_first()? {
        (0, rest) => rest
            .split_first_chunk()
            .map(|(id, body)| Frame { id: SchemaId::Id(u32::from_be_bytes(*id)), body }),
        (1, rest) => rest
            .split_first_chunk()
            .map(|(guid, body)| Frame { id: SchemaId::Guid(Guid(*guid)), body }),
        _ => None,
    }
}

#[inline]
fn apicurio_prefix(is_global: bool, placement: Placement, payload: &[u8]) -> Option<Frame<'_>> {
    let (id, body) = payload.strip_prefix(&[0])?.split_at_checked(placement.prefix_width())?;
    Some(Frame { id: SchemaId::apicurio(is_global, big_endian(id).cast_signed()), body })
}

/// A header says which kind of ID it holds, so both are read, in Apicurio's order.
#[inline]
fn apicurio_header(
    role: Role,
    placement: Placement,
    headers: &(impl Headers + ?Sized),
) -> Result<Option<SchemaId>> {
    if headers.last_value(apicurio_encoding_name(role)) == Some(b"JSON") {
        return Err(frame_error(
            "the message is in Avro's JSON encoding, and only the binary one can be read",
        ));
    }
    for is_global in [false, true].into_iter().filter(|_| placement.has_header()) {
        let name = apicurio_header_name(role, is_global);
        if let Some(value) = headers.last_value(name) {
            let id = value.try_into().map_err(|_| bad_header(name, value, "8 bytes"))?;
            return Ok(Some(SchemaId::apicurio(is_global, i64::from_be_bytes(id))));
        }
    }
    Ok(None)
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn read_number(header: &str, value: &[u8], spelling: HeaderNumber) -> Result<u32> {
    let binary = |width| {
        Some(value)
            .filter(|value| value.len() == width)
            .and_then(|value| big_endian(value).try_into().ok())
    };
    let (number, expected) = match spelling {
        HeaderNumber::Text => {
            (str::from_utf8(value).ok().and_then(|text| text.parse().ok()), "decimal digits")
        }
        HeaderNumber::Int32 => (binary(4), "4 bytes"),
        HeaderNumber::Int64 => (binary(8), "8 bytes of a number below 2^32"),
    };
    number.ok_or_else(|| bad_header(header, value, expected))
}

#[cold]
fn bad_header(name: &str, value: &[u8], expected: &str) -> Error {
    frame_error(format_args!(
        "the header `{name}` holds {:02x?}, but should hold {expected}",
        &value[..value.len().min(20)]
    ))
}

#[cold]
pub(super) fn frame_error(message: impl Display) -> Error {
    Error::new(ErrorKind::Frame, message)
}
