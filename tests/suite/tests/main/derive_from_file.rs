//! The derive, with a schema file as the source.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use avro_runtime::{AvroRecord, Resolver, chrono, from_slice, schema_of, to_vec};
use avro_test_support::Sampler;
use avro_tests::generated::{self, kinds, shop};
use avro_tests::{AsText, order};

#[derive(Debug, PartialEq, AvroRecord)]
struct OrderId(i64);

#[derive(Debug, PartialEq, AvroRecord)]
#[avro(schema = "schemas/shop/order.avsc")]
struct Address<'a> {
    city: &'a str,
}

#[derive(Debug, PartialEq, AvroRecord)]
#[avro(
    schema = "schemas/shop/order.avsc",
    compatibility = "FULL",
    history("schemas/shop/order.avsc")
)]
struct Purchase<'a> {
    note: Option<Arc<String>>,
    ship_to: Box<Address<'a>>,
    #[avro(rename = "from", with = Option<AsText>)]
    origin: Option<IpAddr>,
    customer_name: &'a str,
    #[avro(skip)]
    is_seen: bool,
    id: OrderId,
}

#[derive(Debug, PartialEq, AvroRecord)]
#[avro(schema = "schemas/shop/event.avsc", references = "schemas")]
enum Event<'a> {
    Cancelled(shop::Cancelled),
    Order(Purchase<'a>),
}

#[test]
fn the_file_decides_the_order_and_the_text() {
    let datum = to_vec(&shop::Order { note: Some("x".into()), ..order(1) }).unwrap();
    let expected = Purchase {
        note: Some(Arc::new("x".into())),
        ship_to: Box::new(Address { city: "Oslo" }),
        origin: None,
        customer_name: "Budi",
        is_seen: false,
        id: OrderId(1),
    };
    assert_eq!(
        (from_slice::<Purchase>(&datum).unwrap(), to_vec(&expected).unwrap()),
        (expected, datum.clone())
    );
    assert_eq!(schema_of::<Purchase>().json(), schema_of::<shop::Order>().json());
    assert_eq!(
        (Purchase::FINGERPRINT, Purchase::FIELDS),
        (shop::Order::FINGERPRINT, shop::Order::FIELDS)
    );
}

#[test]
fn an_enum_stands_for_a_files_union_in_any_order() {
    let datum = to_vec(&generated::Event::Order(order(5))).unwrap();
    assert!(matches!(from_slice(&datum).unwrap(), Event::Order(Purchase { id: OrderId(5), .. })));
    assert_eq!(
        (Event::FINGERPRINT, schema_of::<Event>().fingerprint()),
        (generated::Event::FINGERPRINT, generated::Event::FINGERPRINT)
    );
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/kinds/everything.avsc")]
enum Suit {
    Other,
    #[avro(rename = "HEARTS")]
    Red,
    Spades,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/kinds/everything.avsc", field = "Everything.choice")]
enum Choice {
    Array(Vec<Box<[u8]>>),
    Suit(Suit),
    String(String),
    Int(i64),
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/kinds/everything.avsc")]
struct Everything {
    next: Option<Box<Self>>,
    points: Arc<[kinds::Point]>,
    choice: Option<Choice>,
    maybe: Option<bool>,
    null_last: Option<f32>,
    null_first: Option<i128>,
    labels: HashMap<Box<str>, String>,
    counts: HashMap<String, Vec<Option<i32>>>,
    samples: Box<[f64]>,
    numbers: Arc<Vec<i64>>,
    hash: [u8; 40],
    suit: Suit,
    bytes: Vec<u8>,
    text: Arc<str>,
    double: f64,
    float: f32,
    long: i64,
    int: i32,
    flag: bool,
    nothing: (),
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/kinds/logical.avsc")]
struct Logical {
    date: chrono::NaiveDate,
    time_millis: std::time::Duration,
    time_micros: i64,
    millis: std::time::SystemTime,
    micros: Option<avro_runtime::jiff::Timestamp>,
    nanos: OrderId,
    local_millis: chrono::NaiveDateTime,
    local_micros: avro_runtime::LocalTimestampMicros,
    local_nanos: i64,
    span: [u8; 12],
    id: String,
    binary_id: avro_runtime::Uuid,
    price: avro_runtime::BigDecimal,
    wide: Vec<u8>,
    padded: avro_runtime::Decimal,
}

#[test]
fn any_rust_type_that_can_hold_a_field_gives_the_same_bytes() {
    let mut sampler = Sampler::harsh(11);
    for _ in 0..200 {
        let (everything, logical) = (
            sampler.datum(schema_of::<kinds::Everything>()),
            sampler.datum(schema_of::<kinds::Logical>()),
        );
        assert_eq!(to_vec(&from_slice::<Everything>(&everything).unwrap()).unwrap(), everything);
        assert_eq!(to_vec(&from_slice::<Logical>(&logical).unwrap()).unwrap(), logical);
    }
}

#[test]
fn plain_holders_of_logical_types_are_converted_too() {
    let text = schema_of::<Logical>()
        .json()
        .replace(r#""timestamp-nanos""#, r#""timestamp-micros""#)
        .replace(r#""scale":10"#, r#""scale":9"#);
    let (writer, datum) =
        (avro_tests::schema(&text), Sampler::typical(1).datum(schema_of::<Logical>()));
    let (same, converted) = (
        from_slice::<kinds::Logical>(&datum).unwrap(),
        Resolver::<Logical>::new(&writer).unwrap().decode(&datum).unwrap(),
    );
    let converted: kinds::Logical = from_slice(&to_vec(&converted).unwrap()).unwrap();
    assert_eq!((converted.nanos.0, converted.wide), (same.nanos.0 * 1000, same.wide * 10));
}
