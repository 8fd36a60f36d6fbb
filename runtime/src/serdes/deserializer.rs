//! Framed messages to typed values.

use std::fmt;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::sync::Arc;
use std::task::Poll;

use super::SerdeConfig;
use super::writers::{Opened, Writers};
use crate::codec::Body;
use crate::registry::background;
use crate::wire::{Headers, SchemaId};
use crate::{AvroType, Lend, Registry, Resolver, Result, Schema, try_schema_of};

/// Reads messages of any writer's version into `T`.
///
/// It asks the registry once for each schema ID. For an ID that it has seen it takes no lock and
/// never yields, and it keeps working while the registry is down. Clones share what was learnt.
pub struct AvroDeserializer<T> {
    writers: Arc<Writers<Resolver<()>>>,
    target: PhantomData<fn() -> T>,
}

impl<T: AvroType> AvroDeserializer<T> {
    /// For values in Confluent's formats.
    pub fn new(registry: &Registry) -> Self {
        Self::with_config(registry, SerdeConfig::new())
    }

    /// For keys, other formats, other limits, or messages that name no schema.
    pub fn with_config(registry: &Registry, config: SerdeConfig) -> Self {
        let prepare = |writer: &Schema, limits: &_| {
            Ok(Resolver::<T>::new(writer)?.with_limits(*limits).erased())
        };
        let own = config.strategy.is_per_record().then(try_schema_of::<T>).and_then(Result::ok);
        Self {
            writers: Arc::new(Writers::new(registry, config, own, prepare)),
            target: PhantomData,
        }
    }

    /// Decodes a message whose payload names its schema. The result is a `T`, which borrows from
    /// `payload` if `T` is a borrowing type.
    #[inline]
    pub fn deserialize<'de>(&self, payload: &'de [u8]) -> impl Future<Output = Result<T::Value>>
    where
        T: Lend<'de>,
    {
        // An `async fn` would copy the value once more, just after it was written, which stalls.
        let mut fetch = None;
        poll_fn(move |context| {
            if fetch.is_none()
                && let Some((resolver, body)) = self.known(payload, &())
            {
                return Poll::Ready(resolver.decode_body(body));
            }
            let start = || Box::pin(async move { self.open(payload, &()).await?.decode() });
            fetch.get_or_insert_with(start).as_mut().poll(context)
        })
    }

    /// The same over an existing value, whose allocations are reused.
    #[inline]
    pub async fn deserialize_into<'de>(
        &self,
        payload: &'de [u8],
        value: &mut T::Value,
    ) -> Result<()>
    where
        T: Lend<'de>,
    {
        match self.known(payload, &()) {
            Some((resolver, body)) => resolver.decode_body_into(body, value),
            None => Box::pin(self.open(payload, &())).await?.decode_into(value),
        }
    }

    /// Decodes a message in any format. No payload is a tombstone, and gives `None` without a
    /// request; an empty payload is not one.
    pub async fn deserialize_message<'de>(
        &self,
        payload: Option<&'de [u8]>,
        headers: &(impl Headers + ?Sized),
    ) -> Result<Option<T::Value>>
    where
        T: Lend<'de>,
    {
        let Some(payload) = payload else { return Ok(None) };
        match self.known(payload, headers) {
            Some((resolver, body)) => resolver.decode_body(body).map(Some),
            None => Box::pin(self.open(payload, headers)).await?.decode().map(Some),
        }
    }

    /// Finds the writer of a message in any format, to look at before decoding.
    #[inline]
    pub async fn open<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Result<Datum<'_, 'de, T>> {
        Ok(Datum { opened: self.writers.open(payload, headers).await?, target: self.target })
    }

    /// The resolver and the body of a message, if its ID is known and its schema can be read.
    #[inline(always)]
    pub(crate) fn known<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Option<(&Resolver<()>, Body<'de>)> {
        let (writer, bytes) = self.writers.known(payload, headers)?;
        Some((writer.prepared.as_ref().ok()?, writer.body(bytes)))
    }

    /// [`open`](Self::open) for the blocking deserializer.
    #[inline]
    pub(crate) fn open_blocking<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Result<Datum<'_, 'de, T>> {
        let writers = &*self.writers;
        let opened = writers
            .try_open(payload, headers)?
            .or_else(|miss| background::block_on(writers.fetch(miss)))?;
        Ok(Datum { opened, target: self.target })
    }
}

impl<T> Clone for AvroDeserializer<T> {
    fn clone(&self) -> Self {
        Self { writers: self.writers.clone(), ..*self }
    }
}

impl<T> fmt::Debug for AvroDeserializer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AvroDeserializer")
            .field("config", &self.writers.config)
            .finish_non_exhaustive()
    }
}

/// A message whose writer is known, not yet decoded.
pub struct Datum<'d, 'de, T> {
    opened: Opened<'d, 'de, Resolver<()>>,
    target: PhantomData<fn() -> T>,
}

impl<'de, T> Datum<'_, 'de, T> {
    /// The ID that the message names, or that of the assumed version.
    pub fn id(&self) -> SchemaId {
        self.opened.writer.id
    }

    /// The writer's schema.
    pub fn schema(&self) -> &Schema {
        &self.opened.writer.schema
    }

    /// Decodes it.
    #[inline]
    pub fn decode(&self) -> Result<T::Value>
    where
        T: Lend<'de>,
    {
        let (resolver, body) = self.opened.ready()?;
        resolver.decode_body(body)
    }

    /// Decodes it over an existing value, whose allocations are reused.
    #[inline]
    pub fn decode_into(&self, value: &mut T::Value) -> Result<()>
    where
        T: Lend<'de>,
    {
        let (resolver, body) = self.opened.ready()?;
        resolver.decode_body_into(body, value)
    }
}

impl<T> fmt::Debug for Datum<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Datum").field("id", &self.id()).finish_non_exhaustive()
    }
}
