//! apache-avro's generic [`Value`], for data without a Rust type and for moving over from that
//! crate one type at a time.
//!
//! Schemas are this crate's, so those that apache-avro refuses work too. For messages, see
//! [`GenericDeserializer`](crate::GenericDeserializer) and [`GenericSerializer`](crate::GenericSerializer).
//!
//! ```
//! use avro_runtime::generic::{Value, from_value, to_value};
//!
//! let value = to_value(&Some(7))?;
//! assert_eq!(value, Value::Union(1, Box::new(Value::Int(7))));
//! assert_eq!(from_value::<Option<i32>>(&value)?, Some(7));
//! # Ok::<(), avro_runtime::Error>(())
//! ```

mod read;
mod write;

pub use apache_avro::types::Value;

pub(crate) use self::read::ToValue;
use crate::codec::{Body, Depth};
use crate::datum::append_or_restore;
use crate::dynamic::walk::walk;
use crate::{DecodeOwned, Encode, Limits, Result, Schema, from_slice, to_vec, try_schema_of};

/// Decodes a datum of `schema`.
pub fn decode(schema: &Schema, datum: &[u8], limits: &Limits) -> Result<Value> {
    walk::<ToValue>(schema.graph(), schema.root(), Body::datum(datum), limits)
}

/// Appends `value` as a datum of `schema`. After an error, `buffer` is as it was.
///
/// A field that the value lacks takes its default, and one that the schema lacks is an error. A
/// value outside [`Value::Union`] goes into a union only if exactly one branch takes it.
pub fn encode(schema: &Schema, value: &Value, buffer: &mut Vec<u8>, limits: &Limits) -> Result<()> {
    append_or_restore(buffer, |out| {
        write::value(schema.graph(), schema.root(), value, out, Depth::new(limits))
    })
}

/// A typed value as a generic one.
pub fn to_value<T: Encode + ?Sized>(value: &T) -> Result<Value> {
    decode(try_schema_of::<T>()?, &to_vec(value)?, &Limits::new())
}

/// A generic value of `T`'s schema as a `T`.
pub fn from_value<T: DecodeOwned>(value: &Value) -> Result<T> {
    let mut datum = Vec::new();
    encode(try_schema_of::<T>()?, value, &mut datum, &Limits::new())?;
    from_slice(&datum)
}
