//! apache-avro's `Value`, through a registry.

use avro_runtime::generic::{Value, encode, from_value};
use avro_runtime::{
    AvroDeserializer, GenericDeserializer, GenericSerializer, Limits, Registry, SerdeConfig,
    TimestampMillis, schema_of,
};
use avro_tests::generated::kinds::Point;
use avro_tests::{fails, record, schema};

fn fields(fields: &[(&str, Value)]) -> Value {
    Value::Record(fields.iter().map(|(name, value)| (name.to_string(), value.clone())).collect())
}

#[tokio::test]
async fn a_schema_that_apache_avro_refuses_still_works() {
    let sloppy = record(
        "db-1.Point",
        "{'name':'unit price','type':'string','default':null},{'name':'x','type':['null','float']}",
    );
    assert!(apache_avro::Schema::parse_str(sloppy.json()).is_err());
    let registry = Registry::new("mock://").unwrap();
    let serializer =
        GenericSerializer::new(&registry, SerdeConfig::topic("t"), &sloppy).await.unwrap();
    let value =
        fields(&[("unit price", "9".into()), ("x", Value::Union(1, Box::new(Value::Float(2.0))))]);
    let payload = serializer.to_message(Some(&value)).unwrap().payload.unwrap();

    let deserializer = GenericDeserializer::new(&registry);
    let datum = deserializer.open(&payload, &()).await.unwrap();
    assert_eq!(
        (datum.to_value().unwrap(), &*datum.to_json().unwrap()),
        (value, r#"{"unit price":"9","x":2.0}"#)
    );
    assert_eq!(
        AvroDeserializer::<Point>::new(&registry).deserialize(&payload).await.unwrap(),
        Point { x: 2.0, ..Point::default() }
    );
}

#[test]
fn values_are_checked_and_never_guessed_at() {
    assert_eq!(
        from_value::<Point>(&fields(&[("label", "a".into())])).unwrap(),
        Point { x: 0.0, label: "a".into() }
    );
    assert_eq!(
        fails(from_value::<Point>(&fields(&[("y", 1.into())])), "no such field").path(),
        "y"
    );
    fails(
        from_value::<TimestampMillis>(&Value::TimestampMicros(1)),
        "does not fit timestamp-millis",
    );
    assert_eq!(from_value::<Option<String>>(&"a".into()).unwrap().as_deref(), Some("a"));

    let twins = schema(&format!("[{},{}]", schema_of::<Point>(), record("Other", "")));
    fails(encode(&twins, &fields(&[]), &mut Vec::new(), &Limits::new()), "fits several branches");
}
