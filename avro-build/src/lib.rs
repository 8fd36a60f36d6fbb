//! Generates Rust types from Avro schema files.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), avro_build::Error> {
//!     avro_build::Config::new().schemas("schemas").compile()?;
//!     Ok(())
//! }
//! ```
//!
//! The crate then includes the types with `avro_runtime::include_schemas!()`. [`Config`] lists the
//! options.

mod config;
mod emit;
mod error;
mod evolution;
mod generate;
mod load;
mod names;
mod render;
mod types;

pub use avro_model::Compatibility;

pub use crate::config::{Config, TimeTypes};
pub use crate::error::Error;
pub use crate::generate::{Generated, GeneratedType};

/// What `avro-derive` and `cargo-avro` share with the generator. Not public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::emit::wire::{outline, scalar_marker, type_literal, type_name};
    pub use crate::emit::{
        Body, Codec, FieldCodec, Identity, VariantCodec, logical_marker, text_literal,
    };
    pub use crate::evolution::{check_history, find_breaks};
    pub use crate::generate::import;
    pub use crate::load::{Loaded, nearest, schema_files};
    pub use crate::names::{Case, variant_name};
}
