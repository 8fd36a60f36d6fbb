//! Any text that parses gives a text that parses to the same schema, which can read itself.
#![no_main]

use avro_runtime::Schema;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(schema) = Schema::parse(text) else { return };
    let again = Schema::parse(schema.json()).unwrap();
    assert_eq!((again.canonical_form(), again.json()), (schema.canonical_form(), schema.json()));
    again.can_read(&schema).unwrap();
});
