//! `cargo avro check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use avro_build::internal::find_breaks;
use avro_runtime::registry::Subject;
use avro_runtime::{Compatibility, ErrorKind, Registry, Schema};

use crate::Outcome;
use crate::connection::Connection;
use crate::local::{References, subject_and_schema};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo avro check schemas --against history/v1 --against history/v2 --level FULL_TRANSITIVE
  cargo avro check orders-value=schemas/order.avsc")]
pub(crate) struct Arguments {
    /// With --against, files and directories. Otherwise SUBJECT=FILE, or a FILE whose type's full name is the subject
    #[arg(required = true)]
    schemas: Vec<String>,

    /// An earlier version, as a file or a directory; repeat it, oldest first
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,

    /// NONE, BACKWARD, FORWARD or FULL, the last three also with _TRANSITIVE [default: the subject's, or BACKWARD]
    #[arg(long)]
    level: Option<Compatibility>,

    #[command(flatten)]
    references: References,

    #[command(flatten)]
    connection: Connection,
}

pub(crate) async fn run(arguments: Arguments) -> Result<Outcome> {
    let mut outcome = Outcome::Passed;
    let registry = arguments.against.is_empty().then(|| arguments.connection.open()).transpose()?;
    for argument in &arguments.schemas {
        let (name, level, breaks) = match &registry {
            Some(registry) => {
                let (subject, schema) = subject_and_schema(argument, &arguments.references)?;
                let (level, breaks) = against_subject(
                    registry,
                    &arguments.connection.subject(&subject),
                    &schema,
                    arguments.level,
                )
                .await?;
                (subject, level, breaks)
            }
            None => {
                let (loaded, level) = (
                    arguments.references.load(Path::new(argument))?,
                    arguments.level.unwrap_or_default(),
                );
                let is_whole = Path::new(argument).is_dir();
                (
                    argument.clone(),
                    level,
                    find_breaks(&loaded, is_whole, level, &arguments.against, &[])?,
                )
            }
        };
        if breaks.is_empty() {
            println!("{name}: {level} compatible");
        } else {
            breaks.iter().for_each(|reasons| println!("{name}: {reasons}"));
            outcome = Outcome::Failed;
        }
    }
    Ok(outcome)
}

/// Checks here instead of asking the registry, which explains less and ignores logical types.
pub(crate) async fn against_subject(
    registry: &Registry,
    subject: &Subject,
    schema: &Schema,
    level: Option<Compatibility>,
) -> Result<(Compatibility, Vec<String>)> {
    let level = match level {
        Some(level) => level,
        None => registry.level(Some(subject)).await?,
    };
    let mut versions = match registry.versions(subject).await {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            eprintln!(
                "{subject}: the registry has no such subject, so any schema would be its first version"
            );
            Vec::new()
        }
        versions => versions?,
    };
    if !level.is_transitive() {
        versions.drain(..versions.len().saturating_sub(1));
    }
    let mut history = Vec::new();
    for version in &versions {
        eprintln!("fetching version {version} of {subject}");
        history.push(registry.version(subject, version.clone()).await?.schema);
    }
    let breaks = level.check(schema, &history).err().map(|incompatible| {
        let reasons = incompatible.reasons().iter().map(|reason| {
            format!(
                "\n- {}",
                reason.against(format_args!(
                    "version {}",
                    versions[reason.history_index().unwrap_or_default()]
                ))
            )
        });
        format!("not {level} compatible{}", String::from_iter(reasons))
    });
    Ok((level, breaks.into_iter().collect()))
}
