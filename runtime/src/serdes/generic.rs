//! Messages of any schema, without a Rust type for them.

use std::fmt;
use std::sync::Arc;

use super::SerdeConfig;
use super::writers::{Opened, Writers};
use crate::dynamic::json::ToJson;
use crate::dynamic::walk::{Build, walk};
use crate::wire::{Headers, SchemaId};
use crate::{Limits, Registry, Result, Schema};

/// Reads any message of a registry by its writer's schema.
#[derive(Clone)]
pub struct GenericDeserializer {
    writers: Arc<Writers<Limits>>,
}

impl GenericDeserializer {
    /// For values in Confluent's formats.
    pub fn new(registry: &Registry) -> Self {
        Self::with_config(registry, SerdeConfig::new())
    }

    /// For keys, other formats, other limits, or messages that name no schema.
    pub fn with_config(registry: &Registry, config: SerdeConfig) -> Self {
        Self { writers: Arc::new(Writers::new(registry, config, None, |_, limits| Ok(*limits))) }
    }

    /// Finds the writer of a message.
    pub async fn open<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Result<GenericDatum<'_, 'de>> {
        self.writers.open(payload, headers).await.map(GenericDatum)
    }
}

impl fmt::Debug for GenericDeserializer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GenericDeserializer")
            .field("config", &self.writers.config)
            .finish_non_exhaustive()
    }
}

/// A message whose writer is known, not yet decoded.
pub struct GenericDatum<'d, 'de>(Opened<'d, 'de, Limits>);

impl GenericDatum<'_, '_> {
    /// The ID that the message names, or that of the assumed version.
    pub fn id(&self) -> SchemaId {
        self.0.writer.id
    }

    /// The writer's schema.
    pub fn schema(&self) -> &Schema {
        &self.0.writer.schema
    }

    /// The datum as JSON, in the form of [`to_json`](crate::to_json).
    pub fn to_json(&self) -> Result<String> {
        self.build::<ToJson<true>>()
    }

    /// The datum as apache-avro's generic value.
    #[cfg(feature = "apache-avro")]
    pub fn to_value(&self) -> Result<apache_avro::types::Value> {
        self.build::<crate::generic::ToValue>()
    }

    fn build<B: Build>(&self) -> Result<B::Output> {
        let ((limits, body), schema) = (self.0.ready()?, self.schema());
        walk::<B>(schema.graph(), schema.root(), body, limits)
    }
}

impl fmt::Debug for GenericDatum<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GenericDatum").field("id", &self.id()).finish_non_exhaustive()
    }
}

/// Writes apache-avro's generic values as messages.
#[cfg(feature = "apache-avro")]
#[derive(Clone, Debug)]
pub struct GenericSerializer {
    schema: Schema,
    current: super::layout::Current,
}

#[cfg(feature = "apache-avro")]
impl GenericSerializer {
    /// For values of `schema`, which is registered or looked up as that of a Rust type would be.
    pub async fn new(registry: &Registry, config: SerdeConfig, schema: &Schema) -> Result<Self> {
        Ok(Self {
            schema: schema.clone(),
            current: super::layout::Current::connect(registry, config, schema).await?,
        })
    }

    /// The payload with its headers. `None` gives a tombstone.
    pub fn to_message(&self, value: Option<&apache_avro::types::Value>) -> Result<super::Message> {
        let Some(value) = value else { return Ok(super::Message::default()) };
        let encode =
            |out: &mut _, limits: &_| crate::generic::encode(&self.schema, value, out, limits);
        super::Message::collect(|buffer, header| self.current.write(buffer, encode, header))
    }
}
