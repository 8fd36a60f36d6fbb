//! Turns the types of a graph into items and member types.

use std::collections::{BTreeMap, HashMap};

use avro_model::{Graph, Kind, Name, NodeId};

use super::rules::AllRules;
use super::{Catalog, Item, Member, Modules, Shape, Traits, Ty};
use crate::load::Loaded;
use crate::names::{Case, Scope, ident, variant_name};
use crate::{Config, Error};

pub(super) fn lower<'l>(loaded: &'l Loaded, config: &Config) -> Result<Catalog<'l>, Error> {
    let graph = loaded.graph();
    // A fixed with a logical type is a `Uuid`, a decimal or a duration, and needs no item.
    let mut named: Vec<(NodeId, &Name)> =
        graph.named_types().filter(|&(id, _)| graph[id].logical.is_none()).collect();
    named.sort_by_key(|&(_, name)| name);
    let modules = Modules::new(named.iter().map(|(_, name)| &**name.namespace()));
    let catalog = Catalog { loaded, items: Vec::new(), modules, by_node: HashMap::new() };
    let mut lowering = Lowering { graph, rules: AllRules::parse(config)?, catalog };

    for neighbours in named.chunk_by(|(_, a), (_, b)| a.namespace() == b.namespace()) {
        lowering.declare(neighbours);
    }
    for (index, (id, name)) in named.into_iter().enumerate() {
        lowering.catalog.items[index].shape = lowering.shape(index, id, name);
    }
    for (path, root) in loaded.roots() {
        lowering.top_level_union(&path.file_stem().unwrap_or_default().to_string_lossy(), root);
    }
    lowering.rules.check_all_matched()?;
    Ok(lowering.catalog)
}

struct Lowering<'l, 'c> {
    graph: &'l Graph,
    rules: AllRules<'c>,
    catalog: Catalog<'l>,
}

/// Where a type is used, which is all that a union has to be named after.
#[derive(Clone)]
struct Site<'s> {
    module: usize,
    /// The full name of the record.
    owner: &'s str,
    rust_name: String,
    summary: &'s str,
    custom: Option<(syn::Type, syn::Type)>,
}

impl Lowering<'_, '_> {
    fn push(&mut self, node: NodeId, module: usize, name: String, owner: &str) -> usize {
        self.catalog.items.push(Item {
            node,
            module,
            name,
            shape: Shape::Record(Vec::new()),
            traits: Traits::ALL,
            summary: None,
            view: None,
            builder: None,
            derives: self.rules.derives.of_type(owner).map(|(_, derive)| derive.clone()).collect(),
            attributes: self
                .rules
                .attributes
                .of_type(owner)
                .flat_map(|(_, attributes)| attributes.clone())
                .collect(),
        });
        self.catalog.items.len() - 1
    }

    /// Names the types of one namespace.
    fn declare(&mut self, types: &[(NodeId, &Name)]) {
        let module = self.catalog.modules.of(types[0].1.namespace());
        let short_names: Vec<&str> = types.iter().map(|(_, name)| name.short()).collect();
        let rust_names = self.catalog.modules.scope(module).assign(Case::Camel, &short_names);
        for (&(id, name), rust_name) in types.iter().zip(rust_names) {
            let index = self.push(id, module, rust_name, &name.to_string());
            self.catalog.by_node.insert(id, index);
        }
    }

    fn shape(&mut self, index: usize, id: NodeId, name: &Name) -> Shape {
        let full_name = name.to_string();
        if let Some(path) = self.extern_path(index, &full_name) {
            return Shape::Extern(path);
        }
        match &self.graph[id].kind {
            Kind::Fixed(size) => Shape::Fixed(*size),
            Kind::Enum { symbols, .. } => Shape::Enum(
                Scope::default()
                    .assign(Case::Camel, symbols)
                    .iter()
                    .map(|name| ident(name))
                    .collect(),
            ),
            _ => Shape::Record(self.fields(index, id, &full_name)),
        }
    }

    /// The most specific rule counts. One for a namespace names the module that stands for it.
    fn extern_path(&self, index: usize, full_name: &str) -> Option<syn::Path> {
        let (selector, path) =
            self.rules.externs.of_type(full_name).max_by_key(|(selector, _)| selector.len())?;
        let (item, mut path) = (&self.catalog.items[index], path.clone());
        if selector != full_name {
            let covered = if selector == "*" { 0 } else { selector.split('.').count() };
            let modules = self.catalog.modules.path(item.module).into_iter().skip(covered).cloned();
            path.segments.extend(modules.chain([ident(&item.name)]).map(syn::PathSegment::from));
        }
        Some(path)
    }

    fn fields(&mut self, index: usize, id: NodeId, owner: &str) -> Vec<Member> {
        let (fields, item) = (self.graph[id].fields(), &self.catalog.items[index]);
        let (module, record) = (item.module, item.name.clone());
        let names: Vec<&str> = fields.iter().map(|field| &*field.name).collect();
        let members =
            fields.iter().zip(Scope::default().assign(Case::Snake, &names)).map(|(field, name)| {
                let selector = format!("{owner}.{}", field.name);
                let site = Site {
                    module,
                    owner,
                    rust_name: Case::Camel.apply(&format!("{record}_{name}")),
                    summary: &format!("A union in the field `{name}` of [`{record}`]."),
                    custom: self.rules.custom_types.named(&selector).last().cloned(),
                };
                let attributes =
                    self.rules.attributes.named(&selector).flatten().cloned().collect();
                Member {
                    ident: ident(&name),
                    node: field.ty,
                    ty: self.ty(field.ty, &site),
                    attributes,
                }
            });
        members.collect()
    }

    fn ty(&mut self, id: NodeId, site: &Site<'_>) -> Ty {
        let node = &self.graph[id];
        let of_logical_type = node
            .attributes
            .text("logicalType")
            .and_then(|name| self.rules.custom_types.named(name).last());
        let of_logical_type = of_logical_type.cloned();
        let (wire, custom) = match &node.kind {
            Kind::Array(items) => (Ty::Vec(Box::new(self.ty(*items, site))), of_logical_type),
            Kind::Map(values) => (Ty::Map(Box::new(self.ty(*values, site))), of_logical_type),
            Kind::Union(branches) => return self.union(id, branches, site),
            _ => (
                self.catalog.item_of(id).map_or(Ty::Scalar(id), Ty::Item),
                site.custom.clone().or(of_logical_type),
            ),
        };
        customized(wire, custom)
    }

    fn union(&mut self, id: NodeId, branches: &[NodeId], site: &Site<'_>) -> Ty {
        let null_at =
            branches.iter().position(|&branch| matches!(self.graph[branch].kind, Kind::Null));
        let mut others = branches.to_vec();
        null_at.inspect(|&position| _ = others.remove(position));
        let inner = match (null_at, &others[..]) {
            (Some(_), &[only]) => self.ty(only, site),
            _ => customized(Ty::Item(self.union_item(id, &others, site)), site.custom.clone()),
        };
        match null_at {
            Some(null_at) => Ty::Option { null_at, inner: Box::new(inner) },
            None => inner,
        }
    }

    fn union_item(&mut self, id: NodeId, branches: &[NodeId], site: &Site<'_>) -> usize {
        let name =
            self.catalog.modules.scope(site.module).claim(Case::Camel, site.rust_name.clone());
        let index = self.push(id, site.module, name.clone(), site.owner);
        let variants = Scope::default().assign(Case::Camel, &variant_names(self.graph, branches));
        let members = branches.iter().zip(variants).map(|(&branch, variant)| {
            let part =
                if matches!(self.graph[branch].kind, Kind::Map(_)) { "Value" } else { "Item" };
            let site = Site { rust_name: format!("{name}{part}"), custom: None, ..site.clone() };
            Member {
                ident: ident(&variant),
                node: branch,
                ty: self.ty(branch, &site),
                attributes: Vec::new(),
            }
        });
        let shape = Shape::Union(members.collect());
        let item = &mut self.catalog.items[index];
        (item.shape, item.summary) = (shape, Some(site.summary.to_owned()));
        index
    }

    /// A file that is a union, as a topic with several event types has, gives an enum named after it.
    fn top_level_union(&mut self, file_stem: &str, root: NodeId) {
        if let Kind::Union(branches) = &self.graph[root].kind
            && branches.len() > 1
        {
            let (rust_name, summary) =
                (Case::Camel.apply(file_stem), "The top-level union of a schema file.");
            self.union_item(
                root,
                branches,
                &Site { module: Modules::ROOT, owner: file_stem, rust_name, summary, custom: None },
            );
        }
    }
}

fn customized(wire: Ty, custom: Option<(syn::Type, syn::Type)>) -> Ty {
    match custom {
        Some((rust, converter)) => Ty::Custom {
            rust: Box::new(rust),
            converter: Box::new(converter),
            wire: Box::new(wire),
        },
        None => wire,
    }
}

/// Branches that share a short name are told apart by the end of their namespace.
fn variant_names(graph: &Graph, branches: &[NodeId]) -> Vec<String> {
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    branches.iter().for_each(|&branch| *uses.entry(variant_name(graph, branch)).or_default() += 1);
    let name = |&branch: &NodeId| match (variant_name(graph, branch), graph[branch].name()) {
        (short, Some(name)) if uses[short] > 1 => {
            format!("{}_{short}", name.namespace().rsplit('.').next().unwrap_or_default())
        }
        (short, _) => short.to_owned(),
    };
    branches.iter().map(name).collect()
}
