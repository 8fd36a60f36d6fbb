//! Reads the header of a file, and then its records block by block.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};

use super::{CODEC_KEY, Codec, MAGIC, Metadata, SCHEMA_KEY, Sync};
use crate::codec::Reader;
use crate::{Error, ErrorKind, Limits, Result, Schema, from_slice};

fn malformed(message: impl Display) -> Error {
    Error::new(ErrorKind::Malformed, message)
}

fn too_large(what: &str, limit: usize) -> Error {
    Error::new(
        ErrorKind::Limit,
        format_args!(
            "{what} is over the limit of {limit} bytes; raise it with `Limits::max_block_bytes`"
        ),
    )
}

/// The file, and how far it has been read.
struct Input<R> {
    source: BufReader<R>,
    position: u64,
}

impl<R: Read> Input<R> {
    /// Appends `count` bytes, or all that are left. Memory grows only as they turn out to be there.
    fn append(&mut self, count: usize, out: &mut Vec<u8>) -> Result<()> {
        out.reserve(count.min(1 << 20));
        let read = self.source.by_ref().take(count as u64).read_to_end(out)?;
        self.position += read as u64;
        if read < count { Err(malformed("the file is cut short")) } else { Ok(()) }
    }

    fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(count, &mut bytes).map(|()| bytes)
    }

    fn long(&mut self) -> Result<i64> {
        let mut bytes = Vec::with_capacity(10);
        while bytes.last().is_none_or(|&byte| byte >= 0x80) && bytes.len() < 10 {
            self.append(1, &mut bytes)?;
        }
        from_slice(&bytes)
    }

    fn size(&mut self) -> Result<usize> {
        let size = self.long()?;
        size.try_into().map_err(|_| malformed(format_args!("{size} is not a possible size")))
    }

    fn metadata(&mut self, limit: usize) -> Result<Metadata> {
        /// What an entry takes in memory besides its bytes.
        const ENTRY_BYTES: usize = 32;
        let (mut metadata, mut left) = (Metadata::new(), limit);
        let mut part = |input: &mut Self| {
            let size = input.size()?;
            left = left
                .checked_sub(size.saturating_add(ENTRY_BYTES))
                .ok_or_else(|| too_large("the header", limit))?;
            input.bytes(size)
        };
        loop {
            let count = self.long()?;
            match count {
                0 => return Ok(metadata),
                ..0 => _ = self.size()?,
                _ => {}
            }
            for _ in 0..count.unsigned_abs() {
                let key = String::from_utf8(part(self)?)
                    .map_err(|_| malformed("a metadata key is not UTF-8"))?;
                metadata.insert(key, part(self)?);
            }
        }
    }
}

pub(super) struct Blocks<R> {
    pub(super) schema: Schema,
    pub(super) metadata: Metadata,
    input: Input<R>,
    codec: Codec,
    sync: Sync,
    limits: Limits,
    stored: Vec<u8>,
    block: Vec<u8>,
    /// Where the block starts in the file.
    block_start: u64,
    /// Where the next record starts in the block.
    offset: usize,
    records_left: usize,
    records_read: u64,
    /// Why the block in hand is incomplete. It is reported once its whole records are used up.
    damage: Option<Error>,
    has_ended: bool,
}

impl<R: Read> Blocks<R> {
    pub(super) fn open(source: R, limits: Limits) -> Result<Self> {
        let mut input = Input { source: BufReader::new(source), position: 0 };
        let mut header = || {
            if input.bytes(MAGIC.len())? != MAGIC {
                return Err(malformed(
                    "this is not an Avro container file: it does not start with `Obj` and the byte 1",
                ));
            }
            Ok((
                input.metadata(limits.block_bytes)?,
                from_slice::<Sync>(&input.bytes(size_of::<Sync>())?)?,
            ))
        };
        let (metadata, sync) = header().map_err(|error| error.context("the file's header"))?;
        let text =
            metadata.get(SCHEMA_KEY).ok_or_else(|| malformed("the file's header has no schema"))?;
        Ok(Self {
            schema: Schema::parse_with(&String::from_utf8_lossy(text), &[], limits.block_bytes)?,
            codec: metadata.get(CODEC_KEY).map_or(Ok(Codec::Null), |name| Codec::named(name))?,
            metadata,
            input,
            sync,
            limits,
            stored: Vec::new(),
            block: Vec::new(),
            block_start: 0,
            offset: 0,
            records_left: 0,
            records_read: 0,
            damage: None,
            has_ended: false,
        })
    }

    /// Runs `read` on the next record. The first error is the last item.
    #[inline(always)]
    pub(super) fn next<'b, T>(
        &'b mut self,
        read: impl FnOnce(&mut Reader<'b>) -> Result<T>,
    ) -> Option<Result<T>> {
        if self.records_left == 0 {
            match self.advance() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
        let mut reader = Reader::new(&self.block[self.offset..], &self.limits);
        let mut result = read(&mut reader);
        self.offset += reader.offset();
        self.records_left -= 1;
        self.records_read += 1;
        if let Err(error) = &mut result {
            (self.records_left, self.has_ended) = (0, true);
            *error = in_record(error, self.damage.take(), self.records_read, self.block_start);
        }
        Some(result)
    }

    /// Moves to the next block that has records, if there is one.
    #[inline(never)]
    fn advance(&mut self) -> Result<bool> {
        while self.records_left == 0 && !self.has_ended {
            let loaded = match self.damage.take() {
                Some(damage) => Err(damage),
                None if self.offset < self.block.len() => {
                    Err(malformed("bytes are left after its last record"))
                }
                None => self.load(),
            };
            if let Err(error) = loaded {
                (self.records_left, self.has_ended) = (0, true);
                return Err(error.context(format_args!("the block at byte {}", self.block_start)));
            }
        }
        Ok(!self.has_ended)
    }

    fn load(&mut self) -> Result<()> {
        let limit = self.limits.block_bytes;
        (self.block_start, self.offset) = (self.input.position, 0);
        if self.input.source.fill_buf()?.is_empty() {
            self.has_ended = true;
            return Ok(());
        }
        let (count, size) = (self.input.size()?, self.input.size()?);
        // Data that does not compress grows a little.
        if size > limit.saturating_add(limit / 4) {
            return Err(too_large("its size", limit));
        }
        self.stored.clear();
        match self
            .input
            .append(size, &mut self.stored)
            .and_then(|()| self.input.bytes(self.sync.len()))
        {
            Ok(sync) if sync == self.sync => {}
            Ok(_) => {
                return Err(malformed(
                    "it does not end in the file's sync marker, so the file is corrupt",
                ));
            }
            // A cut leaves the records before it as they were, unless they are compressed.
            Err(cut) if self.codec == Codec::Null => self.damage = Some(cut),
            Err(cut) => return Err(cut),
        }
        let decompressed = self.codec.decompress(&mut self.stored, &mut self.block, limit);
        if !decompressed
            .map_err(|cause| malformed(format_args!("it cannot be decompressed: {cause}")))?
        {
            return Err(too_large("its content", limit));
        } else if count > self.block.len().saturating_add(self.limits.empty_items)
            && self.damage.is_none()
        {
            return Err(malformed(format_args!(
                "it announces {count} records in {} bytes",
                self.block.len()
            )));
        }
        self.records_left = count.min(self.block.len().saturating_add(self.limits.empty_items));
        Ok(())
    }
}

#[cold]
fn in_record(error: &Error, damage: Option<Error>, record: u64, block_start: u64) -> Error {
    damage
        .unwrap_or_else(|| error.clone())
        .context(format_args!("record {record}, in the block at byte {block_start}"))
}
