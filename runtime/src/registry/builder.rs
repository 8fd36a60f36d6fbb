//! The settings of a registry, and the back end that they make.

use std::fmt;
use std::time::Duration;

use avro_model::MAX_SCHEMA_BYTES;
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Certificate, Identity, Proxy, Url};

use super::apicurio::Apicurio;
use super::confluent::Confluent;
use super::embedded::Embedded;
use super::http::{Authenticator, Client, Credentials, Patience};
use super::request::Transport;
use super::{Backend, OAuth, Registry};
use crate::{Error, ErrorKind, Result};

const MAX_REDIRECTS: usize = 5;
/// Longer than any program runs, and short enough to add to a clock.
const FOREVER: Duration = Duration::from_secs(100 * 365 * 86_400);

/// The settings of a [`Registry`].
#[derive(Clone)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct RegistryBuilder {
    urls: String,
    credentials: Option<Credentials>,
    headers: Vec<(String, String)>,
    authorities: Option<Vec<u8>>,
    identity: Option<Vec<u8>>,
    proxy: Option<String>,
    client: Option<reqwest::Client>,
    pub(super) patience: Patience,
    latest_ttl: Duration,
    normalize: bool,
}

pub(super) fn invalid(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Config, message)
}

impl RegistryBuilder {
    /// Default settings for `url`, which is one of:
    ///
    /// - the address of a registry with Confluent's API, which may hold `user:password@` and may end
    ///   in `/contexts/.name`; or several, separated by commas, to fail over between;
    /// - an address that ends in `/apis/registry/v3` or `/apis/registry/v2`, for Apicurio's own API;
    /// - `mock://`, a new in-memory registry, or `mock://name`, one that the whole process shares.
    pub fn new(url: &str) -> Self {
        let patience = Patience {
            timeout: Duration::from_secs(10),
            retries: 3,
            first_wait: Duration::from_millis(200),
            longest_wait: Duration::from_secs(5),
            max_reply_bytes: MAX_SCHEMA_BYTES,
        };
        Self {
            urls: url.trim().to_owned(),
            credentials: None,
            headers: Vec::new(),
            authorities: None,
            identity: None,
            proxy: None,
            client: None,
            patience,
            latest_ttl: Duration::from_secs(60),
            normalize: false,
        }
    }

    /// Basic authentication, as Confluent Cloud's API keys use.
    pub fn basic_auth(self, user: impl Into<String>, password: impl Into<String>) -> Self {
        Self {
            credentials: Some(Credentials::Basic { user: user.into(), password: password.into() }),
            ..self
        }
    }

    /// A fixed bearer token.
    pub fn bearer_token(self, token: impl Into<String>) -> Self {
        Self { credentials: Some(Credentials::Bearer(token.into())), ..self }
    }

    /// Bearer tokens from an OAuth issuer.
    pub fn oauth(self, oauth: OAuth) -> Self {
        Self { credentials: Some(Credentials::OAuth(oauth)), ..self }
    }

    /// The Confluent Cloud cluster that a bearer token is for.
    pub fn logical_cluster(self, id: impl Into<String>) -> Self {
        self.header("target-sr-cluster", id)
    }

    /// The Confluent Cloud identity pool that a bearer token is for.
    pub fn identity_pool(self, id: impl Into<String>) -> Self {
        self.header("Confluent-Identity-Pool-Id", id)
    }

    /// Adds a header to every request to the registry.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Trusts these PEM certificates as well as the system's.
    pub fn certificate_authorities(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { authorities: Some(pem.into()), ..self }
    }

    /// Presents a client certificate: its PEM chain and its unencrypted PEM key.
    pub fn client_certificate(self, chain: &[u8], key: &[u8]) -> Self {
        Self { identity: Some([chain, b"\n", key].concat()), ..self }
    }

    /// Goes through this proxy instead of the one in the environment, if any.
    pub fn proxy(self, url: impl Into<String>) -> Self {
        Self { proxy: Some(url.into()), ..self }
    }

    /// Uses your client, whose own settings then decide TLS, proxies and redirects. Do not share it
    /// between async and blocking use.
    pub fn client(self, client: reqwest::Client) -> Self {
        Self { client: Some(client), ..self }
    }

    /// How long one attempt at a request may take. The default is 10 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.patience.timeout = timeout.min(FOREVER);
        self
    }

    /// How often a passing failure is tried again. The default is 3.
    pub fn retries(mut self, retries: usize) -> Self {
        self.patience.retries = retries;
        self
    }

    /// The wait before the first retry, which doubles up to `longest`; jitter adds up to as much
    /// again. The defaults are 200 milliseconds and 5 seconds.
    pub fn backoff(mut self, first: Duration, longest: Duration) -> Self {
        (self.patience.first_wait, self.patience.longest_wait) = (first, longest);
        self
    }

    /// The largest reply, and the largest schema with its references. The default is 64 MiB.
    pub fn max_reply_bytes(mut self, bytes: usize) -> Self {
        self.patience.max_reply_bytes = bytes;
        self
    }

    /// How long a subject's latest version is taken to be current. The default is 60 seconds.
    pub fn latest_ttl(self, ttl: Duration) -> Self {
        Self { latest_ttl: ttl.min(FOREVER), ..self }
    }

    /// Asks Confluent to normalize schemas when registering and looking up.
    pub fn normalize(self, normalize: bool) -> Self {
        Self { normalize, ..self }
    }

    /// Checks the settings. No request is made yet.
    pub fn build(&self) -> Result<Registry> {
        let normalize = self.normalize;
        if let Some(scope) = self.urls.strip_prefix("mock://") {
            return Ok(self.with_backend(Box::new(Confluent {
                transport: Transport::Embedded(Embedded::named(scope)),
                normalize,
            })));
        }
        let servers: Vec<_> =
            self.urls.split(',').map(|url| self.server(url.trim())).collect::<Result<_>>()?;
        let api = servers[0]
            .0
            .path()
            .trim_end_matches('/')
            .rsplit_once("/apis/registry/")
            .map(|(_, version)| version.to_owned());
        let is_plain = servers.iter().all(|(url, _)| url.scheme() == "http")
            && !matches!(self.credentials, Some(Credentials::OAuth(_)));
        let http = self.client.clone().map_or_else(|| self.http_client(is_plain), Ok)?;
        let client = Client {
            http,
            servers,
            headers: self.header_map()?,
            patience: self.patience,
            current: 0.into(),
        };
        let transport = Transport::Http(client);
        Ok(self.with_backend(match api.as_deref() {
            Some(version @ ("v2" | "v3")) => {
                Box::new(Apicurio { transport, is_v2: version == "v2" })
            }
            _ => Box::new(Confluent { transport, normalize }),
        }))
    }

    pub(super) fn with_backend(&self, backend: Box<dyn Backend>) -> Registry {
        Registry::assemble(backend, self.patience.max_reply_bytes, self.latest_ttl)
    }

    /// Errors do not quote the address, which may hold a password.
    fn server(&self, text: &str) -> Result<(Url, Authenticator)> {
        let escaping = "percent-encode `/`, `?`, `#` and `,` in a password";
        let mut url = Url::parse(text).map_err(|error| invalid(format_args!("a registry URL is invalid: {error}; it must start with http://, https:// or mock:// ({escaping})")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(invalid("a registry URL must start with http://, https:// or mock://"));
        } else if url.query().is_some() || url.fragment().is_some() || url.path().contains('@') {
            return Err(invalid(format_args!(
                "a registry URL cannot have a query, a fragment or an `@` in its path; {escaping}"
            )));
        }
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let in_url =
            (!url.username().is_empty() || url.password().is_some()).then(|| Credentials::Basic {
                user: decoded(url.username()),
                password: decoded(url.password().unwrap_or_default()),
            });
        if in_url.is_some() && self.credentials.is_some() {
            return Err(invalid("credentials are given both in the registry URL and as a setting"));
        }
        // These only fail for URLs without a host, which an HTTP one has.
        let _ = (url.set_username(""), url.set_password(None));
        Ok((url, Authenticator::new(in_url.or_else(|| self.credentials.clone()))))
    }

    fn header_map(&self) -> Result<HeaderMap> {
        let header = |(name, value): &(String, String)| {
            let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, mut value) = parsed.ok_or_else(|| {
                invalid(format_args!("the name or the value of the header {name:?} is invalid"))
            })?;
            value.set_sensitive(true);
            Ok((name, value))
        };
        self.headers.iter().map(header).collect()
    }

    fn http_client(&self, is_plain: bool) -> Result<reqwest::Client> {
        let failed = |what: &'static str| {
            move |error: reqwest::Error| invalid(format_args!("{what}: {}", error.without_url()))
        };
        // Any header may be a credential, so a redirect is followed only within its origin.
        let redirects = Policy::custom(|attempt| {
            let stays = attempt
                .previous()
                .first()
                .is_some_and(|first| first.origin() == attempt.url().origin());
            if stays && attempt.previous().len() <= MAX_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let mut builder = reqwest::Client::builder()
            .redirect(redirects)
            .user_agent(concat!("avro-runtime/", env!("CARGO_PKG_VERSION")));
        if let Some(pem) = &self.authorities {
            let certificates =
                Certificate::from_pem_bundle(pem).ok().filter(|found| !found.is_empty());
            builder =
                builder.tls_certs_merge(certificates.ok_or_else(|| {
                    invalid("the certificate authorities are not PEM certificates")
                })?);
        } else if is_plain && self.proxy.is_none() {
            // Loading the system's certificates takes time, and fails in an image without any.
            builder = builder.tls_certs_only([]);
        }
        if let Some(pem) = &self.identity {
            builder = builder.identity(
                Identity::from_pem(pem)
                    .map_err(failed("the client certificate or its key is not unencrypted PEM"))?,
            );
        }
        if let Some(proxy) = &self.proxy {
            builder = builder.proxy(Proxy::all(proxy).map_err(failed("the proxy URL is invalid"))?);
        }
        builder.build().map_err(failed("cannot set up the HTTP client"))
    }
}

/// Shows neither addresses nor headers, which could hold credentials.
impl fmt::Debug for RegistryBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RegistryBuilder")
            .field("patience", &self.patience)
            .field("latest_ttl", &self.latest_ttl)
            .finish_non_exhaustive()
    }
}
