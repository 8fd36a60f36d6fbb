//! Everything that can refuse the input: errors that the macro finds itself, and constants that
//! make the compiler look at types which the macro cannot see.

use std::fmt::Display;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Error;

use crate::target::Target;

pub(crate) struct Checks {
    rt: TokenStream,
    errors: Vec<Error>,
    constants: TokenStream,
    count: usize,
}

/// A constant `bool` that must hold, and the message if it does not.
pub(crate) type Requirement = (TokenStream, String);

impl Checks {
    pub(crate) fn new(target: &Target<'_>, errors: Vec<Error>) -> Self {
        Self { rt: target.rt.clone(), errors, constants: TokenStream::new(), count: 0 }
    }

    pub(crate) fn error(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.errors.push(Error::new_spanned(tokens, message));
    }

    pub(crate) fn errors(&mut self, errors: impl IntoIterator<Item = Error>) {
        self.errors.extend(errors);
    }

    /// The value of `result`, or none once its error is recorded.
    pub(crate) fn ok<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Adds items that belong in the output even if the input is refused.
    pub(crate) fn keep(&mut self, items: TokenStream) {
        self.constants.extend(items);
    }

    /// A constant with the value of `condition`, which may ask a `Probe`.
    pub(crate) fn constant(&mut self, condition: TokenStream) -> Ident {
        let rt = &self.rt;
        self.constant_of(
            quote!(bool),
            quote!({ #[allow(unused_imports)] use #rt::Fallback as _; #condition }),
        )
    }

    pub(crate) fn constant_of(&mut self, ty: TokenStream, value: TokenStream) -> Ident {
        self.count += 1;
        let name = format_ident!("__AVRO_{}", self.count);
        self.keep(quote!(#[allow(dead_code)] const #name: #ty = #value;));
        name
    }

    /// Reports the first of `requirements` that fails, on `tokens`.
    pub(crate) fn require(&mut self, tokens: impl ToTokens, requirements: Vec<Requirement>) {
        let spans: Vec<Span> =
            tokens.into_token_stream().into_iter().map(|token| token.span()).collect();
        let (first, last) =
            (spans.first().copied().unwrap_or_else(Span::call_site), spans.last().copied());
        let checks = requirements.into_iter().map(|(condition, message)| {
            // The call stretches from the first token to the last, and so does its error.
            let mut arguments = Group::new(Delimiter::Parenthesis, quote!("{}", #message));
            arguments.set_span(last.unwrap_or(first));
            let failure = quote_spanned!(first=> ::core::panic! #arguments);
            quote!(if !(#condition) { #failure })
        });
        self.keep(quote!(const _: () = { #(#checks)* };));
    }

    pub(crate) fn finish(self) -> TokenStream {
        self.errors.into_iter().map(Error::into_compile_error).chain([self.constants]).collect()
    }
}

/// A type as a person would write it.
pub(crate) fn shown(ty: &syn::Type) -> String {
    let tight = [
        (" :: ", "::"),
        (":: ", "::"),
        (" < ", "<"),
        ("< ", "<"),
        (" >", ">"),
        (" ,", ","),
        (" ;", ";"),
        ("& ", "&"),
    ];
    tight.iter().fold(ty.to_token_stream().to_string(), |text, (from, to)| text.replace(from, to))
}
