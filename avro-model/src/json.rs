//! JSON that keeps key order and the exact spelling of numbers.

use std::collections::HashMap;
use std::fmt::{self, Write};

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions};

/// A JSON value. `Display` writes it as strict JSON: compact, or indented with `{:#}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, as it was written.
    Number(String),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object, in the order of its text and without repeated keys.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// Parses JSON that may hold comments and trailing commas.
    pub fn parse(text: &str) -> Result<Self, String> {
        let value = parse_ast(text).map_err(|error| error.to_string())?;
        value.as_ref().map(Self::from_ast).ok_or_else(|| "there is no JSON value".to_owned())
    }

    /// An object of these members.
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// A number spelled as `value` prints.
    pub fn number(value: impl fmt::Display) -> Self {
        Self::Number(value.to_string())
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value, if this is a number that parses as a `T`.
    pub fn as_number<T: std::str::FromStr>(&self) -> Option<T> {
        match self {
            Self::Number(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub(crate) fn from_ast(value: &Value<'_>) -> Self {
        match value {
            Value::NullKeyword(_) => Self::Null,
            Value::BooleanLit(literal) => Self::Bool(literal.value),
            Value::NumberLit(literal) => Self::number(literal.value),
            Value::StringLit(literal) => Self::from(&*literal.value),
            Value::Array(array) => Self::Array(array.elements.iter().map(Self::from_ast).collect()),
            Value::Object(object) => {
                let members = last_members(object, |_| ()).into_iter();
                Self::object(members.map(|m| (m.name.as_str(), Self::from_ast(&m.value))))
            }
        }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, f.alternate().then_some(0))
    }
}

impl Json {
    /// With a `level` of indentation, each item and member gets a line.
    fn write(&self, f: &mut fmt::Formatter<'_>, level: Option<usize>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(text) => f.write_str(text),
            Self::String(text) => f.write_str(&quote(text)),
            Self::Array(items) => {
                write_list(f, ['[', ']'], items.iter().map(|item| (None, item)), level)
            }
            Self::Object(members) => write_list(
                f,
                ['{', '}'],
                members.iter().map(|(key, value)| (Some(key), value)),
                level,
            ),
        }
    }
}

fn write_list<'j>(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [char; 2],
    entries: impl ExactSizeIterator<Item = (Option<&'j String>, &'j Json)>,
    level: Option<usize>,
) -> fmt::Result {
    let (level, inner) = (level.filter(|_| entries.len() > 0), level.map(|level| level + 1));
    let new_line = |f: &mut fmt::Formatter<'_>, level: Option<usize>| {
        level.map_or(Ok(()), |level| write!(f, "\n{}", "  ".repeat(level)))
    };
    f.write_char(open)?;
    for (index, (key, value)) in entries.enumerate() {
        f.write_str(if index == 0 { "" } else { "," })?;
        new_line(f, inner)?;
        key.map_or(Ok(()), |key| {
            write!(f, "{}:{}", quote(key), if level.is_some() { " " } else { "" })
        })?;
        value.write(f, inner)?;
    }
    new_line(f, level)?;
    f.write_char(close)
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("every string has a JSON form")
}

/// Parses strict JSON plus comments (as Java does) and trailing commas (as editors leave them).
pub(crate) fn parse_ast(text: &str) -> Result<Option<Value<'_>>, ParseError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?.value)
}

/// The members of `object` that count: of a repeated key, the last. The rest go to `repeated`.
pub(crate) fn last_members<'v, 't>(
    object: &'v Object<'t>,
    mut repeated: impl FnMut(&ObjectProp<'t>),
) -> Vec<&'v ObjectProp<'t>> {
    let all = &object.properties;
    let keys = || all.iter().map(|member| member.name.as_str());
    // Hashing only pays for objects far larger than the usual handful of keys.
    let last: Option<HashMap<&str, usize>> = (all.len() > 16).then(|| keys().zip(0..).collect());
    let mut kept = Vec::with_capacity(all.len());
    for (index, key) in keys().enumerate() {
        let is_last = match &last {
            Some(last) => last[key] == index,
            None => keys().skip(index + 1).all(|later| later != key),
        };
        if is_last { kept.push(&all[index]) } else { repeated(&all[index]) }
    }
    kept
}
