//! Puts a schema ID on a message.

use super::{
    ContentId, Format, GlobalId, Guid, HeaderNumber, Role, SINGLE_OBJECT_MAGIC, SchemaId,
    WireFormat, apicurio_encoding_name, apicurio_header_name, confluent_header_name,
};
use crate::{Error, ErrorKind, Result};

/// The five bytes that start a message in Confluent's default format.
pub const fn confluent_header(id: u32) -> [u8; 5] {
    let [a, b, c, d] = id.to_be_bytes();
    [0, a, b, c, d]
}

/// The ten bytes that start a single-object message: `single_object_header(Order::FINGERPRINT)`.
pub const fn single_object_header(fingerprint: u64) -> [u8; 10] {
    let [a, b, c, d, e, f, g, h] = fingerprint.to_le_bytes();
    [SINGLE_OBJECT_MAGIC[0], SINGLE_OBJECT_MAGIC[1], a, b, c, d, e, f, g, h]
}

/// What marks a message with its schema. One of the two parts is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stamp {
    /// What goes before the datum.
    pub prefix: Vec<u8>,
    /// What goes among the message's headers.
    pub headers: Vec<(String, Vec<u8>)>,
}

impl WireFormat {
    /// How this format names `id`. It fails for a kind of ID that the format cannot carry.
    pub fn stamp(&self, role: Role, id: impl Into<SchemaId>) -> Result<Stamp> {
        let id = id.into();
        self.try_stamp(role, id).ok_or_else(|| {
            Error::new(ErrorKind::Config, format_args!("{self:?} cannot carry {id}"))
        })
    }

    pub(crate) fn try_stamp(&self, role: Role, id: SchemaId) -> Option<Stamp> {
        let prefix = |prefix: Vec<u8>| Stamp { prefix, headers: Vec::new() };
        let header = |name: &str, value: Vec<u8>| Stamp {
            prefix: Vec::new(),
            headers: vec![(name.to_owned(), value)],
        };
        let of_guid = |Guid(guid)| [&[1], guid.as_slice()].concat();
        Some(match (&self.0, id) {
            (Format::ConfluentId, SchemaId::Id(id)) => prefix(confluent_header(id).into()),
            (Format::ConfluentGuid, SchemaId::Guid(guid)) => prefix(of_guid(guid)),
            (Format::ConfluentHeader, SchemaId::Id(id)) => {
                header(confluent_header_name(role), confluent_header(id).into())
            }
            (Format::ConfluentHeader, SchemaId::Guid(guid)) => {
                header(confluent_header_name(role), of_guid(guid))
            }
            (
                &Format::Apicurio { is_global: is_global @ true, placement },
                SchemaId::Global(GlobalId(id)),
            )
            | (
                &Format::Apicurio { is_global: is_global @ false, placement },
                SchemaId::Content(ContentId(id)),
            ) => {
                if placement.has_header() {
                    let mut stamp =
                        header(apicurio_header_name(role, is_global), id.to_be_bytes().into());
                    stamp.headers.push((apicurio_encoding_name(role).to_owned(), b"BINARY".into()));
                    stamp
                } else if placement.prefix_width() == 4 {
                    prefix(confluent_header(id.try_into().ok()?).into())
                } else {
                    prefix([&[0], id.to_be_bytes().as_slice()].concat())
                }
            }
            (Format::Custom { header: name, is_version: false, number }, SchemaId::Id(value))
            | (
                Format::Custom { header: name, is_version: true, number },
                SchemaId::Version(value),
            ) => match number {
                HeaderNumber::Text => header(name, value.to_string().into()),
                HeaderNumber::Int32 => header(name, value.to_be_bytes().into()),
                HeaderNumber::Int64 => header(name, u64::from(value).to_be_bytes().into()),
            },
            (Format::SingleObject, SchemaId::Fingerprint(fingerprint)) => {
                prefix(single_object_header(fingerprint).into())
            }
            (Format::Bare, _) => Stamp::default(),
            _ => return None,
        })
    }
}
