//! Data that is read by walking a schema, with no Rust type of its own.

mod json;
mod transcode;
mod validate;
pub(crate) mod walk;

pub(crate) use self::json::default_json;
pub use self::json::to_json;
pub(crate) use self::transcode::Transcoder;
pub use self::validate::validate;
