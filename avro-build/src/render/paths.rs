//! How types and markers are spelled from inside one module.

use avro_model::{Graph, Kind, Logical, Node};
use heck::ToUpperCamelCase;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::emit::wire::scalar_marker;
use crate::names::ident;
use crate::types::{Catalog, Item, Modules, Shape, Traits, Ty};
use crate::{Config, TimeTypes};

/// The module that code is being written for.
pub(super) struct Place<'a> {
    pub(super) catalog: &'a Catalog<'a>,
    pub(super) graph: &'a Graph,
    pub(super) config: &'a Config,
    pub(super) runtime: &'a TokenStream,
    /// The runtime's `codec` module.
    pub(super) rt: TokenStream,
    pub(super) module: usize,
    /// Whether the code is in a private module inside `module`, where no name is hidden.
    is_in_helper: bool,
}

/// Whether a type owns its strings and bytes, or borrows them for `'a`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Owned,
    View,
}

impl<'a> Place<'a> {
    pub(super) fn new(
        catalog: &'a Catalog<'a>,
        config: &'a Config,
        runtime: &'a TokenStream,
        module: usize,
    ) -> Self {
        // The root is the user's module, where an alias of ours could collide.
        let rt = if module == Modules::ROOT { quote!(#runtime::codec) } else { quote!(_rt) };
        Self { catalog, graph: catalog.graph(), config, runtime, rt, module, is_in_helper: false }
    }

    pub(super) fn moved_to(&self, module: usize) -> Self {
        Self::new(self.catalog, self.config, self.runtime, module)
    }

    pub(super) fn inside_helper(&self) -> Self {
        Self { module: self.module, is_in_helper: true, ..self.moved_to(Modules::ROOT) }
    }

    /// An item of the prelude: by its bare name, unless something here may hide it.
    pub(super) fn prelude(&self, name: &str) -> TokenStream {
        let bare = format_ident!("{name}");
        match name {
            _ if self.is_in_helper || !self.catalog.modules.may_shadow(self.module, name) => {
                quote!(#bare)
            }
            "String" => quote!(::std::string::String),
            "Vec" => quote!(::std::vec::Vec),
            "Box" => quote!(::std::boxed::Box),
            "Option" => quote!(::core::option::Option),
            "Some" | "None" => quote!(::core::option::Option::#bare),
            "Default" => quote!(::core::default::Default),
            _ => quote!(::core::convert::#bare),
        }
    }

    /// The path of `item`, or of its view, without generic arguments.
    pub(super) fn path(&self, item: &Item, form: Form) -> TokenStream {
        if let Shape::Extern(path) = &item.shape {
            return quote!(#path);
        }
        let name = ident(item.view.as_ref().filter(|_| form == Form::View).unwrap_or(&item.name));
        let (from, to) =
            (self.catalog.modules.path(self.module), self.catalog.modules.path(item.module));
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let (up, down) = (
            std::iter::repeat_n(
                quote!(super::),
                from.len() - shared + usize::from(self.is_in_helper),
            ),
            &to[shared..],
        );
        quote!(#(#up)* #(#down::)* #name)
    }

    pub(super) fn item_type(&self, item: &Item, form: Form) -> TokenStream {
        let (path, lifetime) = (
            self.path(item, form),
            (form == Form::View && item.view.is_some()).then(|| quote!(<'a>)),
        );
        quote!(#path #lifetime)
    }

    pub(super) fn rust_type(&self, ty: &Ty, form: Form) -> TokenStream {
        let around = |name: &str, inner: &Ty| {
            let (outer, inner) = (self.prelude(name), self.rust_type(inner, form));
            quote!(#outer<#inner>)
        };
        match ty {
            Ty::Scalar(id) => self.scalar_type(&self.graph[*id], form),
            Ty::Item(index) => self.item_type(&self.catalog.items[*index], form),
            Ty::Option { inner, .. } => around("Option", inner),
            Ty::Vec(inner) => around("Vec", inner),
            Ty::Boxed(inner) => around("Box", inner),
            Ty::Map(values) => {
                let (keys, values) = (self.text_type(form), self.rust_type(values, form));
                quote!(::std::collections::BTreeMap<#keys, #values>)
            }
            Ty::Custom { rust, .. } => quote!(#rust),
        }
    }

    /// Whether this form of `ty` differs from the owned one.
    pub(super) fn borrows(&self, ty: &Ty, form: Form) -> bool {
        form == Form::View && Traits::of(ty, &self.catalog.items, self.graph).borrows
    }

    fn text_type(&self, form: Form) -> TokenStream {
        if form == Form::View { quote!(&'a str) } else { self.prelude("String") }
    }

    fn scalar_type(&self, node: &Node, form: Form) -> TokenStream {
        if let Some(logical) = node.logical {
            let (runtime, path) = (self.runtime, self.logical_type(logical));
            return quote!(#runtime::#path);
        }
        match node.kind {
            Kind::Boolean => quote!(bool),
            Kind::Int => quote!(i32),
            Kind::Long => quote!(i64),
            Kind::Float => quote!(f32),
            Kind::Double => quote!(f64),
            Kind::String => self.text_type(form),
            Kind::Bytes if form == Form::View => quote!(&'a [u8]),
            Kind::Bytes => self.prelude("Vec").into_iter().chain(quote!(<u8>)).collect(),
            _ => quote!(()),
        }
    }

    /// Relative to the runtime, which re-exports every crate that generated code mentions.
    fn logical_type(&self, logical: Logical) -> TokenStream {
        let runtime = self.runtime;
        match (logical, self.config.time_types) {
            (Logical::Decimal { precision: ..=28, .. }, _) => quote!(Decimal),
            (Logical::Decimal { .. }, _) => quote!(BigDecimal),
            (Logical::Date, TimeTypes::Chrono) => quote!(chrono::NaiveDate),
            (Logical::Time(_), TimeTypes::Chrono) => quote!(chrono::NaiveTime),
            (Logical::Timestamp(_), TimeTypes::Chrono) => {
                quote!(chrono::DateTime<#runtime::chrono::Utc>)
            }
            (Logical::LocalTimestamp(_), TimeTypes::Chrono) => quote!(chrono::NaiveDateTime),
            (Logical::Date, TimeTypes::Jiff) => quote!(jiff::civil::Date),
            (Logical::Time(_), TimeTypes::Jiff) => quote!(jiff::civil::Time),
            (Logical::Timestamp(_), TimeTypes::Jiff) => quote!(jiff::Timestamp),
            (Logical::LocalTimestamp(_), TimeTypes::Jiff) => quote!(jiff::civil::DateTime),
            _ => quote::ToTokens::into_token_stream(format_ident!(
                "{}",
                logical.name().to_upper_camel_case()
            )),
        }
    }

    pub(super) fn item_marker(&self, item: &Item) -> TokenStream {
        let (rt, path) = (&self.rt, self.path(item, Form::Owned));
        match item.shape {
            Shape::Record(_) => path,
            Shape::Union(_) => quote!(#rt::Union<#path>),
            Shape::Enum(_) => quote!(#rt::Enum<#path>),
            Shape::Fixed(_) => quote!(#rt::NamedFixed<#path>),
            Shape::Extern(_) => quote!(<#path as #rt::AvroType>::Codec),
        }
    }

    pub(super) fn marker(&self, ty: &Ty) -> TokenStream {
        let (rt, inner) = (&self.rt, ty.inner().map(|inner| self.marker(inner)));
        match ty {
            Ty::Scalar(id) => scalar_marker(rt, self.graph, *id),
            Ty::Item(index) => self.item_marker(&self.catalog.items[*index]),
            Ty::Option { null_at, .. } => {
                let null_at = Literal::usize_unsuffixed(*null_at);
                quote!(#rt::Nullable<#null_at, #inner>)
            }
            Ty::Vec(_) => quote!(#rt::Array<#inner>),
            Ty::Map(_) => quote!(#rt::Map<#inner>),
            Ty::Boxed(_) => quote!(#rt::Wrapped<#inner>),
            Ty::Custom { converter, .. } => quote!(#rt::With<#converter, #inner>),
        }
    }

    /// The runtime's `Type` for `ty`.
    pub(super) fn type_constant(&self, ty: &Ty) -> TokenStream {
        let (rt, marker) = (&self.rt, self.marker(ty));
        quote!(<#marker as #rt::Wire>::TYPE)
    }
}
