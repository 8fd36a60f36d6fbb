//! apache-avro as a peer.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use avro_runtime::from_slice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::corpus::{Corpus, Message};
use crate::timing::{each, encoding, race};
use crate::workloads::Card;

/// It takes the generated structs, except where they have decimals, which it leaves as bytes.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ledger {
    id: String,
    amount: ByteBuf,
    balance: ByteBuf,
    booked_on: i32,
    value_date: i32,
    method: Method,
    description: String,
    reference: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
enum Method {
    Card(Card),
    Transfer(Transfer),
}

#[derive(Debug, Serialize, Deserialize)]
struct Transfer {
    iban: String,
    fee: ByteBuf,
}

/// Its time to encode, to decode, and to decode `evolved` through `Value` with the reader's schema.
pub(crate) fn measure<T: Message, A: Serialize + DeserializeOwned>(
    corpus: &Corpus<T>,
    evolved: &Corpus<T>,
) -> [f64; 3] {
    let [schema, earlier] = [corpus, evolved]
        .map(|corpus| apache_avro::Schema::parse_str(corpus.schema.json()).unwrap());
    let (writer, reader) = (
        GenericDatumWriter::builder(&schema).build().unwrap(),
        GenericDatumReader::builder(&schema).build().unwrap(),
    );
    let resolving = GenericDatumReader::builder(&earlier).reader_schema(&schema).build().unwrap();
    let decode = |datum: &Vec<u8>| reader.read_deser::<A>(&mut &datum[..]).unwrap();
    let resolve = |datum: &Vec<u8>| {
        apache_avro::from_value::<A>(&resolving.read_value(&mut &datum[..]).unwrap()).unwrap()
    };
    let as_ours = |value: &A| from_slice::<T>(&writer.write_ser_to_vec(value).unwrap()).unwrap();

    let values: Vec<A> = corpus.data.iter().map(decode).collect();
    assert!(values.iter().map(as_ours).eq(corpus.values.clone()));
    assert!(evolved.data.iter().map(|datum| as_ours(&resolve(datum))).eq(evolved.values.clone()));
    race([
        encoding(&values, |value, buffer| writer.write_ser(buffer, value).unwrap()),
        each(&corpus.data, decode),
        each(&evolved.data, resolve),
    ])
}
