//! The integer behind a decimal: its bytes, its digits, and exact changes of scale.

use std::borrow::Cow;

use avro_model::plan::DecimalStep;
use avro_model::{Logical, unscaled_i128};
#[cfg(feature = "decimal")]
use bigdecimal::num_bigint::BigInt;

use super::{describe, held_as_underlying};
use crate::codec::{Bytes, Definitions, Json, Reader, Wire, write};
use crate::{Error, Result, Type, TypeName};

/// `decimal` on bytes, or on a fixed if `SIZE` is not 0.
#[derive(Debug)]
pub struct Scaled<const PRECISION: u32, const SCALE: u32, const SIZE: usize = 0>;

impl<const P: u32, const S: u32, const N: usize> Scaled<P, S, N> {
    const LOGICAL: Logical = Logical::Decimal { precision: P, scale: S };
    pub(super) const SIZE: Option<usize> = if N == 0 { None } else { Some(N) };
}

impl<const P: u32, const S: u32, const N: usize> Wire for Scaled<P, S, N> {
    const TYPE: Type = Type::Logical(
        Self::LOGICAL,
        if N == 0 { &Type::Bytes } else { &Type::Fixed(TypeName::UNNAMED, N) },
    );

    fn describe(_: &mut Definitions) -> Json {
        describe(Self::LOGICAL, "bytes", Self::SIZE)
    }
}

held_as_underlying! {
    [const P: u32, const S: u32] Scaled<P, S> as Bytes: Vec<u8>;
}

const POWERS_OF_TEN: [i128; 39] = {
    let (mut powers, mut exponent) = ([1; 39], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// A decimal's value without its decimal point.
pub(crate) enum Unscaled {
    Small(i128),
    #[cfg(feature = "decimal")]
    Large(BigInt),
}

impl Unscaled {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match unscaled_i128(bytes) {
            Some(value) => Ok(Self::Small(value)),
            None if bytes.is_empty() => Err(Error::value("a decimal has no bytes")),
            None => large::from_bytes(bytes),
        }
    }

    /// Multiplies by ten to the power of `shift`. The result must be whole, and within `precision`.
    #[inline(always)]
    pub(crate) fn rescale(self, shift: i64, precision: u32) -> Result<Self> {
        let power = |exponent: u64| POWERS_OF_TEN.get(usize::try_from(exponent).ok()?).copied();
        let shifted = match self {
            Self::Small(value) if shift == 0 || value == 0 => Some(value),
            Self::Small(value) if shift > 0 => {
                power(shift.unsigned_abs()).and_then(|power| value.checked_mul(power))
            }
            Self::Small(value) => {
                let exact = power(shift.unsigned_abs()).filter(|power| value % power == 0);
                Some(value / exact.ok_or_else(would_round)?)
            }
            #[cfg(feature = "decimal")]
            Self::Large(_) => None,
        };
        match (shifted, power(precision.into())) {
            (Some(value), Some(limit)) if value.unsigned_abs() >= limit.cast_unsigned() => {
                Err(too_many_digits(precision))
            }
            (Some(value), _) => Ok(Self::Small(value)),
            (None, _) => large::rescale(self, shift, precision),
        }
    }

    /// Appends it as bytes, as few as hold it, or as a fixed of `size`. A valid precision
    /// guarantees that a value within it fits that size.
    #[inline(always)]
    pub(crate) fn write(&self, size: Option<usize>, out: &mut Vec<u8>) {
        match (self, size) {
            (&Self::Small(value), None) if let Ok(value) = i64::try_from(value) => {
                let unused = ((value ^ value << 1) | 1).swap_bytes().trailing_zeros() / 8;
                let (word, length) =
                    (value.cast_unsigned().swap_bytes() >> (8 * unused), 8 - unused);
                write::append_tagged(out, 2 * length as u8, word, length as usize);
            }
            (&Self::Small(value), None | Some(..=16)) => {
                let needed = (136 - (value ^ value >> 127).leading_zeros() as usize) / 8;
                if size.is_none() {
                    out.push(2 * needed as u8);
                }
                let length = size.unwrap_or(needed);
                write::append_prefix(out, (value << (128 - 8 * length)).to_be_bytes(), length);
            }
            (Self::Small(value), Some(size)) => write_padded(&value.to_be_bytes(), size, out),
            #[cfg(feature = "decimal")]
            (Self::Large(value), Some(size)) => {
                write_padded(&value.to_signed_bytes_be(), size, out)
            }
            #[cfg(feature = "decimal")]
            (Self::Large(value), None) => write::bytes(out, &value.to_signed_bytes_be()),
        }
    }
}

fn write_padded(bytes: &[u8], size: usize, out: &mut Vec<u8>) {
    let sign = bytes.first().map_or(0, |first| (first.cast_signed() >> 7).cast_unsigned());
    out.resize(out.len() + size - bytes.len(), sign);
    out.extend_from_slice(bytes);
}

#[cold]
fn would_round() -> Error {
    Error::value("the decimal has more places than the schema's scale, and is never rounded")
}

#[cold]
fn too_many_digits(precision: u32) -> Error {
    Error::value(format_args!("the decimal has more than the schema's {precision} digits"))
}

#[cfg(feature = "decimal")]
mod large {
    use bigdecimal::Zero;
    use bigdecimal::num_bigint::BigInt;

    use super::{Result, Unscaled, too_many_digits, would_round};

    #[inline(never)]
    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Unscaled> {
        Ok(Unscaled::Large(BigInt::from_signed_bytes_be(bytes)))
    }

    /// Sizes are compared first, so that no power of ten is much larger than value or result.
    #[inline(never)]
    pub(super) fn rescale(value: Unscaled, shift: i64, precision: u32) -> Result<Unscaled> {
        let value = value.into_big();
        let least_digits = (value.bits().saturating_sub(1) as f64 * 2f64.log10()) as i64;
        let (exponent, power) =
            (u32::try_from(shift.unsigned_abs()), |exponent| BigInt::from(10).pow(exponent));
        let shifted = match exponent {
            _ if least_digits.saturating_add(shift) > precision.into() => {
                return Err(too_many_digits(precision));
            }
            Ok(exponent) if shift >= 0 => value * power(exponent),
            Ok(exponent)
                if i64::from(exponent) <= least_digits + 2
                    && (&value % power(exponent)).is_zero() =>
            {
                value / power(exponent)
            }
            _ => return Err(would_round()),
        };
        let surely_fits = least_digits + shift + 3 <= precision.into();
        if surely_fits || shifted.magnitude() < power(precision).magnitude() {
            Ok(Unscaled::Large(shifted))
        } else {
            Err(too_many_digits(precision))
        }
    }

    impl Unscaled {
        #[inline]
        pub(crate) fn into_big(self) -> BigInt {
            match self {
                Self::Small(value) => value.into(),
                Self::Large(value) => value,
            }
        }
    }
}

#[cfg(not(feature = "decimal"))]
mod large {
    use super::{Error, Result, Unscaled, too_many_digits};

    const NEEDS_FEATURE: &str =
        "a decimal of more than 38 digits needs the `decimal` feature of avro-runtime";

    pub(super) fn from_bytes(_: &[u8]) -> Result<Unscaled> {
        Err(Error::value(NEEDS_FEATURE))
    }

    pub(super) fn rescale(_: Unscaled, _: i64, precision: u32) -> Result<Unscaled> {
        Err(if precision <= 38 { too_many_digits(precision) } else { Error::value(NEEDS_FEATURE) })
    }
}

impl<'de> Reader<'de> {
    #[inline(always)]
    pub(crate) fn decimal_bytes(&mut self, size: Option<usize>) -> Result<&'de [u8]> {
        match size {
            Some(size) => self.take(size),
            None => self.bytes(),
        }
    }

    /// Takes a decimal of up to eight bytes, which are sign-extended without a loop over them.
    #[cfg(feature = "decimal")]
    #[inline(always)]
    pub(crate) fn small_unscaled(&mut self, size: Option<usize>) -> Option<i64> {
        let (length, content) = match (size, self.rest()) {
            (Some(size), content) => (size, content),
            (None, [length, content @ ..]) => (crate::codec::short_length(*length)?, content),
            (None, []) => return None,
        };
        let word = i64::from_be_bytes(*content.first_chunk().filter(|_| matches!(length, 1..=8))?);
        self.advance(usize::from(size.is_none()) + length).then_some(word >> (64 - 8 * length))
    }

    #[inline]
    pub(crate) fn unscaled(&mut self, size: Option<usize>) -> Result<Unscaled> {
        self.checked(|reader| reader.decimal_bytes(size), Unscaled::from_bytes)
    }

    /// A decimal in the reader's scale.
    #[inline]
    pub(crate) fn rescaled_decimal(&mut self, step: &DecimalStep) -> Result<Unscaled> {
        let (start, value) = (self.rest(), self.unscaled(step.size)?);
        self.placed(start, value.rescale(step.shift.into(), step.precision))
    }

    /// The same as bytes, which stay borrowed if they need no change.
    pub(crate) fn rescaled_bytes(&mut self, step: &DecimalStep) -> Result<Cow<'de, [u8]>> {
        let start = self.offset();
        let value = self.rescaled_decimal(step)?;
        if step.shift == 0 {
            self.seek(start);
            return self.decimal_bytes(step.size).map(Cow::Borrowed);
        }
        let mut encoded = Vec::new();
        value.write(step.size, &mut encoded);
        Ok(Reader::new(&encoded, &crate::Limits::new()).decimal_bytes(step.size)?.to_vec().into())
    }
}

/// The digits and the scale in the bytes of a `big-decimal`.
pub(crate) fn self_scaled(bytes: &[u8]) -> Result<(Unscaled, i32)> {
    let parts =
        Reader::whole(bytes, &crate::Limits::new(), |reader| Ok((reader.bytes()?, reader.int()?)));
    let (digits, scale) = parts.map_err(|_| Error::value("these bytes are not a big-decimal"))?;
    Ok((Unscaled::from_bytes(digits)?, scale))
}
