//! Dates, times and timestamps, as newtypes over their wire values.
//!
//! They hold every value that the schema allows. Real data has `9999-12-31` and `i64::MAX`, which
//! calendar types refuse, so conversions to those are `TryFrom`. Each newtype is its own marker.

use std::time::{self, SystemTime, UNIX_EPOCH};

use avro_model::{Logical, Unit};

use super::{describe, held_as_underlying};
use crate::codec::{
    DecodeAs, Definitions, Depth, EncodeAs, Fixed, Int, Json, Long, Plan, Reader, Wire,
};
use crate::macros::avro_types;
use crate::{Error, Result, Type, TypeName};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

macro_rules! newtypes {
    ($($(#[$doc:meta])* $name:ident($wire:ty) = $logical:expr, on $underlying:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
        #[repr(transparent)]
        pub struct $name(pub $wire);

        avro_types!($name => $name,);
        held_as_underlying!([] $name as $underlying: $wire;);

        impl Wire for $name {
            const TYPE: Type = Type::Logical($logical, &Type::$underlying);

            fn describe(definitions: &mut Definitions) -> Json {
                describe($logical, $underlying::describe(definitions).as_str().unwrap_or_default(), None)
            }
        }

        impl EncodeAs<Self> for $name {
            const IS_WORD: bool = true;

            #[inline(always)]
            fn encode(value: &Self, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
                $underlying::encode(&value.0, out, depth)
            }

            #[inline(always)]
            fn to_word(value: Option<&Self>) -> Option<(u64, usize)> {
                $underlying::to_word(value.map(|value| &value.0))
            }
        }

        impl DecodeAs<'_, Self> for $name {
            const IS_WORD: bool = true;

            #[inline(always)]
            fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<Self> {
                $underlying::decode(reader, plan).map(Self)
            }

            #[inline(always)]
            fn from_word(word: u64) -> Option<(Self, usize)> {
                $underlying::from_word(word).map(|(value, length)| (Self(value), length))
            }
        }
    )*};
}

newtypes! {
    /// `date`: days since 1970-01-01.
    Date(i32) = Logical::Date, on Int;
    /// `time-millis`: milliseconds since midnight.
    TimeMillis(i32) = Logical::Time(Unit::Millis), on Int;
    /// `time-micros`: microseconds since midnight.
    TimeMicros(i64) = Logical::Time(Unit::Micros), on Long;
    /// `timestamp-millis`: milliseconds since 1970-01-01T00:00:00Z.
    TimestampMillis(i64) = Logical::Timestamp(Unit::Millis), on Long;
    /// `timestamp-micros`: microseconds since 1970-01-01T00:00:00Z.
    TimestampMicros(i64) = Logical::Timestamp(Unit::Micros), on Long;
    /// `timestamp-nanos`: nanoseconds since 1970-01-01T00:00:00Z.
    TimestampNanos(i64) = Logical::Timestamp(Unit::Nanos), on Long;
    /// `local-timestamp-millis`: milliseconds since 1970-01-01T00:00:00, in no time zone.
    LocalTimestampMillis(i64) = Logical::LocalTimestamp(Unit::Millis), on Long;
    /// `local-timestamp-micros`: microseconds since 1970-01-01T00:00:00, in no time zone.
    LocalTimestampMicros(i64) = Logical::LocalTimestamp(Unit::Micros), on Long;
    /// `local-timestamp-nanos`: nanoseconds since 1970-01-01T00:00:00, in no time zone.
    LocalTimestampNanos(i64) = Logical::LocalTimestamp(Unit::Nanos), on Long;
}

/// Seconds since a type's zero, rounded down, and the nanoseconds after that.
pub(super) type Moment = (i64, u32);

/// A count of some unit of time.
pub(super) trait Ticks: Sized {
    fn moment(self) -> Moment;

    /// Drops what is finer than the unit, as Java does.
    fn from_moment(moment: Moment) -> Option<Self>;
}

macro_rules! ticks {
    ($($nanos:expr => $($name:ident)*;)*) => {$($(
        impl Ticks for $name {
            #[inline]
            fn moment(self) -> Moment {
                let (ticks, per_second) = (i64::from(self.0), NANOS_PER_SECOND / $nanos);
                (ticks.div_euclid(per_second), (ticks.rem_euclid(per_second) * $nanos) as u32)
            }

            #[inline]
            fn from_moment((seconds, nanos): Moment) -> Option<Self> {
                let ticks = i128::from(seconds) * i128::from(NANOS_PER_SECOND / $nanos) + i128::from(i64::from(nanos) / $nanos);
                ticks.try_into().ok().map(Self)
            }
        }
    )*)*};
}

ticks! {
    Unit::Millis.nanos() => TimeMillis TimestampMillis LocalTimestampMillis;
    Unit::Micros.nanos() => TimeMicros TimestampMicros LocalTimestampMicros;
    Unit::Nanos.nanos() => TimestampNanos LocalTimestampNanos;
}

pub(super) const SECONDS_PER_DAY: i64 = 86_400;

impl Ticks for Date {
    #[inline]
    fn moment(self) -> Moment {
        (i64::from(self.0) * SECONDS_PER_DAY, 0)
    }

    #[inline]
    fn from_moment((seconds, _): Moment) -> Option<Self> {
        seconds.div_euclid(SECONDS_PER_DAY).try_into().ok().map(Self)
    }
}

#[cold]
pub(super) fn out_of_range<T>(value: impl std::fmt::Debug) -> Error {
    Error::value(format_args!("{value:?} is out of the range of `{}`", std::any::type_name::<T>()))
}

/// Converts between a foreign type and newtypes, and lets their markers hold it. The functions go
/// from and to a [`Moment`], and give `None` out of range.
macro_rules! conversions {
    ($foreign:ty, $from_moment:expr, $to_moment:expr, for $($name:ident)*) => {$(
        impl TryFrom<$name> for $foreign {
            type Error = $crate::Error;

            #[inline]
            fn try_from(value: $name) -> $crate::Result<Self> {
                $from_moment(value.moment()).ok_or_else(|| out_of_range::<Self>(value))
            }
        }

        /// Drops what is finer than the unit.
        impl TryFrom<$foreign> for $name {
            type Error = $crate::Error;

            #[inline]
            fn try_from(value: $foreign) -> $crate::Result<Self> {
                $to_moment(value).and_then(Self::from_moment).ok_or_else(|| out_of_range::<Self>(value))
            }
        }

        impl $crate::codec::EncodeAs<$foreign> for $name {
            #[inline]
            fn encode(value: &$foreign, out: &mut Vec<u8>, depth: $crate::codec::Depth) -> $crate::Result<()> {
                <Self as $crate::codec::EncodeAs<Self>>::encode(&Self::try_from(*value)?, out, depth)
            }
        }

        impl $crate::codec::DecodeAs<'_, $foreign> for $name {
            #[inline]
            fn decode(reader: &mut $crate::codec::Reader<'_>, plan: impl $crate::codec::Plan) -> $crate::Result<$foreign> {
                reader.checked(|reader| <Self as $crate::codec::DecodeAs<Self>>::decode(reader, plan), <$foreign>::try_from)
            }
        }
    )*};
}

#[cfg(any(feature = "chrono", feature = "jiff"))]
pub(super) use conversions;

fn system_time((seconds, nanos): Moment) -> Option<SystemTime> {
    let whole = time::Duration::from_secs(seconds.unsigned_abs());
    let at_second =
        if seconds < 0 { UNIX_EPOCH.checked_sub(whole) } else { UNIX_EPOCH.checked_add(whole) };
    at_second?.checked_add(time::Duration::from_nanos(nanos.into()))
}

fn system_moment(time: SystemTime) -> Option<Moment> {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => span_moment(after),
        Err(before) => match span_moment(before.duration())? {
            (seconds, 0) => Some((-seconds, 0)),
            (seconds, nanos) => Some((-seconds - 1, NANOS_PER_SECOND as u32 - nanos)),
        },
    }
}

fn span((seconds, nanos): Moment) -> Option<time::Duration> {
    Some(time::Duration::new(seconds.try_into().ok()?, nanos))
}

fn span_moment(span: time::Duration) -> Option<Moment> {
    Some((span.as_secs().try_into().ok()?, span.subsec_nanos()))
}

conversions!(SystemTime, system_time, system_moment, for Date TimestampMillis TimestampMicros TimestampNanos);
conversions!(time::Duration, span, span_moment, for TimeMillis TimeMicros);
avro_types!(SystemTime => TimestampMicros,);

/// `duration`: months, days and milliseconds, none of which converts to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Duration {
    /// Calendar months.
    pub months: u32,
    /// Calendar days.
    pub days: u32,
    /// Milliseconds.
    pub millis: u32,
}

avro_types!(Duration => Duration,);
held_as_underlying!([] Duration as Fixed<12>: [u8; 12];);

impl Wire for Duration {
    const TYPE: Type = Type::Logical(Logical::Duration, &Type::Fixed(TypeName::UNNAMED, 12));

    fn describe(_: &mut Definitions) -> Json {
        describe(Logical::Duration, "fixed", Some(12))
    }
}

impl EncodeAs<Self> for Duration {
    #[inline]
    fn encode(value: &Self, out: &mut Vec<u8>, _: Depth) -> Result<()> {
        out.extend_from_slice(
            [value.months, value.days, value.millis].map(u32::to_le_bytes).as_flattened(),
        );
        Ok(())
    }
}

impl DecodeAs<'_, Self> for Duration {
    #[inline]
    fn decode(reader: &mut Reader<'_>, _: impl Plan) -> Result<Self> {
        let mut part = || reader.array().map(|bytes| u32::from_le_bytes(*bytes));
        Ok(Self { months: part()?, days: part()?, millis: part()? })
    }
}

/// Fails unless months and days, which have no fixed length, are zero.
impl TryFrom<Duration> for time::Duration {
    type Error = Error;

    fn try_from(value: Duration) -> Result<Self> {
        let is_exact = value.months == 0 && value.days == 0;
        is_exact
            .then(|| Self::from_millis(value.millis.into()))
            .ok_or_else(|| out_of_range::<Self>(value))
    }
}

/// Drops what is finer than a millisecond.
impl TryFrom<time::Duration> for Duration {
    type Error = Error;

    fn try_from(value: time::Duration) -> Result<Self> {
        let millis = value.as_millis().try_into().map_err(|_| out_of_range::<Self>(value))?;
        Ok(Self { months: 0, days: 0, millis })
    }
}
