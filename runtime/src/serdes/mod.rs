//! Serializers and deserializers: policy on top of the codec, the wire formats and a registry.

mod layout;
mod serializer;

pub use self::serializer::{AvroSerializer, Message};

#[cfg(feature = "registry")]
mod config;
#[cfg(feature = "registry")]
mod connect;
#[cfg(feature = "registry")]
mod deserializer;
#[cfg(feature = "registry")]
mod generic;
#[cfg(feature = "registry")]
mod split;
#[cfg(feature = "registry")]
mod subject;
#[cfg(feature = "registry")]
mod validator;
#[cfg(feature = "registry")]
mod writers;

#[cfg(feature = "registry")]
pub use self::config::{SchemaChoice, SerdeConfig};
#[cfg(feature = "registry")]
pub use self::deserializer::{AvroDeserializer, Datum};
#[cfg(all(feature = "registry", feature = "apache-avro"))]
pub use self::generic::GenericSerializer;
#[cfg(feature = "registry")]
pub use self::generic::{GenericDatum, GenericDeserializer};
#[cfg(feature = "registry")]
pub use self::subject::SubjectStrategy;
#[cfg(feature = "registry")]
pub use self::validator::Validator;
