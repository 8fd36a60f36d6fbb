//! Zigzag and base-128 arithmetic on whole words, without a branch for each byte.

/// The continuation bit of each byte of a word.
pub(super) const CONTINUE: u64 = 0x8080_8080_8080_8080;

#[inline(always)]
pub(super) fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63).cast_unsigned()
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

/// The varint at the start of `word` and its length, if it ends within those eight bytes.
#[inline(always)]
pub(super) fn from_word(word: u64) -> Option<(u64, usize)> {
    let ends = !word & CONTINUE;
    if ends == 0 {
        return None;
    }
    let value = gather(word & (ends ^ (ends - 1)) & !CONTINUE);
    Some((value, ends.trailing_zeros() as usize / 8 + 1))
}

/// The varint of `value` and its length, if that is at most eight bytes.
#[inline(always)]
pub(super) fn to_word(value: u64) -> Option<(u64, usize)> {
    if value >> 56 != 0 {
        return None;
    }
    // The top bit's position divided by 7.
    let extra = ((value | 1).ilog2() * 37) >> 8;
    Some((spread(value) | CONTINUE & ((1 << (8 * extra)) - 1), extra as usize + 1))
}
