//! Data that is read by walking a schema, with no Rust type of its own.

pub(crate) mod json;
mod transcode;
pub(crate) mod validate;
pub(crate) mod walk;

pub(crate) use self::json::default_json;
pub use self::json::to_json;
pub(crate) use self::transcode::Transcoding;
pub use self::validate::validate;
