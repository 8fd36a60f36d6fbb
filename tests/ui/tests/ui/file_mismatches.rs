extern crate avro as avro_runtime;

use avro::AvroRecord;

#[derive(AvroRecord)]
#[avro(schema = "schemas/order.avsc", references = "schemas/parts")]
enum Status {
    Placed,
    Delivered,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/address-v1.avsc")]
struct Address {
    zip: i32,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/order.avsc", references = "schemas/parts")]
struct WrongTypes {
    id: String,
    customer_name: Option<String>,
    note: String,
    status: Status,
    ship_to: Address,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/order.avsc", references = "schemas/parts", namespace = "x")]
struct WrongFields {
    #[avro(default)]
    id: i64,
    customer_nam: String,
    total: f64,
    status: Status,
    ship_to: avro_ui_tests::generated::shop::Address,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/parts/address.avsc")]
enum NotARecord {}

#[derive(AvroRecord)]
#[avro(schema = "schemas/parts/address.avsc")]
struct Generic<T> {
    city: T,
}

fn main() {
    let _ = (WrongFields::FINGERPRINT, avro::from_slice::<WrongTypes>(&[]));
}
