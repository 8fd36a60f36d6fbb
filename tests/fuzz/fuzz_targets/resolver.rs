//! A writer's schema, a zero byte, and a datum. Whatever resolves can be written back, validly.
#![no_main]

use avro_fuzz::kinds::{Defaults, Everything, Logical};
use avro_runtime::{
    DecodeOwned, Encode, ErrorKind, Limits, Loss, Resolver, Schema, VersionWriter, schema_of,
    to_json, to_vec, validate,
};

fn resolve<T: Encode + DecodeOwned>(writer: &Schema, datum: &[u8], is_valid: bool) {
    let is_compatible = schema_of::<T>().can_read(writer).is_ok();
    let Ok(resolver) = Resolver::<T>::new(writer).inspect_err(|_| assert!(!is_compatible)) else {
        return;
    };
    let mut value = match resolver.decode(datum) {
        Ok(value) => value,
        Err(error) => return assert!(!is_compatible || error.kind() != ErrorKind::Incompatible),
    };
    let fresh = to_vec(&value).ok();
    resolver.decode_into(datum, &mut value).unwrap();
    assert_eq!(to_vec(&value).ok(), fresh);
    let mut back = Vec::new();
    if is_valid
        && VersionWriter::new(writer, Loss::Allow)
            .and_then(|version| version.encode(&value, &mut back))
            .is_ok()
    {
        validate(writer, &back, &Limits::new()).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|&byte| byte == 0) else { return };
    let (Ok(Ok(writer)), datum) =
        (str::from_utf8(&input[..end]).map(Schema::parse), &input[end + 1..])
    else {
        return;
    };
    let limits = Limits::new().max_empty_items(1000);
    let is_valid = validate(&writer, datum, &limits).is_ok();
    assert!(to_json(&writer, datum, &limits).is_ok() || !is_valid);
    resolve::<Everything>(&writer, datum, is_valid);
    resolve::<Logical>(&writer, datum, is_valid);
    resolve::<Defaults>(&writer, datum, is_valid);
});
