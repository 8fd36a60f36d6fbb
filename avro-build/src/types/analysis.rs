//! What follows from how items hold each other: where `Box` goes, and which traits are right.

use avro_model::{Graph, Kind, Logical};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Item, Shape, Ty};

/// What is true of an item and everything in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Traits {
    pub(crate) copy: bool,
    /// `Eq` and `Hash`.
    pub(crate) eq: bool,
    pub(crate) ord: bool,
    /// Whether it has strings or bytes that a view could borrow.
    pub(crate) borrows: bool,
}

impl Traits {
    pub(super) const ALL: Self = Self { copy: true, eq: true, ord: true, borrows: false };
    const ON_HEAP: Self = Self { copy: false, ..Self::ALL };
    /// Of a type that is not ours.
    const UNKNOWN: Self = Self { copy: false, eq: false, ord: false, borrows: false };

    fn and(self, other: Self) -> Self {
        let borrows = self.borrows || other.borrows;
        Self {
            copy: self.copy && other.copy,
            eq: self.eq && other.eq,
            ord: self.ord && other.ord,
            borrows,
        }
    }

    pub(crate) fn of(ty: &Ty, items: &[Item], graph: &Graph) -> Self {
        let inner = |ty| Self::of(ty, items, graph);
        match ty {
            Ty::Item(index) => items[*index].traits,
            Ty::Option { inner: ty, .. } => inner(ty),
            Ty::Vec(ty) | Ty::Boxed(ty) => inner(ty).and(Self::ON_HEAP),
            Ty::Map(ty) => inner(ty).and(Self { borrows: true, ..Self::ON_HEAP }),
            Ty::Custom { .. } => Self::UNKNOWN,
            Ty::Scalar(id) => match (graph[*id].logical, &graph[*id].kind) {
                (Some(Logical::Decimal { precision: 29.., .. } | Logical::BigDecimal), _) => {
                    Self::ON_HEAP
                }
                (Some(Logical::Duration), _) => Self { ord: false, ..Self::ALL },
                (None, Kind::String | Kind::Bytes) => Self { borrows: true, ..Self::ON_HEAP },
                (None, Kind::Float | Kind::Double) => Self { eq: false, ord: false, ..Self::ALL },
                _ => Self::ALL,
            },
        }
    }
}

/// Starts from every trait and takes away, which is also right for types that hold themselves.
pub(super) fn infer_traits(items: &mut [Item], graph: &Graph) {
    let mut holders = vec![Vec::new(); items.len()];
    for (holder, item) in items.iter().enumerate() {
        for ty in item.members().iter().flat_map(|member| member.ty.layers()) {
            if let Ty::Item(held) = ty {
                holders[*held].push(holder);
            }
        }
    }
    let mut queue: Vec<usize> = (0..items.len()).collect();
    while let Some(index) = queue.pop() {
        let item = &items[index];
        // A derived `Ord` would contradict a field's `order`.
        let ord = graph[item.node]
            .fields()
            .iter()
            .all(|field| field.attributes.text("order").is_none_or(|order| order == "ascending"));
        let own = if item.is_extern() { Traits::UNKNOWN } else { Traits { ord, ..Traits::ALL } };
        let traits = item
            .members()
            .iter()
            .fold(own, |traits, member| traits.and(Traits::of(&member.ty, items, graph)));
        if std::mem::replace(&mut items[index].traits, traits) != traits {
            queue.extend(&holders[index]);
        }
    }
}

/// Boxes a record wherever it could otherwise contain itself. Optional places go first, since a
/// cycle that has values at all passes through one.
pub(super) fn box_cycles(items: &mut [Item]) {
    for optional_only in [true, false] {
        let cycle_of = cycles(items);
        let is_record: Vec<bool> =
            items.iter().map(|item| matches!(item.shape, Shape::Record(_))).collect();
        for (holder, item) in items.iter_mut().enumerate() {
            let (Shape::Record(members) | Shape::Union(members)) = &mut item.shape else {
                continue;
            };
            for member in members {
                let (is_optional, slot) = match &mut member.ty {
                    Ty::Option { inner, .. } => (true, &mut **inner),
                    ty => (!is_record[holder], ty),
                };
                if let Ty::Item(held) = *slot
                    && (is_optional || !optional_only)
                    && is_record[held]
                    && cycle_of[held] == cycle_of[holder]
                {
                    *slot = Ty::Boxed(Box::new(Ty::Item(held)));
                }
            }
        }
    }
}

/// For each item, a number that it shares with the items that it holds inline and that hold it.
fn cycles(items: &[Item]) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    items.iter().for_each(|_| _ = graph.add_node(()));
    for (holder, item) in items.iter().enumerate() {
        for member in item.members() {
            if let Some(Ty::Item(held)) =
                member.ty.layers().find(|ty| !matches!(ty, Ty::Option { .. }))
            {
                graph.add_edge(NodeIndex::new(holder), NodeIndex::new(*held), ());
            }
        }
    }
    let mut cycle_of = vec![0; items.len()];
    for (number, component) in kosaraju_scc(&graph).iter().enumerate() {
        component.iter().for_each(|item| cycle_of[item.index()] = number);
    }
    cycle_of
}
