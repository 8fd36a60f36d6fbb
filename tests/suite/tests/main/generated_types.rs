//! What users can do with generated types.

use std::collections::{BTreeMap, BTreeSet};

use avro_runtime::{AvroRecord, BigDecimal, Date, Decimal, Type, from_slice, schema_of, to_vec};
use avro_tests::generated::kinds::{
    Defaults, EverythingChoice, Expression, ExpressionValue, Point, Suit, Sum,
};
use avro_tests::generated::self_::r#type as awkward;
use avro_tests::generated::{Event, shop};
use avro_tests::{OrderId, customized, everything, fails, hex, order};

mod imported {
    avro_runtime::import_schemas!(
        "schemas/shop/cancelled.avsc",
        "schemas/shop/address.avsc",
        "tests/main/illegal names.avsc"
    );
}

#[test]
fn the_layout_is_known_at_compile_time() {
    const NAME: &str = shop::Order::FULL_NAME;
    const NOTE: avro_runtime::Field = shop::Order::FIELDS[4];
    assert_eq!(
        (NAME, shop::Order::FIELDS[1].name, NOTE.position),
        ("shop.Order", "customerName", 4)
    );
    assert_eq!(NOTE.ty, Type::Nullable { null_at: 0, other: &Type::String });
    assert!(
        matches!(shop::OrderView::FIELDS[3].ty, Type::Record(name) if name.full_name() == "shop.common.Address")
    );
}

#[test]
fn default_is_exactly_the_schemas() {
    let expected = Defaults {
        long: i64::MIN,
        float: 0.1,
        infinite: f64::NEG_INFINITY,
        text: "C:\\new \"#\u{202e}".to_owned(),
        bytes: vec![0xff, b'A'],
        suit: Suit::Hearts,
        point: Point { x: 2.0, label: "origin".to_owned() },
        map: BTreeMap::from([("a".to_owned(), 1), ("b".to_owned(), 2)]),
        later_branch: Some(5),
        price: Decimal::new(-10, 1),
        any: "0.7".parse::<BigDecimal>().unwrap(),
        day: Date(1),
    };
    assert_eq!((Defaults::default(), Suit::default()), (expected, Suit::Other));
}

#[test]
fn enums_and_unions_have_their_conveniences() {
    assert_eq!(
        (Suit::Spades.as_str(), format!("{:>7}", Suit::Other), "HEARTS".parse::<Suit>().unwrap()),
        ("SPADES", "  OTHER".to_owned(), Suit::Hearts)
    );
    fails("hearts".parse::<Suit>(), "\"hearts\" is not a symbol of `kinds.Suit`");
    assert_eq!(BTreeSet::from([Suit::Other, Suit::Spades]).first(), Some(&Suit::Spades));
    assert_eq!(EverythingChoice::from(Suit::Hearts), EverythingChoice::Suit(Suit::Hearts));
    assert_eq!(
        schema_of::<EverythingChoice>().canonical_form().split(',').take(2).collect::<Vec<_>>(),
        ["[\"int\"", "\"string\""]
    );

    let number = |value: i64| Expression { value: value.into() };
    let sum =
        Expression { value: ExpressionValue::from(Sum { left: number(1), right: number(2) }) };
    assert_eq!(to_vec(&sum).unwrap(), hex("02 00 02 00 04"));
    assert_eq!(
        to_vec(&Event::from(shop::Cancelled { id: 3, return_to: None })).unwrap(),
        hex("02 06 00")
    );
}

#[test]
fn awkward_names_get_legal_and_distinct_identifiers() {
    let value = awkward::Option {
        foo_bar_2: 1,
        foo_bar: 2,
        foo_bar2: 3,
        self_: awkward::String { build: String::new() },
        r#gen: Some(awkward::Some([9])),
        maybe_gen: awkward::Result::V1_0,
        n1: awkward::OptionN1::RightId(avro_tests::generated::right::Id {}),
        only_null: None,
        view: awkward::OptionView2::Int(4),
    };
    assert_eq!(to_vec(&value).unwrap(), hex("02 04 06 00 0209 08 02 00 0008"));
    assert_eq!(
        [awkward::Result::Err, awkward::Result::Err2, awkward::Result::Self_]
            .map(|symbol| symbol.as_str()),
        ["Err", "ERR", "Self"]
    );
}

#[test]
fn illegal_names_stay_on_the_wire() {
    use imported::db_1::Ligne;
    assert_eq!(to_vec(&Ligne { prix_eur: 1, quote: true, zhu_wen: () }).unwrap(), [2, 1]);
    assert_eq!((Ligne::FULL_NAME, Ligne::FIELDS[0].name), ("db-1.ligne", "prix €"));
    assert_eq!(schema_of::<Ligne>().fingerprint(), Ligne::FINGERPRINT);
}

#[test]
fn the_macro_gives_the_types_of_the_build_script() {
    assert_eq!(
        schema_of::<imported::shop::Cancelled>().json(),
        schema_of::<shop::Cancelled>().json()
    );
    assert_eq!(
        from_slice::<imported::shop::Cancelled>(&hex("06 02 0261"))
            .unwrap()
            .return_to
            .unwrap()
            .city,
        "a"
    );
}

#[test]
fn serde_uses_the_avro_names_and_defaults() {
    let json =
        r#"{"id":1,"customerName":"Budi","from":null,"ship_to":{"city":"Oslo"},"note":null}"#;
    let (owned, view): (everything::shop::Order, everything::shop::OrderView) =
        (serde_json::from_str(json).unwrap(), serde_json::from_str(json).unwrap());
    assert_eq!(
        (to_vec(&owned).unwrap(), serde_json::to_string(&view).unwrap()),
        (to_vec(&order(1)).unwrap(), json.to_owned())
    );
    assert_eq!(
        serde_json::from_str::<everything::kinds::Defaults>("{}").unwrap(),
        Default::default()
    );
    let choice = everything::kinds::EverythingChoice::Suit(everything::kinds::Suit::Hearts);
    assert_eq!(serde_json::to_string(&choice).unwrap(), r#"{"kinds.Suit":"HEARTS"}"#);
    let hash = everything::kinds::Hash([7; 40]);
    assert_eq!(
        serde_json::from_value::<everything::kinds::Hash>(serde_json::json!(hash)).unwrap(),
        hash
    );
}

#[test]
fn builders_fill_in_the_defaults() {
    let address = everything::shop::common::Address::builder().city("Oslo").build();
    let built =
        everything::shop::Order::builder().id(1).customer_name("Budi").ship_to(address).build();
    assert_eq!(to_vec(&built).unwrap(), to_vec(&order(1)).unwrap());
    let defaults = everything::kinds::Defaults::builder().long(3).build();
    assert_eq!(defaults, everything::kinds::Defaults { long: 3, ..Default::default() });
}

#[test]
fn custom_and_extern_types_keep_the_wire_format() {
    let plain = shop::Order { from: Some("::1".to_owned()), ..order(7) };
    let custom: customized::shop::Order = from_slice(&to_vec(&plain).unwrap()).unwrap();
    assert_eq!(
        (&custom.id, custom.from, &custom.ship_to),
        (&OrderId(7), Some(std::net::Ipv6Addr::LOCALHOST.into()), &plain.ship_to)
    );
    assert_eq!(
        (to_vec(&custom).unwrap(), schema_of::<customized::shop::Order>().json()),
        (to_vec(&plain).unwrap(), schema_of::<shop::Order>().json())
    );
    assert_eq!(
        schema_of::<customized::shop::Cancelled>().fingerprint(),
        shop::Cancelled::FINGERPRINT
    );
    assert_eq!(customized::shop::Cancelled::default().id, 0);

    let bad = to_vec(&shop::Order { from: Some("here".to_owned()), ..order(7) }).unwrap();
    assert_eq!(
        fails(from_slice::<customized::shop::Order>(&bad), "invalid IP address").path(),
        "from"
    );
    fails(
        from_slice::<customized::shop::Order>(&to_vec(&order(-1)).unwrap()),
        "-1 does not fit u64",
    );
}
