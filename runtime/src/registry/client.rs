//! The registry that users hold: a back end behind caches.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use avro_model::Style;

use super::backend::found;
use super::cache::Caches;
use super::{
    Backend, Content, Deletion, Entry, Ids, Registered, RegistryBuilder, Source, Subject, Verdict,
    Version, references,
};
use crate::wire::SchemaId;
use crate::{Compatibility, Error, ErrorKind, Result, Schema};

/// A schema registry. Clones share one connection pool and one cache.
///
/// Requests over HTTP need a Tokio runtime; [`blocking::Registry`](crate::blocking::Registry)
/// brings its own.
#[derive(Clone)]
pub struct Registry(Arc<Inner>);

struct Inner {
    backend: Box<dyn Backend>,
    caches: Caches,
    max_bytes: usize,
    latest_ttl: Duration,
}

/// A schema that was fetched by ID.
#[derive(Debug)]
pub(crate) struct Stored {
    pub(crate) schema: Schema,
    pub(crate) content: Content,
}

impl Registry {
    /// Connects with default settings; see [`RegistryBuilder::new`] for what `url` can be.
    /// No request is made yet.
    pub fn new(url: &str) -> Result<Self> {
        RegistryBuilder::new(url).build()
    }

    /// Starts a registry with other settings.
    pub fn builder(url: &str) -> RegistryBuilder {
        RegistryBuilder::new(url)
    }

    /// A registry of your own kind, with the usual caches in front of it.
    pub fn with_backend(backend: impl Backend) -> Self {
        RegistryBuilder::new("").with_backend(Box::new(backend))
    }

    pub(super) fn assemble(
        backend: Box<dyn Backend>,
        max_bytes: usize,
        latest_ttl: Duration,
    ) -> Self {
        Self(Arc::new(Inner { backend, caches: Caches::new(latest_ttl), max_bytes, latest_ttl }))
    }

    /// The schema with this ID. It is fetched once, however many tasks ask at the same time.
    pub async fn schema(&self, id: impl Into<SchemaId>) -> Result<Schema> {
        Ok(self.stored(id.into(), None).await?.schema.clone())
    }

    /// A version of a subject. [`Version::Latest`] is remembered for a while; see
    /// [`RegistryBuilder::latest_ttl`] and [`refresh`](Self::refresh).
    pub async fn version(
        &self,
        subject: impl Into<Subject>,
        version: impl Into<Version>,
    ) -> Result<Registered> {
        let (subject, version) = (subject.into(), version.into());
        self.0.caches.version(&subject, &version, self.fresh_version(&subject, &version)).await
    }

    /// The newest version of a subject.
    pub async fn latest(&self, subject: impl Into<Subject>) -> Result<Registered> {
        self.version(subject, Version::Latest).await
    }

    /// Forgets whatever can change: versions, and IDs that were not found.
    pub fn refresh(&self) {
        self.0.caches.forget_changeable();
    }

    /// Adds a version to a subject, unless it has this one already. `source` is a `&Schema`, or a
    /// [`Source`] with references.
    pub async fn register(
        &self,
        subject: impl Into<Subject>,
        source: impl Into<Source>,
    ) -> Result<Ids> {
        let subject = subject.into();
        let ids = self.0.backend.register(&subject, &source.into()).await?;
        tracing::info!(%subject, ?ids, "registered a schema");
        self.refresh();
        Ok(ids)
    }

    /// The version of a subject that is this schema. If the registry finds none, a version that
    /// differs only in docs and `avro.java.string`, as Java's generated classes register, counts.
    pub async fn look_up(
        &self,
        subject: impl Into<Subject>,
        source: impl Into<Source>,
    ) -> Result<Registered> {
        let (subject, source) = (subject.into(), source.into());
        if let Some(entry) = found(self.0.backend.look_up(&subject, &source).await)? {
            return self.resolve_entry(entry).await;
        }
        let essence = |schema: &Schema| schema.graph().text(schema.root(), Style::Essential);
        let wanted = essence(&self.resolve(&source).await?);
        for version in self.versions(&subject).await?.into_iter().rev() {
            let candidate = found(self.version(&subject, version).await)?;
            if let Some(equivalent) =
                candidate.filter(|candidate| essence(&candidate.schema) == wanted)
            {
                return Ok(equivalent);
            }
        }
        Err(Error::new(
            ErrorKind::NotFound,
            format_args!("no version of the subject `{subject}` is this schema"),
        ))
    }

    /// Every subject.
    pub async fn subjects(&self) -> Result<Vec<Subject>> {
        self.0.backend.subjects().await
    }

    /// The versions of a subject, oldest first.
    pub async fn versions(&self, subject: impl Into<Subject>) -> Result<Vec<Version>> {
        self.0.backend.versions(&subject.into()).await
    }

    /// Deletes a subject with all its versions.
    pub async fn delete_subject(
        &self,
        subject: impl Into<Subject>,
        deletion: Deletion,
    ) -> Result<()> {
        self.0.backend.delete(&subject.into(), None, deletion).await.inspect(|()| self.refresh())
    }

    /// Deletes one version of a subject.
    pub async fn delete_version(
        &self,
        subject: impl Into<Subject>,
        version: impl Into<Version>,
        deletion: Deletion,
    ) -> Result<()> {
        let (subject, mut version) = (subject.into(), version.into());
        // Otherwise a retry after a lost reply would delete the version before it too.
        if version == Version::Latest {
            version = self.0.backend.version(&subject, &version).await?.version;
        }
        self.0.backend.delete(&subject, Some(&version), deletion).await.inspect(|()| self.refresh())
    }

    /// Asks whether registering this schema would pass the subject's compatibility level.
    pub async fn check(
        &self,
        subject: impl Into<Subject>,
        source: impl Into<Source>,
    ) -> Result<Verdict> {
        self.0.backend.check(&subject.into(), &source.into()).await
    }

    /// The compatibility level in force for a subject, or with `None` the global one.
    pub async fn level(&self, subject: Option<&Subject>) -> Result<Compatibility> {
        self.0.backend.level(subject).await
    }

    /// Sets the compatibility level of a subject, or with `None` the global one.
    pub async fn set_level(&self, subject: Option<&Subject>, level: Compatibility) -> Result<()> {
        self.0.backend.set_level(subject, level).await
    }

    pub(crate) fn latest_ttl(&self) -> Duration {
        self.0.latest_ttl
    }

    /// `subject` tells Confluent which context the ID is in, and is needed for a version.
    pub(crate) async fn stored(
        &self,
        id: SchemaId,
        subject: Option<&Subject>,
    ) -> Result<Arc<Stored>> {
        let fetch = async {
            let content = match (id, subject) {
                // A registry would refuse the request, which blames no message.
                (SchemaId::Version(0 | 0x8000_0000..), _) => {
                    return Err(Error::new(ErrorKind::NotFound, "no subject has such a version"));
                }
                (SchemaId::Version(number), Some(subject)) => {
                    self.0.backend.version(subject, &number.into()).await?.content
                }
                (SchemaId::Version(_), None) => {
                    return Err(Error::new(
                        ErrorKind::Config,
                        "a version in a header needs a topic or a subject to go with it",
                    ));
                }
                _ => self.0.backend.content(id, subject).await?,
            };
            tracing::debug!(%id, "fetched a schema");
            Ok(Stored { schema: self.resolve(&content.source).await?, content })
        };
        self.0
            .caches
            .stored(id, subject, fetch)
            .await
            .map_err(|error| error.context(format_args!("cannot get {id}")))
    }

    pub(crate) async fn fresh_version(
        &self,
        subject: &Subject,
        version: &Version,
    ) -> Result<Registered> {
        self.resolve_entry(self.0.backend.version(subject, version).await?).await
    }

    async fn resolve_entry(&self, Entry { version, content }: Entry) -> Result<Registered> {
        Ok(Registered { version, schema: self.resolve(&content.source).await?, content })
    }

    async fn resolve(&self, source: &Source) -> Result<Schema> {
        references::resolve(&*self.0.backend, source, self.0.max_bytes).await
    }
}

/// Shows no address, which could hold credentials.
impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Registry").finish_non_exhaustive()
    }
}
