//! Writes records to a file, block by block.

use std::fmt;
use std::io::{self, Write};
use std::marker::PhantomData;

use super::{CODEC_KEY, Codec, MAGIC, Metadata, SCHEMA_KEY, Sync};
use crate::codec::write;
use crate::{Encode, Error, ErrorKind, Limits, Result, encode, encode_with, try_schema_of};

/// Records that take no bytes would otherwise never fill a block.
const MAX_BLOCK_RECORDS: usize = 1 << 18;

/// The settings of a [`Writer`].
#[derive(Clone, Debug)]
#[must_use]
pub struct WriterOptions {
    codec: Codec,
    block_bytes: usize,
    metadata: Metadata,
    limits: Limits,
}

impl WriterOptions {
    /// No compression, and blocks of 64 KiB.
    pub fn new() -> Self {
        Self {
            codec: Codec::Null,
            block_bytes: 64 << 10,
            metadata: Metadata::new(),
            limits: Limits::new(),
        }
    }

    /// How blocks are compressed.
    pub fn codec(self, codec: Codec) -> Self {
        Self { codec, ..self }
    }

    /// The size, before compression, at which a block is written.
    pub fn block_bytes(self, block_bytes: usize) -> Self {
        Self { block_bytes, ..self }
    }

    /// Adds an entry to the file's metadata.
    pub fn metadata(mut self, key: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// Replaces the default limits. A file written under them can be read under them.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Writes the header of a file of `T`s. `sink` needs no buffering of its own.
    pub fn open<T: Encode + ?Sized, W: Write>(self, mut sink: W) -> Result<Writer<T, W>> {
        let Self { codec, block_bytes, mut metadata, limits } = self;
        if let Some(key) = metadata.keys().find(|key| key.starts_with("avro.")) {
            return Err(Error::new(
                ErrorKind::Config,
                format_args!(
                    "the metadata key `{key}` is reserved, like all that start with `avro.`"
                ),
            ));
        }
        metadata.insert(SCHEMA_KEY.to_owned(), try_schema_of::<T>()?.json().into());
        metadata.insert(CODEC_KEY.to_owned(), codec.name().into());
        let (sync, mut header) = (fastrand::u128(..).to_le_bytes(), MAGIC.to_vec());
        encode(&metadata, &mut header)?;
        header.extend(sync);
        sink.write_all(&header)?;
        let (block_bytes, block, scratch) =
            (block_bytes.min(limits.block_bytes), Vec::new(), Vec::new());
        Ok(Writer {
            sink: Some(sink),
            codec,
            sync,
            block_bytes,
            limits,
            block,
            records: 0,
            scratch,
            source: PhantomData,
        })
    }
}

impl Default for WriterOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// Writes `T`s to a container file. End it with [`finish`](Self::finish).
///
/// # Panics
///
/// One that is dropped instead writes its last block then, and panics if that fails, since there is
/// no other way left to say that records were lost.
pub struct Writer<T: ?Sized, W: Write> {
    /// Gone once a write has failed: the file may then end in the middle of a block.
    sink: Option<W>,
    codec: Codec,
    sync: Sync,
    block_bytes: usize,
    limits: Limits,
    block: Vec<u8>,
    records: usize,
    scratch: Vec<u8>,
    source: PhantomData<fn() -> T>,
}

impl<T: Encode + ?Sized, W: Write> Writer<T, W> {
    /// Writes the header, with the default [`WriterOptions`].
    pub fn new(sink: W) -> Result<Self> {
        WriterOptions::new().open(sink)
    }

    /// Adds a record. One that cannot be encoded is left out, and the file stays sound.
    #[inline]
    pub fn append(&mut self, value: &T) -> Result<()> {
        let start = self.block.len();
        encode_with(value, &mut self.block, &self.limits)?;
        if self.block.len() >= self.block_bytes
            || self.records >= MAX_BLOCK_RECORDS
            || self.sink.is_none()
        {
            return self.end_block_with(start);
        }
        self.records += 1;
        Ok(())
    }
}

impl<T: ?Sized, W: Write> Writer<T, W> {
    /// Writes the records so far as a block, and flushes the sink.
    pub fn flush(&mut self) -> Result<()> {
        self.write_block(self.block.len())?;
        self.with_sink(|sink, _| sink.flush())
    }

    /// Writes the last block and returns the sink.
    pub fn finish(mut self) -> Result<W> {
        self.flush()?;
        self.sink.take().ok_or_else(already_failed)
    }

    /// Ends the block, whose last record begins at `start` and is not counted yet.
    #[inline(never)]
    fn end_block_with(&mut self, start: usize) -> Result<()> {
        let limit = self.limits.block_bytes;
        if self.block.len() - start > limit {
            self.block.truncate(start);
            return Err(Error::new(
                ErrorKind::Limit,
                format_args!(
                    "the record is over the limit of {limit} bytes for a block; raise it with `Limits::max_block_bytes`"
                ),
            ));
        } else if self.block.len() > limit {
            self.write_block(start)?;
        }
        self.records += 1;
        self.write_block(self.block.len())
    }

    /// Writes the counted records, which are the first `length` bytes.
    fn write_block(&mut self, length: usize) -> Result<()> {
        let written = self.with_sink(|sink, this| {
            if this.records == 0 {
                return Ok(());
            }
            let (stored, mut head) = (
                this.codec.compress(&this.block[..length], &mut this.scratch)?,
                Vec::with_capacity(32),
            );
            write::length(&mut head, this.records);
            write::length(&mut head, stored.len());
            [&head[..], stored, &this.sync].into_iter().try_for_each(|part| sink.write_all(part))
        });
        self.block.drain(..length);
        self.records = 0;
        written
    }

    fn with_sink(&mut self, write: impl FnOnce(&mut W, &mut Self) -> io::Result<()>) -> Result<()> {
        let mut sink = self.sink.take().ok_or_else(already_failed)?;
        write(&mut sink, self)?;
        self.sink = Some(sink);
        Ok(())
    }
}

fn already_failed() -> Error {
    Error::new(ErrorKind::Io, "an earlier write to this file failed, so it is incomplete")
}

impl<T: ?Sized, W: Write> Drop for Writer<T, W> {
    fn drop(&mut self) {
        if self.sink.is_some()
            && let Err(error) = self.flush()
            && !std::thread::panicking()
        {
            panic!(
                "a container file lost its last records, and `Writer::finish` was not called to report it: {error}"
            );
        }
    }
}

impl<T: ?Sized, W: Write> fmt::Debug for Writer<T, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer")
            .field("codec", &self.codec)
            .field("unwritten_records", &self.records)
            .finish_non_exhaustive()
    }
}
