//! The parser, and the text that goes to a registry.

use avro_runtime::{Schema, schema_of};
use avro_tests::generated::shop::{Cancelled, Order};
use avro_tests::{fails, record, schema};
use serde_json::Value;

#[test]
fn fingerprints_are_those_of_another_implementation() {
    let text = r#"{"type":"record","namespace":"a","name":"R","doc":"x","fields":[
        {"name":"e","type":{"type":"enum","name":"b.E","symbols":["X"]},"default":"X"},
        {"name":"again","type":["null","b.E",{"type":"map","values":"R"},{"type":"fixed","name":"F","size":2}]}]}"#;
    let (ours, theirs) =
        (Schema::parse(text).unwrap(), apache_avro::Schema::parse_str(text).unwrap());
    assert_eq!(ours.canonical_form(), theirs.canonical_form());
    assert_eq!(
        ours.fingerprint().to_le_bytes()[..],
        theirs.fingerprint::<apache_avro::rabin::Rabin>().bytes
    );
}

#[test]
fn the_text_is_strict_json_with_every_attribute() {
    let parsed = Schema::parse(
        "\u{feff}/* c */ {\"type\": \"int\", \"x\": 1, \"x\": [1.50, 1e400], // c\n }",
    )
    .unwrap();
    assert_eq!(parsed.json(), r#"{"type":"int","x":[1.50,1e400]}"#);
}

#[test]
fn a_files_type_registers_that_files_text() {
    let file: Value = serde_json::from_str(include_str!("../../schemas/shop/order.avsc")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(schema_of::<Order>().json()).unwrap(), file);
    assert_eq!(schema_of::<Order>().fingerprint(), Order::FINGERPRINT);
    let inlined = schema_of::<Cancelled>();
    assert_eq!(Schema::parse(inlined.json()).unwrap().fingerprint(), Cancelled::FINGERPRINT);
    assert!(
        inlined.json().contains(r#""aliases":["town"]"#) && !inlined.json().contains("A copy"),
        "{inlined}"
    );
}

#[test]
fn a_forward_reference_is_written_so_that_other_libraries_read_it() {
    let forward = record(
        "R",
        "{'name':'a','type':'E'},{'name':'b','type':{'type':'enum','name':'E','symbols':['X']}}",
    );
    assert_eq!(
        apache_avro::Schema::parse_str(forward.json()).unwrap().canonical_form(),
        forward.canonical_form()
    );
}

#[test]
fn invalid_schemas_name_the_cause_and_the_place() {
    let invalid = |text: &str, part| fails(Schema::parse(&text.replace('\'', "\"")), part);
    invalid("", "there is no schema");
    invalid("{'type':\n 'int'} x", "line 2, column 9");
    invalid(
        "['int', 'null', {'type':'int','logicalType':'date'}]",
        "already has a branch of type int at line 1, column 25",
    );
    invalid("[['int']]", "cannot directly hold a union");
    invalid(
        "{'type':'record','name':'R','fields':[{'name':'a','type':'Nope'}]}",
        "unknown type `Nope`",
    );
    invalid(
        "{'type':'record','name':'R','fields':[{'name':'a','type':'array','items':'int'}]}",
        "needs an object of its own",
    );
    invalid("{'type':'enum','name':'E','symbols':['A','A']}", "already a symbol named `A`");
    invalid("{'type':'fixed','name':'F','size':-1}", "`size` must be a number");
    invalid(
        "[{'type':'fixed','name':'F','size':1},{'type':'array','items':{'type':'fixed','name':'F','size':2}}]",
        "two different definitions",
    );
}

#[test]
fn an_invalid_default_counts_as_none() {
    let empty = record("R", "");
    for field in [
        "'type':'string','default':null",
        "'type':'int','default':1.0",
        "'type':'int','default':2147483648",
        "'type':'bytes','default':'€'",
        "'type':{'type':'fixed','name':'F','size':2},'default':'a'",
        "'type':{'type':'string','logicalType':'uuid'},'default':''",
        "'type':'R','default':{}",
    ] {
        fails(
            record("R", &format!("{{'name':'f',{field}}}")).can_read(&empty),
            "default for it is invalid",
        );
    }
    schema(
        "{'type':'record','name':'R','fields':[{'name':'f','type':['null','int'],'default':5}]}",
    )
    .can_read(&empty)
    .unwrap();
}
