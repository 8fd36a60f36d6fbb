extern crate avro as avro_runtime;

use avro::AvroRecord;

#[derive(AvroRecord)]
#[avro(schema = "schemas/missing.avsc")]
struct Missing {}

#[derive(AvroRecord)]
#[avro(schema = "schemas/broken.avsc")]
struct Broken {}

#[derive(AvroRecord)]
#[avro(schema = "schemas/order.avsc")]
struct NoReferences {}

#[derive(AvroRecord)]
#[avro(schema = "schemas/parts/address.avsc", rename = "Adress")]
struct NoSuchType {}

#[derive(AvroRecord)]
#[avro(schema = "schemas/order.avsc", references = "schemas/parts", field = "Order.note")]
enum NoUnion {}

#[derive(AvroRecord)]
#[avro(schema = "schemas/parts/address.avsc", compatibility = "FULL", history("schemas/address-v1.avsc"))]
struct Incompatible {
    city: String,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/parts/address.avsc", compatibility = "SIDEWAYS", history("schemas/address-v1.avsc"))]
struct NoSuchLevel {
    city: String,
}

#[derive(AvroRecord)]
#[avro(schema = "schemas/parts/address.avsc", compatibility = "FULL")]
struct NoHistory {
    city: String,
}

avro::import_schemas!("schemas/parts");

fn main() {}
