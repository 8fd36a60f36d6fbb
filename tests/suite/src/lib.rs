//! Generated types and helpers for the tests. As a library, it also has the compiler, clippy and
//! rustdoc look at generated code.

use std::fmt::Debug;
use std::net::IpAddr;

use avro_runtime::{BoxError, Convert, Schema};

/// The default output, with views.
pub mod generated {
    avro_runtime::include_schemas!();
}

/// With serde, views, builders and chrono.
pub mod everything {
    avro_runtime::include_schemas!("everything");
}

/// With jiff.
pub mod with_jiff {
    avro_runtime::include_schemas!("jiff");
}

/// With types, derives and attributes of our own.
pub mod customized {
    avro_runtime::include_schemas!("customized");
}

/// Stores an address as its text.
pub struct AsText;

impl Convert<IpAddr> for AsText {
    type Avro = String;

    fn to_avro(address: &IpAddr) -> Result<String, BoxError> {
        Ok(address.to_string())
    }

    fn from_avro(text: String) -> Result<IpAddr, BoxError> {
        Ok(text.parse()?)
    }
}

/// A type that converts itself.
#[derive(Clone, Debug, PartialEq)]
pub struct OrderId(pub u64);

impl Convert for OrderId {
    type Avro = u64;

    fn to_avro(id: &Self) -> Result<u64, BoxError> {
        Ok(id.0)
    }

    fn from_avro(id: u64) -> Result<Self, BoxError> {
        Ok(Self(id))
    }
}

/// An order with this ID.
pub fn order(id: i64) -> generated::shop::Order {
    let ship_to = generated::shop::common::Address { city: "Oslo".to_owned() };
    generated::shop::Order { id, customer_name: "Budi".to_owned(), from: None, ship_to, note: None }
}

/// A record schema whose fields are `fields`, in JSON with single quotes.
pub fn record(name: &str, fields: &str) -> Schema {
    schema(&format!("{{'type':'record','name':'{name}','fields':[{fields}]}}"))
}

/// A schema in JSON with single quotes.
#[track_caller]
pub fn schema(text: &str) -> Schema {
    Schema::parse(&text.replace('\'', "\"")).unwrap()
}

/// The bytes of hexadecimal text, which may have spaces.
pub fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap())
        .collect()
}

/// Asserts that `result` is an error whose message has `part` in it, and returns the error.
#[track_caller]
pub fn fails<T: Debug, E: ToString>(result: Result<T, E>, part: &str) -> E {
    let error = result.expect_err("it should have failed");
    assert!(error.to_string().contains(part), "`{part}` is not in: {}", error.to_string());
    error
}
