//! The typed producer and consumer beside raw rdkafka on the same bytes, through an in-process broker.

use std::hint::black_box;
use std::time::{Duration, Instant};

use avro_runtime::kafka::rdkafka::consumer::{Consumer as _, StreamConsumer};
use avro_runtime::kafka::rdkafka::message::BorrowedMessage;
use avro_runtime::kafka::rdkafka::mocking::MockCluster;
use avro_runtime::kafka::rdkafka::producer::{
    DefaultProducerContext, FutureProducer, FutureRecord,
};
use avro_runtime::kafka::rdkafka::{ClientConfig, Message as _, Offset, TopicPartitionList};
use avro_runtime::kafka::{Consumer, Producer};
use avro_runtime::{AvroSerializer, Registry, SerdeConfig, from_slice};
use serde_avro_fast::from_datum_slice;

use crate::corpus::{Corpus, MESSAGES, Message};
use crate::timing::{row, table, time};
use crate::workloads::{Order, Telemetry};

const ROUNDS: usize = 20;
const TOPIC: &str = "bench";
/// The broker keeps 5 MB of each partition, so the messages are spread.
const PARTITIONS: i32 = 8;
const FRAME_BYTES: usize = 5;

/// A key, a value, and the value's message.
type Record<'c, T> = (String, &'c T, Vec<u8>);

/// A broker with one topic, and the messages for it.
struct Setup<'c, T> {
    config: ClientConfig,
    registry: &'c Registry,
    records: &'c [Record<'c, T>],
    /// How many are sent in a round.
    count: usize,
}

impl<'c, T: Message + Send + 'static> Setup<'c, T> {
    async fn per_message(&self, work: impl Future<Output = ()>) -> f64 {
        let start = Instant::now();
        work.await;
        start.elapsed().as_nanos() as f64 / self.count as f64
    }

    /// Times all but the first message, whose wait for the connection would drown the rest.
    async fn receiving(&self, mut receive: impl AsyncFnMut()) -> f64 {
        receive().await;
        self.per_message(async {
            for _ in 0..self.count {
                receive().await
            }
        })
        .await
    }

    fn records(&self) -> impl Iterator<Item = &Record<'c, T>> {
        self.records.iter().cycle().take(self.count)
    }

    fn consumer_config(&self) -> (ClientConfig, TopicPartitionList) {
        let (mut config, mut partitions) = (self.config.clone(), TopicPartitionList::new());
        config
            .set("group.id", "bench")
            .set("enable.auto.commit", "false")
            .set("fetch.wait.max.ms", "10");
        for partition in 0..PARTITIONS {
            partitions.add_partition_offset(TOPIC, partition, Offset::Beginning).unwrap()
        }
        (config, partitions)
    }

    async fn typed_send(&self) -> f64 {
        let producer =
            Producer::<String, T>::new(&self.config, self.registry, TOPIC).await.unwrap();
        producer.send("", self.records[0].1).await.unwrap().await.unwrap();
        self.per_message(async {
            let mut deliveries = Vec::with_capacity(self.count);
            for (key, value, _) in self.records() {
                deliveries.push(producer.send(key, value).await.unwrap());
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
        producer.send(record("", &self.records[0].2), Duration::ZERO).await.unwrap();
        self.per_message(async {
            let mut deliveries = Vec::with_capacity(self.count);
            for (key, _, message) in self.records() {
                deliveries.push(producer.send_result(record(key, message)).unwrap());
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
            Consumer::<String, T>::with_config(&config, self.registry, &[], serde(), serde())
                .unwrap();
        consumer.client().assign(&partitions).unwrap();
        self.receiving(async || _ = black_box(&consumer.recv().await.unwrap())).await
    }

    /// It also stores each offset.
    async fn raw_receive(&self, handle: impl Fn(&BorrowedMessage<'_>)) -> f64 {
        let (mut config, partitions) = self.consumer_config();
        let consumer: StreamConsumer =
            config.set("enable.auto.offset.store", "false").create().unwrap();
        consumer.assign(&partitions).unwrap();
        self.receiving(async || {
            let message = consumer.recv().await.unwrap();
            handle(&message);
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

/// What the typed consumer gives, made with `decode`. It must look for headers, since Confluent's
/// format can name the schema in one.
fn by_hand<T>(message: &BorrowedMessage<'_>, decode: impl Fn(&[u8]) -> T) {
    let key = message.key().map(|key| str::from_utf8(key).unwrap().to_owned());
    let value = message.payload().map(|payload| decode(&payload[FRAME_BYTES..]));
    black_box(&(key, value, message.headers()));
}

/// The positions of `count` contenders. Going first costs time, so each round starts with another.
fn turns(round: usize, count: usize) -> impl Iterator<Item = usize> {
    (round..round + count).map(move |turn| turn % count)
}

/// The typed side's time over the raw side's, for each row.
async fn measure<T: Message + Send + 'static>(count: usize) -> [String; 5] {
    let (corpus, registry) = (Corpus::<T>::new(MESSAGES), &Registry::new("mock://").unwrap());
    let serializer = AvroSerializer::<T>::for_topic(registry, TOPIC).await.unwrap();
    let record = |(at, value)| (format!("key-{at}"), value, serializer.serialize(value).unwrap());
    let records = &Vec::from_iter(corpus.values.iter().enumerate().map(record));
    let ours = |datum: &[u8]| from_slice::<T>(datum).unwrap();
    let theirs = |datum: &[u8]| from_datum_slice::<T>(datum, &corpus.fast).unwrap();
    let (mut sends, mut receives) = ([const { Vec::new() }; 2], [const { Vec::new() }; 5]);
    for round in 0..ROUNDS {
        let brokers = [broker(), broker()];
        let setup = |(_, config): &(_, ClientConfig)| Setup {
            config: config.clone(),
            registry,
            records,
            count,
        };
        let [typed, raw] = brokers.each_ref().map(setup);
        for at in turns(round, sends.len()) {
            sends[at].push(if at == 0 { typed.typed_send().await } else { raw.raw_send().await });
        }
        for at in turns(round, receives.len()) {
            receives[at].push(match at {
                0 => typed.typed_receive().await,
                1 => {
                    typed.raw_receive(|m| _ = black_box((m.key(), m.payload(), m.headers()))).await
                }
                2 => typed.raw_receive(|m| _ = black_box((m.key(), m.payload()))).await,
                3 => typed.raw_receive(|message| by_hand(message, ours)).await,
                _ => typed.raw_receive(|message| by_hand(message, theirs)).await,
            });
        }
    }
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    let ([send, raw_send], receives) = (sends.map(median), receives.map(median));
    std::array::from_fn(|at| {
        let (typed, raw) = if at == 0 { (send, raw_send) } else { (receives[0], receives[at]) };
        format!("{:.2}x ({})", typed / raw, time(typed))
    })
}

pub(crate) fn run() {
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let columns = [
        tokio.block_on(measure::<Order>(10 * MESSAGES)),
        tokio.block_on(measure::<Telemetry>(MESSAGES)),
    ];
    table(
        "Kafka: time over that of raw rdkafka, and our median time for one message",
        &["call", "raw rdkafka", "order", "telemetry"],
    );
    let rows = [
        ["send", "sends ready bytes"],
        ["receive", "takes the bytes of key, value and headers"],
        ["receive", "takes those of key and value"],
        ["receive", "takes all three, and decodes with `from_slice`"],
        ["receive", "takes all three, and decodes with serde_avro_fast"],
    ];
    for (at, [call, raw]) in rows.into_iter().enumerate() {
        row(
            call,
            [raw.to_owned()].into_iter().chain(columns.iter().map(|cells| cells[at].clone())),
        );
    }
}
