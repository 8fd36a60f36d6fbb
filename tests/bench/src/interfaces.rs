//! Everything that users call on top of the bare codec, on the cart workload.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::thread;

use avro_runtime::registry::Server;
use avro_runtime::wire::confluent_header;
use avro_runtime::{
    AvroDeserializer, AvroRecord, AvroSerializer, Compatibility, DecodeOwned, Encode, Limits, Loss,
    Registry, Resolver, Schema, VersionWriter, blocking, encode, from_slice, to_vec, validate,
};
use schema_registry_converter::blocking::avro::{AvroDecoder, AvroEncoder};
use schema_registry_converter::blocking::schema_registry::SrSettings;
use schema_registry_converter::schema_registry_common::SubjectNameStrategy;
use serde_avro_fast::ser::SerializerConfig;

use crate::corpus::{Corpus, MESSAGES};
use crate::evolution::{Change, earlier_schema};
use crate::timing::{Contender, each, encoding, race, row, table, time, whole};
use crate::workloads::{Cart, Item, Order, Status};

#[derive(AvroRecord)]
struct DerivedItem {
    sku: String,
    quantity: i32,
    price: f64,
}

#[derive(AvroRecord)]
struct DerivedCart {
    id: i64,
    customer: String,
    status: Status,
    items: Vec<DerivedItem>,
    labels: BTreeMap<String, String>,
    coupon: Option<String>,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/cart.avsc")]
struct FileBackedCart {
    coupon: Option<String>,
    labels: BTreeMap<String, String>,
    items: Vec<Item>,
    status: Status,
    customer: String,
    id: i64,
}

/// Times `contender` beside `baseline`, which the last column names.
fn compare(name: &str, contender: Contender<'_>, baseline: Contender<'_>, baseline_name: &str) {
    let [ours, base] = race([contender, baseline]);
    let relation = if ours * 1.5 < base {
        format!("{:.1}x as fast as", base / ours)
    } else {
        format!("{:.2}x the time of", ours / base)
    };
    row(name, [time(ours), format!("{relation} {baseline_name}")]);
}

pub(crate) fn run() {
    let corpus = Corpus::<Cart>::new(MESSAGES);
    table("Interfaces, on the cart workload", &["call", "time", "compared"]);
    other_source::<DerivedCart>("derived", &corpus);
    other_source::<FileBackedCart>("file-backed", &corpus);
    let mut config = SerializerConfig::new(&corpus.fast);
    let fast_to_vec = each(&corpus.values, |cart| serde_avro_fast::to_datum_vec(cart, &mut config));
    compare("`to_vec`", each(&corpus.values, to_vec), fast_to_vec, "serde_avro_fast's");
    with_registry(&corpus);
    schema_work(&corpus);
    small_messages();
}

/// Where the fixed cost of a frame shows most.
fn small_messages() {
    let (corpus, registry) =
        (Corpus::<Order>::new(MESSAGES), blocking::Registry::new("mock://").unwrap());
    let serializer = blocking::AvroSerializer::<Order>::for_topic(&registry, "orders").unwrap();
    let deserializer = blocking::AvroDeserializer::<Order>::new(&registry);
    let framed = |order| serializer.serialize(order).unwrap().to_vec();
    let messages: Vec<Vec<u8>> = corpus.values.iter().map(framed).collect();
    assert!(
        messages
            .iter()
            .map(|message| deserializer.deserialize(message).unwrap())
            .eq(corpus.values.clone())
    );

    table("Interfaces, on the order workload", &["call", "time", "compared"]);
    let serialize =
        encoding(&corpus.values, |order, out| serializer.serialize_into(order, out).unwrap());
    compare("`AvroSerializer`, blocking", serialize, corpus.our_encode(), "`encode`");
    let deserialize = each(&messages, |message| deserializer.deserialize(message));
    compare("`AvroDeserializer`, blocking", deserialize, corpus.our_decode(), "`from_slice`");
}

fn other_source<T: Encode + DecodeOwned>(source: &str, corpus: &Corpus<Cart>) {
    // Both sets of values are made here, so that they lie in memory alike.
    let generated: Vec<Cart> = corpus.data.iter().map(|datum| from_slice(datum).unwrap()).collect();
    let values: Vec<T> = corpus.data.iter().map(|datum| from_slice(datum).unwrap()).collect();
    assert!(values.iter().map(|value| to_vec(value).unwrap()).eq(corpus.data.clone()));
    let (ours, baseline) = (
        encoding(&values, |v, out| encode(v, out).unwrap()),
        encoding(&generated, |v, out| encode(v, out).unwrap()),
    );
    compare(&format!("{source} type, encode"), ours, baseline, "the generated type");
    compare(
        &format!("{source} type, decode"),
        each(&corpus.data, |datum| from_slice::<T>(datum)),
        corpus.our_decode(),
        "the generated type",
    );
}

fn with_registry(corpus: &Corpus<Cart>) {
    let (server, tokio) = (
        Server::start().unwrap(),
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(),
    );
    let (registry, blocking_registry) =
        (Registry::new(&server.url()).unwrap(), blocking::Registry::new(&server.url()).unwrap());
    let serializer = tokio.block_on(AvroSerializer::<Cart>::for_topic(&registry, "carts")).unwrap();
    let blocking_serializer =
        blocking::AvroSerializer::<Cart>::for_topic(&blocking_registry, "carts").unwrap();
    let (deserializer, blocking_deserializer) = (
        AvroDeserializer::<Cart>::new(&registry),
        blocking::AvroDeserializer::<Cart>::new(&blocking_registry),
    );
    let messages: Vec<Vec<u8>> =
        corpus.values.iter().map(|cart| serializer.serialize(cart).unwrap()).collect();
    let serialize = || {
        encoding(&corpus.values, |cart, buffer| serializer.serialize_into(cart, buffer).unwrap())
    };
    let deserialize =
        |messages| each(messages, |message: &Vec<u8>| blocking_deserializer.deserialize(message));
    let deserialize_async = |messages: &[Vec<u8>]| {
        tokio.block_on(async {
            for message in messages {
                black_box(&deserializer.deserialize(black_box(message)).await);
            }
        });
    };

    compare("`AvroSerializer`", serialize(), corpus.our_encode(), "`encode`");
    let ours = encoding(&corpus.values, |cart, buffer| {
        blocking_serializer.serialize_into(cart, buffer).unwrap()
    });
    compare("`AvroSerializer`, blocking", ours, corpus.our_encode(), "`encode`");
    compare(
        "`AvroDeserializer`",
        whole(MESSAGES, || deserialize_async(&messages)),
        corpus.our_decode(),
        "`from_slice`",
    );
    compare(
        "`AvroDeserializer`, blocking",
        deserialize(&messages),
        corpus.our_decode(),
        "`from_slice`",
    );

    let interleaved = eight_versions(corpus, &blocking_registry);
    assert!(
        interleaved
            .iter()
            .chain(&messages)
            .all(|message| blocking_deserializer.deserialize(message).is_ok())
    );
    compare(
        "`AvroDeserializer`, eight versions",
        whole(MESSAGES, || deserialize_async(&interleaved)),
        corpus.our_decode(),
        "`from_slice`",
    );
    compare(
        "`AvroDeserializer`, blocking, eight versions",
        deserialize(&interleaved),
        corpus.our_decode(),
        "`from_slice`",
    );

    let deserialize_one =
        |message: &[u8]| _ = black_box(&blocking_deserializer.deserialize(message));
    let decode_one = |datum: &[u8]| _ = black_box(&from_slice::<Cart>(datum));
    let [one, two, bare_one, bare_two] = race([
        on_threads(1, &messages, &deserialize_one),
        on_threads(2, &messages, &deserialize_one),
        on_threads(1, &corpus.data, &decode_one),
        on_threads(2, &corpus.data, &decode_one),
    ]);
    let (shared, bare) = (one / two, bare_one / bare_two);
    let scaling =
        format!("{shared:.2}x the throughput of one thread; `from_slice` gets {bare:.2}x");
    row("two threads, one deserializer", [time(two), scaling]);

    let (encoder, decoder) = (
        AvroEncoder::new(SrSettings::new(server.url())),
        AvroDecoder::new(SrSettings::new(server.url())),
    );
    let strategy = SubjectNameStrategy::TopicNameStrategy("carts".to_owned(), false);
    let convert = |message: &Vec<u8>| {
        apache_avro_of_converter::from_value::<Cart>(&decoder.decode(Some(message)).unwrap().value)
            .unwrap()
    };
    for (cart, message) in corpus.values.iter().zip(&messages) {
        assert_eq!(
            (
                &convert(message),
                &blocking_deserializer
                    .deserialize(&encoder.encode_struct(cart, &strategy).unwrap())
                    .unwrap()
            ),
            (cart, cart)
        );
    }
    let converter = "schema_registry_converter";
    compare(
        "`serialize`",
        each(&corpus.values, |cart| serializer.serialize(cart)),
        each(&corpus.values, |cart| encoder.encode_struct(cart, &strategy)),
        converter,
    );
    compare("`deserialize`", deserialize(&messages), each(&messages, convert), converter);
    let mut reused = corpus.values[0].clone();
    let overwrite = each(&messages, |message| {
        blocking_deserializer.deserialize_into(message, black_box(&mut reused))
    });
    compare("`deserialize_into`", overwrite, each(&messages, convert), converter);

    let validator = blocking::Validator::for_topic(&blocking_registry, "carts");
    compare(
        "`Validator`",
        each(&messages, |message| validator.validate(Some(message), &()).unwrap()),
        corpus.our_decode(),
        "`from_slice`",
    );
}

fn on_threads<'a>(
    threads: usize,
    messages: &'a [Vec<u8>],
    handle: &'a (impl Fn(&[u8]) + Sync),
) -> Contender<'a> {
    const PASSES: usize = 8;
    let work = move || (0..PASSES).flat_map(|_| messages).for_each(|message| handle(message));
    whole(threads * PASSES * messages.len(), move || {
        thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))))
    })
}

/// The carts under the current schema and seven earlier ones, in an order without a pattern.
fn eight_versions(corpus: &Corpus<Cart>, registry: &blocking::Registry) -> Vec<Vec<u8>> {
    registry.set_level(None, Compatibility::None).unwrap();
    let versions: Vec<_> = (0..8)
        .map(|bits| {
            let changes = [Change::Add, Change::Drop, Change::Promote]
                .into_iter()
                .enumerate()
                .filter(|(bit, _)| bits >> bit & 1 == 1);
            let schema =
                earlier_schema(&corpus.schema, &Vec::from_iter(changes.map(|(_, change)| change)));
            (
                registry.register("versions", &schema).unwrap().id.unwrap(),
                Corpus::<Cart>::written_as(schema, MESSAGES).data,
            )
        })
        .collect();
    let message = |(index, cart): (usize, &Cart)| {
        let (id, data) = &versions[cart.id as usize % 8];
        [&confluent_header(*id), &data[index][..]].concat()
    };
    corpus.values.iter().enumerate().map(message).collect()
}

fn schema_work(corpus: &Corpus<Cart>) {
    let earlier = earlier_schema(&corpus.schema, &[Change::Add]);
    let writer = VersionWriter::<Cart>::new(&earlier, Loss::Allow).unwrap();
    compare(
        "`VersionWriter`",
        encoding(&corpus.values, |cart, buffer| writer.encode(cart, buffer).unwrap()),
        corpus.fast_encode(),
        "serde_avro_fast's plain encode",
    );
    compare(
        "`validate`",
        each(&corpus.data, |datum| validate(&corpus.schema, datum, &Limits::new()).unwrap()),
        corpus.our_decode(),
        "`from_slice`",
    );

    let texts = vec![corpus.schema.json(); 64];
    let parse = || each(&texts, |text| Schema::parse(text));
    compare(
        "`Schema::parse`",
        parse(),
        each(&texts, |text| text.parse::<serde_avro_fast::Schema>()),
        "serde_avro_fast's",
    );
    compare(
        "`Schema::parse`",
        parse(),
        each(&texts, |text| apache_avro::Schema::parse_str(text)),
        "apache-avro's",
    );
    compare(
        "`Resolver::new`",
        each(&texts, |_| Resolver::<Cart>::new(&earlier)),
        parse(),
        "`Schema::parse`",
    );
}
