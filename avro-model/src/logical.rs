//! The logical types of Avro 1.12, and which values they admit.

use std::fmt;

use crate::{Attributes, Json, Kind};

/// The unit of a time or a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// Milliseconds.
    Millis,
    /// Microseconds.
    Micros,
    /// Nanoseconds.
    Nanos,
}

impl Unit {
    /// The nanoseconds in one unit.
    pub const fn nanos(self) -> i64 {
        match self {
            Self::Millis => 1_000_000,
            Self::Micros => 1_000,
            Self::Nanos => 1,
        }
    }
}

/// A logical type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logical {
    /// `decimal`, on bytes or a fixed.
    Decimal {
        /// The most digits that a value may have.
        precision: u32,
        /// How many of them follow the decimal point.
        scale: u32,
    },
    /// `big-decimal`: each value carries its scale.
    BigDecimal,
    /// `uuid`, on a string or a fixed of 16 bytes.
    Uuid,
    /// `date`.
    Date,
    /// `time-millis` or `time-micros`.
    Time(Unit),
    /// `timestamp-*`.
    Timestamp(Unit),
    /// `local-timestamp-*`.
    LocalTimestamp(Unit),
    /// `duration`.
    Duration,
}

impl Logical {
    /// The logical types that take no parameters.
    pub const PLAIN: [Self; 12] = [
        Self::BigDecimal,
        Self::Uuid,
        Self::Date,
        Self::Time(Unit::Millis),
        Self::Time(Unit::Micros),
        Self::Timestamp(Unit::Millis),
        Self::Timestamp(Unit::Micros),
        Self::Timestamp(Unit::Nanos),
        Self::LocalTimestamp(Unit::Millis),
        Self::LocalTimestamp(Unit::Micros),
        Self::LocalTimestamp(Unit::Nanos),
        Self::Duration,
    ];

    /// The value of the `logicalType` attribute.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Decimal { .. } => "decimal",
            Self::BigDecimal => "big-decimal",
            Self::Uuid => "uuid",
            Self::Date => "date",
            Self::Time(Unit::Millis) => "time-millis",
            Self::Time(Unit::Micros) => "time-micros",
            Self::Time(Unit::Nanos) => "time-nanos",
            Self::Timestamp(Unit::Millis) => "timestamp-millis",
            Self::Timestamp(Unit::Micros) => "timestamp-micros",
            Self::Timestamp(Unit::Nanos) => "timestamp-nanos",
            Self::LocalTimestamp(Unit::Millis) => "local-timestamp-millis",
            Self::LocalTimestamp(Unit::Micros) => "local-timestamp-micros",
            Self::LocalTimestamp(Unit::Nanos) => "local-timestamp-nanos",
            Self::Duration => "duration",
        }
    }

    /// The logical type that `attributes` give to a `kind`. An unknown one is `None`, and a known
    /// one that does not fit is an error that says why.
    pub(crate) fn of(kind: &Kind, attributes: &Attributes) -> Result<Option<Self>, String> {
        let logical = match attributes.text("logicalType") {
            Some("decimal") => return Self::decimal_on(kind, attributes).map(Some),
            name => Self::PLAIN.into_iter().find(|logical| Some(logical.name()) == name),
        };
        let Some(logical) = logical else { return Ok(None) };
        let (fits, needed) = match logical {
            Self::BigDecimal => (matches!(kind, Kind::Bytes), "bytes"),
            Self::Uuid => {
                (matches!(kind, Kind::String | Kind::Fixed(16)), "a string or a fixed of 16 bytes")
            }
            Self::Date | Self::Time(Unit::Millis) => (matches!(kind, Kind::Int), "an int"),
            Self::Duration => (matches!(kind, Kind::Fixed(12)), "a fixed of 12 bytes"),
            _ => (matches!(kind, Kind::Long), "a long"),
        };
        if fits { Ok(Some(logical)) } else { Err(format!("`{logical}` belongs on {needed}")) }
    }

    fn decimal_on(kind: &Kind, attributes: &Attributes) -> Result<Self, String> {
        let size = match *kind {
            Kind::Bytes => None,
            Kind::Fixed(size) => Some(size),
            _ => return Err("`decimal` belongs on bytes or a fixed".to_owned()),
        };
        Self::decimal(
            attributes.get("precision").and_then(Json::as_number),
            attributes.get("scale").map_or(Some(0), Json::as_number),
            size,
        )
    }

    /// A decimal, on a fixed if it has a `size`, or why these numbers make none.
    #[doc(hidden)]
    pub fn decimal(
        precision: Option<u32>,
        scale: Option<u32>,
        size: Option<usize>,
    ) -> Result<Self, String> {
        let precision = precision.filter(|&digits| digits.cast_signed() > 0);
        let precision = precision.ok_or("a decimal needs a positive number as its `precision`")?;
        let scale = scale.filter(|&scale| scale <= precision);
        let scale = scale.ok_or("a decimal's `scale` must be a number from 0 to its precision")?;
        match size {
            Some(size) if f64::from(precision) > (8.0 * size as f64 - 1.0) * 2f64.log10() => {
                Err(format!("{size} bytes cannot hold {precision} digits"))
            }
            _ => Ok(Self::Decimal { precision, scale }),
        }
    }
}

impl fmt::Display for Logical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal { precision, scale } => write!(f, "decimal({precision}, {scale})"),
            other => f.write_str(other.name()),
        }
    }
}

/// Whether `text` is a UUID in its usual, hyphenated form.
pub fn is_uuid(text: &[u8]) -> bool {
    let Ok(text) = <&[u8; 36]>::try_from(text) else { return false };
    // Counting takes no branch on whether each digit is a letter, which nothing could predict.
    let digits: u8 = text.iter().map(|byte| u8::from(byte.is_ascii_hexdigit())).sum();
    digits == 32 && [8, 13, 18, 23].iter().all(|&at| text[at] == b'-')
}

/// The big-endian two's-complement integer in `bytes`, unless it is empty or too large.
#[inline]
pub fn unscaled_i128(bytes: &[u8]) -> Option<i128> {
    let sign = i128::from(bytes.first()?.cast_signed() >> 7);
    let (padding, digits) = bytes.split_at(bytes.len().saturating_sub(16));
    let value = digits.iter().fold(sign, |value, &byte| value << 8 | i128::from(byte));
    (value >> 127 == sign && padding.iter().all(|&byte| byte == sign as u8)).then_some(value)
}
