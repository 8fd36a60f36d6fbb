//! Data without a Rust type: JSON, and apache-avro's `Value`.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use avro_runtime::{Limits, from_slice, generic, to_json};
use serde_avro_fast::de::DeserializerState;

use super::Column;
use crate::corpus::{Corpus, Message};
use crate::timing::{each, encoding};

pub(super) fn measure<T: Message>(corpus: &Corpus<T>, column: &mut Column) {
    json(corpus, column);
    values(corpus, column);
}

fn json<T>(corpus: &Corpus<T>, column: &mut Column) {
    let ours = |datum: &Vec<u8>| to_json(&corpus.schema, datum, &Limits::new()).unwrap();
    let theirs = |datum: &Vec<u8>| {
        let mut json = serde_json::Serializer::new(Vec::with_capacity(2 * datum.len()));
        let mut state = DeserializerState::from_slice(datum, &corpus.fast);
        serde_transcode::transcode(state.deserializer(), &mut json).unwrap();
        json.into_inner()
    };
    let parse = |json: &[u8]| serde_json::from_slice::<serde_json::Value>(json).unwrap();
    for datum in &corpus.data {
        assert_eq!(parse(ours(datum).as_bytes()), parse(&theirs(datum)));
    }
    let peer = "serde_avro_fast into serde_json";
    column.speedup("`to_json`", each(&corpus.data, ours), peer, each(&corpus.data, theirs));
}

fn values<T: Message>(corpus: &Corpus<T>, column: &mut Column) {
    let (schema, limits) = (&corpus.schema, &Limits::new());
    let their_schema = apache_avro::Schema::parse_str(schema.json()).unwrap();
    let reader = GenericDatumReader::builder(&their_schema).build().unwrap();
    let writer = GenericDatumWriter::builder(&their_schema).build().unwrap();
    let decode = |datum: &Vec<u8>| generic::decode(schema, datum, limits).unwrap();
    let their_decode = |datum: &Vec<u8>| reader.read_value(&mut &datum[..]).unwrap();
    let encode = |value: &_, out: &mut _| generic::encode(schema, value, out, limits).unwrap();
    let their_encode = |value: &_, out: &mut Vec<u8>| writer.write_value_ref(out, value).unwrap();

    let values = Vec::from_iter(corpus.data.iter().map(their_decode));
    for ((value, datum), typed) in values.iter().zip(&corpus.data).zip(&corpus.values) {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        encode(value, &mut ours);
        their_encode(value, &mut theirs);
        assert_eq!((&decode(datum), &ours, &from_slice(&theirs).unwrap()), (value, datum, typed));
    }
    let (data, peer) = (&corpus.data, "apache-avro");
    column.speedup("`generic::decode`", each(data, decode), peer, each(data, their_decode));
    let (ours, theirs) = (encoding(&values, encode), encoding(&values, their_encode));
    column.speedup("`generic::encode`", ours, peer, theirs);
}
