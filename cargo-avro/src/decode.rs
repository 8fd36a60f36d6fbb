//! `cargo avro decode`.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use avro_runtime::container::{GenericReader, MAGIC};
use avro_runtime::wire::{ContentId, GlobalId, Placement, Role, SchemaId, WireFormat};
use avro_runtime::{GenericDeserializer, Limits, Schema, SerdeConfig, to_json, to_vec};

use crate::Outcome;
use crate::connection::Connection;
use crate::local::References;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo avro decode --hex '00 00 00 00 2a 08 42 75 64 69'
  cargo avro decode message.bin --schema schemas/order.avsc
  cargo avro decode orders.avro")]
pub(crate) struct Arguments {
    /// A message or a container file [default: standard input]
    file: Option<PathBuf>,

    /// The bytes in hexadecimal, instead of a file
    #[arg(long, conflicts_with = "file")]
    hex: Option<String>,

    /// How the message names its schema
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// A message's schema, instead of asking a registry; a container file has its own
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,

    /// Accept bytes after the datum
    #[arg(long)]
    allow_trailing_bytes: bool,

    /// The largest block of a container file
    #[arg(long, value_name = "BYTES", default_value_t = 64 << 20)]
    max_block_bytes: usize,

    #[command(flatten)]
    references: References,

    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Confluent's ID or GUID prefix
    #[default]
    Confluent,
    /// Apicurio's 4-byte contentId
    ContentId4,
    /// Apicurio's 8-byte contentId
    ContentId8,
    /// Apicurio's 4-byte globalId
    GlobalId4,
    /// Apicurio's 8-byte globalId
    GlobalId8,
    /// Avro's single-object encoding; needs --schema
    SingleObject,
    /// The datum alone; needs --schema
    Bare,
}

impl From<Format> for WireFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Confluent => Self::CONFLUENT,
            Format::ContentId4 => Self::apicurio::<ContentId>(Placement::Prefix4),
            Format::ContentId8 => Self::apicurio::<ContentId>(Placement::Prefix8),
            Format::GlobalId4 => Self::apicurio::<GlobalId>(Placement::Prefix4),
            Format::GlobalId8 => Self::apicurio::<GlobalId>(Placement::Prefix8),
            Format::SingleObject => Self::SINGLE_OBJECT,
            Format::Bare => Self::BARE,
        }
    }
}

impl Arguments {
    fn input(&self) -> Result<Box<dyn Read>> {
        Ok(match (&self.hex, &self.file) {
            (Some(text), _) => {
                let digits = text
                    .replace("0x", "")
                    .replace("\\x", "")
                    .replace(|c: char| c.is_whitespace() || ",:".contains(c), "");
                Box::new(io::Cursor::new(
                    hex::decode(digits)
                        .map_err(|error| anyhow!("--hex is not hexadecimal: {error}"))?,
                ))
            }
            (None, Some(path)) if path.as_os_str() != "-" => Box::new(
                File::open(path)
                    .map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?,
            ),
            _ => Box::new(io::stdin()),
        })
    }
}

pub(crate) async fn run(arguments: Arguments) -> Result<Outcome> {
    let limits = Limits::new()
        .allow_trailing_bytes(arguments.allow_trailing_bytes)
        .max_block_bytes(arguments.max_block_bytes);
    let (mut input, mut bytes, mut output) =
        (arguments.input()?, Vec::new(), BufWriter::new(io::stdout().lock()));
    input.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC && !matches!(arguments.format, Format::Bare) {
        let mut reader = GenericReader::new(MAGIC.chain(input), limits)?;
        while let Some(record) = reader.read_json() {
            writeln!(output, "{}", record?)?;
        }
    } else {
        input.read_to_end(&mut bytes)?;
        let format = WireFormat::from(arguments.format);
        let json = match &arguments.schema {
            Some(path) => {
                with_schema(&format, &arguments.references.schema(path)?, &bytes, &limits)?
            }
            None if matches!(arguments.format, Format::SingleObject | Format::Bare) => {
                return Err(anyhow!("this format needs --schema"));
            }
            None => {
                format.read(Role::Value, &bytes, &())?;
                let config = SerdeConfig::new().format(format).limits(limits);
                GenericDeserializer::with_config(&arguments.connection.open()?, config)
                    .open(&bytes, &())
                    .await?
                    .to_json()?
            }
        };
        writeln!(output, "{json}")?;
    }
    output.flush()?;
    Ok(Outcome::Passed)
}

fn with_schema(
    format: &WireFormat,
    schema: &Schema,
    message: &[u8],
    limits: &Limits,
) -> Result<String> {
    if *format == WireFormat::BARE {
        return Ok(to_json(schema, message, limits)?);
    }
    let frame = format
        .read(Role::Value, message, &())
        .map_err(|error| anyhow!("{error}; for a datum without a frame, use --format bare"))?;
    match frame.id {
        SchemaId::Fingerprint(found) if found != schema.fingerprint() => Err(anyhow!(
            "the message has {}, and the schema {:016x}",
            frame.id,
            schema.fingerprint()
        )),
        _ if format.has_raw_body(schema) => Ok(to_json(schema, &to_vec(frame.body)?, limits)?),
        _ => Ok(to_json(schema, frame.body, limits)?),
    }
}
