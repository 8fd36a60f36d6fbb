//! Container files, beside serde_avro_fast's.

use std::hint::black_box;

use avro_runtime::container::{Codec, Reader, WriterOptions};
use serde_avro_fast::object_container_file_encoding as fast;
use serde_avro_fast::ser::SerializerConfig;

use crate::corpus::{Corpus, MESSAGES, Message};
use crate::timing::{race, row, speedup, table, whole};
use crate::workloads::{Batch, Cart, Order, Wide};

fn measure<T: Message>(name: &str, count: usize, codec: Codec) {
    let level = fast::CompressionLevel::default();
    let compression = match codec {
        Codec::Deflate => fast::Compression::Deflate { level },
        Codec::Snappy => fast::Compression::Snappy,
        Codec::Zstandard => fast::Compression::Zstandard { level },
        _ => fast::Compression::Null,
    };
    let corpus = Corpus::<T>::new(count);
    let ours = |file: &mut Vec<u8>| {
        file.clear();
        let mut writer = WriterOptions::new().codec(codec).open::<T, _>(file).unwrap();
        corpus.values.iter().for_each(|value| writer.append(value).unwrap());
        black_box(writer.finish().unwrap());
    };
    let theirs = |file: &mut Vec<u8>| {
        file.clear();
        let mut config = SerializerConfig::new(&corpus.fast);
        let mut writer =
            fast::WriterBuilder::new(&mut config).compression(compression).build(file).unwrap();
        writer.serialize_all(&corpus.values).unwrap();
        black_box(writer.into_inner().unwrap());
    };
    let (mut our_file, mut their_file) = (Vec::new(), Vec::new());
    ours(&mut our_file);
    theirs(&mut their_file);
    assert!(
        Reader::<T, _>::new(&their_file[..]).unwrap().map(Result::unwrap).eq(corpus.values.clone())
    );
    assert!(
        fast::Reader::from_slice(&our_file)
            .unwrap()
            .deserialize::<T>()
            .map(Result::unwrap)
            .eq(corpus.values.clone())
    );

    let file = our_file.clone();
    let mut reused = corpus.values[0].clone();
    let [write, fast_write, read, reuse, fast_read] = race([
        whole(count, || ours(&mut our_file)),
        whole(count, || theirs(&mut their_file)),
        whole(count, || {
            Reader::<T, _>::new(&file[..]).unwrap().for_each(|value| _ = black_box(&value))
        }),
        whole(count, || {
            let mut reader = Reader::<T, _>::new(&file[..]).unwrap();
            while reader.read_into(black_box(&mut reused)).unwrap() {}
        }),
        whole(count, || {
            fast::Reader::from_slice(&file)
                .unwrap()
                .deserialize::<T>()
                .for_each(|value| _ = black_box(&value))
        }),
    ]);
    row(
        &format!("{name}, {}", codec.name()),
        [speedup(write, fast_write), speedup(read, fast_read), speedup(reuse, fast_read)],
    );
}

pub(crate) fn run() {
    table(
        "Container files: speed over serde_avro_fast, and our time for one record",
        &["workload and codec", "write", "read", "read, reused"],
    );
    measure::<Order>("order", MESSAGES, Codec::Null);
    measure::<Wide>("wide", MESSAGES, Codec::Null);
    measure::<Batch>("batch", 1, Codec::Null);
    for codec in [Codec::Null, Codec::Deflate, Codec::Snappy, Codec::Zstandard] {
        measure::<Cart>("cart", MESSAGES, codec);
    }
}
