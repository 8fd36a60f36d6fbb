//! A producer sends payments, and two consumers of one group share their partitions.
//!
//! `cargo run -p kafka-example --features kafka` uses the brokers in `BOOTSTRAP_SERVERS` and the
//! registry in `SCHEMA_REGISTRY_URL`, and embedded ones where those are not set.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::error::Error;

use avro_runtime::kafka::rdkafka::ClientConfig;
use avro_runtime::kafka::rdkafka::mocking::MockCluster;
use avro_runtime::kafka::{Consumer, Producer, RecvError};
use avro_runtime::{Decimal, Registry};
use tokio::sync::mpsc;

avro_runtime::import_schemas!("schemas/payment.avsc");

use com::example::Payment;

const TOPIC: &str = "payments";
const PAYMENTS: i64 = 1000;

async fn produce(config: &ClientConfig, registry: &Registry) -> avro_runtime::Result<()> {
    let producer = Producer::<String, Payment>::new(config, registry, TOPIC).await?;
    for number in 0..PAYMENTS {
        let payment = Payment { number, amount: Decimal::new(number * 25, 2) };
        producer.send(&format!("account-{}", number % 50), &payment).await?;
    }
    producer.flush().await
}

/// Reports its own number, the partition and the payment's number for each message.
async fn consume(
    member: usize,
    mut consumer: Consumer<String, Payment>,
    seen: mpsc::UnboundedSender<(usize, i32, i64)>,
) {
    loop {
        // Asking for the next message says that the last one is done with.
        match consumer.recv().await {
            Ok(message) => {
                let Some(payment) = message.value else { continue };
                if seen.send((member, message.partition, payment.number)).is_err() {
                    return;
                }
            }
            Err(RecvError::BadMessage(bad)) => {
                eprintln!("for the dead-letter topic: {}", bad.error)
            }
            Err(RecvError::Interrupted(error)) => eprintln!("trying again after: {error}"),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let registry =
        Registry::new(&env::var("SCHEMA_REGISTRY_URL").unwrap_or_else(|_| "mock://".to_owned()))?;
    let embedded;
    let brokers = match env::var("BOOTSTRAP_SERVERS") {
        Ok(brokers) => brokers,
        Err(_) => {
            embedded = MockCluster::new(1)?;
            embedded.create_topic(TOPIC, 4, 1)?;
            embedded.bootstrap_servers()
        }
    };
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", brokers);
    produce(&config, &registry).await?;

    let (sender, mut seen) = mpsc::unbounded_channel();
    let mut members = tokio::task::JoinSet::new();
    for member in 1..=2 {
        let consumer = Consumer::new(config.set("group.id", "ledger"), &registry, &[TOPIC])?;
        members.spawn(consume(member, consumer, sender.clone()));
    }
    let (mut partitions, mut numbers) = (BTreeMap::<usize, BTreeSet<i32>>::new(), BTreeSet::new());
    while numbers.len() < PAYMENTS as usize
        && let Some((member, partition, number)) = seen.recv().await
    {
        partitions.entry(member).or_default().insert(partition);
        numbers.insert(number);
    }
    members.shutdown().await;
    for (member, partitions) in partitions {
        println!("consumer {member} read partitions {partitions:?}");
    }
    println!("{} payments arrived", numbers.len());
    Ok(())
}
