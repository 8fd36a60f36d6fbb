//! Writes valid inputs into `corpus/`, for the fuzzer to start from.

use std::fs;

use avro_fuzz::kinds::{Defaults, Everything, Logical};
use avro_runtime::container::{Codec, WriterOptions};
use avro_runtime::{Schema, from_slice, schema_of};
use avro_test_support::Sampler;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sampler, mut count) = (Sampler::harsh(1), 0);
    let mut seed = |target: &str, bytes: &[u8]| {
        count += 1;
        fs::create_dir_all(format!("corpus/{target}"))
            .and_then(|()| fs::write(format!("corpus/{target}/seed-{count}"), bytes))
    };
    for schema in [schema_of::<Everything>(), schema_of::<Logical>(), schema_of::<Defaults>()] {
        seed("schema", schema.json().as_bytes())?;
        let changes = [
            ("", ""),
            ("\"type\":\"double\"", "\"type\":\"int\""),
            ("micros", "millis"),
            ("\"scale\":", "\"scale\":1"),
            ("\"name\":\"n", "\"name\":\"x"),
        ];
        for (from, to) in changes {
            let Ok(writer) = schema.json().replace(from, to).parse::<Schema>() else { continue };
            seed("decoder", &sampler.datum(schema))?;
            seed("resolver", &[writer.json().as_bytes(), &[0], &sampler.datum(&writer)].concat())?;
        }
    }
    for codec in [Codec::Null, Codec::Deflate, Codec::Snappy, Codec::Zstandard] {
        let mut writer = WriterOptions::new().codec(codec).block_bytes(60).open(Vec::new())?;
        for _ in 0..6 {
            writer.append(&from_slice::<Vec<Option<String>>>(
                &sampler.datum(schema_of::<Vec<Option<String>>>()),
            )?)?;
        }
        seed("container", &writer.finish()?)?;
    }
    Ok(())
}
