//! The runtime's markers and `Type` constants for the types of a schema.

use avro_model::{Graph, Kind, Logical, NodeId};
use heck::ToUpperCamelCase;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// The marker of a primitive or a logical type.
pub fn scalar_marker(rt: &TokenStream, graph: &Graph, id: NodeId) -> TokenStream {
    match (graph[id].logical, &graph[id].kind) {
        (Some(logical), Kind::Fixed(size)) => logical_marker(rt, logical, Some(*size)),
        (Some(logical), _) => logical_marker(rt, logical, None),
        (None, Kind::String) => quote!(#rt::Str),
        (None, kind) => {
            let name = format_ident!("{}", kind.name().to_upper_camel_case());
            quote!(#rt::#name)
        }
    }
}

/// The marker of a logical type, on a fixed if it has a `size`.
pub fn logical_marker(rt: &TokenStream, logical: Logical, size: Option<usize>) -> TokenStream {
    match logical {
        Logical::Decimal { precision, scale } => {
            let numbers = [precision as usize, scale as usize]
                .into_iter()
                .chain(size)
                .map(Literal::usize_unsuffixed);
            quote!(#rt::Scaled<#(#numbers),*>)
        }
        Logical::BigDecimal => quote!(#rt::SelfScaled),
        Logical::Uuid if size.is_some() => quote!(#rt::FixedUuid),
        Logical::Uuid => quote!(#rt::TextUuid),
        time => {
            let name = format_ident!("{}", time.name().to_upper_camel_case());
            quote!(#rt::#name)
        }
    }
}

/// The `Type` of `id`, as a constant expression. `layout` gives a named type's layout hash.
pub fn type_literal(
    rt: &TokenStream,
    graph: &Graph,
    id: NodeId,
    layout: &dyn Fn(NodeId) -> u64,
) -> TokenStream {
    let (node, inner) = (&graph[id], |id: &NodeId| type_literal(rt, graph, *id, layout));
    let variant = format_ident!("{}", node.kind.name().to_upper_camel_case());
    let name = |parts: &mut dyn Iterator<Item = &str>| {
        let full_name = node.name().map(ToString::to_string);
        type_name(rt, &quote!(#full_name), Some(layout(id)), outline(parts))
    };
    let arguments = match &node.kind {
        Kind::Array(items) | Kind::Map(items) => Some(inner(items)).map(|items| quote!((&#items))),
        Kind::Record(fields) => {
            Some(name(&mut fields.iter().map(|field| &*field.name))).map(|name| quote!((#name)))
        }
        Kind::Enum { symbols, .. } => {
            Some(name(&mut symbols.iter().map(String::as_str))).map(|name| quote!((#name)))
        }
        Kind::Fixed(size) => {
            let (name, size) =
                (name(&mut [&*size.to_string()].into_iter()), Literal::usize_unsuffixed(*size));
            Some(quote!((#name, #size)))
        }
        Kind::Union(branches) => {
            let is_null = |id: &NodeId| matches!(graph[*id].kind, Kind::Null);
            let others: Vec<_> = branches.iter().filter(|id| !is_null(id)).map(inner).collect();
            let union = quote!(#rt::Type::Union(&[#(#others),*]));
            let Some(null_at) = branches.iter().position(is_null).map(Literal::usize_unsuffixed)
            else {
                return union;
            };
            let other = if let [only] = &others[..] { only } else { &union };
            return quote!(#rt::Type::Nullable { null_at: #null_at, other: &#other });
        }
        _ => None,
    };
    let plain = quote!(#rt::Type::#variant #arguments);
    match node.logical.map(|logical| logical_literal(rt, logical)) {
        Some(logical) => quote!(#rt::Type::Logical(#logical, &#plain)),
        None => plain,
    }
}

/// The runtime's `Logical` is the model's, so its `Debug` form is nearly its Rust spelling.
fn logical_literal(rt: &TokenStream, logical: Logical) -> TokenStream {
    let with_unit = |variant: TokenStream, unit| {
        let unit = format_ident!("{}", format!("{unit:?}"));
        quote!(#variant(#rt::Unit::#unit))
    };
    let value = match logical {
        Logical::Decimal { precision, scale } => {
            quote!(Decimal { precision: #precision, scale: #scale })
        }
        Logical::Time(unit) => with_unit(quote!(Time), unit),
        Logical::Timestamp(unit) => with_unit(quote!(Timestamp), unit),
        Logical::LocalTimestamp(unit) => with_unit(quote!(LocalTimestamp), unit),
        plain => quote::ToTokens::into_token_stream(format_ident!("{}", format!("{plain:?}"))),
    };
    quote!(#rt::Logical::#value)
}

/// A `TypeName`, as a constant expression.
pub fn type_name(
    rt: &TokenStream,
    full_name: &TokenStream,
    layout: Option<u64>,
    outline: u64,
) -> TokenStream {
    let (layout, outline) =
        (layout.map(hex).map_or(quote!(#rt::None), |hash| quote!(#rt::Some(#hash))), hex(outline));
    quote!(#rt::TypeName::new(#full_name, #layout, #outline))
}

/// A hash of the names of a type's fields or symbols.
pub fn outline<'p>(parts: impl IntoIterator<Item = &'p str>) -> u64 {
    avro_model::crc64(parts.into_iter().collect::<Vec<_>>().join(",").as_bytes())
}

pub(super) fn hex(value: u64) -> syn::LitInt {
    let [a, b, c, d] = [48, 32, 16, 0].map(|shift| (value >> shift) as u16);
    syn::LitInt::new(&format!("0x{a:04x}_{b:04x}_{c:04x}_{d:04x}"), proc_macro2::Span::call_site())
}
