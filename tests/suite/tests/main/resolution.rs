//! Reading another version's data.

use avro_runtime::{
    AvroRecord, Compatibility, Decimal, ErrorKind, Resolver, TimeMillis, TimestampMicros,
    schema_of, to_vec,
};
use avro_test_support::heap_usage;
use avro_tests::generated::kinds::{Defaults, Suit};
use avro_tests::generated::shop::{Order, OrderView};
use avro_tests::{fails, hex, order, record, schema};

#[derive(Debug, Default, PartialEq, AvroRecord)]
#[avro(alias = "old.Account")]
struct User<'a> {
    #[avro(alias = "login")]
    name: &'a str,
    #[avro(default = "nobody")]
    sponsor: &'a str,
    score: f64,
    tags: Vec<String>,
}

#[test]
fn fields_are_added_dropped_renamed_promoted_and_reordered_at_once() {
    let writer = record(
        "old.Account",
        "{'name':'tags','type':{'type':'array','items':'bytes'}},{'name':'gone','type':{'type':'map','values':['null','double']}},
         {'name':'score','type':'int'},{'name':'login','type':'string'},{'name':'also gone','type':'long','default':'invalid'}",
    );
    let (resolver, datum) = (
        Resolver::<User>::new(&writer).unwrap(),
        hex("02 0278 00  01 06 026b 00 00  0e  08 42756469  ff01"),
    );
    let expected = User { name: "Budi", sponsor: "nobody", score: 7.0, tags: vec!["x".to_owned()] };
    assert_eq!(resolver.decode(&datum).unwrap(), expected);
    schema_of::<User>().can_read(&writer).unwrap();

    let mut reused = User {
        sponsor: "somebody",
        tags: vec!["one".to_owned(), "two".to_owned()],
        ..User::default()
    };
    assert_eq!(heap_usage(|| resolver.decode_into(&datum, &mut reused).unwrap()).1.allocations, 0);
    assert_eq!(reused, expected);
    assert_eq!(fails(resolver.decode(&datum[..8]), "truncated").path(), r#"gone["k"]"#);
    fails(resolver.decode(&[&datum[..], &[0]].concat()), "left after the datum");
}

#[test]
fn the_items_of_an_array_are_resolved_with_or_without_a_union_around_them() {
    #[derive(Clone, Debug, Default, PartialEq, AvroRecord)]
    struct Item {
        #[avro(default = -64)]
        one_byte: i32,
        price: f64,
        #[avro(default = 64)]
        two_bytes: i64,
        #[avro(default = true)]
        is_new: bool,
    }
    let item = |price| Item { one_byte: -64, price, two_bytes: 64, is_new: true };
    let old = "{'type':'record','name':'Item','fields':[{'name':'gone','type':'string'},{'name':'price','type':'int'}]}";
    let resolver = |items: &str| {
        Resolver::<Vec<Item>>::new(&schema(&format!("{{'type':'array','items':{items}}}"))).unwrap()
    };
    let (plain, optional) = (resolver(old), resolver(&format!("['null',{old}]")));
    for (resolver, datum) in
        [(&plain, hex("04  0278 0e  00 03  00")), (&optional, hex("04  02 0278 0e  02 00 03  00"))]
    {
        assert_eq!(resolver.decode(&datum).unwrap(), [item(7.0), item(-2.0)]);
        let mut reused = vec![Item::default()];
        resolver.decode_into(&datum, &mut reused).unwrap();
        assert_eq!(reused, [item(7.0), item(-2.0)]);
    }
    assert_eq!(fails(plain.decode(&hex("04  0278 0e  00 83")), "truncated").path(), "[1].price");
    assert_eq!(fails(optional.decode(&hex("04  02 0278 0e  00  00")), "null").path(), "[1]");
}

#[test]
fn defaults_of_every_type_are_those_of_the_default_impl() {
    assert_eq!(
        Resolver::<Defaults>::new(&record("Defaults", "")).unwrap().decode(&[]).unwrap(),
        Defaults::default()
    );
}

#[test]
fn an_alias_from_another_files_copy_of_a_type_counts() {
    let writer = schema(&schema_of::<Order>().json().replace("city", "town"));
    let datum = to_vec(&order(1)).unwrap();
    assert_eq!(
        Order::from(Resolver::<OrderView>::new(&writer).unwrap().decode(&datum).unwrap()),
        order(1)
    );
}

#[test]
fn an_old_name_that_was_given_to_a_new_field_goes_to_the_alias() {
    #[derive(Debug, PartialEq, AvroRecord)]
    struct R {
        #[avro(alias = "b")]
        a: i32,
        #[avro(default = 9)]
        b: i32,
    }
    let read =
        |fields, datum| Resolver::<R>::new(&record("R", fields)).unwrap().decode(datum).unwrap();
    assert_eq!(read("{'name':'b','type':'int'}", &[2]), R { a: 1, b: 9 });
    assert_eq!(
        read("{'name':'b','type':'int'},{'name':'a','type':'int'}", &[2, 4]),
        R { a: 2, b: 1 }
    );
}

#[test]
fn a_datum_fails_only_when_it_holds_something_unreadable() {
    let resolver = Resolver::<String>::new(&schema("['null','bytes']")).unwrap();
    assert_eq!(resolver.decode(&hex("02 02 61")).unwrap(), "a");
    assert_eq!(
        fails(resolver.decode(&[0]), "the writer has null and the reader string").kind(),
        ErrorKind::Incompatible
    );
    fails(resolver.decode(&hex("02 02 ff")), "not valid UTF-8");
    assert_eq!(
        Resolver::<Vec<i32>>::new(&schema("{'type':'array','items':'string'}"))
            .unwrap()
            .decode(&[0])
            .unwrap(),
        [0; 0]
    );
    fails(Resolver::<i32>::new(&schema("'long'")), "the writer has long and the reader int");
}

#[test]
fn symbols_match_by_name_and_fall_back() {
    let resolver = Resolver::<Suit>::new(&schema(
        "{'type':'enum','name':'moved.Suit','symbols':['CLUBS','SPADES']}",
    ))
    .unwrap();
    assert_eq!([0, 2].map(|byte| resolver.decode(&[byte]).unwrap()), [Suit::Other, Suit::Spades]);
}

#[test]
fn a_branch_is_not_taken_for_its_namesake() {
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(namespace = "a")]
    struct Id {}
    let id = |namespace| format!("{{'type':'record','name':'{namespace}.Id','fields':[]}}");
    assert_eq!(
        Resolver::<Option<Id>>::new(&schema(&format!("[{}]", id("b"))))
            .unwrap()
            .decode(&[0])
            .unwrap(),
        Some(Id {})
    );
    let both = Resolver::<Option<Id>>::new(&schema(&format!("[{},{}]", id("b"), id("a")))).unwrap();
    assert_eq!(both.decode(&[2]).unwrap(), Some(Id {}));
    fails(both.decode(&[0]), "takes record b.Id");
}

#[test]
fn units_and_scales_convert_exactly_or_not_at_all() {
    let logical = |ty, name| schema(&format!("{{'type':'{ty}','logicalType':'{name}'}}"));
    let millis = Resolver::<TimestampMicros>::new(&logical("long", "timestamp-millis")).unwrap();
    assert_eq!(millis.decode(&[0x03]).unwrap(), TimestampMicros(-2000));
    fails(millis.decode(&to_vec(&i64::MAX).unwrap()), "no exact value");
    let micros = Resolver::<TimeMillis>::new(&logical("long", "time-micros")).unwrap();
    assert_eq!(micros.decode(&to_vec(&5000).unwrap()).unwrap(), TimeMillis(5));
    fails(micros.decode(&to_vec(&5001).unwrap()), "no exact value");
    fails(
        Resolver::<TimestampMicros>::new(&logical("long", "local-timestamp-micros")),
        "mean different things",
    );

    #[derive(Debug, AvroRecord)]
    struct Cents(#[avro(precision = 4, scale = 2)] Decimal);
    let writer = schema("{'type':'bytes','logicalType':'decimal','precision':9,'scale':3}");
    let resolver = Resolver::<Cents>::new(&writer).unwrap();
    assert_eq!(resolver.decode(&hex("04 04 ce")).unwrap().0.to_string(), "1.23");
    fails(resolver.decode(&hex("04 04 d2")), "never rounded");
    fails(resolver.decode(&hex("06 01 86 a0")), "more than the schema's 4 digits");
    fails(schema_of::<Cents>().can_read(&writer), "other Avro readers take without converting");
}

#[test]
fn can_read_lists_every_reason_with_its_path_and_remedy() {
    let item = |ty, symbols| {
        format!("{{'name':'items','type':{{'type':'array','items':{{'type':'record','name':'Item','fields':[{{'name':'n','type':'{ty}'}}]}}}}}},
                 {{'name':'e','type':{{'type':'enum','name':'E','symbols':[{symbols}]}}}}")
    };
    let reader = record("R", &format!("{},{{'name':'new','type':'int'}}", item("int", "'A'")));
    let error = reader.can_read(&record("R", &item("long", "'A','B'"))).unwrap_err();
    let reasons: Vec<_> =
        error.reasons().iter().map(|reason| (reason.path(), reason.remedy())).collect();
    let expected = [
        ("R.new", "give the reader's field a valid default, or an alias if it was renamed"),
        ("R.e", "add the symbol, or give the reader's enum a `default`"),
        ("R.items[].n", "make the reader's type a union that has the writer's, or add a new field"),
    ];
    assert_eq!(reasons, expected);
}

#[test]
fn each_level_checks_its_directions_and_its_versions() {
    let passing = |new: &str, history: [&str; 2]| {
        let levels = Compatibility::ALL
            .into_iter()
            .filter(|level| level.check(&schema(new), &history.map(schema)).is_ok());
        levels.map(Compatibility::as_str).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(passing("'long'", ["'int'", "'int'"]), "NONE BACKWARD BACKWARD_TRANSITIVE");
    assert_eq!(passing("'int'", ["'long'", "'long'"]), "NONE FORWARD FORWARD_TRANSITIVE");
    assert_eq!(passing("'int'", ["'string'", "'int'"]), "NONE BACKWARD FORWARD FULL");
    assert_eq!(passing("'bytes'", ["'string'", "'bytes'"]).split(' ').count(), 7);
}
