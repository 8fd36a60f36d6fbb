//! `cargo avro pull`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use avro_model::Json;
use avro_runtime::registry::{Subject, Version};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Outcome;
use crate::connection::Connection;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo avro pull orders-value payments-value@3 --out schemas")]
pub(crate) struct Arguments {
    /// SUBJECT for its latest version, or SUBJECT@VERSION
    #[arg(required_unless_present = "all")]
    subjects: Vec<String>,

    /// Pull every subject that holds an Avro schema
    #[arg(long, conflicts_with = "subjects")]
    all: bool,

    /// The directory to write to
    #[arg(short, long, value_name = "DIR", default_value = "schemas")]
    out: PathBuf,

    #[command(flatten)]
    connection: Connection,
}

pub(crate) async fn run(
    Arguments { subjects, all, out, connection }: Arguments,
) -> Result<Outcome> {
    let registry = connection.open()?;
    let named = subjects.iter().map(|argument| match argument.rsplit_once('@') {
        Some((name, version)) => (connection.subject(name), Version::from(version)),
        None => (connection.subject(argument), Version::Latest),
    });
    let listed = if all { registry.subjects().await? } else { Vec::new() };
    let mut pending: Vec<_> =
        listed.into_iter().map(|subject| (subject, Version::Latest)).chain(named).collect();
    pending.reverse();
    // Under --all, the subjects that are there only as their latest version.
    let mut unreferenced = BTreeSet::new();

    // Nothing is written until everything has arrived.
    let mut files: BTreeMap<String, (Subject, Version, String)> = BTreeMap::new();
    while let Some((subject, version)) = pending.pop() {
        eprintln!("fetching {subject}@{version}");
        let is_listed = all && version == Version::Latest;
        let found = match registry.version(&subject, version).await {
            Err(error) if all && error.kind() == avro_runtime::ErrorKind::Schema => {
                eprintln!("warning: leaving out {subject}: {error}");
                continue;
            }
            found => found?,
        };
        // Some file systems do not tell capitals apart.
        let key = file_name(&subject).to_lowercase();
        if let Some((other, version, _)) = files.get(&key)
            && *other == subject
            && all
        {
            let referenced_wins = is_listed || unreferenced.remove(&key);
            if referenced_wins && *version != found.version {
                eprintln!(
                    "warning: taking the version of {subject} that others refer to, not its latest"
                );
                if is_listed {
                    continue;
                }
                files.remove(&key);
            }
        } else if is_listed {
            unreferenced.insert(key.clone());
        }
        match files.get(&key) {
            Some((other, version, _)) if (other, version) == (&subject, &found.version) => {}
            Some((other, version, _)) => {
                bail!(
                    "version {version} of {other} and version {} of {subject} would be one file; pull them into separate directories",
                    found.version
                );
            }
            None => {
                pending.extend(
                    found
                        .content
                        .source
                        .references
                        .into_iter()
                        .map(|reference| (reference.subject, reference.version)),
                );
                files.insert(key, (subject, found.version, found.content.source.text));
            }
        }
    }
    for (subject, version, text) in files.into_values() {
        let path = out.join(file_name(&subject));
        let json = Json::parse(&text).map_err(anyhow::Error::msg)?;
        replace(&path, &format!("{json:#}\n"))
            .map_err(|error| anyhow!("cannot write {}: {error}", path.display()))?;
        println!("{}: version {version} of {subject}", path.display());
    }
    Ok(Outcome::Passed)
}

/// One visible file directly in the directory, whatever the subject is called.
fn file_name(subject: &Subject) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let name = utf8_percent_encode(&subject.to_string(), ESCAPED).to_string();
    name.strip_prefix('.').map_or(format!("{name}.avsc"), |rest| format!("%2E{rest}.avsc"))
}

/// Leaves an equal file alone, so that nothing is rebuilt, and never writes through a link.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    } else if path.is_symlink() {
        fs::remove_file(path)?;
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}
