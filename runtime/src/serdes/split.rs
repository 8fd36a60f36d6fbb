//! Registers the branches of a top-level union as subjects of their own.

use std::collections::{BTreeMap, BTreeSet};

use avro_model::{Graph, Kind, NodeId};

use crate::registry::{Source, Version};
use crate::{Error, ErrorKind, Registry, Result, Schema};

/// Registers each named branch under its full name, and returns the union that refers to them.
///
/// A type that several branches use gets a subject too, since Java refuses to see it defined twice.
pub(super) async fn register_branches(registry: &Registry, schema: &Schema) -> Result<Source> {
    let (graph, root) = (schema.graph(), schema.root());
    if !matches!(graph[root].kind, Kind::Union(_)) {
        return Ok(schema.into());
    }
    let mut users: BTreeMap<NodeId, usize> = BTreeMap::new();
    for branch in graph[root].children() {
        named_below(graph, branch, &BTreeSet::new())
            .into_iter()
            .for_each(|used| *users.entry(used).or_default() += 1);
    }
    let branches = graph[root]
        .children()
        .filter(|&branch| graph[branch].name().is_some())
        .map(|branch| graph.primary(branch));
    let apart: BTreeSet<NodeId> = users
        .into_iter()
        .filter(|&(_, count)| count > 1)
        .map(|(id, _)| id)
        .chain(branches)
        .collect();

    let name = |id: NodeId| graph[id].name().map(ToString::to_string).unwrap_or_default();
    let mut versions: BTreeMap<NodeId, Version> = BTreeMap::new();
    // The source of `id`, once all that it refers to is registered.
    let source = |id: NodeId, versions: &BTreeMap<NodeId, Version>| {
        let used: Vec<NodeId> = named_below(graph, id, &apart)
            .intersection(&apart)
            .copied()
            .filter(|&used| used != id)
            .collect();
        let text = Source::new(graph.text_referring_to(id, used.iter().copied()));
        used.iter().try_fold(text, |source, used| {
            Some(source.reference(name(*used), name(*used), versions.get(used)?.clone()))
        })
    };
    while let Some((id, ready)) = apart
        .iter()
        .filter(|id| !versions.contains_key(id))
        .find_map(|&id| Some((id, source(id, &versions)?)))
    {
        registry.register(name(id), ready.clone()).await?;
        versions.insert(id, registry.look_up(name(id), ready).await?.version);
    }
    source(root, &versions).ok_or_else(|| {
        Error::new(ErrorKind::Schema, "types that refer to each other cannot be separate subjects; use `SchemaChoice::Register`")
    })
}

/// The named types inside `start`, without looking into those that are `apart`.
fn named_below(graph: &Graph, start: NodeId, apart: &BTreeSet<NodeId>) -> BTreeSet<NodeId> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(graph[start].children()));
    while let Some(id) = pending.pop().map(|id| graph.primary(id)) {
        if graph[id].name().is_none() || found.insert(id) && !apart.contains(&id) {
            pending.extend(graph[id].children());
        }
    }
    found
}
