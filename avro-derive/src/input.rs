//! The derive's input, with its attributes read.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Error, Member};

use crate::attributes::Attributes;

pub(crate) struct Input<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) generics: &'a syn::Generics,
    pub(crate) attributes: Attributes,
    pub(crate) data: Data<'a>,
}

pub(crate) enum Data<'a> {
    Struct(Fields<'a>),
    Enum(Vec<Variant<'a>>),
    /// A `union`, which has been reported.
    Unsupported,
}

pub(crate) struct Variant<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) attributes: Attributes,
    pub(crate) fields: Fields<'a>,
}

pub(crate) struct Fields<'a> {
    pub(crate) syntax: &'a syn::Fields,
    pub(crate) on_wire: Vec<Field<'a>>,
    pub(crate) skipped: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    pub(crate) ty: &'a syn::Type,
    pub(crate) attributes: Attributes,
}

impl<'a> Input<'a> {
    pub(crate) fn parse(input: &'a DeriveInput, errors: &mut Vec<Error>) -> Self {
        let attributes = Attributes::parse(&input.attrs, errors);
        let data = match &input.data {
            syn::Data::Struct(data) => Data::Struct(Fields::parse(&data.fields, errors)),
            syn::Data::Enum(data) => {
                let variant = |variant: &'a syn::Variant| Variant {
                    ident: &variant.ident,
                    attributes: Attributes::parse(&variant.attrs, errors),
                    fields: Fields::parse(&variant.fields, errors),
                };
                Data::Enum(data.variants.iter().map(variant).collect())
            }
            syn::Data::Union(data) => {
                errors.push(Error::new_spanned(
                    data.union_token,
                    "a Rust `union` has no Avro schema; use an enum with data",
                ));
                Data::Unsupported
            }
        };
        let this = Self { ident: &input.ident, generics: &input.generics, attributes, data };
        if this.attributes.schema.is_none() {
            let variants = if let Data::Enum(variants) = &this.data { &variants[..] } else { &[] };
            let parts = variants
                .iter()
                .map(|variant| &variant.attributes)
                .chain(this.wire_fields().into_iter().map(|field| &field.attributes));
            errors.extend(
                [&this.attributes].into_iter().chain(parts).flat_map(Attributes::left_to_serde),
            );
        }
        this
    }

    /// Every field that goes on the wire, of the struct or of any variant.
    pub(crate) fn wire_fields(&self) -> Vec<&Field<'a>> {
        match &self.data {
            Data::Struct(fields) => fields.on_wire.iter().collect(),
            Data::Enum(variants) => {
                variants.iter().flat_map(|variant| &variant.fields.on_wire).collect()
            }
            Data::Unsupported => Vec::new(),
        }
    }
}

impl<'a> Fields<'a> {
    fn parse(syntax: &'a syn::Fields, errors: &mut Vec<Error>) -> Self {
        let fields = syntax.iter().zip(syntax.members());
        let fields = fields.map(|(field, member)| Field {
            member,
            ty: &field.ty,
            attributes: Attributes::parse(&field.attrs, errors),
        });
        let (skipped, on_wire): (Vec<_>, _) =
            fields.partition(|field| field.attributes.key("skip").is_some());
        errors.extend(
            skipped
                .iter()
                .flat_map(|field| field.attributes.misplaced("skip default", "a skipped field")),
        );
        Self { syntax, on_wire, skipped }
    }

    pub(crate) fn is_tuple(&self) -> bool {
        matches!(self.syntax, syn::Fields::Unnamed(_))
    }

    /// The one field of a tuple struct or variant that has no other.
    pub(crate) fn newtype(&self) -> Option<&Field<'a>> {
        self.on_wire.first().filter(|_| self.is_tuple() && self.syntax.len() == 1)
    }

    /// Each skipped field with the value that decoding gives it.
    pub(crate) fn skipped_values(&self) -> Vec<(Member, TokenStream)> {
        let value =
            |field: &Field<'_>| field.default_value().unwrap_or_else(|| field.rust_default());
        self.skipped.iter().map(|field| (field.member.clone(), value(field))).collect()
    }
}

impl Field<'_> {
    /// The Rust name, without `r#`.
    pub(crate) fn rust_name(&self) -> String {
        match &self.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    fn rust_default(&self) -> TokenStream {
        let ty = self.ty;
        quote!(<#ty as ::core::default::Default>::default())
    }

    /// The expression of `default`. A literal may leave out `Some` and the conversion from `&str`.
    pub(crate) fn default_value(&self) -> Option<TokenStream> {
        let Some(value) = self.attributes.default.as_ref()? else {
            return Some(self.rust_default());
        };
        let converted = |value: &syn::Expr| match value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => {
                quote::quote_spanned!(text.span()=> { #[allow(clippy::useless_conversion)] ::core::convert::From::from(#text) })
            }
            other => quote!(#other),
        };
        Some(match self.default_inside_some() {
            Some(inner) => {
                let inner = converted(inner);
                quote!(::core::option::Option::Some(#inner))
            }
            None => converted(value),
        })
    }

    /// The value of an optional field's default, if that is visibly not `None`.
    pub(crate) fn default_inside_some(&self) -> Option<&syn::Expr> {
        let value = self.attributes.default.as_ref()?.as_ref()?;
        crate::markers::container(self.ty).filter(|(name, _)| name == "Option")?;
        match value {
            syn::Expr::Lit(_) | syn::Expr::Unary(_) => Some(value),
            syn::Expr::Call(call) if matches!(&*call.func, syn::Expr::Path(function) if function.path.is_ident("Some")) => {
                call.args.first()
            }
            _ => None,
        }
    }
}
