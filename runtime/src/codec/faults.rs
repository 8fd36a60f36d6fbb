//! The errors of malformed data, built in cold code.

use std::fmt::Display;

use crate::{Error, ErrorKind};

fn bytes(count: usize) -> String {
    if count == 1 { "1 byte".to_owned() } else { format!("{count} bytes") }
}

pub(super) const EMPTY_ITEMS: &str = "items that take no bytes are limited (to 2^20 by default), \
                           and `Limits::max_empty_items` raises that limit";

#[cold]
#[inline(never)]
pub(super) fn error_at(offset: usize, kind: ErrorKind, message: impl Display) -> Error {
    Error::new(kind, message).at(offset)
}

#[cold]
pub(super) fn malformed(offset: usize, message: impl Display) -> Error {
    error_at(offset, ErrorKind::Malformed, message)
}

#[cold]
#[inline(never)]
pub(super) fn cut_short(offset: usize, needed: usize, left: usize) -> Error {
    malformed(
        offset,
        format_args!("the data is truncated: a value needs {}, with {left} left", bytes(needed)),
    )
}

#[cold]
#[inline(never)]
pub(super) fn bad_varint(offset: usize, left: usize) -> Error {
    let cause = if left < 10 {
        "the data is truncated: it ends where a number is due"
    } else {
        "a number overflows 64 bits"
    };
    malformed(offset, cause)
}

#[cold]
#[inline(never)]
pub(super) fn not_int(offset: usize, value: i64) -> Error {
    malformed(offset, format_args!("{value} is too large for an int"))
}

#[cold]
#[inline(never)]
pub(super) fn not_boolean(offset: usize, byte: u8) -> Error {
    malformed(offset, format_args!("a boolean must be 0 or 1, not {byte}"))
}

#[cold]
#[inline(never)]
pub(crate) fn not_utf8(offset: usize, bytes: &[u8]) -> Error {
    let valid = str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), str::len);
    malformed(offset + valid, "a string is not valid UTF-8")
}

#[cold]
#[inline(never)]
pub(super) fn too_many_empty(offset: usize) -> Error {
    error_at(offset, ErrorKind::Limit, EMPTY_ITEMS)
}

#[cold]
#[inline(never)]
pub(super) fn trailing_bytes(offset: usize, left: usize) -> Error {
    let hint = "which usually means a wrong schema; `Limits::allow_trailing_bytes` accepts padding";
    malformed(offset, format_args!("{} left after the datum, {hint}", bytes(left)))
}
