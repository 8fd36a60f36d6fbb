//! The types that the targets decode into.

avro_runtime::include_schemas!();
