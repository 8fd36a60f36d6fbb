//! Everything that users call on top of the bare codec, on a small, a usual and a large message.

mod generic;
mod schemas;
mod serdes;
mod sources;

use self::sources::{
    DerivedBatch, DerivedCart, DerivedOrder, FileBackedBatch, FileBackedCart, FileBackedOrder,
};
use crate::corpus::{Corpus, MESSAGES, Message};
use crate::timing::{Contender, race, row, speedup, table, time};
use crate::workloads::{Batch, Cart, Order};

/// One workload's cells. Every workload has the same rows.
#[derive(Default)]
struct Column {
    /// The call, what it is compared with, and the figures.
    overheads: Vec<[String; 3]>,
    speedups: Vec<[String; 3]>,
}

impl Column {
    /// Times `call` beside another of ours.
    fn overhead(&mut self, call: &str, ours: Contender<'_>, name: &str, base: Contender<'_>) {
        let [ours, base] = race([ours, base]);
        let figures = format!("{:.2}x ({})", ours / base, time(ours));
        self.overheads.push([call.into(), name.into(), figures]);
    }

    /// Times `call` beside a peer's.
    fn speedup(&mut self, call: &str, ours: Contender<'_>, name: &str, peer: Contender<'_>) {
        let [ours, peer] = race([ours, peer]);
        self.add_speedup(call, ours, name, peer);
    }

    fn add_speedup(&mut self, call: &str, ours: f64, name: &str, peer: f64) {
        self.speedups.push([call.into(), name.into(), speedup(ours, peer)]);
    }
}

fn measure<T: Message, Derived: sources::Source, FileBacked: sources::Source>(
    count: usize,
) -> Column {
    let (corpus, mut column) = (Corpus::<T>::new(count), Column::default());
    sources::measure::<T, Derived>("derived", &corpus, &mut column);
    sources::measure::<T, FileBacked>("file-backed", &corpus, &mut column);
    serdes::measure(&corpus, &mut column);
    schemas::measure(&corpus, &mut column);
    generic::measure(&corpus, &mut column);
    column
}

pub(crate) fn run() {
    let columns = [
        measure::<Order, DerivedOrder, FileBackedOrder>(MESSAGES),
        measure::<Cart, DerivedCart, FileBackedCart>(MESSAGES),
        measure::<Batch, DerivedBatch, FileBackedBatch>(1),
    ];
    let print = |title, base, rows: fn(&Column) -> &[[String; 3]]| {
        table(title, &["call", base, "order", "cart", "batch"]);
        for (at, [call, base, _]) in rows(&columns[0]).iter().enumerate() {
            let figures = columns.iter().map(|column| rows(column)[at][2].clone());
            row(call, std::iter::once(base.clone()).chain(figures));
        }
    };
    print("Interfaces: speed over a peer, and our time", "peer", |column| &column.speedups);
    print("Interfaces: time over that of the bare codec", "over", |column| &column.overheads);
}
