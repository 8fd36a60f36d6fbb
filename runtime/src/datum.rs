//! Bare data: one value under its own schema, with no frame.

use crate::codec::{Body, DecodeAs, Depth, Reader, Same, decode_hot, encode_hot};
use crate::{Decode, Encode, Limits, Result};

/// What a new buffer starts with. Most messages fit, and so cost one allocation.
pub(crate) const FIRST_CAPACITY: usize = 512;

/// Encodes `value` into a new buffer.
///
/// ```
/// assert_eq!(avro_runtime::to_vec("Budi")?, b"\x08Budi");
/// # Ok::<(), avro_runtime::Error>(())
/// ```
#[inline]
pub fn to_vec<T: Encode + ?Sized>(value: &T) -> Result<Vec<u8>> {
    let mut buffer = Vec::with_capacity(FIRST_CAPACITY);
    encode(value, &mut buffer)?;
    Ok(buffer)
}

/// Appends the encoding of `value` to `buffer`. After an error, `buffer` is as it was.
#[inline]
pub fn encode<T: Encode + ?Sized>(value: &T, buffer: &mut Vec<u8>) -> Result<()> {
    encode_with(value, buffer, &Limits::new())
}

/// [`encode`] under other limits.
#[inline]
pub fn encode_with<T: Encode + ?Sized>(
    value: &T,
    buffer: &mut Vec<u8>,
    limits: &Limits,
) -> Result<()> {
    append_or_restore(buffer, |buffer| encode_hot::<T::Codec, T>(value, buffer, Depth::new(limits)))
}

/// Runs `append`, and takes back what it appended if it fails.
#[inline(always)]
pub(crate) fn append_or_restore(
    buffer: &mut Vec<u8>,
    append: impl FnOnce(&mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let start = buffer.len();
    append(buffer).inspect_err(|_| buffer.truncate(start))
}

/// Decodes a datum that was written with `T`'s own schema. For any other, use a
/// [`Resolver`](crate::Resolver).
///
/// ```
/// let name: &str = avro_runtime::from_slice(b"\x08Budi")?;
/// assert_eq!(name, "Budi");
/// # Ok::<(), avro_runtime::Error>(())
/// ```
#[inline]
pub fn from_slice<'de, T: Decode<'de>>(bytes: &'de [u8]) -> Result<T> {
    from_slice_with(bytes, &Limits::new())
}

/// [`from_slice`] under other limits.
#[inline]
pub fn from_slice_with<'de, T: Decode<'de>>(bytes: &'de [u8], limits: &Limits) -> Result<T> {
    Reader::whole_value::<T::Codec, T>(
        Body::datum(bytes),
        limits,
        #[inline(always)]
        |reader| decode_hot::<T::Codec, T>(reader),
    )
}

/// Decodes over an existing value and reuses its allocations. Nothing of the old value remains;
/// after an error, `value` is a valid mix of old and new that should not be used.
#[inline]
pub fn decode_into<'de, T: Decode<'de>>(bytes: &'de [u8], value: &mut T) -> Result<()> {
    Reader::whole(bytes, &Limits::new(), |reader| T::Codec::decode_into(value, reader, Same))
}
