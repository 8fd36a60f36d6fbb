//! The crate `shop` of the manual. Each page's Rust snippets are its doctests.

avro_runtime::include_schemas!();

pub use com::example::{Order, OrderView};

macro_rules! pages {
    ($($name:ident $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme "README.md",
    code_generation "docs/code-generation.md",
    derive "docs/derive.md",
    evolution "docs/evolution.md",
    files "docs/files.md",
    limits "docs/limits-and-errors.md",
    migrating "docs/migrating.md",
    registries "docs/registries.md",
    serializers "docs/serializers.md",
}

#[cfg(feature = "kafka")]
pages! {
    kafka "docs/kafka.md",
}

#[test]
fn the_readme_shows_the_schema_that_its_snippets_use() {
    assert!(include_str!("../../../README.md").contains(include_str!("../schemas/order.avsc")));
}
