//! Credentials. Nothing here shows one in `Debug` output, an error or a log.

use std::fmt;
use std::time::{Duration, Instant};

use reqwest::{RequestBuilder, Url};
use serde::Deserialize;
use tokio::sync::Mutex;

use super::Client;
use crate::{Error, ErrorKind, Result};

/// OAuth's client-credentials grant. Tokens are renewed before they expire.
#[derive(Clone)]
pub struct OAuth {
    token_url: String,
    client_id: String,
    client_secret: String,
    scope: Option<String>,
}

impl OAuth {
    /// Gets tokens from `token_url`.
    pub fn new(
        token_url: impl Into<String>,
        client_id: impl Into<String>,
        client_secret: impl Into<String>,
    ) -> Self {
        Self {
            token_url: token_url.into(),
            client_id: client_id.into(),
            client_secret: client_secret.into(),
            scope: None,
        }
    }

    /// Asks for this scope.
    #[must_use]
    pub fn scope(self, scope: impl Into<String>) -> Self {
        Self { scope: Some(scope.into()), ..self }
    }

    async fn fetch(&self, client: &Client) -> Result<Token> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: String,
            /// Some issuers send it as a string.
            #[serde(default)]
            expires_in: serde_json::Value,
        }
        let url = Url::parse(&self.token_url).map_err(|error| {
            Error::new(ErrorKind::Config, format_args!("the OAuth token URL is invalid: {error}"))
        })?;
        let request = format!("the OAuth token request to {}", url.origin().ascii_serialization());
        let form: Vec<_> = [("grant_type", "client_credentials")]
            .into_iter()
            .chain(self.scope.as_deref().map(|scope| ("scope", scope)))
            .collect();
        let builder = client
            .http
            .post(url)
            .basic_auth(&self.client_id, Some(&self.client_secret))
            .form(&form);
        let reply = client.exchange(builder, request).await?;
        if !reply.status.is_success() {
            // The body is left out, since issuers are known to quote the secret in it.
            let kind =
                if reply.is_transient() { ErrorKind::Unavailable } else { ErrorKind::Unauthorized };
            return Err(Error::new(kind, format_args!("{} gave {}", reply.request, reply.status)));
        }
        let Grant { access_token, expires_in } = reply.json()?;
        let seconds = expires_in
            .as_u64()
            .or_else(|| expires_in.as_str()?.parse().ok())
            .unwrap_or(300)
            .min(86_400);
        tracing::debug!(seconds, "got an OAuth token");
        Ok(Token {
            value: access_token,
            renew_at: Instant::now() + Duration::from_secs(seconds) * 4 / 5,
        })
    }
}

impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth").field("scope", &self.scope).finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(in crate::registry) enum Credentials {
    Basic { user: String, password: String },
    Bearer(String),
    OAuth(OAuth),
}

struct Token {
    value: String,
    renew_at: Instant,
}

pub(in crate::registry) struct Authenticator {
    credentials: Option<Credentials>,
    /// Held while a token is fetched, so that concurrent requests share it.
    token: Mutex<Option<Token>>,
}

impl Authenticator {
    pub(in crate::registry) fn new(credentials: Option<Credentials>) -> Self {
        Self { credentials, token: Mutex::new(None) }
    }

    pub(super) async fn authorize(
        &self,
        request: RequestBuilder,
        client: &Client,
    ) -> Result<RequestBuilder> {
        Ok(match &self.credentials {
            None => request,
            Some(Credentials::Basic { user, password }) => request.basic_auth(user, Some(password)),
            Some(Credentials::Bearer(token)) => request.bearer_auth(token),
            Some(Credentials::OAuth(oauth)) => {
                let mut slot = self.token.lock().await;
                let token = match slot.take().filter(|token| Instant::now() < token.renew_at) {
                    Some(token) => token,
                    None => oauth.fetch(client).await?,
                };
                request.bearer_auth(&slot.insert(token).value)
            }
        })
    }

    /// Whether there was a token, so that trying again would get a new one.
    pub(super) async fn forget_token(&self) -> bool {
        self.token.lock().await.take().is_some()
    }
}
