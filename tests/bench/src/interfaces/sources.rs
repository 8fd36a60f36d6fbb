//! Derived and file-backed types, beside the generated ones.

use std::collections::BTreeMap;

use avro_runtime::{AvroRecord, DecodeOwned, Encode, TimestampMillis, encode, from_slice, to_vec};

use super::Column;
use crate::corpus::{Corpus, Message};
use crate::timing::{each, encoding};
use crate::workloads::{Item, Status};

pub(super) trait Source: Encode + DecodeOwned {}

impl<T: Encode + DecodeOwned> Source for T {}

#[derive(AvroRecord)]
pub(super) struct DerivedOrder {
    id: i32,
    customer: String,
    amount: f64,
    placed_at: TimestampMillis,
    note: Option<String>,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/order.avsc")]
pub(super) struct FileBackedOrder {
    note: Option<String>,
    placed_at: TimestampMillis,
    amount: f64,
    customer: String,
    id: i32,
}

#[derive(AvroRecord)]
struct DerivedItem {
    sku: String,
    quantity: i32,
    price: f64,
}

#[derive(AvroRecord)]
pub(super) struct DerivedCart {
    id: i64,
    customer: String,
    status: Status,
    items: Vec<DerivedItem>,
    labels: BTreeMap<String, String>,
    coupon: Option<String>,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/cart.avsc")]
pub(super) struct FileBackedCart {
    coupon: Option<String>,
    labels: BTreeMap<String, String>,
    items: Vec<Item>,
    status: Status,
    customer: String,
    id: i64,
}

#[derive(AvroRecord)]
pub(super) struct DerivedBatch {
    items: Vec<DerivedItem>,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/batch.avsc", references = "schemas")]
pub(super) struct FileBackedBatch {
    items: Vec<Item>,
}

pub(super) fn measure<T: Message, S: Source>(name: &str, corpus: &Corpus<T>, column: &mut Column) {
    // Both sets of values are made here, so that they lie in memory alike.
    let generated: Vec<T> = corpus.data.iter().map(|datum| from_slice(datum).unwrap()).collect();
    let values: Vec<S> = corpus.data.iter().map(|datum| from_slice(datum).unwrap()).collect();
    assert!(values.iter().map(|value| to_vec(value).unwrap()).eq(corpus.data.clone()));
    column.overhead(
        &format!("{name} type, encode"),
        encoding(&values, |value, out| encode(value, out).unwrap()),
        "the generated type",
        encoding(&generated, |value, out| encode(value, out).unwrap()),
    );
    column.overhead(
        &format!("{name} type, decode"),
        each(&corpus.data, |datum| from_slice::<S>(datum)),
        "the generated type",
        corpus.our_decode(),
    );
}
