//! Zigzag and base-128 arithmetic on whole words, without a branch for each byte.

use std::num::NonZero;

/// The continuation bit of each byte of a word.
pub(super) const CONTINUE: u64 = 0x8080_8080_8080_8080;

/// An int or a long.
pub(super) trait Zigzag {
    /// The unsigned number that stands for it on the wire.
    fn zigzag(self) -> u64;
}

impl Zigzag for i32 {
    #[inline(always)]
    fn zigzag(self) -> u64 {
        (self << 1 ^ self >> 31).cast_unsigned().into()
    }
}

impl Zigzag for i64 {
    #[inline(always)]
    fn zigzag(self) -> u64 {
        (self << 1 ^ self >> 63).cast_unsigned()
    }
}

#[inline(always)]
pub(super) fn unzigzag(value: u64) -> i64 {
    (value >> 1).cast_signed() ^ -(value & 1).cast_signed()
}

/// Moves each 7 of the low 56 bits of `value` into a byte of their own.
#[inline(always)]
pub(super) fn spread(value: u64) -> u64 {
    let value = value & 0x0fff_ffff | (value & 0x00ff_ffff_f000_0000) << 4;
    // Adding a multiple of the upper part shifts it, in fewer steps than masking out both parts.
    let value = value + (value & 0x0fff_c000_0fff_c000) * 3;
    value + (value & 0x3f80_3f80_3f80_3f80)
}

/// The inverse of [`spread`]. Continuation bits must be clear.
#[inline(always)]
pub(super) fn gather(word: u64) -> u64 {
    let word = word - (word >> 1 & 0x3f80_3f80_3f80_3f80);
    let word = word - (word >> 2 & 0x0fff_c000_0fff_c000) * 3;
    word & 0x0fff_ffff | word >> 32 << 28
}

/// The length from 0 to 63 that `byte` is, unless it is negative or goes on.
#[inline(always)]
pub(crate) fn short_length(byte: u8) -> Option<usize> {
    (byte & 0x81 == 0).then_some(usize::from(byte) / 2)
}

/// The length of the varint at the start of `word`, if it ends within those eight bytes.
#[inline(always)]
pub(super) fn length(word: u64) -> Option<usize> {
    Some(NonZero::new(!word & CONTINUE)?.trailing_zeros() as usize / 8 + 1)
}

/// The bytes of the varint at the start of `word`, without their continuation bits.
#[inline(always)]
fn payload(word: u64) -> u64 {
    word & (!word & CONTINUE).wrapping_sub(1) & !CONTINUE
}

/// The long at the start of `word` and its length, if it ends within those eight bytes.
#[inline(always)]
pub(super) fn long_from_word(word: u64) -> Option<(i64, usize)> {
    length(word).map(|length| (unzigzag(gather(payload(word))), length))
}

/// The same for an int, in fewer steps.
#[inline(always)]
pub(super) fn int_from_word(word: u64) -> Option<(i32, usize)> {
    let length = length(word)?;
    let (low, high @ ..16) = (payload(word) as u32, (payload(word) >> 32) as u32) else {
        return None;
    };
    let low = low - (low >> 1 & 0x3f80_3f80);
    let value = low - (low >> 16) * 0xc000 + (high << 28);
    Some(((value >> 1).cast_signed() ^ -(value & 1).cast_signed(), length))
}

/// The first eight of `bytes`. Where they run out, bytes that end no varint fill in.
#[inline(always)]
pub(super) fn padded_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes.iter().rfold(u64::MAX, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The long at the start of `bytes` and its length, unless it is cut short or overflows.
#[inline(always)]
pub(super) fn from_bytes(bytes: &[u8]) -> Option<(i64, usize)> {
    let word = padded_word(bytes);
    if let Some(found) = long_from_word(word) {
        return Some(found);
    }
    let (high, length) = match *bytes.get(8..)? {
        [ninth @ ..0x80, ..] => (ninth, 9),
        [ninth, tenth @ ..=1, ..] => (ninth & 0x7f | tenth << 7, 10),
        _ => return None,
    };
    Some((unzigzag(gather(word & !CONTINUE) | u64::from(high) << 56), length))
}

/// The varint of `value` and its length, if that is at most eight bytes.
#[inline(always)]
pub(super) fn to_word(value: u64) -> Option<(u64, usize)> {
    if value >> 56 != 0 {
        return None;
    }
    let word = spread(value);
    // Counting leading zeros is slow on x86 processors without `target-cpu`; this is not.
    let unused_bits = (word | 1).swap_bytes().trailing_zeros() & 56;
    Some((word | CONTINUE >> 8 >> unused_bits, 8 - unused_bits as usize / 8))
}
