//! Lets the compiler choose how a field's Rust type holds the file's Avro type, if it can.

use avro_build::internal::scalar_marker;
use avro_model::{Kind, NodeId};
use proc_macro2::TokenStream;
use quote::quote;

use super::Matcher;
use crate::checks::shown;
use crate::input::Field;

/// A marker to try. If it ends in `Own`, the Rust type there must have a schema that matches `own`.
struct Way {
    marker: TokenStream,
    own: Option<TokenStream>,
}

impl Matcher<'_> {
    /// The marker for `field` as the Avro type `id`, with a check that there is one.
    pub(super) fn holding_marker(
        &mut self,
        id: NodeId,
        field: &Field<'_>,
        what: &str,
    ) -> TokenStream {
        let (rt, ty) = (self.rt, self.target.concrete(field.ty));
        let (mut chosen, mut any_fits) = (quote!(#rt::Invalid), Vec::new());
        for Way { mut marker, own } in self.ways(id).into_iter().rev() {
            if let Some(with) = &field.attributes.with {
                marker = quote!(#rt::With<#with, #marker>);
            }
            let probe = quote!(<#rt::Probe<#marker, #ty>>);
            let fits = self.checks.constant(
                own.map_or(quote!(#probe::HOLDS), |own| quote!(#own.is_held_by(#probe::OWN))),
            );
            chosen = quote!(<#rt::Choice<#fits> as #rt::Choose<#marker, #chosen>>::Marker);
            any_fits.push(fits);
        }
        let (avro, file) = (self.graph.describe(id), self.loaded.file_of(self.id));
        let message = format!(
            "{what} is {avro} in {file}, which `{}` cannot hold{}",
            shown(field.ty),
            self.hint(id, field)
        );
        self.checks.require(field.ty, vec![(quote!(#(#any_fits)||*), message)]);
        chosen
    }

    /// The ways to hold `id`, the most direct first. At each layer the rest may be left to the Rust
    /// type's own schema, which is what admits named types, newtypes and pointers.
    fn ways(&self, id: NodeId) -> Vec<Way> {
        let (rt, node, ty) = (self.rt, &self.graph[id], self.type_of(id));
        let around = |inner: Vec<Way>, outer: &dyn Fn(TokenStream) -> TokenStream| -> Vec<Way> {
            inner.into_iter().map(|way| Way { marker: outer(way.marker), ..way }).collect()
        };
        let mut ways = match &node.kind {
            Kind::Array(items) => around(self.ways(*items), &|inner| quote!(#rt::Array<#inner>)),
            Kind::Map(values) => around(self.ways(*values), &|inner| quote!(#rt::Map<#inner>)),
            Kind::Union(branches) => self.null_position(id).map_or(Vec::new(), |null_at| {
                let inner = match branches.len() {
                    2 => self.ways(branches[1 - null_at]),
                    _ => vec![Way {
                        marker: quote!(#rt::Own),
                        own: Some(quote!(#ty.without_null())),
                    }],
                };
                around(inner, &|inner| quote!(#rt::Nullable<#null_at, #inner>))
            }),
            _ if node.name().is_some() && node.logical.is_none() => Vec::new(),
            _ => vec![Way { marker: scalar_marker(rt, self.graph, id), own: None }],
        };
        ways.push(Way { marker: quote!(#rt::Own), own: Some(ty) });
        ways
    }

    fn null_position(&self, id: NodeId) -> Option<usize> {
        let Kind::Union(branches) = &self.graph[id].kind else { return None };
        branches.iter().position(|&branch| matches!(self.graph[branch].kind, Kind::Null))
    }

    fn hint(&self, id: NodeId, field: &Field<'_>) -> &'static str {
        let is_option =
            crate::markers::container(field.ty).is_some_and(|(name, _)| name == "Option");
        let mut layers = std::iter::successors(Some(id), |&id| {
            self.graph[id].children().find(|&child| !matches!(self.graph[child].kind, Kind::Null))
        });
        let has_several = |id: NodeId| {
            self.graph[id].children().count() > 1 + usize::from(self.null_position(id).is_some())
        };
        let leaf = layers
            .find(|&id| self.graph[id].name().is_some() || has_several(id))
            .map(|id| &self.graph[id]);
        match (
            self.null_position(id).is_some(),
            is_option,
            leaf.filter(|leaf| leaf.logical.is_none()).map(|leaf| &leaf.kind),
        ) {
            (true, false, _) => "; it may be null, so it needs an `Option`",
            (false, true, _) => "; it is never null, so it needs no `Option`",
            (.., Some(Kind::Record(_) | Kind::Enum { .. })) => {
                "; a nested type must be generated from, or have a `schema` with, the same definition"
            }
            (.., Some(Kind::Union(_))) => {
                "; a union needs an enum with these branches, in this order or with a `schema` and a `field`"
            }
            _ => "",
        }
    }
}
