//! Serializer policy and the deserializer, on the embedded registry.

use std::time::Duration;

use avro_runtime::wire::{HeaderNumber, SchemaId, WireFormat};
use avro_runtime::{
    AvroDeserializer, AvroRecord, AvroSerializer, Decimal, Registry, SchemaChoice, SerdeConfig,
    SubjectStrategy, schema_of,
};
use avro_tests::generated::shop::{Cancelled, Order, OrderView};
use avro_tests::generated::{Event, EventView};
use avro_tests::{fails, hex, order, record, schema};

fn mock() -> Registry {
    Registry::new("mock://").unwrap()
}

async fn subjects(registry: &Registry) -> Vec<String> {
    registry.subjects().await.unwrap().iter().map(ToString::to_string).collect()
}

#[tokio::test]
async fn each_strategy_names_its_subject() {
    let topic = || SerdeConfig::topic("t");
    for (config, subject) in [
        (topic(), "t-value"),
        (topic().key(), "t-key"),
        (topic().key().strategy(SubjectStrategy::Record), "shop.Order"),
        (topic().strategy(SubjectStrategy::TopicRecord), "t-shop.Order"),
        (topic().strategy(SubjectStrategy::GroupedRecord), "shop/Order"),
        (
            topic().strategy(SubjectStrategy::per_topic(|topic, role| {
                format!("{topic}.{role:?}").into()
            })),
            "t.Value",
        ),
        (
            topic()
                .strategy(SubjectStrategy::per_record(|_, _, record| record.to_uppercase().into())),
            "SHOP.ORDER",
        ),
        (
            topic()
                .properties([(
                    "value.subject.name.strategy",
                    "io.confluent.kafka.serializers.subject.RecordNameStrategy",
                )])
                .unwrap(),
            "shop.Order",
        ),
    ] {
        let registry = mock();
        AvroSerializer::<Order>::new(&registry, config).await.unwrap();
        assert_eq!(subjects(&registry).await, [subject]);
    }
    fails(
        AvroSerializer::<i32>::new(&mock(), topic().strategy(SubjectStrategy::Record)).await,
        "needs a schema with a name",
    );
}

#[tokio::test]
async fn looking_up_registers_nothing_and_sees_past_docs_and_java_strings() {
    let (registry, config) =
        (mock(), SerdeConfig::topic("t").properties([("auto.register.schemas", "false")]).unwrap());
    fails(
        AvroSerializer::<Order>::new(&registry, config.clone()).await,
        "Subject 't-value' not found",
    );
    let own = schema_of::<Order>().json();
    registry.register("t-value", &schema(&own.replace(r#","default":null"#, ""))).await.unwrap();
    fails(
        AvroSerializer::<Order>::new(&registry, config.clone()).await,
        "no version of the subject `t-value` is this schema",
    );
    registry
        .register(
            "t-value",
            &schema(
                &own.replace("An order.", "Edited").replace(r#","avro.java.string":"String""#, ""),
            ),
        )
        .await
        .unwrap();
    assert_eq!(
        AvroSerializer::<Order>::new(&registry, config)
            .await
            .unwrap()
            .serialize(&order(1))
            .unwrap()[..5],
        [0, 0, 0, 0, 2]
    );
}

#[derive(Debug, PartialEq, AvroRecord)]
struct Reading {
    value: i32,
    unit: Option<String>,
}

const VALUE: &str = "{'name':'value','type':'int'}";
const UNIT: &str = "{'name':'unit','type':['null','string'],'default':null}";
const SITE: &str = "{'name':'site','type':'string','default':'x'}";

#[tokio::test]
async fn latest_and_pinned_schemas_are_written_in_or_refused_at_once() {
    let (registry, reading) = (mock(), Reading { value: 1, unit: None });
    for fields in [VALUE.to_owned(), format!("{SITE},{UNIT},{VALUE}")] {
        registry.register("t-value", &record("Reading", &fields)).await.unwrap();
    }
    let write = async |config: SerdeConfig| {
        AvroSerializer::new(&registry, config)
            .await
            .map(|serializer| serializer.serialize(&reading).unwrap())
    };
    let choose = |choice| SerdeConfig::topic("t").schema(choice);
    assert_eq!(write(choose(SchemaChoice::Latest)).await.unwrap(), hex("00 00000002 0278 00 02"));
    assert_eq!(
        write(SerdeConfig::new().schema(SchemaChoice::Id(2.into()))).await.unwrap(),
        hex("00 00000002 0278 00 02")
    );
    fails(
        write(choose(SchemaChoice::Version(1.into()))).await,
        "Reading.unit: the target schema has no such field",
    );
    assert_eq!(
        write(choose(SchemaChoice::Version(1.into())).allow_loss()).await.unwrap(),
        hex("00 00000001 02")
    );
    assert_eq!(registry.versions("t-value").await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_new_latest_version_needs_no_restart() {
    let reading = Reading { value: 1, unit: None };
    for is_automatic in [false, true] {
        let registry = Registry::builder("mock://")
            .latest_ttl(Duration::from_millis(if is_automatic { 1 } else { 60_000 }))
            .build()
            .unwrap();
        registry.register("t-value", schema_of::<Reading>()).await.unwrap();
        let serializer =
            AvroSerializer::new(&registry, SerdeConfig::topic("t").schema(SchemaChoice::Latest))
                .await
                .unwrap();
        registry
            .register("t-value", &record("Reading", &format!("{VALUE},{UNIT},{SITE}")))
            .await
            .unwrap();
        assert_eq!(serializer.serialize(&reading).unwrap(), hex("00 00000001 02 00"));
        if is_automatic {
            tokio::time::sleep(Duration::from_millis(400)).await
        } else {
            serializer.refresh().await.unwrap()
        }
        assert_eq!(serializer.serialize(&reading).unwrap(), hex("00 00000002 02 00 0278"));

        registry.register("t-value", &record("Reading", VALUE)).await.unwrap();
        fails(serializer.refresh().await, "would be lost");
        assert_eq!(serializer.serialize(&reading).unwrap()[4], 2);
    }
}

#[tokio::test]
async fn several_event_types_share_a_topic() {
    let events = [Event::Cancelled(Cancelled { id: 1, return_to: None }), Event::Order(order(2))];
    for (config, expected_subjects, first_message) in [
        (SerdeConfig::topic("t"), &["t-value"][..], "00 00000001 02 0200"),
        (
            SerdeConfig::topic("t").strategy(SubjectStrategy::TopicRecord),
            &["t-shop.Cancelled", "t-shop.Order"],
            "00 00000002 0200",
        ),
        (
            SerdeConfig::topic("t").schema(SchemaChoice::RegisterWithReferences),
            &["shop.Cancelled", "shop.Order", "shop.common.Address", "t-value"],
            "00 00000004 02 0200",
        ),
    ] {
        let registry = mock();
        let (serializer, deserializer) = (
            AvroSerializer::new(&registry, config).await.unwrap(),
            AvroDeserializer::<EventView>::new(&registry),
        );
        assert_eq!(
            (subjects(&registry).await, serializer.serialize(&events[0]).unwrap()),
            (Vec::from_iter(expected_subjects.iter().map(ToString::to_string)), hex(first_message))
        );
        for event in &events {
            assert_eq!(
                Event::from(
                    deserializer.deserialize(&serializer.serialize(event).unwrap()).await.unwrap()
                ),
                *event
            );
        }
        if expected_subjects.len() == 4 {
            assert_eq!(
                registry.latest("t-value").await.unwrap().content.source.text,
                r#"["shop.Order","shop.Cancelled"]"#
            );
            let one_type = AvroSerializer::new(
                &registry,
                SerdeConfig::topic("t").schema(SchemaChoice::Latest),
            )
            .await
            .unwrap();
            assert_eq!(
                one_type.serialize(&Cancelled { id: 1, return_to: None }).unwrap(),
                hex(first_message)
            );
        }
    }
}

#[tokio::test]
async fn every_format_goes_through_a_registry() {
    let formats = [
        WireFormat::CONFLUENT_GUID,
        WireFormat::CONFLUENT_HEADER,
        WireFormat::APICURIO_2,
        WireFormat::APICURIO_3,
    ];
    for format in formats.into_iter().chain([
        WireFormat::id_header("id", HeaderNumber::Int32),
        WireFormat::version_header("v", HeaderNumber::Text),
    ]) {
        let (registry, config) = (mock(), SerdeConfig::topic("t").key().format(format));
        registry.register("other", schema_of::<i32>()).await.unwrap();
        let message = AvroSerializer::new(&registry, config.clone())
            .await
            .unwrap()
            .to_message(Some(&order(1)))
            .unwrap();
        let deserializer = AvroDeserializer::<Order>::with_config(&registry, config);
        assert_eq!(
            deserializer
                .deserialize_message(message.payload.as_deref(), &message.headers)
                .await
                .unwrap(),
            Some(order(1))
        );
    }
}

#[tokio::test]
async fn the_deserializer_reports_borrows_and_reuses() {
    let registry = mock();
    let (serializer, views) = (
        AvroSerializer::<OrderView<'static>>::for_topic(&registry, "t").await.unwrap(),
        AvroDeserializer::<OrderView>::new(&registry),
    );
    let message =
        AvroSerializer::for_topic(&registry, "t").await.unwrap().serialize(&order(1)).unwrap();
    let datum = views.open(&message, &()).await.unwrap();
    assert_eq!((datum.id(), datum.schema().json()), (SchemaId::Id(1), schema_of::<Order>().json()));
    assert_eq!(serializer.serialize(&datum.decode().unwrap()).unwrap(), message);

    let (orders, mut reused) = (AvroDeserializer::<Order>::new(&registry), order(9));
    orders.deserialize_into(&message, &mut reused).await.unwrap();
    assert_eq!((reused, orders.deserialize_message(None, &()).await.unwrap()), (order(1), None));
    fails(orders.deserialize_message(Some(&[]), &()).await, "too short");
    fails(orders.deserialize(&message[..8]).await, "truncated");
    assert!(
        fails(orders.deserialize(&[0, 0, 0, 0, 77]).await, "cannot get schema ID 77")
            .is_bad_message()
    );
    fails(
        AvroDeserializer::<i32>::new(&registry).deserialize(&message).await,
        "cannot read messages of schema ID 1",
    );
}

#[tokio::test]
async fn messages_that_name_no_schema_are_read_as_the_assumed_version() {
    let registry = Registry::builder("mock://").latest_ttl(Duration::ZERO).build().unwrap();
    let assuming = |version: &str| {
        AvroDeserializer::<Reading>::with_config(
            &registry,
            SerdeConfig::topic("t").format(WireFormat::BARE).assume(version),
        )
    };
    let (latest, first) = (assuming("latest"), assuming("1"));
    assert!(!latest.deserialize(&[2]).await.unwrap_err().is_bad_message());
    registry.register("t-value", &record("Reading", VALUE)).await.unwrap();
    assert_eq!(latest.deserialize(&[2]).await.unwrap(), Reading { value: 1, unit: None });
    registry.register("t-value", schema_of::<Reading>()).await.unwrap();
    assert_eq!(latest.deserialize(&hex("02 02 0243")).await.unwrap().unit.as_deref(), Some("C"));
    assert_eq!(first.deserialize(&[4]).await.unwrap().value, 2);
}

#[tokio::test]
async fn top_level_bytes_are_raw_in_confluents_format() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Price(#[avro(precision = 9, scale = 2)] Decimal);
    let registry = mock();
    let message = AvroSerializer::<[u8]>::for_topic(&registry, "b")
        .await
        .unwrap()
        .serialize(b"\x04hi")
        .unwrap();
    assert_eq!(message, b"\0\0\0\0\x01\x04hi");
    assert_eq!(
        AvroDeserializer::<&[u8]>::new(&registry).deserialize(&message).await.unwrap(),
        b"\x04hi"
    );
    assert_eq!(
        AvroDeserializer::<Option<String>>::new(&registry)
            .deserialize(&message[..5])
            .await
            .unwrap()
            .as_deref(),
        Some("")
    );

    let price = Price(Decimal::new(-300, 2));
    let message =
        AvroSerializer::for_topic(&registry, "p").await.unwrap().serialize(&price).unwrap();
    assert_eq!(
        (
            &message[5..],
            AvroDeserializer::<Price>::new(&registry).deserialize(&message).await.unwrap()
        ),
        (&hex("fe d4")[..], price)
    );
}
