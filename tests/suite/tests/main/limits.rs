//! Hostile input is refused quickly, in little memory, on a 2 MiB thread.

use std::collections::BTreeMap;

use avro_runtime::{
    AvroRecord, ErrorKind, Limits, Resolver, Schema, from_slice, from_slice_with, schema_of,
    to_json, to_vec, validate,
};
use avro_test_support::{heap_usage, put_long};
use avro_tests::generated::kinds::Node;
use avro_tests::{fails, hex, record, schema};

/// Runs `work` on a small stack, and fails if it ever holds more than so many mebibytes.
fn within<T: Send>(mebibytes: isize, work: impl FnOnce() -> T + Send) -> T {
    let measured = std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(2 << 20)
            .spawn_scoped(scope, || heap_usage(work))
            .unwrap()
            .join()
    });
    let (result, usage) = measured.unwrap();
    assert!(usage.peak_bytes <= mebibytes << 20, "{usage:?}");
    result
}

fn list(length: usize) -> Vec<u8> {
    [vec![2; length - 1], vec![0; length + 1]].concat()
}

#[test]
fn records_nest_to_the_limit_and_no_further() {
    let too_deep = list(100_000);
    within(1, || {
        let longest = from_slice::<Node>(&list(256)).unwrap();
        assert_eq!(to_vec(&longest).unwrap(), list(256));
        assert_eq!(
            fails(from_slice::<Node>(&list(257)), "Limits::max_depth").kind(),
            ErrorKind::Limit
        );
        fails(
            to_vec(&Node { next: Some(Box::new(longest)), payload: Vec::new() }),
            "Limits::max_depth",
        );
        from_slice_with::<Node>(&list(257), &Limits::new().max_depth(257)).unwrap();
        fails(validate(schema_of::<Node>(), &too_deep, &Limits::new()), "Limits::max_depth");
    });
}

macro_rules! wide_record {
    ($($field:ident)*) => {
        #[derive(Debug, Default, AvroRecord)]
        struct Wide {
            next: Option<Box<Wide>>,
            $($field: [Option<String>; 2],)*
        }
    };
}

wide_record!(
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9
    f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9 i0 i1 i2 i3 i4 i5 i6 i7 i8 i9 j0 j1 j2 j3 j4 j5 j6 j7 j8
);

#[test]
fn a_recursive_record_of_a_hundred_fields_runs_out_of_budget_before_stack() {
    let evolved = schema(
        &schema_of::<Wide>()
            .json()
            .replace(r#""name":"j8""#, r#""name":"x","type":"int"},{"name":"j8""#),
    );
    within(4, || {
        fails(from_slice::<Wide>(&[2; 255]), "Limits::max_stack_bytes");
        fails(
            Resolver::<Wide>::new(&evolved).unwrap().decode(&[2; 255]),
            "Limits::max_stack_bytes",
        );
        let deep = (0..200).fold(Wide::default(), |next, _| Wide {
            next: Some(Box::new(next)),
            ..Wide::default()
        });
        fails(
            avro_runtime::encode_with(&deep, &mut Vec::new(), &Limits::new().max_stack_bytes(4096)),
            "Limits::max_stack_bytes",
        );
    });
}

#[derive(Debug, AvroRecord)]
struct Nothing {}

fn skipping(ty: &str) -> Resolver<Nothing> {
    Resolver::new(&record("Nothing", &format!("{{'name':'skipped','type':{ty}}}"))).unwrap()
}

#[test]
fn counts_and_lengths_are_checked_before_memory_is_reserved() {
    within(1, || {
        let huge = hex("fe ff ff ff ff ff ff ff 7f");
        fails(from_slice::<Vec<f64>>(&huge), "announces 4611686018427387903 items");
        fails(from_slice::<BTreeMap<String, ()>>(&huge), "announces");
        fails(from_slice::<String>(&huge), "truncated");
        // Just within what empty items could account for.
        fails(from_slice::<Vec<Vec<Wide>>>(&hex("fe ff 7f fe ff 7f")), "truncated");
        fails(skipping("{'type':'array','items':'double'}").decode(&hex("fe ff 7f")), "truncated");
    });
}

#[test]
fn empty_items_are_limited_across_nested_arrays() {
    let mut datum = Vec::new();
    put_long(&mut datum, 1000);
    (0..1000).for_each(|_| datum.extend(hex("80 80 40 00")));
    datum.push(0);
    let nested = "{'type':'array','items':{'type':'array','items':'null'}}";
    within(1, || {
        fails(from_slice::<Vec<Vec<()>>>(&datum), "Limits::max_empty_items");
        fails(skipping(nested).decode(&datum), "Limits::max_empty_items");
        fails(validate(&schema(nested), &datum, &Limits::new()), "Limits::max_empty_items");
        assert_eq!(from_slice::<Vec<()>>(&hex("80 80 80 01 00")).unwrap().len(), 1 << 20);
    });
}

#[test]
fn empty_items_that_become_large_values_count_by_their_size() {
    #[derive(Debug, AvroRecord)]
    struct Large {
        #[avro(default = [0; 4096])]
        filler: [u8; 4096],
    }
    let resolver = Resolver::<Vec<Large>>::new(&schema(
        "{'type':'array','items':{'type':'record','name':'Large','fields':[]}}",
    ))
    .unwrap();
    within(200, || {
        fails(resolver.decode(&hex("80 80 80 01 00")).map(drop), "Limits::max_empty_items")
    });
}

/// Each record holds the one before it twice, so the last expands to 2^60 of the first.
fn doubling(leaf_fields: &str, default: &str) -> String {
    (1..=60).fold(format!("{{'type':'record','name':'R0','fields':[{leaf_fields}]}}"), |inner, level| {
        format!("{{'type':'record','name':'R{level}','fields':[{{'name':'a','type':{inner}{default}}},{{'name':'b','type':'R{}'{default}}}]}}", level - 1)
    })
}

#[test]
fn schemas_that_explode_when_expanded_cost_only_their_size() {
    within(8, || {
        let (empty, ints) = (doubling("", ""), doubling("{'name':'n','type':'int'}", ""));
        skipping(&empty).decode(&[]).unwrap();
        fails(skipping(&ints).decode(&[0; 1000]), "truncated");
        fails(validate(&schema(&empty), &[], &Limits::new()), "Limits::max_empty_items");
        schema(&ints.replace("'int'", "'double'")).can_read(&schema(&ints)).unwrap();
        let defaults =
            schema(&doubling("{'name':'n','type':'string','default':'xxxxxxxx'}", ",'default':{}"));
        fails(defaults.can_read(&record("R60", "")), "default for it is invalid");
    });
    within(200, || {
        fails(to_json(&schema(&doubling("", "")), &[], &Limits::new()), "Limits::max_empty_items")
    });
}

#[test]
fn deep_and_long_schemas_do_not_overflow_the_stack() {
    let arrays =
        |depth| format!("{}'R'{}", "{'type':'array','items':".repeat(depth), "}".repeat(depth));
    let link = |at: usize| {
        format!(
            r#"{{"type":"record","name":"R{at}","fields":[{{"name":"f","type":"R{}"}}]}}"#,
            (at + 1) % 20_000
        )
    };
    let (chain, too_large) = (
        format!("[{}]", Vec::from_iter((1..20_000).map(link)).join(",")),
        " ".repeat((64 << 20) + 1),
    );
    within(128, || {
        fails(Schema::parse(&"[".repeat(100_000)), "nesting depth");
        fails(Schema::parse(&too_large), "raise it with `Schema::parse_with`");
        let deep = record("R", &format!("{{'name':'f','type':{}}}", arrays(500)));
        assert_eq!(Schema::parse(deep.json()).unwrap().fingerprint(), deep.fingerprint());
        fails(validate(&deep, &[2; 200_000], &Limits::new()), "Limits::max_stack_bytes");
        fails(
            skipping(&deep.json().replace('"', "'")).decode(&[2; 200_000]),
            "Limits::max_stack_bytes",
        );
        let long = Schema::parse_with(&link(0), &[&chain], usize::MAX).unwrap();
        assert!(long.json().len() > chain.len() / 2 && long.can_read(&long).is_ok());
    });
}

#[test]
fn a_reordered_recursive_record_is_read_right_through_remembered_extents() {
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(rename = "Node")]
    struct Reversed {
        payload: Vec<i64>,
        next: Option<Box<Reversed>>,
    }
    let payload = |level: i64| vec![level; 700];
    let node =
        (0..100).fold(None, |next, level| Some(Box::new(Node { next, payload: payload(level) })));
    let reversed = (0..100)
        .fold(None, |next, level| Some(Box::new(Reversed { next, payload: payload(level) })));
    let resolver = Resolver::<Reversed>::new(schema_of::<Node>()).unwrap();
    assert!(resolver.decode(&to_vec(&node.unwrap()).unwrap()).unwrap() == *reversed.unwrap());
}

#[test]
fn one_byte_does_not_pay_for_a_thousand_nulls() {
    let nulls = String::from_iter((0..1000).map(|n| format!(",{{'name':'n{n}','type':'null'}}")));
    let item = avro_tests::record("R", &format!("{{'name':'b','type':'boolean'}}{nulls}"));
    let schema = avro_tests::schema(&format!("{{'type':'array','items':{}}}", item.json()));
    let (datum, limits) =
        (to_vec(&vec![true; 100]).unwrap(), Limits::new().max_empty_items(10_000));
    fails(avro_runtime::to_json(&schema, &datum, &limits), "max_empty_items");
}
