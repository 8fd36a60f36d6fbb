//! The embedded registry over HTTP.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::{io, thread};

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::IntoResponse;
use percent_encoding::percent_decode_str;
use tokio::sync::oneshot;

use super::confluent::MEDIA_TYPE;
use super::embedded::Embedded;
use super::request::Request;
use crate::{Error, Result};

/// A registry with Confluent's REST routes, for development and for tests without Docker.
///
/// It keeps everything in memory and has no authentication. For production, run Confluent Schema
/// Registry, Karapace or Apicurio. Dropping it closes the port and every connection.
///
/// ```
/// use avro_runtime::registry::Server;
///
/// let server = Server::start()?;
/// let registry = avro_runtime::blocking::Registry::new(&server.url())?;
/// assert!(registry.subjects()?.is_empty());
/// # Ok::<(), avro_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, thread::JoinHandle<()>)>,
}

impl Server {
    /// Serves a new, empty registry on a free port of the loopback address.
    pub fn start() -> Result<Self> {
        Self::bind((Ipv4Addr::LOCALHOST, 0), "")
    }

    /// Serves, at `address`, the registry that is `mock://<scope>` in this process. Its contents
    /// outlive the server, unless `scope` is empty.
    pub fn bind(address: impl ToSocketAddrs, scope: &str) -> Result<Self> {
        Self::spawn(address, Embedded::named(scope))
            .map_err(|error| Error::from(error).context("cannot start the registry server"))
    }

    fn spawn(address: impl ToSocketAddrs, registry: Arc<Embedded>) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let routes = Router::new()
            .fallback(answer)
            .layer(DefaultBodyLimit::max(avro_model::MAX_SCHEMA_BYTES));
        runtime.spawn(axum::serve(listener, routes.with_state(registry)).into_future());
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new()
            .name("avro-registry-server".to_owned())
            .spawn(move || drop(runtime.block_on(stopped)))?;
        Ok(Self { address, running: Some((stop, thread)) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL for clients.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            drop(thread.join());
        }
    }
}

async fn answer(
    State(registry): State<Arc<Embedded>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> impl IntoResponse {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let query = uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let content_type = headers
        .get(CONTENT_TYPE)
        .map(|value| ("Content-Type", String::from_utf8_lossy(value.as_bytes()).into_owned()));
    let reply = registry.answer(&Request {
        method,
        segments: uri.path().split('/').skip(1).map(decode).collect(),
        query: query.map(|(key, value)| (decode(key), decode(value))).collect(),
        headers: content_type.into_iter().collect(),
        body: Some(body),
    });
    (reply.status, [(CONTENT_TYPE, MEDIA_TYPE)], reply.body)
}
