//! What a consumer hands to the application.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rdkafka::Timestamp;
use rdkafka::message::{BorrowedHeaders, Message as _, OwnedHeaders, OwnedMessage};

use crate::Error;
use crate::wire::Headers;

/// A decoded message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message<K, V> {
    /// The key, if it has one.
    pub key: Option<K>,
    /// The value; `None` for a tombstone.
    pub value: Option<V>,
    /// Its topic.
    pub topic: Arc<str>,
    /// Its partition.
    pub partition: i32,
    /// Its offset.
    pub offset: i64,
    /// When it was created or appended.
    pub timestamp: Timestamp,
    /// Its headers, including any that name a schema.
    pub headers: Option<OwnedHeaders>,
}

/// A message that cannot be decoded, ready for a dead-letter topic.
#[derive(Debug)]
#[non_exhaustive]
pub struct BadMessage {
    /// Why not.
    pub error: Error,
    /// The message as it came: topic, partition, offset, headers, and the bytes of key and value.
    pub raw: OwnedMessage,
}

/// Why [`Consumer::recv`](super::Consumer::recv) gave no message. After either, it can be called again.
#[derive(Debug)]
pub enum RecvError {
    /// This message is at fault. It counts as handed over, so the next call moves past it.
    BadMessage(Box<BadMessage>),
    /// The registry, the brokers or a setting are at fault. No message is skipped: the next call
    /// tries the same one again.
    Interrupted(Error),
}

impl fmt::Display for RecvError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interrupted(error) => error.fmt(f),
            Self::BadMessage(bad) => {
                let BadMessage { error, raw } = &**bad;
                write!(
                    f,
                    "the message at offset {} of partition {} of `{}` is bad: {error}",
                    raw.offset(),
                    raw.partition(),
                    raw.topic()
                )
            }
        }
    }
}

impl std::error::Error for RecvError {}

macro_rules! rdkafka_headers {
    ($($headers:ty)*) => {$(
        impl Headers for $headers {
            fn last_value(&self, name: &str) -> Option<&[u8]> {
                use rdkafka::message::Headers as _;
                // rdkafka panics on a name that is not UTF-8, which must not stop a consumer for good.
                let get = |index| catch_unwind(AssertUnwindSafe(|| self.try_get(index))).ok().flatten();
                (0..self.count()).rev().filter_map(get).find(|header| header.key == name)?.value
            }
        }
    )*};
}

rdkafka_headers!(BorrowedHeaders OwnedHeaders);
