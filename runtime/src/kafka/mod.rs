//! Typed Kafka producers and consumers, on rdkafka.
//!
//! Both are made from your usual [`rdkafka::ClientConfig`] and need a Tokio runtime.
//!
//! ```no_run
//! use avro_runtime::Registry;
//! use avro_runtime::kafka::rdkafka::ClientConfig;
//! use avro_runtime::kafka::{Consumer, Producer};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let registry = Registry::new("http://localhost:8081")?;
//! let mut config = ClientConfig::new();
//! config.set("bootstrap.servers", "localhost:9092");
//!
//! let producer = Producer::<String, i64>::new(&config, &registry, "scores").await?;
//! producer.send("budi", &7).await?;
//! producer.flush().await?;
//!
//! let mut consumer = Consumer::<String, i64>::new(config.set("group.id", "board"), &registry, &["scores"])?;
//! assert_eq!(consumer.recv().await?.value, Some(7));
//! consumer.ack()?;
//! # Ok(())
//! # }
//! ```

mod consumer;
mod delivery;
mod key;
mod message;
mod producer;

pub use rdkafka;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};

pub use self::consumer::Consumer;
pub use self::delivery::{Delivered, Delivery};
pub use self::key::{Avro, Key};
pub use self::message::{BadMessage, Message, RecvError};
pub use self::producer::{Producer, Record};
use crate::{Error, ErrorKind};

/// None of these is a fault of a message that was received.
impl From<KafkaError> for Error {
    fn from(error: KafkaError) -> Self {
        use RDKafkaErrorCode as Code;
        let kind = match (&error, error.rdkafka_error_code()) {
            (
                KafkaError::ClientConfig(..)
                | KafkaError::ClientCreation(_)
                | KafkaError::Subscription(_)
                | KafkaError::Nul(_),
                _,
            ) => ErrorKind::Config,
            (
                _,
                Some(
                    Code::Authentication
                    | Code::SaslAuthenticationFailed
                    | Code::TopicAuthorizationFailed
                    | Code::GroupAuthorizationFailed
                    | Code::ClusterAuthorizationFailed,
                ),
            ) => ErrorKind::Unauthorized,
            (KafkaError::MessageConsumptionFatal(_), _)
            | (
                _,
                Some(
                    Code::Fatal
                    | Code::MessageSizeTooLarge
                    | Code::InvalidRecord
                    | Code::InvalidTopic
                    | Code::UnknownPartition,
                ),
            ) => ErrorKind::Rejected,
            _ => ErrorKind::Unavailable,
        };
        Self::new(kind, &error).caused_by(error)
    }
}
