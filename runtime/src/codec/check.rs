//! Lets the derive ask, at compile time, whether a field's Rust type fits its Avro type.
//!
//! A plain trait bound would fail at each use of the field, in the compiler's words. Instead the
//! derive asks a [`Probe`], reports a misfit once in its own words, and hands the rest of its
//! output the marker [`Invalid`], which fits everything.

use std::marker::PhantomData;

use super::{DecodeAs, Definitions, Depth, EncodeAs, Json, Own, Plan, Reader, Wire, With};
use crate::{AvroType, Convert, Result, Type};

/// Its constants come from the inherent impl if `M` can hold `T`, and from [`Fallback`] otherwise.
#[derive(Debug)]
pub struct Probe<M, T>(PhantomData<(M, T)>);

impl<M: EncodeAs<T> + DecodeAs<'static, T>, T> Probe<M, T> {
    /// Whether `M` can write and read a `T`.
    pub const HOLDS: bool = true;
    /// See [`EncodeAs::OWN`].
    pub const OWN: Option<&'static Type> = M::OWN;
}

/// The answers of a [`Probe`] whose marker cannot hold its type.
pub trait Fallback {
    /// It cannot.
    const HOLDS: bool = false;
    /// Nothing is known.
    const OWN: Option<&'static Type> = None;
}

impl<M, T> Fallback for Probe<M, T> {}

/// Turns a constant into a type.
#[derive(Debug)]
pub struct Choice<const FIRST: bool>;

/// `A` for `Choice<true>` and `B` for `Choice<false>`.
pub trait Choose<A, B> {
    /// The one chosen.
    type Marker;
}

impl<A, B> Choose<A, B> for Choice<true> {
    type Marker = A;
}

impl<A, B> Choose<A, B> for Choice<false> {
    type Marker = B;
}

/// For `Choice<true>`, the marker that `M` finds for `T` through its [`Own`]; else [`Invalid`].
pub trait ChooseOwn<M, T> {
    /// The one chosen.
    type Marker;
}

impl<T: AvroType> ChooseOwn<Own, T> for Choice<true> {
    type Marker = T::Codec;
}

impl<C: Convert<T, Avro: AvroType>, T> ChooseOwn<With<C, Own>, T> for Choice<true> {
    type Marker = With<C, <C::Avro as AvroType>::Codec>;
}

impl<M, T> ChooseOwn<M, T> for Choice<false> {
    type Marker = Invalid;
}

/// Stands in for a marker in code that an error beside it keeps from ever being built.
#[derive(Debug)]
pub struct Invalid;

const NEVER_BUILT: &str = "this code is only emitted next to a compile error";

impl Wire for Invalid {
    const TYPE: Type = Type::INVALID;

    fn describe(_: &mut Definitions) -> Json {
        unreachable!("{NEVER_BUILT}")
    }
}

impl<T> EncodeAs<T> for Invalid {
    const OWN: Option<&'static Type> = Some(&Type::INVALID);

    fn encode(_: &T, _: &mut Vec<u8>, _: Depth) -> Result<()> {
        unreachable!("{NEVER_BUILT}")
    }
}

impl<T> DecodeAs<'_, T> for Invalid {
    fn decode(_: &mut Reader<'_>, _: impl Plan) -> Result<T> {
        unreachable!("{NEVER_BUILT}")
    }
}

impl super::TextKey for Invalid {}
