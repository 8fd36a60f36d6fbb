//! How to reach a registry.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use avro_runtime::Registry;
use avro_runtime::registry::{RegistryBuilder, Subject};

#[derive(clap::Args)]
#[command(next_help_heading = "Registry")]
pub(crate) struct Connection {
    /// The registry's address; one that ends in /apis/registry/v3 or v2 uses Apicurio's own API
    #[arg(long, value_name = "URL", env = "SCHEMA_REGISTRY_URL", hide_env_values = true)]
    registry: Option<String>,

    /// Basic authentication
    #[arg(
        long,
        value_name = "USER:PASSWORD",
        env = "SCHEMA_REGISTRY_BASIC_AUTH_USER_INFO",
        hide_env_values = true
    )]
    user_info: Option<String>,

    /// A bearer token
    #[arg(long, env = "SCHEMA_REGISTRY_BEARER_TOKEN", hide_env_values = true)]
    token: Option<String>,

    /// A file of Confluent client properties, for OAuth, TLS and the rest
    #[arg(long, value_name = "FILE", env = "SCHEMA_REGISTRY_PROPERTIES")]
    properties: Option<PathBuf>,

    /// The Apicurio group that subjects are in
    #[arg(long)]
    group: Option<String>,
}

impl Connection {
    pub(crate) fn open(&self) -> Result<Registry> {
        let file =
            self.properties.as_deref().map(crate::local::read).transpose()?.unwrap_or_default();
        let file = String::from_utf8_lossy(&file);
        let lines = file
            .trim_start_matches('\u{feff}')
            .lines()
            .filter(|line| !line.trim_start().starts_with(['#', '!']));
        let given = [
            ("schema.registry.url", &self.registry),
            ("basic.auth.user.info", &self.user_info),
            ("bearer.auth.token", &self.token),
        ];
        let given = given.into_iter().filter_map(|(key, value)| Some((key, value.as_deref()?)));
        if self.registry.is_none() && self.properties.is_none() {
            return Err(anyhow!(
                "no registry is named; pass --registry, or set SCHEMA_REGISTRY_URL"
            ));
        }
        Ok(RegistryBuilder::from_properties(
            lines.filter_map(|line| line.split_once('=')).chain(given),
        )?
        .build()?)
    }

    pub(crate) fn subject(&self, name: &str) -> Subject {
        Subject::in_group(self.group.as_deref().unwrap_or_default(), name)
    }
}
