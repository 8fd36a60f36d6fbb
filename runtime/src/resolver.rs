//! Reads data of one writer's schema straight into a Rust type.

use std::fmt;
use std::marker::PhantomData;

use crate::codec::{Body, DecodeAs, Plan, Program, Reader, Same, decode_hot};
use crate::{AvroType, Decode, Lend, Limits, Result, Schema, try_schema_of};

/// Decodes data that was written with another version of `T`'s schema.
///
/// Build one for each writer's schema and keep it: the work of comparing schemas is done here.
///
/// ```
/// use avro_runtime::{Resolver, Schema};
///
/// let resolver = Resolver::<Option<f64>>::new(&Schema::parse(r#""int""#)?)?;
/// assert_eq!(resolver.decode(&[0x0e])?, Some(7.0));
/// # Ok::<(), avro_runtime::Error>(())
/// ```
pub struct Resolver<T> {
    program: Program<&'static [u8]>,
    limits: Limits,
    target: PhantomData<fn() -> T>,
}

impl<T: AvroType> Resolver<T> {
    /// Fails if no datum of `writer` could be read. Where only some could not, such as those that
    /// hold a symbol unknown to `T`, they fail when they are met; [`Schema::can_read`] lists them.
    pub fn new(writer: &Schema) -> Result<Self> {
        Ok(Self {
            program: Program::reading(writer, try_schema_of::<T>()?)?,
            limits: Limits::new(),
            target: PhantomData,
        })
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Forgets the type, whose lifetimes would keep the resolver out of a cache. Its holder must
    /// only decode that type with it.
    #[cfg(feature = "registry")]
    pub(crate) fn erased(self) -> Resolver<()> {
        Resolver { program: self.program, limits: self.limits, target: PhantomData }
    }

    /// The writer's schema.
    pub fn writer(&self) -> &Schema {
        self.program.writer()
    }

    /// Decodes one datum. The result is a `T`, which borrows from `bytes` if `T` is a borrowing type.
    #[inline]
    pub fn decode<'de>(&self, bytes: &'de [u8]) -> Result<T::Value>
    where
        T: Lend<'de>,
    {
        self.decode_body(Body::datum(bytes))
    }

    /// Decodes over an existing value, as [`decode_into`](crate::decode_into) does.
    #[inline]
    pub fn decode_into<'de>(&self, bytes: &'de [u8], value: &mut T::Value) -> Result<()>
    where
        T: Lend<'de>,
    {
        self.decode_body_into(Body::datum(bytes), value)
    }

    #[inline]
    pub(crate) fn decode_body<'de, V: Decode<'de>>(&self, body: Body<'de>) -> Result<V> {
        // With a reader of its own, the inlined decoder keeps its position in registers.
        match self.program.root() {
            Some(plan) => Reader::whole_value::<V::Codec, V>(
                body,
                &self.limits,
                #[inline(always)]
                |reader| plan.read::<V::Codec, V>(reader),
            ),
            None => Reader::whole_value::<V::Codec, V>(
                body,
                &self.limits,
                #[inline(always)]
                |reader| decode_hot::<V::Codec, V>(reader),
            ),
        }
    }

    #[inline]
    pub(crate) fn decode_body_into<'de, V: Decode<'de>>(
        &self,
        body: Body<'de>,
        value: &mut V,
    ) -> Result<()> {
        Reader::whole_body(body, &self.limits, |reader| self.read_into(value, reader))
    }

    #[cfg(feature = "container")]
    #[inline(always)]
    pub(crate) fn read<'de, V: Decode<'de>>(&self, reader: &mut Reader<'de>) -> Result<V> {
        match self.program.root() {
            Some(plan) => plan.read::<V::Codec, V>(reader),
            None => decode_hot::<V::Codec, V>(reader),
        }
    }

    #[inline(always)]
    pub(crate) fn read_into<'de, V: Decode<'de>>(
        &self,
        value: &mut V,
        reader: &mut Reader<'de>,
    ) -> Result<()> {
        match self.program.root() {
            Some(plan) => plan.read_into::<V::Codec, V>(value, reader),
            None => V::Codec::decode_into(value, reader, Same),
        }
    }
}

impl<T> fmt::Debug for Resolver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").field("writer", self.program.writer()).finish_non_exhaustive()
    }
}
