//! The typed producer and consumer beside raw rdkafka on the same bytes, through an in-process broker.

use std::hint::black_box;
use std::time::{Duration, Instant};

use avro_runtime::kafka::rdkafka::consumer::{Consumer as _, StreamConsumer};
use avro_runtime::kafka::rdkafka::mocking::MockCluster;
use avro_runtime::kafka::rdkafka::producer::{FutureProducer, FutureRecord};
use avro_runtime::kafka::rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use avro_runtime::kafka::{Consumer, Producer};
use avro_runtime::{AvroSerializer, Registry, SerdeConfig};

use crate::corpus::{Corpus, MESSAGES};
use crate::timing::{row, table, time};
use crate::workloads::Order;

const ROUNDS: usize = 15;
/// The broker keeps 5 MB of each partition, so the messages are spread.
const PARTITIONS: i32 = 8;
const COUNT: usize = 10 * MESSAGES;

async fn per_message(work: impl Future<Output = ()>) -> f64 {
    let start = Instant::now();
    work.await;
    start.elapsed().as_nanos() as f64 / COUNT as f64
}

/// Times all but the first message, whose wait for the connection would drown the rest.
async fn receiving(mut receive: impl AsyncFnMut()) -> f64 {
    receive().await;
    per_message(async {
        for _ in 1..COUNT {
            receive().await
        }
    })
    .await
}

async fn round(corpus: &Corpus<Order>) -> [f64; 4] {
    let (cluster, registry) = (MockCluster::new(1).unwrap(), Registry::new("mock://").unwrap());
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", cluster.bootstrap_servers()).set("log_level", "3");
    let serializer = AvroSerializer::<Order>::for_topic(&registry, "typed").await.unwrap();
    let messages: Vec<Vec<u8>> =
        corpus.values.iter().map(|order| serializer.serialize(order).unwrap()).collect();
    for topic in ["typed", "raw"] {
        cluster.create_topic(topic, PARTITIONS, 1).unwrap();
    }

    let typed = Producer::<String, Order>::new(&config, &registry, "typed").await.unwrap();
    let raw: FutureProducer = config
        .clone()
        .set("partitioner", "murmur2_random")
        .set("enable.idempotence", "true")
        .create()
        .unwrap();
    typed.send("", &corpus.values[0]).await.unwrap().await.unwrap();
    raw.send(FutureRecord::to("raw").key("").payload(&messages[0]), Duration::ZERO).await.unwrap();
    let orders = || corpus.values.iter().zip(&messages).cycle().take(COUNT);
    let typed_send = per_message(async {
        let mut deliveries = Vec::with_capacity(COUNT);
        for (order, _) in orders() {
            deliveries.push(typed.send(&order.customer, order).await.unwrap());
        }
        for delivery in deliveries {
            delivery.await.unwrap();
        }
    });
    let raw_send = per_message(async {
        let send = |(order, message): (&Order, _)| {
            raw.send_result(FutureRecord::to("raw").key(&order.customer).payload(message)).unwrap()
        };
        for delivery in Vec::from_iter(orders().map(send)) {
            delivery.await.unwrap().unwrap();
        }
    });
    let (typed_send, raw_send) = (typed_send.await, raw_send.await);

    config.set("group.id", "bench").set("enable.auto.commit", "false");
    let mut partitions = TopicPartitionList::new();
    (0..PARTITIONS).for_each(|partition| {
        partitions.add_partition_offset("typed", partition, Offset::Beginning).unwrap()
    });
    let mut typed = Consumer::<String, Order>::with_config(
        &config,
        &registry,
        &[],
        SerdeConfig::new(),
        SerdeConfig::new(),
    )
    .unwrap();
    typed.client().assign(&partitions).unwrap();
    let typed_receive = receiving(async || _ = black_box(&typed.recv().await.unwrap())).await;
    // Raw rdkafka with the same guarantee: each offset is stored once its message is done with.
    let raw: StreamConsumer = config.set("enable.auto.offset.store", "false").create().unwrap();
    raw.assign(&partitions).unwrap();
    let raw_receive = receiving(async || {
        let message = raw.recv().await.unwrap();
        black_box((message.key(), message.payload()));
        raw.store_offset_from_message(&message).unwrap();
    });
    [typed_send, raw_send, typed_receive, raw_receive.await]
}

pub(crate) fn run() {
    let (corpus, tokio) = (
        Corpus::<Order>::new(MESSAGES),
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(),
    );
    let rounds: Vec<[f64; 4]> = (0..ROUNDS).map(|_| tokio.block_on(round(&corpus))).collect();
    let median = |column: usize| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[column]).collect();
        *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    };
    table(
        "Kafka, on the order workload: median time for one message",
        &["call", "typed", "raw rdkafka, without encoding or decoding", "ratio"],
    );
    for (name, typed, raw) in [("send", median(0), median(1)), ("receive", median(2), median(3))] {
        row(name, [time(typed), time(raw), format!("{:.2}x", typed / raw)]);
    }
}
