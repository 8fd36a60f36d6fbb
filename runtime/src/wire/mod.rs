//! Wire formats: how a message names its schema. Everything here works on plain bytes and header
//! lists, without a registry.
//!
//! ```
//! use avro_runtime::wire::{self, Role, SchemaId, WireFormat};
//!
//! const HEADER: [u8; 5] = wire::confluent_header(42);
//! let mut message = HEADER.to_vec();
//! avro_runtime::encode("Budi", &mut message)?;
//! assert_eq!(message, b"\x00\x00\x00\x00\x2a\x08Budi");
//!
//! let frame = WireFormat::CONFLUENT.read(Role::Value, &message, &())?;
//! assert_eq!((frame.id, frame.body), (SchemaId::Id(42), &b"\x08Budi"[..]));
//! # Ok::<(), avro_runtime::Error>(())
//! ```

mod headers;
mod id;
mod read;
mod single_object;
mod write;

use std::sync::Arc;

use avro_model::Kind;

pub use self::headers::Headers;
pub use self::id::{ApicurioId, ContentId, GlobalId, Guid, SchemaId};
pub use self::read::Frame;
#[cfg(feature = "registry")]
pub(crate) use self::read::confluent_frame;
pub use self::single_object::SchemaStore;
pub use self::write::{Stamp, confluent_header, single_object_header};
use crate::Schema;

/// Which half of a Kafka record some bytes are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// The key.
    Key,
    /// The value.
    #[default]
    Value,
}

impl Role {
    fn pick<T>(self, key: T, value: T) -> T {
        if self == Self::Key { key } else { value }
    }
}

/// How the bytes of an Apicurio ID are placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// A zero byte and a 4-byte ID before the datum.
    Prefix4,
    /// A zero byte and an 8-byte ID before the datum.
    Prefix8,
    /// An 8-byte ID in a header. A message without one is read as [`Prefix4`](Self::Prefix4).
    HeaderOrPrefix4,
    /// An 8-byte ID in a header. A message without one is read as [`Prefix8`](Self::Prefix8).
    HeaderOrPrefix8,
}

impl Placement {
    const fn has_header(self) -> bool {
        matches!(self, Self::HeaderOrPrefix4 | Self::HeaderOrPrefix8)
    }

    const fn prefix_width(self) -> usize {
        if matches!(self, Self::Prefix4 | Self::HeaderOrPrefix4) { 4 } else { 8 }
    }
}

/// How a number is spelled in a header of your own naming.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderNumber {
    /// Decimal digits.
    Text,
    /// Four bytes, big-endian.
    Int32,
    /// Eight bytes, big-endian.
    Int64,
}

/// How messages name their schema.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WireFormat(pub(crate) Format);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    ConfluentId,
    ConfluentGuid,
    ConfluentHeader,
    Apicurio {
        is_global: bool,
        placement: Placement,
    },
    Custom {
        header: Arc<str>,
        is_version: bool,
        number: HeaderNumber,
    },
    SingleObject,
    Bare,
}

impl WireFormat {
    /// Confluent's default: a zero byte and a 4-byte ID before the datum.
    ///
    /// All three Confluent formats read alike: the header if there is one, then either prefix.
    pub const CONFLUENT: Self = Self(Format::ConfluentId);

    /// The byte 1 and a 16-byte GUID before the datum.
    pub const CONFLUENT_GUID: Self = Self(Format::ConfluentGuid);

    /// The header `__key_schema_id` or `__value_schema_id`, with the GUID, or with the ID where the
    /// registry has no GUIDs.
    pub const CONFLUENT_HEADER: Self = Self(Format::ConfluentHeader);

    /// The default of Apicurio's Java serializers 2.x: the globalId in a header.
    pub const APICURIO_2: Self = Self::apicurio::<GlobalId>(Placement::HeaderOrPrefix8);

    /// The default of Apicurio's Java serializers 3.x: a 4-byte contentId prefix.
    pub const APICURIO_3: Self = Self::apicurio::<ContentId>(Placement::Prefix4);

    /// A 4-byte globalId prefix, as Python's apicurio-serdes writes.
    pub const APICURIO_GLOBAL_ID_4: Self = Self::apicurio::<GlobalId>(Placement::Prefix4);

    /// Avro's single-object encoding: `C3 01` and the schema's fingerprint. See [`SchemaStore`].
    pub const SINGLE_OBJECT: Self = Self(Format::SingleObject);

    /// The datum alone, for topics whose readers are told which version to assume.
    pub const BARE: Self = Self(Format::Bare);

    /// Any of Apicurio's formats. A prefix does not say which kind of ID it holds, and the wrong
    /// kind fetches another schema, so `I` has no default.
    pub const fn apicurio<I: ApicurioId>(placement: Placement) -> Self {
        Self(Format::Apicurio { is_global: I::IS_GLOBAL, placement })
    }

    /// A bare datum, with the schema's ID in the header `name`.
    pub fn id_header(name: &str, number: HeaderNumber) -> Self {
        Self(Format::Custom { header: name.into(), is_version: false, number })
    }

    /// A bare datum, with the version of the topic's subject in the header `name`.
    ///
    /// A deserializer keeps the meaning of a version that it has seen. If a subject is deleted
    /// permanently and its numbers are used again, refresh the registry and make a new one.
    pub fn version_header(name: &str, number: HeaderNumber) -> Self {
        Self(Format::Custom { header: name.into(), is_version: true, number })
    }

    /// Whether the body for `schema` is raw bytes instead of a datum. Confluent's serializers write
    /// a top-level `bytes` value, decimals included, without its length.
    pub fn has_raw_body(&self, schema: &Schema) -> bool {
        matches!(self.0, Format::ConfluentId | Format::ConfluentGuid | Format::ConfluentHeader)
            && matches!(schema.graph()[schema.root()].kind, Kind::Bytes)
    }
}

/// Whether Confluent's or Apicurio's readers would take a schema ID from the header `name`.
#[cfg(feature = "kafka")]
pub(crate) fn is_id_header(role: Role, name: &str) -> bool {
    [
        confluent_header_name(role),
        apicurio_header_name(role, true),
        apicurio_header_name(role, false),
    ]
    .contains(&name)
}

fn confluent_header_name(role: Role) -> &'static str {
    role.pick("__key_schema_id", "__value_schema_id")
}

fn apicurio_header_name(role: Role, is_global: bool) -> &'static str {
    match is_global {
        true => role.pick("apicurio.key.globalId", "apicurio.value.globalId"),
        false => role.pick("apicurio.key.contentId", "apicurio.value.contentId"),
    }
}

fn apicurio_encoding_name(role: Role) -> &'static str {
    role.pick("apicurio.key.encoding", "apicurio.value.encoding")
}

const SINGLE_OBJECT_MAGIC: [u8; 2] = [0xc3, 0x01];
