//! Builders, by `bon`, that fill in the schema's defaults.

use avro_model::{Field, Json, Kind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::docs::doc_comment;
use super::paths::{Form, Place};
use crate::names::{Case, Scope, ident};
use crate::types::{Item, Member, Ty};

/// Names that bon's own items have, as it would spell a member's state.
const RESERVED: [&str; 10] =
    ["Build", "Builder", "Self", "Super", "Crate", "State", "Empty", "IsComplete", "Sealed", "S"];

impl Place<'_> {
    /// It gets a module of its own, because bon's code expects `Option` and `Some` to be the
    /// prelude's, and a schema may have taken those names.
    pub(super) fn builder(&self, item: &Item) -> Option<TokenStream> {
        let (name, module) = item.builder.as_ref()?;
        let (runtime, name, module, inside) =
            (self.runtime, ident(name), ident(module), self.inside_helper());
        let (record, setters) = (inside.path(item, Form::Owned), setter_names(item));
        let parameters = item.members().iter().zip(self.fields_of(item)).zip(&setters).map(
            |((member, field), setter)| {
                let (docs, options) = (
                    doc_comment(field.attributes.text("doc")),
                    inside.setter_options(member, field),
                );
                let (options, ty) = (
                    (!options.is_empty()).then(|| quote!(#[builder(#(#options),*)])),
                    inside.rust_type(&member.ty, Form::Owned),
                );
                quote!(#docs #options #setter: #ty)
            },
        );
        let fields = item.members().iter().zip(&setters).map(|(Member { ident, .. }, setter)| {
            if ident == setter { quote!(#ident) } else { quote!(#ident: #setter) }
        });
        Some(quote! {
            #[allow(unused_imports)]
            pub use #module::#name;

            #[allow(unreachable_code, unused_variables, clippy::too_many_arguments)]
            mod #module {
                #[#runtime::bon::bon(crate = #runtime::bon)]
                impl #record {
                    /// Starts a builder, in which fields with a default may be left out.
                    #[builder(builder_type = #name)]
                    pub fn new(#(#parameters),*) -> Self {
                        Self { #(#fields),* }
                    }
                }
            }
        })
    }

    fn setter_options(&self, member: &Member, field: &Field) -> Vec<TokenStream> {
        let is_option = matches!(member.ty, Ty::Option { .. });
        let defaults_to_none = is_option
            && field.default.is_some()
            && field.attributes.get("default") == Some(&Json::Null);
        let value = if defaults_to_none { member.ty.inner() } else { Some(&member.ty) };
        let is_text =
            matches!(value, Some(Ty::Scalar(id)) if matches!(self.graph[*id].kind, Kind::String));
        let mut options = Vec::from_iter(is_text.then(|| quote!(into)));
        if !defaults_to_none {
            options.extend(is_option.then(|| quote!(required)));
            options.extend(self.default_value(member, field).map(|value| quote!(default = #value)));
        }
        options
    }
}

/// The name of each field's setter: its own, unless that would collide in the builder, where bon
/// also derives `maybe_field` and the type `Field` from it.
fn setter_names(item: &Item) -> Vec<Ident> {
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
    let mut is_free = |name: &String| types.claim(Case::Camel, as_type(name)) == as_type(name);
    let kept: Vec<bool> = names.iter().map(&mut is_free).collect();
    let setter = |(name, is_kept): (&String, bool)| {
        let mut longer =
            (1..).map(|times| format!("{}{}", name.trim_end_matches('_'), "_field".repeat(times)));
        ident(&if is_kept { name.clone() } else { longer.find(&mut is_free).unwrap_or_default() })
    };
    names.iter().zip(kept).map(setter).collect()
}
