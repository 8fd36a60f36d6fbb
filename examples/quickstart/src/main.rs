//! An old and a current producer write to one topic, and one consumer reads both.

use avro_runtime::{AvroDeserializer, AvroRecord, AvroSerializer, Registry};

mod schemas {
    avro_runtime::include_schemas!();
}

use schemas::com::example::kafka::{Order, Status};

/// The type of a service that has not been upgraded. It is checked against its schema file.
#[derive(Debug, AvroRecord)]
#[avro(schema = "history/order-v1.avsc")]
struct OrderV1 {
    id: i32,
    name: String,
    amount: f64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> avro_runtime::Result<()> {
    let url = std::env::var("SCHEMA_REGISTRY_URL").unwrap_or_else(|_| "mock://".to_owned());
    let registry = Registry::new(&url)?;

    let old_producer = AvroSerializer::<OrderV1>::for_topic(&registry, "orders").await?;
    let producer = AvroSerializer::<Order>::for_topic(&registry, "orders").await?;
    let old_order = OrderV1 { id: 1, name: "Budi".to_owned(), amount: 12.5 };
    let order = Order {
        id: 2,
        customer: "Sari".to_owned(),
        amount: 40.0,
        status: Status::Paid,
        note: Some("gift".to_owned()),
    };
    let topic = [old_producer.serialize(&old_order)?, producer.serialize(&order)?];

    let consumer = AvroDeserializer::<Order>::new(&registry);
    println!("{} has {} fields", Order::FULL_NAME, Order::FIELDS.len());
    for message in &topic {
        let bytes: Vec<String> = message.iter().map(|byte| format!("{byte:02x}")).collect();
        println!("{}\n  {:?}", bytes.join(" "), consumer.deserialize(message).await?);
    }
    Ok(())
}
