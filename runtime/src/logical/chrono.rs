//! chrono's types as dates, times and timestamps.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Utc};

use super::time::{Moment, Ticks, conversions, out_of_range};
use crate::macros::avro_types;
use crate::{
    Date, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, TimeMicros, TimeMillis,
    TimestampMicros, TimestampMillis, TimestampNanos,
};

fn instant((seconds, nanos): Moment) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(seconds, nanos)
}

fn instant_moment(instant: DateTime<Utc>) -> Option<Moment> {
    Some((instant.timestamp(), without_leap(instant.nanosecond())))
}

fn time_of_day((seconds, nanos): Moment) -> Option<NaiveTime> {
    NaiveTime::from_num_seconds_from_midnight_opt(seconds.try_into().ok()?, nanos)
}

fn time_moment(time: NaiveTime) -> Option<Moment> {
    Some((time.num_seconds_from_midnight().into(), without_leap(time.nanosecond())))
}

/// Avro has no leap seconds, so one stays at the end of the second before it.
fn without_leap(nanos: u32) -> u32 {
    nanos.min(999_999_999)
}

conversions!(DateTime<Utc>, instant, instant_moment, for TimestampMillis TimestampMicros TimestampNanos);
conversions!(NaiveTime, time_of_day, time_moment, for TimeMillis TimeMicros);
conversions!(
    NaiveDateTime,
    |moment| instant(moment).map(|instant| instant.naive_utc()),
    |local: NaiveDateTime| instant_moment(local.and_utc()),
    for LocalTimestampMillis LocalTimestampMicros LocalTimestampNanos
);
conversions!(
    NaiveDate,
    |moment| instant(moment).map(|instant| instant.date_naive()),
    |date: NaiveDate| instant_moment(date.and_time(NaiveTime::MIN).and_utc()),
    for Date
);

avro_types! {
    DateTime<Utc> => TimestampMicros,
    NaiveDateTime => LocalTimestampMicros,
    NaiveDate => Date,
    NaiveTime => TimeMicros,
}
