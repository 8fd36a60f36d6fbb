//! The records of a file, one at a time.

use std::fmt;
use std::io::Read;

use super::Metadata;
use super::blocks::Blocks;
use crate::dynamic::json::ToJson;
use crate::dynamic::walk::{Build, build};
use crate::{AvroType, DecodeOwned, Lend, Limits, Resolver, Result, Schema};

/// Reads the records of a file into `T`, whatever version of its schema the file has.
///
/// It holds one block at a time. A cut or corrupt file gives the records before the damage and then
/// one error; of a compressed block, that is all of its records or none. A file cut exactly between
/// two blocks cannot be told from a complete one.
pub struct Reader<T, R> {
    blocks: Blocks<R>,
    resolver: Resolver<T>,
}

impl<T: AvroType, R: Read> Reader<T, R> {
    /// Reads the header. `source` needs no buffering of its own.
    pub fn new(source: R) -> Result<Self> {
        Self::with_limits(source, Limits::new())
    }

    /// The same under other limits.
    pub fn with_limits(source: R, limits: Limits) -> Result<Self> {
        let blocks = Blocks::open(source, limits)?;
        Ok(Self { resolver: Resolver::new(&blocks.schema)?, blocks })
    }

    /// The schema that the file was written with.
    pub fn schema(&self) -> &Schema {
        &self.blocks.schema
    }

    /// The file's metadata.
    pub fn metadata(&self) -> &Metadata {
        &self.blocks.metadata
    }

    /// The next record, which borrows from the block if `T` is a borrowing type. For other types,
    /// the reader is also an iterator.
    #[inline]
    pub fn read<'b>(&'b mut self) -> Option<Result<T::Value>>
    where
        T: Lend<'b>,
    {
        self.blocks.next(|reader| self.resolver.read(reader))
    }

    /// Reads the next record over `value`, whose allocations are reused. It is `false` at the end.
    #[inline]
    pub fn read_into(&mut self, value: &mut T) -> Result<bool>
    where
        T: DecodeOwned,
    {
        self.blocks
            .next(|reader| self.resolver.read_into(value, reader))
            .transpose()
            .map(|read| read.is_some())
    }
}

impl<T: DecodeOwned, R: Read> Iterator for Reader<T, R> {
    type Item = Result<T>;

    #[inline]
    fn next(&mut self) -> Option<Result<T>> {
        self.read()
    }
}

impl<T, R> fmt::Debug for Reader<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("schema", &self.blocks.schema).finish_non_exhaustive()
    }
}

/// Reads the records of any file by its own schema, and treats damage as [`Reader`] does.
pub struct GenericReader<R> {
    blocks: Blocks<R>,
    schema: Schema,
}

impl<R: Read> GenericReader<R> {
    /// Reads the header.
    pub fn new(source: R, limits: Limits) -> Result<Self> {
        Blocks::open(source, limits).map(|blocks| Self { schema: blocks.schema.clone(), blocks })
    }

    /// The schema that the file was written with.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The file's metadata.
    pub fn metadata(&self) -> &Metadata {
        &self.blocks.metadata
    }

    /// The next record as JSON, in the form of [`to_json`](crate::to_json).
    pub fn read_json(&mut self) -> Option<Result<String>> {
        self.read::<ToJson<true>>()
    }

    /// The next record as apache-avro's generic value.
    #[cfg(feature = "apache-avro")]
    pub fn read_value(&mut self) -> Option<Result<apache_avro::types::Value>> {
        self.read::<crate::generic::ToValue>()
    }

    fn read<B: Build>(&mut self) -> Option<Result<B::Output>> {
        self.blocks.next(|reader| build::<B>(self.schema.graph(), self.schema.root(), reader))
    }
}

impl<R> fmt::Debug for GenericReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GenericReader").field("schema", &self.schema).finish_non_exhaustive()
    }
}
