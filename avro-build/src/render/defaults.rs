//! Schema defaults as Rust expressions.

use avro_model::{Field, Json, Kind, NodeId};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::paths::{Form, Place};
use crate::names::ident;
use crate::types::{Item, Member, Shape, Ty};

impl Place<'_> {
    /// A literal where the value has an obvious one. Otherwise the default's bytes go through the
    /// decoder, which makes it exactly what resolution would give.
    pub(super) fn default_value(&self, member: &Member, field: &Field) -> Option<TokenStream> {
        let bytes = field.default.as_deref()?;
        self.literal(&member.ty, field.attributes.get("default")?).or_else(|| {
            let (rt, marker, bytes) =
                (&self.rt, self.marker(&member.ty), Literal::byte_string(bytes));
            let ty = self.rust_type(&member.ty, Form::Owned);
            Some(quote!(#rt::default_value::<#marker, #ty>(#bytes)))
        })
    }

    fn literal(&self, ty: &Ty, value: &Json) -> Option<TokenStream> {
        match (ty, value) {
            (Ty::Option { .. }, Json::Null) => Some(self.prelude("None")),
            (Ty::Option { inner, .. }, _) => {
                let (some, inner) = (self.prelude("Some"), self.literal(inner, value)?);
                Some(quote!(#some(#inner)))
            }
            (Ty::Vec(_), Json::Array(items)) if items.is_empty() => Some(self.empty("Vec")),
            (Ty::Map(_), Json::Object(entries)) if entries.is_empty() => {
                Some(quote!(::std::collections::BTreeMap::new()))
            }
            (Ty::Scalar(id), _) => self.scalar_literal(*id, value),
            (Ty::Item(index), Json::String(symbol)) => {
                let item = &self.catalog.items[*index];
                let (Shape::Enum(variants), Kind::Enum { symbols, .. }) =
                    (&item.shape, &self.graph[item.node].kind)
                else {
                    return None;
                };
                let (path, variant) = (
                    self.path(item, Form::Owned),
                    &variants[symbols.iter().position(|s| s == symbol)?],
                );
                Some(quote!(#path::#variant))
            }
            _ => None,
        }
    }

    fn scalar_literal(&self, id: NodeId, value: &Json) -> Option<TokenStream> {
        let node = Some(&self.graph[id]).filter(|node| node.logical.is_none())?;
        let number = match (&node.kind, value) {
            (Kind::Boolean, Json::Bool(value)) => return Some(quote!(#value)),
            (Kind::String, Json::String(text)) if text.is_empty() => {
                return Some(self.empty("String"));
            }
            (Kind::String, Json::String(text)) => return Some(quote!(#text.to_owned())),
            (Kind::Int | Kind::Long, _) => Literal::i64_unsuffixed(value.as_number()?),
            (Kind::Double, _) => Literal::f64_unsuffixed(
                value.as_number().filter(|number: &f64| number.is_finite())?,
            ),
            (Kind::Float, _) => Literal::f32_unsuffixed(
                Some(value.as_number::<f64>()? as f32).filter(|number| number.is_finite())?,
            ),
            _ => return None,
        };
        Some(quote!(#number))
    }

    fn empty(&self, collection: &str) -> TokenStream {
        let collection = self.prelude(collection);
        quote!(#collection::new())
    }

    /// Only if every field has a default: none is ever made up.
    pub(super) fn default_impl(&self, item: &Item, members: &[Member]) -> TokenStream {
        let values = members
            .iter()
            .zip(self.fields_of(item))
            .map(|(member, field)| self.default_value(member, field));
        let Some(values) = values.collect::<Option<Vec<_>>>() else { return TokenStream::new() };
        let (default, name, fields) = (
            self.prelude("Default"),
            ident(&item.name),
            members.iter().map(|member| &member.ident),
        );
        quote! {
            impl #default for #name {
                #[inline]
                fn default() -> Self {
                    Self { #(#fields: #values,)* }
                }
            }
        }
    }

    /// Serde takes a function for a default. A missing `Option` is `None` without one.
    fn serde_default_function(&self, member: &Member, field: &Field) -> Option<Ident> {
        let is_none = matches!(member.ty, Ty::Option { .. })
            && field.attributes.get("default") == Some(&Json::Null);
        (self.config.serde && field.default.is_some() && !is_none)
            .then(|| format_ident!("default_{}", member.ident))
    }

    /// A view shares the owned type's function, and so has defaults only for what it does not borrow.
    pub(super) fn serde_default_attribute(
        &self,
        item: &Item,
        member: &Member,
        field: &Field,
        form: Form,
    ) -> Option<TokenStream> {
        let function = self
            .serde_default_function(member, field)
            .filter(|_| !self.borrows(&member.ty, form))?;
        let path = format!("{}::{function}", item.name);
        Some(quote!(#[serde(default = #path)]))
    }

    pub(super) fn serde_defaults(&self, item: &Item, members: &[Member]) -> TokenStream {
        let function = |(member, field): (&Member, &Field)| {
            let (name, value) =
                (self.serde_default_function(member, field)?, self.default_value(member, field)?);
            let ty = self.rust_type(&member.ty, Form::Owned);
            Some(quote!(#[allow(clippy::unused_unit)] fn #name() -> #ty { #value }))
        };
        members.iter().zip(self.fields_of(item)).filter_map(function).collect()
    }
}
