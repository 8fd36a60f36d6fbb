//! Bytes that the specification fixes, errors, and the use of memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::str::FromStr;
use std::time::{Duration, UNIX_EPOCH};

use avro_runtime::{
    AvroRecord, BigDecimal, Decimal, ErrorKind, Limits, blocking, decode_into, encode, from_slice,
    from_slice_with, to_vec,
};
use avro_test_support::{heap_usage, put_bytes, put_long};
use avro_tests::generated::kinds::Point;
use avro_tests::generated::shop::{Order, OrderView};
use avro_tests::{fails, hex, order};

#[test]
fn the_examples_of_the_specification() {
    for (value, bytes) in [
        (0, "00"),
        (-1, "01"),
        (1, "02"),
        (-2, "03"),
        (-64, "7f"),
        (64, "80 01"),
        (i64::MIN, "ff ff ff ff ff ff ff ff ff 01"),
    ] {
        assert_eq!(
            (to_vec(&value).unwrap(), from_slice::<i64>(&hex(bytes)).unwrap()),
            (hex(bytes), value)
        );
    }
    assert_eq!(to_vec("foo").unwrap(), hex("06 66 6f 6f"));
    assert_eq!(to_vec(&vec![3i64, 27]).unwrap(), hex("04 06 36 00"));
    assert_eq!(to_vec(&Some("a")).unwrap(), hex("02 02 61"));
}

#[test]
fn varints_of_every_width_at_every_distance_from_the_end() {
    for value in (0..64).flat_map(|bit| [1i64 << bit, (1i64 << bit).wrapping_sub(1), -1 << bit]) {
        for padding in 0..12 {
            let mut bytes = vec![2];
            put_long(&mut bytes, value);
            assert_eq!(to_vec(&Some(value)).unwrap(), bytes);
            bytes.extend(vec![0xff; padding]);
            let padded = Limits::new().allow_trailing_bytes(true);
            assert_eq!(from_slice_with::<Option<i64>>(&bytes, &padded).unwrap(), Some(value));
            assert_eq!(
                from_slice_with::<Option<i32>>(&bytes, &padded).ok(),
                i32::try_from(value).ok().map(Some)
            );
        }
    }
}

#[test]
fn strings_of_every_length_are_copied_and_checked_at_every_byte() {
    let mut reused = String::new();
    for length in (0..140).chain((0..140).rev()) {
        let text: String = (0..length).map(|at| char::from(b'!' + at as u8 % 90)).collect();
        let mut bytes = Vec::new();
        put_bytes(&mut bytes, text.as_bytes());
        decode_into(&bytes, &mut reused).unwrap();
        assert_eq!(
            (&to_vec(&text).unwrap(), &from_slice::<String>(&bytes).unwrap(), &reused),
            (&bytes, &text, &text)
        );
        for at in bytes.len() - length..bytes.len() {
            let mut bad = bytes.clone();
            bad[at] = 0xc3;
            assert_eq!(fails(from_slice::<&str>(&bad), "not valid UTF-8").offset(), Some(at));
        }
    }
}

#[test]
fn errors_give_the_path_and_the_offset() {
    #[derive(Debug, AvroRecord)]
    struct Chart {
        series: BTreeMap<String, Vec<Point>>,
    }
    let error = fails(
        from_slice::<Chart>(&hex("02 02 61 04 0000000000000000 00 0000000000000000 06 62")),
        "truncated",
    );
    assert_eq!(
        (error.kind(), &*error.path(), error.offset()),
        (ErrorKind::Malformed, r#"series["a"][1].label"#, Some(22))
    );
    fails(
        from_slice::<Option<i32>>(&hex("04 00 00 00 00 00 00 00 00 00")),
        "there is no union branch 2",
    );
    fails(
        from_slice::<Option<bool>>(&hex("02 02 00 00 00 00 00 00 00 00")),
        "a boolean must be 0 or 1",
    );
    let (floats, cut) = (avro_runtime::schema_of::<Vec<f32>>(), hex("02 00000000 04 00000000 00"));
    assert_eq!(
        fails(avro_runtime::validate(floats, &cut, &Limits::new()), "truncated").path(),
        "[2]"
    );
    fails(from_slice::<i64>(&[0x80; 11]), "overflows 64 bits");
    fails(from_slice::<Vec<u8>>(&hex("01")), "-1 is not a possible length");
}

#[test]
fn bytes_after_a_datum_are_an_error_unless_allowed() {
    let padded = [to_vec(&order(1)).unwrap(), vec![0]].concat();
    fails(from_slice::<Order>(&padded), "1 byte left after the datum");
    fails(decode_into(&padded, &mut order(2)), "allow_trailing_bytes");
    fails(from_slice::<i32>(&[0, 0]), "left after the datum");
    assert_eq!(
        from_slice_with::<Order>(&padded, &Limits::new().allow_trailing_bytes(true)).unwrap(),
        order(1)
    );
}

#[test]
fn a_failed_encode_leaves_the_buffer_as_it_was() {
    let mut buffer = vec![1, 2, 3];
    let error = fails(
        encode(&BTreeMap::from([("k", vec![1, u64::MAX])]), &mut buffer),
        "18446744073709551615 does not fit an Avro long",
    );
    assert_eq!((buffer, error.path()), (vec![1, 2, 3], r#"["k"][1]"#.to_owned()));
}

#[test]
fn hash_collections_are_written_in_sorted_order() {
    let pairs = || (0..50).map(|number| (number.to_string(), number));
    assert_eq!(
        to_vec(&HashMap::<_, _>::from_iter(pairs())).unwrap(),
        to_vec(&BTreeMap::from_iter(pairs())).unwrap()
    );
    assert_eq!(
        to_vec(&HashSet::<i32>::from_iter(0..50)).unwrap(),
        to_vec(&Vec::from_iter(0..50)).unwrap()
    );
}

#[test]
fn blocks_with_negative_counts_and_repeated_keys() {
    assert_eq!(from_slice::<Vec<i32>>(&hex("03 04 02 04  02 06  00")).unwrap(), [1, 2, 3]);
    let repeated = hex(&format!("14 {} 00", "0261 02 0261 04".repeat(5)));
    assert_eq!(from_slice::<BTreeMap<&str, i32>>(&repeated).unwrap(), BTreeMap::from([("a", 2)]));
}

#[test]
fn decimals_are_exact_or_refused() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Money(#[avro(precision = 5, scale = 2)] Decimal);
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Roomy(#[avro(precision = 38, scale = 18)] Decimal);
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Huge(#[avro(precision = 50, scale = 1)] BigDecimal);

    let money = |text| to_vec(&Money(Decimal::from_str(text).unwrap()));
    for (text, bytes) in [
        ("0", "02 00"),
        ("1.27", "02 7f"),
        ("1.28", "04 00 80"),
        ("-1.28", "02 80"),
        ("-1.2900", "04 ff 7f"),
        ("999.99", "06 01 86 9f"),
    ] {
        assert_eq!(
            (money(text).unwrap(), from_slice::<Money>(&hex(bytes)).unwrap().0),
            (hex(bytes), Decimal::from_str(text).unwrap())
        );
    }
    fails(money("0.001"), "never rounded");
    fails(money("1000"), "more than the schema's 5 digits");
    let trillion = Roomy(Decimal::new(1_000_000_000_000, 0));
    assert_eq!(from_slice::<Roomy>(&to_vec(&trillion).unwrap()).unwrap(), trillion);

    let huge = |text: &str| Huge(BigDecimal::from_str(text).unwrap());
    let largest = format!("-{}.9", "9".repeat(49));
    assert_eq!(from_slice::<Huge>(&to_vec(&huge(&largest)).unwrap()).unwrap(), huge(&largest));
    fails(to_vec(&huge("1e49")), "more than the schema's 50 digits");
    fails(to_vec(&huge("1e999999999")), "more than the schema's 50 digits");
    fails(to_vec(&huge("1e-999999999")), "never rounded");
}

#[test]
fn decimals_of_every_width_take_as_few_bytes_as_a_big_integer_does() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Whole(#[avro(precision = 29, scale = 0)] Decimal);

    let padded = Limits::new().allow_trailing_bytes(true);
    for number in (0..95).flat_map(|bit| [1 << bit, (1 << bit) - 1, -1 << bit, (-1 << bit) - 1]) {
        let (value, mut bytes) = (Whole(Decimal::from_i128_with_scale(number, 0)), Vec::new());
        let (digits, _) = BigDecimal::from(number).into_bigint_and_scale();
        put_bytes(&mut bytes, &digits.to_signed_bytes_be());
        assert_eq!(to_vec(&value).unwrap(), bytes);
        assert_eq!(from_slice::<Whole>(&bytes).unwrap(), value);
        bytes.extend([0xa5; 8]);
        assert_eq!(from_slice_with::<Whole>(&bytes, &padded).unwrap(), value);
    }
}

#[test]
fn times_round_down_to_their_unit_and_calendar_types_refuse_what_they_cannot_hold() {
    use avro_runtime::{TimestampMicros, chrono, jiff};
    assert_eq!(to_vec(&(UNIX_EPOCH - Duration::from_nanos(1))).unwrap(), to_vec(&-1i64).unwrap());
    let end_of_time = to_vec(&i64::MAX).unwrap();
    assert_eq!(from_slice::<TimestampMicros>(&end_of_time).unwrap(), TimestampMicros(i64::MAX));
    fails(from_slice::<chrono::DateTime<chrono::Utc>>(&end_of_time), "out of the range");
    fails(from_slice::<jiff::Timestamp>(&end_of_time), "out of the range");
    assert_eq!(to_vec(&jiff::civil::date(1969, 12, 31)).unwrap(), to_vec(&-1).unwrap());
    assert_eq!(
        from_slice::<chrono::NaiveDate>(&to_vec(&19_000).unwrap()).unwrap().to_string(),
        "2022-01-08"
    );
}

#[test]
fn warm_encoding_and_borrowed_decoding_allocate_nothing() {
    let registry = blocking::Registry::new("mock://").unwrap();
    let serializer = blocking::AvroSerializer::<Order>::for_topic(&registry, "orders").unwrap();
    let deserializer = blocking::AvroDeserializer::<OrderView>::new(&registry);
    let (order, mut reused, mut buffer) = (order(1), order(2), Vec::with_capacity(256));
    deserializer.deserialize(&serializer.serialize(&order).unwrap()).unwrap();
    let tokio = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let (registry, datum) =
        (avro_runtime::Registry::new("mock://").unwrap(), to_vec(&order).unwrap());
    let message = tokio
        .block_on(avro_runtime::AvroSerializer::for_topic(&registry, "orders"))
        .unwrap()
        .serialize(&order)
        .unwrap();
    let asynchronous = avro_runtime::AvroDeserializer::<OrderView>::new(&registry);
    tokio.block_on(asynchronous.deserialize(&message)).unwrap();

    let ((), usage) = heap_usage(|| {
        encode(&order, &mut buffer).unwrap();
        assert_eq!(from_slice::<OrderView>(&datum).unwrap().customer_name, "Budi");
        decode_into(&datum, &mut reused).unwrap();
        buffer.clear();
        serializer.serialize_into(&order, &mut buffer).unwrap();
        assert_eq!(deserializer.deserialize(&buffer).unwrap().ship_to.city, "Oslo");
        assert_eq!(tokio.block_on(asynchronous.deserialize(&message)).unwrap().id, 1);
    });
    assert_eq!((usage.allocations, reused), (0, order));
}

#[test]
fn decoding_into_a_value_of_the_same_shape_allocates_nothing() {
    let value = |text: &str| {
        BTreeMap::from([
            ("a".to_owned(), vec![Some(text.to_owned())]),
            ("b".to_owned(), vec![None]),
        ])
    };
    let (mut reused, datum) = (value("the first text"), to_vec(&value("a second")).unwrap());
    assert_eq!(heap_usage(|| decode_into(&datum, &mut reused).unwrap()).1.allocations, 0);
    assert_eq!(reused, value("a second"));
}

#[test]
fn a_map_holds_the_last_value_of_each_key_whatever_it_held_before() {
    let (mut random, mut reused) = (fastrand::Rng::with_seed(1), BTreeMap::new());
    for _ in 0..2000 {
        let (mut datum, mut expected) = (Vec::new(), BTreeMap::new());
        for _ in 0..random.usize(..3) {
            let mut keys = Vec::from_iter((0..random.usize(1..20)).map(|_| random.u8(..24)));
            if random.bool() {
                keys.sort_unstable();
            }
            encode(&keys.len(), &mut datum).unwrap();
            for key in keys {
                let (key, value) = (format!("key {key:02}"), random.u32(..).to_string());
                encode(&key, &mut datum).and_then(|()| encode(&value, &mut datum)).unwrap();
                expected.insert(key, value);
            }
        }
        datum.push(0);
        decode_into(&datum, &mut reused).unwrap();
        assert_eq!((&reused, &from_slice(&datum).unwrap()), (&expected, &expected));
    }
}

#[test]
fn long_arrays_of_integers_of_every_length_match_another_library() {
    let (mut random, schema) = (
        fastrand::Rng::with_seed(1),
        apache_avro::Schema::parse_str(r#"{"type":"array","items":"long"}"#).unwrap(),
    );
    for round in 0..200 {
        let values: Vec<i64> =
            (0..round).map(|_| random.i64(..) >> random.u32(round % 12..64)).collect();
        let value =
            apache_avro::types::Value::Array(values.iter().map(|&value| value.into()).collect());
        let writer =
            apache_avro::writer::datum::GenericDatumWriter::builder(&schema).build().unwrap();
        let datum = writer.write_value_to_vec(value).unwrap();
        assert_eq!(to_vec(&values).unwrap(), datum);
        assert_eq!(from_slice::<Vec<i64>>(&datum).unwrap(), values);
    }
    let mut values = vec![1_i64; 200];
    values[70] = 1 << 40;
    assert_eq!(from_slice::<Vec<i32>>(&to_vec(&values).unwrap()).unwrap_err().path(), "[70]");
    let mut values = vec![1_u64; 200];
    values[70] = u64::MAX;
    assert_eq!(to_vec(&values).unwrap_err().path(), "[70]");
}
