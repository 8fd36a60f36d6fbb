//! Reads one text into nodes, as Java would, and goes on after errors to find them all.

use std::collections::HashSet;
use std::sync::Arc;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;

use super::{Parser, Reference, Source};
use crate::json::{last_members, parse_ast};
use crate::{
    Attributes, Diagnostic, Field, Json, Kind, Logical, Name, Named, Node, NodeId, Problem, Span,
    is_legal_name,
};

/// Every reference and message repeats its namespace, so its length bounds their cost.
const MAX_NAME_BYTES: usize = 1024;

pub(super) fn source(parser: &mut Parser, text: &str, is_file: bool) {
    parser.text_bytes += text.len();
    let source = parser.linked.sources.len();
    let mut reader = Reader { parser, source };
    let (mut root, mut is_list) = (None, false);
    match parse_ast(text) {
        Ok(Some(Value::Object(object))) if is_file && is_protocol(&object) => {
            reader.protocol(&object)
        }
        Ok(Some(value)) => {
            is_list = is_file && matches!(value, Value::Array(_));
            root = reader.any_type(&value, &Arc::default());
        }
        Ok(None) => {
            let span = Span { source, range: 0..0 };
            reader.report(Problem::Malformed, span, "there is no schema in this text");
        }
        Err(error) => {
            let span = reader.span(&error.range());
            reader.report(Problem::Malformed, span, format!("invalid JSON: {}", error.kind()));
        }
    }
    parser.linked.sources.push(Source { root, is_self_contained: true, is_list });
}

fn is_protocol(object: &Object<'_>) -> bool {
    object.get("protocol").is_some() && object.get("type").is_none()
}

/// The members of an object. Whatever is not taken out becomes its attributes.
struct Members<'v, 't> {
    rest: Vec<&'v ObjectProp<'t>>,
    span: Span,
}

impl<'v, 't> Members<'v, 't> {
    fn peek(&self, key: &str) -> Option<&'v Value<'t>> {
        self.rest.iter().find(|member| member.name.as_str() == key).map(|member| &member.value)
    }

    fn take(&mut self, key: &str) -> Option<&'v Value<'t>> {
        let index = self.rest.iter().position(|member| member.name.as_str() == key)?;
        Some(&self.rest.remove(index).value)
    }

    fn into_attributes(self) -> Attributes {
        let owned = |m: &ObjectProp<'_>| (m.name.as_str().to_owned(), Json::from_ast(&m.value));
        Attributes(self.rest.into_iter().map(owned).collect())
    }
}

/// Methods that return `None` have reported why.
struct Reader<'p> {
    parser: &'p mut Parser,
    source: usize,
}

impl Reader<'_> {
    fn span(&self, place: &impl Ranged) -> Span {
        Span { source: self.source, range: place.start()..place.end() }
    }

    fn report(&mut self, problem: Problem, span: Span, message: impl Into<String>) {
        self.parser.linked.diagnostics.push(Diagnostic::new(problem, span, message));
    }

    fn fail<T>(&mut self, place: &impl Ranged, message: impl Into<String>) -> Option<T> {
        self.report(Problem::Malformed, self.span(place), message);
        None
    }

    fn push(&mut self, kind: Kind, span: Span) -> NodeId {
        let nodes = &mut self.parser.linked.graph.nodes;
        nodes.push(Node {
            kind,
            logical: None,
            named: None,
            attributes: Attributes::default(),
            span,
        });
        NodeId(nodes.len() - 1)
    }

    fn members<'v, 't>(&mut self, object: &'v Object<'t>) -> Members<'v, 't> {
        let rest = last_members(object, |repeated| {
            let message = format!(
                "`{}` is given again further on, and the last one counts",
                repeated.name.as_str()
            );
            self.report(Problem::RepeatedKey, self.span(&repeated.name), message);
        });
        // Only the opening brace, so that a diagnostic does not underline a whole record.
        Members {
            rest,
            span: Span { source: self.source, range: object.start()..object.start() + 1 },
        }
    }

    fn required<'v, 't>(
        &mut self,
        members: &mut Members<'v, 't>,
        owner: &str,
        key: &str,
    ) -> Option<&'v Value<'t>> {
        let value = members.take(key);
        if value.is_none() {
            self.report(
                Problem::Malformed,
                members.span.clone(),
                format!("this {owner} has no `{key}`"),
            );
        }
        value
    }

    fn text<'v>(&mut self, value: &'v Value<'_>, what: &str) -> Option<&'v str> {
        match value {
            Value::StringLit(text) if text.value.len() <= MAX_NAME_BYTES => Some(&text.value),
            Value::StringLit(_) => {
                self.fail(value, format!("{what} cannot be longer than {MAX_NAME_BYTES} bytes"))
            }
            _ => self.fail(value, format!("{what} must be a string")),
        }
    }

    fn list<'v, 't>(&mut self, value: &'v Value<'t>, key: &str) -> Option<&'v [Value<'t>]> {
        match value {
            Value::Array(array) => Some(&array.elements),
            _ => self.fail(value, format!("`{key}` must be an array")),
        }
    }

    fn warn_of_name(&mut self, name: &str, span: Span) {
        let message =
            format!("`{name}` is not a legal Avro name, so other libraries may refuse it");
        self.report(Problem::IllegalName, span, message);
    }

    fn protocol(&mut self, object: &Object<'_>) {
        let mut members = self.members(object);
        let namespace = self.namespace(&mut members, &Arc::default());
        let name = members.take("protocol").and_then(|name| self.text(name, "a protocol's name"));
        let name = Name::new(name.unwrap_or_default(), &namespace);
        let types = members.take("types").and_then(|types| self.list(types, "types"));
        for ty in types.unwrap_or_default() {
            self.any_type(ty, name.namespace());
        }
    }

    fn any_type(&mut self, value: &Value<'_>, namespace: &Arc<str>) -> Option<NodeId> {
        match value {
            Value::StringLit(_) => self.by_name(value, namespace),
            Value::Array(array) => {
                let branches =
                    array.elements.iter().filter_map(|ty| self.any_type(ty, namespace)).collect();
                Some(self.push(Kind::Union(branches), self.span(value)))
            }
            Value::Object(object) => self.object(object, namespace),
            Value::NullKeyword(_) => {
                self.fail(value, "the null type is written in quotes: \"null\"")
            }
            _ => self.fail(value, "a type must be a name, an object or an array"),
        }
    }

    fn by_name(&mut self, value: &Value<'_>, namespace: &Arc<str>) -> Option<NodeId> {
        let (name, span) = (self.text(value, "a type's name")?, self.span(value));
        if let Some(kind) = Kind::primitive(name) {
            return Some(self.push(kind, span));
        }
        let placeholder = self.push(Kind::Null, span.clone());
        let (name, is_bare) = (Name::new(name, namespace), !name.contains('.'));
        self.parser.references.push(Reference { placeholder, name, is_bare, span });
        Some(placeholder)
    }

    fn object(&mut self, object: &Object<'_>, namespace: &Arc<str>) -> Option<NodeId> {
        let mut members = self.members(object);
        let ty = self.required(&mut members, "type", "type")?;
        let word = ty.as_string_lit().map_or("", |word| &word.value);
        let kind = match word {
            "record" | "error" | "enum" | "fixed" => {
                return self.definition(word, members, namespace);
            }
            "array" => {
                let items = self.required(&mut members, word, "items")?;
                Kind::Array(self.any_type(items, namespace)?)
            }
            "map" => {
                let values = self.required(&mut members, word, "values")?;
                Kind::Map(self.any_type(values, namespace)?)
            }
            _ => match Kind::primitive(word) {
                Some(kind) => kind,
                None => {
                    self.warn_of_logical_type(&members, "TYPE");
                    return self.any_type(ty, namespace);
                }
            },
        };
        let id = self.push(kind, self.span(ty));
        self.annotate(id, members);
        Some(id)
    }

    fn annotate(&mut self, id: NodeId, members: Members<'_, '_>) {
        let place = members.peek("logicalType").map(|value| self.span(value));
        let node = &mut self.parser.linked.graph[id];
        node.attributes = members.into_attributes();
        match Logical::of(&node.kind, &node.attributes) {
            Ok(logical) => node.logical = logical,
            Err(why) => {
                let message = format!("{why}, so this is a plain {}", node.kind.name());
                self.report(Problem::InvalidLogicalType, place.unwrap_or_default(), message);
            }
        }
    }

    fn warn_of_logical_type(&mut self, members: &Members<'_, '_>, underlying: &str) {
        if let Some(value) = members.peek("logicalType") {
            let logical = Json::from_ast(value);
            let message = format!(
                "`logicalType` has no effect here; it belongs inside the type: \
                 \"type\": {{\"type\": \"{underlying}\", \"logicalType\": {logical}}}"
            );
            self.report(Problem::MisplacedLogicalType, self.span(value), message);
        }
    }

    fn namespace(&mut self, members: &mut Members<'_, '_>, enclosing: &Arc<str>) -> Arc<str> {
        let value = members.take("namespace").filter(|value| value.as_null_keyword().is_none());
        value
            .and_then(|value| self.text(value, "a namespace"))
            .map_or_else(|| enclosing.clone(), Arc::from)
    }

    fn aliases<'v>(&mut self, members: &Members<'v, '_>) -> Vec<&'v str> {
        let aliases = members.peek("aliases").and_then(|value| self.list(value, "aliases"));
        aliases
            .unwrap_or_default()
            .iter()
            .filter_map(|alias| self.text(alias, "an alias"))
            .collect()
    }

    fn definition(
        &mut self,
        word: &str,
        mut members: Members<'_, '_>,
        enclosing: &Arc<str>,
    ) -> Option<NodeId> {
        let id = self.declare(word, &mut members, enclosing)?;
        let namespace = self.parser.linked.graph[id].name()?.namespace().clone();
        let kind = match word {
            "enum" => self.enumeration(&mut members),
            "fixed" => self.fixed(&mut members),
            _ => self.record(&mut members, &namespace),
        };
        // A broken body leaves the name defined, so that its uses do not fail as well.
        self.parser.linked.graph[id].kind = kind.unwrap_or(Kind::Record(Vec::new()));
        self.annotate(id, members);
        Some(id)
    }

    fn declare(
        &mut self,
        word: &str,
        members: &mut Members<'_, '_>,
        enclosing: &Arc<str>,
    ) -> Option<NodeId> {
        let namespace = self.namespace(members, enclosing);
        let value = self.required(members, word, "name")?;
        let name = Name::new(self.text(value, "a name")?, &namespace);
        if name.short().is_empty()
            || name.namespace().is_empty() && Kind::primitive(name.short()).is_some()
        {
            return self.fail(value, format!("a type cannot be named `{name}`"));
        }
        if !name.is_legal() {
            self.warn_of_name(&name.to_string(), self.span(value));
        }
        let aliases = self
            .aliases(members)
            .into_iter()
            .map(|alias| Name::new(alias, name.namespace()))
            .collect();
        let id = self.push(Kind::Null, self.span(value));
        let named = Named { name, aliases, is_error: word == "error", primary: id };
        self.parser.linked.graph[id].named = Some(Box::new(named));
        Some(id)
    }

    fn fixed(&mut self, members: &mut Members<'_, '_>) -> Option<Kind> {
        let value = self.required(members, "fixed", "size")?;
        match Json::from_ast(value).as_number::<i32>().map(usize::try_from) {
            Some(Ok(size)) => Some(Kind::Fixed(size)),
            _ => self.fail(value, "`size` must be a number from 0 to 2147483647"),
        }
    }

    /// The name of a field or a symbol, which must not be among those `seen`.
    fn unique_name<'v>(
        &mut self,
        value: &'v Value<'_>,
        what: &str,
        seen: &mut HashSet<&'v str>,
    ) -> Option<String> {
        let name = self.text(value, "a name")?;
        if !seen.insert(name) {
            return self.fail(value, format!("there is already a {what} named `{name}`"));
        }
        if !is_legal_name(name) {
            self.warn_of_name(name, self.span(value));
        }
        Some(name.to_owned())
    }

    fn enumeration(&mut self, members: &mut Members<'_, '_>) -> Option<Kind> {
        let values = self.required(members, "enum", "symbols")?;
        let values = self.list(values, "symbols")?;
        let mut seen = HashSet::with_capacity(values.len());
        let symbols: Vec<String> =
            values.iter().filter_map(|v| self.unique_name(v, "symbol", &mut seen)).collect();
        let default = members.peek("default").and_then(|value| {
            let default = Json::from_ast(value);
            let position = symbols.iter().position(|symbol| Some(&**symbol) == default.as_str());
            if position.is_none() {
                let message =
                    format!("{default} is not a symbol of this enum, so it has no default");
                self.report(Problem::InvalidDefault, self.span(value), message);
            }
            position
        });
        Some(Kind::Enum { symbols, default })
    }

    fn record(&mut self, members: &mut Members<'_, '_>, namespace: &Arc<str>) -> Option<Kind> {
        let values = self.required(members, "record", "fields")?;
        let values = self.list(values, "fields")?;
        let mut seen = HashSet::with_capacity(values.len());
        Some(Kind::Record(
            values.iter().filter_map(|value| self.field(value, namespace, &mut seen)).collect(),
        ))
    }

    fn field<'v>(
        &mut self,
        value: &'v Value<'_>,
        namespace: &Arc<str>,
        seen: &mut HashSet<&'v str>,
    ) -> Option<Field> {
        let Value::Object(object) = value else {
            return self.fail(value, "a field must be an object with a `name` and a `type`");
        };
        let mut members = self.members(object);
        let (name, written) = (
            self.required(&mut members, "field", "name"),
            self.required(&mut members, "field", "type"),
        );
        let ty = self.field_type(written?, &members, namespace);
        let (span, name) = (self.span(name?), self.unique_name(name?, "field", seen)?);
        Some(Field {
            name,
            ty: ty?,
            aliases: self.aliases(&members).into_iter().map(str::to_owned).collect(),
            default: None,
            default_span: members.peek("default").map(|value| self.span(value)),
            attributes: members.into_attributes(),
            span,
        })
    }

    fn field_type(
        &mut self,
        written: &Value<'_>,
        field: &Members<'_, '_>,
        namespace: &Arc<str>,
    ) -> Option<NodeId> {
        let word = written.as_string_lit().map_or("", |word| &word.value);
        let bodies = [
            ("array", "items"),
            ("map", "values"),
            ("enum", "symbols"),
            ("record", "fields"),
            ("fixed", "size"),
        ];
        if let Some((_, key)) =
            bodies.iter().find(|(kind, key)| *kind == word && field.peek(key).is_some())
        {
            let message = format!(
                "this type needs an object of its own: \"type\": {{\"type\": \"{word}\", \"{key}\": …}}"
            );
            return self.fail(written, message);
        }
        let ty = self.any_type(written, namespace)?;
        let graph = &self.parser.linked.graph;
        let is_null = |id: &NodeId| matches!(graph[*id].kind, Kind::Null);
        let meant = match &graph[ty].kind {
            Kind::Union(branches) => branches.iter().copied().find(|id| !is_null(id)).unwrap_or(ty),
            _ => ty,
        };
        if graph[meant].logical.is_none() {
            self.warn_of_logical_type(
                field,
                if is_null(&meant) { "TYPE" } else { graph[meant].kind.name() },
            );
        }
        Some(ty)
    }
}
