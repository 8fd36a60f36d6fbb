use avro::AvroRecord;

#[derive(serde::Serialize, AvroRecord)]
#[avro(crate = "avro")]
#[serde(rename_all = "camelCase")]
struct User {
    #[serde(skip)]
    password: String,
    #[serde(skip)]
    #[avro(skip)]
    cache: String,
    #[serde(rename = "mail")]
    address: String,
    #[avro(default = "default_country")]
    country: String,
}

fn main() {}
