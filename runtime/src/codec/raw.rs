//! The only `unsafe` code of the runtime: text that was checked once, and writes into a buffer's
//! spare capacity.
//!
//! Most strings are short, and their lengths vary from message to message. `memcpy` and a loop over
//! words both branch on the length, and mispredicting that costs more than all the rest of a field.
//! So a string of 4 to 63 bytes is handled as eight overlapping pieces, without any branch.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ptr::copy_nonoverlapping;
use std::str::from_boxed_utf8_unchecked;

/// The longest string whose length takes one byte.
const LONGEST: usize = 63;

const ZEROS: &[u8; 16] = &[0; 16];

/// A string of 4 to [`LONGEST`] bytes.
#[derive(Clone, Copy)]
struct Short<'b>(&'b [u8]);

impl<'b> Short<'b> {
    #[inline(always)]
    fn new(bytes: &'b [u8]) -> Option<Self> {
        (4..=LONGEST).contains(&bytes.len()).then_some(Self(bytes))
    }

    #[inline(always)]
    fn ascii(bytes: &'b [u8]) -> Option<Self> {
        let short = Self::new(bytes)?;
        short.is_ascii().then_some(short)
    }

    /// The offsets of four pieces of 4 bytes. Each lies within the string, and between them they
    /// cover one of up to 16 bytes.
    #[inline(always)]
    fn narrow(self) -> [usize; 4] {
        let (second, last) = (self.0.len() >> 3 << 2, self.0.len() - 4);
        [0, second, last - second, last]
    }

    /// The start and the offsets of four pieces of 16 bytes. They lie within a string of at least
    /// that length and cover it; for a shorter one, each is the same 16 zeros.
    #[inline(always)]
    fn wide(self) -> (*const u8, [usize; 4]) {
        let (second, last) = (self.0.len() >> 5 << 4, self.0.len().max(16) - 16);
        (
            select_unpredictable(self.0.len() >= 16, self.0.as_ptr(), ZEROS.as_ptr()),
            [0, second, last - second, last],
        )
    }

    #[inline(always)]
    fn is_ascii(self) -> bool {
        let ((start, [a, b, c, d]), (wide_start, [e, f, g, h])) =
            ((self.0.as_ptr(), self.narrow()), self.wide());
        // SAFETY: Each piece lies within the string or the zeros.
        let (narrow, [e, f, g, h]) = unsafe {
            let narrow = |at| start.add(at).cast::<u32>().read_unaligned();
            let wide = |at| wide_start.add(at).cast::<[u8; 16]>().read();
            (narrow(a) | narrow(b) | narrow(c) | narrow(d), [wide(e), wide(f), wide(g), wide(h)])
        };
        // Counting compiles to one vector instruction, which stopping at the first does not.
        let mut count = 0;
        for at in 0..16 {
            count += u8::from((e[at] | f[at] | g[at] | h[at]).is_ascii());
        }
        (narrow & 0x8080_8080 == 0) & (count == 16)
    }

    /// Copies the string to the start of `target`, and returns its length.
    #[inline(always)]
    fn copy_to(self, target: &mut [MaybeUninit<u8>]) -> usize {
        let (source, room) = (self.0.as_ptr(), target.len());
        assert!(room >= self.0.len());
        let target = target.as_mut_ptr().cast::<u8>();
        let (mut unused, (wide_source, wide)) = (MaybeUninit::<[u8; 16]>::uninit(), self.wide());
        let wide_target = select_unpredictable(room >= 16, target, unused.as_mut_ptr().cast());
        // SAFETY: Each piece lies within the string, and so within `target`, which is as long and is
        // borrowed exclusively; or else it goes from the zeros to 16 bytes of `target` or `unused`.
        unsafe {
            for at in wide {
                copy_nonoverlapping(wide_source.add(at), wide_target.add(at), 16);
            }
            for at in self.narrow() {
                copy_nonoverlapping(source.add(at), target.add(at), 4);
            }
        }
        self.0.len()
    }

    /// Appends the string to a vector that has room for it.
    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        let length = out.len() + self.copy_to(out.spare_capacity_mut());
        // SAFETY: `copy_to` has initialized that many more bytes.
        unsafe { out.set_len(length) }
    }
}

/// `bytes` as text, if they are short and ASCII.
#[inline(always)]
pub(super) fn short_ascii(bytes: &[u8]) -> Option<&str> {
    // SAFETY: ASCII is UTF-8.
    Short::ascii(bytes).map(|_| unsafe { str::from_utf8_unchecked(bytes) })
}

/// `bytes` as text, if they are UTF-8.
#[inline(always)]
pub(super) fn text(bytes: &[u8]) -> Option<&str> {
    // SAFETY: They were just found to be UTF-8.
    is_utf8(bytes).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

#[inline(never)]
fn is_utf8(bytes: &[u8]) -> bool {
    Short::ascii(bytes).is_some() || is_other_utf8(bytes)
}

#[inline(never)]
fn is_other_utf8(bytes: &[u8]) -> bool {
    if bytes.len() < 4 {
        return bytes.is_ascii() || str::from_utf8(bytes).is_ok();
    }
    // simdutf8 falls back to a loop over bytes below one block, so shorter text is padded to one.
    let mut block = [0; LONGEST + 1];
    let padded = block.get_mut(..bytes.len()).map(|start| start.copy_from_slice(bytes));
    simdutf8::basic::from_utf8(if padded.is_some() { &block } else { bytes }).is_ok()
}

/// A copy of `bytes`, if they are UTF-8. Unlike a `String`, a box is returned in registers.
#[inline(never)]
pub(crate) fn boxed_text(bytes: &[u8]) -> Option<Box<str>> {
    let Some(short) = Short::new(bytes) else { return any_boxed_text(bytes) };
    // With the allocation first, the copy and the check share their loads.
    let mut copy = Box::new_uninit_slice(bytes.len());
    let is_ascii = short.is_ascii();
    short.copy_to(&mut copy);
    // SAFETY: `copy_to` has initialized all of it, with bytes that were just found to be UTF-8.
    (is_ascii || is_other_utf8(bytes))
        .then(|| unsafe { from_boxed_utf8_unchecked(copy.assume_init()) })
}

#[inline(never)]
fn any_boxed_text(bytes: &[u8]) -> Option<Box<str>> {
    text(bytes).map(Box::from)
}

/// Makes `string` equal to `bytes` if they are UTF-8, in the allocation that it has if they fit.
#[inline(never)]
pub(super) fn overwrite(string: &mut String, bytes: &[u8]) -> Option<()> {
    string.clear();
    match Short::ascii(bytes) {
        Some(short) if string.capacity() >= bytes.len() => {
            // SAFETY: The empty vector comes to hold only ASCII.
            short.append_to(unsafe { string.as_mut_vec() })
        }
        _ => string.push_str(text(bytes)?),
    }
    Some(())
}

/// Appends `bytes` with their length before them, if they are short and there is room.
#[inline(always)]
pub(super) fn append_short(out: &mut Vec<u8>, bytes: &[u8]) -> bool {
    let (start, Some(short)) = (out.len(), Short::new(bytes)) else { return false };
    let Some([length, content @ ..]) =
        out.spare_capacity_mut().first_chunk_mut::<{ 1 + LONGEST }>()
    else {
        return false;
    };
    length.write(2 * bytes.len() as u8);
    let end = start + 1 + short.copy_to(content);
    // SAFETY: The length and the content have been initialized.
    unsafe { out.set_len(end) };
    true
}

/// Appends the first `used` of `bytes`, with one store of a fixed size.
#[inline(always)]
pub(crate) fn append_prefix<const N: usize>(out: &mut Vec<u8>, bytes: [u8; N], used: usize) {
    out.reserve(N);
    let start = out.len();
    // SAFETY: There is room for `N` bytes, and the new length takes in no more than those written.
    unsafe {
        out.as_mut_ptr().add(start).cast::<[u8; N]>().write(bytes);
        out.set_len(start + used.min(N));
    }
}

/// Appends `tag` and the first `used` bytes of `word`, with two stores.
#[inline(always)]
pub(crate) fn append_tagged(out: &mut Vec<u8>, tag: u8, word: u64, used: usize) {
    out.reserve(9);
    let start = out.len();
    // SAFETY: There is room for 9 bytes, and the new length takes in no more than those written.
    unsafe {
        let target = out.as_mut_ptr().add(start);
        target.write(tag);
        target.add(1).cast::<[u8; 8]>().write(word.to_le_bytes());
        out.set_len(start + 1 + used.min(8));
    }
}

/// Appends the words that `to_word` makes of `values`, until it gives none, and counts them.
#[inline(always)]
pub(super) fn append_words<T>(
    out: &mut Vec<u8>,
    values: &[T],
    to_word: impl Fn(&T) -> Option<(u64, usize)>,
) -> usize {
    out.reserve(values.len().saturating_mul(8));
    let (start, mut end, mut count) = (out.as_mut_ptr(), out.len(), 0);
    for (word, used) in values.iter().map_while(to_word) {
        // SAFETY: There is room for 8 bytes of each value, and none has taken more.
        unsafe { start.add(end).cast::<[u8; 8]>().write(word.to_le_bytes()) };
        (end, count) = (end + used.min(8), count + 1);
    }
    // SAFETY: The new length takes in no more than the bytes written.
    unsafe { out.set_len(end) };
    count
}

/// Appends the bytes of each of `values`.
#[inline(always)]
pub(super) fn append_each<T, const N: usize>(
    out: &mut Vec<u8>,
    values: &[T],
    to_bytes: impl Fn(&T) -> [u8; N],
) {
    out.reserve(values.len().saturating_mul(N));
    let (targets, _) = out.spare_capacity_mut().as_chunks_mut::<N>();
    for (target, value) in targets[..values.len()].iter_mut().zip(values) {
        *target = to_bytes(value).map(MaybeUninit::new);
    }
    // SAFETY: `N` bytes of each value have been initialized.
    unsafe { out.set_len(out.len() + N * values.len()) };
}
