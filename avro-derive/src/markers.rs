//! The marker of a field whose Rust type is the source of its Avro type.

use avro_build::internal::{logical_marker, nearest};
use avro_model::Logical;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, GenericArgument, PathArguments, Type};

use crate::attributes::Attributes;
use crate::checks::{Checks, Requirement, shown};
use crate::input::Field;
use crate::target::Target;

/// The attributes that choose a field's marker.
pub(crate) const TYPE_ATTRIBUTES: &str = "with logical_type precision scale size";

/// A field's marker.
pub(crate) struct Marker {
    /// As the impls spell it.
    pub(crate) tokens: TokenStream,
    /// What must hold of the field. There is nothing to ask where its type is generic.
    pub(crate) requirements: Vec<Requirement>,
    /// Its `Type`, as a constant outside the impls can spell it.
    pub(crate) concrete_type: Option<TokenStream>,
}

pub(crate) fn of_field(field: &Field<'_>, target: &Target<'_>, checks: &mut Checks) -> Marker {
    let (rt, with) = (&target.rt, field.attributes.with.as_ref());
    let logical = checks.ok(logical_type(&field.attributes)).flatten();
    let leaf = logical.map(|(logical, size)| logical_marker(rt, logical, size));
    let null_at = usize::from(field.default_inside_some().is_some());
    // `None` leaves it all to the type's own `AvroType`.
    let explicit = |ty: &Type| {
        let needs_walk = leaf.is_some() || null_at == 1 || with.is_none() && has_bare_u8(ty);
        let marker = needs_walk.then(|| walk(rt, ty, leaf.as_ref(), null_at))?;
        Some(with.map_or(marker.clone(), |with| quote!(#rt::With<#with, #marker>)))
    };
    let own = with.map_or(quote!(#rt::Own), |with| quote!(#rt::With<#with, #rt::Own>));
    let chosen = |fits: &TokenStream, ty: &Type| match explicit(ty) {
        Some(marker) => quote!(<#rt::Choice<#fits> as #rt::Choose<#marker, #rt::Invalid>>::Marker),
        None => quote!(<#rt::Choice<#fits> as #rt::ChooseOwn<#own, #ty>>::Marker),
    };

    let ty = target.spelled(field.ty);
    let Some(concrete) = target.concrete(field.ty) else {
        return Marker {
            tokens: chosen(&quote!(true), &ty),
            requirements: Vec::new(),
            concrete_type: None,
        };
    };
    let probed = explicit(&concrete).unwrap_or_else(|| own.clone());
    let fits = checks.constant(quote!(<#rt::Probe<#probed, #concrete>>::HOLDS)).into_token_stream();
    let concrete_marker = chosen(&fits, &concrete);
    let concrete_type = quote!(<#concrete_marker as #rt::Wire>::TYPE);
    let double_null =
        format!("`{}` has no Avro schema, because a union cannot have null twice", shown(field.ty));
    let requirements = vec![
        (fits.clone(), misfit(field, logical)),
        (quote!(#concrete_type.has_no_double_null()), double_null),
    ];
    Marker { tokens: chosen(&fits, &ty), requirements, concrete_type: Some(concrete_type) }
}

fn misfit(field: &Field<'_>, logical: Option<(Logical, Option<usize>)>) -> String {
    let ty = shown(field.ty);
    match (&field.attributes.with, logical) {
        (Some(with), _) => format!(
            "`{}` does not implement `Convert<{ty}>` with a fitting `Avro` type",
            shown(with)
        ),
        (None, Some((logical, _))) => format!("`{ty}` cannot hold the logical type {logical}"),
        _ if crate::target::mentions(field.ty, |name| name == "Decimal")
            || ty.contains("::Decimal") =>
        {
            format!("`{ty}` needs its digits: add `#[avro(precision = …, scale = …)]`")
        }
        _ if crate::target::mentions(field.ty, |name| name == "HashMap" || name == "BTreeMap") => {
            format!(
                "`{ty}` has no Avro type; a map's keys must be strings, and its values have an Avro type"
            )
        }
        _ => format!(
            "`{ty}` has no Avro type; derive `AvroRecord` for it, convert it with `#[avro(with = …)]`, or `skip` it"
        ),
    }
}

/// The logical type that the attributes ask for, and the size of its fixed, if it has one.
fn logical_type(attributes: &Attributes) -> syn::Result<Option<(Logical, Option<usize>)>> {
    let Attributes { logical_type, precision, scale, size, .. } = attributes;
    let Some(place) = ["logical_type", "precision", "scale", "size"]
        .into_iter()
        .find_map(|key| attributes.key(key))
    else {
        return Ok(None);
    };
    let place = logical_type.as_ref().map_or(place.span(), syn::LitStr::span);
    let name = logical_type.as_ref().map_or("decimal".to_owned(), syn::LitStr::value);
    let number = |literal: &Option<syn::LitInt>| {
        literal.as_ref().map(syn::LitInt::base10_parse::<u32>).transpose()
    };
    let size = number(size)?.map(|size| size as usize);
    if name == "decimal" {
        let logical = Logical::decimal(number(precision)?, Some(number(scale)?.unwrap_or(0)), size);
        return logical
            .map(|logical| Some((logical, size)))
            .map_err(|cause| Error::new(place, cause));
    }
    let Some(logical) = Logical::PLAIN.into_iter().find(|logical| logical.name() == name) else {
        let hint = nearest(&name, Logical::PLAIN.map(Logical::name).into_iter().chain(["decimal"]));
        let hint = hint.map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
        return Err(Error::new(place, format!("unknown logical type `{name}`{hint}")));
    };
    if precision.is_some()
        || scale.is_some()
        || size.is_some() && (logical, size) != (Logical::Uuid, Some(16))
    {
        return Err(Error::new(
            place,
            "only a decimal has a `precision` and a `scale`, and only it and `uuid` (16) a `size`",
        ));
    }
    Ok(Some((logical, size)))
}

/// The name of a generic type, or `[]` for an array or a slice, and its type arguments.
pub(crate) fn container(ty: &Type) -> Option<(String, Vec<&Type>)> {
    match ty {
        Type::Group(group) => container(&group.elem),
        Type::Array(syn::TypeArray { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }) => {
            Some(("[]".to_owned(), vec![elem]))
        }
        Type::Path(path) => {
            let last = path.path.segments.last()?;
            let arguments = match &last.arguments {
                PathArguments::AngleBracketed(arguments) => arguments.args.iter().collect(),
                _ => Vec::new(),
            };
            let types = arguments.into_iter().filter_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            });
            Some((last.ident.to_string(), types.collect()))
        }
        _ => None,
    }
}

pub(crate) fn is_u8(ty: &Type) -> bool {
    container(ty).is_some_and(|(name, _)| name == "u8")
}

/// One layer of the containers that the runtime knows.
enum Layer<'t> {
    Optional,
    Sequence,
    Map { key: &'t Type },
    Pointer,
}

fn layer(ty: &Type) -> Option<(Layer<'_>, &Type)> {
    let (name, arguments) = container(ty)?;
    match (&*name, &arguments[..]) {
        ("Vec" | "[]", [item]) if is_u8(item) => None,
        ("Option", [inner]) => Some((Layer::Optional, inner)),
        ("Vec" | "[]" | "VecDeque" | "BTreeSet" | "HashSet", [item, ..]) => {
            Some((Layer::Sequence, item))
        }
        ("BTreeMap" | "HashMap", [key, value, ..]) => Some((Layer::Map { key }, value)),
        ("Box" | "Arc" | "Rc", [slice @ Type::Slice(_)]) => layer(slice),
        ("Box" | "Arc" | "Rc", [inner])
            if container(inner).is_none_or(|(name, _)| name != "str") =>
        {
            Some((Layer::Pointer, inner))
        }
        _ => None,
    }
}

/// `u8` has no `AvroType`, so that `Vec<u8>` can be bytes. Elsewhere it is an int.
fn has_bare_u8(ty: &Type) -> bool {
    layer(ty).map_or_else(|| is_u8(ty), |(_, inner)| has_bare_u8(inner))
}

/// The marker of `ty`, container by container, with `leaf` at the bottom.
fn walk(rt: &TokenStream, ty: &Type, leaf: Option<&TokenStream>, null_at: usize) -> TokenStream {
    let Some((layer, inner)) = layer(ty) else {
        return leaf.cloned().unwrap_or_else(|| {
            if is_u8(ty) { quote!(#rt::Int) } else { quote!(<#ty as #rt::AvroType>::Codec) }
        });
    };
    let inner = walk(rt, inner, leaf, 0);
    match layer {
        Layer::Optional => quote!(#rt::Nullable<#null_at, #inner>),
        Layer::Sequence => quote!(#rt::Array<#inner>),
        Layer::Map { key } => quote!(#rt::Map<#inner, <#key as #rt::AvroType>::Codec>),
        Layer::Pointer => quote!(#rt::Wrapped<#inner>),
    }
}
