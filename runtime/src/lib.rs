//! Typed Avro: Rust types are written and read directly, under their own schema or any writer's.
//!
//! Types come from schema files, through `avro-build` and [`include_schemas!`], or from the derive:
//!
//! ```
//! use avro_runtime::{AvroRecord, Resolver, Schema, from_slice, to_vec};
//!
//! #[derive(Debug, PartialEq, AvroRecord)]
//! #[avro(namespace = "com.example")]
//! struct Click {
//!     id: i64,
//!     referrer: Option<String>,
//! }
//!
//! let click = Click { id: 7, referrer: None };
//! assert_eq!(from_slice::<Click>(&to_vec(&click)?)?, click);
//!
//! let earlier = r#"{"type": "record", "name": "Click", "fields": [{"name": "id", "type": "int"}]}"#;
//! assert_eq!(Resolver::<Click>::new(&Schema::parse(earlier)?)?.decode(&[0x0e])?, click);
//! # Ok::<(), avro_runtime::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | write and read bare data | [`to_vec`], [`encode`], [`from_slice`], [`decode_into`] |
//! | read or write another version | [`Resolver`], [`VersionWriter`], [`Compatibility`] |
//! | frame messages without a registry | [`wire`], [`AvroSerializer::with_fixed_id`] |
//! | use a registry | `Registry`, [`AvroSerializer`], `AvroDeserializer`, `Validator`, `blocking` |
//!
//! # Features
//!
//! Without any, this is the codec, the resolver and the wire formats.
//!
//! | Feature | Adds |
//! |---|---|
//! | `derive` (default) | `#[derive(AvroRecord)]` and `import_schemas!` |
//! | `uuid`, `decimal` (default) | those logical types |
//! | `registry` (default) | registry clients, and the serializers that use them |
//! | `server` | the development registry over HTTP |
//! | `kafka`, `kafka-ssl`, `kafka-zstd` | typed producers and consumers, on rdkafka |
//! | `container` | object container files |
//! | `apache-avro` | conversions to and from that crate's `Value` |
//! | `chrono`, `jiff` | their types as fields |
//! | `serde`, `builders` | what the generator's options of those names need |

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
