//! Owned, reused and borrowed decoding agree, and what they give encodes to the same value.
#![no_main]

use avro_fuzz::kinds::{Everything, EverythingView, Logical};
use avro_runtime::{Limits, decode_into, from_slice, schema_of, to_vec, validate};

libfuzzer_sys::fuzz_target!(|datum: &[u8]| {
    // Bytes are compared, since NaN is not equal to itself.
    let owned = from_slice::<Everything>(datum).map(|value| to_vec(&value).unwrap()).ok();
    assert_eq!(from_slice::<EverythingView>(datum).map(|view| to_vec(&view).unwrap()).ok(), owned);
    assert_eq!(validate(schema_of::<Everything>(), datum, &Limits::new()).is_ok(), owned.is_some());
    if let Some(owned) = owned {
        let mut reused: Everything = from_slice(
            &avro_test_support::Sampler::harsh(datum.len() as u64).datum(schema_of::<Everything>()),
        )
        .unwrap();
        decode_into(datum, &mut reused).unwrap();
        assert_eq!(to_vec(&reused).unwrap(), owned);
        assert_eq!(to_vec(&from_slice::<Everything>(&owned).unwrap()).unwrap(), owned);
    }
    if validate(schema_of::<Logical>(), datum, &Limits::new()).is_ok() {
        let value: Logical = from_slice(datum).unwrap();
        assert_eq!(from_slice::<Logical>(&to_vec(&value).unwrap()).unwrap(), value);
    } else {
        drop(from_slice::<Logical>(datum));
    }
});
