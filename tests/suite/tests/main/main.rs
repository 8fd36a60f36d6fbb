//! Tests that need nothing but this repository.

mod codec;
mod container;
mod derive;
mod derive_from_file;
mod generated_types;
mod generator;
mod generic;
mod json;
mod limits;
mod properties;
mod records;
mod registry;
mod resolution;
mod schema;
mod versions;
mod wire;

#[global_allocator]
static ALLOCATOR: avro_test_support::Counting = avro_test_support::Counting;
