//! The struct or enum of an item, with its trait impls.

use std::collections::HashMap;

use avro_model::{Field, Kind};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::parse_quote;

use super::docs::doc_comment;
use super::paths::{Form, Place};
use crate::emit::{Body, Codec, FieldCodec, VariantCodec};
use crate::names::ident;
use crate::types::{Item, Member, Shape, Ty};

impl Place<'_> {
    pub(super) fn item(&self, item: &Item) -> TokenStream {
        let name = ident(&item.name);
        // A union in a field is never a message's schema, and has no fingerprint worth the time.
        let has_fingerprint =
            item.summary.is_none() || self.catalog.loaded.file_text(item.node).is_some();
        let hashes = has_fingerprint.then(|| self.graph.fingerprints(item.node));
        let fingerprint = hashes.map(|hashes| Codec::fingerprint_const(hashes.avro));
        let (methods, conveniences) = match &item.shape {
            Shape::Record(members) => {
                (self.serde_defaults(item, members), self.default_impl(item, members))
            }
            Shape::Enum(variants) => self.enum_conveniences(item, variants),
            Shape::Union(members) => (TokenStream::new(), self.branch_conversions(&name, members)),
            _ => Default::default(),
        };
        let inherent = fingerprint.map(|fingerprint| quote!(impl #name { #fingerprint #methods }));

        let (declaration, codec) =
            (self.declaration(item, Form::Owned), self.codec(item, Form::Owned));
        let wire = codec.wire_impl(&self.identity(item, hashes.map_or(0, |hashes| hashes.layout)));
        let public = codec.public_impls(&self.item_marker(item), &quote!(Self), &[]);
        let layout = matches!(item.shape, Shape::Record(_)).then(|| {
            let full_name = self.graph[item.node].name().map(ToString::to_string);
            codec.layout_impl(
                &quote!(#full_name),
                item.members().iter().map(|member| self.type_constant(&member.ty)),
            )
        });
        let (impls, view, builder) = (codec.impls(), self.view(item), self.builder(item));
        quote!(#declaration #inherent #conveniences #layout #public #wire #impls #view #builder)
    }

    pub(super) fn fields_of(&self, item: &Item) -> &[Field] {
        self.graph[item.node].fields()
    }

    pub(super) fn codec(&self, item: &Item, form: Form) -> Codec {
        let body = match &item.shape {
            Shape::Enum(variants) => Body::Enum(variants.clone()),
            Shape::Fixed(size) => {
                let size = Literal::usize_unsuffixed(*size);
                Body::Wrapper { member: 0.into(), inner: quote!([u8; #size]), skipped: Vec::new() }
            }
            Shape::Union(members) => {
                let variant = |member: &Member| VariantCodec {
                    ident: member.ident.clone(),
                    marker: self.marker(&member.ty),
                    is_inline: false,
                };
                Body::Union(members.iter().map(variant).collect())
            }
            _ => {
                let fields =
                    item.members().iter().zip(self.fields_of(item)).map(|(member, field)| {
                        FieldCodec {
                            member: member.ident.clone().into(),
                            name: field.name.clone(),
                            marker: self.marker(&member.ty),
                        }
                    });
                Body::Record { fields: fields.collect(), skipped: Vec::new(), is_variant: false }
            }
        };
        let generics =
            if form == Form::View { parse_quote!(<'a>) } else { syn::Generics::default() };
        Codec {
            rt: self.rt.clone(),
            marker: self.path(item, Form::Owned),
            value: self.item_type(item, form),
            borrows: generics.lifetimes().map(|parameter| parameter.lifetime.clone()).collect(),
            generics,
            wire_parameters: Vec::new(),
            path: self.path(item, form),
            body,
        }
    }

    pub(super) fn declaration(&self, item: &Item, form: Form) -> TokenStream {
        let (node, name, attributes) =
            (&self.graph[item.node], self.item_type(item, form), self.attributes(item, form));
        let docs = match (&item.summary, form) {
            (_, Form::View) => sentence(&format!(
                "A [`{}`] that borrows from the message it was read from.",
                item.name
            )),
            (Some(summary), _) => sentence(summary),
            (None, _) => doc_comment(node.attributes.text("doc")),
        };
        let definition = match (&item.shape, &node.kind) {
            (Shape::Enum(variants), Kind::Enum { symbols, default }) => {
                let renames = symbols
                    .iter()
                    .zip(variants)
                    .map(|(symbol, variant)| self.serde_rename(variant, symbol));
                let defaults = (0..variants.len())
                    .map(|position| (*default == Some(position)).then(|| quote!(#[default])));
                quote!(pub enum #name { #(#defaults #renames #variants,)* })
            }
            (Shape::Fixed(size), _) => {
                let (size, with) = (
                    Literal::usize_unsuffixed(*size),
                    format!("{}::codec::serde_fixed", self.runtime_text()),
                );
                let with = self.config.serde.then(|| quote!(#[serde(with = #with)]));
                quote!(pub struct #name(#with pub [u8; #size]);)
            }
            (Shape::Union(members), _) => {
                let variants = members.iter().map(|Member { ident, node, ty, .. }| {
                    let branch = &self.graph[*node];
                    let rename = self.serde_rename(
                        ident,
                        &branch.name().map_or(branch.kind.name().to_owned(), ToString::to_string),
                    );
                    let (borrow, ty) = (self.serde_borrow(ty, form), self.rust_type(ty, form));
                    quote!(#rename #ident(#borrow #ty))
                });
                quote!(pub enum #name { #(#variants,)* })
            }
            _ => {
                let fields = self.field_declarations(item, form);
                quote!(pub struct #name { #(#fields,)* })
            }
        };
        quote!(#docs #attributes #definition)
    }

    fn field_declarations(&self, item: &Item, form: Form) -> Vec<TokenStream> {
        let fields = item.members().iter().zip(self.fields_of(item));
        let declare = |(member, field): (&Member, &Field)| {
            let (Member { ident, attributes, .. }, ty) = (member, self.rust_type(&member.ty, form));
            let (docs, rename) =
                (doc_comment(field.attributes.text("doc")), self.serde_rename(ident, &field.name));
            let (default, borrow) = (
                self.serde_default_attribute(item, member, field, form),
                self.serde_borrow(&member.ty, form),
            );
            let owned_only = (form == Form::Owned).then(|| quote!(#(#attributes)*));
            quote!(#docs #rename #default #borrow #owned_only pub #ident: #ty)
        };
        fields.map(declare).collect()
    }

    fn attributes(&self, item: &Item, form: Form) -> TokenStream {
        let (runtime, traits, is_owned) = (self.runtime, item.traits, form == Form::Owned);
        let has_default_symbol =
            matches!(self.graph[item.node].kind, Kind::Enum { default: Some(_), .. });
        let standard = [
            ("Clone", true),
            ("Copy", traits.copy),
            ("Debug", true),
            ("Default", has_default_symbol),
            ("PartialEq", true),
            ("Eq", traits.eq),
            ("Hash", traits.eq),
            ("PartialOrd", traits.ord),
            ("Ord", traits.ord),
        ];
        let standard: Vec<Ident> = standard
            .into_iter()
            .filter(|(_, applies)| *applies)
            .map(|(name, _)| ident(name))
            .collect();
        let mut derives: Vec<TokenStream> =
            standard.iter().map(ToTokens::to_token_stream).collect();
        let mut attributes = TokenStream::new();
        if self.config.serde {
            derives
                .extend([quote!(#runtime::serde::Serialize), quote!(#runtime::serde::Deserialize)]);
            let path = format!("{}::serde", self.runtime_text());
            attributes.extend(quote!(#[serde(crate = #path)]));
        }
        if is_owned {
            let is_new = |derive: &&syn::Path| {
                derive.segments.last().is_none_or(|last| !standard.contains(&last.ident))
            };

            derives.extend(item.derives.iter().filter(is_new).map(ToTokens::to_token_stream));

            attributes.extend(item.attributes.iter().map(ToTokens::to_token_stream));
        }
        quote!(#[derive(#(#derives),*)] #attributes)
    }

    fn runtime_text(&self) -> String {
        self.runtime.to_string().replace(' ', "")
    }

    fn serde_borrow(&self, ty: &Ty, form: Form) -> Option<TokenStream> {
        (self.config.serde && self.borrows(ty, form)).then(|| quote!(#[serde(borrow)]))
    }

    fn serde_rename(&self, ident: &Ident, avro_name: &str) -> Option<TokenStream> {
        (self.config.serde && syn::ext::IdentExt::unraw(ident) != avro_name)
            .then(|| quote!(#[serde(rename = #avro_name)]))
    }

    /// An enum's own methods, and its trait impls.
    fn enum_conveniences(&self, item: &Item, variants: &[Ident]) -> (TokenStream, TokenStream) {
        let (node, name, rt, runtime) =
            (&self.graph[item.node], ident(&item.name), &self.rt, self.runtime);
        let Kind::Enum { symbols, .. } = &node.kind else { return Default::default() };
        let full_name = node.name().map(ToString::to_string);
        let methods = quote! {
            /// Every variant, in the order of the schema.
            pub const VARIANTS: &'static [Self] = &[#(Self::#variants),*];

            /// The symbol, as the schema spells it.
            pub const fn as_str(&self) -> &'static str {
                match *self {
                    #(Self::#variants => #symbols,)*
                }
            }
        };
        let impls = quote! {
            impl ::core::fmt::Display for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.pad(self.as_str())
                }
            }

            impl ::core::str::FromStr for #name {
                type Err = #runtime::Error;

                fn from_str(symbol: &str) -> #rt::Result<Self> {
                    let found = Self::VARIANTS.iter().find(|variant| variant.as_str() == symbol);
                    found.copied().ok_or_else(|| #rt::unknown_symbol(symbol, #full_name))
                }
            }
        };
        (methods, impls)
    }

    /// `From` for each branch whose Rust type no other branch has.
    fn branch_conversions(&self, name: &Ident, members: &[Member]) -> TokenStream {
        let unboxed = |member| match member {
            &Member { ty: Ty::Boxed(ref inner), .. } => (self.rust_type(inner, Form::Owned), true),
            Member { ty, .. } => (self.rust_type(ty, Form::Owned), false),
        };
        let sources: Vec<(TokenStream, bool)> = members.iter().map(unboxed).collect();
        let mut uses: HashMap<String, usize> = HashMap::new();
        sources.iter().for_each(|(ty, _)| *uses.entry(ty.to_string()).or_default() += 1);
        let (from, boxed) = (self.prelude("From"), self.prelude("Box"));
        let conversion =
            |(Member { ident, .. }, (ty, is_boxed)): (&Member, &(TokenStream, bool))| {
                let value = if *is_boxed { quote!(#boxed::new(value)) } else { quote!(value) };
                (uses[&ty.to_string()] == 1).then(|| {
                    quote! {
                        impl #from<#ty> for #name {
                            #[inline]
                            fn from(value: #ty) -> Self {
                                Self::#ident(#value)
                            }
                        }
                    }
                })
            };
        members.iter().zip(&sources).filter_map(conversion).collect()
    }
}

/// A doc comment of our own words, which may hold links.
fn sentence(text: &str) -> TokenStream {
    let text = format!(" {text}");
    quote!(#[doc = #text])
}
