//! The six workloads, through the bare codec.

use avro_runtime::{decode_into, from_slice};
use serde_avro_fast::from_datum_slice;

use crate::corpus::{Corpus, MESSAGES, Message};
use crate::evolution::{Change, earlier_schema};
use crate::timing::{each, encoding, geometric_mean, race, row, speedup, table};
use crate::{apache, chart, protobuf, workloads};

pub(crate) const OPERATIONS: [&str; 5] =
    ["encode", "decode, owned", "decode, reused", "decode, borrowed", "decode, evolved"];

pub(crate) struct Measured {
    pub(crate) name: &'static str,
    bytes: usize,
    /// For each of the operations.
    pub(crate) ours: [f64; 5],
    pub(crate) fast: [f64; 5],
    /// Encode, decode, and decode through `Value` with a reader's schema.
    apache: [f64; 3],
    /// Encode and decode.
    prost: [f64; 2],
}

/// `borrowed` times our view and the peer's; its type has a lifetime, which only a closure can name.
fn measure<
    T: Message,
    A: serde::Serialize + serde::de::DeserializeOwned,
    P: prost::Message + Default + PartialEq + for<'v> From<&'v T>,
>(
    name: &'static str,
    borrowed: impl Fn(&Corpus<T>) -> [f64; 2],
) -> Measured {
    let corpus = Corpus::<T>::new(MESSAGES);
    let evolved = Corpus::<T>::written_as(
        earlier_schema(&corpus.schema, &[Change::Add, Change::Drop, Change::Promote]),
        MESSAGES,
    );

    let protos: Vec<P> = corpus.values.iter().map(P::from).collect();
    let proto_data: Vec<Vec<u8>> = protos.iter().map(P::encode_to_vec).collect();
    assert!(
        proto_data
            .iter()
            .map(|datum| P::decode(&datum[..]).unwrap())
            .eq(corpus.values.iter().map(P::from))
    );

    let [encode, fast_encode, prost_encode] = race([
        corpus.our_encode(),
        corpus.fast_encode(),
        encoding(&protos, |proto, buffer| proto.encode(buffer).unwrap()),
    ]);
    let mut reused = corpus.values[0].clone();
    let [owned, reuse, resolved, fast_owned, fast_resolved, prost_decode] = race([
        corpus.our_decode(),
        each(&corpus.data, |datum| decode_into(datum, std::hint::black_box(&mut reused)).unwrap()),
        evolved.our_resolve(),
        corpus.fast_decode(),
        evolved.fast_decode(),
        each(&proto_data, |datum| P::decode(&datum[..])),
    ]);
    let [view, fast_view] = borrowed(&corpus);
    Measured {
        name,
        bytes: corpus.mean_bytes(),
        ours: [encode, owned, reuse, view, resolved],
        fast: [fast_encode, fast_owned, fast_owned, fast_view, fast_resolved],
        apache: apache::measure::<T, A>(&corpus, &evolved),
        prost: [prost_encode, prost_decode],
    }
}

macro_rules! workloads {
    ($($name:literal $owned:ident $view:ident $apache:ty,)*) => {[$(
        measure::<workloads::$owned, $apache, protobuf::$owned>($name, |corpus| {
            for datum in &corpus.data {
                assert_eq!(from_slice::<workloads::$view>(datum).unwrap(), from_datum_slice(datum, &corpus.fast).unwrap());
            }
            race([
                each(&corpus.data, |datum| from_slice::<workloads::$view>(datum)),
                each(&corpus.data, |datum| from_datum_slice::<workloads::$view>(datum, &corpus.fast)),
            ])
        })
    ),*]};
}

pub(crate) fn run(chart_file: Option<&str>) {
    let all = workloads! {
        "order" Order OrderView workloads::Order,
        "tick" Tick Tick workloads::Tick,
        "wide" Wide WideView workloads::Wide,
        "cart" Cart CartView workloads::Cart,
        "telemetry" Telemetry TelemetryView workloads::Telemetry,
        "ledger" Ledger LedgerView apache::Ledger,
    };
    let means = |columns: usize, ratio: &dyn Fn(&Measured, usize) -> f64| {
        let mean = |column| {
            format!(
                "**{:.2}x**",
                geometric_mean(all.iter().map(|measured| ratio(measured, column)))
            )
        };
        row("geometric mean", (0..columns).map(mean));
    };

    table(
        "Speed over serde_avro_fast, and our time for one message",
        &[&["workload"], &OPERATIONS[..]].concat(),
    );
    for Measured { name, bytes, ours, fast, .. } in &all {
        row(
            &format!("{name} ({bytes} B)"),
            (0..5).map(|column| speedup(ours[column], fast[column])),
        );
    }
    means(5, &|measured, column| measured.fast[column] / measured.ours[column]);

    let columns = [
        "workload",
        "apache-avro encode",
        "decode",
        "evolved",
        "prost encode",
        "decode",
        "our evolved time over same-schema",
    ];
    let ratio = |Measured { ours, apache, prost, .. }: &Measured, column: usize| {
        [
            apache[0] / ours[0],
            apache[1] / ours[1],
            apache[2] / ours[4],
            prost[0] / ours[0],
            prost[1] / ours[1],
            ours[4] / ours[1],
        ][column]
    };
    table("Speed over the other peers", &columns);
    for measured in &all {
        row(
            measured.name,
            (0..6).map(|column| {
                format!("{:.*}x", if column == 5 { 2 } else { 1 }, ratio(measured, column))
            }),
        );
    }
    means(6, &ratio);
    if let Some(file) = chart_file {
        std::fs::write(file, chart::svg(&all)).expect("the chart's file can be written");
    }
}
