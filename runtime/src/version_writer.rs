//! Writes a Rust type in the layout of another version of its schema.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use crate::datum::append_or_restore;
use crate::dynamic::Transcoding;
use crate::{Encode, Limits, Result, Schema, encode_with, try_schema_of};

/// Whether writing in another version may lose information.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Loss {
    /// Any loss is an error.
    #[default]
    Refuse,
    /// Fields that the target lacks are dropped, symbols that it lacks become its enum's default,
    /// and integers round to the nearest floating-point number.
    Allow,
}

/// Encodes a `T` under a given schema, such as a registry's latest or a pinned version.
///
/// Fields that only the target has take the target's defaults.
pub struct VersionWriter<T: ?Sized> {
    transcoding: Option<Transcoding>,
    limits: Limits,
    source: PhantomData<fn() -> T>,
}

impl<T: Encode + ?Sized> VersionWriter<T> {
    /// Fails if no `T` can be written as `target`, or if a field would be dropped against `loss`.
    /// A loss that depends on the value is an error of the call that meets it.
    pub fn new(target: &Schema, loss: Loss) -> Result<Self> {
        let transcoding = Transcoding::new(try_schema_of::<T>()?, target, loss)?;
        Ok(Self { transcoding, limits: Limits::new(), source: PhantomData })
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Appends the encoding of `value` to `buffer`. After an error, `buffer` is as it was.
    #[inline]
    pub fn encode(&self, value: &T, buffer: &mut Vec<u8>) -> Result<()> {
        let Some(transcoding) = &self.transcoding else {
            return encode_with(value, buffer, &self.limits);
        };
        with_scratch(|datum| {
            encode_with(value, datum, &self.limits)?;
            append_or_restore(buffer, |out| transcoding.run(datum, &self.limits, out))
        })
    }
}

impl<T: ?Sized> fmt::Debug for VersionWriter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VersionWriter")
            .field("is_same_layout", &self.transcoding.is_none())
            .finish_non_exhaustive()
    }
}

/// Lends an empty buffer that this thread reuses, for a value on its way to another layout.
#[inline]
pub(crate) fn with_scratch<T>(use_buffer: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    /// A larger buffer is freed, so that one huge message does not stay with its thread.
    const KEPT_BYTES: usize = 1 << 20;
    thread_local!(static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

    let mut scratch = SCRATCH.take();
    scratch.clear();
    let result = use_buffer(&mut scratch);
    if scratch.capacity() <= KEPT_BYTES {
        SCRATCH.set(scratch);
    }
    result
}
