//! The kinds of key that a topic can have.

use std::marker::PhantomData;

use self::sealed::Sealed;
use crate::codec::{boxed_text, not_utf8};
use crate::wire::Headers;
use crate::{AvroDeserializer, AvroSerializer, DecodeOwned, Encode, Registry, Result, SerdeConfig};

/// A key that is an Avro `T`, framed like a value.
#[derive(Debug)]
pub struct Avro<T>(PhantomData<T>);

/// The kind of a topic's keys: [`Avro<T>`], `String` or `Vec<u8>` for Kafka's plain serializers, or
/// `()` to send none and ignore those that arrive.
pub trait Key: Sealed<Self::Sent, Self::Received> + 'static {
    /// What a producer is given.
    type Sent: ?Sized;
    /// What a consumer gets.
    type Received: Send;
}

mod sealed {
    use super::{Headers, Registry, Result, SerdeConfig};

    pub trait Sealed<Sent: ?Sized, Received> {
        type Serializer: Send + Sync;
        type Deserializer: Clone + Send + Sync;

        const IS_AVRO: bool = false;

        fn serializer(
            registry: &Registry,
            config: SerdeConfig,
        ) -> impl Future<Output = Result<Self::Serializer>> + Send;

        fn deserializer(registry: &Registry, config: SerdeConfig) -> Self::Deserializer;

        /// The key's bytes, which may be put into `buffer`.
        fn write<'k>(
            serializer: &Self::Serializer,
            key: &'k Sent,
            buffer: &'k mut Vec<u8>,
            header: impl FnMut(&str, &[u8]),
        ) -> Result<Option<&'k [u8]>>;

        /// `None` if the registry has to be asked first.
        fn try_read(
            deserializer: &Self::Deserializer,
            bytes: &[u8],
            headers: &impl Headers,
        ) -> Option<Result<Received>>;

        fn read(
            deserializer: &Self::Deserializer,
            bytes: &[u8],
            headers: &(impl Headers + Sync),
        ) -> impl Future<Output = Result<Received>> + Send;
    }
}

impl<T: Encode + DecodeOwned + Send + 'static> Key for Avro<T> {
    type Sent = T;
    type Received = T;
}

impl<T: Encode + DecodeOwned> Sealed<T, T> for Avro<T> {
    type Serializer = AvroSerializer<T>;
    type Deserializer = AvroDeserializer<T>;

    const IS_AVRO: bool = true;

    async fn serializer(registry: &Registry, config: SerdeConfig) -> Result<Self::Serializer> {
        AvroSerializer::new(registry, config.key()).await
    }

    fn deserializer(registry: &Registry, config: SerdeConfig) -> Self::Deserializer {
        AvroDeserializer::with_config(registry, config.key())
    }

    fn write<'k>(
        serializer: &Self::Serializer,
        key: &'k T,
        buffer: &'k mut Vec<u8>,
        header: impl FnMut(&str, &[u8]),
    ) -> Result<Option<&'k [u8]>> {
        serializer.serialize_with_headers(key, buffer, header).map(|()| Some(&buffer[..]))
    }

    fn try_read(
        deserializer: &Self::Deserializer,
        bytes: &[u8],
        headers: &impl Headers,
    ) -> Option<Result<T>> {
        deserializer.known(bytes, headers).map(|(resolver, body)| resolver.decode_body(body))
    }

    async fn read(
        deserializer: &Self::Deserializer,
        bytes: &[u8],
        headers: &(impl Headers + Sync),
    ) -> Result<T> {
        deserializer.open(bytes, headers).await?.decode()
    }
}

macro_rules! plain_keys {
    ($($key:ty, sent as $sent:ty, $write:expr, $read:expr;)*) => {$(
        impl Key for $key {
            type Sent = $sent;
            type Received = Self;
        }

        impl Sealed<$sent, Self> for $key {
            type Serializer = ();
            type Deserializer = ();

            async fn serializer(_: &Registry, _: SerdeConfig) -> Result<()> {
                Ok(())
            }

            fn deserializer(_: &Registry, _: SerdeConfig) {}

            fn write<'k>((): &(), key: &'k $sent, _: &'k mut Vec<u8>, _: impl FnMut(&str, &[u8])) -> Result<Option<&'k [u8]>> {
                Ok($write(key))
            }

            fn try_read((): &(), bytes: &[u8], _: &impl Headers) -> Option<Result<Self>> {
                Some($read(bytes))
            }

            async fn read((): &(), bytes: &[u8], _: &(impl Headers + Sync)) -> Result<Self> {
                $read(bytes)
            }
        }
    )*};
}

fn text(bytes: &[u8]) -> Result<String> {
    boxed_text(bytes).map(str::into_string).ok_or_else(|| not_utf8(0, bytes))
}

plain_keys! {
    String, sent as str, |key: &'k str| Some(key.as_bytes()), text;
    Vec<u8>, sent as [u8], Some, |bytes: &[u8]| Ok(bytes.to_vec());
    (), sent as (), |_| None, |_| Ok(());
}
