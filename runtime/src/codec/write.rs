//! Appends Avro's primitive encodings to a buffer.

use super::raw::append_short;
pub(crate) use super::raw::{append_prefix, append_tagged};
use super::varint::{CONTINUE, Zigzag, spread, to_word};

#[inline(always)]
pub(crate) fn long(out: &mut Vec<u8>, value: i64) {
    varint(out, value.zigzag());
}

/// A length, count or index: nearly always one byte.
#[inline(always)]
pub(crate) fn length(out: &mut Vec<u8>, length: usize) {
    if length < 64 { out.push(length as u8 * 2) } else { long_length(out, length) }
}

#[inline(never)]
fn long_length(out: &mut Vec<u8>, length: usize) {
    varint(out, length as u64 * 2);
}

#[inline(never)]
pub(crate) fn bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    if !append_short(out, bytes) {
        any_bytes(out, bytes);
    }
}

#[inline(never)]
fn any_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    length(out, bytes.len());
    out.extend_from_slice(bytes);
}

#[inline(always)]
pub(super) fn varint(out: &mut Vec<u8>, value: u64) {
    match to_word(value) {
        Some((word, length)) => append_prefix(out, word.to_le_bytes(), length),
        None => widest_varint(out, value),
    }
}

/// Nine or ten bytes, as nanosecond timestamps and random IDs take.
#[inline(never)]
fn widest_varint(out: &mut Vec<u8>, value: u64) {
    // Bit 63 is both the ninth byte's continuation bit and the whole of the tenth byte.
    let tail = value >> 56 | value >> 63 << 8;
    let bytes = u128::from(spread(value) | CONTINUE) | u128::from(tail) << 64;
    append_prefix(out, bytes.to_le_bytes(), 9 + (value >> 63) as usize);
}
