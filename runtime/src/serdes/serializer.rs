//! Typed values to framed messages.

use std::fmt;
use std::marker::PhantomData;

use super::layout::{Current, Layout, Route};
use crate::codec::{Depth, encode_hot};
use crate::datum::FIRST_CAPACITY;
use crate::wire::{Role, SchemaId, WireFormat};
use crate::{Encode, Error, ErrorKind, Limits, Loss, Result, try_schema_of};
#[cfg(feature = "registry")]
use crate::{Registry, SerdeConfig};

/// Writes values of `T` as messages that name their schema.
///
/// All I/O happens when it is made. Serializing takes no lock, and clones are cheap.
pub struct AvroSerializer<T: ?Sized> {
    current: Current,
    uses_headers: bool,
    source: PhantomData<fn() -> T>,
}

/// A key or a value as it goes to Kafka.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The bytes; `None` for a tombstone.
    pub payload: Option<Vec<u8>>,
    /// The headers that name the schema, in the formats that use them.
    pub headers: Vec<(String, Vec<u8>)>,
}

impl Message {
    /// The message that `write` makes of a buffer and a function that takes headers.
    pub(crate) fn collect(
        write: impl FnOnce(&mut Vec<u8>, &mut dyn FnMut(&str, &[u8])) -> Result<()>,
    ) -> Result<Self> {
        let (mut payload, mut headers) = (Vec::with_capacity(FIRST_CAPACITY), Vec::new());
        write(&mut payload, &mut |name, value| headers.push((name.to_owned(), value.to_vec())))?;
        Ok(Self { payload: Some(payload), headers })
    }
}

#[cfg(feature = "registry")]
impl<T: Encode + ?Sized> AvroSerializer<T> {
    /// For the values of `topic`: registers the schema of `T` under `<topic>-value`, and writes
    /// Confluent's default format.
    pub async fn for_topic(registry: &Registry, topic: &str) -> Result<Self> {
        Self::new(registry, SerdeConfig::topic(topic)).await
    }

    /// Settles the schema as `config` says. It fails here, not at the first message, if `T` cannot
    /// be written in that schema.
    pub async fn new(registry: &Registry, config: SerdeConfig) -> Result<Self> {
        Ok(Self::from_current(Current::connect(registry, config, try_schema_of::<T>()?).await?))
    }

    /// With [`SchemaChoice::Latest`](crate::SchemaChoice::Latest), moves to the newest version now
    /// instead of when the last look expires. After an error it keeps the version that it had.
    pub async fn refresh(&self) -> Result<()> {
        self.current.refresh().await
    }
}

impl<T: Encode + ?Sized> AvroSerializer<T> {
    /// Needs no registry: you vouch that `id` names the schema of `T`.
    ///
    /// ```
    /// use avro_runtime::AvroSerializer;
    /// use avro_runtime::wire::{Role, WireFormat};
    ///
    /// let serializer = AvroSerializer::<str>::with_fixed_id(&WireFormat::CONFLUENT, Role::Value, 42)?;
    /// assert_eq!(serializer.serialize("Budi")?, b"\x00\x00\x00\x00\x2a\x08Budi");
    /// # Ok::<(), avro_runtime::Error>(())
    /// ```
    pub fn with_fixed_id(format: &WireFormat, role: Role, id: impl Into<SchemaId>) -> Result<Self> {
        let schema = try_schema_of::<T>()?;
        let route = Route::new(format, format.stamp(role, id)?, schema, schema, Loss::Refuse)?;
        Ok(Self::from_current(Current::Fixed(
            Layout::new(vec![route], false, Limits::new()).into(),
        )))
    }

    /// Writes Avro's single-object encoding, which needs no registry.
    pub fn single_object() -> Result<Self> {
        let fingerprint = SchemaId::Fingerprint(try_schema_of::<T>()?.fingerprint());
        Self::with_fixed_id(&WireFormat::SINGLE_OBJECT, Role::Value, fingerprint)
    }

    fn from_current(current: Current) -> Self {
        Self { uses_headers: current.uses_headers(), current, source: PhantomData }
    }

    /// The message for `value`, in a format that names the schema in the payload.
    #[inline]
    pub fn serialize(&self, value: &T) -> Result<Vec<u8>> {
        let mut buffer = Vec::with_capacity(FIRST_CAPACITY);
        self.serialize_into(value, &mut buffer)?;
        Ok(buffer)
    }

    /// Appends that message to `buffer`. After an error, `buffer` is as it was.
    #[inline]
    pub fn serialize_into(&self, value: &T, buffer: &mut Vec<u8>) -> Result<()> {
        if self.uses_headers {
            return Err(headers_would_be_lost());
        }
        self.serialize_with_headers(value, buffer, |_, _| ())
    }

    /// For any format: appends the payload to `buffer`, and hands each header to `header`.
    #[inline]
    pub fn serialize_with_headers(
        &self,
        value: &T,
        buffer: &mut Vec<u8>,
        header: impl FnMut(&str, &[u8]),
    ) -> Result<()> {
        self.current.write(
            buffer,
            |out, limits| encode_hot::<T::Codec, T>(value, out, Depth::new(limits)),
            header,
        )
    }

    /// For any format: the payload with its headers. `None` gives a tombstone.
    pub fn to_message(&self, value: Option<&T>) -> Result<Message> {
        let Some(value) = value else { return Ok(Message::default()) };
        Message::collect(|buffer, header| self.serialize_with_headers(value, buffer, header))
    }
}

#[cold]
fn headers_would_be_lost() -> Error {
    Error::new(
        ErrorKind::Config,
        "this wire format names the schema in a header; use `to_message` or `serialize_with_headers`",
    )
}

impl<T: ?Sized> Clone for AvroSerializer<T> {
    fn clone(&self) -> Self {
        Self { current: self.current.clone(), ..*self }
    }
}

impl<T: ?Sized> fmt::Debug for AvroSerializer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AvroSerializer")
            .field("type", &std::any::type_name::<T>())
            .finish_non_exhaustive()
    }
}
