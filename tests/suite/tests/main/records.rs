//! Short and long records take different paths through the runtime. Both get the same checks.

use std::fmt::Debug;

use apache_avro::reader::datum::GenericDatumReader;
use avro_runtime::{
    AvroRecord, Decimal, Encode, Lend, Resolver, Schema, from_slice, generic, schema_of, to_vec,
};
use avro_test_support::{Sampler, heap_usage};
use avro_tests::fails;
use fastrand::Rng;
use serde_json::{Value, json};

macro_rules! record {
    ($name:ident, $($more:ident)*) => {
        #[derive(Clone, Debug, Default, PartialEq, AvroRecord)]
        struct $name<'a> {
            count: u32,
            #[avro(default = "none")]
            name: &'a str,
            note: Option<&'a str>,
            #[avro(default = 1.5)]
            ratio: f64,
            nothing: (),
            #[avro(precision = 20, scale = 2)]
            price: Decimal,
            flag: Option<bool>,
            weight: Option<f32>,
            time: Option<i64>,
            tags: Vec<String>,
            $($more: Option<i32>,)*
        }
    };
}

record!(Short,);
record!(Long, a b c d e f g h i j);

/// The reader's fields, with some missing, some moved, some promoted and some more between them.
fn earlier(reader: &Schema, rng: &mut Rng) -> Schema {
    let mut schema: Value = serde_json::from_str(reader.json()).unwrap();
    let fields = schema["fields"].as_array_mut().unwrap();
    fields[0] = json!({"name": "count", "type": "long", "range": [0, u32::MAX]});
    if rng.bool() {
        fields[3] = json!({"name": "ratio", "type": "int"});
    }
    fields.retain(|field| field.get("default").is_none() || rng.u8(..5) > 0);
    for (number, ty) in ["string", "long", "null"].into_iter().enumerate().take(rng.usize(..4)) {
        let at = rng.usize(..=fields.len());
        fields.insert(at, json!({"name": format!("retired{number}"), "type": ty}));
    }
    for _ in 0..rng.u8(..4) {
        let (moved, at) = (fields.remove(rng.usize(..fields.len())), rng.usize(..=fields.len()));
        fields.insert(at, moved);
    }
    Schema::parse(&schema.to_string()).unwrap()
}

fn check_evolutions<T>()
where
    T: for<'de> Lend<'de, Value: Encode + Default + PartialEq + Debug>,
{
    let (reader, mut rng, mut sampler) = (schema_of::<T>(), Rng::with_seed(5), Sampler::harsh(5));
    let theirs = |schema: &Schema| apache_avro::Schema::parse_str(schema.json()).unwrap();
    let their_reader = theirs(reader);
    for _ in 0..400 {
        let writer = earlier(reader, &mut rng);
        let (resolver, their_writer) = (Resolver::<T>::new(&writer).unwrap(), theirs(&writer));
        let oracle = GenericDatumReader::builder(&their_writer).reader_schema(&their_reader);
        let datum = sampler.datum(&writer);
        let expected = oracle.build().unwrap().read_value(&mut &datum[..]).unwrap();

        let (value, mut reused) = (resolver.decode(&datum).unwrap(), Default::default());
        assert_eq!(generic::to_value(&value).unwrap(), expected, "{writer}");
        resolver.decode_into(&datum, &mut reused).unwrap();
        assert_eq!(reused, value);
        assert!((0..datum.len()).all(|end| resolver.decode(&datum[..end]).is_err()));
    }
}

#[test]
fn evolutions_resolve_as_in_another_library() {
    check_evolutions::<Short>();
    check_evolutions::<Long>();
}

#[test]
fn a_long_record_reports_its_first_fault() {
    let value = Long { name: "Budi", note: Some("soon"), ..Long::default() };
    let mut datum = to_vec(&value).unwrap();
    assert_eq!(from_slice::<Long>(&datum).unwrap(), value);

    let last = datum.len() - 1;
    datum[last] = 4;
    let error = fails(from_slice::<Long>(&datum), "no union branch 2");
    assert_eq!((&*error.path(), error.offset()), ("j", Some(last)));
    datum[9] = 0xff;
    let error = fails(avro_runtime::decode_into(&datum, &mut Long::default()), "UTF-8");
    assert_eq!((&*error.path(), error.offset()), ("note", Some(9)));
    assert_eq!(fails(from_slice::<Long>(&datum), "UTF-8").path(), "note");

    let rounded = Long { price: Decimal::new(1, 3), ..Long::default() };
    assert_eq!(fails(to_vec(&rounded), "never rounded").path(), "price");
}

#[test]
fn a_long_record_is_written_and_borrowed_without_allocating() {
    let value = Long { name: "Budi", note: Some("soon"), ..Long::default() };
    let mut buffer = Vec::with_capacity(256);
    let (read, usage) = heap_usage(|| {
        avro_runtime::encode(&value, &mut buffer).unwrap();
        from_slice::<Long>(&buffer).unwrap()
    });
    assert_eq!((read, usage.allocations), (value, 0));
}
