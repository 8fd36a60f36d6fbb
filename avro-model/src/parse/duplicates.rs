//! Several definitions of one name: one type if they differ only in docs, custom properties and
//! aliases, and a conflict otherwise.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use super::Linked;
use crate::{Diagnostic, Field, Graph, Kind, NodeId, Problem};

pub(super) fn merge(linked: &mut Linked) {
    let Linked { graph, diagnostics, .. } = linked;
    let mut copies: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
    // In a text with errors, a definition may differ only because part of it could not be read.
    let broken: HashSet<usize> =
        diagnostics.iter().filter(|d| d.problem.is_error()).map(|d| d.span.source).collect();
    for (id, node) in graph.iter() {
        let (primary, Some(name)) = (graph.primary(id), node.name()) else { continue };
        if primary == id || [id, primary].iter().any(|&id| broken.contains(&graph[id].span.source))
        {
            continue;
        }
        match difference(graph, primary, id) {
            None => copies.entry(primary).or_insert_with(|| vec![primary]).push(id),
            Some(difference) => {
                let message = format!("`{name}` has two different definitions: {difference}");
                let conflict = Diagnostic::new(Problem::Conflict, node.span.clone(), message);
                diagnostics
                    .push(Diagnostic { other: Some(graph[primary].span.clone()), ..conflict });
            }
        }
    }
    for ids in copies.values() {
        gather_aliases(graph, ids);
    }
}

/// Gives the primary definition, which comes first in `ids`, the aliases of them all.
fn gather_aliases(graph: &mut Graph, ids: &[NodeId]) {
    fn distinct<'a, T: Clone + Eq + Hash + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
        let mut seen = HashSet::new();
        items.filter(|&item| seen.insert(item)).cloned().collect()
    }
    let of_type =
        distinct(ids.iter().flat_map(|&id| &graph[id].named).flat_map(|named| &named.aliases));
    let of_field =
        |index: usize| distinct(ids.iter().flat_map(|&id| &graph[id].fields()[index].aliases));
    let of_fields: Vec<_> = (0..graph[ids[0]].fields().len()).map(of_field).collect();

    let primary = &mut graph[ids[0]];
    if let Some(named) = &mut primary.named {
        named.aliases = of_type;
    }
    if let Kind::Record(fields) = &mut primary.kind {
        fields.iter_mut().zip(of_fields).for_each(|(field, aliases)| field.aliases = aliases);
    }
}

fn difference(graph: &Graph, first: NodeId, second: NodeId) -> Option<String> {
    match (&graph[first].kind, &graph[second].kind) {
        (Kind::Record(ours), Kind::Record(theirs)) => {
            let in_field = ours.iter().zip(theirs).find_map(|(a, b)| field_difference(graph, a, b));
            let counts = || format!("one has {} fields and the other {}", ours.len(), theirs.len());
            in_field.or_else(|| (ours.len() != theirs.len()).then(counts))
        }
        (Kind::Enum { symbols: a, default: x }, Kind::Enum { symbols: b, default: y }) => (a != b
            || x != y)
            .then(|| format!("their {} differ", if a == b { "defaults" } else { "symbols" })),
        (Kind::Fixed(a), Kind::Fixed(b))
            if a == b && graph[first].logical == graph[second].logical =>
        {
            None
        }
        _ => Some(format!(
            "one is {} and the other {}",
            graph.describe(first),
            graph.describe(second)
        )),
    }
}

fn field_difference(graph: &Graph, a: &Field, b: &Field) -> Option<String> {
    if a.name != b.name {
        Some(format!("one has field `{}` where the other has `{}`", a.name, b.name))
    } else if !is_same_type(graph, a.ty, b.ty) {
        Some(format!(
            "field `{}` is {} in one and {} in the other",
            a.name,
            graph.describe(a.ty),
            graph.describe(b.ty)
        ))
    } else {
        (a.default != b.default).then(|| format!("the defaults of field `{}` differ", a.name))
    }
}

/// Named types compare by name, since their own definitions are compared separately.
fn is_same_type(graph: &Graph, a: NodeId, b: NodeId) -> bool {
    let (a, b) = (&graph[a], &graph[b]);
    if a.name().is_some() || b.name().is_some() {
        return a.name() == b.name();
    }
    (a.kind.name(), a.logical, a.children().count())
        == (b.kind.name(), b.logical, b.children().count())
        && a.children().zip(b.children()).all(|(a, b)| is_same_type(graph, a, b))
}
