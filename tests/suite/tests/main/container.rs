//! Container files.

use std::io::{self, Write};

use avro_runtime::container::{Codec, GenericReader, Reader, Writer, WriterOptions};
use avro_runtime::{Limits, Result, generic, schema_of};
use avro_test_support::heap_usage;
use avro_tests::generated::shop::{Order, OrderView};
use avro_tests::{fails, order};

const CODECS: [Codec; 4] = [Codec::Null, Codec::Deflate, Codec::Snappy, Codec::Zstandard];

fn file(codec: Codec, orders: i64) -> Vec<u8> {
    let mut writer = WriterOptions::new()
        .codec(codec)
        .block_bytes(100)
        .metadata("by", "us")
        .open::<Order, _>(Vec::new())
        .unwrap();
    (0..orders).for_each(|id| writer.append(&order(id)).unwrap());
    writer.finish().unwrap()
}

/// The IDs of the orders, and whether an error ended them.
fn read(file: &[u8]) -> (Vec<i64>, bool) {
    let Ok(reader) = Reader::<Order, _>::new(file) else { return (Vec::new(), true) };
    let results: Vec<Result<Order>> = reader.collect();
    assert!(results.iter().rev().skip(1).all(Result::is_ok));
    (
        results.iter().flatten().map(|order| order.id).collect(),
        results.last().is_some_and(Result::is_err),
    )
}

#[test]
fn every_codec_round_trips_with_metadata() {
    for codec in CODECS {
        let file = file(codec, 50);
        assert_eq!(read(&file), (Vec::from_iter(0..50), false));
        let mut views = Reader::<OrderView, _>::new(&file[..]).unwrap();
        assert_eq!(
            (&views.metadata()["by"][..], views.schema().json()),
            (&b"us"[..], schema_of::<Order>().json())
        );
        assert_eq!(views.read().unwrap().unwrap().customer_name, "Budi");
    }
    let (empty, mut reused) = (file(Codec::Null, 0), order(9));
    assert!(!Reader::<Order, _>::new(&empty[..]).unwrap().read_into(&mut reused).unwrap());
    fails(WriterOptions::new().metadata("avro.codec", "x").open::<i32, _>(Vec::new()), "reserved");
}

#[test]
fn apache_avro_reads_our_files_and_we_read_its() {
    let ours = file(Codec::Deflate, 20);
    let values: Vec<_> =
        apache_avro::Reader::new(&ours[..]).unwrap().map(|value| value.unwrap()).collect();
    assert!(values.iter().cloned().eq((0..20).map(|id| generic::to_value(&order(id)).unwrap())));

    let schema = apache_avro::Schema::parse_str(schema_of::<Order>().json()).unwrap();
    let mut writer = apache_avro::Writer::new(&schema, Vec::new()).unwrap();
    writer.extend_from_slice(&values).unwrap();
    let theirs = writer.into_inner().unwrap();
    assert_eq!(read(&theirs), (Vec::from_iter(0..20), false));
    assert_eq!(
        GenericReader::new(&theirs[..], Limits::new()).unwrap().read_value().unwrap().unwrap(),
        values[0]
    );
}

#[test]
fn a_cut_file_gives_the_records_before_the_cut_and_then_an_error() {
    for codec in CODECS {
        let (file, mut most) = (file(codec, 20), 0);
        for end in 0..file.len() {
            let (ids, failed) = read(&file[..end]);
            assert!(ids.iter().copied().eq(0..ids.len() as i64) && ids.len() >= most);
            assert_eq!(
                failed,
                !file[..end].ends_with(&file[file.len() - 16..]),
                "{codec:?} cut at {end}"
            );
            most = ids.len();
        }
        assert_eq!(most, if codec == Codec::Null { 20 } else { 16 });
    }
}

#[test]
fn corruption_is_never_a_silent_end() {
    for codec in CODECS {
        let (file, header) = (file(codec, 20), file(codec, 0).len());
        for at in header..file.len() {
            let mut corrupt = file.clone();
            corrupt[at] ^= 0x14;
            let (ids, failed) = read(&corrupt);
            assert!(failed || ids.len() == 20, "{codec:?} at {at}");
            let has_checksum = matches!(codec, Codec::Snappy | Codec::Zstandard);
            assert!(!has_checksum || ids.iter().copied().eq(0..ids.len() as i64));
        }
    }
    fails(Reader::<i32, _>::new(&b"PAR1 and more"[..]), "not an Avro container file");
}

#[test]
fn memory_is_bounded_by_a_block_and_its_limit() {
    let long = file(Codec::Null, 50_000);
    let (count, usage) = heap_usage(|| Reader::<Order, _>::new(&long[..]).unwrap().count());
    assert!(count == 50_000 && usage.peak_bytes < 200_000, "{usage:?}");

    for codec in CODECS {
        let mut writer = WriterOptions::new().codec(codec).open::<[u8], _>(Vec::new()).unwrap();
        writer.append(&vec![0; 8 << 20]).unwrap();
        let (bomb, limits) = (writer.finish().unwrap(), Limits::new().max_block_bytes(1 << 20));
        let (result, usage) = heap_usage(|| {
            Reader::<Vec<u8>, _>::with_limits(&bomb[..], limits).unwrap().next().unwrap()
        });
        fails(result, "Limits::max_block_bytes");
        assert!(usage.peak_bytes < 4 << 20, "{usage:?}");
    }
}

#[test]
fn a_file_written_under_limits_is_read_under_them() {
    let limits = Limits::new().max_block_bytes(300);
    let mut writer = WriterOptions::new().limits(limits).open::<[u8], _>(Vec::new()).unwrap();
    let written: Vec<bool> =
        [200, 200, 400, 1].map(|size| writer.append(&vec![0; size]).is_ok()).into();
    let file = writer.finish().unwrap();
    let sizes = Reader::<Vec<u8>, _>::with_limits(&file[..], limits)
        .unwrap()
        .map(|record| record.unwrap().len());
    assert_eq!(
        (written, sizes.collect::<Vec<_>>()),
        (vec![true, true, false, true], vec![200, 200, 1])
    );
}

/// Takes the header, and then is full.
#[derive(Debug)]
struct FullDisk(bool);

impl Write for FullDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if std::mem::replace(&mut self.0, true) {
            Err(io::ErrorKind::StorageFull.into())
        } else {
            Ok(bytes.len())
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_last_block_is_never_lost_unnoticed() {
    let mut file = Vec::new();
    Writer::new(&mut file).unwrap().append(&order(3)).unwrap();
    assert_eq!(read(&file), (vec![3], false));

    let started = || {
        Writer::new(FullDisk(false))
            .and_then(|mut writer| writer.append(&1).map(|()| writer))
            .unwrap()
    };
    fails(started().finish(), "no storage space");
    let mut writer = started();
    assert!(writer.flush().is_err());
    fails(writer.append(&2), "an earlier write");
    assert!(std::panic::catch_unwind(|| drop(started())).is_err());
}
