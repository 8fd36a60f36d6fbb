//! Gathers the definitions of the named types that a type uses, and links them into a schema.
//!
//! Each type carries only its own definition, since a self-contained text for each would be
//! quadratic in a large set of schemas.

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use avro_model::{Graph, Name, Parser};

use super::{Describe, Type};
use crate::codec::{Depth, EncodeAs, Json};
use crate::dynamic::default_json;
use crate::{Error, ErrorKind, Limits, Result, Schema};

/// The definitions found so far, and those still to visit.
#[derive(Debug, Default)]
pub struct Definitions {
    texts: Vec<Cow<'static, str>>,
    /// The address of each text or function that was added, with the name that it was added under.
    seen: HashSet<(usize, Name)>,
    /// A queue, since types can chain further than the stack could follow.
    pending: VecDeque<Pending>,
    /// The namespace of the derived type being defined. Derived types without one inherit it.
    namespace: Arc<str>,
    defaults: Vec<(Name, usize, Result<Vec<u8>>)>,
}

#[derive(Debug)]
enum Pending {
    Used(Describe),
    Derived(Name, Type, fn(&mut Definitions) -> Definition),
}

/// A derived record, enum or fixed type, less its name.
#[derive(Debug)]
pub struct Definition {
    /// Its other attributes, as a JSON object.
    pub attributes: &'static str,
    /// A record's fields.
    pub fields: Vec<FieldDefinition>,
}

/// A field of a derived record.
#[derive(Debug)]
pub struct FieldDefinition {
    name: &'static str,
    ty: Json,
    attributes: &'static str,
    default: Option<Result<Vec<u8>>>,
}

impl FieldDefinition {
    /// A field whose other `attributes` are a JSON object.
    pub fn new(name: &'static str, ty: Json, attributes: &'static str) -> Self {
        Self { name, ty, attributes, default: None }
    }

    /// Makes `value` the default.
    #[must_use]
    pub fn with_default<M: EncodeAs<T>, T>(self, value: T) -> Self {
        let mut encoded = Vec::new();
        let default = M::encode(&value, &mut encoded, Depth::new(&Limits::new())).map(|()| encoded);
        Self { default: Some(default), ..self }
    }
}

impl Definitions {
    /// Adds a named type of a file. The first of `texts` defines it; the others, and the types that
    /// it `uses`, define what it refers to.
    pub fn named(&mut self, ty: &Type, texts: &[&'static str], uses: &[Describe]) -> Json {
        let name = Name::from(name_of(ty));
        if self.seen.insert((texts[0].as_ptr().addr(), name.clone())) {
            self.add(texts, uses);
        }
        absolute(&name)
    }

    /// The same for a union of a file, which is referred to by its whole text.
    pub fn union(&mut self, texts: &[&'static str], uses: &[Describe]) -> Json {
        self.add(&texts[1..], uses);
        emitted_json(texts[0])
    }

    fn add(&mut self, texts: &[&'static str], uses: &[Describe]) {
        self.texts.extend(texts.iter().copied().map(Cow::Borrowed));
        self.pending.extend(uses.iter().copied().map(Pending::Used));
    }

    /// Adds a named type whose source is a Rust type.
    pub fn derived(&mut self, ty: &Type, define: fn(&mut Self) -> Definition) -> Json {
        let name = Name::new(name_of(ty), &self.namespace);
        if self.seen.insert((define as usize, name.clone())) {
            self.pending.push_back(Pending::Derived(name.clone(), *ty, define));
        }
        absolute(&name)
    }

    pub(super) fn assemble(describe: Describe) -> Result<Schema> {
        let mut definitions = Self::default();
        let root = describe(&mut definitions);
        while let Some(pending) = definitions.pending.pop_front() {
            match pending {
                Pending::Used(describe) => drop(describe(&mut definitions)),
                Pending::Derived(name, ty, define) => definitions.define(name, ty, define),
            }
        }
        let mut parser = Parser::new();
        definitions.texts.iter().for_each(|text| parser.add(text));
        parser.add(&root.to_string());
        let mut linked = parser.link();

        let errors = linked.diagnostics.iter().filter(|diagnostic| diagnostic.problem.is_error());
        let causes: Vec<&str> = errors.map(|error| &*error.message).collect();
        let root =
            linked.sources.last().and_then(|source| source.root).filter(|_| causes.is_empty());
        let root = root.ok_or_else(|| Error::new(ErrorKind::Schema, causes.join("; ")))?;
        for (record, position, encoded) in definitions.defaults {
            set_default(&mut linked.graph, &record, position, encoded)?;
        }
        // A type that is the whole of a self-contained file registers exactly that file's text.
        let home = linked.graph[root].span.source;
        let is_whole_file =
            linked.sources[home].root == Some(root) && linked.sources[home].is_self_contained;
        let source = match definitions.texts.get(home) {
            Some(Cow::Borrowed(text)) if is_whole_file => Some(*text),
            _ => None,
        };
        Ok(Schema::from_graph(linked.graph.into(), root, source))
    }

    fn define(&mut self, name: Name, ty: Type, define: fn(&mut Self) -> Definition) {
        self.namespace = name.namespace().clone();
        let Definition { attributes, fields } = define(self);
        let mut described = Vec::new();
        for (position, FieldDefinition { name: field, ty, attributes, default }) in
            fields.into_iter().enumerate()
        {
            let is_optional =
                matches!(&ty, Json::Array(branches) if branches.first() == Some(&"null".into()));
            let null = (is_optional && default.is_none()).then_some(("default", Json::Null));
            described.push(extended(
                attributes,
                [("name", field.into()), ("type", ty)].into_iter().chain(null),
            ));
            self.defaults.extend(default.map(|encoded| (name.clone(), position, encoded)));
        }
        let body = match ty {
            Type::Record(_) => Some(("fields", Json::Array(described))),
            Type::Fixed(_, size) => Some(("size", Json::number(size))),
            _ => None,
        };
        self.texts.push(
            extended(attributes, [("name", absolute(&name))].into_iter().chain(body))
                .to_string()
                .into(),
        );
    }
}

/// Gives a derived field the JSON form of its default, which must mean exactly that value.
fn set_default(
    graph: &mut Graph,
    record: &Name,
    position: usize,
    encoded: Result<Vec<u8>>,
) -> Result<()> {
    let id = graph.find(record).expect("the record was linked");
    let field = &graph[id].fields()[position];
    let (ty, doing) = (field.ty, format!("the default of `{record}.{}`", field.name));
    let invalid =
        |cause: &dyn std::fmt::Display| Error::new(ErrorKind::Schema, cause).context(&doing);
    let encoded = encoded.map_err(|error| invalid(&error))?;
    let json = default_json(graph, ty, &encoded).map_err(|error| invalid(&error))?;
    if graph.set_default(id, position, json) != Some(&encoded) {
        return Err(invalid(
            &"JSON cannot tell it from another value; if it is a union's, make its branch the first",
        ));
    }
    Ok(())
}

fn name_of(ty: &Type) -> &'static str {
    match ty {
        Type::Record(name) | Type::Enum(name) | Type::Fixed(name, _) => name.full_name,
        _ => unreachable!("only named types are defined"),
    }
}

/// A spelling that means `name` in any namespace.
fn absolute(name: &Name) -> Json {
    Json::String(format!("{}.{}", name.namespace(), name.short()))
}

fn emitted_json(text: &str) -> Json {
    Json::parse(text).expect("the generator emits valid JSON")
}

fn extended<'a>(object: &str, more: impl Iterator<Item = (&'a str, Json)>) -> Json {
    let mut object = emitted_json(object);
    if let Json::Object(members) = &mut object {
        members.extend(more.map(|(key, value)| (key.to_owned(), value)));
    }
    object
}
