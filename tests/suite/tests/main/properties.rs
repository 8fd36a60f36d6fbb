//! Seeded random data and random evolutions, against apache-avro and against each other.

use std::fmt::Debug;

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use avro_runtime::{
    DecodeOwned, Encode, Limits, Loss, Resolver, Schema, VersionWriter, decode_into, from_slice,
    generic, schema_of, to_vec, validate,
};
use avro_test_support::Sampler;
use avro_tests::generated::kinds::{Everything, EverythingView, Expression, Logical};
use avro_tests::{everything, with_jiff};
use fastrand::Rng;
use serde_json::{Value, json};

fn samples(schema: &Schema, count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut sampler = Sampler::harsh(7);
    (0..count).map(move |_| sampler.datum(schema))
}

fn check_codec<T: Encode + DecodeOwned + PartialEq + Debug>() {
    let (schema, mut reused) = (schema_of::<T>(), None);
    let theirs = apache_avro::Schema::parse_str(schema.json()).unwrap();
    let (their_reader, their_writer) = (
        GenericDatumReader::builder(&theirs).build().unwrap(),
        GenericDatumWriter::builder(&theirs).build().unwrap(),
    );
    for (number, datum) in samples(schema, 400).enumerate() {
        let value: T = from_slice(&datum).unwrap();
        assert_eq!(to_vec(&value).unwrap(), datum);
        validate(schema, &datum, &Limits::new()).unwrap();

        let generic = their_reader.read_value(&mut &datum[..]).unwrap();
        assert_eq!(generic::to_value(&value).unwrap(), generic);
        assert_eq!(generic::from_value::<T>(&generic).unwrap(), value);
        // Its maps come out in any order, so its bytes are compared by their length and their value.
        let their_bytes = their_writer.write_value_to_vec(generic).unwrap();
        assert_eq!(
            (their_bytes.len(), &from_slice::<T>(&their_bytes).unwrap()),
            (datum.len(), &value)
        );

        let reused = reused.get_or_insert_with(|| from_slice::<T>(&datum).unwrap());
        for end in (0..datum.len()).filter(|_| number < 60) {
            assert!(
                from_slice::<T>(&datum[..end]).is_err()
                    && decode_into(&datum[..end], reused).is_err()
            );
            assert!(validate(schema, &datum[..end], &Limits::new()).is_err());
        }
        decode_into(&datum, reused).unwrap();
        assert_eq!(*reused, value);
    }
}

#[test]
fn every_kind_of_type_round_trips_and_agrees_with_apache_avro() {
    check_codec::<Everything>();
    check_codec::<Logical>();
    check_codec::<Vec<Option<Expression>>>();
}

#[test]
fn chrono_and_jiff_fields_keep_the_wire_values() {
    check_codec::<everything::kinds::Logical>();
    check_codec::<with_jiff::kinds::Logical>();
    for datum in samples(schema_of::<Logical>(), 200) {
        let (chrono, jiff) = (
            from_slice::<everything::kinds::Logical>(&datum).unwrap(),
            from_slice::<with_jiff::kinds::Logical>(&datum).unwrap(),
        );
        assert_eq!(chrono.date.to_string(), jiff.date.to_string());
        assert_eq!(
            chrono.local_micros.format("%F %T%.6f").to_string(),
            format!("{:.6}", jiff.local_micros).replace('T', " ")
        );
        assert_eq!(chrono.millis.timestamp_millis(), jiff.millis.as_millisecond());
    }
}

#[test]
fn a_view_holds_what_the_owned_type_does() {
    for datum in samples(schema_of::<Everything>(), 200) {
        let view: EverythingView = from_slice(&datum).unwrap();
        assert_eq!(to_vec(&view).unwrap(), datum);
        assert_eq!(Everything::from(view), from_slice(&datum).unwrap());
    }
}

/// Turns a schema into one that might have come before it. Not every change is compatible.
fn evolve(schema: &mut Value, rng: &mut Rng) {
    match schema {
        Value::String(name) if rng.u8(..6) == 0 => {
            let earlier =
                [("long", "int"), ("double", "long"), ("float", "int"), ("bytes", "string")];
            if let Some((_, then)) = earlier.into_iter().find(|(now, _)| now == name) {
                *name = then.to_owned();
            }
        }
        Value::Array(branches) => {
            branches
                .iter_mut()
                .filter(|branch| branch.is_object())
                .for_each(|branch| evolve(branch, rng));
            rng.shuffle(branches);
            match rng.u8(..12) {
                0 if branches[0] != "Everything" => *schema = branches[0].take(),
                1 => branches.push(json!({"type": "map", "values": "null"})),
                _ => {}
            }
        }
        Value::Object(object) => {
            for (_, inner) in
                object.iter_mut().filter(|(key, _)| ["items", "values"].contains(&key.as_str()))
            {
                evolve(inner, rng);
            }
            if let Some(Value::Array(symbols)) = object.get_mut("symbols") {
                symbols.extend(rng.bool().then(|| json!("CLUBS")));
                rng.shuffle(symbols);
            }
            if let Some(Value::Array(fields)) = object.get_mut("fields") {
                fields.retain(|field| {
                    field["name"] == "suit"
                        || rng.u8(..if field.get("default").is_some() { 4 } else { 200 }) > 0
                });
                fields.iter_mut().for_each(|field| evolve(&mut field["type"], rng));
                let retired = [
                    json!("string"),
                    json!(["null", "double"]),
                    json!({"type": "map", "values": {"type": "array", "items": "long"}}),
                ];
                for (number, ty) in retired.into_iter().enumerate().take(rng.usize(..4)) {
                    fields.insert(
                        rng.usize(..=fields.len()),
                        json!({"name": format!("retired{number}"), "type": ty}),
                    );
                }
                if rng.bool() {
                    rng.shuffle(fields);
                }
            }
        }
        _ => {}
    }
}

/// What the reader must get, worked out on generic values by the specification's rules.
fn expected(value: generic::Value, ty: &Value, everything: &Value) -> Value {
    use generic::Value as V;
    let ty = if ty == "Everything" { everything } else { ty };
    match (value, ty) {
        (V::Union(_, inner), _) => expected(*inner, ty, everything),
        (value, Value::Array(branches)) => {
            let fits = |branch: &&Value| match &value {
                V::Null => *branch == "null",
                V::Int(_) => ["int", "long", "float"].iter().any(|name| *branch == name),
                V::Array(_) => branch.is_object(),
                _ => *branch != "null",
            };
            let branch = branches.iter().find(fits).unwrap().clone();
            expected(value, &branch, everything)
        }
        (V::Record(mut given), _) => {
            let field =
                |field: &Value| match given.iter().position(|(name, _)| field["name"] == **name) {
                    Some(at) => expected(given.remove(at).1, &field["type"], everything),
                    None if field["name"] == "x" => json!(0.0),
                    None => field["default"].clone(),
                };
            Value::Array(ty["fields"].as_array().unwrap().iter().map(field).collect())
        }
        (V::Array(items), _) => {
            items.into_iter().map(|item| expected(item, &ty["items"], everything)).collect()
        }
        (V::Map(entries), _) => entries
            .into_iter()
            .map(|(key, entry)| (key, expected(entry, &ty["values"], everything)))
            .collect(),
        (V::Int(number), _) if ty == "float" => json!(number as f32),
        (V::Long(number), _) if ty == "double" => json!(number as f64),
        (V::Enum(_, symbol), _) => json!(if symbol == "CLUBS" { "OTHER" } else { &symbol }),
        (V::String(text), _) if ty == "bytes" => json!(text.into_bytes()),
        (value, _) => value.try_into().unwrap(),
    }
}

#[test]
fn if_can_read_says_yes_every_datum_resolves_to_the_right_value() {
    let (reader, limits, mut rng, mut compatible) =
        (schema_of::<Everything>(), Limits::new(), Rng::with_seed(3), 0);
    let current: Value = serde_json::from_str(reader.json()).unwrap();
    for _ in 0..300 {
        let mut earlier = current.clone();
        evolve(&mut earlier, &mut rng);
        let writer = Schema::parse(&earlier.to_string()).unwrap();
        let (is_compatible, resolver) =
            (reader.can_read(&writer).is_ok(), Resolver::<Everything>::new(&writer));
        compatible += usize::from(is_compatible);
        let Ok(resolver) = resolver.inspect_err(|_| assert!(!is_compatible)) else { continue };
        let (mut reused, back) = (None, VersionWriter::<Everything>::new(&writer, Loss::Allow));
        for datum in samples(&writer, 8) {
            let Ok(value) =
                resolver.decode(&datum).inspect_err(|error| assert!(!is_compatible, "{error}"))
            else {
                continue;
            };
            let wanted =
                expected(generic::decode(&writer, &datum, &limits).unwrap(), &current, &current);
            assert_eq!(
                expected(generic::to_value(&value).unwrap(), &current, &current),
                wanted,
                "{writer}"
            );
            let reused = reused.get_or_insert_with(|| value.clone());
            resolver.decode_into(&datum, reused).unwrap();
            assert_eq!(*reused, value);
            assert!(resolver.decode(&datum[..rng.usize(..datum.len())]).is_err());

            let mut again = Vec::new();
            if back.as_ref().is_ok_and(|back| back.encode(&value, &mut again).is_ok()) {
                assert_eq!(resolver.decode(&again).unwrap(), value);
            }
        }
    }
    assert!((100..280).contains(&compatible), "{compatible} of the evolutions were compatible");
}
