//! Checks today's schemas against their earlier versions.

use std::path::PathBuf;

use avro_model::{Compatibility, NodeId, Schema};

use crate::Error;
use crate::load::{Loaded, schema_files};

/// An earlier version: the path that the user gave, and what it holds.
type Version<'a> = (&'a PathBuf, Loaded);

/// An earlier version may lean on today's files for the types that it does not define itself.
fn load_versions<'a>(current: &Loaded, earlier: &'a [PathBuf]) -> Result<Vec<Version<'a>>, Error> {
    let library: Vec<PathBuf> = current.paths().cloned().collect();
    let load = |path: &'a PathBuf| {
        Ok((
            path,
            Loaded::with_references(&schema_files(std::slice::from_ref(path), &[])?, &library)?,
        ))
    };
    earlier.iter().map(load).collect()
}

/// Explains each type that breaks `level`, among those at the top of an earlier version's files.
pub fn find_breaks(
    current: &Loaded,
    level: Compatibility,
    earlier: &[PathBuf],
) -> Result<Vec<String>, Error> {
    let versions = load_versions(current, earlier)?;
    let (mut breaks, mut compared) = (Vec::new(), 0);
    for (id, _) in current.graph().named_types() {
        let history: Vec<_> =
            versions.iter().filter_map(|v| Some((v, predecessor(current, id, &v.1)?))).collect();
        if history.iter().any(|((_, old), found)| old.is_top_level(*found)) {
            compared += 1;
            breaks.extend(explain_break(current, id, level, &history));
        }
    }
    if compared == 0 && !earlier.is_empty() {
        let hint = "a renamed type needs an alias of its old name";
        return Err(Error::new(format_args!(
            "no type of the earlier versions is among the schemas; {hint}"
        )));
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
    let versions = load_versions(current, earlier)?;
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
