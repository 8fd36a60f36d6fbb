//! `cargo avro register`.

use anyhow::Result;
use avro_runtime::ErrorKind;

use crate::Outcome;
use crate::check::against_subject;
use crate::connection::Connection;
use crate::local::{References, subject_and_schema};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo avro register orders-value=schemas/order.avsc --dry-run")]
pub(crate) struct Arguments {
    /// SUBJECT=FILE, or a FILE whose type's full name is the subject
    #[arg(required = true)]
    schemas: Vec<String>,

    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    references: References,

    #[command(flatten)]
    connection: Connection,
}

pub(crate) async fn run(
    Arguments { schemas, dry_run, references, connection }: Arguments,
) -> Result<Outcome> {
    let (registry, mut outcome) = (connection.open()?, Outcome::Passed);
    // All files are read first, so that a broken one does not leave the job half done.
    let schemas: Vec<_> = schemas
        .iter()
        .map(|argument| subject_and_schema(argument, &references))
        .collect::<Result<_>>()?;
    for (name, schema) in schemas {
        let subject = connection.subject(&name);
        let said = if dry_run {
            match registry.look_up(&subject, &schema).await {
                Ok(found) => Ok(format!("already has it as version {}", found.version)),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                Err(_) => against_subject(&registry, &subject, &schema, None)
                    .await?
                    .1
                    .pop()
                    .map_or(Ok("would get a new version".to_owned()), Err),
            }
        } else {
            match registry.register(&subject, &schema).await {
                Ok(ids) => Ok(Vec::from_iter(ids.iter().map(|id| id.to_string())).join(", ")),
                Err(error) if error.kind() == ErrorKind::Rejected => Err(error.to_string()),
                Err(error) => return Err(error.into()),
            }
        };
        if said.is_err() {
            outcome = Outcome::Failed;
        }
        println!("{subject}: {}", said.unwrap_or_else(|refusal| refusal));
    }
    Ok(outcome)
}
