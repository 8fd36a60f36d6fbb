//! A complete schema: a graph and the type in it that data is written as.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::plan::{Direction, Plan};
use crate::{Graph, Incompatible, Json, Linked, NodeId, Parser, Style};

/// The size of the largest schema text that [`Schema::parse`] takes: 64 MiB.
pub const MAX_SCHEMA_BYTES: usize = 64 << 20;

/// An Avro schema. Cloning one is cheap.
#[derive(Clone)]
pub struct Schema(Arc<Inner>);

struct Inner {
    graph: Arc<Graph>,
    root: NodeId,
    source: Option<Box<str>>,
    json: OnceLock<String>,
    fingerprint: OnceLock<u64>,
}

impl Schema {
    /// Parses a schema as leniently as registries store them: comments, invalid defaults and
    /// illegal names are accepted.
    pub fn parse(text: &str) -> Result<Self, SchemaError> {
        Self::parse_with(text, &[], MAX_SCHEMA_BYTES)
    }

    /// Parses a schema that uses types defined in `references`, all within `max_bytes` of text.
    pub fn parse_with(
        text: &str,
        references: &[&str],
        max_bytes: usize,
    ) -> Result<Self, SchemaError> {
        let texts: Vec<&str> =
            [text].iter().chain(references).map(|t| t.trim_start_matches('\u{feff}')).collect();
        let size: usize = texts.iter().map(|text| text.len()).sum();
        if size > max_bytes {
            return Err(SchemaError(format!(
                "the schema has {size} bytes, over the limit of {max_bytes}; raise it with \
                 `Schema::parse_with`, or `RegistryBuilder::max_reply_bytes` for a registry's schemas"
            )));
        }
        let mut parser = Parser::new();
        texts.iter().for_each(|text| parser.add(text));
        let linked = parser.link();
        let root = SchemaError::check(&linked, &texts)?;
        let source = linked.sources[0].is_self_contained.then_some(texts[0]);
        Ok(Self::from_graph(linked.graph.into(), root, source))
    }

    /// The type `root` of `graph`. `source` is its self-contained text, if it was read from one.
    #[doc(hidden)]
    pub fn from_graph(graph: Arc<Graph>, root: NodeId, source: Option<&str>) -> Self {
        let source = source.map(Box::from);
        Self(Arc::new(Inner {
            graph,
            root,
            source,
            json: OnceLock::new(),
            fingerprint: OnceLock::new(),
        }))
    }

    /// The schema as strict, compact, self-contained JSON with every attribute of its source.
    pub fn json(&self) -> &str {
        self.0.json.get_or_init(|| match self.0.source.as_deref().map(Json::parse) {
            Some(Ok(source)) => source.to_string(),
            _ => self.graph().text(self.root(), Style::Full),
        })
    }

    /// The Parsing Canonical Form.
    pub fn canonical_form(&self) -> String {
        self.graph().text(self.root(), Style::Canonical)
    }

    /// The CRC-64-AVRO of the canonical form. It ignores logical types, defaults and aliases, so
    /// equal fingerprints do not make two schemas the same.
    pub fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| self.graph().fingerprints(self.root()).avro)
    }

    /// The full name, if the schema is a record, an enum or a fixed type.
    pub fn full_name(&self) -> Option<String> {
        self.graph()[self.root()].name().map(ToString::to_string)
    }

    /// Checks that this schema can read everything that `writer` can produce, with any Avro
    /// library. The error lists every reason why not.
    pub fn can_read(&self, writer: &Self) -> Result<(), Incompatible> {
        Incompatible::check(Plan::new(writer, self, Direction::Read, |_| ()).incompatibilities())
    }

    /// The schema of one of this schema's types.
    #[doc(hidden)]
    #[must_use]
    pub fn rooted_at(&self, root: NodeId) -> Self {
        Self::from_graph(self.0.graph.clone(), root, None)
    }

    /// The types of the schema.
    #[doc(hidden)]
    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    /// The top-level type.
    #[doc(hidden)]
    #[inline]
    pub fn root(&self) -> NodeId {
        self.0.root
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Schema({self})")
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.json())
    }
}

impl std::str::FromStr for Schema {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self, SchemaError> {
        Self::parse(text)
    }
}

/// Why a text is not a schema: each cause with its line and column.
#[derive(Clone, PartialEq, Eq)]
pub struct SchemaError(String);

impl SchemaError {
    /// The root of the first of `texts`, or the errors that the parser found in them.
    fn check(linked: &Linked, texts: &[&str]) -> Result<NodeId, Self> {
        const SHOWN: usize = 10;
        let errors =
            || linked.diagnostics.iter().filter(|diagnostic| diagnostic.problem.is_error());
        let mut causes: Vec<String> = Vec::new();
        for error in errors().take(SHOWN) {
            let source = error.span.source;
            let (line, column) = error.span.line_and_column(texts[source]);
            let of = if source == 0 { String::new() } else { format!(" of reference {source}") };
            causes.push(format!("{} at line {line}, column {column}{of}", error.message));
        }
        causes.extend(
            errors().count().checked_sub(SHOWN + 1).map(|more| format!("and {} more", more + 1)),
        );
        let root = linked.sources[0].root.filter(|_| causes.is_empty());
        root.ok_or_else(|| Self(format!("invalid schema: {}", causes.join("; "))))
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SchemaError {}
