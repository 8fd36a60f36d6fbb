extern crate avro as avro_runtime;

use avro::AvroRecord;

struct Decimal;
struct NotAConverter;

mod other {
    #[derive(avro::AvroRecord)]
    pub struct Id {
        pub text: String,
    }
}

#[derive(AvroRecord)]
struct Id {
    number: i64,
}

#[derive(AvroRecord)]
struct Fields {
    address: Vec<std::net::IpAddr>,
    twice: Option<Option<i32>>,
    price: Decimal,
    #[avro(logical_type = "date")]
    day: String,
    #[avro(with = NotAConverter)]
    converted: char,
    keyed: std::collections::HashMap<i32, i32>,
    ours: Id,
    theirs: Option<other::Id>,
}

#[derive(AvroRecord)]
enum Branches {
    Small(i16),
    Large(i32),
    Maybe(Option<String>),
}

#[derive(AvroRecord)]
struct Defaults {
    #[avro(default = 1.5)]
    count: i32,
}

fn main() {
    let _ = avro::from_slice::<Fields>(&[]);
}
