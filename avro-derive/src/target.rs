//! The type being derived: its generics, and the impls that depend only on those.

use avro_build::internal::{Body, Codec};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Generics, Lifetime, parse_quote};

use crate::input::{Data, Input};

pub(crate) struct Target<'a> {
    /// The runtime's `codec` module.
    pub(crate) rt: TokenStream,
    pub(crate) ident: &'a Ident,
    pub(crate) generics: &'a Generics,
    /// The type with its generic arguments.
    pub(crate) ty: syn::Type,
    /// The type parameters that some field on the wire mentions.
    wire_parameters: Vec<Ident>,
    /// Whether a field on the wire is borrowed for `'static`. Such a type is written like any
    /// other, and read only from bytes that live as long.
    borrows_static: bool,
}

/// Whether a path in `ty` starts with a name that `is_wanted`.
pub(crate) fn mentions(ty: &syn::Type, is_wanted: impl Fn(&Ident) -> bool) -> bool {
    struct Search<F>(F, bool);
    impl<F: Fn(&Ident) -> bool> Visit<'_> for Search<F> {
        fn visit_path(&mut self, path: &syn::Path) {
            self.1 |= path.leading_colon.is_none()
                && path.segments.first().is_some_and(|first| self.0(&first.ident));
            syn::visit::visit_path(self, path);
        }
    }
    let mut search = Search(is_wanted, false);
    search.visit_type(ty);
    search.1
}

fn mentions_static(ty: &syn::Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_lifetime(&mut self, lifetime: &Lifetime) {
            self.0 |= lifetime.ident == "static";
        }
    }
    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}

/// Spells out `Self`, which means something else in the impls, and can make lifetimes `'static`.
struct Rewrite<'r> {
    own_type: &'r syn::Type,
    make_static: bool,
}

impl VisitMut for Rewrite<'_> {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        if matches!(ty, syn::Type::Path(path) if path.qself.is_none() && path.path.is_ident("Self"))
        {
            *ty = self.own_type.clone();
        }
        syn::visit_mut::visit_type_mut(self, ty);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.make_static {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    }
}

impl<'a> Target<'a> {
    pub(crate) fn new(input: &Input<'a>) -> Self {
        let runtime =
            input.attributes.runtime.clone().unwrap_or_else(|| parse_quote!(::avro_runtime));
        let (ident, generics, fields) = (input.ident, input.generics, input.wire_fields());
        let is_on_wire = |parameter: &Ident| {
            fields.iter().any(|field| mentions(field.ty, |name| name == parameter))
        };
        let wire_parameters = generics
            .type_params()
            .map(|parameter| parameter.ident.clone())
            .filter(is_on_wire)
            .collect();
        let arguments = generics.split_for_impl().1;
        Self {
            rt: quote!(#runtime::codec),
            ident,
            generics,
            ty: parse_quote!(#ident #arguments),
            wire_parameters,
            borrows_static: fields
                .iter()
                .any(|field| field.attributes.with.is_none() && mentions_static(field.ty)),
        }
    }

    /// Whether there are type or constant parameters.
    pub(crate) fn is_generic(&self) -> bool {
        self.generics.params.len() > self.generics.lifetimes().count()
    }

    /// `ty` as the impls can spell it.
    pub(crate) fn spelled(&self, ty: &syn::Type) -> syn::Type {
        self.rewritten(ty, false)
    }

    /// `ty` as a constant outside the impls can spell it, if it has no type or constant parameters.
    pub(crate) fn concrete(&self, ty: &syn::Type) -> Option<syn::Type> {
        let ty = self.rewritten(ty, true);
        let is_parameter = |name: &Ident| {
            self.generics.type_params().any(|parameter| parameter.ident == *name)
                || self.generics.const_params().any(|parameter| parameter.ident == *name)
        };
        (!mentions(&ty, is_parameter)).then_some(ty)
    }

    fn rewritten(&self, ty: &syn::Type, make_static: bool) -> syn::Type {
        let mut ty = ty.clone();
        Rewrite { own_type: &self.ty, make_static }.visit_type_mut(&mut ty);
        ty
    }

    /// A constant expression for `full_name`, with the arguments of this instantiation after it.
    pub(crate) fn instance_name(&self, full_name: &str) -> TokenStream {
        let rt = &self.rt;
        let arguments = self.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. })
                if self.wire_parameters.contains(ident) =>
            {
                Some(quote!(.with_type(&<<#ident as #rt::AvroType>::Codec as #rt::Wire>::TYPE)))
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => {
                Some(quote!(.with_number(#ident as i128)))
            }
            _ => None,
        });
        match arguments.collect::<TokenStream>() {
            none if none.is_empty() => quote!(#full_name),
            arguments => quote!((const { &#rt::NameBuffer::new(#full_name) #arguments }).as_str()),
        }
    }

    pub(crate) fn codec(&self, body: Body) -> Codec {
        let parameters = self.generics.lifetimes().map(|parameter| parameter.lifetime.clone());
        Codec {
            rt: self.rt.clone(),
            marker: self.ty.to_token_stream(),
            value: self.ty.to_token_stream(),
            generics: self.generics.clone(),
            wire_parameters: self.wire_parameters.clone(),
            borrows: parameters.chain(self.borrows_static.then(|| parse_quote!('static))).collect(),
            path: self.ident.to_token_stream(),
            body,
        }
    }

    /// `AvroType`, with `marker` as its codec, and `Lend`.
    pub(crate) fn public_impls(&self, codec: &Codec, marker: &TokenStream) -> TokenStream {
        let (rt, ident, de) = (&self.rt, self.ident, codec.input_lifetime());
        let (mut arguments, mut bounds) = (Vec::new(), Vec::new());
        bounds.extend(self.borrows_static.then(|| parse_quote!(#de: 'static)));
        for parameter in &self.generics.params {
            arguments.push(match parameter {
                GenericParam::Lifetime(_) => quote!(#de),
                GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
                GenericParam::Type(syn::TypeParam { ident, .. })
                    if !self.wire_parameters.contains(ident) =>
                {
                    quote!(#ident)
                }
                // Only an unbounded parameter is sure to accept its borrowing form.
                GenericParam::Type(parameter)
                    if parameter.bounds.is_empty() && self.generics.where_clause.is_none() =>
                {
                    let ident = &parameter.ident;
                    bounds.push(parse_quote!(#ident: #rt::Lend<#de>));
                    quote!(<#ident as #rt::Lend<#de>>::Value)
                }
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    bounds.push(parse_quote!(#ident: #rt::Decode<#de>));
                    quote!(#ident)
                }
            });
        }
        codec.public_impls(marker, &quote!(#ident<#(#arguments),*>), &bounds)
    }

    /// Impls that satisfy every bound, for a type whose mistakes have been reported.
    pub(crate) fn stand_in(&self, input: &Input<'_>) -> TokenStream {
        let (rt, codec) = (&self.rt, self.codec(Body::Enum(Vec::new())));
        let public = self.public_impls(&codec, &quote!(#rt::Invalid));
        let layout =
            matches!(input.data, Data::Struct(_)).then(|| codec.layout_impl(&quote!(""), []));
        let fingerprint = input.attributes.schema.is_some().then(|| self.fingerprint_impl(0));
        quote!(#public #layout #fingerprint)
    }

    pub(crate) fn fingerprint_impl(&self, fingerprint: u64) -> TokenStream {
        let ((parameters, _, bounds), ty, constant) =
            (self.generics.split_for_impl(), &self.ty, Codec::fingerprint_const(fingerprint));
        quote!(#[allow(dead_code)] impl #parameters #ty #bounds { #constant })
    }
}
