//! Unions: `Option` for null, and an enum for several other branches.

use std::hint::select_unpredictable;
use std::marker::PhantomData;

use super::named::described_by_parameter;
use super::plan::wrong_step;
use super::{
    DecodeAs, Definitions, Depth, EncodeAs, Json, Null, Plan, Reader, Same, Wire, decode_hot, write,
};
use crate::{AvroType, Lend, Result, Type};

/// In a union of more, inlining every small record would make it slow to compile.
const INLINED_BRANCHES: usize = 4;

/// A union of `M`, or of its branches if it is a union, with null at position `AT`.
#[derive(Debug)]
pub struct Nullable<const AT: usize, M>(PhantomData<M>);

impl<const AT: usize, M: Wire> Wire for Nullable<AT, M> {
    const TYPE: Type = Type::Nullable { null_at: AT, other: &M::TYPE };

    fn describe(definitions: &mut Definitions) -> Json {
        let mut branches = match M::describe(definitions) {
            Json::Array(branches) => branches,
            single => vec![single],
        };
        branches.insert(AT, "null".into());
        Json::Array(branches)
    }
}

impl<const AT: usize, M: EncodeAs<T>, T> EncodeAs<Option<T>> for Nullable<AT, M> {
    const OWN: Option<&'static Type> = M::OWN;
    const IS_NULLABLE: bool = true;

    #[inline(always)]
    fn encode(value: &Option<T>, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        // Refuses `Option<Option<T>>` also where the derive cannot see it, as in a type parameter.
        const {
            assert!(
                !M::IS_NULLABLE,
                "a union cannot have null twice, so `Option` cannot hold a type that may be null"
            )
        };
        if M::IS_WORD
            && let Some((word, length)) = M::to_word(value.as_ref())
        {
            let index = 2 * u8::from(value.is_some() == (AT == 0));
            write::append_tagged(
                out,
                index,
                word,
                select_unpredictable(value.is_some(), length, 0),
            );
            return Ok(());
        }
        match value {
            Some(value) => M::encode_branch(value, AT, out, depth),
            None => {
                write::length(out, AT);
                Ok(())
            }
        }
    }
}

impl<const AT: usize, M> Nullable<AT, M> {
    /// Whether a field is null is often unpredictable, so small scalars are read without asking.
    #[inline(always)]
    fn scalar<'de, T, P: Plan>(reader: &mut Reader<'de>, _: P) -> Option<Option<T>>
    where
        M: DecodeAs<'de, T>,
    {
        if const { M::IS_WORD && !P::IS_EVOLVED } {
            reader.optional_word(
                AT,
                #[inline(always)]
                |word| M::from_word(word),
            )
        } else {
            None
        }
    }

    /// The position among the branches of `M` of the next value, and its plan; none for null.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn choose<P: Plan>(
        others: usize,
        reader: &mut Reader<'_>,
        plan: P,
    ) -> Result<Option<(usize, P)>> {
        let (branch, plan) = plan.branch(others + 1, reader)?;
        if branch == AT {
            return if P::IS_EVOLVED {
                plan.read::<Null, ()>(reader).map(|()| None)
            } else {
                Ok(None)
            };
        }
        Ok(Some((branch - usize::from(branch > AT), plan)))
    }
}

impl<'de, const AT: usize, M: DecodeAs<'de, T>, T> DecodeAs<'de, Option<T>> for Nullable<AT, M> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<Option<T>> {
        if let Some(value) = Self::scalar(reader, plan) {
            return Ok(value);
        }
        match Self::choose(M::BRANCHES, reader, plan)? {
            Some((branch, plan)) => M::decode_branch(branch, reader, plan).map(Some),
            None => Ok(None),
        }
    }

    #[inline(always)]
    fn decode_usual(reader: &mut Reader<'de>) -> Option<Option<T>> {
        if M::IS_WORD {
            return Self::scalar(reader, Same);
        }
        match reader.small(M::BRANCHES + 1)? {
            branch if branch == AT => Some(None),
            _ => M::decode_usual(reader).map(Some),
        }
    }

    #[inline(always)]
    fn from_default(encoded: &[u8]) -> Option<Option<T>> {
        matches!(encoded, &[index] if usize::from(index) == 2 * AT).then_some(None)
    }

    #[inline(always)]
    fn decode_into(value: &mut Option<T>, reader: &mut Reader<'de>, plan: impl Plan) -> Result<()> {
        if let Some(new) = Self::scalar(reader, plan) {
            *value = new;
            return Ok(());
        }
        match (Self::choose(M::BRANCHES, reader, plan)?, &mut *value) {
            (Some((branch, plan)), Some(value)) => {
                M::decode_branch_into(value, branch, reader, plan)?
            }
            (Some((branch, plan)), None) => *value = Some(M::decode_branch(branch, reader, plan)?),
            (None, _) => *value = None,
        }
        Ok(())
    }
}

impl<T: AvroType> AvroType for Option<T> {
    type Codec = Nullable<0, T::Codec>;
}

impl<'de, T: Lend<'de>> Lend<'de> for Option<T> {
    type Value = Option<T::Value>;
}

/// The union whose branches are the variants of the enum `U`.
#[derive(Debug)]
pub struct Union<U>(PhantomData<U>);

/// Writes the variants of `T` as the branches of `Self`.
pub trait EncodeUnion<T> {
    /// Hands the variant's position and value to `branch`.
    fn encode(value: &T, branch: BranchWriter, out: &mut Vec<u8>) -> Result<()>;
}

/// Reads the variants of `T` from the branches of `Self`.
pub trait DecodeUnion<'de, T> {
    /// Reads the variant at position `branch`.
    fn decode(branch: usize, reader: &mut Reader<'de>, plan: impl Plan) -> Result<T>;

    /// The same over `value`, whose allocations are reused if it is that variant already.
    fn decode_into(
        value: &mut T,
        branch: usize,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()>;
}

/// Writes one branch of a union, leaving room in the numbering for null.
#[derive(Clone, Copy, Debug)]
pub struct BranchWriter {
    null_at: usize,
    depth: Depth,
}

impl BranchWriter {
    /// Appends the index and the value.
    #[inline(always)]
    pub fn write<M: EncodeAs<T>, T>(
        self,
        position: usize,
        value: &T,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        write::length(out, position + usize::from(position >= self.null_at));
        M::encode(value, out, self.depth)
    }
}

/// Reads the value of a variant of the union `U`. As a function of its own, it keeps an unoptimised
/// build from reserving stack for every variant at once.
#[inline]
pub fn read_variant<'de, U: Wire, M: DecodeAs<'de, T>, T, V, P: Plan>(
    variant: impl FnOnce(T) -> V,
    reader: &mut Reader<'de>,
    plan: P,
) -> Result<V> {
    if const { !P::IS_EVOLVED && U::TYPE.branches().len() <= INLINED_BRANCHES } {
        decode_hot::<M, T>(reader).map(variant)
    } else {
        plan.read::<M, T>(reader).map(variant)
    }
}

/// The last arm of a generated `match` on a branch, which was checked against their number.
#[inline(always)]
pub fn no_such_branch() -> ! {
    wrong_step()
}

described_by_parameter!(Union);

impl<U: Wire + EncodeUnion<T>, T> EncodeAs<T> for Union<U> {
    const IS_NULLABLE: bool = U::TYPE.is_nullable();

    #[inline(always)]
    fn encode(value: &T, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        Self::encode_branch(value, usize::MAX, out, depth)
    }

    #[inline(always)]
    fn encode_branch(value: &T, null_at: usize, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        U::encode(value, BranchWriter { null_at, depth }, out)
    }
}

impl<'de, U: Wire + DecodeUnion<'de, T>, T> DecodeAs<'de, T> for Union<U> {
    const BRANCHES: usize = U::TYPE.branches().len();

    #[inline(always)]
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        let (branch, plan) = plan.branch(Self::BRANCHES, reader)?;
        U::decode(branch, reader, plan)
    }

    #[inline(always)]
    fn decode_into(value: &mut T, reader: &mut Reader<'de>, plan: impl Plan) -> Result<()> {
        let (branch, plan) = plan.branch(Self::BRANCHES, reader)?;
        U::decode_into(value, branch, reader, plan)
    }

    #[inline(always)]
    fn decode_branch(branch: usize, reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        U::decode(branch, reader, plan)
    }

    #[inline(always)]
    fn decode_branch_into(
        value: &mut T,
        branch: usize,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()> {
        U::decode_into(value, branch, reader, plan)
    }
}
