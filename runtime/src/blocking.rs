//! The registry types without `.await`.
//!
//! They wrap the async ones and do their I/O on a thread of their own, so calling or dropping one
//! inside an async runtime cannot panic. For a known schema ID they do none.
//!
//! ```
//! use avro_runtime::blocking::{AvroDeserializer, AvroSerializer, Registry};
//!
//! let registry = Registry::new("mock://")?;
//! let message = AvroSerializer::<str>::for_topic(&registry, "names")?.serialize("Budi")?;
//! assert_eq!(AvroDeserializer::<&str>::new(&registry).deserialize(&message)?, "Budi");
//! # Ok::<(), avro_runtime::Error>(())
//! ```

use std::fmt;

use crate::registry::background::block_on;
use crate::registry::{
    Backend, Deletion, Ids, Registered, RegistryBuilder, Source, Subject, Verdict, Version,
};
use crate::wire::{Headers, SchemaId};
use crate::{AvroType, Compatibility, Datum, Encode, Lend, Message, Result, Schema, SerdeConfig};

/// The blocking form of [`crate::Registry`].
#[derive(Clone, Debug)]
pub struct Registry(crate::Registry);

macro_rules! blocking_methods {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        #[doc = concat!("See [`crate::Registry::", stringify!($name), "`].")]
        pub fn $name(&self, $($argument: $ty),*) -> Result<$output> {
            block_on(self.0.$name($($argument),*))
        }
    )*};
}

impl Registry {
    /// See [`crate::Registry::new`].
    pub fn new(url: &str) -> Result<Self> {
        Self::from_builder(&RegistryBuilder::new(url))
    }

    /// A registry with other settings.
    pub fn from_builder(builder: &RegistryBuilder) -> Result<Self> {
        builder.build().map(Self)
    }

    /// See [`crate::Registry::with_backend`].
    pub fn with_backend(backend: impl Backend) -> Self {
        Self(crate::Registry::with_backend(backend))
    }

    /// See [`crate::Registry::refresh`].
    pub fn refresh(&self) {
        self.0.refresh();
    }

    blocking_methods! {
        schema(id: impl Into<SchemaId> + Send) -> Schema;
        version(subject: impl Into<Subject> + Send, version: impl Into<Version> + Send) -> Registered;
        latest(subject: impl Into<Subject> + Send) -> Registered;
        register(subject: impl Into<Subject> + Send, source: impl Into<Source> + Send) -> Ids;
        look_up(subject: impl Into<Subject> + Send, source: impl Into<Source> + Send) -> Registered;
        subjects() -> Vec<Subject>;
        versions(subject: impl Into<Subject> + Send) -> Vec<Version>;
        delete_subject(subject: impl Into<Subject> + Send, deletion: Deletion) -> ();
        delete_version(subject: impl Into<Subject> + Send, version: impl Into<Version> + Send, deletion: Deletion) -> ();
        check(subject: impl Into<Subject> + Send, source: impl Into<Source> + Send) -> Verdict;
        level(subject: Option<&Subject>) -> Compatibility;
        set_level(subject: Option<&Subject>, level: Compatibility) -> ();
    }
}

/// The blocking form of [`crate::AvroSerializer`].
pub struct AvroSerializer<T: ?Sized>(crate::AvroSerializer<T>);

impl<T: Encode + ?Sized> AvroSerializer<T> {
    /// See [`crate::AvroSerializer::for_topic`].
    pub fn for_topic(registry: &Registry, topic: &str) -> Result<Self> {
        Self::new(registry, SerdeConfig::topic(topic))
    }

    /// See [`crate::AvroSerializer::new`].
    pub fn new(registry: &Registry, config: SerdeConfig) -> Result<Self> {
        block_on(crate::AvroSerializer::new(&registry.0, config)).map(Self)
    }

    /// See [`crate::AvroSerializer::refresh`].
    pub fn refresh(&self) -> Result<()> {
        block_on(self.0.refresh())
    }

    /// See [`crate::AvroSerializer::serialize`].
    #[inline]
    pub fn serialize(&self, value: &T) -> Result<Vec<u8>> {
        self.0.serialize(value)
    }

    /// See [`crate::AvroSerializer::serialize_into`].
    #[inline]
    pub fn serialize_into(&self, value: &T, buffer: &mut Vec<u8>) -> Result<()> {
        self.0.serialize_into(value, buffer)
    }

    /// See [`crate::AvroSerializer::serialize_with_headers`].
    #[inline]
    pub fn serialize_with_headers(
        &self,
        value: &T,
        buffer: &mut Vec<u8>,
        header: impl FnMut(&str, &[u8]),
    ) -> Result<()> {
        self.0.serialize_with_headers(value, buffer, header)
    }

    /// See [`crate::AvroSerializer::to_message`].
    pub fn to_message(&self, value: Option<&T>) -> Result<Message> {
        self.0.to_message(value)
    }
}

/// The blocking form of [`crate::AvroDeserializer`].
pub struct AvroDeserializer<T>(crate::AvroDeserializer<T>);

impl<T: AvroType> AvroDeserializer<T> {
    /// See [`crate::AvroDeserializer::new`].
    pub fn new(registry: &Registry) -> Self {
        Self::with_config(registry, SerdeConfig::new())
    }

    /// See [`crate::AvroDeserializer::with_config`].
    pub fn with_config(registry: &Registry, config: SerdeConfig) -> Self {
        Self(crate::AvroDeserializer::with_config(&registry.0, config))
    }

    /// See [`crate::AvroDeserializer::deserialize`].
    #[inline]
    pub fn deserialize<'de>(&self, payload: &'de [u8]) -> Result<T::Value>
    where
        T: Lend<'de>,
    {
        match self.0.known(payload, &()) {
            Some((resolver, body)) => resolver.decode_body(body),
            None => self.open(payload, &())?.decode(),
        }
    }

    /// See [`crate::AvroDeserializer::deserialize_into`].
    #[inline]
    pub fn deserialize_into<'de>(&self, payload: &'de [u8], value: &mut T::Value) -> Result<()>
    where
        T: Lend<'de>,
    {
        match self.0.known(payload, &()) {
            Some((resolver, body)) => resolver.decode_body_into(body, value),
            None => self.open(payload, &())?.decode_into(value),
        }
    }

    /// See [`crate::AvroDeserializer::deserialize_message`].
    pub fn deserialize_message<'de>(
        &self,
        payload: Option<&'de [u8]>,
        headers: &(impl Headers + ?Sized),
    ) -> Result<Option<T::Value>>
    where
        T: Lend<'de>,
    {
        let Some(payload) = payload else { return Ok(None) };
        match self.0.known(payload, headers) {
            Some((resolver, body)) => resolver.decode_body(body).map(Some),
            None => self.open(payload, headers)?.decode().map(Some),
        }
    }

    /// See [`crate::AvroDeserializer::open`].
    #[inline]
    pub fn open<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Result<Datum<'_, 'de, T>> {
        self.0.open_blocking(payload, headers)
    }
}

/// The blocking form of [`crate::Validator`].
#[derive(Clone, Debug)]
pub struct Validator(crate::Validator);

impl Validator {
    /// See [`crate::Validator::for_topic`].
    pub fn for_topic(registry: &Registry, topic: &str) -> Self {
        Self::with_config(registry, SerdeConfig::topic(topic))
    }

    /// See [`crate::Validator::with_config`].
    pub fn with_config(registry: &Registry, config: SerdeConfig) -> Self {
        Self(crate::Validator::with_config(&registry.0, config))
    }

    /// See [`crate::Validator::validate`].
    pub fn validate(
        &self,
        payload: Option<&[u8]>,
        headers: &(impl Headers + ?Sized),
    ) -> Result<()> {
        self.0.validate_blocking(payload, headers)
    }
}

/// By hand, since a derive would ask the same of `T`.
macro_rules! clone_and_debug {
    ($($name:ident<T $(: ?$sized:ident)?>),*) => {$(
        impl<T $(: ?$sized)?> Clone for $name<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<T $(: ?$sized)?> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

clone_and_debug!(AvroSerializer<T: ?Sized>, AvroDeserializer<T>);
