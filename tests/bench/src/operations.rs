//! The five operations of the bare codec, beside serde_avro_fast's.

use std::hint::black_box;

use avro_runtime::decode_into;

use crate::corpus::{Corpus, Message};
use crate::evolution::{Change, earlier_schema};
use crate::timing::{each, race, row, speedup, table};

pub(crate) const OPERATIONS: [&str; 5] =
    ["encode", "decode, owned", "decode, reused", "decode, borrowed", "decode, evolved"];

/// Times `$view` in both libraries. It has a lifetime, which only a closure can name.
macro_rules! borrowed {
    ($view:ty) => {
        |corpus| {
            use avro_runtime::from_slice;
            use serde_avro_fast::from_datum_slice;
            use $crate::timing::{each, race};
            for datum in &corpus.data {
                let theirs: $view = from_datum_slice(datum, &corpus.fast).unwrap();
                assert_eq!(from_slice::<$view>(datum).unwrap(), theirs);
            }
            race([
                each(&corpus.data, |datum| from_slice::<$view>(datum)),
                each(&corpus.data, |datum| from_datum_slice::<$view>(datum, &corpus.fast)),
            ])
        }
    };
}

pub(crate) use borrowed;

/// A workload's messages, and those of a writer with one field added, one dropped and one promoted.
pub(crate) struct Workload<T> {
    pub(crate) same: Corpus<T>,
    pub(crate) evolved: Corpus<T>,
}

/// Nanoseconds for each of the operations.
pub(crate) struct Times {
    pub(crate) name: &'static str,
    bytes: usize,
    pub(crate) ours: [f64; 5],
    pub(crate) fast: [f64; 5],
}

impl<T: Message> Workload<T> {
    pub(crate) fn new(count: usize) -> Self {
        let same = Corpus::<T>::new(count);
        let earlier = earlier_schema(&same.schema, &[Change::Add, Change::Drop, Change::Promote]);
        Self { same, evolved: Corpus::written_as(earlier, count) }
    }

    pub(crate) fn time(&self, name: &'static str, borrowed: fn(&Corpus<T>) -> [f64; 2]) -> Times {
        let Self { same, evolved } = self;
        let [encode, fast_encode] = race([same.our_encode(), same.fast_encode()]);
        let mut reused = same.values[0].clone();
        let [owned, reuse, resolved, fast_owned, fast_resolved] = race([
            same.our_decode(),
            each(&same.data, |datum| decode_into(datum, black_box(&mut reused)).unwrap()),
            evolved.our_resolve(),
            same.fast_decode(),
            evolved.fast_decode(),
        ]);
        let [view, fast_view] = borrowed(same);
        Times {
            name,
            bytes: same.mean_bytes(),
            ours: [encode, owned, reuse, view, resolved],
            fast: [fast_encode, fast_owned, fast_owned, fast_view, fast_resolved],
        }
    }
}

pub(crate) fn print<'t>(title: &str, all: impl IntoIterator<Item = &'t Times>) {
    table(title, &[&["workload"], &OPERATIONS[..]].concat());
    for Times { name, bytes, ours, fast } in all {
        row(&format!("{name} ({bytes} B)"), (0..5).map(|at| speedup(ours[at], fast[at])));
    }
}
