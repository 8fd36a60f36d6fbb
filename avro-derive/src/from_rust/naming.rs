//! Avro names and attributes for Rust items.

use std::collections::HashSet;

use avro_model::{Json, Kind, is_legal_name};
use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use quote::ToTokens;
use syn::LitStr;

use crate::attributes::Attributes;
use crate::checks::Checks;

type Rule = fn(&str) -> String;

const RULES: [(&str, Rule); 6] = [
    ("lowercase", str::to_lowercase),
    ("UPPERCASE", str::to_uppercase),
    ("PascalCase", ToUpperCamelCase::to_upper_camel_case),
    ("camelCase", ToLowerCamelCase::to_lower_camel_case),
    ("snake_case", ToSnakeCase::to_snake_case),
    ("SCREAMING_SNAKE_CASE", ToShoutySnakeCase::to_shouty_snake_case),
];

/// Names the fields or the variants of one type.
pub(super) struct Namer {
    rule: Rule,
    taken: HashSet<String>,
}

impl Namer {
    pub(super) fn new(owner: &Attributes, checks: &mut Checks) -> Self {
        let rule = owner.rename_all.as_ref().and_then(|name| {
            let rule = RULES.iter().find(|(known, _)| *known == name.value());
            if rule.is_none() {
                checks.error(
                    name,
                    format_args!(
                        "`rename_all` must be one of {}",
                        RULES.map(|(name, _)| name).join(", ")
                    ),
                );
            }
            rule
        });
        Self { rule: rule.map_or(str::to_owned, |(_, rule)| *rule), taken: HashSet::new() }
    }

    /// The Avro name of the item that is spelled `rust_name` at `tokens`.
    pub(super) fn name(
        &mut self,
        rust_name: &str,
        tokens: impl ToTokens,
        attributes: &Attributes,
        checks: &mut Checks,
    ) -> String {
        let name = attributes.rename.as_ref().map_or_else(|| (self.rule)(rust_name), LitStr::value);
        let tokens = attributes
            .rename
            .as_ref()
            .map_or(tokens.into_token_stream(), ToTokens::to_token_stream);
        if !self.taken.insert(name.clone()) {
            checks.error(tokens, format_args!("the Avro name `{name}` is used twice"));
        } else {
            check_legal(&name, false, tokens, checks);
        }
        name
    }
}

fn check_legal(name: &str, may_have_dots: bool, tokens: impl ToTokens, checks: &mut Checks) {
    if !(is_legal_name(name) || may_have_dots && name.split('.').all(is_legal_name)) {
        checks.error(
            tokens,
            format_args!(
                "`{name}` is not a legal Avro name, which has only ASCII letters, digits and `_`"
            ),
        );
    }
}

/// The full name of a type called `name` unless it is renamed, in the `namespace` of `owner`.
pub(super) fn full_name(
    name: &str,
    tokens: impl ToTokens,
    attributes: &Attributes,
    owner: &Attributes,
    checks: &mut Checks,
) -> String {
    let tokens =
        attributes.rename.as_ref().map_or(tokens.into_token_stream(), ToTokens::to_token_stream);
    let name = attributes.rename.as_ref().map_or(name.to_owned(), LitStr::value);
    check_legal(&name, true, &tokens, checks);
    if Kind::PRIMITIVES.iter().any(|kind| kind.name() == name) {
        checks.error(tokens, format_args!("`{name}` is the name of a primitive type"));
    }
    match owner.namespace.as_ref().map(LitStr::value) {
        Some(namespace) if !name.contains('.') => format!("{namespace}.{name}"),
        _ => name,
    }
}

pub(super) fn check_namespace(attributes: &Attributes, checks: &mut Checks) {
    attributes
        .namespace
        .as_ref()
        .inspect(|namespace| check_legal(&namespace.value(), true, namespace, checks));
}

/// The JSON object of `first`, then the doc, the aliases and the custom properties.
pub(super) fn attribute_text(first: Vec<(&str, Json)>, attributes: &Attributes) -> String {
    let aliases: Vec<Json> =
        attributes.aliases.iter().map(|alias| Json::String(alias.value())).collect();
    let doc = attributes.doc.as_deref().map(|doc| ("doc", doc.into()));
    let aliases = (!aliases.is_empty()).then_some(("aliases", Json::Array(aliases)));
    let properties = attributes.properties.iter().map(|(key, value)| (&**key, value.clone()));
    Json::object(first.into_iter().chain(doc).chain(aliases).chain(properties)).to_string()
}
