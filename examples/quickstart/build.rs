use avro_build::{Compatibility, Config};

fn main() -> Result<(), avro_build::Error> {
    // The build fails if today's schemas can no longer read the first version's messages.
    Config::new()
        .schemas("schemas")
        .compatible_with(Compatibility::Backward, ["history/order-v1.avsc"])
        .compile()?;
    Ok(())
}
