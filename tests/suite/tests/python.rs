//! Interop with Confluent's Python client and fastavro, whose side is in `../python/peer.py`.

use std::collections::BTreeMap;
use std::fs::File;
use std::process::Command;
use std::time::Duration;

use avro_runtime::container::{Codec, WriterOptions};
use avro_runtime::kafka::rdkafka::ClientConfig;
use avro_runtime::kafka::rdkafka::mocking::MockCluster;
use avro_runtime::kafka::{Avro, Consumer, Producer, Record};
use avro_runtime::registry::Server;
use avro_runtime::wire::WireFormat;
use avro_runtime::{
    AvroRecord, AvroSerializer, Date, Decimal, Encode, LocalTimestampMicros, LocalTimestampMillis,
    Registry, SchemaChoice, SerdeConfig, TimeMicros, TimeMillis, TimestampMicros, TimestampMillis,
    Uuid, schema_of, to_vec,
};
use avro_tests::generated::Event;
use avro_tests::generated::shop::Cancelled;
use avro_tests::{hex, order};
use serde_json::{Value, json};

/// Runs one function of the Python side.
fn peer(function: &str, input: Value) -> Value {
    let python = std::env::var("PYTHON").expect("PYTHON names a Python with confluent-kafka[avro]");
    let output = Command::new(python)
        .args(["python/peer.py", function, &input.to_string()])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[derive(Clone, Debug, PartialEq, AvroRecord)]
#[avro(namespace = "interop")]
enum Amount {
    Count(i32),
    Text(String),
    Range { low: f32, high: f64 },
}

#[derive(Clone, Debug, PartialEq, AvroRecord)]
#[avro(namespace = "interop")]
struct Sample {
    date: Date,
    time_millis: TimeMillis,
    time_micros: TimeMicros,
    millis: TimestampMillis,
    micros: TimestampMicros,
    local_millis: LocalTimestampMillis,
    local_micros: LocalTimestampMicros,
    id: Uuid,
    #[avro(precision = 9, scale = 2)]
    price: Decimal,
    #[avro(precision = 9, scale = 2, size = 6)]
    fixed_price: Decimal,
    amounts: Vec<Option<Amount>>,
    labels: BTreeMap<String, Vec<u8>>,
    #[avro(default = "unknown")]
    origin: String,
}

/// The same value as `SAMPLE` in Python.
fn sample() -> Sample {
    Sample {
        date: Date(-1),
        time_millis: TimeMillis(3_723_004),
        time_micros: TimeMicros(3_723_000_005),
        millis: TimestampMillis(1_700_000_000_123),
        micros: TimestampMicros(1_700_000_000_123_456),
        local_millis: LocalTimestampMillis(1_700_000_000_123),
        local_micros: LocalTimestampMicros(1_700_000_000_123_456),
        id: "123e4567-e89b-12d3-a456-426614174000".parse().unwrap(),
        price: Decimal::new(-12_345, 2),
        fixed_price: Decimal::new(-1, 2),
        amounts: vec![
            None,
            Some(Amount::Count(3)),
            Some(Amount::Text("注文".to_owned())),
            Some(Amount::Range { low: 0.5, high: 2.0 }),
        ],
        labels: BTreeMap::from([("a".to_owned(), vec![0, 255]), ("b".to_owned(), vec![])]),
        origin: "here".to_owned(),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn both_directions_through_a_broker_and_a_registry() {
    let (cluster, server) = (MockCluster::new(1).unwrap(), Server::start().unwrap());
    for topic in ["from-python", "from-rust", "events"] {
        cluster.create_topic(topic, 1, 1).unwrap();
    }
    let (registry, mut config) = (Registry::new(&server.url()).unwrap(), ClientConfig::new());
    config.set("bootstrap.servers", cluster.bootstrap_servers());
    let setting = json!({"brokers": cluster.bootstrap_servers(), "registry": server.url(), "schema": schema_of::<Sample>().json()});

    let python_bytes = peer("produce", setting.clone());
    let serializer = AvroSerializer::<Sample>::new(
        &registry,
        SerdeConfig::topic("from-python").schema(SchemaChoice::LookUp),
    )
    .await
    .unwrap();
    assert_eq!(
        serializer.serialize(&sample()).unwrap(),
        hex(python_bytes["sample"].as_str().unwrap())
    );
    let raw = AvroSerializer::<[u8]>::for_topic(&registry, "raw").await.unwrap();
    assert_eq!(raw.serialize(b"raw").unwrap(), hex(python_bytes["raw"].as_str().unwrap()));

    let mut consumer = Consumer::<Avro<String>, Sample>::new(
        config.clone().set("group.id", "rust"),
        &registry,
        &["from-python"],
    )
    .unwrap();
    let earlier = Sample { origin: "unknown".to_owned(), ..sample() };
    for (key, value) in [
        ("earlier", Some(earlier)),
        ("current", Some(sample())),
        ("header", Some(sample())),
        ("gone", None),
    ] {
        let message =
            tokio::time::timeout(Duration::from_secs(60), consumer.recv()).await.unwrap().unwrap();
        assert_eq!((message.key.as_deref(), message.value), (Some(key), value));
    }

    for (key, format, value) in [
        ("prefix", WireFormat::CONFLUENT, Some(&sample())),
        ("header", WireFormat::CONFLUENT_HEADER, Some(&sample())),
        ("gone", WireFormat::CONFLUENT, None),
    ] {
        let topic = SerdeConfig::topic("from-rust");
        let producer = Producer::<Avro<String>, Sample>::with_config(
            &config,
            &registry,
            topic.clone(),
            topic.format(format),
        )
        .await
        .unwrap();
        producer
            .send_record(Record::new(Some(&key.to_owned()), value))
            .await
            .unwrap()
            .await
            .unwrap();
    }
    let with_references = SerdeConfig::topic("events").schema(SchemaChoice::RegisterWithReferences);
    let producer =
        Producer::<(), Event>::with_config(&config, &registry, SerdeConfig::new(), with_references)
            .await
            .unwrap();
    producer.send(&(), &Event::Order(order(1))).await.unwrap().await.unwrap();
    let seen = peer("consume", setting);
    assert_eq!(seen["samples"], json!([["prefix", true], ["header", true], ["gone", null]]));
    assert_eq!(
        (&seen["evolved"], &seen["event"]["ship_to"]),
        (&json!({"origin": "here", "added": 7}), &json!({"city": "Oslo"}))
    );

    let from_python = hex(seen["cancelled"].as_str().unwrap());
    let event = avro_runtime::AvroDeserializer::<Event>::new(&registry)
        .deserialize(&from_python)
        .await
        .unwrap();
    assert_eq!(event, Event::Cancelled(Cancelled { id: 4, return_to: Some(order(1).ship_to) }));
}

#[test]
fn confluents_client_administers_the_development_server() {
    let server = Server::start().unwrap();
    let expected = json!({"ids": [1, 2], "versions": [1, 2], "compatible": false, "refused": 409, "level": "FULL", "deleted": [1, 2], "subjects": []});
    assert_eq!(peer("administer", json!({"registry": server.url()})), expected);
}

#[test]
fn fastavro_reads_container_files_in_every_codec() {
    let directory = tempfile::tempdir().unwrap();
    for codec in [Codec::Null, Codec::Deflate, Codec::Snappy, Codec::Zstandard] {
        let path = directory.path().join(codec.name());
        let mut writer = WriterOptions::new()
            .codec(codec)
            .block_bytes(1000)
            .metadata("by", "rust")
            .open(File::create(&path).unwrap())
            .unwrap();
        (0..100).for_each(|_| writer.append(&sample()).unwrap());
        writer.finish().unwrap();
        assert_eq!(
            peer("read_container", json!({"path": path})),
            json!({"codec": codec.name(), "by": "rust", "samples": 100})
        );
    }
}

#[test]
fn fastavro_reads_derived_types() {
    #[derive(AvroRecord)]
    #[avro(namespace = "a", rename_all = "camelCase")]
    struct Tree<'a, T> {
        node_label: &'a str,
        #[avro(default = Color::Red)]
        color: Color,
        shade: Option<Color>,
        children: Vec<Tree<'a, T>>,
        payload: T,
    }
    #[derive(AvroRecord)]
    enum Color {
        Red,
        #[avro(other)]
        Blue,
    }
    #[derive(AvroRecord)]
    struct Pair {
        left: Tree<'static, u32>,
        right: Tree<'static, [u8; 1]>,
        #[avro(default = Some(1))]
        again: Option<u8>,
        same_size: [u8; 1],
    }
    fn case<T: Encode>(value: T) -> Value {
        json!({"schema": schema_of::<T>().json(), "datum": to_vec(&value).unwrap()})
    }
    fn leaf<T>(payload: T) -> Tree<'static, T> {
        Tree {
            node_label: "é",
            color: Color::Blue,
            shade: Some(Color::Red),
            children: vec![],
            payload,
        }
    }
    let tree = |children: Value, payload: Value| json!({"nodeLabel": "é", "color": "Blue", "shade": "Red", "children": children, "payload": payload});
    let pair = Pair {
        left: Tree { children: vec![leaf(u32::MAX)], ..leaf(0) },
        right: leaf([65]),
        again: None,
        same_size: [66],
    };
    let cases = json!([
        case(pair),
        case(sample().amounts),
        case(avro_tests::generated::kinds::Point::default())
    ]);
    let expected = json!([
        {"left": tree(json!([tree(json!([]), json!(u32::MAX))]), json!(0)), "right": tree(json!([]), json!("A")), "again": null, "same_size": "B"},
        [null, 3, "注文", {"low": 0.5, "high": 2.0}],
        {"x": 0.0, "label": "origin"},
    ]);
    assert_eq!(peer("read_data", json!({"cases": cases})), expected);
}
