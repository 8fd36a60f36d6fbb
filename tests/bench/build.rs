//! Generates the workloads' types, and those of real projects if their schemas are at hand.

use std::path::Path;

use avro_build::Config;

fn main() -> Result<(), avro_build::Error> {
    Config::new().schemas("schemas").serde(true).views(true).compile()?;

    println!("cargo::rerun-if-env-changed=SCHEMA_SETS");
    println!("cargo::rustc-check-cfg=cfg(schema_sets)");
    let Some(sets) = std::env::var_os("SCHEMA_SETS") else { return Ok(()) };
    println!("cargo::rustc-cfg=schema_sets");
    let stamps = ["Science", "Template", "Difference"]
        .map(|cutout| format!("topLevelRecord.cutout{cutout}.stampData"));
    for set in ["debezium", "fineract", "fink-ztf-v2", "venice-v2"] {
        let config = Config::new()
            .schemas(Path::new(&sets).join(set).join("schemas"))
            .name(set)
            .serde(true)
            .views(true);
        // The peers want bytes as bytes, not as a sequence.
        let bytes = stamps.iter().filter(|_| set == "fink-ztf-v2");
        bytes
            .fold(config, |config, field| {
                config.attribute(field, r#"#[serde(with = "serde_bytes")]"#)
            })
            .compile()?;
    }
    Ok(())
}
