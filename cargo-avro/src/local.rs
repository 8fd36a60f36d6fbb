//! Schema files that are named on the command line.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use avro_build::internal::{Loaded, schema_files};
use avro_model::{Kind, Name};
use avro_runtime::Schema;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| anyhow!("cannot read {}: {error}", path.display()))
}

#[derive(clap::Args)]
pub(crate) struct References {
    /// Where the types that the schemas use are defined [default: each schema's directory]
    #[arg(long, value_name = "DIR")]
    references: Vec<PathBuf>,

    /// The full name of the type to take from a file that lists several [default: their union]
    #[arg(long = "type", value_name = "NAME")]
    type_name: Option<String>,
}

impl References {
    pub(crate) fn load(&self, path: &Path) -> Result<Loaded> {
        let files = schema_files(&[path.to_owned()], &[])?;
        let library = match &self.references[..] {
            // Most schemas use no other file, and then the directory is not searched.
            [] if let Ok(alone) = Loaded::all(&files) => return Ok(alone),
            [] => schema_files(&[Path::new(".").join(path).with_file_name("")], &[])
                .unwrap_or_default(),
            directories => schema_files(directories, &[])?,
        };
        Ok(Loaded::with_references(&files, &library)?)
    }

    /// The self-contained schema of a file, as a type generated from it would register it.
    pub(crate) fn schema(&self, path: &Path) -> Result<Schema> {
        let shown = path.display();
        if path.is_dir() {
            bail!(
                "{shown} is a directory; name the file of one schema, or `check` it with --against"
            );
        }
        let loaded = self.load(path)?;
        let root = match (
            &self.type_name,
            loaded.first_root().map(|root| (root, &loaded.graph()[root].kind)),
        ) {
            (Some(name), _) => loaded
                .graph()
                .find(&Name::from(name.as_str()))
                .ok_or_else(|| anyhow!("{shown} has no type with the full name `{name}`"))?,
            (None, Some((_, Kind::Union(listed)))) if listed.len() == 1 => listed[0],
            (None, Some((root, kind))) => {
                if matches!(kind, Kind::Union(_)) {
                    eprintln!("note: {shown} is a union; --type takes one of its types instead");
                }
                root
            }
            (None, None) => bail!("{shown} is a protocol; choose one of its types with --type"),
        };
        Ok(Schema::parse(&loaded.text(root))?)
    }
}

/// Splits `SUBJECT=FILE`. A file alone goes under its type's full name.
pub(crate) fn subject_and_schema(
    argument: &str,
    references: &References,
) -> Result<(String, Schema)> {
    let (subject, path) = match argument.split_once('=') {
        Some((subject, path)) if !Path::new(argument).exists() => (Some(subject.to_owned()), path),
        _ => (None, argument),
    };
    if subject.is_none() && !Path::new(path).exists() {
        bail!("there is no file {path}; to name a subject, write SUBJECT=FILE");
    }
    let schema = references.schema(Path::new(path))?;
    let subject = subject.or_else(|| schema.full_name());
    Ok((
        subject.ok_or_else(|| anyhow!("the schema in {path} has no name; write SUBJECT={path}"))?,
        schema,
    ))
}
