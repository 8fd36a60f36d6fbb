//! Schema registries: Confluent's API (also Karapace and Redpanda), Apicurio's, an embedded one, or
//! a [`Backend`] of your own.

mod apicurio;
pub(crate) mod backend;
pub(crate) mod background;
mod builder;
mod cache;
mod client;
mod confluent;
mod embedded;
mod http;
pub(crate) mod properties;
mod references;
mod request;
#[cfg(feature = "server")]
mod server;
mod types;

pub use async_trait::async_trait;
pub use reqwest;

pub use self::backend::Backend;
pub use self::builder::RegistryBuilder;
pub use self::client::Registry;
pub(crate) use self::client::Stored;
pub use self::http::OAuth;
#[cfg(feature = "server")]
pub use self::server::Server;
pub use self::types::{
    Content, Deletion, Entry, Ids, Reference, Registered, Rule, Source, Subject, Verdict, Version,
};
