//! `cargo avro generate`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use avro_build::{Config, TimeTypes};

use crate::Outcome;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Schema files and directories
    #[arg(required = true)]
    schemas: Vec<PathBuf>,

    /// The Rust file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write nothing, and fail if the file is not what would be written
    #[arg(long, requires = "out")]
    check: bool,

    /// Leave out the files and directories that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Use existing Rust types for a namespace or a type
    #[arg(long, value_name = "NAME=PATH", value_parser = pair)]
    extern_path: Vec<(String, String)>,

    /// Add a derive to a namespace, a type or `*`
    #[arg(long, value_name = "NAME=DERIVE", value_parser = pair)]
    derive: Vec<(String, String)>,

    /// Add an attribute to a namespace, a type, a field or `*`
    #[arg(long, value_name = "NAME=ATTRIBUTE", value_parser = pair)]
    attribute: Vec<(String, String)>,

    /// Use a type of your own, which implements `Convert`, for a logical type or a field
    #[arg(long, value_name = "NAME=TYPE", value_parser = pair)]
    custom_type: Vec<(String, String)>,

    /// Use this crate's types for dates and times
    #[arg(long, value_parser = ["chrono", "jiff"])]
    time_types: Option<String>,

    /// Derive serde's traits
    #[arg(long)]
    serde: bool,

    /// Add views that borrow from the message
    #[arg(long)]
    views: bool,

    /// Add builders
    #[arg(long)]
    builders: bool,

    /// Where the code finds avro-runtime
    #[arg(long, value_name = "PATH", default_value = "::avro_runtime")]
    runtime_path: String,
}

fn pair(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').ok_or_else(|| anyhow!("expected NAME=VALUE"))?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Arguments {
    fn config(&self) -> Config {
        let time_types = match self.time_types.as_deref() {
            Some("chrono") => TimeTypes::Chrono,
            Some(_) => TimeTypes::Jiff,
            None => TimeTypes::Newtypes,
        };
        let config = Config::new()
            .time_types(time_types)
            .serde(self.serde)
            .views(self.views)
            .builders(self.builders);
        let config =
            self.schemas.iter().fold(config.runtime_path(&self.runtime_path), Config::schemas);
        let config = self.exclude.iter().fold(config, Config::exclude);
        let config = self
            .extern_path
            .iter()
            .fold(config, |config, (name, path)| config.extern_path(name, path));
        let config =
            self.derive.iter().fold(config, |config, (name, derive)| config.derive(name, derive));
        let config = self
            .attribute
            .iter()
            .fold(config, |config, (name, attribute)| config.attribute(name, attribute));
        self.custom_type.iter().fold(config, |config, (name, ty)| config.custom_type(name, ty, ty))
    }
}

pub(crate) fn run(arguments: Arguments) -> Result<Outcome> {
    let generated = arguments.config().generate()?;
    generated.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    match &arguments.out {
        None => std::io::stdout().write_all(generated.code().as_bytes())?,
        Some(file) if arguments.check => {
            // Git may have given the file Windows line ends.
            if std::fs::read_to_string(file)
                .ok()
                .is_none_or(|text| !text.lines().eq(generated.code().lines()))
            {
                println!(
                    "{} is stale or missing; generate it again without --check",
                    file.display()
                );
                return Ok(Outcome::Failed);
            }
        }
        Some(file) => {
            generated.write_to(file)?;
            eprintln!("{} is up to date", file.display());
        }
    }
    Ok(Outcome::Passed)
}
