//! Builds generic values.

use apache_avro::types::Value;
use avro_model::{Kind, Logical, Node, Unit};
use bigdecimal::BigDecimal;
use uuid::Uuid;

use crate::dynamic::walk::{Build, Scalar};
use crate::logical::unscaled::self_scaled;
use crate::{Error, Result};

pub(crate) struct ToValue;

/// The variant for a logical type on a long.
pub(super) fn long_variant(logical: Option<Logical>) -> fn(i64) -> Value {
    match logical {
        Some(Logical::Time(_)) => Value::TimeMicros,
        Some(Logical::Timestamp(Unit::Millis)) => Value::TimestampMillis,
        Some(Logical::Timestamp(Unit::Micros)) => Value::TimestampMicros,
        Some(Logical::Timestamp(Unit::Nanos)) => Value::TimestampNanos,
        Some(Logical::LocalTimestamp(Unit::Millis)) => Value::LocalTimestampMillis,
        Some(Logical::LocalTimestamp(Unit::Micros)) => Value::LocalTimestampMicros,
        Some(Logical::LocalTimestamp(Unit::Nanos)) => Value::LocalTimestampNanos,
        _ => Value::Long,
    }
}

impl Build for ToValue {
    type Value = Value;
    type Key = String;
    type Output = Value;

    fn new() -> Self {
        Self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, node: &Node, scalar: Scalar<'_>) -> Result<Value> {
        Ok(match (scalar, node.logical) {
            (Scalar::Null, _) => Value::Null,
            (Scalar::Boolean(value), _) => Value::Boolean(value),
            (Scalar::Int(days), Some(Logical::Date)) => Value::Date(days),
            (Scalar::Int(millis), Some(_)) => Value::TimeMillis(millis),
            (Scalar::Int(value), None) => Value::Int(value),
            (Scalar::Long(value), logical) => long_variant(logical)(value),
            (Scalar::Float(value), _) => Value::Float(value),
            (Scalar::Double(value), _) => Value::Double(value),
            (Scalar::Symbol(index, symbol), _) => Value::Enum(index as u32, symbol.to_owned()),
            (Scalar::String(text), None) => Value::String(text.to_owned()),
            (Scalar::String(text), Some(_)) => {
                Value::Uuid(Uuid::try_parse(text).map_err(Error::value)?)
            }
            (Scalar::Bytes(bytes), Some(Logical::Uuid)) => {
                Value::Uuid(Uuid::from_slice(bytes).map_err(Error::value)?)
            }
            (Scalar::Bytes(bytes), Some(Logical::Duration)) => {
                Value::Duration(crate::from_slice::<[u8; 12]>(bytes)?.into())
            }
            (Scalar::Bytes(bytes), Some(Logical::BigDecimal)) => {
                let (digits, scale) = self_scaled(bytes)?;
                Value::BigDecimal(BigDecimal::from_bigint(digits.into_big(), scale.into()))
            }
            (Scalar::Bytes(bytes), Some(_)) => {
                Value::Decimal(apache_avro::Decimal::new(bytes).map_err(Error::value)?)
            }
            (Scalar::Bytes(bytes), None) if matches!(node.kind, Kind::Bytes) => {
                Value::Bytes(bytes.to_vec())
            }
            (Scalar::Bytes(bytes), None) => Value::Fixed(bytes.len(), bytes.to_vec()),
        })
    }

    fn key(&mut self, key: &str) -> String {
        key.to_owned()
    }

    fn array(&mut self, items: Vec<Value>) -> Value {
        Value::Array(items)
    }

    fn map(&mut self, entries: Vec<(String, Value)>) -> Value {
        Value::Map(entries.into_iter().collect())
    }

    fn record(&mut self, fields: Vec<(String, Value)>) -> Value {
        Value::Record(fields)
    }

    fn branch(index: usize, value: Value) -> Value {
        Value::Union(index as u32, Box::new(value))
    }

    fn finish(self, value: Value) -> Value {
        value
    }
}
