//! A cursor over one datum that checks every length against the input and keeps the limits.

use std::fmt::Display;
use std::hint::select_unpredictable;

use super::skip::Extents;
use super::varint::{CONTINUE, from_word, gather, unzigzag};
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

/// A place in the datum, or in a default.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position<'de> {
    input: &'de [u8],
    offset: usize,
}

impl<'de> Position<'de> {
    #[inline(always)]
    pub(super) fn start_of(input: &'de [u8]) -> Self {
        Self { input, offset: 0 }
    }

    #[inline(always)]
    pub(super) fn at(self, offset: usize) -> Self {
        Self { offset, ..self }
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

    #[inline(always)]
    pub(super) fn position(&self) -> Position<'de> {
        Position { input: self.input, offset: self.offset() }
    }

    #[inline(always)]
    pub(super) fn go_to(&mut self, Position { input, offset }: Position<'de>) {
        (self.input, self.rest) = (input, &input[offset..]);
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'de [u8] {
        self.rest
    }

    #[inline(always)]
    pub(crate) fn offset(&self) -> usize {
        self.input.len() - self.rest.len()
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

    #[inline(always)]
    pub(super) fn varint(&mut self) -> Result<u64> {
        if let Some(word) = self.rest.first_chunk()
            && let Some((value, length)) = from_word(u64::from_le_bytes(*word))
        {
            self.rest = &self.rest[length..];
            return Ok(value);
        }
        let (value, length) = unusual_varint(self.input, self.rest.len());
        if length == 0 {
            return Err(bad_varint(self.offset(), self.rest.len()));
        }
        self.rest = &self.rest[length..];
        Ok(value)
    }

    #[inline(always)]
    pub(crate) fn long(&mut self) -> Result<i64> {
        self.varint().map(unzigzag)
    }

    #[inline(always)]
    pub(crate) fn int(&mut self) -> Result<i32> {
        let (left, value) = (self.rest.len(), self.varint()?);
        if value > u32::MAX.into() {
            return Err(not_int(self.input.len() - left, unzigzag(value)));
        }
        Ok(unzigzag(value) as i32)
    }

    /// Takes a number from 0 to 63, which is one even byte, if one below `bound` is next.
    #[inline(always)]
    fn small(&mut self, bound: usize) -> Option<usize> {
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
        let mut cursor = Cursor { input: self.input, left: self.rest.len() };
        let value = read(&mut cursor)?;
        self.seek(cursor.offset());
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

    #[inline(always)]
    pub(crate) fn bytes(&mut self) -> Result<&'de [u8]> {
        let length = match self.small(64) {
            Some(length) => length,
            None => {
                let is_unprefixed = self.is_unprefixed;
                self.out_of_line(|cursor| cursor.content_length(is_unprefixed))?
            }
        };
        self.take(length)
    }

    #[inline(always)]
    fn text_inlined(&mut self) -> Result<&'de str> {
        let bytes = self.bytes()?;
        raw::text(bytes).ok_or_else(|| not_utf8(self.offset() - bytes.len(), bytes))
    }

    #[inline(never)]
    pub(crate) fn text(&mut self) -> Result<&'de str> {
        self.text_inlined()
    }

    #[inline(never)]
    pub(super) fn string(&mut self) -> Result<String> {
        let text = self.text_inlined()?;
        Ok(raw::to_string(text))
    }

    #[inline(never)]
    pub(super) fn text_into(&mut self, string: &mut String) -> Result<()> {
        raw::overwrite(string, self.text_inlined()?);
        Ok(())
    }

    /// Reads a union of null, at `null_at`, and a scalar that `parse` finds at the start of a word.
    /// It does not branch on which of the two is there. `None` leaves it to the general path.
    #[inline(always)]
    pub(super) fn optional_word<T>(
        &mut self,
        null_at: usize,
        parse: impl FnOnce(u64) -> Option<(T, usize)>,
    ) -> Option<Option<T>> {
        let [index, word @ ..] = *self.rest.first_chunk::<9>()?;
        let is_some = usize::from(index) != 2 * null_at;
        let (value, length) =
            parse(u64::from_le_bytes(word) & select_unpredictable(is_some, u64::MAX, 0))
                .filter(|_| index & !2 == 0)?;
        self.rest = &self.rest[1 + select_unpredictable(is_some, length.min(8), 0)..];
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

/// The position of a [`Reader`], for the numbers that do not fit one byte.
struct Cursor<'de> {
    input: &'de [u8],
    left: usize,
}

impl Cursor<'_> {
    #[inline(always)]
    fn offset(&self) -> usize {
        self.input.len() - self.left
    }

    #[inline(always)]
    fn long(&mut self) -> Result<i64> {
        let (value, length) = unusual_varint(self.input, self.left);
        if length == 0 {
            return Err(bad_varint(self.offset(), self.left));
        }
        self.left -= length;
        Ok(unzigzag(value))
    }

    #[inline(never)]
    fn index(&mut self, count: usize, of: &&str) -> Result<usize> {
        let (start, index) = (self.offset(), self.long()?);
        let valid = usize::try_from(index).ok().filter(|&index| index < count);
        valid.ok_or_else(|| {
            malformed(start, format_args!("there is no {of} {index}, as the writer has {count}"))
        })
    }

    #[inline(never)]
    fn content_length(&mut self, is_unprefixed: bool) -> Result<usize> {
        if is_unprefixed {
            self.left = self.input.len();
            return Ok(self.left);
        }
        self.length()
    }

    #[inline]
    fn length(&mut self) -> Result<usize> {
        let (start, length) = (self.offset(), self.long()?);
        usize::try_from(length)
            .map_err(|_| malformed(start, format_args!("{length} is not a possible length")))
    }

    #[inline(never)]
    fn block(&mut self, empty_items: usize) -> Result<usize> {
        let (start, count) = (self.offset(), self.long()?);
        if count < 0 {
            // A size in bytes follows. It only helps skipping, and walking the items is safer.
            self.length()?;
        }
        let (count, left) = (count.unsigned_abs(), self.left);
        usize::try_from(count).ok().filter(|&count| count <= left.saturating_add(empty_items)).ok_or_else(|| {
            malformed(start, format_args!("a block announces {count} items, but only {left} bytes remain; {EMPTY_ITEMS}"))
        })
    }
}

/// A varint in the last `left` bytes of `input`, and its length; 0 if there is none. Handles what
/// one load cannot: the last seven bytes of the input, and varints of nine or ten bytes.
#[inline(never)]
fn unusual_varint(input: &[u8], left: usize) -> (u64, usize) {
    let rest = &input[input.len() - left..];
    let word = match (rest.first_chunk(), input.last_chunk()) {
        _ if left == 0 => return (0, 0),
        (Some(word), _) => u64::from_le_bytes(*word),
        (None, Some(word)) => u64::from_le_bytes(*word) >> (64 - 8 * left),
        (None, None) => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    match (from_word(word), rest.get(8..)) {
        (Some((value, length)), _) if length <= left => (value, length),
        (None, Some(&[ninth @ ..0x80, ..])) => {
            (gather(word & !CONTINUE) | u64::from(ninth) << 56, 9)
        }
        (None, Some(&[ninth, tenth @ ..=1, ..])) => {
            (gather(word & !CONTINUE) | u64::from(ninth & 0x7f) << 56 | u64::from(tenth) << 63, 10)
        }
        _ => (0, 0),
    }
}

const EMPTY_ITEMS: &str = "items that take no bytes are limited (to 2^20 by default), \
                           and `Limits::max_empty_items` raises that limit";

#[cold]
#[inline(never)]
fn error_at(offset: usize, kind: ErrorKind, message: impl Display) -> Error {
    Error::new(kind, message).at(offset)
}

#[cold]
fn malformed(offset: usize, message: impl Display) -> Error {
    error_at(offset, ErrorKind::Malformed, message)
}

#[cold]
#[inline(never)]
fn cut_short(offset: usize, needed: usize, left: usize) -> Error {
    malformed(
        offset,
        format_args!("the data is truncated: a value needs {needed} bytes, but {left} remain"),
    )
}

#[cold]
#[inline(never)]
fn bad_varint(offset: usize, left: usize) -> Error {
    let cause = if left < 10 {
        "the data is truncated: it ends where a number is due"
    } else {
        "a number overflows 64 bits"
    };
    malformed(offset, cause)
}

#[cold]
#[inline(never)]
fn not_int(offset: usize, value: i64) -> Error {
    malformed(offset, format_args!("{value} is too large for an int"))
}

#[cold]
#[inline(never)]
fn not_boolean(offset: usize, byte: u8) -> Error {
    malformed(offset, format_args!("a boolean must be 0 or 1, not {byte}"))
}

#[cold]
#[inline(never)]
fn not_utf8(offset: usize, bytes: &[u8]) -> Error {
    let valid = str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), str::len);
    malformed(offset + valid, "a string is not valid UTF-8")
}

#[cold]
#[inline(never)]
fn too_many_empty(offset: usize) -> Error {
    error_at(offset, ErrorKind::Limit, EMPTY_ITEMS)
}

#[cold]
#[inline(never)]
fn trailing_bytes(offset: usize, left: usize) -> Error {
    let hint = "which usually means a wrong schema; `Limits::allow_trailing_bytes` accepts padding";
    malformed(offset, format_args!("{left} bytes are left after the datum, {hint}"))
}
