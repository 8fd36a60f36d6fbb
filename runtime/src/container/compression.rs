//! The codecs that blocks are compressed with.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;

use crate::{Error, ErrorKind, Result};

/// How the blocks of a file are compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Codec {
    /// Not at all.
    #[default]
    Null,
    /// Deflate, which every Avro library reads.
    Deflate,
    /// Snappy, with a checksum.
    Snappy,
    /// Zstandard, with a checksum.
    Zstandard,
}

impl Codec {
    /// The name in a file's metadata.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Deflate => "deflate",
            Self::Snappy => "snappy",
            Self::Zstandard => "zstandard",
        }
    }

    pub(super) fn named(name: &[u8]) -> Result<Self> {
        let all = [Self::Null, Self::Deflate, Self::Snappy, Self::Zstandard];
        all.into_iter().find(|codec| codec.name().as_bytes() == name).ok_or_else(|| {
            let (name, known) =
                (name[..name.len().min(40)].escape_ascii(), all.map(Self::name).join(", "));
            Error::new(
                ErrorKind::Malformed,
                format_args!("the file's codec is `{name}`, and only these can be read: {known}"),
            )
        })
    }

    /// The stored form of `block`: itself, or what is put into `scratch`.
    pub(super) fn compress<'b>(
        self,
        block: &'b [u8],
        scratch: &'b mut Vec<u8>,
    ) -> io::Result<&'b [u8]> {
        scratch.clear();
        match self {
            Self::Null => return Ok(block),
            Self::Deflate => {
                let mut encoder = DeflateEncoder::new(&mut *scratch, Compression::default());
                encoder.write_all(block)?;
                encoder.finish()?;
            }
            Self::Snappy => {
                scratch.resize(snap::raw::max_compress_len(block.len()), 0);
                let length = snap::raw::Encoder::new().compress(block, scratch)?;
                scratch.truncate(length);
                scratch.extend(crc32fast::hash(block).to_be_bytes());
            }
            Self::Zstandard => {
                let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
                compressor.include_checksum(true)?;
                scratch.reserve(zstd::zstd_safe::compress_bound(block.len()));
                compressor.compress_to_buffer(block, scratch)?;
            }
        }
        Ok(scratch)
    }

    /// Fills `block` from `stored`, which it may use up. It stops, with `false`, beyond `limit` bytes.
    pub(super) fn decompress(
        self,
        stored: &mut Vec<u8>,
        block: &mut Vec<u8>,
        limit: usize,
    ) -> io::Result<bool> {
        block.clear();
        let bound = (limit as u64).saturating_add(1);
        match self {
            Self::Null => std::mem::swap(stored, block),
            Self::Deflate => _ = DeflateDecoder::new(&stored[..]).take(bound).read_to_end(block)?,
            Self::Zstandard => {
                _ = zstd::Decoder::with_buffer(&stored[..])?.take(bound).read_to_end(block)?
            }
            Self::Snappy => {
                let (data, checksum) = stored
                    .split_last_chunk()
                    .ok_or_else(|| io::Error::other("it has no checksum"))?;
                match snap::raw::decompress_len(data)? {
                    length if length > limit => return Ok(false),
                    // Snappy's best ratio is about 21 to 1.
                    length if length / 32 > data.len() => {
                        return Err(io::Error::other("its length is impossible"));
                    }
                    length => block.resize(length, 0),
                }
                snap::raw::Decoder::new().decompress(data, block)?;
                if crc32fast::hash(block).to_be_bytes() != *checksum {
                    return Err(io::Error::other("its checksum is wrong"));
                }
            }
        }
        Ok(block.len() <= limit)
    }
}
