//! A consumer that stores an offset only once the application is done with its message.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rdkafka::consumer::{Consumer as _, ConsumerContext, DefaultConsumerContext, StreamConsumer};
use rdkafka::error::{KafkaResult, RDKafkaErrorCode};
use rdkafka::message::{BorrowedHeaders, BorrowedMessage, OwnedHeaders, OwnedMessage};
use rdkafka::{ClientConfig, Message as _, Offset, TopicPartitionList};
use tokio::task::JoinHandle;

use super::{BadMessage, Key, Message, RecvError};
use crate::{AvroDeserializer, DecodeOwned, Error, ErrorKind, Registry, Result, SerdeConfig};

/// Between tries at a message that the registry is needed for, so that a plain loop does not spin.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// Receives messages with keys of kind `K` and values of type `V`, at least once.
///
/// A message counts as done when it is [acknowledged](Self::ack) or when the next one is asked for.
/// Only then is its offset stored, for librdkafka to commit. So `enable.auto.offset.store` is always
/// off, and `auto.offset.reset` is `earliest` unless you set it.
pub struct Consumer<K: Key, V, C: ConsumerContext + 'static = DefaultConsumerContext> {
    /// Dropped before the client, which waits for the partition that this may hold.
    progress: Progress,
    client: StreamConsumer<C>,
    keys: K::Deserializer,
    values: AvroDeserializer<V>,
    /// A message that was taken from librdkafka but still waits for its schema. It is kept here, not
    /// in the future, so that a cancelled or failed call loses nothing.
    waiting: Option<Waiting<K, V>>,
}

/// The decoding is a task of its own, so that it gets on however often `recv` is cancelled.
struct Waiting<K: Key, V> {
    raw: Arc<OwnedMessage>,
    decoding: JoinHandle<Result<Parts<K, V>>>,
}

/// The message that was handed over last.
#[derive(Default)]
struct Progress {
    topic: Arc<str>,
    partition: i32,
    /// That partition as librdkafka has looked it up, which costs more than decoding does.
    handle: Option<TopicPartitionList>,
    /// Its offset, until that is stored.
    unstored: Option<i64>,
}

impl Progress {
    fn hand_over<K, V>(
        &mut self,
        raw: &impl rdkafka::Message,
        (key, value): (Option<K>, Option<V>),
        headers: Option<OwnedHeaders>,
    ) -> Message<K, V> {
        self.note(raw);
        Message {
            key,
            value,
            topic: self.topic.clone(),
            partition: raw.partition(),
            offset: raw.offset(),
            timestamp: raw.timestamp(),
            headers,
        }
    }

    fn give_up(&mut self, raw: OwnedMessage, error: Error) -> RecvError {
        self.note(&raw);
        RecvError::BadMessage(Box::new(BadMessage { error, raw }))
    }

    fn note(&mut self, raw: &impl rdkafka::Message) {
        if *self.topic != *raw.topic() {
            (self.topic, self.handle) = (raw.topic().into(), None);
        }
        if self.partition != raw.partition() {
            (self.partition, self.handle) = (raw.partition(), None);
        }
        self.unstored = Some(raw.offset());
    }

    fn store<C: ConsumerContext>(&mut self, client: &StreamConsumer<C>) -> KafkaResult<()> {
        let Some(offset) = self.unstored.take() else { return Ok(()) };
        let mut handle = self.handle.take().unwrap_or_else(|| {
            let mut list = TopicPartitionList::with_capacity(1);
            list.add_partition(&self.topic, self.partition);
            list
        });
        handle.set_all_offsets(Offset::Offset(offset + 1))?;
        client.store_offsets(&handle)?;
        self.handle = Some(handle);
        Ok(())
    }
}

impl<K: Key, V: DecodeOwned + Send + 'static> Consumer<K, V> {
    /// Subscribes to `topics`, whose messages are in Confluent's formats.
    pub fn new(config: &ClientConfig, registry: &Registry, topics: &[&str]) -> Result<Self> {
        // With one topic, the registry is told the subject, which places an ID in its context.
        let serde =
            if let [topic] = topics { SerdeConfig::topic(*topic) } else { SerdeConfig::new() };
        Self::with_config(config, registry, topics, serde.clone(), serde)
    }

    /// The same, with the settings for reading keys and values.
    pub fn with_config(
        config: &ClientConfig,
        registry: &Registry,
        topics: &[&str],
        keys: SerdeConfig,
        values: SerdeConfig,
    ) -> Result<Self> {
        Self::with_context(config, DefaultConsumerContext, registry, topics, keys, values)
    }
}

impl<K: Key, V: DecodeOwned + Send + 'static, C: ConsumerContext + 'static> Consumer<K, V, C> {
    /// The same, with your own rdkafka context. With no `topics`, assign partitions through
    /// [`client`](Self::client).
    pub fn with_context(
        config: &ClientConfig,
        context: C,
        registry: &Registry,
        topics: &[&str],
        keys: SerdeConfig,
        values: SerdeConfig,
    ) -> Result<Self> {
        let mut config = config.clone();
        config.set("enable.auto.offset.store", "false");
        // With librdkafka's `latest`, a crash before a group's first commit would skip messages.
        if config.get("auto.offset.reset").is_none() {
            config.set("auto.offset.reset", "earliest");
        }
        let client: StreamConsumer<C> = config.create_with_context(context)?;
        if !topics.is_empty() {
            client.subscribe(topics)?;
        }
        let (keys, values) =
            (K::deserializer(registry, keys), AvroDeserializer::with_config(registry, values));
        Ok(Self { client, keys, values, waiting: None, progress: Progress::default() })
    }

    /// The rdkafka consumer, to commit, pause or seek. Do not receive from it.
    pub fn client(&self) -> &StreamConsumer<C> {
        &self.client
    }

    /// Says that the application is done with the last message. Call it before shutting down, or that
    /// message is delivered again.
    pub fn ack(&mut self) -> Result<()> {
        match self.progress.store(&self.client) {
            // The partition has gone to another consumer, which reads the message again.
            Err(error)
                if matches!(
                    error.rdkafka_error_code(),
                    Some(RDKafkaErrorCode::State | RDKafkaErrorCode::UnknownPartition)
                ) =>
            {
                Ok(())
            }
            outcome => Ok(outcome?),
        }
    }

    /// Acknowledges the last message and waits for the next. It is safe to cancel.
    pub async fn recv(&mut self) -> Result<Message<K::Received, V>, RecvError> {
        self.ack().map_err(RecvError::Interrupted)?;
        loop {
            if let Some(Waiting { raw, decoding }) = &mut self.waiting {
                let (decoded, raw) = (decoding.await, raw.clone());
                self.waiting = None;
                // A task that panicked blames no message.
                return match decoded
                    .unwrap_or_else(|error| Err(Error::new(ErrorKind::Unavailable, error)))
                {
                    Ok(parts) => Ok(self.progress.hand_over(&*raw, parts, raw.headers().cloned())),
                    Err(error) if error.is_bad_message() => {
                        Err(self.progress.give_up(Arc::unwrap_or_clone(raw), error))
                    }
                    Err(error) => {
                        self.waiting = Some(self.decode_later(raw, Some(RETRY_PAUSE)));
                        Err(RecvError::Interrupted(error))
                    }
                };
            }
            let raw =
                self.client.recv().await.map_err(|error| RecvError::Interrupted(error.into()))?;
            // Where there are none, each look for headers costs librdkafka more than decoding does.
            let headers = raw.headers();
            match try_decode::<K, V>(&self.keys, &self.values, &raw, headers).transpose() {
                Some(Ok(parts)) => {
                    return Ok(self.progress.hand_over(
                        &raw,
                        parts,
                        headers.map(BorrowedHeaders::detach),
                    ));
                }
                Some(Err(error)) if error.is_bad_message() => {
                    return Err(self.progress.give_up(raw.detach(), error));
                }
                _ => self.waiting = Some(self.decode_later(Arc::new(raw.detach()), None)),
            }
        }
    }

    fn decode_later(&self, raw: Arc<OwnedMessage>, pause: Option<Duration>) -> Waiting<K, V> {
        let (keys, values, message) = (self.keys.clone(), self.values.clone(), raw.clone());
        let decoding = tokio::spawn(async move {
            if let Some(pause) = pause {
                tokio::time::sleep(pause).await;
            }
            decode::<K, V>(&keys, &values, &message).await
        });
        Waiting { raw, decoding }
    }
}

type Parts<K, V> = (Option<<K as Key>::Received>, Option<V>);

/// Decodes a message, unless the registry has to be asked first.
#[inline]
fn try_decode<K: Key, V: DecodeOwned>(
    keys: &K::Deserializer,
    values: &AvroDeserializer<V>,
    raw: &BorrowedMessage<'_>,
    headers: Option<&BorrowedHeaders>,
) -> Result<Option<Parts<K, V>>> {
    let key = match raw.key().map(|key| K::try_read(keys, key, &headers)) {
        Some(None) => return Ok(None),
        key => key.flatten().transpose().map_err(in_key)?,
    };
    let Some(payload) = raw.payload() else { return Ok(Some((key, None))) };
    let Some((resolver, body)) = values.known(payload, &headers) else { return Ok(None) };
    Ok(Some((key, Some(resolver.decode_body(body)?))))
}

fn in_key(error: Error) -> Error {
    error.context("its key")
}

async fn decode<K: Key, V: DecodeOwned>(
    keys: &K::Deserializer,
    values: &AvroDeserializer<V>,
    raw: &OwnedMessage,
) -> Result<Parts<K, V>> {
    let headers = raw.headers();
    let key = match raw.key() {
        Some(key) => Some(K::read(keys, key, &headers).await.map_err(in_key)?),
        None => None,
    };
    Ok((key, values.deserialize_message(raw.payload(), &headers).await?))
}

impl<K: Key, V, C: ConsumerContext + 'static> fmt::Debug for Consumer<K, V, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Consumer").field("values", &self.values).finish_non_exhaustive()
    }
}
