//! `rust_decimal::Decimal` and `BigDecimal` as decimals. Neither direction ever rounds.

use avro_model::Logical;
use avro_model::plan::Step;
use bigdecimal::{BigDecimal, ToPrimitive};
use rust_decimal::Decimal;

use super::unscaled::{Scaled, Unscaled, self_scaled};
use super::{describe, held_as_underlying};
use crate::codec::plan::{Evolved, wrong_step};
use crate::codec::{
    Bytes, DecodeAs, Definitions, Depth, EncodeAs, Json, Plan, Reader, Wire, write,
};
use crate::macros::avro_types;
use crate::{Error, Result, Type};

/// `big-decimal`, whose values carry their scale.
#[derive(Debug)]
pub struct SelfScaled;

avro_types!(BigDecimal => SelfScaled,);
held_as_underlying!([] SelfScaled as Bytes: Vec<u8>;);

impl Wire for SelfScaled {
    const TYPE: Type = Type::Logical(Logical::BigDecimal, &Type::Bytes);

    fn describe(_: &mut Definitions) -> Json {
        describe(Logical::BigDecimal, "bytes", None)
    }
}

/// A Rust decimal: an integer and a scale.
trait RustDecimal: Sized {
    fn to_unscaled(&self) -> (Unscaled, i64);
    fn from_unscaled(value: Unscaled, scale: i64) -> Result<Self>;
}

impl RustDecimal for Decimal {
    #[inline(always)]
    fn to_unscaled(&self) -> (Unscaled, i64) {
        (Unscaled::Small(self.mantissa()), self.scale().into())
    }

    #[inline(always)]
    fn from_unscaled(value: Unscaled, scale: i64) -> Result<Self> {
        match (value, scale.try_into()) {
            (Unscaled::Small(value), Ok(scale @ ..=Self::MAX_SCALE))
                if value.unsigned_abs() >> 96 == 0 =>
            {
                let digits = value.unsigned_abs();
                Ok(Self::from_parts(
                    digits as u32,
                    (digits >> 32) as u32,
                    (digits >> 64) as u32,
                    value < 0,
                    scale,
                ))
            }
            (value, _) => without_trailing_zeros(value, scale),
        }
    }
}

/// A wide schema pads a modest value with zeros that `Decimal` has no room for.
#[cold]
fn without_trailing_zeros(value: Unscaled, scale: i64) -> Result<Decimal> {
    let value = value.into_big();
    let fitting = (0..=scale.clamp(0, Decimal::MAX_SCALE.into())).rev().find_map(|target| {
        let mantissa = Unscaled::Large(value.clone())
            .rescale(target - scale, 29)
            .ok()?
            .into_big()
            .to_i128()?;
        Decimal::try_from_i128_with_scale(mantissa, target as u32).ok()
    });
    fitting.ok_or_else(|| {
        Error::value("the decimal does not fit `rust_decimal::Decimal`; `BigDecimal` holds any")
    })
}

impl RustDecimal for BigDecimal {
    #[inline]
    fn to_unscaled(&self) -> (Unscaled, i64) {
        let (value, scale) = self.as_bigint_and_scale();
        (
            value.to_i128().map_or_else(|| Unscaled::Large(value.into_owned()), Unscaled::Small),
            scale,
        )
    }

    #[inline]
    fn from_unscaled(value: Unscaled, scale: i64) -> Result<Self> {
        Ok(Self::from_bigint(value.into_big(), scale))
    }
}

macro_rules! decimals {
    ($($ty:ty)*) => {$(
        impl<const P: u32, const S: u32, const N: usize> EncodeAs<$ty> for Scaled<P, S, N> {
            #[inline]
            fn encode(value: &$ty, out: &mut Vec<u8>, _: Depth) -> Result<()> {
                let (unscaled, scale) = value.to_unscaled();
                unscaled.rescale(i64::from(S).saturating_sub(scale), P)?.write(Self::SIZE, out);
                Ok(())
            }
        }

        impl<const P: u32, const S: u32, const N: usize> DecodeAs<'_, $ty> for Scaled<P, S, N> {
            #[inline(always)]
            fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<$ty> {
                let (start, plan) = (reader.rest(), plan.evolved());
                if plan.is_none() && let Some(value) = reader.small_unscaled(Self::SIZE) {
                    return reader.placed(start, <$ty>::from_unscaled(Unscaled::Small(value.into()), S.into()));
                }
                read_scaled(reader, plan, Self::SIZE, S)
            }
        }

        impl EncodeAs<$ty> for SelfScaled {
            fn encode(value: &$ty, out: &mut Vec<u8>, _: Depth) -> Result<()> {
                write_self_scaled(value.to_unscaled(), out)
            }
        }

        impl DecodeAs<'_, $ty> for SelfScaled {
            fn decode(reader: &mut Reader<'_>, _: impl Plan) -> Result<$ty> {
                reader.checked(Reader::bytes, |bytes| {
                    self_scaled(bytes).and_then(|(value, scale)| <$ty>::from_unscaled(value, scale.into()))
                })
            }
        }
    )*};
}

decimals!(Decimal BigDecimal);

#[inline(never)]
fn read_scaled<T: RustDecimal>(
    reader: &mut Reader<'_>,
    plan: Option<Evolved<'_>>,
    size: Option<usize>,
    scale: u32,
) -> Result<T> {
    let read = |reader: &mut Reader<'_>| match plan.map(|plan| plan.step) {
        None => reader.unscaled(size),
        Some(Step::Decimal(step)) => reader.rescaled_decimal(step),
        Some(_) => wrong_step(),
    };
    reader.checked(read, |value| T::from_unscaled(value, scale.into()))
}

fn write_self_scaled((value, scale): (Unscaled, i64), out: &mut Vec<u8>) -> Result<()> {
    let scale =
        i32::try_from(scale).map_err(|_| Error::value("a big-decimal's scale must fit an int"))?;
    // The length is only known afterwards, so it is appended and then rotated to the front.
    let start = out.len();
    value.write(None, out);
    write::long(out, scale.into());
    let length = out.len() - start;
    write::length(out, length);
    out[start..].rotate_left(length);
    Ok(())
}
