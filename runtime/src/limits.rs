//! What one encoder or decoder is willing to do for one datum.

use crate::{Error, ErrorKind, Result};

/// Bounds on the work for one datum. The defaults are safe for untrusted input on a 2 MiB thread.
///
/// ```
/// use avro_runtime::{Limits, from_slice_with};
///
/// let padded = Limits::new().allow_trailing_bytes(true);
/// assert_eq!(from_slice_with::<i32>(&[0x0e, 0, 0], &padded)?, 7);
/// # Ok::<(), avro_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    depth: usize,
    stack_bytes: usize,
    pub(crate) empty_items: usize,
    pub(crate) block_bytes: usize,
    pub(crate) trailing_bytes: bool,
}

impl Limits {
    /// The default limits.
    pub const fn new() -> Self {
        Self {
            depth: 256,
            stack_bytes: 1 << 20,
            empty_items: 1 << 20,
            block_bytes: 64 << 20,
            trailing_bytes: false,
        }
    }

    /// How deep records may nest. The default is 256.
    #[must_use]
    pub const fn max_depth(self, depth: usize) -> Self {
        // `usize::MAX` is how a reader says "at no depth".
        Self { depth: depth - (depth == usize::MAX) as usize, ..self }
    }

    /// How much of the calling thread's stack nested values may take. The default is 1 MiB; raise
    /// it only for a thread whose stack is larger than 2 MiB.
    #[must_use]
    pub const fn max_stack_bytes(self, stack_bytes: usize) -> Self {
        Self { stack_bytes, ..self }
    }

    /// How many items that take no bytes (nulls, empty records) a datum may hold, since its length
    /// does not bound them. The default is 2^20. An item counts once more for each 64 bytes of
    /// memory that its Rust type takes.
    #[must_use]
    pub const fn max_empty_items(self, empty_items: usize) -> Self {
        Self { empty_items, ..self }
    }

    /// How large the header of a container file, or one of its blocks once decompressed, may be.
    /// The default is 64 MiB.
    #[must_use]
    pub const fn max_block_bytes(self, block_bytes: usize) -> Self {
        Self { block_bytes, ..self }
    }

    /// Whether bytes may follow the datum. By default they are an error, since they usually mean
    /// that the wrong schema was used.
    #[must_use]
    pub const fn allow_trailing_bytes(self, trailing_bytes: bool) -> Self {
        Self { trailing_bytes, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// How much further values may nest.
#[derive(Clone, Copy, Debug)]
pub struct Depth {
    pub(crate) records_left: usize,
    /// The lowest address that the stack, which grows downwards, may reach.
    stack_floor: usize,
}

impl Depth {
    #[inline(always)]
    pub(crate) fn new(limits: &Limits) -> Self {
        Self {
            records_left: limits.depth,
            stack_floor: stack_position().saturating_sub(limits.stack_bytes),
        }
    }

    /// The depth inside one more record.
    #[inline(always)]
    pub(crate) fn enter_record(self) -> Result<Self> {
        let records_left = self.records_left.checked_sub(1).ok_or_else(too_deep)?;
        self.check_stack()?;
        Ok(Self { records_left, ..self })
    }

    #[inline(always)]
    pub(crate) fn check_stack(self) -> Result<()> {
        if stack_position() < self.stack_floor { Err(too_much_stack()) } else { Ok(()) }
    }
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

#[cold]
#[inline(never)]
fn too_deep() -> Error {
    let message =
        "records nest deeper than the limit (256 by default); raise it with `Limits::max_depth`";
    Error::new(ErrorKind::Limit, message)
}

#[cold]
#[inline(never)]
fn too_much_stack() -> Error {
    let message = "nested values need more stack than the limit (1 MiB by default); \
                   on a thread with a larger stack, raise it with `Limits::max_stack_bytes`";
    Error::new(ErrorKind::Limit, message)
}
