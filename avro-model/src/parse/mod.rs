//! From schema texts to a graph: each text is read alone, then all are linked.

mod duplicates;
mod link;
mod read;

use crate::{Diagnostic, Graph, Name, NodeId, Span};

/// Reads any number of schema texts that refer to each other's types, in any order.
#[derive(Debug, Default)]
pub struct Parser {
    linked: Linked,
    references: Vec<Reference>,
    text_bytes: usize,
}

/// A name used as a type. A placeholder node stands for it until all texts are known.
#[derive(Debug)]
struct Reference {
    placeholder: NodeId,
    name: Name,
    /// Written without a dot, so it may also mean a type of the null namespace.
    is_bare: bool,
    span: Span,
}

/// What a [`Parser`] made of its texts.
#[derive(Debug, Default)]
pub struct Linked {
    /// Every type. Meaningful only if no diagnostic is an error.
    pub graph: Graph,
    /// One entry for each text, in order.
    pub sources: Vec<Source>,
    /// Errors and warnings, ordered by place.
    pub diagnostics: Vec<Diagnostic>,
}

/// What one text holds.
#[derive(Debug)]
pub struct Source {
    /// Its top-level type. A protocol has none, nor has a broken text or a list that is no union.
    pub root: Option<NodeId>,
    /// Whether it defines each name before it uses it, and only once, as every Avro library needs.
    pub is_self_contained: bool,
    is_list: bool,
}

impl Parser {
    /// A parser with no texts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a schema.
    pub fn add(&mut self, text: &str) {
        read::source(self, text, false);
    }

    /// Adds the content of a file: a schema, a list of schemas or a protocol.
    pub fn add_file(&mut self, text: &str) {
        read::source(self, text, true);
    }

    /// Resolves names across all texts, merges repeated definitions and evaluates defaults.
    pub fn link(self) -> Linked {
        let Self { mut linked, references, text_bytes } = self;
        link::link(&mut linked, &references);
        crate::defaults::evaluate(&mut linked, text_bytes);
        duplicates::merge(&mut linked);
        linked.diagnostics.sort_by_key(|d| (d.span.source, d.span.range.start));
        linked
    }
}
