//! What a kind of registry has to do. Caching, references and policy are built on top, once.

use async_trait::async_trait;

use super::{Content, Deletion, Entry, Ids, Reference, Source, Subject, Verdict, Version};
use crate::wire::SchemaId;
use crate::{Compatibility, Error, ErrorKind, Result};

/// A kind of schema registry. Implement it under [`async_trait`](super::async_trait), and pass it
/// to [`Registry::with_backend`](super::Registry::with_backend).
///
/// The kind of an error matters: [`ErrorKind::NotFound`] says that a message is bad, and
/// [`ErrorKind::Unavailable`] that trying again may help. Only `content` is needed for reading;
/// the other methods fail by default.
#[async_trait]
#[expect(unused_variables, reason = "the names document the methods that fail by default")]
pub trait Backend: Send + Sync + 'static {
    /// The schema with this ID. `subject` is where it is expected, if that is known.
    async fn content(&self, id: SchemaId, subject: Option<&Subject>) -> Result<Content>;

    /// A version of a subject.
    async fn version(&self, subject: &Subject, version: &Version) -> Result<Entry> {
        Err(unsupported("fetch a version"))
    }

    /// What a reference points at, even if that has since been hidden.
    async fn referenced(&self, reference: &Reference) -> Result<Content> {
        Ok(self.version(&reference.subject, &reference.version).await?.content)
    }

    /// The versions of a subject, oldest first.
    async fn versions(&self, subject: &Subject) -> Result<Vec<Version>> {
        Err(unsupported("list versions"))
    }

    /// Adds a version, unless the subject has this one already.
    async fn register(&self, subject: &Subject, source: &Source) -> Result<Ids> {
        Err(unsupported("register a schema"))
    }

    /// The version of a subject that is this schema.
    async fn look_up(&self, subject: &Subject, source: &Source) -> Result<Entry> {
        Err(unsupported("look a schema up"))
    }

    /// Every subject.
    async fn subjects(&self) -> Result<Vec<Subject>> {
        Err(unsupported("list subjects"))
    }

    /// Deletes one version, or with `None` the whole subject.
    async fn delete(
        &self,
        subject: &Subject,
        version: Option<&Version>,
        deletion: Deletion,
    ) -> Result<()> {
        Err(unsupported("delete"))
    }

    /// Whether registering this schema would pass the subject's compatibility level.
    async fn check(&self, subject: &Subject, source: &Source) -> Result<Verdict> {
        Err(unsupported("check compatibility"))
    }

    /// The level in force for a subject, or with `None` the global one.
    async fn level(&self, subject: Option<&Subject>) -> Result<Compatibility> {
        Err(unsupported("tell a compatibility level"))
    }

    /// Sets the level of a subject, or with `None` the global one.
    async fn set_level(&self, subject: Option<&Subject>, level: Compatibility) -> Result<()> {
        Err(unsupported("set a compatibility level"))
    }
}

fn unsupported(action: &str) -> Error {
    Error::new(
        ErrorKind::Config,
        format_args!("the client for this kind of registry cannot {action}"),
    )
}

/// `None` for what the registry does not have.
pub(crate) fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
