//! Unions on either side. A branch is chosen by type and name, never by shape.

use std::collections::HashMap;

use super::walk::{Edge, Walk};
use super::{Direction, Step, scalar};
use crate::{Graph, Kind, Name, NodeId};

/// The branches of a union of the reader, indexed so that large unions resolve in linear time.
#[derive(Default)]
pub(super) struct Branches<'r> {
    unnamed: Vec<usize>,
    by_name: HashMap<&'r Name, usize>,
    /// `None` where several branches share the unqualified name.
    by_short_name: HashMap<&'r str, Option<usize>>,
}

impl<'r> Branches<'r> {
    fn new(graph: &'r Graph, branches: &[NodeId]) -> Self {
        let mut index = Self::default();
        for (position, &id) in branches.iter().enumerate() {
            let Some(named) = &graph[graph.primary(id)].named else {
                index.unnamed.push(position);
                continue;
            };
            for alias in &named.aliases {
                index.by_name.entry(alias).or_insert(position);
            }
            index.by_name.insert(&named.name, position);
            index
                .by_short_name
                .entry(named.name.short())
                .and_modify(|taken| *taken = None)
                .or_insert(Some(position));
        }
        index
    }
}

fn branches(graph: &Graph, union: NodeId) -> &[NodeId] {
    match &graph[union].kind {
        Kind::Union(branches) => branches,
        _ => &[],
    }
}

impl<D> Walk<'_, '_, D> {
    pub(super) fn writer_union(&mut self, theirs: &[NodeId], r: NodeId) -> Step<D> {
        let is_union = matches!(self.reader.graph()[r].kind, Kind::Union(_));
        let ours = branches(self.reader.graph(), r);
        let mut chosen = theirs.iter().enumerate();
        let is_aligned = is_union
            && theirs.len() == ours.len()
            && chosen.all(|(i, &w)| self.choose(w, r) == Some(i));
        self.mark_different(!is_aligned);
        let step = |&w: &NodeId| match is_union {
            true => self.unshared_child(w, r, Edge::WriterBranch),
            false => self.child(w, r, Edge::WriterBranch),
        };
        Step::Union(theirs.iter().map(step).collect())
    }

    pub(super) fn reader_union(&mut self, w: NodeId, r: NodeId) -> Step<D> {
        let (writer, reader) = (self.writer.graph(), self.reader.graph());
        let union = self.enclosing_union();
        // Between two unions, the outer step has already compared the positions of the branches.
        self.mark_different(union.is_none());
        let ours = branches(reader, r);
        match self.choose(w, r).filter(|&position| !self.has_rival(w, union, ours[position])) {
            Some(position) => {
                Step::Branch(position, self.child(w, ours[position], Edge::ReaderBranch))
            }
            None => {
                let problem = format!(
                    "no branch of the reader's {} takes {}",
                    reader.describe(r),
                    writer.describe(w)
                );
                self.fail((problem, "add such a branch to the reader's union".to_owned()))
            }
        }
    }

    /// Whether `w` matched `target` by its unqualified name alone, although the writer's `union`
    /// has that very type too. Reading one as the other would be a guess.
    fn has_rival(&self, w: NodeId, union: Option<NodeId>, target: NodeId) -> bool {
        let (writer, reader) = (self.writer.graph(), self.reader.graph());
        let (Some(name), Some(target), Some(union)) =
            (writer[w].name(), &reader[reader.primary(target)].named, union)
        else {
            return false;
        };
        let is_branch =
            |rival| branches(writer, union).iter().any(|&branch| writer.primary(branch) == rival);
        *name != target.name
            && !target.aliases.contains(name)
            && writer.find(&target.name).is_some_and(is_branch)
    }

    /// The branch of the reader's union `r` for the writer's type `w`.
    fn choose(&mut self, w: NodeId, r: NodeId) -> Option<usize> {
        let (writer, reader, direction) =
            (self.writer.graph(), self.reader.graph(), self.direction);
        let ours = branches(reader, r);
        let index = self.unions.entry(r).or_insert_with(|| Branches::new(reader, ours));
        let is_same_kind =
            |&position: &usize| reader[ours[position]].kind.name() == writer[w].kind.name();
        if let Some(named) = &writer[writer.primary(w)].named {
            let aliases = named.aliases.iter().filter(|_| direction == Direction::Write);
            let by_name =
                [&named.name].into_iter().chain(aliases).filter_map(|name| index.by_name.get(name));
            return by_name
                .chain(index.by_short_name.get(named.name.short()).into_iter().flatten())
                .copied()
                .find(is_same_kind);
        }
        let exact = index.unnamed.iter().copied().find(is_same_kind);
        let resolves = |&position: &usize| {
            scalar::resolve::<()>(writer, w, reader, ours[position], direction).is_ok()
        };
        match writer[w].kind {
            Kind::Array(_) | Kind::Map(_) => exact,
            _ => exact.into_iter().chain(index.unnamed.iter().copied()).find(resolves).or(exact),
        }
    }
}
