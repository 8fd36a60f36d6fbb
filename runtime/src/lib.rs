//! Typed Avro.

#[cfg(feature = "registry")]
pub mod blocking;
#[doc(hidden)]
pub mod codec;
#[cfg(feature = "container")]
pub mod container;
mod datum;
mod dynamic;
mod error;
#[cfg(feature = "apache-avro")]
pub mod generic;
#[cfg(feature = "kafka")]
pub mod kafka;
mod limits;
mod logical;
mod macros;
#[cfg(feature = "registry")]
pub mod registry;
mod resolver;
mod schema;
mod serdes;
mod traits;
mod version_writer;
pub mod wire;

#[cfg(feature = "derive")]
pub use avro_derive::AvroRecord;
pub use avro_model::{
    Compatibility, Incompatible, Logical, Reason, Schema, SchemaError, Unit, UnknownLevel,
};
#[cfg(feature = "builders")]
pub use bon;
#[cfg(feature = "chrono")]
pub use chrono;
#[cfg(feature = "jiff")]
pub use jiff;
#[cfg(feature = "serde")]
pub use serde;
#[cfg(feature = "uuid")]
pub use uuid::Uuid;
#[cfg(feature = "decimal")]
pub use {bigdecimal::BigDecimal, rust_decimal::Decimal};

pub use crate::datum::{decode_into, encode, encode_with, from_slice, from_slice_with, to_vec};
pub use crate::dynamic::{to_json, validate};
pub use crate::error::{BoxError, Error, ErrorKind, Result};
pub use crate::limits::Limits;
pub use crate::logical::time::{
    Date, Duration, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, TimeMicros,
    TimeMillis, TimestampMicros, TimestampMillis, TimestampNanos,
};
#[cfg(feature = "registry")]
pub use crate::registry::Registry;
pub use crate::resolver::Resolver;
pub use crate::schema::{Field, Type, TypeName, assert_compatible, schema_of, try_schema_of};
#[cfg(all(feature = "registry", feature = "apache-avro"))]
pub use crate::serdes::GenericSerializer;
#[cfg(feature = "registry")]
pub use crate::serdes::{
    AvroDeserializer, Datum, GenericDatum, GenericDeserializer, SchemaChoice, SerdeConfig,
    SubjectStrategy, Validator,
};
pub use crate::serdes::{AvroSerializer, Message};
pub use crate::traits::{AvroRecord, AvroType, Convert, Decode, DecodeOwned, Encode, Lend};
pub use crate::version_writer::{Loss, VersionWriter};
