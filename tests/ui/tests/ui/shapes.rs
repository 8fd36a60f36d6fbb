extern crate avro as avro_runtime;

use avro::AvroRecord;

#[derive(AvroRecord)]
union Bits {
    int: u32,
}

#[derive(AvroRecord)]
struct Pair(i32, i32);

#[derive(AvroRecord)]
#[avro(namespace = "x")]
struct Newtype(i32);

#[derive(AvroRecord)]
enum Tree {
    Children(Vec<Tree>),
    Point(i32, i32),
}

#[derive(AvroRecord)]
enum Color {
    #[avro(other)]
    Red,
    #[avro(other)]
    Blue,
}

fn main() {}
