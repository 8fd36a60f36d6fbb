//! Sends requests over HTTP, with retries, failover and a bound on replies.

mod auth;

use std::error::Error as _;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode, Url};

pub use self::auth::OAuth;
pub(super) use self::auth::{Authenticator, Credentials};
use super::request::{Reply, Request};
use crate::{Error, ErrorKind, Result};

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    pub(super) timeout: Duration,
    pub(super) retries: usize,
    pub(super) first_wait: Duration,
    pub(super) longest_wait: Duration,
    pub(super) max_reply_bytes: usize,
}

pub(super) struct Client {
    pub(super) http: reqwest::Client,
    /// Each address, which is free of credentials, with those that go to it.
    pub(super) servers: Vec<(Url, Authenticator)>,
    pub(super) headers: HeaderMap,
    pub(super) patience: Patience,
    /// The server that answered last.
    pub(super) current: AtomicUsize,
}

impl Client {
    /// Any reply that is not a passing failure. Each try goes round all servers before waiting.
    pub(super) async fn send(&self, request: &Request) -> Result<Reply> {
        let Patience { retries, first_wait, longest_wait, .. } = self.patience;
        let backoff = ExponentialBuilder::new()
            .with_jitter()
            .with_min_delay(first_wait)
            .with_max_delay(longest_wait)
            .with_max_times(retries);
        let notify = |error: &Error, wait: Duration| tracing::warn!(%error, ?wait, "retrying a registry request");
        (|| self.send_to_any(request)).retry(backoff).when(Error::is_retriable).notify(notify).await
    }

    async fn send_to_any(&self, request: &Request) -> Result<Reply> {
        let (first, count) = (self.current.load(Ordering::Relaxed), self.servers.len());
        let mut index = first;
        loop {
            match self.send_to(index, request).await {
                Err(error) if error.is_retriable() && (index + 1) % count != first => {
                    tracing::warn!(%error, "trying the next registry address");
                    index = (index + 1) % count;
                }
                outcome => {
                    return outcome.inspect(|_| self.current.store(index, Ordering::Relaxed));
                }
            }
        }
    }

    async fn send_to(&self, server: usize, request: &Request) -> Result<Reply> {
        let (base, authenticator) = &self.servers[server];
        let url = format!("{}{}", base.as_str().trim_end_matches('/'), request.target());
        let attempt = async || {
            let mut builder =
                self.http.request(request.method.clone(), &url).headers(self.headers.clone());
            for (name, value) in &request.headers {
                builder = builder.header(*name, value);
            }
            if let Some(body) = &request.body {
                builder = builder.body(body.clone());
            }
            let builder = authenticator.authorize(builder, self).await?;
            self.exchange(builder, format!("{} {url}", request.method)).await
        };
        let mut reply = attempt().await?;
        // A token can be revoked before it expires.
        if reply.status == StatusCode::UNAUTHORIZED && authenticator.forget_token().await {
            reply = attempt().await?;
        }
        tracing::debug!(request = %reply.request, status = reply.status.as_u16(), "the registry answered");
        if reply.is_transient() { Err(reply.error()) } else { Ok(reply) }
    }

    /// `request` names it in errors.
    async fn exchange(&self, builder: reqwest::RequestBuilder, request: String) -> Result<Reply> {
        let response = builder
            .timeout(self.patience.timeout)
            .send()
            .await
            .map_err(|error| failure(&request, error))?;
        let status = response.status();
        match read_body(response, self.patience.max_reply_bytes)
            .await
            .map_err(|error| failure(&request, error))?
        {
            Some(body) => Ok(Reply { request, status, body }),
            None => Err(Error::new(
                ErrorKind::Limit,
                format_args!(
                    "{request} gave more than the limit of {} bytes; raise it with `RegistryBuilder::max_reply_bytes`",
                    self.patience.max_reply_bytes
                ),
            )),
        }
    }
}

/// `None` as soon as the body is known to be too long.
async fn read_body(mut response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Ok(None);
    }
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// reqwest's own message says little, so this takes the innermost cause.
fn failure(request: &str, error: reqwest::Error) -> Error {
    let error = error.without_url();
    let kind = if error.is_builder() || error.is_redirect() {
        ErrorKind::Config
    } else {
        ErrorKind::Unavailable
    };
    let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    let cause = if error.is_timeout() {
        "it timed out".to_owned()
    } else {
        cause.map_or_else(|| error.to_string(), ToString::to_string)
    };
    Error::new(kind, format_args!("{request} failed: {cause}")).caused_by(error)
}
