//! Enums and named fixed types.

use std::marker::PhantomData;

use avro_model::plan::{Step, Symbol};

use super::plan::wrong_step;
use super::{
    DecodeAs, Definitions, Depth, EncodeAs, Fixed, Json, Plan, Reader, Wire, Wrapper, write,
};
use crate::{Error, ErrorKind, Result, Type};

/// A Rust enum without data, whose variants are an Avro enum's symbols.
pub trait Symbols: Sized {
    /// How many symbols there are.
    const COUNT: usize;

    /// The position of this variant's symbol.
    fn position(&self) -> usize;

    /// The variant at a position below [`COUNT`](Self::COUNT).
    fn at(position: usize) -> Self;
}

/// The enum `E`.
#[derive(Debug)]
pub struct Enum<E>(PhantomData<E>);

/// The fixed type `F`, a newtype over an array of bytes.
#[derive(Debug)]
pub struct NamedFixed<F>(PhantomData<F>);

macro_rules! described_by_parameter {
    ($($marker:ident)*) => {$(
        impl<T: Wire> Wire for $marker<T> {
            const TYPE: Type = T::TYPE;

            fn describe(definitions: &mut Definitions) -> Json {
                T::describe(definitions)
            }
        }
    )*};
}

pub(super) use described_by_parameter;

described_by_parameter!(Enum NamedFixed);

impl<E: Symbols> EncodeAs<E> for Enum<E> {
    #[inline(always)]
    fn encode(value: &E, out: &mut Vec<u8>, _: Depth) -> Result<()> {
        write::length(out, value.position());
        Ok(())
    }
}

impl<E: Symbols> DecodeAs<'_, E> for Enum<E> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<E> {
        match plan.evolved().map(|plan| plan.step) {
            None => reader.symbol(E::COUNT).map(E::at),
            Some(Step::Enum(symbols)) => reader.mapped_symbol(symbols, true).map(E::at),
            Some(_) => wrong_step(),
        }
    }
}

impl Reader<'_> {
    /// The reader's position for the writer's next symbol.
    #[inline]
    pub(crate) fn mapped_symbol(
        &mut self,
        symbols: &[Symbol],
        may_fall_back: bool,
    ) -> Result<usize> {
        self.checked(
            |reader| reader.symbol(symbols.len()),
            |index| match &symbols[index] {
                Symbol::Known(position) => Ok(*position),
                Symbol::Fallback(position, _) if may_fall_back => Ok(*position),
                Symbol::Fallback(_, name) => Err(Error::value(format_args!(
                    "the target's enum has no symbol `{name}`; `allow_loss` writes its default instead"
                ))),
                Symbol::Unknown(name) => {
                    Err(Error::new(ErrorKind::Incompatible, format_args!("the reader's enum has no symbol `{name}`")))
                }
            },
        )
    }
}

/// The error of a generated enum's `FromStr`.
#[cold]
pub fn unknown_symbol(text: &str, of: &str) -> Error {
    Error::value(format_args!("{text:?} is not a symbol of `{of}`"))
}

impl<F: Wrapper<Inner = [u8; N]>, const N: usize> EncodeAs<F> for NamedFixed<F> {
    #[inline(always)]
    fn encode(value: &F, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        Fixed::<N>::encode(value.inner(), out, depth)
    }
}

impl<F: Wrapper<Inner = [u8; N]>, const N: usize> DecodeAs<'_, F> for NamedFixed<F> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_>, plan: impl Plan) -> Result<F> {
        Fixed::<N>::decode(reader, plan).map(F::wrap)
    }
}

/// Serde for byte arrays of any length; serde's own support ends at 32.
#[cfg(feature = "serde")]
pub mod serde_fixed {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    /// Writes `bytes` as a `Vec<u8>` would be written.
    pub fn serialize<S: Serializer, const N: usize>(
        bytes: &[u8; N],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        bytes.as_slice().serialize(serializer)
    }

    /// Reads exactly `N` bytes.
    pub fn deserialize<'de, D: Deserializer<'de>, const N: usize>(
        deserializer: D,
    ) -> Result<[u8; N], D::Error> {
        let wrong_length =
            |bytes: Vec<u8>| de::Error::invalid_length(bytes.len(), &&*format!("{N} bytes"));
        Vec::deserialize(deserializer)?.try_into().map_err(wrong_length)
    }
}
