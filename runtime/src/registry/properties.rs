//! Registry settings under the property names of Confluent's Java and Python clients.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use super::builder::invalid;
use super::{OAuth, RegistryBuilder};
use crate::Result;

/// A map of properties. Errors name the key and never the value, which may be a secret.
pub(crate) struct Properties(BTreeMap<String, String>);

impl Properties {
    pub(crate) fn new(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(key, value)| {
                    (key.as_ref().trim().to_owned(), value.as_ref().trim().to_owned())
                })
                .collect(),
        )
    }

    /// Java accepts each key with `schema.registry.` before it too.
    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        // Unless the map is a Python registry client's own, its bare TLS keys are for the brokers.
        let is_ours = !key.starts_with("ssl.") || self.0.contains_key("url");
        let value = self
            .0
            .get(&format!("schema.registry.{key}"))
            .or_else(|| self.0.get(key).filter(|_| is_ours));
        value.map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(crate) fn parsed<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let parse = |value: &str| {
            value
                .to_lowercase()
                .parse()
                .map_err(|_| invalid(format_args!("the property `{key}` has an invalid value")))
        };
        self.get(key).map(parse).transpose()
    }

    fn required(&self, key: &str) -> Result<&str> {
        self.get(key).ok_or_else(|| invalid(format_args!("the property `{key}` is missing")))
    }

    fn millis(&self, key: &str) -> Result<Option<Duration>> {
        Ok(self.parsed(key)?.map(Duration::from_millis))
    }

    /// A negative number means never.
    fn seconds(&self, key: &str) -> Result<Option<Duration>> {
        Ok(self
            .parsed(key)?
            .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)))
    }

    fn pem_file(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let Some(path) = self.get(key) else { return Ok(None) };
        let bytes = std::fs::read(path).map_err(|error| {
            invalid(format_args!("cannot read {path}, which `{key}` names: {error}"))
        })?;
        if !String::from_utf8_lossy(&bytes).contains("-----BEGIN") {
            return Err(invalid(format_args!(
                "{path}, which `{key}` names, is not PEM; convert JKS and PKCS12 stores to PEM"
            )));
        }
        Ok(Some(bytes))
    }
}

impl RegistryBuilder {
    /// Settings from the properties of Confluent's clients, such as `schema.registry.url` and
    /// `basic.auth.user.info`. Other keys are ignored, so a whole Kafka configuration can be passed.
    pub fn from_properties(
        properties: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let properties = Properties::new(properties);
        let url = properties
            .get("url")
            .ok_or_else(|| invalid("the property `schema.registry.url` is missing"))?;
        Self::new(url)
            .with_credentials(&properties)?
            .with_connection(&properties)?
            .with_timing(&properties)
    }

    fn with_credentials(mut self, properties: &Properties) -> Result<Self> {
        let user_info = match properties.get("basic.auth.credentials.source") {
            Some("USER_INFO") => Some(properties.required("basic.auth.user.info")?.to_owned()),
            Some("SASL_INHERIT") => Some(format!(
                "{}:{}",
                properties.required("sasl.username")?,
                properties.required("sasl.password")?
            )),
            Some("URL") => None,
            Some(_) => {
                return Err(invalid(
                    "`basic.auth.credentials.source` must be URL, USER_INFO or SASL_INHERIT",
                ));
            }
            None => properties.get("basic.auth.user.info").map(str::to_owned),
        };
        let bearer = properties
            .get("bearer.auth.credentials.source")
            .or(properties.get("bearer.auth.token").map(|_| "STATIC_TOKEN"));
        self = match (user_info, bearer) {
            (None, None) => self,
            (Some(_), Some(_)) => {
                return Err(invalid("basic and bearer authentication are both configured"));
            }
            (Some(info), None) => {
                let (user, password) = info
                    .split_once(':')
                    .ok_or_else(|| invalid("`basic.auth.user.info` must be `user:password`"))?;
                self.basic_auth(user, password)
            }
            (None, Some("STATIC_TOKEN")) => {
                self.bearer_token(properties.required("bearer.auth.token")?)
            }
            (None, Some("OAUTHBEARER")) => {
                let get = |key: &str| properties.required(&format!("bearer.auth.{key}"));
                let oauth = OAuth::new(
                    get("issuer.endpoint.url")?,
                    get("client.id")?,
                    get("client.secret")?,
                );
                self.oauth(
                    properties.get("bearer.auth.scope").into_iter().fold(oauth, OAuth::scope),
                )
            }
            (None, Some(_)) => {
                return Err(invalid(
                    "`bearer.auth.credentials.source` must be STATIC_TOKEN or OAUTHBEARER",
                ));
            }
        };
        self = properties
            .get("bearer.auth.logical.cluster")
            .into_iter()
            .fold(self, Self::logical_cluster);
        Ok(properties
            .get("bearer.auth.identity.pool.id")
            .into_iter()
            .fold(self, Self::identity_pool))
    }

    fn with_connection(mut self, properties: &Properties) -> Result<Self> {
        let authorities = properties
            .pem_file("ssl.ca.location")?
            .or(properties.pem_file("ssl.truststore.location")?);
        self = authorities.into_iter().fold(self, Self::certificate_authorities);
        if let Some(chain) = properties
            .pem_file("ssl.certificate.location")?
            .or(properties.pem_file("ssl.keystore.location")?)
        {
            self = self.client_certificate(
                &chain,
                &properties.pem_file("ssl.key.location")?.unwrap_or_default(),
            );
        }
        let java_proxy = properties
            .get("proxy.host")
            .zip(properties.get("proxy.port"))
            .map(|(host, port)| format!("http://{host}:{port}"));
        self = properties
            .get("proxy")
            .map(str::to_owned)
            .or(java_proxy)
            .into_iter()
            .fold(self, Self::proxy);
        for (key, value) in &properties.0 {
            if let Some(name) =
                key.trim_start_matches("schema.registry.").strip_prefix("request.header.")
            {
                self = self.header(name, value);
            }
        }
        Ok(properties.parsed("normalize.schemas")?.into_iter().fold(self, Self::normalize))
    }

    fn with_timing(mut self, properties: &Properties) -> Result<Self> {
        let java_timeout = properties
            .millis("http.read.timeout.ms")?
            .max(properties.millis("http.connect.timeout.ms")?);
        self =
            properties.seconds("timeout")?.or(java_timeout).into_iter().fold(self, Self::timeout);
        let ttl = properties
            .seconds("latest.cache.ttl.sec")?
            .or(properties.seconds("cache.latest.ttl.sec")?);
        self = ttl.into_iter().fold(self, Self::latest_ttl);
        let first = properties.millis("retries.wait.ms")?.unwrap_or(self.patience.first_wait);
        let longest =
            properties.millis("retries.max.wait.ms")?.unwrap_or(self.patience.longest_wait);
        Ok(properties
            .parsed("max.retries")?
            .into_iter()
            .fold(self.backoff(first, longest), Self::retries))
    }
}
