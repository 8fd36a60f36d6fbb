//! Macros that bring generated code into a crate, and those that it expands.

/// Includes the types that `avro_build::Config::compile` generated in `build.rs`.
///
/// `include_schemas!()` includes the default output, and `include_schemas!("v1")` the one made
/// with `Config::name("v1")`. Both work at any module depth.
#[macro_export]
macro_rules! include_schemas {
    () => {
        $crate::include_schemas!("schemas");
    };
    ($name:literal) => {
        ::core::include!(::core::env!(
            ::core::concat!("AVRO_OUTPUT_", $name),
            "`include_schemas!` needs a build.rs that calls `avro_build::Config::compile`, and its argument must be a `Config::name`"
        ));
    };
}

/// Generates types from the named schema files, as `avro-build` would, without a `build.rs`.
///
/// Paths are relative to the crate's `Cargo.toml`. The crate is rebuilt when one of the files
/// changes. A macro cannot watch a directory for new files, so directories need `avro-build`.
#[cfg(feature = "derive")]
#[macro_export]
macro_rules! import_schemas {
    ($($path:literal),+ $(,)?) => {
        $crate::codec::import_schemas!($crate; $($path),+);
    };
}

/// Defines `$name!()`, which generated code calls to say that it needs `$feature`.
macro_rules! feature_check {
    ($($name:ident $feature:literal,)*) => {$(
        #[cfg(feature = $feature)]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
            () => {};
        }

        #[cfg(not(feature = $feature))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
            () => {
                ::core::compile_error!(::core::concat!("these types need the `", $feature, "` feature of avro-runtime"));
            };
        }
    )*};
}

feature_check! {
    require_builders "builders",
    require_chrono "chrono",
    require_decimal "decimal",
    require_jiff "jiff",
    require_serde "serde",
    require_uuid "uuid",
}

/// Gives Rust types that borrow nothing their default Avro type.
macro_rules! avro_types {
    ($($ty:ty => $codec:ty,)*) => {$(
        impl $crate::AvroType for $ty {
            type Codec = $codec;
        }

        impl $crate::Lend<'_> for $ty {
            type Value = Self;
        }
    )*};
}

pub(crate) use avro_types;
