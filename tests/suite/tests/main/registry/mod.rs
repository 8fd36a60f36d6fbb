mod apicurio;
mod confluent;
mod credentials;
mod faults;
mod serdes;
mod validator;

use std::time::Duration;

use avro_runtime::registry::RegistryBuilder;
use avro_test_support::http::{Response, reply};
use serde_json::json;

/// Default settings, but for short waits between retries.
fn impatient(url: &str) -> RegistryBuilder {
    RegistryBuilder::new(url).backoff(Duration::from_millis(1), Duration::from_millis(5))
}

fn int_schema() -> Response {
    reply(200, json!({"schema": "\"int\""}))
}

fn not_found() -> Response {
    reply(404, json!({"error_code": 40403, "message": "Schema not found"}))
}
