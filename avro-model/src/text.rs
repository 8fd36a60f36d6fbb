//! Writes a type as JSON. The walk keeps its own stack, since references can chain without bound.

use std::collections::HashSet;

use crate::json::quote;
use crate::{Attributes, Field, Graph, Json, Kind, Logical, Name, Named, Node, NodeId};

/// Which form of a schema to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Self-contained, with every attribute: what goes to a registry.
    Full,
    /// As `Full`, with attributes in sorted order: equal for schemas that a registry holds as one.
    Normalized,
    /// As `Normalized`, without `doc` and `avro.java.string`, which do not affect data.
    Essential,
    /// The specification's Parsing Canonical Form.
    Canonical,
    /// One definition, with the aliases of all its copies. It refers to other named types by name,
    /// except those with a logical type, which have no Rust type to carry their definition.
    Shallow,
}

/// Where the text goes.
pub(crate) trait Sink {
    fn text(&mut self, text: &str);

    /// Called at each logical type, which the canonical form leaves out.
    fn logical(&mut self, _logical: Logical) {}
}

impl Sink for String {
    fn text(&mut self, text: &str) {
        self.push_str(text);
    }
}

impl Graph {
    /// The JSON text of the type `root`.
    pub fn text(&self, root: NodeId, style: Style) -> String {
        let mut out = String::new();
        self.write(root, style, HashSet::new(), &mut out);
        out
    }

    /// The full text of `root`, in which the `external` types are only referred to by name.
    pub fn text_referring_to(
        &self,
        root: NodeId,
        external: impl IntoIterator<Item = NodeId>,
    ) -> String {
        let mut out = String::new();
        self.write(
            root,
            Style::Full,
            external.into_iter().map(|id| self.primary(id)).collect(),
            &mut out,
        );
        out
    }

    pub(crate) fn write(
        &self,
        root: NodeId,
        style: Style,
        defined: HashSet<NodeId>,
        out: &mut impl Sink,
    ) {
        let tasks = vec![Task::Type(root, "")];
        let mut writer = Writer { graph: self, root, style, out, tasks, defined };
        while let Some(task) = writer.tasks.pop() {
            match task {
                Task::Text(text) => writer.out.text(text),
                Task::Type(id, namespace) => writer.any_type(id, namespace),
                Task::Field(field, namespace) => writer.field(field, namespace),
                Task::EndType(node) => writer.end_type(node),
                Task::EndField(field) => {
                    writer.end(&field.attributes, field.aliases.iter().cloned())
                }
            }
        }
    }
}

/// What is left to write. A string beside a type is the enclosing namespace.
enum Task<'g> {
    Text(&'static str),
    Type(NodeId, &'g str),
    Field(&'g Field, &'g str),
    EndType(&'g Node),
    EndField(&'g Field),
}

struct Writer<'g, 'o, S> {
    graph: &'g Graph,
    root: NodeId,
    style: Style,
    out: &'o mut S,
    tasks: Vec<Task<'g>>,
    defined: HashSet<NodeId>,
}

impl<'g, S: Sink> Writer<'g, '_, S> {
    fn put<const N: usize>(&mut self, parts: [&str; N]) {
        for part in parts {
            self.out.text(part);
        }
    }

    /// Java's canonical form does not escape names, and fingerprints must agree with it.
    fn string(&mut self, text: &str) {
        if self.style == Style::Canonical {
            self.put(["\"", text, "\""])
        } else {
            self.put([&quote(text)])
        }
    }

    fn queue_list(&mut self, items: impl DoubleEndedIterator<Item = Task<'g>> + ExactSizeIterator) {
        self.tasks.push(Task::Text("]"));
        for (index, item) in items.enumerate().rev() {
            self.tasks.push(item);
            self.tasks.extend((index > 0).then_some(Task::Text(",")));
        }
    }

    fn any_type(&mut self, id: NodeId, namespace: &'g str) {
        let node = &self.graph[id];
        match (&node.kind, &node.named) {
            (_, Some(named)) => {
                let stands_apart =
                    self.style == Style::Shallow && id != self.root && node.logical.is_none();
                if stands_apart || !self.defined.insert(named.primary) {
                    self.reference(&named.name, namespace);
                } else {
                    self.definition(node, named, namespace);
                }
            }
            (Kind::Union(branches), _) => {
                self.put(["["]);
                self.queue_list(branches.iter().map(|&branch| Task::Type(branch, namespace)));
            }
            (kind @ (Kind::Array(items) | Kind::Map(items)), _) => {
                let key = if matches!(kind, Kind::Array(_)) { "items" } else { "values" };
                self.put([r#"{"type":""#, kind.name(), "\",\"", key, "\":"]);
                self.tasks.extend([Task::EndType(node), Task::Type(*items, namespace)]);
            }
            (kind, _) if self.kept(&node.attributes).is_empty() => {
                self.put(["\"", kind.name(), "\""]);
                node.logical.inspect(|&logical| self.out.logical(logical));
            }
            (kind, _) => {
                self.put([r#"{"type":""#, kind.name(), "\""]);
                self.end_type(node);
            }
        }
    }

    fn reference(&mut self, name: &Name, enclosing: &str) {
        let is_foreign = &**name.namespace() != enclosing;
        let hidden_by_neighbour =
            || self.graph.find(&Name::new(name.short(), &enclosing.into())).is_some();
        if name.namespace().is_empty()
            && is_foreign
            && self.style != Style::Canonical
            && hidden_by_neighbour()
        {
            self.string(&format!(".{}", name.short()));
        } else if is_foreign
            || self.style == Style::Canonical
            || Kind::primitive(name.short()).is_some()
        {
            self.string(&name.to_string());
        } else {
            self.string(name.short());
        }
    }

    fn definition(&mut self, node: &'g Node, named: &'g Named, enclosing: &str) {
        let namespace: &str = named.name.namespace();
        if self.style == Style::Canonical {
            let dot = if namespace.is_empty() { "" } else { "." };
            self.put([
                r#"{"name":""#,
                namespace,
                dot,
                named.name.short(),
                r#"","type":""#,
                node.kind.name(),
                "\"",
            ]);
        } else {
            let word = if named.is_error { "error" } else { node.kind.name() };
            self.put([r#"{"type":""#, word, r#"","name":"#, &quote(named.name.short())]);
            if namespace != enclosing {
                self.put([r#","namespace":"#, &quote(namespace)]);
            }
        }
        self.tasks.push(Task::EndType(node));
        match &node.kind {
            Kind::Fixed(size) => self.put([r#","size":"#, &size.to_string()]),
            Kind::Enum { symbols, .. } => {
                self.put([r#","symbols":["#]);
                for (index, symbol) in symbols.iter().enumerate() {
                    self.put([if index == 0 { "" } else { "," }]);
                    self.string(symbol);
                }
                self.put(["]"]);
            }
            _ => {
                self.put([r#","fields":["#]);
                self.queue_list(node.fields().iter().map(|field| Task::Field(field, namespace)));
            }
        }
    }

    fn field(&mut self, field: &'g Field, namespace: &'g str) {
        self.put([r#"{"name":"#]);
        self.string(&field.name);
        self.put([r#","type":"#]);
        self.tasks.extend([Task::EndField(field), Task::Type(field.ty, namespace)]);
    }

    fn end_type(&mut self, node: &Node) {
        let aliases = node.named.iter().flat_map(|named| {
            let is_local = |alias: &Name| alias.namespace() == named.name.namespace();
            let spell = move |alias: &Name| match is_local(alias) {
                true => alias.short().to_owned(),
                false => format!("{}.{}", alias.namespace(), alias.short()),
            };
            named.aliases.iter().map(spell)
        });
        self.end(&node.attributes, aliases);
        node.logical.inspect(|&logical| self.out.logical(logical));
    }

    fn end(&mut self, attributes: &Attributes, aliases: impl Iterator<Item = String>) {
        let merged: Vec<Json> = match self.style {
            Style::Shallow => aliases.map(Json::String).collect(),
            _ => Vec::new(),
        };
        for (key, value) in self.kept(attributes) {
            if key != "aliases" || merged.is_empty() {
                self.put([",", &quote(key), ":", &value.to_string()]);
            }
        }
        if !merged.is_empty() {
            self.put([r#","aliases":"#, &Json::Array(merged).to_string()]);
        }
        self.put(["}"]);
    }

    fn kept<'a>(&self, attributes: &'a Attributes) -> Vec<&'a (String, Json)> {
        let mut kept: Vec<_> = match self.style {
            Style::Canonical => return Vec::new(),
            Style::Essential => attributes
                .0
                .iter()
                .filter(|(key, _)| key != "doc" && key != "avro.java.string")
                .collect(),
            _ => attributes.0.iter().collect(),
        };
        if matches!(self.style, Style::Normalized | Style::Essential) {
            kept.sort_by_key(|(key, _)| key);
        }
        kept
    }
}
