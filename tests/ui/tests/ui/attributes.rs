extern crate avro as avro_runtime;

use avro::AvroRecord;

#[derive(AvroRecord)]
#[avro(namespce = "shop", rename_all = "kebab-case", rename = "A", rename = "B")]
struct Misspelt {
    #[avro(defualt = 1, namespace = "x", colour)]
    a: i32,
    #[avro(rename = "a")]
    b: i32,
    #[avro(rename = "unit price")]
    c: i32,
    #[avro(skip, rename = "x")]
    d: i32,
    #[avro(rename = 5, alias = "x" "y")]
    e: i32,
}

#[derive(AvroRecord)]
#[avro(namespace = "my-shop", property(doc = "x"), property(a = 1, a = 2))]
struct Properties {
    #[avro(property(a = 'c'))]
    a: i32,
    #[avro(property(a = json("{")))]
    b: i32,
}

#[derive(AvroRecord)]
#[avro(rename = "int")]
struct Logical {
    #[avro(logical_type = "timestamp-milis")]
    a: i64,
    #[avro(scale = 2)]
    b: Vec<u8>,
    #[avro(precision = 2, scale = 3)]
    c: Vec<u8>,
    #[avro(precision = 9, size = 2)]
    d: Vec<u8>,
    #[avro(logical_type = "date", precision = 1)]
    e: i32,
}

fn main() {
    // No further errors follow from using the types.
    let _ = avro::to_vec(&avro::from_slice::<Vec<Misspelt>>(&[]).unwrap());
    let _ = Logical::FIELDS;
}
