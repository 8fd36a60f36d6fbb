//! `#[derive(AvroRecord)]` and `import_schemas!`. Use them through `avro-runtime`.
//!
//! Both only gather input for the emitter in `avro-build`.

mod attributes;
mod checks;
mod from_file;
mod from_rust;
mod import;
mod input;
mod markers;
mod target;

use proc_macro::TokenStream;
use quote::quote;

use crate::checks::Checks;
use crate::input::Input;
use crate::target::Target;

/// Gives a struct or an enum an Avro schema and a codec.
///
/// By default the Rust type is the source of the schema. With `#[avro(schema = "order.avsc")]` the
/// file is, and a type that does not match it does not compile.
///
/// | Rust | Avro |
/// |---|---|
/// | struct | record |
/// | newtype | what it holds; a fixed if that is `[u8; N]` |
/// | enum without data | enum |
/// | enum with data | union; a variant with named fields or none is a record |
///
/// | On | `#[avro(…)]` |
/// |---|---|
/// | a type | `namespace`, `rename`, `rename_all`, `alias`, `property(…)`, `transparent`, `crate` |
/// | a type from a file | `schema`, `references`, `field`, `compatibility`, `history(…)`, `rename`, `crate` |
/// | a field | `rename`, `alias`, `default`, `skip`, `with`, `logical_type`, `precision`, `scale`, `size`, `property(…)` |
/// | a variant | `rename`, `other`; for a record also `rename_all`, `alias`, `property(…)` |
#[proc_macro_derive(AvroRecord, attributes(avro))]
pub fn derive_avro_record(input: TokenStream) -> TokenStream {
    let syntax = syn::parse_macro_input!(input as syn::DeriveInput);
    let mut errors = Vec::new();
    let input = Input::parse(&syntax, &mut errors);
    let target = Target::new(&input);
    let mut checks = Checks::new(&target, errors);
    let impls = match &input.attributes.schema {
        Some(schema) => from_file::expand(&input, schema, &target, &mut checks),
        None => from_rust::expand(&input, &target, &mut checks),
    };
    // A stand-in keeps one mistake from being reported again at every use of the type.
    let impls = impls.filter(|_| !checks.has_errors()).unwrap_or_else(|| target.stand_in(&input));
    let checks = checks.finish();
    quote! {
        const _: () = {
            #checks
            #impls
        };
    }
    .into()
}

/// Called by `avro_runtime::import_schemas!`, which passes its own path first.
#[doc(hidden)]
#[proc_macro]
pub fn import_schemas(input: TokenStream) -> TokenStream {
    import::expand(syn::parse_macro_input!(input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
