//! Markers that pass a value on to another marker: through a pointer or a newtype, through a
//! user's conversion, or to the type's own schema.

use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use super::named::described_by_parameter;
use super::{DecodeAs, Definitions, Depth, EncodeAs, Json, Plan, Reader, Wire};
use crate::{AvroType, BoxError, Convert, Decode, Encode, Error, Lend, Result, Type};

/// A pointer or a newtype, which is on the wire exactly what it holds.
pub trait Wrapper {
    /// What it holds.
    type Inner;

    /// Wraps a value.
    fn wrap(inner: Self::Inner) -> Self;

    /// The value.
    fn inner(&self) -> &Self::Inner;

    /// The value, unless it is shared.
    fn inner_mut(&mut self) -> Option<&mut Self::Inner>;
}

macro_rules! pointers {
    ($($pointer:ident $get_mut:expr,)*) => {$(
        impl<T> Wrapper for $pointer<T> {
            type Inner = T;

            #[inline(always)]
            fn wrap(inner: T) -> Self {
                Self::new(inner)
            }

            #[inline(always)]
            fn inner(&self) -> &T {
                self
            }

            #[inline(always)]
            fn inner_mut(&mut self) -> Option<&mut T> {
                $get_mut(self)
            }
        }

        impl<T: AvroType> AvroType for $pointer<T> {
            type Codec = Wrapped<T::Codec>;
        }

        impl<'de, T: Lend<'de>> Lend<'de> for $pointer<T> {
            type Value = $pointer<T::Value>;
        }
    )*};
}

fn unshared<T>(pointer: &mut T) -> Option<&mut T> {
    Some(pointer)
}

pointers! {
    Box unshared::<T>,
    Arc Arc::get_mut,
    Rc Rc::get_mut,
}

/// `M` inside a [`Wrapper`].
#[derive(Debug)]
pub struct Wrapped<M>(PhantomData<M>);

described_by_parameter!(Wrapped);

impl<M: EncodeAs<W::Inner>, W: Wrapper> EncodeAs<W> for Wrapped<M> {
    const OWN: Option<&'static Type> = M::OWN;
    const IS_NULLABLE: bool = M::IS_NULLABLE;

    #[inline(always)]
    fn encode(value: &W, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        M::encode(value.inner(), out, depth)
    }

    #[inline(always)]
    fn encode_branch(value: &W, null_at: usize, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        M::encode_branch(value.inner(), null_at, out, depth)
    }
}

impl<'de, M: DecodeAs<'de, W::Inner>, W: Wrapper> DecodeAs<'de, W> for Wrapped<M> {
    const BRANCHES: usize = M::BRANCHES;

    #[inline]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<W> {
        M::decode(reader, plan).map(W::wrap)
    }

    #[inline]
    fn decode_into(value: &mut W, reader: &mut Reader<'de>, plan: impl Plan) -> Result<()> {
        match value.inner_mut() {
            Some(inner) => M::decode_into(inner, reader, plan),
            None => Self::decode(reader, plan).map(|new| *value = new),
        }
    }

    #[inline]
    fn decode_branch(branch: usize, reader: &mut Reader<'de>, plan: impl Plan) -> Result<W> {
        M::decode_branch(branch, reader, plan).map(W::wrap)
    }

    #[inline]
    fn decode_branch_into(
        value: &mut W,
        branch: usize,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()> {
        match value.inner_mut() {
            Some(inner) => M::decode_branch_into(inner, branch, reader, plan),
            None => Self::decode_branch(branch, reader, plan).map(|new| *value = new),
        }
    }
}

/// `M`, after the conversion `C`.
#[derive(Debug)]
pub struct With<C, M>(PhantomData<(C, M)>);

impl<C, M: Wire> Wire for With<C, M> {
    const TYPE: Type = M::TYPE;

    fn describe(definitions: &mut Definitions) -> Json {
        M::describe(definitions)
    }
}

#[cold]
fn conversion_failed(error: BoxError) -> Error {
    Error::value(&error).caused_by(error)
}

impl<C: Convert<T>, M: EncodeAs<C::Avro>, T> EncodeAs<T> for With<C, M> {
    const OWN: Option<&'static Type> = M::OWN;
    const IS_NULLABLE: bool = M::IS_NULLABLE;

    #[inline]
    fn encode(value: &T, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        M::encode(&C::to_avro(value).map_err(conversion_failed)?, out, depth)
    }

    #[inline]
    fn encode_branch(value: &T, null_at: usize, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        M::encode_branch(&C::to_avro(value).map_err(conversion_failed)?, null_at, out, depth)
    }
}

impl<'de, C: Convert<T>, M: DecodeAs<'de, C::Avro>, T> DecodeAs<'de, T> for With<C, M> {
    const BRANCHES: usize = M::BRANCHES;

    #[inline]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        reader.checked(
            |reader| M::decode(reader, plan),
            |value| C::from_avro(value).map_err(conversion_failed),
        )
    }

    #[inline]
    fn decode_branch(branch: usize, reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        let read = |reader: &mut _| M::decode_branch(branch, reader, plan);
        reader.checked(read, |value| C::from_avro(value).map_err(conversion_failed))
    }

    #[inline]
    fn decode_branch_into(
        value: &mut T,
        branch: usize,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()> {
        Self::decode_branch(branch, reader, plan).map(|new| *value = new)
    }
}

/// Whatever the Rust type's own schema says. Its user checks [`EncodeAs::OWN`] against the file.
#[derive(Debug)]
pub struct Own;

impl<T: Encode> EncodeAs<T> for Own {
    const OWN: Option<&'static Type> = Some(&T::Codec::TYPE);
    const IS_NULLABLE: bool = <T::Codec as EncodeAs<T>>::IS_NULLABLE;

    #[inline(always)]
    fn encode(value: &T, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        T::Codec::encode(value, out, depth)
    }

    #[inline(always)]
    fn encode_branch(value: &T, null_at: usize, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        T::Codec::encode_branch(value, null_at, out, depth)
    }

    #[inline(always)]
    fn encode_items(values: &[T], out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        T::Codec::encode_items(values, out, depth)
    }
}

impl<'de, T: Decode<'de>> DecodeAs<'de, T> for Own {
    const BRANCHES: usize = <T::Codec as DecodeAs<'de, T>>::BRANCHES;

    #[inline(always)]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        T::Codec::decode(reader, plan)
    }

    #[inline(always)]
    fn decode_inlined(reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        T::Codec::decode_inlined(reader, plan)
    }

    #[inline(always)]
    fn decode_into(value: &mut T, reader: &mut Reader<'de>, plan: impl Plan) -> Result<()> {
        T::Codec::decode_into(value, reader, plan)
    }

    #[inline(always)]
    fn decode_branch(branch: usize, reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        T::Codec::decode_branch(branch, reader, plan)
    }

    #[inline(always)]
    fn decode_branch_into(
        value: &mut T,
        branch: usize,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()> {
        T::Codec::decode_branch_into(value, branch, reader, plan)
    }

    #[inline(always)]
    fn decode_items(values: &mut Vec<T>, count: usize, reader: &mut Reader<'de>) -> Result<()> {
        T::Codec::decode_items(values, count, reader)
    }
}
