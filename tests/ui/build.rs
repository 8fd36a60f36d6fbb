//! Generates awkward names in edition 2021, under a renamed runtime.

fn main() -> Result<(), avro_build::Error> {
    let config = avro_build::Config::new()
        .schemas("../suite/schemas/names")
        .schemas("schemas/order.avsc")
        .schemas("schemas/parts");
    config.runtime_path("::avro").views(true).builders(true).compile().map(drop)
}
