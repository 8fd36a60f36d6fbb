avro::import_schemas!("schemas/uuid.avsc");

fn main() {}
