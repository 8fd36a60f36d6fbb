//! Finds the type of a schema file that the input stands for, and checks its history.

use std::path::PathBuf;

use avro_build::Compatibility;
use avro_build::internal::{Case, Loaded, check_history, schema_files};
use avro_model::{Kind, NodeId};
use syn::ext::IdentExt;
use syn::{Error, LitStr};

use crate::checks::Checks;
use crate::import::{in_crate, located, track};
use crate::input::Input;

pub(super) fn load(
    input: &Input<'_>,
    schema: &LitStr,
    checks: &mut Checks,
) -> Option<(Loaded, NodeId)> {
    let attributes = &input.attributes;
    let library = attributes
        .references
        .iter()
        .filter_map(|path| checks.ok(files_in(path)))
        .flatten()
        .collect::<Vec<_>>();
    let loaded = Loaded::with_references(&[in_crate(schema)], &library).map_err(|error| {
        let lacks_types = attributes.references.is_empty() && error.to_string().contains("none of the files defines");
        let hint = "\n\nname the directory that defines the other types with `#[avro(references = \"…\")]`";
        if lacks_types { Error::new_spanned(schema, format!("{}{hint}", error.to_string().trim_start_matches("error: "))) } else { located(schema, &error) }
    });
    let loaded = checks.ok(loaded)?;
    checks.keep(track(loaded.paths()));
    let id = match &attributes.field {
        Some(field) => union_in_field(&loaded, field),
        None => named_or_root(&loaded, input, schema),
    };
    let id = checks.ok(id)?;
    if let Some(outcome) = evolution(&loaded, id, input).transpose() {
        let tracking = checks.ok(outcome);
        checks.keep(tracking.unwrap_or_default());
    }
    Some((loaded, id))
}

fn files_in(path: &LitStr) -> syn::Result<Vec<PathBuf>> {
    schema_files(&[in_crate(path)], &[]).map_err(|error| located(path, &error))
}

/// The types called `name`, in full or without their namespace.
fn types_named<'l>(loaded: &'l Loaded, name: &'l str) -> impl Iterator<Item = NodeId> {
    let named = loaded.graph().named_types();
    named
        .filter(move |(_, known)| {
            known.short() == name
                || Case::Camel.apply(known.short()) == name
                || known.to_string() == name
        })
        .map(|(id, _)| id)
}

/// The type that has the input's name or its `rename`, and otherwise the file's top-level type.
fn named_or_root(loaded: &Loaded, input: &Input<'_>, schema: &LitStr) -> syn::Result<NodeId> {
    let rename = input.attributes.rename.as_ref();
    let name = rename.map_or_else(|| input.ident.unraw().to_string(), LitStr::value);
    let (found, root) = (types_named(loaded, &name).collect::<Vec<_>>(), loaded.first_root());
    match (&found[..], root, rename) {
        (_, Some(root), _) if found.contains(&root) => Ok(root),
        (&[only], ..) => Ok(only),
        ([], Some(root), None) => Ok(root),
        ([], ..) => Err(Error::new_spanned(
            rename.unwrap_or(schema),
            format!("{} has no type named `{name}`", schema.value()),
        )),
        _ => Err(Error::new_spanned(
            input.ident,
            format!("several types are named `{name}`; give the full name with `rename`"),
        )),
    }
}

/// The union in `Record.field`, inside any arrays and maps.
fn union_in_field(loaded: &Loaded, selector: &LitStr) -> syn::Result<NodeId> {
    let (graph, text) = (loaded.graph(), selector.value());
    let (record, name) = text.rsplit_once('.').unwrap_or_default();
    let field = types_named(loaded, record)
        .find_map(|id| graph[id].fields().iter().find(|field| field.name == name));
    let field = field.ok_or_else(|| {
        Error::new_spanned(selector, "expected a field of the schema, as in \"Order.payment\"")
    })?;
    let others =
        |id: NodeId| graph[id].children().filter(|&child| !matches!(graph[child].kind, Kind::Null));
    let mut layers = std::iter::successors(Some(field.ty), |&id| {
        others(id).next().filter(|_| graph[id].name().is_none())
    });
    let is_enum = |&id: &NodeId| matches!(&graph[id].kind, Kind::Union(all) if all.len() != 2 || others(id).count() == 2);
    layers
        .find(is_enum)
        .ok_or_else(|| Error::new_spanned(selector, "this field has no union that needs an enum"))
}

/// Checks the `history`, if there is one, and returns the items that track its files.
fn evolution(
    loaded: &Loaded,
    id: NodeId,
    input: &Input<'_>,
) -> syn::Result<Option<proc_macro2::TokenStream>> {
    let (level, history) = (input.attributes.compatibility.as_ref(), &input.attributes.history);
    let Some(place) = level.or(history.last()) else { return Ok(None) };
    if history.is_empty() {
        return Err(Error::new_spanned(
            place,
            "name the earlier versions, oldest first, with `history(\"…\", …)`",
        ));
    }
    let level = level.map_or(Ok(Compatibility::default()), |level| level.value().parse());
    let level = level.map_err(|error| Error::new_spanned(place, error))?;
    let files: Vec<Vec<PathBuf>> = history.iter().map(files_in).collect::<syn::Result<_>>()?;
    check_history(loaded, id, level, &Vec::from_iter(history.iter().map(in_crate)))
        .map_err(|error| located(place, &error))?;
    Ok(Some(track(files.iter().flatten())))
}
