//! The messages of a workload, and the peers set up for them.

use std::fmt::Debug;

use avro_runtime::{DecodeOwned, Encode, Resolver, Schema, encode, from_slice, schema_of, to_vec};
use avro_test_support::Sampler;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_avro_fast::ser::SerializerConfig;
use serde_avro_fast::{from_datum_slice, to_datum};

use crate::timing::{Contender, each, encoding};

/// Enough different messages that the processor cannot learn their branches.
pub(crate) const MESSAGES: usize = 8192;

/// Every library reads and writes the same structs.
pub(crate) trait Message:
    Encode + DecodeOwned + Serialize + DeserializeOwned + Clone + PartialEq + Debug
{
}

impl<T: Encode + DecodeOwned + Serialize + DeserializeOwned + Clone + PartialEq + Debug> Message
    for T
{
}

/// Data of one writer's schema, and the values that it holds.
pub(crate) struct Corpus<T> {
    pub(crate) schema: Schema,
    pub(crate) data: Vec<Vec<u8>>,
    pub(crate) values: Vec<T>,
    pub(crate) resolver: Resolver<T>,
    /// The writer's schema as serde_avro_fast holds it.
    pub(crate) fast: serde_avro_fast::Schema,
}

impl<T: Message> Corpus<T> {
    pub(crate) fn new(count: usize) -> Self {
        let corpus = Self::written_as(schema_of::<T>().clone(), count);
        for (value, datum) in corpus.values.iter().zip(&corpus.data) {
            assert_eq!(to_vec(value).unwrap(), *datum);
            // The peer may write a map in several blocks, so its bytes are compared by their value.
            let theirs =
                to_datum(value, Vec::new(), &mut SerializerConfig::new(&corpus.fast)).unwrap();
            assert_eq!(from_slice::<T>(&theirs).unwrap(), *value);
        }
        corpus
    }

    pub(crate) fn written_as(schema: Schema, count: usize) -> Self {
        let (mut sampler, resolver) = (Sampler::typical(1), Resolver::<T>::new(&schema).unwrap());
        // Without their spare capacity, messages lie one after another, as those of a batch do.
        let sampled: Vec<Vec<u8>> = (0..count).map(|_| sampler.datum(&schema)).collect();
        let data: Vec<Vec<u8>> = sampled.iter().map(|datum| datum.to_vec()).collect();
        let values: Vec<T> = data.iter().map(|datum| resolver.decode(datum).unwrap()).collect();
        let fast: serde_avro_fast::Schema = schema.json().parse().unwrap();
        for (value, datum) in values.iter().zip(&data) {
            assert_eq!(from_datum_slice::<T>(datum, &fast).unwrap(), *value);
        }
        Self { schema, data, values, resolver, fast }
    }

    pub(crate) fn mean_bytes(&self) -> usize {
        self.data.iter().map(Vec::len).sum::<usize>() / self.data.len()
    }

    pub(crate) fn our_encode(&self) -> Contender<'_> {
        encoding(&self.values, |value, buffer| encode(value, buffer).unwrap())
    }

    pub(crate) fn fast_encode(&self) -> Contender<'_> {
        let mut config = SerializerConfig::new(&self.fast);
        encoding(&self.values, move |value, buffer| {
            to_datum(value, buffer, &mut config).unwrap();
        })
    }

    pub(crate) fn our_decode(&self) -> Contender<'_> {
        each(&self.data, |datum| from_slice::<T>(datum))
    }

    pub(crate) fn our_resolve(&self) -> Contender<'_> {
        each(&self.data, |datum| self.resolver.decode(datum))
    }

    pub(crate) fn fast_decode(&self) -> Contender<'_> {
        each(&self.data, |datum| from_datum_slice::<T>(datum, &self.fast))
    }
}
