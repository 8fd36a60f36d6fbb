//! The borrowing twin of an item, and its conversion to the owned type.

use proc_macro2::TokenStream;
use quote::quote;

use super::paths::{Form, Place};
use crate::types::{Item, Member, Shape, Ty};

impl Place<'_> {
    pub(super) fn view(&self, item: &Item) -> Option<TokenStream> {
        item.view.as_ref()?;
        let (rt, owned, view) =
            (&self.rt, self.path(item, Form::Owned), self.path(item, Form::View));
        let (declaration, codec) =
            (self.declaration(item, Form::View), self.codec(item, Form::View));
        let (public, impls) =
            (codec.public_impls(&self.item_marker(item), &quote!(#view<'de>), &[]), codec.impls());
        let (conversion, layout) = match &item.shape {
            Shape::Union(members) => {
                let arms = members.iter().map(|Member { ident, ty, .. }| {
                    let value = self.owned(ty, quote!(value));
                    quote!(#view::#ident(value) => Self::#ident(#value),)
                });
                (quote!(match view { #(#arms)* }), None)
            }
            _ => {
                let fields = item.members().iter().map(|Member { ident, ty, .. }| {
                    let value = self.owned(ty, quote!(view.#ident));
                    quote!(#ident: #value,)
                });
                let layout = quote! {
                    impl #rt::AvroRecord for #view<'_> {
                        const FULL_NAME: &'static str = <#owned as #rt::AvroRecord>::FULL_NAME;
                        const FIELDS: &'static [#rt::Field] = <#owned as #rt::AvroRecord>::FIELDS;
                    }
                };
                (quote!(Self { #(#fields)* }), Some(layout))
            }
        };
        let from = self.prelude("From");
        Some(quote! {
            #declaration

            impl #from<#view<'_>> for #owned {
                #[inline]
                fn from(view: #view<'_>) -> Self {
                    #conversion
                }
            }

            #layout #public #impls
        })
    }

    /// An expression that turns `value`, the view's form of `ty`, into the owned form.
    fn owned(&self, ty: &Ty, value: TokenStream) -> TokenStream {
        if !self.borrows(ty, Form::View) {
            return value;
        }
        let each = ty.inner().map(|inner| self.owned(inner, quote!(value)));
        match ty {
            Ty::Option { .. } => quote!(#value.map(|value| #each)),
            Ty::Vec(_) => quote!(#value.into_iter().map(|value| #each).collect()),
            Ty::Map(_) => {
                quote!(#value.into_iter().map(|(key, value)| (key.into(), #each)).collect())
            }
            Ty::Boxed(_) => {
                let boxed = self.prelude("Box");
                quote!(#boxed::new((*#value).into()))
            }
            _ => quote!(#value.into()),
        }
    }
}
