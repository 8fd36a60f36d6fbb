//! The attributes that make `bon` derive a builder with the schema's defaults.

use avro_model::{Json, Kind};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::paths::Place;
use crate::names::{Case, Scope, ident};
use crate::types::{Item, Ty};

/// Names that bon's own items have, as it would spell a member's state.
const RESERVED: [&str; 9] =
    ["Build", "Builder", "Self", "Super", "Crate", "State", "Empty", "IsComplete", "Sealed"];

impl Place<'_> {
    pub(super) fn builder_attribute(&self, item: &Item) -> Option<TokenStream> {
        let (name, module) = item.builder.as_ref()?;
        let (runtime, name, module) = (self.runtime, ident(name), ident(module));
        Some(quote!(#[builder(crate = #runtime::bon, builder_type = #name, state_mod = #module)]))
    }

    /// The attribute of each field; empty where it needs none.
    pub(super) fn builder_fields(&self, item: &Item) -> Vec<TokenStream> {
        if item.builder.is_none() {
            return vec![TokenStream::new(); item.members().len()];
        }
        let fields = item.members().iter().zip(self.fields_of(item)).zip(setter_names(item));
        let attributes = fields.map(|((member, field), setter)| {
            let is_option = matches!(member.ty, Ty::Option { .. });
            let defaults_to_none = is_option && field.default.is_some() && field.attributes.get("default") == Some(&Json::Null);
            let value = if is_option && defaults_to_none { member.ty.inner() } else { Some(&member.ty) };
            let is_text = matches!(value, Some(Ty::Scalar(id)) if matches!(self.graph[*id].kind, Kind::String));

            let mut options = Vec::from_iter(setter.map(|name| quote!(name = #name)));
            options.extend(is_text.then(|| quote!(into)));
            if !defaults_to_none {
                options.extend(is_option.then(|| quote!(required)));
                options.extend(self.default_value(member, field).map(|value| quote!(default = #value)));
            }
            if options.is_empty() { TokenStream::new() } else { quote!(#[builder(#(#options),*)]) }
        });
        attributes.collect()
    }
}

/// Another name for each field whose own would collide in the builder, where bon also derives
/// `maybe_field` and the type `Field` from it.
fn setter_names(item: &Item) -> Vec<Option<proc_macro2::Ident>> {
    let names: Vec<String> =
        item.members().iter().map(|member| member.ident.unraw().to_string()).collect();
    let as_type = |name: &str| Case::Camel.apply(name).replace('_', "");
    let mut types = Scope::default();
    for taken in RESERVED
        .map(str::to_owned)
        .into_iter()
        .chain(names.iter().map(|name| format!("Maybe{}", as_type(name))))
    {
        types.claim(Case::Camel, taken);
    }
    let is_free: Vec<bool> =
        names.iter().map(|name| types.claim(Case::Camel, as_type(name)) == as_type(name)).collect();
    let rename = |(name, is_free): (&String, bool)| {
        let stem = format!("{}_field", name.trim_end_matches('_'));
        (!is_free).then(|| {
            ident(
                &(stem.clone() + &types.claim(Case::Camel, as_type(&stem))[as_type(&stem).len()..]),
            )
        })
    };
    names.iter().zip(is_free).map(rename).collect()
}
