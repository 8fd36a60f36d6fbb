//! Arrays: vectors, slices, Rust arrays and sets.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::sync::Arc;

use super::plan::Evolved;
use super::{
    DecodeAs, Definitions, Depth, EncodeAs, Json, Plan, Reader, Wire, encode_hot, is_small, write,
};
use crate::{AvroType, Error, Lend, Result, Type};

/// The most memory reserved on the word of a block's count. A Rust item can be far larger than its
/// bytes, and arrays nest, so beyond this a vector grows only as its items turn out to be there.
const RESERVED_BYTES: usize = 16 << 10;

/// An array of `M`.
#[derive(Debug)]
pub struct Array<M>(PhantomData<M>);

impl<M: Wire> Wire for Array<M> {
    const TYPE: Type = Type::Array(&M::TYPE);

    fn describe(definitions: &mut Definitions) -> Json {
        Json::object([("type", "array".into()), ("items", M::describe(definitions))])
    }
}

/// Writes a collection of `count` items as one block.
#[inline(always)]
pub(crate) fn write_block(
    count: usize,
    out: &mut Vec<u8>,
    items: impl FnOnce(&mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    if count > 0 {
        write::length(out, count);
        items(out)?;
    }
    out.push(0);
    Ok(())
}

#[inline(always)]
pub(super) fn encode_each<'v, M: EncodeAs<T> + ?Sized, T: 'v>(
    values: impl IntoIterator<Item = &'v T>,
    out: &mut Vec<u8>,
    depth: Depth,
) -> Result<()> {
    for (index, value) in values.into_iter().enumerate() {
        encode_hot::<M, T>(value, out, depth).map_err(|error| error.in_item(index))?;
    }
    Ok(())
}

#[inline(always)]
pub(super) fn reserve<T>(values: &mut Vec<T>, count: usize) {
    // A first allocation is cheaper made directly than through the growth path.
    if values.capacity() == 0 { *values = Vec::with_capacity(count) } else { values.reserve(count) }
}

/// Makes room for the `count` items that a block announces, as far as that can be trusted.
#[inline(always)]
pub(crate) fn reserve_announced<T>(values: &mut Vec<T>, count: usize) {
    reserve(values, count.min(RESERVED_BYTES / size_of::<T>().max(1) + 1));
}

#[inline(always)]
pub(super) fn push_each<'de, T>(
    values: &mut Vec<T>,
    count: usize,
    reader: &mut Reader<'de>,
    read: impl Fn(&mut Reader<'de>) -> Result<T>,
) -> Result<()> {
    reserve_announced(values, count);
    for _ in 0..count {
        let start = reader.rest();
        values.push(read(reader).map_err(|error| error.in_item(values.len()))?);
        reader.end_item::<T>(start)?;
    }
    Ok(())
}

#[inline(always)]
fn push_block<'de, M: DecodeAs<'de, T>, T, P: Plan>(
    values: &mut Vec<T>,
    count: usize,
    reader: &mut Reader<'de>,
    plan: P,
) -> Result<()> {
    if !P::IS_EVOLVED {
        M::decode_items(values, count, reader)
    } else if const { is_small::<T>() } && plan.evolved().is_some_and(Evolved::is_selected) {
        push_each(
            values,
            count,
            reader,
            #[inline(always)]
            |reader| M::decode_inlined(reader, plan),
        )
    } else {
        push_each(
            values,
            count,
            reader,
            #[inline(always)]
            |reader| plan.read::<M, T>(reader),
        )
    }
}

impl<T: AvroType> AvroType for [T] {
    type Codec = Array<T::Codec>;
}

impl<M: EncodeAs<T>, T> EncodeAs<[T]> for Array<M> {
    #[inline]
    fn encode(values: &[T], out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        write_block(values.len(), out, |out| M::encode_items(values, out, depth))
    }
}

impl<'de, M: DecodeAs<'de, T>, T> DecodeAs<'de, Vec<T>> for Array<M> {
    #[inline]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<Vec<T>> {
        let (mut values, plan) = (Vec::new(), plan.items());
        while let Some(count) = reader.block()? {
            push_block::<M, T, _>(&mut values, count, reader, plan)?;
        }
        Ok(values)
    }

    #[inline]
    fn decode_into(values: &mut Vec<T>, reader: &mut Reader<'de>, plan: impl Plan) -> Result<()> {
        if !std::mem::needs_drop::<T>() {
            values.clear();
        }
        let (mut done, plan) = (0, plan.items());
        while let Some(count) = reader.block()? {
            let reused = count.min(values.len() - done);
            for (index, value) in (done..).zip(&mut values[done..done + reused]) {
                let start = reader.rest();
                plan.read_into::<M, T>(value, reader).map_err(|error| error.in_item(index))?;
                reader.end_item::<T>(start)?;
            }
            if count > reused {
                push_block::<M, T, _>(values, count - reused, reader, plan)?;
            }
            done += count;
        }
        values.truncate(done);
        Ok(())
    }
}

/// A collection of `T`s: its schema, and how its items are written.
macro_rules! collections {
    ($([$($generics:tt)*] $ty:ty, lends $lent:ty $(where [$($lent_bounds:tt)*])?, writes $(if $order:ident)? |$values:ident, $out:ident, $depth:ident| $items:expr;)*) => {$(
        impl<T: AvroType, $($generics)*> AvroType for $ty {
            type Codec = Array<T::Codec>;
        }

        impl<'de, T: Lend<'de>, $($generics)*> Lend<'de> for $ty $(where $($lent_bounds)*)? {
            type Value = $lent;
        }

        impl<M: EncodeAs<T>, T $(: $order)?, $($generics)*> EncodeAs<$ty> for Array<M> {
            const OWN: Option<&'static Type> = M::OWN;

            #[inline]
            fn encode($values: &$ty, out: &mut Vec<u8>, $depth: Depth) -> Result<()> {
                write_block($values.len(), out, |$out| $items)
            }
        }
    )*};
}

collections! {
    [] Vec<T>, lends Vec<T::Value>, writes |values, out, depth| M::encode_items(values, out, depth);
    [] Box<[T]>, lends Box<[T::Value]>, writes |values, out, depth| M::encode_items(values, out, depth);
    [] Arc<[T]>, lends Arc<[T::Value]>, writes |values, out, depth| M::encode_items(values, out, depth);
    [const N: usize] [T; N], lends [T::Value; N], writes |values, out, depth| M::encode_items(values, out, depth);
    [] VecDeque<T>, lends VecDeque<T::Value>, writes |values, out, depth| encode_each::<M, T>(values, out, depth);
    [] BTreeSet<T>, lends BTreeSet<T::Value> where [T::Value: Ord],
        writes |values, out, depth| encode_each::<M, T>(values, out, depth);
    [S] HashSet<T, S>, lends HashSet<T::Value, S> where [T::Value: Eq + Hash, S: BuildHasher + Default],
        writes if Ord |values, out, depth| encode_each::<M, T>(BTreeSet::from_iter(values), out, depth);
}

/// A collection that is built from a vector.
macro_rules! from_vec {
    ($([$($generics:tt)*] $ty:ty, $build:expr;)*) => {$(
        impl<'de, M: DecodeAs<'de, T>, $($generics)*> DecodeAs<'de, $ty> for Array<M> {
            #[inline]
            fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<$ty> {
                reader.checked(|reader| <Self as DecodeAs<'de, Vec<T>>>::decode(reader, plan), $build)
            }
        }
    )*};
}

from_vec! {
    [T] Box<[T]>, |values| Ok(values.into());
    [T] Arc<[T]>, |values| Ok(values.into());
    [T] VecDeque<T>, |values| Ok(values.into());
    [T: Ord] BTreeSet<T>, |values| Ok(BTreeSet::from_iter(values));
    [T: Eq + Hash, S: BuildHasher + Default] HashSet<T, S>, |values| Ok(HashSet::from_iter(values));
    [T, const N: usize] [T; N], |values| {
        values.try_into().map_err(|values: Vec<T>| Error::value(format_args!("{} items do not fit an array of {N}", values.len())))
    };
}
