//! Generates the README's schema, with the options that the manual shows.

fn main() -> Result<(), avro_build::Error> {
    avro_build::Config::new().schemas("schemas").views(true).builders(true).compile()?;
    Ok(())
}
