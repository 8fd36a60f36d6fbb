//! Reads `#[avro(…)]` and doc comments.

use avro_build::internal::nearest;
use avro_model::Json;
use proc_macro2::{Ident, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Lit, LitInt, LitStr, Result, Token};

const KEYS: [&str; 21] = [
    "alias",
    "compatibility",
    "crate",
    "default",
    "field",
    "history",
    "logical_type",
    "namespace",
    "other",
    "precision",
    "property",
    "references",
    "rename",
    "rename_all",
    "scale",
    "schema",
    "size",
    "skip",
    "transparent",
    "with",
    "doc",
];

/// Attributes that the specification gives a meaning, and that a custom property cannot be.
const RESERVED: [&str; 12] = [
    "type",
    "name",
    "namespace",
    "aliases",
    "doc",
    "default",
    "fields",
    "symbols",
    "size",
    "logicalType",
    "precision",
    "scale",
];

/// Every attribute of one type, field or variant. Its user says which of them apply there.
#[derive(Default)]
pub(crate) struct Attributes {
    /// The key of each attribute that was given.
    keys: Vec<Ident>,
    /// The same for `#[serde(…)]`.
    serde_keys: Vec<Ident>,
    pub(crate) doc: Option<String>,
    pub(crate) aliases: Vec<LitStr>,
    pub(crate) compatibility: Option<LitStr>,
    pub(crate) runtime: Option<syn::Path>,
    /// `Some(None)` for a bare `default`.
    pub(crate) default: Option<Option<Expr>>,
    pub(crate) field: Option<LitStr>,
    pub(crate) history: Vec<LitStr>,
    pub(crate) logical_type: Option<LitStr>,
    pub(crate) namespace: Option<LitStr>,
    pub(crate) precision: Option<LitInt>,
    pub(crate) properties: Vec<(String, Json)>,
    pub(crate) references: Vec<LitStr>,
    pub(crate) rename: Option<LitStr>,
    pub(crate) rename_all: Option<LitStr>,
    pub(crate) scale: Option<LitInt>,
    pub(crate) schema: Option<LitStr>,
    pub(crate) size: Option<LitInt>,
    pub(crate) with: Option<syn::Type>,
}

impl Attributes {
    pub(crate) fn parse(attributes: &[syn::Attribute], errors: &mut Vec<Error>) -> Self {
        let mut parsed = Self {
            doc: doc_text(attributes),
            serde_keys: serde_keys(attributes),
            ..Self::default()
        };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("avro")) {
            let outcome = attribute.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    // After a mistake, go on at the next comma, so that one build shows them all.
                    let outcome = parsed.parse_one(input).and_then(|()| {
                        match input.is_empty() || input.peek(Token![,]) {
                            true => Ok(()),
                            false => Err(input.error("expected `,`")),
                        }
                    });
                    errors.extend(outcome.err());
                    while input.parse::<TokenTree>().is_ok_and(
                        |token| !matches!(token, TokenTree::Punct(p) if p.as_char() == ','),
                    ) {}
                }
                Ok(())
            });
            errors.extend(outcome.err());
        }
        parsed
    }

    fn parse_one(&mut self, input: ParseStream<'_>) -> Result<()> {
        let key = Ident::parse_any(input)?;
        let name = key.to_string();
        if !["alias", "history", "property", "references"].contains(&&*name)
            && self.keys.contains(&key)
        {
            return Err(Error::new(key.span(), format!("`{key}` is given twice")));
        }
        match &*name {
            "alias" => self.aliases.push(value(input)?),
            "compatibility" => self.compatibility = Some(value(input)?),
            "crate" => self.runtime = Some(maybe_quoted(input)?),
            "default" => {
                let default = input.peek(Token![=]).then(|| value(input)).transpose()?;
                self.default = Some(default.map(not_a_function_name).transpose()?)
            }
            "doc" => self.doc = Some(value::<LitStr>(input)?.value()),
            "field" => self.field = Some(value(input)?),
            "history" => self.history.extend(list::<LitStr>(input)?),
            "logical_type" => self.logical_type = Some(value(input)?),
            "namespace" => self.namespace = Some(value(input)?),
            "precision" => self.precision = Some(value(input)?),
            "property" => {
                list(input)?.into_iter().try_for_each(|property| self.add_property(property))?
            }
            "references" => self.references.push(value(input)?),
            "rename" => self.rename = Some(value(input)?),
            "rename_all" => self.rename_all = Some(value(input)?),
            "scale" => self.scale = Some(value(input)?),
            "schema" => self.schema = Some(value(input)?),
            "size" => self.size = Some(value(input)?),
            "with" => self.with = Some(maybe_quoted(input)?),
            "other" | "skip" | "transparent" => {}
            _ => {
                let hint = nearest(&name, KEYS)
                    .map(|known| format!("; did you mean `{known}`?"))
                    .unwrap_or_else(|| format!("; there are {}", KEYS.join(", ")));
                return Err(Error::new(key.span(), format!("unknown attribute `{key}`{hint}")));
            }
        }
        self.keys.push(key);
        Ok(())
    }

    fn add_property(&mut self, Property(key, value): Property) -> Result<()> {
        let name = key.value();
        if RESERVED.contains(&&*name) {
            return Err(Error::new(
                key.span(),
                format!("`{name}` has a meaning in Avro, so it cannot be a custom property"),
            ));
        } else if self.properties.iter().any(|(known, _)| *known == name) {
            return Err(Error::new(key.span(), format!("the property `{name}` is given twice")));
        }
        self.properties.push((name, value));
        Ok(())
    }

    /// The key, if that attribute was given.
    pub(crate) fn key(&self, name: &str) -> Option<&Ident> {
        self.keys.iter().find(|key| *key == name)
    }

    /// An error for each serde attribute that a reader would expect to shape the schema, and that
    /// `#[avro(…)]` leaves open. Ignoring it would misname a field, or publish a skipped one.
    pub(crate) fn left_to_serde(&self) -> impl Iterator<Item = Error> {
        self.serde_keys.iter().filter_map(|key| {
            let (counterpart, advice) = match &*key.to_string() {
                "skip" | "skip_serializing" => (
                    "rename",
                    "add `#[avro(skip)]`, or `#[avro(rename = …)]` to write it all the same",
                ),
                "rename" => ("rename", "name it with `#[avro(rename = …)]` too"),
                "rename_all" => {
                    ("rename_all", "choose the case with `#[avro(rename_all = …)]` too")
                }
                _ => return None,
            };
            let is_open = self.key(counterpart).or(self.key("skip")).is_none();
            is_open.then(|| {
                Error::new(key.span(), format!("serde's `{key}` does not apply to Avro; {advice}"))
            })
        })
    }

    /// An error for each attribute that is not among the space-separated `allowed` ones.
    pub(crate) fn misplaced(&self, allowed: &str, place: &str) -> Vec<Error> {
        let misplaced = self.keys.iter().filter(|key| !allowed.split(' ').any(|name| *key == name));
        misplaced
            .map(|key| Error::new(key.span(), format!("`{key}` does not apply to {place}")))
            .collect()
    }
}

fn value<T: Parse>(input: ParseStream<'_>) -> Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

fn serde_keys(attributes: &[syn::Attribute]) -> Vec<Ident> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    let entries = lists.filter_map(|list| {
        list.parse_args_with(Punctuated::<syn::Meta, Token![,]>::parse_terminated).ok()
    });
    entries.flatten().filter_map(|entry| entry.path().get_ident().cloned()).collect()
}

/// Serde's `default = "function"` would silently become the text of a string field.
fn not_a_function_name(default: Expr) -> Result<Expr> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = &default
        && let Ok(path) = text.parse::<syn::Path>()
        && (path.segments.len() > 1 || text.value().starts_with("default_"))
    {
        let name = text.value();
        let message = format!(
            "`default` takes a value: write `{name}()` to call that function, or `{name:?}.into()` for that text"
        );
        return Err(Error::new(text.span(), message));
    }
    Ok(default)
}

/// Serde wants paths in quotes, so both spellings work.
fn maybe_quoted<T: Parse>(input: ParseStream<'_>) -> Result<T> {
    input.parse::<Token![=]>()?;
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}

fn list<T: Parse>(input: ParseStream<'_>) -> Result<Punctuated<T, Token![,]>> {
    let content;
    syn::parenthesized!(content in input);
    // Parsed apart, so that a mistake inside is not reported again as tokens left over.
    syn::parse::Parser::parse2(Punctuated::parse_terminated, content.parse()?)
}

/// `key = "text"`, `"a.key" = 1`, `key = true` or `key = json("[1, 2]")`.
struct Property(LitStr, Json);

impl Parse for Property {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let key = match input.parse::<Option<LitStr>>()? {
            Some(key) => key,
            None => Ident::parse_any(input)
                .map(|key| LitStr::new(&key.unraw().to_string(), key.span()))?,
        };
        input.parse::<Token![=]>()?;
        let expected = "expected a string, a number, a boolean or `json(\"…\")`";
        if input.peek(syn::Ident) {
            let (function, texts) = (input.parse::<Ident>()?, list::<LitStr>(input)?);
            let text = texts.first().filter(|_| function == "json" && texts.len() == 1);
            let text = text.ok_or_else(|| Error::new(function.span(), expected))?;
            return Json::parse(&text.value())
                .map(|json| Self(key, json))
                .map_err(|cause| Error::new(text.span(), cause));
        }
        let json = match input.parse()? {
            Lit::Str(text) => Json::String(text.value()),
            Lit::Bool(flag) => Json::Bool(flag.value),
            Lit::Int(number) => Json::number(number.base10_digits()),
            Lit::Float(number) => Json::parse(number.base10_digits())
                .map_err(|cause| Error::new(number.span(), cause))?,
            other => return Err(Error::new(other.span(), expected)),
        };
        Ok(Self(key, json))
    }
}

fn doc_text(attributes: &[syn::Attribute]) -> Option<String> {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(
        |attribute| {
            let Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) =
                &attribute.meta.require_name_value().ok()?.value
            else {
                return None;
            };
            let line = line.value();
            Some(line.strip_prefix(' ').unwrap_or(&line).trim_end().to_owned())
        },
    );
    Some(lines.collect::<Vec<_>>().join("\n").trim().to_owned()).filter(|doc| !doc.is_empty())
}
