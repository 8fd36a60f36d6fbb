//! Schema resolution: how data of a writer's schema becomes data of a reader's.
//!
//! One walk decides it. Decoders follow its [`Step`]s, and compatibility checks report its findings.

mod record;
mod scalar;
mod union;
mod walk;

use std::ops::Index;

use crate::{Field, Incompatible, Logical, NodeId, Reason, Schema};

/// The index of a [`Step`] in its [`Plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepId(usize);

/// Which side is the program's own schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The reader's: the specification's rules.
    Read,
    /// The writer's, and the result is written out. The writer's aliases count too, since the
    /// other schema is often an earlier version that cannot know the new names.
    Write,
}

/// How to get a value of the reader's type from a value of the writer's.
///
/// `D` is whatever the user of the plan keeps of a default.
#[derive(Debug)]
// A plain tag is quicker to match than one kept in a niche.
#[repr(u8)]
pub enum Step<D> {
    /// The bytes of this type of the writer are already laid out as the reader expects.
    Same(NodeId),
    /// A number becomes floating point.
    Promote(Number, Number),
    /// A time changes unit.
    Rescale(Rescale),
    /// A decimal changes scale, or its digits must be counted.
    Decimal(DecimalStep),
    /// The same bytes, if they are valid text (`None`) or valid for this logical type.
    Verify(Option<Logical>),
    /// What each of the writer's symbols becomes.
    Enum(Box<[Symbol]>),
    /// The step of each item.
    Array(StepId),
    /// The step of each value.
    Map(StepId),
    /// Where each of the reader's fields comes from.
    Record(RecordStep<D>),
    /// The writer has a union: the step of each of its branches.
    Union(Box<[StepId]>),
    /// The reader has a union: the branch that takes the value, and its step.
    Branch(usize, StepId),
    /// A value here cannot be read, for this reason.
    Fail(Box<str>),
}

/// A numeric type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are the specification's types")]
pub enum Number {
    Int,
    Long,
    Float,
    Double,
}

/// An exact change of time unit.
#[derive(Clone, Copy, Debug)]
pub struct Rescale {
    /// What to multiply by.
    pub multiplier: i64,
    /// What to divide by, without a remainder.
    pub divisor: i64,
    /// Whether the reader's type is an int.
    pub to_int: bool,
}

/// An exact change of a decimal's scale and precision.
#[derive(Clone, Copy, Debug)]
pub struct DecimalStep {
    /// The power of ten that the unscaled value is multiplied by.
    pub shift: i32,
    /// The reader's precision.
    pub precision: u32,
    /// The size on both sides, if the decimal is a fixed.
    pub size: Option<usize>,
}

/// What a symbol of the writer becomes.
#[derive(Debug)]
pub enum Symbol {
    /// The reader's symbol of the same name.
    Known(usize),
    /// The reader's default stands in for the symbol of this name.
    Fallback(usize, Box<str>),
    /// The reader has no symbol of this name, and no default.
    Unknown(Box<str>),
}

/// Fills the reader's fields in the reader's order.
///
/// A field that the writer puts earlier is passed over, with its place marked, and read when its
/// turn comes. So one straight run of generated code serves every evolution.
#[derive(Debug)]
pub struct RecordStep<D> {
    /// One for each field of the reader.
    pub fields: Box<[FieldStep<D>]>,
    /// The position of the first field that is changed: not next in the data, or not in the reader's
    /// own layout. Past the last field if there is none.
    pub first_change: usize,
    /// Whether any field is [`Origin::Marked`].
    pub has_marks: bool,
    /// The writer's fields that follow the last one read.
    pub trailing: Box<[Pass]>,
}

/// How to get one field of the reader.
#[derive(Debug)]
pub struct FieldStep<D> {
    /// Its name.
    pub name: Box<str>,
    /// Whether its value is in the reader's own layout.
    pub is_same: bool,
    /// Whether the reader can stay where it is: the value is a default, or starts where the last
    /// one that was read from the data ends.
    pub follows_on: bool,
    /// As [`RecordStep::first_change`], among the fields after this one.
    pub next_change: usize,
    /// The writer's fields to pass over first.
    pub before: Box<[Pass]>,
    /// Where the value is then.
    pub origin: Origin<D>,
}

/// Where the value of a reader's field is.
#[derive(Debug)]
pub enum Origin<D> {
    /// Next in the data.
    Next(StepId),
    /// At the place marked for this field.
    Marked(StepId),
    /// In the reader's schema.
    Default(D),
}

/// A field of the writer to pass over.
#[derive(Debug)]
pub struct Pass {
    /// Its name.
    pub name: Box<str>,
    /// Its type, in the writer's graph.
    pub ty: NodeId,
    /// The reader's field that will come back for it, if any.
    pub mark: Option<usize>,
}

/// The steps from a writer's schema to a reader's.
#[derive(Debug)]
pub struct Plan<D> {
    steps: Vec<Step<D>>,
    findings: Vec<Finding>,
}

#[derive(Debug)]
struct Finding {
    severity: Severity,
    reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Severity {
    /// Compatible, but a field of the writer is dropped.
    Drop,
    /// Some data cannot be read, or other libraries misread it.
    Incompatible,
    /// No datum at all can be read.
    Fatal,
}

impl<D> Plan<D> {
    /// The step of a whole datum.
    pub const ROOT: StepId = StepId(0);

    /// Resolves `writer` against `reader`. `keep` receives each default that is needed, encoded.
    pub fn new<'r>(
        writer: &Schema,
        reader: &'r Schema,
        direction: Direction,
        keep: fn(&'r [u8]) -> D,
    ) -> Self {
        walk::resolve(writer, reader, direction, keep)
    }

    /// Fails if no datum of the writer can be read.
    pub fn check_usable(&self) -> Result<(), Incompatible> {
        Incompatible::check(self.reasons(|severity| severity == Severity::Fatal))
    }

    /// Fails if the reader lacks a field of the writer.
    pub fn check_complete(&self) -> Result<(), Incompatible> {
        Incompatible::check(self.reasons(|severity| severity == Severity::Drop))
    }

    pub(crate) fn incompatibilities(&self) -> Vec<Reason> {
        self.reasons(|severity| severity != Severity::Drop)
    }

    fn reasons(&self, wanted: impl Fn(Severity) -> bool) -> Vec<Reason> {
        self.findings
            .iter()
            .filter(|found| wanted(found.severity))
            .map(|found| found.reason.clone())
            .collect()
    }
}

impl<D> Index<StepId> for Plan<D> {
    type Output = Step<D>;

    #[inline]
    fn index(&self, id: StepId) -> &Step<D> {
        &self.steps[id.0]
    }
}

/// A problem and what would mend it.
type Mismatch = (String, String);

/// The fields of a record, with the aliases gathered from all its definitions.
fn fields_of(schema: &Schema, id: NodeId) -> &[Field] {
    schema.graph()[schema.graph().primary(id)].fields()
}
