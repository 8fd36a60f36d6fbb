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

use super::varint::CONTINUE;

/// The longest string whose length takes one byte.
const LONGEST: usize = 63;

static ZEROS: [u8; 16] = [0; 16];

/// A string of 4 to [`LONGEST`] bytes.
#[derive(Clone, Copy)]
struct Short<'b>(&'b [u8]);

impl<'b> Short<'b> {
    #[inline(always)]
    fn new(bytes: &'b [u8]) -> Option<Self> {
        (4..=LONGEST).contains(&bytes.len()).then_some(Self(bytes))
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
        let (second, last) = (self.0.len() >> 5 << 4, self.0.len().saturating_sub(16));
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
        let (narrow, wide) = unsafe {
            let narrow = |at| start.add(at).cast::<u32>().read_unaligned();
            let wide = |at| wide_start.add(at).cast::<u128>().read_unaligned();
            (narrow(a) | narrow(b) | narrow(c) | narrow(d), wide(e) | wide(f) | wide(g) | wide(h))
        };
        (u64::from(narrow) | wide as u64 | (wide >> 64) as u64) & CONTINUE == 0
    }

    /// Copies the string to the start of `target`, and returns its length.
    #[inline(always)]
    fn copy_to(self, target: &mut [MaybeUninit<u8>]) -> usize {
        let (source, target) = (self.0.as_ptr(), target[..self.0.len()].as_mut_ptr().cast::<u8>());
        let (mut unused, (wide_source, wide)) = (MaybeUninit::<[u8; 16]>::uninit(), self.wide());
        let wide_target =
            select_unpredictable(self.0.len() >= 16, target, unused.as_mut_ptr().cast());
        // SAFETY: Each piece lies within the string, and so within `target`, which is as long and is
        // borrowed exclusively; or else it goes from the zeros to `unused`.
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

/// `bytes` as text, if they are UTF-8.
#[inline(always)]
pub(super) fn text(bytes: &[u8]) -> Option<&str> {
    let is_utf8 = Short::new(bytes).is_some_and(Short::is_ascii) || is_utf8(bytes);
    // SAFETY: They were just found to be ASCII, or UTF-8.
    is_utf8.then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

#[inline(never)]
fn is_utf8(bytes: &[u8]) -> bool {
    if bytes.len() < 4 {
        return bytes.is_ascii() || str::from_utf8(bytes).is_ok();
    }
    // simdutf8 falls back to a loop over bytes below one block, so shorter text is padded to one.
    let mut block = [0; LONGEST + 1];
    let padded = block.get_mut(..bytes.len()).map(|start| start.copy_from_slice(bytes));
    simdutf8::basic::from_utf8(if padded.is_some() { &block } else { bytes }).is_ok()
}

/// A copy of `text`.
#[inline(always)]
pub(super) fn to_string(text: &str) -> String {
    let Some(short) = Short::new(text.as_bytes()) else { return text.to_owned() };
    let mut bytes = Vec::with_capacity(text.len());
    short.append_to(&mut bytes);
    // SAFETY: They are the bytes of a `str`.
    unsafe { String::from_utf8_unchecked(bytes) }
}

/// Makes `string` equal to `text`, in the allocation that it has if that is large enough.
#[inline(always)]
pub(super) fn overwrite(string: &mut String, text: &str) {
    string.clear();
    match Short::new(text.as_bytes()).filter(|_| string.capacity() >= text.len()) {
        // SAFETY: The empty vector comes to hold exactly the bytes of a `str`.
        Some(short) => short.append_to(unsafe { string.as_mut_vec() }),
        None => string.push_str(text),
    }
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
