//! Visits each pair of a writer's type and a reader's type once, from a queue, so that neither
//! recursion nor a schema that explodes when expanded costs more than its size.

use std::collections::HashMap;

use super::union::Branches;
use super::{Direction, Finding, Mismatch, Origin, Plan, Severity, Step, StepId, Symbol, scalar};
use crate::{Kind, Named, NodeId, Reason, Schema};

/// Bounds the steps, fields and symbols of a plan. Real schemas pair each type with about one
/// other; only many same-named types on both sides can approach their product.
const WORK_PER_NODE: usize = 64;

/// The most segments in the path of a finding.
const MAX_PATH: usize = 32;

/// How a pair was first reached from the pair that holds it.
#[derive(Clone, Copy)]
pub(super) enum Edge<'r> {
    Field(&'r str),
    Items,
    Values,
    WriterBranch,
    ReaderBranch,
}

struct Pair<'r> {
    writer: NodeId,
    reader: NodeId,
    /// Every pair that holds this one.
    parents: Vec<(StepId, Edge<'r>)>,
    /// Whether the bytes differ in layout here or anywhere below.
    differs: bool,
}

pub(super) struct Walk<'w, 'r, D> {
    pub(super) writer: &'w Schema,
    pub(super) reader: &'r Schema,
    pub(super) direction: Direction,
    pub(super) keep: fn(&'r [u8]) -> D,
    pub(super) unions: HashMap<NodeId, Branches<'r>>,
    pairs: Vec<Pair<'r>>,
    known: HashMap<(NodeId, NodeId), StepId>,
    /// The steps of the pairs visited so far; the next pair is being visited.
    steps: Vec<Step<D>>,
    findings: Vec<(StepId, Finding)>,
}

pub(super) fn resolve<'r, D>(
    writer: &Schema,
    reader: &'r Schema,
    direction: Direction,
    keep: fn(&'r [u8]) -> D,
) -> Plan<D> {
    let root =
        Pair { writer: writer.root(), reader: reader.root(), parents: Vec::new(), differs: false };
    let known = HashMap::from([((root.writer, root.reader), StepId(0))]);
    let (unions, steps, findings) = Default::default();
    let mut walk =
        Walk { writer, reader, direction, keep, unions, pairs: vec![root], known, steps, findings };

    let size =
        |schema: &Schema| schema.graph().iter().map(|(_, node)| breadth(&node.kind)).sum::<usize>();
    let mut work = (1 << 16) + WORK_PER_NODE * (size(writer) + size(reader));
    while let Some(&Pair { writer: w, reader: r, .. }) = walk.pairs.get(walk.steps.len()) {
        let of_reader = match &reader.graph()[r].kind {
            Kind::Union(_) => 0,
            kind => breadth(kind),
        };
        let Some(left) = work.checked_sub(breadth(&writer.graph()[w].kind) + of_reader) else {
            return too_many_pairs();
        };
        work = left;
        let step = walk.visit(w, r);
        walk.steps.push(step);
    }
    walk.finish()
}

fn breadth(kind: &Kind) -> usize {
    1 + match kind {
        Kind::Record(fields) => fields.len(),
        Kind::Union(branches) => branches.len(),
        Kind::Enum { symbols, .. } => symbols.len(),
        _ => 0,
    }
}

fn too_many_pairs<D>() -> Plan<D> {
    let problem = "the two schemas pair up their types in too many ways".to_owned();
    let steps = vec![Step::Fail(problem.as_str().into())];
    let remedy = "give distinct types distinct unqualified names".to_owned();
    let reason = Reason { path: "(top level)".to_owned(), problem, remedy, version: None };
    Plan { steps, findings: vec![Finding { severity: Severity::Fatal, reason }] }
}

impl<'r, D> Walk<'_, 'r, D> {
    fn current(&self) -> StepId {
        StepId(self.steps.len())
    }

    /// The step of a pair inside the current one.
    pub(super) fn child(&mut self, writer: NodeId, reader: NodeId, edge: Edge<'r>) -> StepId {
        let (writer, reader) =
            (self.writer.graph().primary(writer), self.reader.graph().primary(reader));
        let id = *self.known.entry((writer, reader)).or_insert(StepId(self.pairs.len()));
        if id.0 == self.pairs.len() {
            self.pairs.push(Pair { writer, reader, parents: Vec::new(), differs: false });
        }
        self.link(id, edge)
    }

    /// The step of a pair that depends on where it stands, and so is not shared.
    pub(super) fn unshared_child(
        &mut self,
        writer: NodeId,
        reader: NodeId,
        edge: Edge<'r>,
    ) -> StepId {
        self.pairs.push(Pair { writer, reader, parents: Vec::new(), differs: false });
        self.link(StepId(self.pairs.len() - 1), edge)
    }

    fn link(&mut self, id: StepId, edge: Edge<'r>) -> StepId {
        let parent = self.current();
        self.pairs[id.0].parents.push((parent, edge));
        id
    }

    /// The writer's union that the current pair is a branch of.
    pub(super) fn enclosing_union(&self) -> Option<NodeId> {
        match self.pairs[self.current().0].parents.first()? {
            (parent, Edge::WriterBranch) => Some(self.pairs[parent.0].writer),
            _ => None,
        }
    }

    pub(super) fn mark_different(&mut self, differs: bool) {
        let id = self.current();
        self.pairs[id.0].differs |= differs;
    }

    pub(super) fn report(
        &mut self,
        severity: Severity,
        field: Option<&str>,
        (problem, remedy): Mismatch,
    ) {
        let reason = Reason { path: self.path(field), problem, remedy, version: None };
        self.findings.push((self.current(), Finding { severity, reason }));
    }

    pub(super) fn fail(&mut self, mismatch: Mismatch) -> Step<D> {
        let step = Step::Fail(mismatch.0.as_str().into());
        self.report(Severity::Incompatible, None, mismatch);
        self.mark_different(true);
        step
    }

    fn path(&self, field: Option<&str>) -> String {
        let mut segments: Vec<String> = field.iter().map(|name| format!(".{name}")).collect();
        let mut id = self.current();
        while id.0 > 0 && segments.len() < MAX_PATH {
            let Pair { reader, parents, .. } = &self.pairs[id.0];
            let (parent, edge) = parents[0];
            segments.push(match (edge, self.reader.graph()[*reader].name()) {
                (Edge::Field(name), _) => format!(".{name}"),
                (Edge::Items, _) => "[]".to_owned(),
                (Edge::Values, _) => "{}".to_owned(),
                (Edge::ReaderBranch, Some(name)) => format!("<{}>", name.short()),
                _ => String::new(),
            });
            id = parent;
        }
        let root = &self.reader.graph()[self.reader.root()];
        let start = if id.0 > 0 {
            "…"
        } else {
            root.name().map_or(root.kind.name(), |name| name.short())
        };
        segments.push(start.to_owned());
        segments.into_iter().rev().collect()
    }

    fn visit(&mut self, w: NodeId, r: NodeId) -> Step<D> {
        let (writer, reader) = (self.writer.graph(), self.reader.graph());
        if let (Some(theirs), Some(ours)) = (&writer[w].named, &reader[r].named)
            && writer[w].kind.name() == reader[r].kind.name()
            && !self.names_match(theirs, ours)
        {
            let problem = format!(
                "the writer's type is named `{}` and the reader's `{}`",
                theirs.name, ours.name
            );
            return self
                .fail((problem, format!("add the alias `{}` to the reader's type", theirs.name)));
        }
        match (&writer[w].kind, &reader[r].kind) {
            (Kind::Union(branches), _) => self.writer_union(branches, r),
            (_, Kind::Union(_)) => self.reader_union(w, r),
            (Kind::Array(theirs), Kind::Array(ours)) => {
                Step::Array(self.child(*theirs, *ours, Edge::Items))
            }
            (Kind::Map(theirs), Kind::Map(ours)) => {
                Step::Map(self.child(*theirs, *ours, Edge::Values))
            }
            (Kind::Record(_), Kind::Record(_)) => self.record(w, r),
            (Kind::Enum { symbols: theirs, .. }, Kind::Enum { symbols: ours, default }) => {
                self.enumeration(theirs, ours, *default)
            }
            _ => match scalar::resolve(writer, w, reader, r, self.direction) {
                Ok((step, caveat)) => {
                    self.mark_different(!matches!(step, Step::Same(_)));
                    caveat
                        .into_iter()
                        .for_each(|caveat| self.report(Severity::Incompatible, None, caveat));
                    step
                }
                Err(mismatch) => self.fail(mismatch),
            },
        }
    }

    fn names_match(&self, writer: &Named, reader: &Named) -> bool {
        writer.name.short() == reader.name.short()
            || reader.aliases.contains(&writer.name)
            || self.direction == Direction::Write && writer.aliases.contains(&reader.name)
    }

    fn enumeration(
        &mut self,
        theirs: &[String],
        ours: &[String],
        default: Option<usize>,
    ) -> Step<D> {
        self.mark_different(theirs != ours);
        let positions: HashMap<&String, usize> = ours.iter().zip(0..).collect();
        let mut symbols = Vec::with_capacity(theirs.len());
        for symbol in theirs {
            symbols.push(match (positions.get(symbol), default) {
                (Some(&position), _) => Symbol::Known(position),
                (None, Some(default)) => Symbol::Fallback(default, symbol.as_str().into()),
                (None, None) => {
                    let problem = format!("the reader's enum has no symbol `{symbol}`");
                    let remedy = "add the symbol, or give the reader's enum a `default`".to_owned();
                    self.report(Severity::Incompatible, None, (problem, remedy));
                    Symbol::Unknown(symbol.as_str().into())
                }
            });
        }
        Step::Enum(symbols.into())
    }

    fn finish(mut self) -> Plan<D> {
        self.spread_differences();
        let unavoidable = self.unavoidable();
        let Self { mut steps, pairs, findings, .. } = self;
        let grade = |(id, found): (StepId, Finding)| {
            let stops_all = unavoidable[id.0] && matches!(steps[id.0], Step::Fail(_));
            let severity = if stops_all && found.severity != Severity::Drop {
                Severity::Fatal
            } else {
                found.severity
            };
            Finding { severity, ..found }
        };
        let findings = findings.into_iter().map(grade).collect();
        for (step, pair) in steps.iter_mut().zip(&pairs) {
            match step {
                // The union around it has taken the index, so the branch must still be named.
                Step::Branch(..) => {}
                _ if !pair.differs => *step = Step::Same(pair.writer),
                Step::Record(record) => record.note_same(|id| !pairs[id.0].differs),
                _ => {}
            }
        }
        Plan { steps, findings }
    }

    /// Whatever holds a pair that differs, differs. What remains, cycles included, is the same.
    fn spread_differences(&mut self) {
        let mut queue: Vec<usize> =
            (0..self.pairs.len()).filter(|&id| self.pairs[id].differs).collect();
        while let Some(id) = queue.pop() {
            for (parent, _) in std::mem::take(&mut self.pairs[id].parents) {
                if !std::mem::replace(&mut self.pairs[parent.0].differs, true) {
                    queue.push(parent.0);
                }
            }
        }
    }

    /// The steps that every datum goes through: those outside collections and the writer's unions.
    fn unavoidable(&self) -> Vec<bool> {
        let mut reached = vec![false; self.steps.len()];
        let mut queue = vec![StepId(0)];
        while let Some(id) = queue.pop() {
            match &self.steps[id.0] {
                _ if std::mem::replace(&mut reached[id.0], true) => {}
                Step::Branch(_, step) => queue.push(*step),
                Step::Record(record) => {
                    queue.extend(record.fields.iter().filter_map(|field| match field.origin {
                        Origin::Next(step) | Origin::Marked(step) => Some(step),
                        Origin::Default(_) => None,
                    }))
                }
                _ => {}
            }
        }
        reached
    }
}
