//! The typed producer and consumer beside raw rdkafka on the same bytes, through an in-process broker.

use std::hint::black_box;
use std::time::{Duration, Instant};

use avro_runtime::kafka::rdkafka::consumer::{Consumer as _, StreamConsumer};
use avro_runtime::kafka::rdkafka::mocking::MockCluster;
use avro_runtime::kafka::rdkafka::producer::{
    DefaultProducerContext, FutureProducer, FutureRecord,
};
use avro_runtime::kafka::rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use avro_runtime::kafka::{Consumer, Producer};
use avro_runtime::{AvroSerializer, Registry, SerdeConfig};

use crate::corpus::{Corpus, MESSAGES};
use crate::timing::{row, table, time};
use crate::workloads::Order;

const ROUNDS: usize = 21;
const TOPIC: &str = "orders";
/// The broker keeps 5 MB of each partition, so the messages are spread.
const PARTITIONS: i32 = 8;
const COUNT: usize = 10 * MESSAGES;

/// A broker with one topic, and the messages for it.
struct Setup<'c> {
    config: ClientConfig,
    registry: &'c Registry,
    orders: &'c [(&'c Order, Vec<u8>)],
}

async fn per_message(work: impl Future<Output = ()>) -> f64 {
    let start = Instant::now();
    work.await;
    start.elapsed().as_nanos() as f64 / COUNT as f64
}

/// Times all but the first message, whose wait for the connection would drown the rest.
async fn receiving(mut receive: impl AsyncFnMut()) -> f64 {
    receive().await;
    per_message(async {
        for _ in 0..COUNT {
            receive().await
        }
    })
    .await
}

impl Setup<'_> {
    fn orders(&self) -> impl Iterator<Item = &(&Order, Vec<u8>)> {
        self.orders.iter().cycle().take(COUNT)
    }

    fn consumer_config(&self) -> (ClientConfig, TopicPartitionList) {
        let (mut config, mut partitions) = (self.config.clone(), TopicPartitionList::new());
        config.set("group.id", "bench").set("enable.auto.commit", "false");
        for partition in 0..PARTITIONS {
            partitions.add_partition_offset(TOPIC, partition, Offset::Beginning).unwrap()
        }
        (config, partitions)
    }

    async fn typed_send(&self) -> f64 {
        let producer =
            Producer::<String, Order>::new(&self.config, self.registry, TOPIC).await.unwrap();
        producer.send("", self.orders[0].0).await.unwrap().await.unwrap();
        per_message(async {
            let mut deliveries = Vec::with_capacity(COUNT);
            for (order, _) in self.orders() {
                deliveries.push(producer.send(&order.customer, order).await.unwrap());
            }
            for delivery in deliveries {
                delivery.await.unwrap();
            }
        })
        .await
    }

    async fn raw_send(&self) -> f64 {
        let mut config = self.config.clone();
        config.set("partitioner", "murmur2_random").set("enable.idempotence", "true");
        let producer: FutureProducer = config.create().unwrap();
        let record = |key, message| FutureRecord::to(TOPIC).key(key).payload(message);
        producer.send(record("", &self.orders[0].1), Duration::ZERO).await.unwrap();
        per_message(async {
            let mut deliveries = Vec::with_capacity(COUNT);
            for (order, message) in self.orders() {
                deliveries.push(producer.send_result(record(&order.customer, message)).unwrap());
            }
            for delivery in deliveries {
                delivery.await.unwrap().unwrap();
            }
        })
        .await
    }

    async fn typed_receive(&self) -> f64 {
        let ((config, partitions), serde) = (self.consumer_config(), SerdeConfig::new);
        let mut consumer =
            Consumer::<String, Order>::with_config(&config, self.registry, &[], serde(), serde())
                .unwrap();
        consumer.client().assign(&partitions).unwrap();
        receiving(async || _ = black_box(&consumer.recv().await.unwrap())).await
    }

    /// It also stores each offset. The typed consumer must look for headers, since Confluent's format
    /// can name the schema in one.
    async fn raw_receive(&self, with_headers: bool) -> f64 {
        let (mut config, partitions) = self.consumer_config();
        let consumer: StreamConsumer =
            config.set("enable.auto.offset.store", "false").create().unwrap();
        consumer.assign(&partitions).unwrap();
        receiving(async || {
            let message = consumer.recv().await.unwrap();
            black_box((message.key(), message.payload(), with_headers.then(|| message.headers())));
            consumer.store_offset_from_message(&message).unwrap();
        })
        .await
    }
}

fn broker() -> (MockCluster<'static, DefaultProducerContext>, ClientConfig) {
    let (cluster, mut config) = (MockCluster::new(1).unwrap(), ClientConfig::new());
    cluster.create_topic(TOPIC, PARTITIONS, 1).unwrap();
    config.set("bootstrap.servers", cluster.bootstrap_servers()).set("log_level", "3");
    (cluster, config)
}

/// Each side has a broker of its own in each round.
async fn measure(corpus: &Corpus<Order>) -> Vec<[f64; 5]> {
    let registry = &Registry::new("mock://").unwrap();
    let serializer = AvroSerializer::<Order>::for_topic(registry, TOPIC).await.unwrap();
    let framed = |order| (order, serializer.serialize(order).unwrap());
    let (orders, mut rounds) = (&Vec::from_iter(corpus.values.iter().map(framed)), Vec::new());
    for _ in 0..ROUNDS {
        let brokers = [broker(), broker()];
        let [typed, raw] = brokers.each_ref().map(|(_, config)| Setup {
            config: config.clone(),
            registry,
            orders,
        });
        rounds.push([
            typed.typed_send().await,
            raw.raw_send().await,
            typed.typed_receive().await,
            raw.raw_receive(true).await,
            raw.raw_receive(false).await,
        ]);
    }
    rounds
}

pub(crate) fn run() {
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let rounds = tokio.block_on(measure(&Corpus::new(MESSAGES)));
    let [send, raw_send, receive, raw_receive, bare_receive] = std::array::from_fn(|column| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[column]).collect();
        *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    });
    table(
        "Kafka, on the order workload: median time for one message",
        &["call", "typed", "raw rdkafka, without encoding or decoding", "ratio"],
    );
    for (name, typed, raw) in [
        ("send", send, raw_send),
        ("receive key, value and headers", receive, raw_receive),
        ("receive, where raw rdkafka ignores headers", receive, bare_receive),
    ] {
        row(name, [time(typed), time(raw), format!("{:.2}x", typed / raw)]);
    }
}
