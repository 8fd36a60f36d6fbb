//! Data as JSON.

use std::collections::BTreeMap;

use avro_runtime::{Encode, Limits, schema_of, to_json, to_vec};
use avro_tests::{hex, record, schema};

fn json_of<T: Encode>(value: &T) -> String {
    to_json(schema_of::<T>(), &to_vec(value).unwrap(), &Limits::new()).unwrap()
}

#[test]
fn text_and_collections_are_spelled_as_serde_json_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let text = |random: &mut fastrand::Rng| -> String {
            let alphabet = Vec::from_iter("abcdefgh,,[]{}: é注\u{7f}\"\\\n\0\u{1f}".chars());
            let used = random.usize(1..=alphabet.len());
            (0..random.usize(..70)).map(|_| alphabet[random.usize(..used)]).collect()
        };
        let mut map = BTreeMap::new();
        for _ in 0..random.usize(..4) {
            let items = (0..random.usize(..3)).map(|_| random.bool().then(|| text(&mut random)));
            let items = Vec::from_iter(items);
            map.insert(text(&mut random), items);
        }
        assert_eq!(json_of(&map), serde_json::to_string(&map).unwrap());
    }
}

#[test]
fn numbers_keep_their_value() {
    assert_eq!(json_of(&vec![i64::MIN, 0]), "[-9223372036854775808,0]");
    assert_eq!(json_of(&vec![0.1_f32, -0.0, 3.0]), "[0.1,-0.0,3.0]");
    assert_eq!(
        json_of(&vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 5e-324]),
        r#"["NaN","Infinity","-Infinity",5e-324]"#
    );
    let decimals = schema(
        "{'type':'array','items':{'type':'bytes','logicalType':'decimal','precision':9,'scale':3}}",
    );
    assert_eq!(
        to_json(&decimals, &hex("08 0200 02fb 0403e7 04cfc7 00"), &Limits::new()).unwrap(),
        "[0.000,-0.005,0.999,-12.345]"
    );
}

#[test]
fn a_record_has_its_fields_under_their_names() {
    let fields = r"{'name':'a\\b','type':'bytes'},{'name':'none','type':{'type':'record','name':'E','fields':[]}},
        {'name':'id','type':{'type':'fixed','name':'U','size':16,'logicalType':'uuid'}}";
    let datum = hex("06 41ff00  123e4567e89b12d3a456426614174000");
    assert_eq!(
        to_json(&record("R", fields), &datum, &Limits::new()).unwrap(),
        r#"{"a\\b":"Aÿ\u0000","none":{},"id":"123e4567-e89b-12d3-a456-426614174000"}"#
    );
}
