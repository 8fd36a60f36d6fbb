//! Types as nodes that refer to each other by index, which makes recursion ordinary.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use crate::{Json, Logical, Name, Span};

/// The index of a [`Node`] in its [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) usize);

impl NodeId {
    /// The position of the node, for tables that run parallel to [`Graph::iter`].
    #[inline]
    pub fn index(self) -> usize {
        self.0
    }
}

/// All the types of some schema texts.
///
/// A name that several texts define has one node per definition, so that each text can be written
/// again as it was. [`Graph::primary`] picks the one that stands for them all.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) names: HashMap<Name, NodeId>,
}

impl Graph {
    /// Every node.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index), node))
    }

    /// The primary definition of each named type, in the order of the texts.
    pub fn named_types(&self) -> impl Iterator<Item = (NodeId, &Name)> {
        self.iter()
            .filter_map(|(id, node)| Some((id, node.name().filter(|_| self.primary(id) == id)?)))
    }

    /// The primary definition of `name`.
    pub fn find(&self, name: &Name) -> Option<NodeId> {
        self.names.get(name).copied()
    }

    /// The definition that stands for all definitions of this node's name; an unnamed node itself.
    pub fn primary(&self, id: NodeId) -> NodeId {
        self[id].named.as_ref().map_or(id, |named| named.primary)
    }

    /// A short description for messages, such as `array<long>` or `com.example.Order`.
    pub fn describe(&self, id: NodeId) -> String {
        self.describe_within(id, 4)
    }

    fn describe_within(&self, id: NodeId, depth: usize) -> String {
        const SHOWN_BRANCHES: usize = 8;
        let node = &self[id];
        let inner = |id: &NodeId| {
            depth.checked_sub(1).map_or("…".into(), |d| self.describe_within(*id, d))
        };
        let base = match (&node.kind, node.name()) {
            (Kind::Fixed(size), Some(name)) => format!("fixed {name} of {size} bytes"),
            (kind, Some(name)) => format!("{} {name}", kind.name()),
            (Kind::Array(items) | Kind::Map(items), _) => {
                format!("{}<{}>", node.kind.name(), inner(items))
            }
            (Kind::Union(branches), _) => {
                let shown: Vec<String> = branches.iter().take(SHOWN_BRANCHES).map(inner).collect();
                let more = if branches.len() > SHOWN_BRANCHES { ", …" } else { "" };
                format!("[{}{more}]", shown.join(", "))
            }
            (kind, None) => kind.name().to_owned(),
        };
        match node.logical {
            Some(logical) => format!("{logical} ({base})"),
            None => base,
        }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0]
    }
}

/// One type.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its structure.
    pub kind: Kind,
    /// Its logical type, if it has a known and valid one.
    pub logical: Option<Logical>,
    /// Present for records, enums and fixed types.
    pub named: Option<Box<Named>>,
    /// Every attribute of the source that is not structure or name.
    pub attributes: Attributes,
    /// Where it is defined; for a named type, where its name stands.
    pub span: Span,
}

impl Node {
    /// The name of a record, an enum or a fixed type.
    pub fn name(&self) -> Option<&Name> {
        self.named.as_ref().map(|named| &named.name)
    }

    /// The fields of a record; none for other types.
    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            Kind::Record(fields) => fields,
            _ => &[],
        }
    }

    /// The types that this one is made of.
    pub fn children(&self) -> impl Iterator<Item = NodeId> {
        let unnamed = match &self.kind {
            Kind::Array(items) | Kind::Map(items) => std::slice::from_ref(items),
            Kind::Union(branches) => branches,
            _ => &[],
        };
        unnamed.iter().copied().chain(self.fields().iter().map(|field| field.ty))
    }
}

/// What only named types have.
#[derive(Clone, Debug)]
pub struct Named {
    /// The name.
    pub name: Name,
    /// The aliases of every definition of this name.
    pub aliases: Vec<Name>,
    /// Whether a record was declared as an `error`.
    pub is_error: bool,
    pub(crate) primary: NodeId,
}

/// The structure of a type.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants are the specification's types")]
// A plain tag is quicker to match than one kept in a niche.
#[repr(u8)]
pub enum Kind {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Array(NodeId),
    Map(NodeId),
    Union(Vec<NodeId>),
    Record(Vec<Field>),
    Enum { symbols: Vec<String>, default: Option<usize> },
    Fixed(usize),
}

impl Kind {
    /// The primitive types.
    pub const PRIMITIVES: [Self; 8] = [
        Self::Null,
        Self::Boolean,
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Double,
        Self::Bytes,
        Self::String,
    ];

    /// The specification's word for this kind of type.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Union(_) => "union",
            Self::Record(_) => "record",
            Self::Enum { .. } => "enum",
            Self::Fixed(_) => "fixed",
        }
    }

    pub(crate) fn primitive(name: &str) -> Option<Self> {
        Self::PRIMITIVES.into_iter().find(|kind| kind.name() == name)
    }
}

/// A field of a record.
#[derive(Clone, Debug)]
pub struct Field {
    /// The name.
    pub name: String,
    /// The type.
    pub ty: NodeId,
    /// The aliases that any definition of the record gives this field.
    pub aliases: Vec<String>,
    /// The default in Avro's binary encoding, if the field has a valid one.
    pub default: Option<Box<[u8]>>,
    /// Every attribute of the source but `name` and `type`.
    pub attributes: Attributes,
    /// Where the name stands.
    pub span: Span,
    pub(crate) default_span: Option<Span>,
}

/// Attributes as the source has them, in its order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(pub(crate) Vec<(String, Json)>);

impl Attributes {
    /// The keys, in the source's order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    /// The value of one attribute.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The value of one attribute, if it is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// Adds or replaces an attribute.
    pub fn set(&mut self, key: &str, value: Json) {
        match self.0.iter_mut().find(|(name, _)| name == key) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((key.to_owned(), value)),
        }
    }
}
