//! A producer that partitions and retries as Java's does.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rdkafka::client::DefaultClientContext;
use rdkafka::error::RDKafkaErrorCode;
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{FutureProducer, FutureRecord, Producer as _};
use rdkafka::util::Timeout;
use rdkafka::{ClientConfig, ClientContext};

use super::delivery::Unwatched;
use super::{Delivery, Key};
use crate::version_writer::with_scratch;
use crate::wire::{Role, is_id_header};
use crate::{AvroSerializer, Encode, Error, ErrorKind, Registry, Result, SerdeConfig};

const FULL_QUEUE_PAUSE: Duration = Duration::from_millis(1);
const FLUSH_ON_DROP: Duration = Duration::from_secs(30);

/// Sends messages with keys of kind `K` and values of type `V` to one topic.
///
/// Unless you set otherwise, it is idempotent and partitions keys by murmur2, so that equal keys
/// from Java and from here land together. End with [`flush`](Self::flush). Dropping it waits up to
/// 30 seconds for what is still unsent.
pub struct Producer<K: Key, V: ?Sized, C: ClientContext + 'static = DefaultClientContext> {
    client: FutureProducer<C>,
    topic: String,
    keys: K::Serializer,
    values: AvroSerializer<V>,
    unwatched: Arc<Unwatched>,
}

/// A message with more than a key and a value.
#[derive(Debug)]
#[must_use]
pub struct Record<'r, K: ?Sized, V: ?Sized> {
    key: Option<&'r K>,
    value: Option<&'r V>,
    headers: Vec<(&'r str, &'r [u8])>,
    partition: Option<i32>,
    timestamp: Option<i64>,
}

impl<'r, K: ?Sized, V: ?Sized> Record<'r, K, V> {
    /// Either may be absent. Without a value, it is a tombstone.
    pub fn new(key: Option<&'r K>, value: Option<&'r V>) -> Self {
        Self { key, value, headers: Vec::new(), partition: None, timestamp: None }
    }

    /// Adds a header, unless it is Confluent's or Apicurio's ID of what the producer serializes.
    pub fn header(mut self, name: &'r str, value: &'r (impl AsRef<[u8]> + ?Sized)) -> Self {
        self.headers.push((name, value.as_ref()));
        self
    }

    /// Chooses the partition.
    pub fn partition(self, partition: i32) -> Self {
        Self { partition: Some(partition), ..self }
    }

    /// Sets the time of creation, in milliseconds since 1970.
    pub fn timestamp(self, millis: i64) -> Self {
        Self { timestamp: Some(millis), ..self }
    }
}

/// Java's defaults. Like Java, it leaves idempotence off if another setting rules it out.
fn with_java_defaults(config: &ClientConfig) -> ClientConfig {
    let value = |keys: [&str; 2]| keys.into_iter().find_map(|key| config.get(key));
    let allows_idempotence = value(["acks", "request.required.acks"])
        .is_none_or(|acks| matches!(acks, "all" | "-1"))
        && value(["retries", "message.send.max.retries"]) != Some("0")
        && value(["max.in.flight", "max.in.flight.requests.per.connection"])
            .is_none_or(|most| most.parse().is_ok_and(|most: u32| most <= 5));
    let mut config = config.clone();
    for (key, default, applies) in [
        ("partitioner", "murmur2_random", true),
        ("enable.idempotence", "true", allows_idempotence),
    ] {
        if applies && config.get(key).is_none() {
            config.set(key, default);
        }
    }
    config
}

impl<K: Key, V: Encode + ?Sized> Producer<K, V> {
    /// Registers the schemas under `<topic>-key` and `<topic>-value`, and writes Confluent's format.
    pub async fn new(config: &ClientConfig, registry: &Registry, topic: &str) -> Result<Self> {
        Self::with_config(config, registry, SerdeConfig::topic(topic), SerdeConfig::topic(topic))
            .await
    }

    /// With the settings for writing keys and values. It sends to the topic of `values`.
    pub async fn with_config(
        config: &ClientConfig,
        registry: &Registry,
        keys: SerdeConfig,
        values: SerdeConfig,
    ) -> Result<Self> {
        Self::with_context(config, DefaultClientContext, registry, keys, values).await
    }
}

impl<K: Key, V: Encode + ?Sized, C: ClientContext + 'static> Producer<K, V, C> {
    /// The same, with your own rdkafka context.
    pub async fn with_context(
        config: &ClientConfig,
        context: C,
        registry: &Registry,
        mut keys: SerdeConfig,
        values: SerdeConfig,
    ) -> Result<Self> {
        let topic = values.topic.clone().ok_or_else(|| {
            Error::new(ErrorKind::Config, "a producer needs `SerdeConfig::topic` for its values")
        })?;
        keys.topic.get_or_insert_with(|| topic.clone());
        let (keys, values) =
            (K::serializer(registry, keys).await?, AvroSerializer::new(registry, values).await?);
        Ok(Self {
            client: with_java_defaults(config).create_with_context(context)?,
            topic,
            keys,
            values,
            unwatched: Arc::default(),
        })
    }

    /// The rdkafka producer, for transactions or for raw bytes, as a dead-letter topic takes.
    pub fn client(&self) -> &FutureProducer<C> {
        &self.client
    }

    /// Queues a message. It waits only while librdkafka's queue is full, not for the brokers, so
    /// consecutive sends share batches.
    pub async fn send(&self, key: &K::Sent, value: &V) -> Result<Delivery> {
        self.send_record(Record::new(Some(key), Some(value))).await
    }

    /// The same for a tombstone, headers, or a chosen partition or time.
    pub async fn send_record(&self, record: Record<'_, K::Sent, V>) -> Result<Delivery> {
        loop {
            match with_scratch(|buffer| self.try_send(&record, buffer))? {
                Some(delivery) => return Ok(delivery),
                None => tokio::time::sleep(FULL_QUEUE_PAUSE).await,
            }
        }
    }

    /// `None` if the queue is full.
    fn try_send(
        &self,
        record: &Record<'_, K::Sent, V>,
        value_buffer: &mut Vec<u8>,
    ) -> Result<Option<Delivery>> {
        let (mut headers, mut key_buffer) = (None::<OwnedHeaders>, Vec::new());
        let mut header = |key: &str, value: &[u8]| {
            headers =
                Some(headers.take().unwrap_or_default().insert(Header { key, value: Some(value) }))
        };
        // An ID that was copied from another message does not describe these bytes.
        let is_stale =
            |name| is_id_header(Role::Value, name) || K::IS_AVRO && is_id_header(Role::Key, name);
        // The schema's headers come last, since readers take the last of a name.
        record
            .headers
            .iter()
            .filter(|(name, _)| !is_stale(name))
            .for_each(|(name, value)| header(name, value));
        let key = record
            .key
            .map(|key| K::write(&self.keys, key, &mut key_buffer, &mut header))
            .transpose();
        let key = key.map_err(|error| error.context("the key"))?.flatten();
        let written = record
            .value
            .map(|value| self.values.serialize_with_headers(value, value_buffer, &mut header))
            .transpose()?;
        let (payload, &Record { partition, timestamp, .. }) =
            (written.map(|()| &value_buffer[..]), record);
        match self.client.send_result(FutureRecord {
            topic: &self.topic,
            partition,
            payload,
            key,
            timestamp,
            headers,
        }) {
            Ok(future) => {
                Ok(Some(Delivery { future: Some(future), unwatched: self.unwatched.clone() }))
            }
            Err((error, _)) if error.rdkafka_error_code() == Some(RDKafkaErrorCode::QueueFull) => {
                Ok(None)
            }
            Err((error, _)) => Err(error.into()),
        }
    }

    /// Waits until every message has been delivered or has failed, which `message.timeout.ms`
    /// bounds. It is an error if one whose [`Delivery`] was dropped has failed since the last flush.
    pub async fn flush(&self) -> Result<()> {
        let client = self.client.clone();
        let flushed = tokio::task::spawn_blocking(move || client.flush(Timeout::Never)).await;
        flushed.map_err(|error| Error::new(ErrorKind::Unavailable, error))??;
        self.unwatched.take_failures()
    }
}

impl<K: Key, V: ?Sized, C: ClientContext + 'static> Drop for Producer<K, V, C> {
    fn drop(&mut self) {
        // rdkafka's own drop would throw away whatever is still queued.
        if let Err(error) = self
            .client
            .flush(FLUSH_ON_DROP)
            .map_err(Error::from)
            .and_then(|()| self.unwatched.take_failures())
        {
            tracing::error!(%error, topic = self.topic, "a producer was dropped with undelivered messages");
        }
    }
}

impl<K: Key, V: ?Sized, C: ClientContext + 'static> fmt::Debug for Producer<K, V, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Producer").field("topic", &self.topic).finish_non_exhaustive()
    }
}
