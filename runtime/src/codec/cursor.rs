//! Reads what a reader's inlined paths leave: varints that no word holds, lengths and counts from
//! 64 on, and everything invalid.

use super::faults::{EMPTY_ITEMS, bad_varint, cut_short, malformed, not_int};
use super::varint;
use crate::Result;

/// A copy of a reader's position.
pub(super) struct Cursor<'de> {
    pub(super) rest: &'de [u8],
    /// The length of the whole input.
    pub(super) total: usize,
}

impl<'de> Cursor<'de> {
    #[inline(always)]
    fn offset(&self) -> usize {
        self.total - self.rest.len()
    }

    #[inline(never)]
    pub(super) fn long(&mut self) -> Result<i64> {
        let (value, length) = varint::from_bytes(self.rest)
            .ok_or_else(|| bad_varint(self.offset(), self.rest.len()))?;
        self.rest = &self.rest[length..];
        Ok(value)
    }

    #[inline(never)]
    pub(super) fn int(&mut self) -> Result<i32> {
        let (start, value) = (self.offset(), self.long()?);
        value.try_into().map_err(|_| not_int(start, value))
    }

    #[inline(never)]
    pub(super) fn index(&mut self, count: usize, of: &&str) -> Result<usize> {
        let (start, index) = (self.offset(), self.long()?);
        let valid = usize::try_from(index).ok().filter(|&index| index < count);
        valid.ok_or_else(|| {
            malformed(start, format_args!("there is no {of} {index}, as the writer has {count}"))
        })
    }

    #[inline(never)]
    pub(super) fn bytes(&mut self) -> Result<&'de [u8]> {
        let length = self.length()?;
        let (offset, left) = (self.offset(), self.rest.len());
        self.rest.split_off(..length).ok_or_else(|| cut_short(offset, length, left))
    }

    #[inline]
    fn length(&mut self) -> Result<usize> {
        let (start, length) = (self.offset(), self.long()?);
        usize::try_from(length)
            .map_err(|_| malformed(start, format_args!("{length} is not a possible length")))
    }

    #[inline(never)]
    pub(super) fn block(&mut self, empty_items: usize) -> Result<usize> {
        let (start, count) = (self.offset(), self.long()?);
        if count < 0 {
            // A size in bytes follows. It only helps skipping, and walking the items is safer.
            self.length()?;
        }
        let (count, left) = (count.unsigned_abs(), self.rest.len());
        usize::try_from(count).ok().filter(|&count| count <= left.saturating_add(empty_items)).ok_or_else(|| {
            malformed(start, format_args!("a block announces {count} items, but only {left} bytes remain; {EMPTY_ITEMS}"))
        })
    }
}
