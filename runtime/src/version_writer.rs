//! Writes a Rust type in the layout of another version of its schema.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use avro_model::plan::Direction;

use crate::codec::{Program, Reader};
use crate::datum::append_or_restore;
use crate::dynamic::Transcoder;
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
    program: Program<Box<[u8]>>,
    loss: Loss,
    limits: Limits,
    source: PhantomData<fn() -> T>,
}

thread_local! {
    /// Holds a value in its own layout on its way to the target's.
    static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// A larger scratch buffer is freed, so that one huge message does not stay with its thread.
const KEPT_SCRATCH_BYTES: usize = 1 << 20;

impl<T: Encode + ?Sized> VersionWriter<T> {
    /// Fails if no `T` can be written as `target`, or if a field would be dropped against `loss`.
    /// A loss that depends on the value is an error of the call that meets it.
    pub fn new(target: &Schema, loss: Loss) -> Result<Self> {
        let program = Program::new(try_schema_of::<T>()?, target, Direction::Write, Box::from)?;
        if loss == Loss::Refuse {
            program.plan().check_complete()?;
        }
        Ok(Self { program, loss, limits: Limits::new(), source: PhantomData })
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Appends the encoding of `value` to `buffer`. After an error, `buffer` is as it was.
    #[inline]
    pub fn encode(&self, value: &T, buffer: &mut Vec<u8>) -> Result<()> {
        if self.program.is_same() {
            return encode_with(value, buffer, &self.limits);
        }
        let mut scratch = SCRATCH.take();
        scratch.clear();
        let result = encode_with(value, &mut scratch, &self.limits)
            .and_then(|()| self.transcode(&scratch, buffer));
        if scratch.capacity() <= KEPT_SCRATCH_BYTES {
            SCRATCH.set(scratch);
        }
        result
    }

    fn transcode(&self, datum: &[u8], buffer: &mut Vec<u8>) -> Result<()> {
        append_or_restore(buffer, |out| {
            Reader::whole(datum, &self.limits, |reader| {
                Transcoder::run(&self.program, self.loss, reader, out)
            })
        })
    }
}

impl<T: ?Sized> fmt::Debug for VersionWriter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VersionWriter").field("loss", &self.loss).finish_non_exhaustive()
    }
}
