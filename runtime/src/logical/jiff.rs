//! jiff's types as dates, times and timestamps.

use jiff::civil::{self, DateTime, Time};
use jiff::{SignedDuration, Timestamp};

use super::time::{Moment, SECONDS_PER_DAY, Ticks, conversions, out_of_range};
use crate::macros::avro_types;
use crate::{
    Date, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, TimeMicros, TimeMillis,
    TimestampMicros, TimestampMillis, TimestampNanos,
};

const LOCAL_EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

fn duration((seconds, nanos): Moment) -> SignedDuration {
    SignedDuration::new(seconds, nanos.cast_signed())
}

fn moment(duration: SignedDuration) -> Option<Moment> {
    let nanos = duration.subsec_nanos();
    Some((
        duration.as_secs() - i64::from(nanos < 0),
        nanos.rem_euclid(1_000_000_000).cast_unsigned(),
    ))
}

fn local(moment: Moment) -> Option<DateTime> {
    LOCAL_EPOCH.checked_add(duration(moment)).ok()
}

fn local_moment(local: DateTime) -> Option<Moment> {
    moment(local.duration_since(LOCAL_EPOCH))
}

conversions!(
    Timestamp,
    |moment| Timestamp::from_duration(duration(moment)).ok(),
    |instant: Timestamp| moment(instant.as_duration()),
    for TimestampMillis TimestampMicros TimestampNanos
);
conversions!(DateTime, local, local_moment, for LocalTimestampMillis LocalTimestampMicros LocalTimestampNanos);
conversions!(
    Time,
    |moment: Moment| local(moment).filter(|_| (0..SECONDS_PER_DAY).contains(&moment.0)).map(DateTime::time),
    |time: Time| moment(time.duration_since(Time::MIN)),
    for TimeMillis TimeMicros
);
conversions!(
    civil::Date,
    |moment| local(moment).map(DateTime::date),
    |date: civil::Date| local_moment(date.into()),
    for Date
);

avro_types! {
    Timestamp => TimestampMicros,
    DateTime => LocalTimestampMicros,
    civil::Date => Date,
    Time => TimeMicros,
}
