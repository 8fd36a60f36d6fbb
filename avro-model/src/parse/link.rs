//! Points each reference at its definition, then checks the unions.

use std::collections::{HashMap, HashSet};

use super::{Linked, Reference};
use crate::{Diagnostic, Kind, Name, NodeId, Problem};

pub(super) fn link(linked: &mut Linked, references: &[Reference]) {
    let local = index_definitions(linked);
    let mut targets: Vec<NodeId> = linked.graph.iter().map(|(id, _)| id).collect();
    let mut unknown = HashSet::new();
    for reference in references {
        let source = reference.span.source;
        // A text's own definition comes first, so that it reads the same alone and among others.
        let find = |name: &Name| {
            local.get(&(source, name.clone())).copied().or_else(|| linked.graph.find(name))
        };
        let in_null_namespace =
            || find(&Name::from(reference.name.short())).filter(|_| reference.is_bare);
        if let Some(target) = find(&reference.name).or_else(in_null_namespace) {
            targets[reference.placeholder.0] = target;
            let is_defined_above =
                linked.graph[target].span.source == source && target < reference.placeholder;
            linked.sources[source].is_self_contained &= is_defined_above;
        } else {
            unknown.insert(reference.placeholder);
            let name = reference.name.to_string();
            let written = if reference.is_bare { reference.name.short() } else { &name };
            let message = format!("unknown type `{written}`");
            linked.diagnostics.push(Diagnostic::new(
                Problem::UnknownType(name),
                reference.span.clone(),
                message,
            ));
        }
    }
    check_unions(linked, &targets, &unknown);

    let redirect = |id: &mut NodeId| *id = targets[id.0];
    linked.sources.iter_mut().filter_map(|source| source.root.as_mut()).for_each(redirect);
    for node in &mut linked.graph.nodes {
        match &mut node.kind {
            Kind::Array(items) | Kind::Map(items) => redirect(items),
            Kind::Union(branches) => branches.iter_mut().for_each(redirect),
            Kind::Record(fields) => fields.iter_mut().for_each(|field| redirect(&mut field.ty)),
            _ => {}
        }
    }
}

/// Chooses each name's primary definition, and returns the first definition in each text.
fn index_definitions(linked: &mut Linked) -> HashMap<(usize, Name), NodeId> {
    let Linked { graph, sources, .. } = linked;
    // A type at the top of a text is that text's subject, so it outranks copies nested elsewhere.
    for root in sources.iter().filter_map(|source| source.root) {
        if let Some(name) = graph[root].name().cloned() {
            graph.names.entry(name).or_insert(root);
        }
    }
    let mut local = HashMap::new();
    for (index, node) in graph.nodes.iter_mut().enumerate() {
        let Some(named) = &mut node.named else { continue };
        let (id, source) = (NodeId(index), node.span.source);
        named.primary = *graph.names.entry(named.name.clone()).or_insert(id);
        sources[source].is_self_contained &=
            *local.entry((source, named.name.clone())).or_insert(id) == id;
    }
    local
}

/// Runs while references are still placeholders, which know where they were written.
fn check_unions(linked: &mut Linked, targets: &[NodeId], unknown: &HashSet<NodeId>) {
    let Linked { graph, sources, diagnostics } = linked;
    for (id, node) in graph.iter() {
        let Kind::Union(branches) = &node.kind else { continue };
        let source = &mut sources[node.span.source];
        let is_list = source.is_list && source.root == Some(id);
        let mut seen = HashSet::with_capacity(branches.len());
        for &written in branches.iter().filter(|branch| !unknown.contains(branch)) {
            let branch = &graph[targets[written.0]];
            let message = match branch.name() {
                _ if matches!(branch.kind, Kind::Union(_)) => {
                    "a union cannot directly hold a union".to_owned()
                }
                name if seen.insert((name, name.is_none().then(|| branch.kind.name()))) => continue,
                Some(name) => format!("this union already has a branch `{name}`"),
                None => format!("this union already has a branch of type {}", branch.kind.name()),
            };
            if is_list {
                source.root = None;
            } else {
                diagnostics.push(Diagnostic::new(
                    Problem::Malformed,
                    graph[written].span.clone(),
                    message,
                ));
            }
        }
    }
}
