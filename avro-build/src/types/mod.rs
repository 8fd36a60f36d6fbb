//! Decides the Rust items for a set of schemas: their names, their field types and their traits.

mod analysis;
mod lower;
mod modules;
mod rules;

use avro_model::{Graph, NodeId};
use proc_macro2::Ident;

pub(crate) use self::analysis::Traits;
pub(crate) use self::modules::Modules;
pub(crate) use self::rules::parse_rust;
use crate::load::Loaded;
use crate::{Config, Error};

/// Every item to generate.
pub(crate) struct Catalog<'l> {
    pub(crate) loaded: &'l Loaded,
    pub(crate) items: Vec<Item>,
    pub(crate) modules: Modules,
    /// The item of each named type that has one, by its primary definition.
    by_node: std::collections::HashMap<NodeId, usize>,
}

/// A struct or an enum.
pub(crate) struct Item {
    pub(crate) node: NodeId,
    /// The index of its module.
    pub(crate) module: usize,
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) traits: Traits,
    /// For a union, where it is used, as a sentence.
    pub(crate) summary: Option<String>,
    /// The name of its borrowing twin.
    pub(crate) view: Option<String>,
    /// The names of its builder and of that builder's module.
    pub(crate) builder: Option<(String, String)>,
    pub(crate) derives: Vec<syn::Path>,
    pub(crate) attributes: Vec<syn::Attribute>,
}

pub(crate) enum Shape {
    /// One member for each field.
    Record(Vec<Member>),
    /// One member for each branch, but for a null that `Option` stands for.
    Union(Vec<Member>),
    Enum(Vec<Ident>),
    Fixed(usize),
    /// It exists already, at this path.
    Extern(syn::Path),
}

/// A field or a variant.
pub(crate) struct Member {
    pub(crate) ident: Ident,
    pub(crate) node: NodeId,
    pub(crate) ty: Ty,
    pub(crate) attributes: Vec<syn::Attribute>,
}

/// The Rust type of a member.
pub(crate) enum Ty {
    /// A primitive or a logical type.
    Scalar(NodeId),
    Item(usize),
    Option {
        null_at: usize,
        inner: Box<Ty>,
    },
    Vec(Box<Ty>),
    Map(Box<Ty>),
    Boxed(Box<Ty>),
    /// The user's type, converted to and from whatever can hold `wire`.
    Custom {
        rust: Box<syn::Type>,
        converter: Box<syn::Type>,
        wire: Box<Ty>,
    },
}

impl Ty {
    /// The type one layer further in.
    pub(crate) fn inner(&self) -> Option<&Self> {
        match self {
            Self::Option { inner, .. }
            | Self::Vec(inner)
            | Self::Map(inner)
            | Self::Boxed(inner) => Some(inner),
            Self::Custom { wire, .. } => Some(wire),
            Self::Scalar(_) | Self::Item(_) => None,
        }
    }

    /// This type and each one inside it.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |ty| ty.inner())
    }
}

impl Item {
    pub(crate) fn members(&self) -> &[Member] {
        match &self.shape {
            Shape::Record(members) | Shape::Union(members) => members,
            _ => &[],
        }
    }

    pub(crate) fn is_extern(&self) -> bool {
        matches!(self.shape, Shape::Extern(_))
    }
}

impl<'l> Catalog<'l> {
    pub(crate) fn new(loaded: &'l Loaded, config: &Config) -> Result<Self, Error> {
        let mut catalog = lower::lower(loaded, config)?;
        analysis::box_cycles(&mut catalog.items);
        analysis::infer_traits(&mut catalog.items, loaded.graph());
        catalog.name_helpers(config);
        Ok(catalog)
    }

    pub(crate) fn graph(&self) -> &'l Graph {
        self.loaded.graph()
    }

    pub(crate) fn item_of(&self, node: NodeId) -> Option<usize> {
        self.by_node.get(&self.graph().primary(node)).copied()
    }

    /// The full name and the Rust path of each generated named type.
    pub(crate) fn named_items(&self) -> impl Iterator<Item = (String, String)> {
        self.items.iter().filter(|item| !item.is_extern()).filter_map(|item| {
            let modules =
                self.modules.path(item.module).into_iter().map(|module| format!("{module}::"));
            Some((
                self.graph()[item.node].name()?.to_string(),
                modules.chain([item.name.clone()]).collect(),
            ))
        })
    }

    /// Helpers are named last, so that they never take a name from a type of the schemas.
    fn name_helpers(&mut self, config: &Config) {
        use crate::names::Case;
        for item in self.items.iter_mut().filter(|item| !item.is_extern()) {
            let (scope, base) = (self.modules.scope(item.module), item.name.trim_end_matches('_'));
            if config.views && item.traits.borrows {
                item.view = Some(scope.claim(Case::Camel, format!("{base}View")));
            }
            if config.builders && matches!(item.shape, Shape::Record(_)) {
                let name = scope.claim(Case::Camel, format!("{base}Builder"));
                let module = scope.claim(Case::Snake, Case::Snake.apply(&name));
                item.builder = Some((name, module));
            }
        }
    }
}
