//! What generated code calls. It is not public API, and changes together with the generator.
//!
//! Each Avro type has a marker, such as `Array<Nullable<1, Long>>`, that implements [`EncodeAs`]
//! and [`DecodeAs`] for every Rust type that can hold it. A record is its own marker.

mod adapter;
pub(crate) mod array;
mod bytes;
mod check;
mod cursor;
mod faults;
mod long_record;
mod map;
mod named;
pub(crate) mod number;
pub(crate) mod plan;
mod raw;
mod reader;
mod record;
mod resolution;
mod skip;
mod union;
mod varint;
pub(crate) mod write;

#[cfg(feature = "derive")]
pub use avro_derive::import_schemas;
pub use avro_model::Json;
pub use core::option::Option::{self, None, Some};
pub use core::result::Result::{Err, Ok};

pub use self::adapter::{Own, With, Wrapped, Wrapper};
pub use self::array::Array;
pub use self::bytes::{Bytes, Fixed, Str};
pub use self::check::{Choice, Choose, ChooseOwn, Fallback, Invalid, Probe};
pub use self::long_record::{AnyPlan, DecodeLong, LongReader, LongWriter};
pub use self::map::{Map, TextKey};
#[cfg(feature = "serde")]
pub use self::named::serde_fixed;
pub use self::named::{Enum, NamedFixed, Symbols, unknown_symbol};
pub use self::number::{Boolean, Double, Float, Int, Long, Null};
pub(crate) use self::plan::Program;
pub use self::plan::{Plan, Same};
pub(crate) use self::reader::Body;
pub use self::reader::Reader;
pub use self::record::{RecordReader, RecordWriter, default_value, encode_shared, is_small};
pub(crate) use self::record::{decode_hot, encode_hot};
pub use self::resolution::marks;
pub use self::union::{
    BranchWriter, DecodeUnion, EncodeUnion, Nullable, Union, no_such_branch, read_variant,
};
#[cfg(feature = "decimal")]
pub(crate) use self::varint::short_length;
#[cfg(feature = "kafka")]
pub(crate) use self::{faults::not_utf8, raw::boxed_text};
pub use crate::limits::Depth;
#[cfg(feature = "decimal")]
pub use crate::logical::decimal::SelfScaled;
pub use crate::logical::time::{
    Date, Duration, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, TimeMicros,
    TimeMillis, TimestampMicros, TimestampMillis, TimestampNanos,
};
pub use crate::logical::unscaled::Scaled;
#[cfg(feature = "uuid")]
pub use crate::logical::uuid::{FixedUuid, TextUuid};
pub use crate::schema::{
    Definition, Definitions, FieldDefinition, NameBuffer, has_distinct_name, is_distinct_branch,
};
pub use crate::{
    AvroRecord, AvroType, Decode, Encode, Field, Lend, Logical, Result, Type, TypeName, Unit,
};

/// Where encoders append.
pub type Buffer = Vec<u8>;

/// The marker of an Avro type.
pub trait Wire {
    /// The type, as far as it is known at compile time.
    const TYPE: Type;

    /// The JSON that refers to the type. Named types add their definition to `definitions`.
    fn describe(definitions: &mut Definitions) -> Json;
}

/// Writes a `T` as the Avro type that `Self` stands for.
#[diagnostic::on_unimplemented(message = "`{T}` cannot be written as the Avro type `{Self}`")]
pub trait EncodeAs<T: ?Sized> {
    /// The type that an [`Own`] marker inside this one turned out to stand for.
    const OWN: Option<&'static Type> = None;

    /// Whether null is one of the type's values.
    const IS_NULLABLE: bool = false;

    /// Whether it has [`to_word`](Self::to_word), which is not called otherwise.
    const IS_WORD: bool = false;

    /// Whether `T` is a record that [`is_small`].
    const IS_SMALL: bool = false;

    /// Appends `value`.
    fn encode(value: &T, out: &mut Vec<u8>, depth: Depth) -> Result<()>;

    /// [`encode`](Self::encode) with a short record's code inlined.
    #[inline(always)]
    fn encode_inlined(value: &T, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        Self::encode(value, out, depth)
    }

    /// Appends `value` with its index in a union that also has null, at `null_at`.
    #[inline(always)]
    fn encode_branch(value: &T, null_at: usize, out: &mut Vec<u8>, depth: Depth) -> Result<()> {
        write::length(out, usize::from(null_at == 0));
        Self::encode(value, out, depth)
    }

    /// For a scalar of at most eight bytes: those of `value`, or any if there is none, and how many
    /// they are. It lets an optional one be written without a branch on whether it is there.
    #[inline(always)]
    fn to_word(_value: Option<&T>) -> Option<(u64, usize)> {
        None
    }

    /// Appends the items of an array.
    #[inline(always)]
    fn encode_items(values: &[T], out: &mut Vec<u8>, depth: Depth) -> Result<()>
    where
        T: Sized,
    {
        array::encode_each::<Self, T>(values, out, depth)
    }
}

/// Reads a `T` from the Avro type that `Self` stands for.
///
/// `plan` is either [`Same`], for which the compiler removes all resolution, or the step for this
/// type with the writer's union already taken off. [`Plan::read`] does that for the parts of a type.
#[diagnostic::on_unimplemented(message = "`{T}` cannot be read from the Avro type `{Self}`")]
pub trait DecodeAs<'de, T> {
    /// How many branches the type adds to a union that also has null.
    const BRANCHES: usize = 1;

    /// Whether it has [`from_word`](Self::from_word), which is not called otherwise.
    const IS_WORD: bool = false;

    /// Reads a value.
    fn decode(reader: &mut Reader<'de>, plan: impl Plan) -> Result<T>;

    /// [`decode`](Self::decode) with a short record's code inlined.
    #[inline(always)]
    fn decode_inlined(reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        Self::decode(reader, plan)
    }

    /// Reads over `value`, reusing its allocations.
    #[inline(always)]
    fn decode_into(value: &mut T, reader: &mut Reader<'de>, plan: impl Plan) -> Result<()> {
        *value = Self::decode(reader, plan)?;
        Ok(())
    }

    /// Reads a value of a union that also has null. `branch` counts the other branches.
    #[inline(always)]
    fn decode_branch(_branch: usize, reader: &mut Reader<'de>, plan: impl Plan) -> Result<T> {
        plan.read::<Self, T>(reader)
    }

    /// [`decode_branch`](Self::decode_branch) over `value`.
    #[inline(always)]
    fn decode_branch_into(
        value: &mut T,
        _branch: usize,
        reader: &mut Reader<'de>,
        plan: impl Plan,
    ) -> Result<()> {
        plan.read_into::<Self, T>(value, reader)
    }

    /// For a scalar of at most eight bytes: the valid one at the start of `word`, and its length.
    #[inline(always)]
    fn from_word(_word: u64) -> Option<(T, usize)> {
        None
    }

    /// Reads a value in the type's own layout, if that takes no call. Otherwise it may leave
    /// `reader` anywhere.
    #[inline(always)]
    fn decode_usual(reader: &mut Reader<'de>) -> Option<T> {
        if Self::IS_WORD { reader.scalar(Self::from_word) } else { None }
    }

    /// The value of an `encoded` default, if that takes no reading. Most are null.
    #[inline(always)]
    fn from_default(_encoded: &[u8]) -> Option<T> {
        None
    }

    /// Whether the next bytes are known to be the map key `key`. It may move `reader` either way.
    #[inline(always)]
    fn is_next(_key: &T, _reader: &mut Reader<'de>) -> bool {
        false
    }

    /// Appends the `count` items of a block of an array, which is in the reader's own layout.
    #[inline(always)]
    fn decode_items(values: &mut Vec<T>, count: usize, reader: &mut Reader<'de>) -> Result<()> {
        array::push_each(
            values,
            count,
            reader,
            #[inline(always)]
            |reader| decode_hot::<Self, T>(reader),
        )
    }
}
