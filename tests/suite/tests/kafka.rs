//! The typed producer and consumer, through rdkafka's mock cluster. With `BOOTSTRAP_SERVERS` set,
//! the outage test uses that broker instead, where the topic `outage` must have four partitions.

use std::collections::BTreeSet;
use std::time::Duration;

use avro_runtime::kafka::rdkafka::consumer::{CommitMode, Consumer as _};
use avro_runtime::kafka::rdkafka::message::Message as _;
use avro_runtime::kafka::rdkafka::mocking::MockCluster;
use avro_runtime::kafka::rdkafka::producer::{DefaultProducerContext, FutureRecord};
use avro_runtime::kafka::rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};
use avro_runtime::kafka::rdkafka::{ClientConfig, Offset, TopicPartitionList};
use avro_runtime::kafka::{Avro, Consumer, Key, Message, Producer, Record, RecvError};
use avro_runtime::registry::Server;
use avro_runtime::wire::{Headers, WireFormat};
use avro_runtime::{AvroRecord, DecodeOwned, Registry, SchemaChoice, SerdeConfig, SubjectStrategy};
use avro_test_support::http::{Stub, reply};
use avro_tests::generated::Event;
use avro_tests::generated::shop::Cancelled;
use avro_tests::{fails, order, record};
use tokio::time::timeout;

fn cluster(
    topic: &str,
    partitions: i32,
) -> (MockCluster<'static, DefaultProducerContext>, ClientConfig) {
    let cluster = MockCluster::new(1).unwrap();
    cluster.create_topic(topic, partitions, 1).unwrap();
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", cluster.bootstrap_servers());
    (cluster, config)
}

fn in_group(config: &ClientConfig) -> ClientConfig {
    config
        .clone()
        .set("group.id", "tests")
        .set("session.timeout.ms", "6000")
        .set("heartbeat.interval.ms", "500")
        .clone()
}

async fn next<K: Key, V: DecodeOwned + Send + 'static>(
    consumer: &mut Consumer<K, V>,
) -> Result<Message<K::Received, V>, RecvError> {
    timeout(Duration::from_secs(60), consumer.recv()).await.expect("no message came")
}

#[tokio::test]
async fn keys_headers_tombstones_and_several_event_types() {
    let ((_cluster, config), registry) = (cluster("t", 1), Registry::new("mock://").unwrap());
    let keys = SerdeConfig::topic("t").format(WireFormat::CONFLUENT_HEADER);
    let values = keys.clone().strategy(SubjectStrategy::Record);
    let producer =
        Producer::<Avro<i64>, Event>::with_config(&config, &registry, keys, values).await.unwrap();
    let (placed, cancelled) =
        (Event::Order(order(1)), Event::Cancelled(Cancelled { id: 1, return_to: None }));
    producer
        .send_record(Record::new(Some(&7), Some(&placed)).header("trace", "abc").timestamp(1234))
        .await
        .unwrap();
    producer.send_record(Record::new(None, Some(&cancelled))).await.unwrap();
    assert_eq!(
        producer.send_record(Record::new(Some(&7), None)).await.unwrap().await.unwrap().offset,
        2
    );

    let mut consumer =
        Consumer::<Avro<i64>, Event>::new(&in_group(&config), &registry, &["t"]).unwrap();
    let first = next(&mut consumer).await.unwrap();
    assert_eq!(
        (first.key, first.value, first.timestamp.to_millis()),
        (Some(7), Some(placed), Some(1234))
    );
    assert_eq!(first.headers.unwrap().last_value("trace"), Some(&b"abc"[..]));
    for expected in [(None, Some(cancelled)), (Some(7), None)] {
        assert_eq!(
            next(&mut consumer).await.map(|message| (message.key, message.value)).unwrap(),
            expected
        );
    }
}

/// Java's `Utils.murmur2` of these keys, from the test of Kafka's own client.
#[tokio::test]
async fn keys_land_where_javas_producer_puts_them() {
    let ((_cluster, config), registry) = (cluster("t", 37), Registry::new("mock://").unwrap());
    let producer = Producer::<String, i32>::new(&config, &registry, "t").await.unwrap();
    for (key, hash) in [
        ("21", -973_932_308),
        ("foobar", -790_332_482),
        ("a-little-bit-long-string", -985_981_536),
        ("abc", 479_470_107),
    ] {
        assert_eq!(
            producer.send(key, &1).await.unwrap().await.unwrap().partition,
            (hash & i32::MAX) % 37
        );
    }
    Producer::<(), i32>::new(config.clone().set("acks", "1"), &registry, "t").await.unwrap();
}

#[tokio::test]
async fn a_failure_that_nobody_waited_for_is_reported_by_flush() {
    let ((cluster, config), registry) = (cluster("t", 1), Registry::new("mock://").unwrap());
    let producer = Producer::<(), i32>::new(
        config.clone().set("queue.buffering.max.messages", "2"),
        &registry,
        "t",
    )
    .await
    .unwrap();
    cluster.request_errors(
        RDKafkaApiKey::Produce,
        &[RDKafkaRespErr::RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE],
    );
    producer.send(&(), &1).await.unwrap();
    fails(producer.flush().await, "1 messages were not delivered");
    for number in 0..20 {
        producer.send(&(), &number).await.unwrap();
    }
    producer.flush().await.unwrap();
}

#[tokio::test]
async fn a_bad_message_is_handed_over_and_an_offset_is_stored_only_when_done() {
    let ((_cluster, config), registry) = (cluster("t", 1), Registry::new("mock://").unwrap());
    let producer = Producer::<String, i32>::new(&config, &registry, "t").await.unwrap();
    producer
        .client()
        .send(FutureRecord::to("t").key("k").payload("{}"), Duration::ZERO)
        .await
        .unwrap();
    producer.send("k", &1).await.unwrap();
    // Dropping it sends what is still queued.
    drop(producer);

    let mut consumer = Consumer::<String, i32>::new(
        in_group(&config).set("enable.auto.offset.store", "true"),
        &registry,
        &["t"],
    )
    .unwrap();
    let committed = |consumer: &Consumer<String, i32>| {
        drop(consumer.client().commit_consumer_state(CommitMode::Sync));
        consumer.client().committed(Duration::from_secs(10)).unwrap().elements()[0].offset()
    };
    let Err(RecvError::BadMessage(bad)) = next(&mut consumer).await else {
        panic!("it should be bad")
    };
    assert_eq!(
        (bad.raw.topic(), bad.raw.partition(), bad.raw.offset(), bad.raw.payload()),
        ("t", 0, 0, Some(&b"{}"[..]))
    );
    assert_eq!(committed(&consumer), Offset::Invalid);
    assert_eq!(
        (next(&mut consumer).await.unwrap().value, committed(&consumer)),
        (Some(1), Offset::Offset(1))
    );
    consumer.ack().unwrap();
    assert_eq!(committed(&consumer), Offset::Offset(2));
}

#[derive(AvroRecord)]
struct Numbered {
    number: i64,
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_lost_to_an_outage_cancellations_a_crash_or_a_rebalance() {
    const MESSAGES: i64 = 100_000;
    let ((_cluster, mut config), direct) =
        (cluster("outage", 4), Registry::new("mock://outage").unwrap());
    if let Ok(brokers) = std::env::var("BOOTSTRAP_SERVERS") {
        config.set("bootstrap.servers", brokers);
    }
    for version in 0..5 {
        let padding = format!(
            "{{'name':'pad{version}','type':'int','default':0}},{{'name':'number','type':'long'}}"
        );
        direct.register("outage-value", &record("Numbered", &padding)).await.unwrap();
        let latest = SerdeConfig::topic("outage").schema(SchemaChoice::Latest);
        let producer =
            Producer::<String, Numbered>::with_config(&config, &direct, SerdeConfig::new(), latest)
                .await
                .unwrap();
        for number in version * MESSAGES / 5..(version + 1) * MESSAGES / 5 {
            producer.send(&number.to_string(), &Numbered { number }).await.unwrap();
        }
        producer.flush().await.unwrap();
    }

    let mut server = Some(Server::bind("127.0.0.1:0", "outage").unwrap());
    let address = server.as_ref().unwrap().address();
    let subscribe = || {
        let registry = Registry::builder(&format!("http://{address}")).retries(0).build().unwrap();
        Consumer::<String, Numbered>::new(
            in_group(&config).set("auto.commit.interval.ms", "50"),
            &registry,
            &["outage"],
        )
        .unwrap()
    };
    let (mut consumer, mut processed, mut interruptions) = (subscribe(), BTreeSet::new(), 0);
    while processed.len() < 60_000 {
        if processed.len() == 1000 && interruptions == 0 {
            server = None;
        }
        // The short timeout cancels many calls, also while a schema is being fetched.
        match timeout(
            Duration::from_millis(if interruptions % 2 == 0 { 1 } else { 500 }),
            consumer.recv(),
        )
        .await
        {
            Ok(Ok(message)) => drop(processed.insert(message.value.unwrap().number)),
            Ok(Err(RecvError::BadMessage(bad))) => panic!("{bad:?}"),
            Ok(Err(RecvError::Interrupted(_))) | Err(_) if server.is_some() => {
                interruptions += i32::from(interruptions > 0)
            }
            _ => {
                interruptions += 1;
                server = (interruptions > 10).then(|| Server::bind(address, "outage").unwrap());
            }
        }
    }
    assert!(interruptions > 10, "the outage was never met");

    // Received but not processed, and gone with everything that was stored committed.
    let unprocessed = next(&mut consumer).await.unwrap().value.unwrap().number;
    drop(consumer.client().commit_consumer_state(CommitMode::Sync));
    drop(consumer);
    assert!(!processed.contains(&unprocessed));

    let mut members = [subscribe(), subscribe()];
    while processed.len() < MESSAGES as usize {
        let [first, second] = &mut members;
        let message =
            tokio::select!(message = next(first) => message, message = next(second) => message);
        processed.extend(message.ok().map(|message| message.value.unwrap().number));
    }
    assert!(processed.into_iter().eq(0..MESSAGES));
    let assigned: Vec<TopicPartitionList> =
        members.iter().map(|member| member.client().assignment().unwrap()).collect();
    assert_eq!(assigned[0].count() + assigned[1].count(), 4);
}

#[tokio::test]
async fn a_copied_id_is_dropped_and_a_slow_registry_outlasts_short_timeouts() {
    let ((_cluster, config), registry) = (cluster("t", 1), Registry::new("mock://").unwrap());
    let producer = Producer::<(), i32>::new(&config, &registry, "t").await.unwrap();
    let copied = Record::new(None, Some(&7)).header("__value_schema_id", &[0, 0, 0, 0, 9]);
    producer.send_record(copied).await.unwrap().await.unwrap();

    let slow = Stub::start(|_| {
        std::thread::sleep(Duration::from_millis(100));
        reply(200, r#"{"schema":"\"int\""}"#)
    });
    let mut consumer =
        Consumer::<(), i32>::new(&in_group(&config), &Registry::new(&slow.url()).unwrap(), &["t"])
            .unwrap();
    for _ in 0..6000 {
        if let Ok(message) = timeout(Duration::from_millis(10), consumer.recv()).await {
            return assert_eq!((message.unwrap().value, slow.requests().len()), (Some(7), 1));
        }
    }
    panic!("no message came");
}
