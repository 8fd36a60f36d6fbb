//! The six workloads, through the bare codec.

use crate::corpus::{Corpus, MESSAGES, Message};
use crate::operations::{self, Times, Workload, borrowed};
use crate::timing::{each, encoding, geometric_mean, race, row, table};
use crate::workloads::{
    Cart, CartView, Ledger, LedgerView, Order, OrderView, Telemetry, TelemetryView, Tick, Wide,
    WideView,
};
use crate::{apache, chart, protobuf};

struct Measured {
    times: Times,
    /// Its time to encode, to decode, and to decode through `Value` with a reader's schema.
    apache: [f64; 3],
    /// Our speed over it, in encoding and in decoding.
    prost: [f64; 2],
}

fn measure<
    T: Message,
    A: serde::Serialize + serde::de::DeserializeOwned,
    P: prost::Message + Default + PartialEq + for<'v> From<&'v T>,
>(
    name: &'static str,
    borrowed: fn(&Corpus<T>) -> [f64; 2],
) -> Measured {
    let workload = Workload::<T>::new(MESSAGES);
    let corpus = &workload.same;
    let protos: Vec<P> = corpus.values.iter().map(P::from).collect();
    let proto_data: Vec<Vec<u8>> = protos.iter().map(P::encode_to_vec).collect();
    assert!(
        proto_data
            .iter()
            .map(|datum| P::decode(&datum[..]).unwrap())
            .eq(corpus.values.iter().map(P::from))
    );
    let [encode, prost_encode, decode, prost_decode] = race([
        corpus.our_encode(),
        encoding(&protos, |proto, buffer| proto.encode(buffer).unwrap()),
        corpus.our_decode(),
        each(&proto_data, |datum| P::decode(&datum[..])),
    ]);
    Measured {
        times: workload.time(name, borrowed),
        apache: apache::measure::<T, A>(corpus, &workload.evolved),
        prost: [prost_encode / encode, prost_decode / decode],
    }
}

pub(crate) fn run(chart_file: Option<&str>) {
    let all = [
        measure::<Order, Order, protobuf::Order>("order", borrowed!(OrderView)),
        measure::<Tick, Tick, protobuf::Tick>("tick", borrowed!(Tick)),
        measure::<Wide, Wide, protobuf::Wide>("wide", borrowed!(WideView)),
        measure::<Cart, Cart, protobuf::Cart>("cart", borrowed!(CartView)),
        measure::<Telemetry, Telemetry, protobuf::Telemetry>("telemetry", borrowed!(TelemetryView)),
        measure::<Ledger, apache::Ledger, protobuf::Ledger>("ledger", borrowed!(LedgerView)),
    ];
    let means = |columns: usize, ratio: &dyn Fn(&Measured, usize) -> f64| {
        let mean = |column| {
            format!(
                "**{:.2}x**",
                geometric_mean(all.iter().map(|measured| ratio(measured, column)))
            )
        };
        row("geometric mean", (0..columns).map(mean));
    };

    let times = all.each_ref().map(|measured| &measured.times);
    operations::print("Speed over serde_avro_fast, and our time for one message", times);
    means(5, &|Measured { times, .. }, column| times.fast[column] / times.ours[column]);

    let columns = [
        "workload",
        "apache-avro encode",
        "decode",
        "evolved",
        "prost encode",
        "decode",
        "our evolved time over same-schema",
    ];
    let ratio = |Measured { times: Times { ours, .. }, apache, prost, .. }: &Measured,
                 column: usize| {
        [
            apache[0] / ours[0],
            apache[1] / ours[1],
            apache[2] / ours[4],
            prost[0],
            prost[1],
            ours[4] / ours[1],
        ][column]
    };
    table("Speed over the other peers", &columns);
    for measured in &all {
        row(
            measured.times.name,
            (0..6).map(|column| {
                format!("{:.*}x", if column == 5 { 2 } else { 1 }, ratio(measured, column))
            }),
        );
    }
    means(6, &ratio);
    if let Some(file) = chart_file {
        std::fs::write(file, chart::svg(&times)).expect("the chart's file can be written");
    }
}
