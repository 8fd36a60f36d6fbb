//! What registries hold.

use std::fmt;

use crate::Schema;
use crate::wire::{ContentId, GlobalId, Guid, SchemaId};

/// The name under which a schema's versions are kept: a Confluent subject or an Apicurio artifact.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Subject {
    /// The subject, which may start with a context (`:.eu:orders-value`), or the artifact's ID.
    pub name: String,
    /// Apicurio's group; `None` is its default group.
    pub group: Option<String>,
}

impl Subject {
    /// An Apicurio artifact in a group.
    pub fn in_group(group: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            group: Some(group.into()).filter(|group| !["", "default"].contains(&&**group)),
        }
    }
}

impl From<String> for Subject {
    fn from(name: String) -> Self {
        Self { name, group: None }
    }
}

impl From<&str> for Subject {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl From<&Subject> for Subject {
    fn from(subject: &Subject) -> Self {
        subject.clone()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.group.iter().try_for_each(|group| write!(f, "{group}/"))?;
        f.write_str(&self.name)
    }
}

/// One version of a [`Subject`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// Whichever is the newest.
    Latest,
    /// The version of this number, from 1.
    Number(u32),
    /// An Apicurio version that is not a number, such as `1.2.0`.
    Label(String),
}

impl From<u32> for Version {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Version {
    fn from(text: &str) -> Self {
        match text.parse::<u32>() {
            Ok(number) if number.to_string() == text => Self::Number(number),
            _ if text == "latest" => Self::Latest,
            _ => Self::Label(text.to_owned()),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("latest"),
            Self::Number(number) => number.fmt(f),
            Self::Label(label) => f.write_str(label),
        }
    }
}

/// Every ID that a registry has told of one schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ids {
    /// In Confluent's API.
    pub id: Option<u32>,
    /// In Confluent's API, from version 8.0.
    pub guid: Option<Guid>,
    /// In Apicurio's API.
    pub global_id: Option<GlobalId>,
    /// In Apicurio's API.
    pub content_id: Option<ContentId>,
}

impl Ids {
    /// Those that are known.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = SchemaId> + use<> {
        let Self { id, guid, global_id, content_id } = *self;
        [
            id.map(Into::into),
            guid.map(Into::into),
            global_id.map(Into::into),
            content_id.map(Into::into),
        ]
        .into_iter()
        .flatten()
    }
}

/// A schema's text, with the registered schemas that define the names which it only uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The JSON.
    pub text: String,
    /// Its direct references.
    pub references: Vec<Reference>,
}

impl Source {
    /// A text without references.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), references: Vec::new() }
    }

    /// Says that the type `full_name` is defined by a version of a subject.
    #[must_use]
    pub fn reference(
        mut self,
        full_name: impl Into<String>,
        subject: impl Into<Subject>,
        version: impl Into<Version>,
    ) -> Self {
        self.references.push(Reference {
            name: full_name.into(),
            subject: subject.into(),
            version: version.into(),
        });
        self
    }
}

impl From<&Schema> for Source {
    fn from(schema: &Schema) -> Self {
        Self::new(schema.json())
    }
}

/// Where a type that a schema uses is defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The type's full name.
    pub name: String,
    /// The subject that defines it.
    pub subject: Subject,
    /// Its version.
    pub version: Version,
}

/// An enabled data rule, such as field encryption, which this crate does not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Its name and type, for messages.
    pub description: String,
    /// Whether it applies to writing.
    pub on_write: bool,
    /// Whether it applies to reading.
    pub on_read: bool,
}

/// A stored schema, as a [`Backend`](super::Backend) returns it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// Its text and references.
    pub source: Source,
    /// Its IDs.
    pub ids: Ids,
    /// Its data rules.
    pub rules: Vec<Rule>,
}

/// A version of a subject, as a [`Backend`](super::Backend) returns it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Which version it is; never [`Version::Latest`].
    pub version: Version,
    /// What it holds.
    pub content: Content,
}

/// A version of a subject, with its references resolved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Registered {
    /// Which version it is; never [`Version::Latest`].
    pub version: Version,
    /// The complete schema.
    pub schema: Schema,
    /// The text and the references as they are stored, with the IDs and the rules.
    pub content: Content,
}

/// A registry's answer to whether it would take a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Whether it would.
    pub is_compatible: bool,
    /// Its reasons, if it gives any.
    pub messages: Vec<String>,
}

/// How far a deletion goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletion {
    /// Hidden from the subject, but still readable by ID.
    Soft,
    /// Gone, so that its messages can no longer be read. It must follow a soft deletion.
    Permanent,
}
