//! The options of the generator.

use std::path::{Path, PathBuf};

use avro_model::Compatibility;

/// What to generate, and from which files.
///
/// A *selector* names types: a full name (`com.example.Order`), a namespace with everything below
/// it (`com.example`), or `*` for all. A selector that matches nothing is an error.
#[derive(Clone, Debug, Default)]
#[must_use = "a configuration does nothing until `compile` is called"]
pub struct Config {
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) excluded: Vec<String>,
    pub(crate) name: Option<String>,
    pub(crate) out_file: Option<PathBuf>,
    pub(crate) runtime_path: Option<String>,
    pub(crate) externs: Vec<Rule<String>>,
    pub(crate) derives: Vec<Rule<String>>,
    pub(crate) attributes: Vec<Rule<String>>,
    pub(crate) custom_types: Vec<Rule<(String, String)>>,
    pub(crate) time_types: TimeTypes,
    pub(crate) serde: bool,
    pub(crate) views: bool,
    pub(crate) builders: bool,
    pub(crate) history: Option<(Compatibility, Vec<PathBuf>)>,
}

/// An option that applies to whatever `selector` matches.
#[derive(Clone, Debug)]
pub(crate) struct Rule<T> {
    pub(crate) selector: String,
    pub(crate) value: T,
}

/// The Rust types of dates, times and timestamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeTypes {
    /// The runtime's newtypes, which hold every value that the schema allows.
    #[default]
    Newtypes,
    /// chrono's. Needs the runtime's `chrono` feature. A value out of their range fails to decode.
    Chrono,
    /// jiff's. Needs the runtime's `jiff` feature. A value out of their range fails to decode.
    Jiff,
}

impl Config {
    /// A configuration with no inputs yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or every `.avsc`, `.avpr` and `.avdl` file in a directory tree. Types may refer
    /// to each other across all inputs, in any order.
    pub fn schemas(mut self, path: impl AsRef<Path>) -> Self {
        self.inputs.push(path.as_ref().to_owned());
        self
    }

    /// Leaves out the files and directories that match a glob, such as `drafts`, `*.old.avsc` or
    /// `schemas/v1/order.avsc`. It is matched against the end of each path.
    pub fn exclude(mut self, pattern: impl Into<String>) -> Self {
        self.excluded.push(pattern.into());
        self
    }

    /// Names the output, so that one crate can have several: `include_schemas!("v1")`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Writes to this file instead of Cargo's `OUT_DIR`, so that it can be committed and used with `mod`.
    pub fn out_file(mut self, path: impl AsRef<Path>) -> Self {
        self.out_file = Some(path.as_ref().to_owned());
        self
    }

    /// Where generated code finds `avro-runtime`, if it was renamed or is re-exported.
    pub fn runtime_path(mut self, path: impl Into<String>) -> Self {
        self.runtime_path = Some(path.into());
        self
    }

    /// Uses the types at `rust_path` for a namespace or a type, instead of generating them again.
    /// Their schemas must still be among the inputs; a type of another shape does not compile.
    pub fn extern_path(
        mut self,
        selector: impl Into<String>,
        rust_path: impl Into<String>,
    ) -> Self {
        self.externs.push(Rule { selector: selector.into(), value: rust_path.into() });
        self
    }

    /// Adds a derive, such as `schemars::JsonSchema`, to the selected types and their unions.
    pub fn derive(mut self, selector: impl Into<String>, derive: impl Into<String>) -> Self {
        self.derives.push(Rule { selector: selector.into(), value: derive.into() });
        self
    }

    /// Adds an attribute, such as `#[non_exhaustive]`, to the selected types and their unions, or to
    /// one field: `com.example.Order.id`.
    pub fn attribute(mut self, selector: impl Into<String>, attribute: impl Into<String>) -> Self {
        self.attributes.push(Rule { selector: selector.into(), value: attribute.into() });
        self
    }

    /// Uses `rust_type` for a logical type (`uuid`, or one of your own) or for one field
    /// (`com.example.Order.id`), inside any `Option`, array or map.
    ///
    /// `converter` implements `avro_runtime::Convert<rust_type>`, and may be `rust_type` itself.
    /// The type must be `Clone`, `Debug` and `PartialEq`.
    pub fn custom_type(
        mut self,
        selector: impl Into<String>,
        rust_type: impl Into<String>,
        converter: impl Into<String>,
    ) -> Self {
        self.custom_types
            .push(Rule { selector: selector.into(), value: (rust_type.into(), converter.into()) });
        self
    }

    /// Chooses the Rust types of dates, times and timestamps.
    pub fn time_types(self, time_types: TimeTypes) -> Self {
        Self { time_types, ..self }
    }

    /// Derives serde's traits, under the Avro names. Needs the runtime's `serde` feature.
    pub fn serde(self, serde: bool) -> Self {
        Self { serde, ..self }
    }

    /// Adds an `OrderView<'a>`, which borrows its strings and bytes from the message, beside each
    /// type that has any. `Order::from(view)` makes it owned.
    pub fn views(self, views: bool) -> Self {
        Self { views, ..self }
    }

    /// Adds `Order::builder()`, which fills in the schema's defaults and does not compile while a
    /// field without one is unset. Needs the runtime's `builders` feature.
    pub fn builders(self, builders: bool) -> Self {
        Self { builders, ..self }
    }

    /// Fails the build unless the schemas keep `level` against `earlier` versions, oldest first.
    /// Each version is a file or a directory; the top-level types of its files are checked, and
    /// must still exist, under their name or an alias.
    pub fn compatible_with(
        self,
        level: Compatibility,
        earlier: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Self {
        let earlier = earlier.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Self { history: Some((level, earlier)), ..self }
    }
}
