//! Schema files named in a macro: their paths, and rebuilding when they change.

use std::path::PathBuf;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{LitStr, Token};

pub(crate) struct Import {
    runtime: TokenTree,
    files: Punctuated<LitStr, Token![,]>,
}

impl Parse for Import {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let runtime = input.parse()?;
        input.parse::<Token![;]>()?;
        Ok(Self { runtime, files: Punctuated::parse_terminated(input)? })
    }
}

pub(crate) fn expand(Import { runtime, files }: Import) -> syn::Result<TokenStream> {
    if let Some(directory) = files.iter().find(|file| in_crate(file).is_dir()) {
        let message = "a macro cannot notice new files in a directory; name each file, or use avro-build in build.rs";
        return Err(syn::Error::new_spanned(directory, message));
    }
    let paths: Vec<PathBuf> = files.iter().map(in_crate).collect();
    let (items, read) = avro_build::internal::import(&paths, quote!(#runtime))
        .map_err(|error| located(&files, &error))?;
    let tracking = track(&read);
    Ok(quote!(#tracking #items))
}

/// A path as written in a macro, which is relative to the crate's manifest.
pub(crate) fn in_crate(path: &LitStr) -> PathBuf {
    PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path.value())
}

/// Makes the compiler count these files among the crate's inputs.
pub(crate) fn track<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> TokenStream {
    let paths = paths.into_iter().map(|path| path.to_string_lossy());
    quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)*)
}

/// The generator's problems as compile errors on `tokens`.
pub(crate) fn located(tokens: impl quote::ToTokens, error: &avro_build::Error) -> syn::Error {
    let errors = error
        .problems()
        .iter()
        .map(|problem| syn::Error::new_spanned(&tokens, problem.trim_start_matches("error: ")));
    let combined = errors.reduce(|mut all, next| {
        all.combine(next);
        all
    });
    combined.unwrap_or_else(|| syn::Error::new_spanned(&tokens, error))
}
