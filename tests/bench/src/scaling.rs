//! Whether time grows in step with the input.

use avro_runtime::{Limits, Resolver, Schema, from_slice, schema_of, to_vec, validate};

use crate::corpus::Corpus;
use crate::evolution::{Change, earlier_schema};
use crate::timing::{each, race, row, table, time};
use crate::workloads::{Cart, Item};

const SIZES: [usize; 3] = [1, 10, 100];

fn measure<I, O>(name: &str, inputs: &[I; 3], work: impl Fn(&I) -> O) {
    let times = race(inputs.each_ref().map(|input| each(std::slice::from_ref(input), &work)));
    row(name, times.map(time));
}

/// Records of ten fields, each holding the one before.
fn chain(records: usize, number: &str) -> String {
    let fields: String =
        (0..9).map(|field| format!(r#"{{"name":"f{field}","type":"{number}"}},"#)).collect();
    let record = |at: usize| {
        let previous = at.checked_sub(1).map_or("null".to_owned(), |at| format!("R{at}"));
        format!(
            r#"{{"type":"record","name":"R{at}","fields":[{fields}{{"name":"previous","type":"{previous}"}}]}}"#
        )
    };
    format!("[{}]", Vec::from_iter((0..records).map(record)).join(","))
}

pub(crate) fn run() {
    table(
        "Time as the input grows (1x is a cart of 100 items, or a schema of 10 records)",
        &["call", "1x", "10x", "100x"],
    );
    let (cart, items) =
        (Corpus::<Cart>::new(1).values.remove(0), Corpus::<Item>::new(10_000).values);
    let carts = SIZES.map(|size| Cart { items: items[..100 * size].to_vec(), ..cart.clone() });
    let data = carts.each_ref().map(|cart| to_vec(cart).unwrap());
    measure("`to_vec`", &carts, |cart| to_vec(cart).unwrap());
    measure("`from_slice`", &data, |datum| from_slice::<Cart>(datum).unwrap());
    measure("`validate`", &data, |datum| {
        validate(schema_of::<Cart>(), datum, &Limits::new()).unwrap()
    });

    let reversed = earlier_schema(schema_of::<Cart>(), &[Change::Reorder]);
    let (writer, resolver) = (
        avro_runtime::VersionWriter::new(&reversed, Default::default()).unwrap(),
        Resolver::<Cart>::new(&reversed).unwrap(),
    );
    let data = carts.each_ref().map(|cart| {
        let mut datum = Vec::new();
        writer.encode(cart, &mut datum).map(|()| datum).unwrap()
    });
    measure("`Resolver::decode`, fields reversed", &data, |datum| resolver.decode(datum).unwrap());

    measure("`Schema::parse`", &SIZES.map(|size| chain(10 * size, "int")), |text| {
        Schema::parse(text).unwrap()
    });
    let pairs = SIZES.map(|size| {
        ["double", "int"].map(|number| Schema::parse(&chain(10 * size, number)).unwrap())
    });
    measure("`can_read`", &pairs, |[reader, writer]| reader.can_read(writer).unwrap());
}
