//! Calls that take a schema at run time, and the work on schemas themselves.

use avro_runtime::{Limits, Loss, Resolver, Schema, VersionWriter, to_vec, validate};
use serde_avro_fast::ser::SerializerConfig;

use super::Column;
use crate::corpus::{Corpus, Message};
use crate::evolution::{Change, earlier_schema};
use crate::timing::{each, encoding};

pub(super) fn measure<T: Message>(corpus: &Corpus<T>, column: &mut Column) {
    let (peer, mut config) = ("serde_avro_fast", SerializerConfig::new(&corpus.fast));
    let theirs = each(&corpus.values, |value| serde_avro_fast::to_datum_vec(value, &mut config));
    column.speedup("`to_vec`", each(&corpus.values, to_vec), peer, theirs);

    let earlier = earlier_schema(&corpus.schema, &[Change::Add]);
    let writer = VersionWriter::<T>::new(&earlier, Loss::Allow).unwrap();
    let ours = encoding(&corpus.values, |value, buffer| writer.encode(value, buffer).unwrap());
    column.speedup("`VersionWriter`", ours, "serde_avro_fast's plain encode", corpus.fast_encode());

    let ours = each(&corpus.data, |datum| validate(&corpus.schema, datum, &Limits::new()).unwrap());
    column.overhead("`validate`", ours, "`from_slice`", corpus.our_decode());

    let texts = vec![corpus.schema.json(); 64];
    let parse = || each(&texts, |text| Schema::parse(text));
    let theirs = each(&texts, |text| text.parse::<serde_avro_fast::Schema>());
    column.speedup("`Schema::parse`", parse(), peer, theirs);
    let theirs = each(&texts, |text| apache_avro::Schema::parse_str(text));
    column.speedup("`Schema::parse`", parse(), "apache-avro", theirs);
    let ours = each(&texts, |_| Resolver::<T>::new(&earlier));
    column.overhead("`Resolver::new`", ours, "`Schema::parse`", parse());
}
