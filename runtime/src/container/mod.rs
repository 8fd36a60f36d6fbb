//! Avro's object container files: a schema, then blocks of records.
//!
//! ```
//! use avro_runtime::container::{Codec, Reader, WriterOptions};
//!
//! let mut writer = WriterOptions::new().codec(Codec::Zstandard).open::<i32, _>(Vec::new())?;
//! writer.append(&7)?;
//! let file = writer.finish()?;
//!
//! let values: Vec<f64> = Reader::<f64, _>::new(&file[..])?.collect::<Result<_, _>>()?;
//! assert_eq!(values, [7.0]);
//! # Ok::<(), avro_runtime::Error>(())
//! ```

mod blocks;
mod compression;
mod reader;
mod writer;

use std::collections::BTreeMap;

pub use self::compression::Codec;
pub use self::reader::{GenericReader, Reader};
pub use self::writer::{Writer, WriterOptions};

/// The metadata of a file. Keys that start with `avro.` are the format's own.
pub type Metadata = BTreeMap<String, Vec<u8>>;

/// The bytes that a container file starts with.
pub const MAGIC: [u8; 4] = *b"Obj\x01";

const SCHEMA_KEY: &str = "avro.schema";
const CODEC_KEY: &str = "avro.codec";

/// The random bytes that end the header and each block.
type Sync = [u8; 16];
