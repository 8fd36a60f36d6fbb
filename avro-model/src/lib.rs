//! The Avro schema model that `avro-build` and `avro-runtime` share.
//!
//! A [`Parser`] links any number of schema texts into a [`Graph`] of types. A [`Schema`] is a graph
//! with a root, and a [`plan::Plan`] says how data of one schema becomes data of another.
//! Applications use the parts that `avro-runtime` re-exports.

mod compatibility;
mod defaults;
mod diagnostic;
mod fingerprint;
mod graph;
mod json;
mod logical;
mod name;
mod parse;
pub mod plan;
mod schema;
mod text;

pub use compatibility::{Compatibility, Incompatible, Reason, UnknownLevel};
pub use diagnostic::{Diagnostic, Problem, Span};
pub use fingerprint::{Fingerprints, crc64};
pub use graph::{Attributes, Field, Graph, Kind, Named, Node, NodeId};
pub use json::{Json, quote};
pub use logical::{Logical, Unit, is_uuid, unscaled_i128};
pub use name::{Name, is_legal_name};
pub use parse::{Linked, Parser, Source};
pub use schema::{MAX_SCHEMA_BYTES, Schema, SchemaError};
pub use text::Style;
