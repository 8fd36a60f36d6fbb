//! Writing in another version, and validating without a type.

use avro_runtime::{AvroRecord, Limits, Loss, Schema, VersionWriter, to_json, validate};
use avro_test_support::heap_usage;
use avro_tests::generated::kinds::Suit;
use avro_tests::{fails, hex, record, schema};

#[derive(AvroRecord)]
struct Entry {
    #[avro(alias = "count")]
    total: i64,
    note: Vec<u8>,
}

fn written<T: avro_runtime::Encode>(
    value: &T,
    target: &Schema,
    loss: Loss,
) -> avro_runtime::Result<Vec<u8>> {
    let mut buffer = vec![0xaa];
    let result = VersionWriter::new(target, loss)?.encode(value, &mut buffer);
    assert!(buffer[0] == 0xaa && (result.is_ok() || buffer.len() == 1));
    result.map(|()| buffer.split_off(1))
}

#[test]
fn the_target_decides_order_names_types_and_defaults() {
    let target = record(
        "Entry",
        "{'name':'note','type':['null','string']},{'name':'new','type':'string','default':'x'},{'name':'count','type':'double'}",
    );
    let entry = Entry { total: 1, note: b"hi".to_vec() };
    assert_eq!(
        written(&entry, &target, Loss::Refuse).unwrap(),
        hex("02 04 6869  02 78  000000000000f03f")
    );
    assert_eq!(
        fails(
            written(&Entry { total: 1, note: vec![0xff] }, &target, Loss::Allow),
            "not valid UTF-8"
        )
        .path(),
        "note"
    );

    let (writer, mut buffer) =
        (VersionWriter::new(&target, Loss::Refuse).unwrap(), Vec::with_capacity(99));
    assert_eq!(heap_usage(|| writer.encode(&entry, &mut buffer).unwrap()).1.allocations, 0);
}

#[test]
fn any_loss_is_an_error_unless_it_is_allowed() {
    let (entry, narrow) =
        (Entry { total: 1, note: vec![7] }, record("Entry", "{'name':'total','type':'long'}"));
    fails(
        written(&entry, &narrow, Loss::Refuse),
        "Entry.note: the target schema has no such field",
    );
    assert_eq!(written(&entry, &narrow, Loss::Allow).unwrap(), [2]);

    let suits =
        schema("{'type':'enum','name':'Suit','symbols':['UNKNOWN','HEARTS'],'default':'UNKNOWN'}");
    assert_eq!(written(&Suit::Hearts, &suits, Loss::Refuse).unwrap(), [2]);
    fails(written(&Suit::Spades, &suits, Loss::Refuse), "no symbol `SPADES`");
    assert_eq!(written(&Suit::Spades, &suits, Loss::Allow).unwrap(), [0]);

    fails(written(&16_777_217, &schema("'float'"), Loss::Refuse), "would be rounded");
    assert_eq!(
        written(&16_777_217, &schema("'float'"), Loss::Allow).unwrap(),
        16_777_216f32.to_le_bytes()
    );
    fails(
        written(&entry, &record("Entry", "{'name':'needed','type':'int'}"), Loss::Allow),
        "Entry.needed",
    );
}

#[test]
fn validation_looks_into_logical_types_and_allocates_nothing() {
    let schema = record(
        "R",
        "{'name':'ids','type':{'type':'map','values':{'type':'string','logicalType':'uuid'}}},
         {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':2,'scale':2}}",
    );
    let datum = |id: &str, price| [&hex("02 0261 48"), id.as_bytes(), &[0, 2, price]].concat();
    let (id, limits) = ("123e4567-e89b-12d3-a456-426614174000", Limits::new());
    let good = datum(id, 0xfb);
    assert_eq!(heap_usage(|| validate(&schema, &good, &limits).unwrap()).1.allocations, 0);
    assert_eq!(
        to_json(&schema, &good, &limits).unwrap(),
        format!(r#"{{"ids":{{"a":"{id}"}},"price":-0.05}}"#)
    );
    assert_eq!(
        fails(validate(&schema, &datum(&id.replace('e', "x"), 1), &limits), "not a UUID").path(),
        r#"ids["a"]"#
    );
    assert_eq!(fails(validate(&schema, &datum(id, 100), &limits), "2 digits").offset(), Some(41));
}
