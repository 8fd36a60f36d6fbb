//! What the tests and the benchmark share.

mod data;
pub mod http;
mod memory;

pub use crate::data::{Sampler, put_bytes, put_long};
pub use crate::memory::{Counting, Usage, heap_usage};
