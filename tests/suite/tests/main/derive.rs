//! The derive, with the Rust type as the source of the schema.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::net::IpAddr;
use std::sync::Arc;

use avro_runtime::{
    AvroRecord, Compatibility, Decimal, DecodeOwned, Encode, Resolver, Uuid, assert_compatible,
    decode_into, from_slice, schema_of, to_vec, try_schema_of,
};
use avro_tests::generated::shop::common::Address;
use avro_tests::{AsText, fails, hex, record};
use serde_json::{Value, json};

/// Checks the bytes both ways, and that another library reads them by the schema.
#[track_caller]
fn check<T: Encode + DecodeOwned + PartialEq + Debug>(value: T, bytes: &str) {
    let bytes = hex(bytes);
    assert_eq!((&to_vec(&value).unwrap(), &from_slice::<T>(&bytes).unwrap()), (&bytes, &value));
    let (theirs, mut rest) =
        (apache_avro::Schema::parse_str(schema_of::<T>().json()).unwrap(), &bytes[..]);
    apache_avro::reader::datum::GenericDatumReader::builder(&theirs)
        .build()
        .unwrap()
        .read_value(&mut rest)
        .unwrap();
    assert!(rest.is_empty());
}

fn json_of<T: Encode>() -> Value {
    serde_json::from_str(schema_of::<T>().json()).unwrap()
}

#[test]
fn attributes_shape_the_schema() {
    /// A click.
    ///
    /// "Quoted".
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(namespace = "web", rename = "Click", rename_all = "camelCase", alias = "Tap", property(owner = "ads", "x.y" = json("[1]")))]
    struct PageClick {
        /// Where.
        page_url: String,
        r#type: Kind,
        #[avro(rename = "ref", alias = "referer", property(pii = true))]
        referrer: Option<String>,
        #[avro(default = -1)]
        retries: i8,
        #[avro(default = Some("en"))]
        language: Option<String>,
        #[avro(default = Kind::Other)]
        fallback: Kind,
        #[avro(skip, default = 7)]
        cache: u32,
    }
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(rename_all = "SCREAMING_SNAKE_CASE")]
    enum Kind {
        LeftButton,
        #[avro(other)]
        Other,
    }
    let expected = json!({
        "type": "record", "name": "Click", "namespace": "web", "doc": "A click.\n\n\"Quoted\".", "aliases": ["Tap"], "owner": "ads", "x.y": [1],
        "fields": [
            {"name": "pageUrl", "type": "string", "doc": "Where."},
            {"name": "type", "type": {"type": "enum", "name": "Kind", "symbols": ["LEFT_BUTTON", "OTHER"], "default": "OTHER"}},
            {"name": "ref", "type": ["null", "string"], "default": null, "aliases": ["referer"], "pii": true},
            {"name": "retries", "type": "int", "default": -1},
            {"name": "language", "type": ["string", "null"], "default": "en"},
            {"name": "fallback", "type": "Kind", "default": "OTHER"},
        ],
    });
    assert_eq!(
        (json_of::<PageClick>(), PageClick::FULL_NAME, PageClick::FIELDS.len()),
        (expected, "web.Click", 6)
    );
    let click = |cache| PageClick {
        page_url: "/".into(),
        r#type: Kind::LeftButton,
        referrer: None,
        retries: 1,
        language: None,
        fallback: Kind::Other,
        cache,
    };
    check(click(7), "022f 00 00 02 02 02");
    let mut reused = click(99);
    decode_into(&hex("022f 00 00 02 02 02"), &mut reused).unwrap();
    assert_eq!(reused, click(7));
}

/// Stored data depends on this text, so it must never change.
#[test]
fn the_text_is_the_same_on_every_build() {
    #[derive(AvroRecord)]
    #[avro(namespace = "n")]
    struct Stable {
        a: Option<[u8; 2]>,
        b: avro_runtime::Duration,
        #[avro(precision = 4, size = 2)]
        c: Decimal,
        d: std::time::SystemTime,
    }
    insta::assert_snapshot!(schema_of::<Stable>().json());
}

#[test]
fn the_field_types_that_people_use() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Kitchen {
        byte: u8,
        levels: Option<VecDeque<u8>>,
        bytes: Vec<u8>,
        wide: u128,
        triple: [i16; 3],
        shared: Arc<Address>,
        name: Box<str>,
        set: BTreeSet<String>,
        by_id: HashMap<Uuid, bool>,
        #[avro(with = "Option<AsText>")]
        ip: Option<IpAddr>,
        #[avro(logical_type = "timestamp-millis")]
        times: Vec<std::time::SystemTime>,
        #[avro(precision = 4, scale = 1, default = Some(Decimal::ONE))]
        price: Option<Decimal>,
    }
    let kitchen = Kitchen {
        byte: 255,
        levels: Some([1].into()),
        bytes: vec![1],
        wide: 1,
        triple: [1, 2, 3],
        shared: Arc::new(Address { city: "a".into() }),
        name: "b".into(),
        set: ["c".to_owned()].into(),
        by_id: HashMap::new(),
        ip: Some("::".parse().unwrap()),
        times: vec![std::time::UNIX_EPOCH + std::time::Duration::from_millis(2)],
        price: Some(Decimal::new(5, 1)),
    };
    check(kitchen, "fe03 02020200 0201 02 0602040600 0261 0262 02026300 00 02043a3a 020400 000205");
    assert_eq!(fails(from_slice::<Kitchen>(&hex("8004")), "256 does not fit u8").path(), "byte");
    fails(from_slice::<[i16; 3]>(&hex("02 02 00")), "1 items do not fit an array of 3");
    assert_eq!(json_of::<Kitchen>()["fields"][11]["default"], "\n");
}

#[test]
fn newtypes_are_what_they_hold() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, AvroRecord)]
    struct Name(String);
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(transparent)]
    struct Tagged<T> {
        value: i32,
        #[avro(skip)]
        tag: PhantomData<T>,
    }
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(namespace = "hash")]
    struct Crc([u8; 2]);
    check(
        std::collections::BTreeMap::from([(
            Name("a".into()),
            Tagged::<IpAddr> { value: 1, tag: PhantomData },
        )]),
        "02 0261 02 00",
    );
    check(Crc([1, 2]), "0102");
    assert_eq!(
        json_of::<Crc>(),
        json!({"type": "fixed", "name": "Crc", "namespace": "hash", "size": 2})
    );
}

#[test]
fn enums_with_data_are_unions() {
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(namespace = "shape")]
    enum Shape {
        Radius(f32),
        Place(Address),
        Group { members: Vec<Self> },
        Unknown,
    }
    check(
        Shape::Group { members: vec![Shape::Unknown, Shape::Radius(0.0)] },
        "04 04 06 00 00000000 00",
    );
    check(vec![None, Some(Shape::Place(Address { city: String::new() }))], "04 00 04 00 00");
    assert_eq!(json_of::<Option<Shape>>()[4], "shape.Unknown");
    let mut reused = Shape::Unknown;
    for (bytes, expected) in [
        ("04 02 06 00", Shape::Group { members: vec![Shape::Unknown] }),
        ("04 00", Shape::Group { members: vec![] }),
    ] {
        decode_into(&hex(bytes), &mut reused).unwrap();
        assert_eq!(reused, expected);
    }
    assert_eq!(
        Resolver::<Shape>::new(&record("Unknown", "{'name':'x','type':'int'}"))
            .unwrap()
            .decode(&[2])
            .unwrap(),
        Shape::Unknown
    );
}

#[test]
fn types_may_refer_to_each_other() {
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(namespace = "fs")]
    struct Folder {
        files: Vec<File>,
    }
    #[derive(Debug, PartialEq, AvroRecord)]
    struct File {
        archive: Option<Box<Folder>>,
        previous: Option<Box<File>>,
    }
    check(
        Folder {
            files: vec![File { archive: Some(Box::new(Folder { files: vec![] })), previous: None }],
        },
        "02 0200 00 00",
    );
}

#[derive(Debug, PartialEq, AvroRecord)]
#[avro(namespace = "api")]
struct Page<T> {
    items: Vec<T>,
}

#[test]
fn each_instantiation_has_its_own_name_and_schema() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Both<T: Clone, const N: usize> {
        numbers: Page<Option<i64>>,
        others: Page<T>,
        tag: [u8; N],
    }
    assert_eq!(
        [Page::<Address>::FULL_NAME, Page::<Option<i64>>::FULL_NAME],
        ["api.Page_shop_common_Address", "api.Page_optional_long"]
    );
    assert_ne!(schema_of::<Page<i32>>().json(), schema_of::<Page<String>>().json());
    assert_eq!(json_of::<Both<String, 12>>()["name"], "Both_string_12");
    check(
        Both {
            numbers: Page { items: vec![None] },
            others: Page { items: vec!["a".to_owned()] },
            tag: [7],
        },
        "020000 02026100 07",
    );
}

#[test]
fn borrowed_values_outlive_nothing_but_their_message() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Line<'de> {
        text: Cow<'de, str>,
        raw: &'de [u8],
    }
    let resolver = Resolver::<Page<Line>>::new(schema_of::<Page<Line>>()).unwrap();
    for letter in *b"ab" {
        let message = vec![2, 2, letter, 2, 9, 0];
        let page = resolver.decode(&message).unwrap();
        assert!(
            matches!(&page.items[..], [Line { text: Cow::Borrowed(text), raw: [9] }] if text.as_ptr() == &raw const message[2])
        );
    }
}

#[test]
fn static_text_is_written_like_any_other() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct Label {
        text: &'static str,
        other: Option<Cow<'static, str>>,
    }
    let label = Label { text: "a", other: Some("b".into()) };
    assert_eq!(to_vec(&label).unwrap(), b"\x02a\x02\x02b");
    assert_eq!(from_slice::<Label>(b"\x02a\x02\x02b").unwrap(), label);
}

#[test]
fn what_the_compiler_cannot_see_is_refused_on_first_use() {
    mod other {
        #[derive(avro_runtime::AvroRecord)]
        pub(super) struct Id {
            number: i64,
        }
    }
    #[derive(AvroRecord)]
    struct Id {
        number: i32,
    }
    #[derive(AvroRecord)]
    struct Clash {
        ours: Id,
        theirs: other::Id,
    }
    #[derive(AvroRecord)]
    struct Oversized {
        #[avro(default = u64::MAX)]
        count: u64,
    }
    fails(try_schema_of::<Clash>(), "`Id` has two different definitions");
    fails(try_schema_of::<Oversized>(), "the default of `Oversized.count`");
    fails(try_schema_of::<Page<Option<()>>>(), "already has a branch of type null");
}

#[test]
#[should_panic(expected = "Page_int.items[]: the writer has long and the reader int")]
fn evolution_is_one_assertion() {
    let earlier = schema_of::<Page<i32>>().json();
    assert_compatible::<Page<i32>>(Compatibility::Full, &[earlier]);
    assert_compatible::<Page<i32>>(
        Compatibility::Backward,
        &[&earlier.replace(r#""int""#, r#""long""#)],
    );
}
