//! What the parser has to say about a schema text, and where.

use std::ops::Range;

/// A place in one of the texts given to a [`Parser`](crate::Parser).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The text, counted in the order in which the parser received them.
    pub source: usize,
    /// Byte offsets into that text.
    pub range: Range<usize>,
}

impl Span {
    /// The line and column, both from 1, at which this span starts in `text`.
    pub fn line_and_column(&self, text: &str) -> (usize, usize) {
        let before = &text[..text.floor_char_boundary(self.range.start)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

/// The kind of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    /// The text is not JSON, or not a schema.
    Malformed,
    /// No text defines a type of this name.
    UnknownType(String),
    /// Two definitions of one name differ.
    Conflict,
    /// A default does not fit its type, and counts as no default.
    InvalidDefault,
    /// A `logicalType` stands on a field, where it has no effect.
    MisplacedLogicalType,
    /// A logical type does not fit the type it annotates, and is ignored.
    InvalidLogicalType,
    /// An object repeats a key. The last one counts.
    RepeatedKey,
    /// A name is outside the specification's pattern.
    IllegalName,
    /// An attribute or a logical type is nearly one of Avro's, and has no effect.
    Misspelt,
}

impl Problem {
    /// Whether the schema is unusable. The other problems are warnings.
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Malformed | Self::UnknownType(_) | Self::Conflict)
    }
}

/// An error in a schema, or a warning about one.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The kind of problem.
    pub problem: Problem,
    /// What is wrong.
    pub message: String,
    /// Where it is wrong.
    pub span: Span,
    /// For a [`Problem::Conflict`], the other definition.
    pub other: Option<Span>,
}

impl Diagnostic {
    /// A diagnostic about one place.
    pub fn new(problem: Problem, span: Span, message: impl Into<String>) -> Self {
        Self { problem, message: message.into(), span, other: None }
    }
}
