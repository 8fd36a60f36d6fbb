//! The only `unsafe` code of the runtime.
#![allow(unsafe_code)]

/// `bytes` as text, if they are UTF-8.
#[inline(always)]
pub(super) fn text(bytes: &[u8]) -> Option<&str> {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        return Some(unsafe { str::from_utf8_unchecked(bytes) });
    }
    simdutf8::basic::from_utf8(bytes).ok()
}

/// Appends the first `used` of `bytes`.
#[inline(always)]
pub(crate) fn append_prefix<const N: usize>(out: &mut Vec<u8>, bytes: [u8; N], used: usize) {
    let start = out.len();
    out.extend_from_slice(&bytes);
    out.truncate(start + used);
}
