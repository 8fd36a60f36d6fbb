//! The traits that users name in bounds. Generated and derived code implements them.

use crate::codec::{DecodeAs, EncodeAs, Wire};
use crate::{BoxError, Field};

/// A Rust type with an Avro schema, which [`schema_of`](crate::schema_of) returns.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no Avro schema",
    note = "add `#[derive(AvroRecord)]` to it, or generate it from a schema file"
)]
pub trait AvroType {
    /// The marker that stands for the schema and knows how to read and write the type.
    #[doc(hidden)]
    type Codec: Wire;
}

/// A type that can be written as Avro.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be encoded as Avro",
    note = "add `#[derive(AvroRecord)]` to it, or generate it from a schema file"
)]
pub trait Encode: AvroType<Codec: EncodeAs<Self>> {}

impl<T: AvroType<Codec: EncodeAs<T>> + ?Sized> Encode for T {}

/// A type that can be read from Avro bytes which live for `'de`, and may borrow from them.
pub trait Decode<'de>: AvroType<Codec: DecodeAs<'de, Self>> + Sized {}

impl<'de, T: AvroType<Codec: DecodeAs<'de, T>>> Decode<'de> for T {}

/// Lets one long-lived [`Resolver`](crate::Resolver) or deserializer return values that borrow
/// from each short-lived message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be decoded from Avro",
    note = "add `#[derive(AvroRecord)]` to it, or generate it from a schema file"
)]
pub trait Lend<'de>: AvroType {
    /// This type with its lifetimes set to `'de`; the type itself if it borrows nothing.
    type Value: Decode<'de>;
}

/// A type that can be read from Avro and borrows nothing.
pub trait DecodeOwned: for<'de> Lend<'de, Value = Self> + for<'de> Decode<'de> {}

impl<T: for<'de> Lend<'de, Value = T> + for<'de> Decode<'de>> DecodeOwned for T {}

/// An Avro record, with its layout known at compile time.
pub trait AvroRecord: AvroType {
    /// The name with its namespace, such as `com.example.Order`.
    const FULL_NAME: &'static str;

    /// The fields, in wire order.
    const FIELDS: &'static [Field];
}

/// Stores a `T` as some type that has an Avro form: what `#[avro(with = …)]` and
/// `avro_build::Config::custom_type` name.
///
/// ```
/// use std::net::IpAddr;
/// use avro_runtime::{BoxError, Convert};
///
/// struct AsText;
///
/// impl Convert<IpAddr> for AsText {
///     type Avro = String;
///
///     fn to_avro(address: &IpAddr) -> Result<String, BoxError> {
///         Ok(address.to_string())
///     }
///
///     fn from_avro(text: String) -> Result<IpAddr, BoxError> {
///         Ok(text.parse()?)
///     }
/// }
/// ```
///
/// `Option<AsText>` then converts an `Option<IpAddr>`, and `Vec<AsText>` a `Vec<IpAddr>`.
pub trait Convert<T = Self> {
    /// The type that goes on the wire.
    type Avro;

    /// Converts before encoding.
    fn to_avro(value: &T) -> Result<Self::Avro, BoxError>;

    /// Converts after decoding.
    fn from_avro(value: Self::Avro) -> Result<T, BoxError>;
}

impl<T, C: Convert<T>> Convert<Option<T>> for Option<C> {
    type Avro = Option<C::Avro>;

    fn to_avro(value: &Option<T>) -> Result<Self::Avro, BoxError> {
        value.as_ref().map(C::to_avro).transpose()
    }

    fn from_avro(value: Self::Avro) -> Result<Option<T>, BoxError> {
        value.map(C::from_avro).transpose()
    }
}

impl<T, C: Convert<T>> Convert<Vec<T>> for Vec<C> {
    type Avro = Vec<C::Avro>;

    fn to_avro(values: &Vec<T>) -> Result<Self::Avro, BoxError> {
        values.iter().map(C::to_avro).collect()
    }

    fn from_avro(values: Self::Avro) -> Result<Vec<T>, BoxError> {
        values.into_iter().map(C::from_avro).collect()
    }
}
