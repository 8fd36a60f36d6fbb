//! A REST call and its reply, whether it goes over HTTP or to the embedded registry.

use std::fmt::{self, Display};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;

use super::{embedded, http};
use crate::{Error, ErrorKind, Result};

/// Everything but the unreserved characters, and the `=` of Apicurio's `branch=latest`.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'=');

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub(super) method: Method,
    /// Not yet escaped, so that no name can add a segment or a query.
    pub(super) segments: Vec<String>,
    pub(super) query: Vec<(String, String)>,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Option<String>,
}

impl Request {
    /// Each `{}` segment of `route` stands for one of the `names`.
    pub(super) fn new(
        method: Method,
        route: &str,
        names: &[&(dyn Display + Sync)],
    ) -> Result<Self> {
        let mut names = names.iter().map(ToString::to_string);
        let segment = |fixed: &str| match (fixed == "{}").then(|| names.next()).flatten() {
            // URLs drop these segments even when they are escaped.
            Some(name) if matches!(&*name, "" | "." | "..") || name.contains(char::is_control) => {
                Err(Error::new(
                    ErrorKind::Config,
                    format_args!("{name:?} cannot be a name in a registry"),
                ))
            }
            name => Ok(name.unwrap_or_else(|| fixed.to_owned())),
        };
        let segments = route.split('/').map(segment).collect::<Result<_>>()?;
        Ok(Self { method, segments, query: Vec::new(), headers: Vec::new(), body: None })
    }

    pub(super) fn get(route: &str, names: &[&(dyn Display + Sync)]) -> Result<Self> {
        Self::new(Method::GET, route, names)
    }

    pub(super) fn query(mut self, key: &str, value: Option<impl Display>) -> Self {
        self.query.extend(value.map(|value| (key.to_owned(), value.to_string())));
        self
    }

    pub(super) fn header(mut self, name: &'static str, value: impl Display) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub(super) fn body(self, content_type: &str, body: impl Display) -> Self {
        Self { body: Some(body.to_string()), ..self.header("Content-Type", content_type) }
    }

    /// The escaped path and query.
    pub(super) fn target(&self) -> String {
        let escape = |text| utf8_percent_encode(text, ESCAPED);
        let path = self.segments.iter().map(|segment| format!("/{}", escape(segment)));
        let query = self.query.iter().enumerate().map(|(i, (key, value))| {
            format!("{}{key}={}", if i == 0 { '?' } else { '&' }, escape(value))
        });
        path.chain(query).collect()
    }
}

impl Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.target())
    }
}

#[derive(Debug)]
pub(super) struct Reply {
    /// The request, as errors name it.
    pub(super) request: String,
    pub(super) status: StatusCode,
    pub(super) body: Vec<u8>,
}

impl Reply {
    pub(super) fn is_transient(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 500 | 502 | 503 | 504)
    }

    /// Whether the server does not know the route, as opposed to what it names. A wrong URL or a
    /// proxy must not make every message look bad.
    pub(super) fn is_unknown_route(&self) -> bool {
        let details = self.details();
        let from_confluent = details["error_code"].as_u64().is_some_and(|code| code > 40400);
        let from_apicurio = details["name"]
            .as_str()
            .is_some_and(|name| name.ends_with("NotFoundException") && name != "NotFoundException");
        self.status == StatusCode::METHOD_NOT_ALLOWED
            || self.status == StatusCode::NOT_FOUND && !from_confluent && !from_apicurio
    }

    fn details(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub(super) fn error(&self) -> Error {
        let kind = match self.status.as_u16() {
            _ if self.is_transient() || self.status.is_server_error() => ErrorKind::Unavailable,
            _ if self.is_unknown_route() || self.status.is_redirection() => ErrorKind::Config,
            404 => ErrorKind::NotFound,
            401 | 403 | 407 => ErrorKind::Unauthorized,
            _ => ErrorKind::Rejected,
        };
        let details = self.details();
        let code = details["error_code"]
            .as_u64()
            .filter(|&code| code > 999)
            .map(|code| format!(" (error {code})"));
        let said = ["message", "title", "detail", "reason", "error"]
            .iter()
            .map(|key| &details[key])
            .find(|said| !said.is_null());
        let mut message = match said {
            _ if self.status.is_redirection() => {
                "a redirect to another host is not followed".to_owned()
            }
            Some(said) => said.as_str().map_or_else(|| said.to_string(), str::to_owned),
            // Only JSON is quoted: a proxy's page can echo the request, credentials and all.
            None => "the reply is not one of a schema registry".to_owned(),
        };
        if self.is_unknown_route() {
            message += "; is this the registry's base URL?";
        }
        for cause in details["causes"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|cause| cause["description"].as_str())
        {
            message += &format!("; {cause}");
        }
        message.truncate(message.floor_char_boundary(2000));
        Error::new(
            kind,
            format_args!(
                "{} gave {}{}: {message}",
                self.request,
                self.status,
                code.unwrap_or_default()
            ),
        )
    }

    fn success(self) -> Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(self.error()) }
    }

    pub(super) fn json<T: DeserializeOwned>(self) -> Result<T> {
        let reply = self.success()?;
        serde_json::from_slice(&reply.body).map_err(|error| {
            reply.unexpected(format_args!("{:?} error in its JSON", error.classify()))
        })
    }

    /// A reply that is a schema itself.
    pub(super) fn schema_text(self) -> Result<String> {
        let reply = self.success()?;
        let text = String::from_utf8_lossy(&reply.body);
        if text.trim_start().starts_with('<') {
            Err(reply.unexpected("it is HTML"))
        } else {
            Ok(text.into_owned())
        }
    }

    fn unexpected(&self, why: impl Display) -> Error {
        Error::new(
            ErrorKind::Config,
            format_args!("{} gave a reply that is not a schema registry's ({why})", self.request),
        )
    }
}

pub(super) enum Transport {
    Http(http::Client),
    Embedded(Arc<embedded::Embedded>),
}

impl Transport {
    pub(super) async fn send(&self, request: &Request) -> Result<Reply> {
        match self {
            Self::Http(client) => client.send(request).await,
            Self::Embedded(registry) => Ok(registry.answer(request)),
        }
    }
}
