//! Generates the same schemas under several combinations of options.

use avro_build::{Config, TimeTypes};

fn main() -> Result<(), avro_build::Error> {
    let all = || Config::new().schemas("schemas");
    all().views(true).compile()?;
    all()
        .name("everything")
        .serde(true)
        .views(true)
        .builders(true)
        .time_types(TimeTypes::Chrono)
        .compile()?;
    all()
        .name("jiff")
        .exclude("names")
        .exclude("shop/*.avsc")
        .time_types(TimeTypes::Jiff)
        .compile()?;
    Config::new()
        .schemas("schemas/shop")
        .name("customized")
        .extern_path("shop.common", "crate::generated::shop::common")
        .custom_type("ip", "std::net::IpAddr", "crate::AsText")
        .custom_type("shop.Order.id", "crate::OrderId", "crate::OrderId")
        .derive("shop.Cancelled", "Default")
        .derive("*", "Clone")
        .attribute("shop.Order", "#[non_exhaustive]")
        .attribute("shop.Order.note", "#[doc(alias = \"comment\")]")
        .views(true)
        .compile()?;
    Ok(())
}
