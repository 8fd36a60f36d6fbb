//! The in-memory registry behind `mock://` and the development server.
//!
//! It answers Confluent's REST routes, so `mock://` runs the same client code as a real registry.

mod routes;
mod store;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use reqwest::StatusCode;
use serde_json::json;

use self::store::Store;
use super::request::{Reply, Request};

#[derive(Default)]
pub(super) struct Embedded(Mutex<Store>);

/// One of Confluent's error codes, whose first three digits are the HTTP status, and its message.
struct Refusal(u32, String);

impl Embedded {
    /// The registry that the process shares under `scope`, or a new one if that is empty.
    pub(super) fn named(scope: &str) -> Arc<Self> {
        static SCOPES: Mutex<BTreeMap<String, Arc<Embedded>>> = Mutex::new(BTreeMap::new());
        match scope.trim_end_matches('/') {
            "" => Arc::default(),
            scope => SCOPES
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(scope.to_owned())
                .or_default()
                .clone(),
        }
    }

    pub(super) fn answer(&self, request: &Request) -> Reply {
        let (code, body) = match routes::route(
            &mut self.0.lock().unwrap_or_else(PoisonError::into_inner),
            request,
        ) {
            Ok(body) => (200, body),
            Err(Refusal(code, message)) => {
                (code, json!({ "error_code": code, "message": message }).to_string())
            }
        };
        let status = StatusCode::from_u16(if code > 999 { code / 100 } else { code } as u16)
            .unwrap_or_default();
        Reply { request: request.to_string(), status, body: body.into_bytes() }
    }
}
