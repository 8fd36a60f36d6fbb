//! Checks today's schemas against their earlier versions.

use std::collections::HashSet;
use std::path::PathBuf;

use avro_model::{Compatibility, NodeId, Schema};

use crate::Error;
use crate::load::{Loaded, schema_files};

/// An earlier version: the path that the user gave, and what it holds.
type Version<'a> = (&'a PathBuf, Loaded);

/// An earlier version may lean on today's files for the types that it does not define itself.
fn load_versions<'a>(
    current: &Loaded,
    earlier: &'a [PathBuf],
    excluded: &[String],
) -> Result<Vec<Version<'a>>, Error> {
    let library: Vec<PathBuf> = current.paths().cloned().collect();
    let load = |path: &'a PathBuf| {
        Ok((
            path,
            Loaded::with_references(
                &schema_files(std::slice::from_ref(path), excluded)?,
                &library,
            )?,
        ))
    };
    earlier.iter().map(load).collect()
}

/// Explains each type that breaks `level`, among those at the top of an earlier version's files.
/// If `current` is a whole directory, one of those that it no longer has is a break too.
pub fn find_breaks(
    current: &Loaded,
    is_whole: bool,
    level: Compatibility,
    earlier: &[PathBuf],
    excluded: &[String],
) -> Result<Vec<String>, Error> {
    let versions = load_versions(current, earlier, excluded)?;
    let (mut breaks, mut succeeded) = (Vec::new(), HashSet::new());
    for (id, _) in current.graph().named_types() {
        let history: Vec<_> =
            versions.iter().filter_map(|v| Some((v, predecessor(current, id, &v.1)?))).collect();
        if history.iter().any(|((_, old), found)| old.is_top_level(*found)) {
            succeeded.extend(history.iter().map(|((path, _), found)| (*path, *found)));
            breaks.extend(explain_break(current, id, level, &history));
        }
    }
    let binding = match level {
        Compatibility::None => &[],
        _ if !is_whole && !succeeded.is_empty() => &[],
        _ if level.is_transitive() => &versions[..],
        _ => &versions[versions.len().saturating_sub(1)..],
    };
    for (path, old) in binding {
        let gone = old
            .graph()
            .named_types()
            .filter(|&(id, _)| old.is_top_level(id) && !succeeded.contains(&(*path, id)));
        breaks.extend(gone.map(|(id, name)| {
            format!(
                "`{name}` of {} is not among the schemas; give its successor that name as an alias, or remove it from the earlier version",
                old.file_of(id)
            )
        }));
    }
    Ok(breaks)
}

/// Checks one type. Where a version has none of its name, that version's first file stands for it.
pub fn check_history(
    current: &Loaded,
    id: NodeId,
    level: Compatibility,
    earlier: &[PathBuf],
) -> Result<(), Error> {
    let versions = load_versions(current, earlier, &[])?;
    let mut history = Vec::new();
    for version in &versions {
        let found = predecessor(current, id, &version.1).or_else(|| version.1.first_root());
        let missing = || {
            Error::new(format_args!("{} has no earlier version of this type", version.0.display()))
        };
        history.push((version, found.ok_or_else(missing)?));
    }
    Error::check(explain_break(current, id, level, &history).map(Error::new))
}

fn predecessor(current: &Loaded, id: NodeId, old: &Loaded) -> Option<NodeId> {
    let named = current.graph()[id].named.as_ref()?;
    [&named.name].into_iter().chain(&named.aliases).find_map(|name| old.graph().find(name))
}

fn explain_break(
    current: &Loaded,
    id: NodeId,
    level: Compatibility,
    history: &[(&Version<'_>, NodeId)],
) -> Option<String> {
    let schemas: Vec<Schema> = history.iter().map(|((_, old), found)| old.schema(*found)).collect();
    let incompatible = level.check(&current.schema(id), &schemas).err()?;
    let mut message = format!("{} is not {level} compatible", current.graph().describe(id));
    for reason in incompatible.reasons() {
        let ((_, old), found) = history[reason.history_index().unwrap_or_default()];
        message += &format!("\n- {}", reason.against(old.file_of(found)));
    }
    Some(message)
}
