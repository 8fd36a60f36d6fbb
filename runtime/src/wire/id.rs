//! The ways in which registries identify a schema.

use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind};

/// What a message says about its schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SchemaId {
    /// The ID of Confluent's API, which Karapace and Redpanda share.
    Id(u32),
    /// Confluent's GUID.
    Guid(Guid),
    /// Apicurio's globalId.
    Global(GlobalId),
    /// Apicurio's contentId.
    Content(ContentId),
    /// A version of the topic's subject.
    Version(u32),
    /// The CRC-64-AVRO of single-object encoding.
    Fingerprint(u64),
}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "schema ID {id}"),
            Self::Guid(guid) => write!(f, "schema GUID {guid}"),
            Self::Global(GlobalId(id)) => write!(f, "globalId {id}"),
            Self::Content(ContentId(id)) => write!(f, "contentId {id}"),
            Self::Version(version) => write!(f, "version {version}"),
            Self::Fingerprint(fingerprint) => write!(f, "fingerprint {fingerprint:016x}"),
        }
    }
}

impl From<u32> for SchemaId {
    fn from(id: u32) -> Self {
        Self::Id(id)
    }
}

impl From<Guid> for SchemaId {
    fn from(guid: Guid) -> Self {
        Self::Guid(guid)
    }
}

impl<I: ApicurioId> From<I> for SchemaId {
    fn from(id: I) -> Self {
        Self::apicurio(I::IS_GLOBAL, id.number())
    }
}

impl SchemaId {
    pub(super) fn apicurio(is_global: bool, id: i64) -> Self {
        if is_global { Self::Global(GlobalId(id)) } else { Self::Content(ContentId(id)) }
    }
}

/// Apicurio's name for one version of one artifact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub i64);

/// Apicurio's name for a content, which identical versions share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContentId(pub i64);

/// [`GlobalId`] or [`ContentId`].
pub trait ApicurioId: sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        const IS_GLOBAL: bool;

        fn number(self) -> i64;
    }
}

macro_rules! apicurio_ids {
    ($($id:ident $is_global:literal)*) => {$(
        impl ApicurioId for $id {}

        impl sealed::Sealed for $id {
            const IS_GLOBAL: bool = $is_global;

            fn number(self) -> i64 {
                self.0
            }
        }
    )*};
}

apicurio_ids!(GlobalId true ContentId false);

/// Confluent's name for a schema across contexts and clusters. It is written like a UUID.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guid(pub [u8; 16]);

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = format!("{:032x}", u128::from_be_bytes(self.0));
        write!(f, "{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
    }
}

impl fmt::Debug for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guid({self})")
    }
}

impl FromStr for Guid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = u128::from_str_radix(&text.replace('-', ""), 16)
            .ok()
            .filter(|_| avro_model::is_uuid(text.as_bytes()));
        number
            .map(|number| Self(number.to_be_bytes()))
            .ok_or_else(|| Error::new(ErrorKind::Value, format_args!("{text:?} is not a GUID")))
    }
}
