//! A cursor over one datum that checks every length against the input and keeps the limits.

use std::fmt::Display;
use std::hint::{cold_path, select_unpredictable};

use super::cursor::Cursor;
use super::faults::{cut_short, error_at, not_boolean, not_utf8, too_many_empty, trailing_bytes};
use super::skip::Extents;
use super::varint::{int_from_word, long_from_word, short_length};
use super::{Depth, Wire, raw};
use crate::{Error, ErrorKind, Limits, Result, Type};

/// What a message holds after its frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body<'de> {
    pub(crate) bytes: &'de [u8],
    /// Confluent's formats leave out the length of a top-level `bytes` value.
    pub(crate) is_unprefixed: bool,
}

impl<'de> Body<'de> {
    #[inline(always)]
    pub(crate) fn datum(bytes: &'de [u8]) -> Self {
        Self { bytes, is_unprefixed: false }
    }
}

/// Reads Avro's primitive encodings.
#[derive(Debug)]
pub struct Reader<'de> {
    /// The unread end of `input`.
    rest: &'de [u8],
    input: &'de [u8],
    pub(crate) depth: Depth,
    pub(super) empty_items_left: usize,
    pub(super) extents: Option<Box<Extents>>,
    /// The input is the content of one `bytes` value, without its length.
    is_unprefixed: bool,
    /// The depth at which the end of a record must be the end of the input.
    final_depth: usize,
}

impl<'de> Reader<'de> {
    #[inline(always)]
    pub(crate) fn new(input: &'de [u8], limits: &Limits) -> Self {
        Self {
            rest: input,
            input,
            depth: Depth::new(limits),
            empty_items_left: limits.empty_items,
            extents: None,
            is_unprefixed: false,
            final_depth: usize::MAX,
        }
    }

    /// Runs `read` over `input`, all of which it must consume unless the limits allow padding.
    #[inline(always)]
    pub(crate) fn whole<T>(
        input: &'de [u8],
        limits: &Limits,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        Self::whole_body(Body::datum(input), limits, read)
    }

    /// [`whole`](Self::whole) for the body of a message.
    #[inline(always)]
    pub(crate) fn whole_body<T>(
        body: Body<'de>,
        limits: &Limits,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut reader = Self::new(body.bytes, limits);
        if body.is_unprefixed {
            // With nothing left, looking for the length takes the slow path, which knows what to do.
            (reader.rest, reader.is_unprefixed) = (&[], true);
        }
        let mut result = read(&mut reader);
        if !reader.rest.is_empty() && !limits.trailing_bytes && result.is_ok() {
            result = Err(trailing_bytes(reader.offset(), reader.rest.len()));
        }
        result
    }

    /// [`whole_body`](Self::whole_body) for the type `M`. A record checks for itself that nothing
    /// follows it, so that nothing here looks at the result, and it is built where the caller wants it.
    #[inline(always)]
    pub(crate) fn whole_value<M: Wire, T>(
        body: Body<'de>,
        limits: &Limits,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if !const { matches!(M::TYPE, Type::Record(_)) } {
            return Self::whole_body(body, limits, read);
        }
        let mut reader = Self::new(body.bytes, limits);
        if !limits.trailing_bytes {
            reader.final_depth = reader.depth.records_left;
        }
        read(&mut reader)
    }

    /// A reader of one of the reader's own defaults, at this one's depth.
    #[inline(always)]
    pub(super) fn over(&self, default: &'de [u8]) -> Self {
        Self {
            depth: self.depth,
            empty_items_left: self.empty_items_left,
            ..Self::new(default, &Limits::new())
        }
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'de [u8] {
        self.rest
    }

    #[inline(always)]
    pub(crate) fn offset(&self) -> usize {
        self.input.len() - self.rest.len()
    }

    /// Runs `read`, and goes back to where it started if it gives nothing.
    #[inline(always)]
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (start, value) = (self.rest, read(self));
        if value.is_none() {
            self.rest = start;
        }
        value
    }

    /// Runs `call`, which is out of line and moves forward. Setting the position again afterwards
    /// lets the compiler keep it in registers on the paths that do without the call.
    #[inline(always)]
    pub(super) fn detour<T>(&mut self, call: impl FnOnce(&mut Self) -> T) -> T {
        let (start, result) = (self.rest, call(self));
        self.rest = &start[start.len() - self.rest.len()..];
        result
    }

    /// Moves to an offset that [`offset`](Self::offset) gave.
    #[inline(always)]
    pub(crate) fn seek(&mut self, offset: usize) {
        self.rest = &self.input[offset..];
    }

    /// An error at the current offset.
    #[inline(always)]
    pub(crate) fn error(&self, kind: ErrorKind, message: impl Display) -> Error {
        error_at(self.offset(), kind, message)
    }

    /// Places an error about the value that started at `start`, which was the [`rest`](Self::rest).
    #[inline(always)]
    pub(crate) fn placed<T>(&self, start: &[u8], result: Result<T>) -> Result<T> {
        result.map_err(|error| error.at(self.input.len() - start.len()))
    }

    /// Reads with `read` and converts with `check`, whose error is placed at the value's start.
    #[inline(always)]
    pub(crate) fn checked<W, T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<W>,
        check: impl FnOnce(W) -> Result<T>,
    ) -> Result<T> {
        let (start, read) = (self.rest, read(self)?);
        self.placed(start, check(read))
    }

    /// Moves past `count` bytes, if there are so many.
    #[inline(always)]
    pub(crate) fn advance(&mut self, count: usize) -> bool {
        self.rest.split_off(..count).is_some()
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize) -> Result<&'de [u8]> {
        let Some((taken, rest)) = self.rest.split_at_checked(count) else {
            return Err(cut_short(self.offset(), count, self.rest.len()));
        };
        self.rest = rest;
        Ok(taken)
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<&'de [u8; N]> {
        let Some((taken, rest)) = self.rest.split_first_chunk() else {
            return Err(cut_short(self.offset(), N, self.rest.len()));
        };
        self.rest = rest;
        Ok(taken)
    }

    #[inline(always)]
    pub(crate) fn boolean(&mut self) -> Result<bool> {
        let &[byte] = self.array()?;
        if byte > 1 { Err(not_boolean(self.offset() - 1, byte)) } else { Ok(byte == 1) }
    }

    /// The first eight bytes of `rest`, an end of the input. Where it is shorter, others fill in.
    #[inline(always)]
    fn word_at(&self, rest: &[u8]) -> Option<u64> {
        if let Some(word) = rest.first_chunk() {
            return Some(u64::from_le_bytes(*word));
        }
        cold_path();
        let last = u64::from_le_bytes(*self.input.last_chunk()?);
        Some(last.wrapping_shr(64 - 8 * rest.len() as u32))
    }

    /// Takes the scalar that `parse` finds at the start of a word. `None` leaves it to a general path.
    #[inline(always)]
    pub(super) fn word<T>(&mut self, parse: impl FnOnce(u64) -> Option<(T, usize)>) -> Option<T> {
        let (value, length) = parse(self.word_at(self.rest)?)?;
        self.advance(length).then_some(value)
    }

    /// [`word`](Self::word) with a function. Passed as a closure, that would go through a shim,
    /// which the compiler stops inlining late in a record.
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "it is what carries the attribute")]
    pub(super) fn scalar<T>(&mut self, parse: fn(u64) -> Option<(T, usize)>) -> Option<T> {
        self.word(
            #[inline(always)]
            |word| parse(word),
        )
    }

    #[inline(always)]
    pub(crate) fn long(&mut self) -> Result<i64> {
        match self.scalar(long_from_word) {
            Some(value) => Ok(value),
            None => self.out_of_line(Cursor::long),
        }
    }

    #[inline(always)]
    pub(crate) fn int(&mut self) -> Result<i32> {
        match self.scalar(int_from_word) {
            Some(value) => Ok(value),
            None => self.out_of_line(Cursor::int),
        }
    }

    /// Takes a number from 0 to 63, which is one even byte, if one below `bound` is next.
    #[inline(always)]
    pub(super) fn small(&mut self, bound: usize) -> Option<usize> {
        let (byte, rest) = self.rest.split_first()?;
        // The sign bit rotates to the top, so one comparison also rules out negative numbers.
        let value = usize::from(byte.rotate_right(1));
        (value < bound.min(64)).then(|| {
            self.rest = rest;
            value
        })
    }

    /// Runs an out-of-line `read` on a copy, so that the cursor itself can stay in registers.
    #[inline(always)]
    fn out_of_line<T>(&mut self, read: impl FnOnce(&mut Cursor<'de>) -> Result<T>) -> Result<T> {
        cold_path();
        let mut cursor = Cursor { rest: self.rest, total: self.input.len() };
        let value = read(&mut cursor)?;
        self.rest = &self.rest[self.rest.len() - cursor.rest.len()..];
        Ok(value)
    }

    /// The position of one of `count` branches or symbols.
    #[inline(always)]
    pub(crate) fn index(&mut self, count: usize, of: &'static &'static str) -> Result<usize> {
        match self.small(count) {
            Some(index) => Ok(index),
            None => self.out_of_line(|cursor| cursor.index(count, of)),
        }
    }

    #[inline(always)]
    pub(crate) fn branch(&mut self, count: usize) -> Result<usize> {
        self.index(count, &"union branch")
    }

    #[inline(always)]
    pub(crate) fn symbol(&mut self, count: usize) -> Result<usize> {
        self.index(count, &"enum symbol")
    }

    /// Takes bytes whose length is one byte, if they are next.
    #[inline(always)]
    pub(super) fn short_bytes(&mut self) -> Option<&'de [u8]> {
        let (&length, rest) = self.rest.split_first()?;
        let bytes;
        (bytes, self.rest) = rest.split_at_checked(short_length(length)?)?;
        Some(bytes)
    }

    #[inline(always)]
    pub(crate) fn bytes(&mut self) -> Result<&'de [u8]> {
        if let Some(bytes) = self.short_bytes() {
            return Ok(bytes);
        }
        if self.is_unprefixed {
            return Ok(self.input);
        }
        self.out_of_line(Cursor::bytes)
    }

    /// Reads a string with `convert`, which refuses bytes that are not UTF-8.
    #[inline(always)]
    pub(super) fn utf8<T>(&mut self, convert: impl FnOnce(&'de [u8]) -> Option<T>) -> Result<T> {
        let bytes = self.bytes()?;
        convert(bytes).ok_or_else(|| not_utf8(self.offset() - bytes.len(), bytes))
    }

    #[inline(always)]
    pub(crate) fn text(&mut self) -> Result<&'de str> {
        self.utf8(raw::text)
    }

    /// Reads a union of null, at `null_at`, and a scalar that `parse` finds at the start of a word.
    /// It does not branch on which of the two is there. `None` leaves it to the general path.
    #[inline(always)]
    pub(super) fn optional_word<T>(
        &mut self,
        null_at: usize,
        parse: impl FnOnce(u64) -> Option<(T, usize)>,
    ) -> Option<Option<T>> {
        let (&index, rest) = self.rest.split_first()?;
        let (word, is_some) = (self.word_at(rest)?, usize::from(index) != 2 * null_at);
        // What follows a null nearly always passes for a wide number. For all else, zero stands in.
        let is_kept = is_some || size_of::<T>() > 1;
        let (value, length) = parse(word & select_unpredictable(is_kept, u64::MAX, 0))?;
        if index & !2 != 0 {
            return None;
        }
        self.rest = rest.get(select_unpredictable(is_some, length, 0)..)?;
        Some(select_unpredictable(is_some, Some(value), None))
    }

    /// The number of items in the next block of an array or a map; none at its end.
    #[inline(always)]
    pub(crate) fn block(&mut self) -> Result<Option<usize>> {
        let empty_items = self.empty_items_left;
        let count = match self.small(64) {
            Some(count) => count,
            None => self.out_of_line(|cursor| cursor.block(empty_items))?,
        };
        Ok((count > 0).then_some(count))
    }

    /// Counts an item of an array against the limit, if it took no bytes after `start`.
    #[inline(always)]
    pub(crate) fn end_item<T>(&mut self, start: &[u8]) -> Result<()> {
        if self.rest.len() == start.len() {
            self.count_empty(1 + size_of::<T>() / 64)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(crate) fn count_empty(&mut self, items: usize) -> Result<()> {
        let offset = self.offset();
        self.empty_items_left =
            self.empty_items_left.checked_sub(items).ok_or_else(|| too_many_empty(offset))?;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn enter_record(&mut self) -> Result<()> {
        self.depth.records_left =
            self.depth.enter_record().map_err(|error| error.at(self.offset()))?.records_left;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn leave_record(&mut self) -> Result<()> {
        self.depth.records_left += 1;
        if self.depth.records_left == self.final_depth && !self.rest.is_empty() {
            return Err(trailing_bytes(self.offset(), self.rest.len()));
        }
        Ok(())
    }

    /// For walks that follow a schema, whose arrays and maps can nest deeply between records.
    #[inline(always)]
    pub(crate) fn check_stack(&self) -> Result<()> {
        self.depth.check_stack().map_err(|error| error.at(self.offset()))
    }
}
