//! Checks that messages conform to a topic's subject, without decoding them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use tokio::sync::Mutex;

use super::SerdeConfig;
use super::writers::{self, Writers};
use crate::codec::Body;
use crate::dynamic::validate::Validate;
use crate::dynamic::walk::walk;
use crate::registry::backend::found;
use crate::registry::{Subject, Version, background};
use crate::wire::{Frame, Headers, SchemaId};
use crate::{Compatibility, Error, ErrorKind, Registry, Result, Schema};

/// An ID that a subject lacks makes it be read again, but no more often than this.
const RECHECK: Duration = Duration::from_secs(1);
const MAX_SUBJECTS: usize = 1024;

/// For gateways and consumers: checks that a message conforms to a topic's subject.
///
/// A message that names a schema must name a version of the subject, and be valid under it. For one
/// that names none, the subject's compatibility level picks the version:
///
/// | Level | Version |
/// |---|---|
/// | `NONE` | no check |
/// | `BACKWARD`, `FULL` and their transitive forms | the latest |
/// | `FORWARD` | the one before the latest |
/// | `FORWARD_TRANSITIVE` | the first |
#[derive(Clone)]
pub struct Validator(Arc<Inner>);

struct Inner {
    writers: Writers<Approval>,
    made_at: Instant,
    /// The subject, unless each record has its own.
    subject: Option<Subject>,
    histories: ArcSwap<HashMap<Subject, Arc<History>>>,
    /// Held while a subject is read, so that concurrent messages share the requests.
    reading: Mutex<()>,
}

/// Until when a writer counts as a version of its subject without another look at the history, in
/// nanoseconds since the validator was made.
#[derive(Default)]
struct Approval(AtomicU64);

type Writer = writers::Writer<Approval>;

/// What a subject held at one time.
struct History {
    read_at: Instant,
    /// When it was read, or was last kept through an outage.
    renewed_at: Instant,
    ids: HashSet<SchemaId>,
    /// What messages that name no schema are checked against; an error if the subject is empty.
    unnamed: Result<Option<Schema>>,
}

impl Validator {
    /// For the values of `topic`, in Confluent's formats.
    pub fn for_topic(registry: &Registry, topic: &str) -> Self {
        Self::with_config(registry, SerdeConfig::topic(topic))
    }

    /// For keys, other formats and other subject strategies.
    pub fn with_config(registry: &Registry, config: SerdeConfig) -> Self {
        let subject = config.subject_of(None).ok();
        // No value is made, so no rule would run.
        let config = config.ignore_data_rules();
        let writers = Writers::new(registry, config, None, |_, _| Ok(Approval::default()));
        Self(Arc::new(Inner {
            writers,
            made_at: Instant::now(),
            subject,
            histories: ArcSwap::default(),
            reading: Mutex::new(()),
        }))
    }

    /// A tombstone conforms. [`Error::is_bad_message`] tells a message that does not from a
    /// registry that could not be asked.
    pub async fn validate(
        &self,
        payload: Option<&[u8]>,
        headers: &(impl Headers + ?Sized),
    ) -> Result<()> {
        match self.try_validate(payload, headers)? {
            Some((id, bytes)) => Box::pin(self.validate_slowly(id, bytes)).await,
            None => Ok(()),
        }
    }

    pub(crate) fn validate_blocking(
        &self,
        payload: Option<&[u8]>,
        headers: &(impl Headers + ?Sized),
    ) -> Result<()> {
        self.try_validate(payload, headers)?
            .map_or(Ok(()), |(id, bytes)| background::block_on(self.validate_slowly(id, bytes)))
    }

    /// Validates if that needs no I/O, and otherwise returns the message's ID and body.
    fn try_validate<'m>(
        &self,
        payload: Option<&'m [u8]>,
        headers: &(impl Headers + ?Sized),
    ) -> Result<Option<(Option<SchemaId>, &'m [u8])>> {
        let (Some(payload), writers) = (payload, &self.0.writers) else {
            return Ok(None);
        };
        let known = writers.known(payload, headers);
        if let Some((writer, bytes)) = known
            && self.is_approved(writer)
        {
            return self.conforms(&writer.schema, writer.body(bytes)).map(|()| None);
        }
        let frame = writers.config.format.read_optional(writers.config.role, payload, headers)?;
        let (id, bytes) = frame.map_or((None, payload), |Frame { id, body }| (Some(id), body));
        let writer = known.map(|(writer, _)| writer);
        if id.is_some() && writer.is_none() {
            return Ok(Some((id, bytes)));
        }
        let (subject, histories) =
            (self.subject(writer.map(|writer| &writer.schema))?, self.0.histories.load());
        match histories.get(&*subject).filter(|history| self.is_current(history, writer)) {
            Some(history) => self.check(&subject, history, writer, bytes).map(|()| None),
            None => Ok(Some((id, bytes))),
        }
    }

    async fn validate_slowly(&self, id: Option<SchemaId>, bytes: &[u8]) -> Result<()> {
        let writer = match id {
            Some(id) => Some(self.0.writers.fetch_id(id).await?),
            None => None,
        };
        let subject = self.subject(writer.as_ref().map(|writer| &writer.schema))?;
        let history = self.history(&subject, writer.as_deref()).await?;
        self.check(&subject, &history, writer.as_deref(), bytes)
    }

    fn subject(&self, writer: Option<&Schema>) -> Result<Cow<'_, Subject>> {
        let config = &self.0.writers.config;
        match &self.0.subject {
            Some(subject) => Ok(Cow::Borrowed(subject)),
            None if config.strategy.is_per_record()
                && writer.is_none_or(|writer| writer.full_name().is_none()) =>
            {
                Err(Error::new(
                    ErrorKind::Frame,
                    "each record has its own subject here, and the message names no record",
                ))
            }
            None => config.subject_of(writer).map(Cow::Owned),
        }
    }

    /// Approves `writer` for as long as `history` is current.
    fn approve(&self, writer: &Writer, history: &History) {
        let ttl = self.0.writers.registry.latest_ttl();
        let until = (history.renewed_at - self.0.made_at).saturating_add(ttl).as_nanos();
        if let Ok(Approval(nanos)) = &writer.prepared {
            nanos.store(until.try_into().unwrap_or(u64::MAX), Ordering::Relaxed);
        }
    }

    #[inline]
    fn is_approved(&self, writer: &Writer) -> bool {
        writer.prepared.as_ref().is_ok_and(|Approval(nanos)| {
            self.0.made_at.elapsed() < Duration::from_nanos(nanos.load(Ordering::Relaxed))
        })
    }

    /// An ID is refused only by what was read after it was first seen, so a new version never is.
    fn is_current(&self, history: &History, writer: Option<&Writer>) -> bool {
        let ttl = self.0.writers.registry.latest_ttl();
        match writer.filter(|writer| !history.ids.contains(&writer.id)) {
            Some(stranger) => {
                history.read_at >= stranger.first_seen
                    && history.read_at.elapsed() < ttl.min(RECHECK)
            }
            None => history.renewed_at.elapsed() < ttl,
        }
    }

    fn check(
        &self,
        subject: &Subject,
        history: &History,
        writer: Option<&Writer>,
        bytes: &[u8],
    ) -> Result<()> {
        let schema = match (writer, &history.unnamed) {
            (Some(writer), _) if history.ids.contains(&writer.id) => {
                self.approve(writer, history);
                &writer.schema
            }
            (Some(Writer { id, .. }), _) => {
                return Err(Error::new(
                    ErrorKind::Incompatible,
                    format_args!("{id} is not a version of the subject `{subject}`"),
                ));
            }
            (None, Ok(Some(schema))) => schema,
            (None, Ok(None)) => return Ok(()),
            (None, Err(error)) => return Err(error.clone()),
        };
        let is_unprefixed = self.0.writers.config.format.has_raw_body(schema);
        self.conforms(schema, Body { bytes, is_unprefixed })
    }

    #[inline]
    fn conforms(&self, schema: &Schema, body: Body<'_>) -> Result<()> {
        walk::<Validate>(schema.graph(), schema.root(), body, &self.0.writers.config.limits)
    }

    async fn history(&self, subject: &Subject, writer: Option<&Writer>) -> Result<Arc<History>> {
        let asked_at = Instant::now();
        let _reading = self.0.reading.lock().await;
        let mut histories = HashMap::clone(&self.0.histories.load());
        let known = histories.get(subject).cloned();
        if let Some(known) = known
            .as_ref()
            .filter(|known| known.read_at >= asked_at || self.is_current(known, writer))
        {
            return Ok(known.clone());
        }
        let history = Arc::new(match (self.read_history(subject).await, known) {
            (Err(error), Some(known))
                if error.is_retriable()
                    && writer.is_none_or(|writer| known.ids.contains(&writer.id)) =>
            {
                tracing::warn!(%error, %subject, "validating against the versions last seen");
                History {
                    read_at: known.read_at,
                    renewed_at: Instant::now(),
                    ids: known.ids.clone(),
                    unnamed: known.unnamed.clone(),
                }
            }
            (outcome, _) => outcome?,
        });
        if histories.len() >= MAX_SUBJECTS {
            histories.clear();
        }
        histories.insert(subject.clone(), history.clone());
        self.0.histories.store(Arc::new(histories));
        Ok(history)
    }

    async fn read_history(&self, subject: &Subject) -> Result<History> {
        let (registry, read_at) = (&self.0.writers.registry, Instant::now());
        let (mut ids, mut schemas) = (HashSet::new(), Vec::new());
        for version in found(registry.versions(subject).await)?.unwrap_or_default() {
            let number = if let Version::Number(number) = version {
                Some(SchemaId::Version(number))
            } else {
                None
            };
            if let Some(registered) = found(registry.version(subject, version).await)? {
                ids.extend(registered.content.ids.iter().chain(number));
                schemas.push(registered.schema);
            }
        }
        let position = match registry.level(Some(subject)).await? {
            Compatibility::None => None,
            Compatibility::Forward => Some(schemas.len().saturating_sub(2)),
            Compatibility::ForwardTransitive => Some(0),
            _ => Some(schemas.len().saturating_sub(1)),
        };
        let empty = || {
            Error::new(ErrorKind::NotFound, format_args!("the subject `{subject}` has no versions"))
        };
        Ok(History {
            read_at,
            renewed_at: read_at,
            ids,
            unnamed: position
                .map(|position| schemas.get(position).cloned().ok_or_else(empty))
                .transpose(),
        })
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Validator").field("subject", &self.0.subject).finish_non_exhaustive()
    }
}
