//! Any file ends, and an error is its last item.
#![no_main]

use avro_runtime::Limits;
use avro_runtime::container::{GenericReader, Reader};

fn drain<T>(mut records: impl Iterator<Item = avro_runtime::Result<T>>) {
    if records.any(|record| record.is_err()) {
        assert!(records.next().is_none());
    }
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let limits = Limits::new().max_block_bytes(1 << 20).max_empty_items(100);
    if let Ok(reader) = Reader::<Vec<Option<String>>, _>::with_limits(file, limits) {
        drain(reader);
    }
    if let Ok(mut reader) = GenericReader::new(file, limits) {
        drain(std::iter::from_fn(|| reader.read_json()));
    }
});
