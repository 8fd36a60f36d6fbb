//! Promotions, and conversions between logical types.

use super::{DecimalStep, Direction, Mismatch, Number, Rescale, Step};
use crate::{Graph, Kind, Logical, NodeId};

/// The largest change of scale. Powers of ten beyond it are too costly to work out per datum.
const MAX_SHIFT: u32 = 4096;

/// The step between two types without parts, and why other libraries would misread it, if so.
pub(super) fn resolve<D>(
    writer: &Graph,
    w: NodeId,
    reader: &Graph,
    r: NodeId,
    direction: Direction,
) -> Result<(Step<D>, Option<Mismatch>), Mismatch> {
    let (theirs, ours) = (&writer[w], &reader[r]);
    let mismatch = |why: &str, remedy: &str| {
        let problem = format!(
            "the writer has {} and the reader {}{why}",
            writer.describe(w),
            reader.describe(r)
        );
        (problem, remedy.to_owned())
    };
    let new_field = "keep the writer's type, and add a new field for the other";
    let misread =
        || Some(mismatch(", which other Avro readers take without converting", new_field));

    if let (Some(Logical::Time(from)), Some(Logical::Time(to)))
    | (Some(Logical::Timestamp(from)), Some(Logical::Timestamp(to)))
    | (Some(Logical::LocalTimestamp(from)), Some(Logical::LocalTimestamp(to))) =
        (theirs.logical, ours.logical)
        && from != to
    {
        let (multiplier, divisor) =
            ((from.nanos() / to.nanos()).max(1), (to.nanos() / from.nanos()).max(1));
        let to_int = matches!(ours.kind, Kind::Int);
        return Ok((Step::Rescale(Rescale { multiplier, divisor, to_int }), misread()));
    }

    let underlying = match (&theirs.kind, &ours.kind) {
        (Kind::Int, Kind::Float) => Step::Promote(Number::Int, Number::Float),
        (Kind::Int, Kind::Double) => Step::Promote(Number::Int, Number::Double),
        (Kind::Long, Kind::Float) => Step::Promote(Number::Long, Number::Float),
        (Kind::Long, Kind::Double) => Step::Promote(Number::Long, Number::Double),
        (Kind::Float, Kind::Double) => Step::Promote(Number::Float, Number::Double),
        // A typed reader checks text anyway; only bytes that are copied out need a step for it.
        (Kind::Bytes, Kind::String) if direction == Direction::Write => Step::Verify(None),
        (Kind::Int, Kind::Long) | (Kind::String, Kind::Bytes) | (Kind::Bytes, Kind::String) => {
            Step::Same(w)
        }
        (Kind::Fixed(a), Kind::Fixed(b)) if a != b => {
            return Err(mismatch("", "keep the size of the fixed type"));
        }
        (a, b) if a.name() == b.name() => Step::Same(w),
        _ => {
            return Err(mismatch(
                "",
                "make the reader's type a union that has the writer's, or add a new field",
            ));
        }
    };

    let size = if let Kind::Fixed(size) = ours.kind { Some(size) } else { None };
    let decimal = |shift, precision| Step::Decimal(DecimalStep { shift, precision, size });
    Ok(match (theirs.logical, ours.logical) {
        (
            Some(Logical::Decimal { precision: had, scale: from }),
            Some(Logical::Decimal { precision, scale }),
        ) => {
            if from.abs_diff(scale) > MAX_SHIFT {
                return Err(mismatch(", whose scales are too far apart", new_field));
            } else if from != scale {
                (decimal(scale.cast_signed() - from.cast_signed(), precision), misread())
            } else if precision < had {
                let remedy = format!("give the reader a precision of at least {had}");
                (decimal(0, precision), Some(mismatch(", which holds fewer digits", &remedy)))
            } else {
                (underlying, None)
            }
        }
        (Some(a), Some(b)) if a != b => {
            return Err(mismatch(", which mean different things", new_field));
        }
        (None, Some(Logical::Decimal { precision, .. })) => (decimal(0, precision), None),
        (None, Some(Logical::Uuid | Logical::BigDecimal))
            if direction == Direction::Write && size.is_none() =>
        {
            (Step::Verify(ours.logical), None)
        }
        _ => (underlying, None),
    })
}
