//! Finds the writer's schema of a message, with whatever was prepared for reading it. For an ID
//! that was seen before, that takes no lock, no executor and no allocation.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use arc_swap::ArcSwapOption;
use moka::future::Cache;

use super::SerdeConfig;
use crate::codec::Body;
use crate::registry::{Content, Subject, Version};
use crate::wire::{ContentId, Frame, GlobalId, Guid, Headers, SchemaId, confluent_frame};
use crate::{Error, Limits, Registry, Result, Schema};

/// Slots are filled once and never emptied, which is what lets readers go without a lock.
const SLOTS: usize = 1024;
const PROBES: usize = 8;
/// For the IDs that find no slot.
const OVERFLOW: u64 = 1024;

/// A writer's schema and what was prepared for it. A failure to prepare is kept too: it is as
/// unchanging as the two schemas are.
///
/// All threads read it for each message, so it shares no cache line with what one of them writes.
#[repr(align(128))]
pub(super) struct Writer<P> {
    pub(super) id: SchemaId,
    pub(super) schema: Schema,
    pub(super) prepared: Result<P>,
    pub(super) first_seen: Instant,
    has_raw_body: bool,
}

/// Aligned for the same reason as a [`Writer`].
#[repr(align(128))]
pub(super) struct Writers<P> {
    pub(super) registry: Registry,
    pub(super) config: SerdeConfig,
    prepare: fn(&Schema, &Limits) -> Result<P>,
    /// The subject, where that does not depend on the writer.
    subject: Result<Subject>,
    slots: [OnceLock<Arc<Writer<P>>>; SLOTS],
    overflow: Cache<SchemaId, Arc<Writer<P>>>,
    /// For messages that name no schema, and when to ask again if it is the latest version.
    assumed: ArcSwapOption<(Arc<Writer<P>>, Option<Instant>)>,
}

/// A message whose writer is known.
pub(super) struct Opened<'w, 'de, P> {
    pub(super) writer: Held<'w, P>,
    bytes: &'de [u8],
}

pub(super) enum Held<'w, P> {
    InSlot(&'w Writer<P>),
    Shared(Arc<Writer<P>>),
}

impl<P> Deref for Held<'_, P> {
    type Target = Writer<P>;

    #[inline(always)]
    fn deref(&self) -> &Writer<P> {
        match self {
            Self::InSlot(writer) => writer,
            Self::Shared(writer) => writer,
        }
    }
}

impl<P> Writer<P> {
    /// What was prepared, and `bytes` as it should read them.
    #[inline(always)]
    pub(super) fn ready<'de>(&self, bytes: &'de [u8]) -> Result<(&P, Body<'de>)> {
        match &self.prepared {
            Ok(prepared) => Ok((prepared, self.body(bytes))),
            Err(error) => Err(self.unreadable(error)),
        }
    }

    #[inline(always)]
    pub(super) fn body<'de>(&self, bytes: &'de [u8]) -> Body<'de> {
        Body { bytes, is_unprefixed: self.has_raw_body }
    }

    #[cold]
    fn unreadable(&self, error: &Error) -> Error {
        error.clone().context(format_args!("cannot read messages of {}", self.id))
    }
}

impl<'de, P> Opened<'_, 'de, P> {
    #[inline(always)]
    pub(super) fn ready(&self) -> Result<(&P, Body<'de>)> {
        self.writer.ready(self.bytes)
    }
}

/// The slots where `id` may be. IDs are consecutive numbers or hashes, so their low bits will do.
#[inline(always)]
fn places(id: SchemaId) -> impl Iterator<Item = usize> {
    let first = match id {
        SchemaId::Id(number) | SchemaId::Version(number) => number as usize,
        SchemaId::Global(GlobalId(number)) | SchemaId::Content(ContentId(number)) => {
            number as usize
        }
        SchemaId::Guid(Guid([a, b, ..])) => u16::from_le_bytes([a, b]).into(),
        SchemaId::Fingerprint(hash) => hash as usize,
    };
    (0..PROBES).map(move |probe| first.wrapping_add(probe * probe) % SLOTS)
}

impl<P: Send + Sync + 'static> Writers<P> {
    /// `own` is the reader's schema, which the strategies that are per record name a subject after.
    pub(super) fn new(
        registry: &Registry,
        config: SerdeConfig,
        own: Option<&Schema>,
        prepare: fn(&Schema, &Limits) -> Result<P>,
    ) -> Self {
        Self {
            registry: registry.clone(),
            subject: config.subject_of(own),
            config,
            prepare,
            slots: [const { OnceLock::new() }; SLOTS],
            overflow: Cache::new(OVERFLOW),
            assumed: ArcSwapOption::empty(),
        }
    }

    /// The writer and the body of a message whose ID has a slot.
    #[inline(always)]
    pub(super) fn known<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Option<(&Writer<P>, &'de [u8])> {
        if !self.config.format.is_confluent() {
            return self.known_in_any_format(payload, headers);
        }
        let Frame { id, body } = confluent_frame(self.config.role, payload, headers).ok()??;
        // Only the search for the usual kind of ID is inlined.
        let writer = match id {
            SchemaId::Id(number) => self.in_slot(SchemaId::Id(number)),
            SchemaId::Guid(guid) => self.guid_in_slot(guid),
            _ => None,
        };
        Some((writer?, body))
    }

    #[inline(never)]
    fn guid_in_slot(&self, guid: Guid) -> Option<&Writer<P>> {
        self.in_slot(SchemaId::Guid(guid))
    }

    #[inline(never)]
    fn known_in_any_format<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Option<(&Writer<P>, &'de [u8])> {
        let Frame { id, body } =
            self.config.format.read_optional(self.config.role, payload, headers).ok()??;
        Some((self.in_slot(id)?, body))
    }

    #[inline(always)]
    fn in_slot(&self, id: SchemaId) -> Option<&Writer<P>> {
        // `find` stays out of line in a future, and takes the ID through memory.
        for place in places(id) {
            let writer = self.slots[place].get()?;
            if writer.id == id {
                return Some(writer);
            }
        }
        None
    }

    /// Opens the message if that needs no I/O, and otherwise says which ID to [`fetch`](Self::fetch).
    #[inline]
    pub(super) fn try_open<'de>(
        &self,
        payload: &'de [u8],
        headers: &(impl Headers + ?Sized),
    ) -> Result<Attempt<'_, 'de, P>> {
        let SerdeConfig { format, role, assumed, .. } = &self.config;
        let (writer, id, bytes) = match format.read_optional(*role, payload, headers)? {
            Some(Frame { id, body }) => (self.in_slot(id).map(Held::InSlot), Some(id), body),
            None if assumed.is_some() => {
                let assumed = self.assumed.load();
                let current = assumed
                    .as_deref()
                    .filter(|(_, expiry)| expiry.is_none_or(|expiry| Instant::now() < expiry));
                (current.map(|(writer, _)| Held::Shared(writer.clone())), None, payload)
            }
            None => return Err(format.unnamed(payload)),
        };
        Ok(writer.map(|writer| Opened { writer, bytes }).ok_or(Miss { id, bytes }))
    }

    /// The headers are not held across the `await`, so they need not be `Sync`.
    #[inline]
    pub(super) fn open<'w, 'de, H: Headers + ?Sized>(
        &'w self,
        payload: &'de [u8],
        headers: &H,
    ) -> impl Future<Output = Result<Opened<'w, 'de, P>>> + use<'w, 'de, P, H> {
        let attempt = self.try_open(payload, headers);
        async move {
            match attempt? {
                Ok(opened) => Ok(opened),
                Err(miss) => Box::pin(self.fetch(miss)).await,
            }
        }
    }

    pub(super) async fn fetch<'de>(
        &self,
        Miss { id, bytes }: Miss<'de>,
    ) -> Result<Opened<'_, 'de, P>> {
        let writer = match (id, &self.config.assumed) {
            (Some(id), _) => self.fetch_id(id).await?,
            (None, version) => {
                self.fetch_assumed(version.as_ref().unwrap_or(&Version::Latest)).await?
            }
        };
        Ok(Opened { writer: Held::Shared(writer), bytes })
    }

    pub(super) async fn fetch_id(&self, id: SchemaId) -> Result<Arc<Writer<P>>> {
        if let Some(writer) = self.overflow.get(&id).await {
            return Ok(writer);
        }
        let stored = self.registry.stored(id, self.subject.as_ref().ok()).await?;
        let writer = self.writer(id, &stored.schema, &stored.content);
        if !places(id).any(|place| self.slots[place].get_or_init(|| writer.clone()).id == id) {
            self.overflow.insert(id, writer.clone()).await;
        }
        Ok(writer)
    }

    async fn fetch_assumed(&self, version: &Version) -> Result<Arc<Writer<P>>> {
        let subject = self.subject.as_ref().map_err(Clone::clone)?;
        let writer =
            match (self.registry.fresh_version(subject, version).await, self.assumed.load_full()) {
                (Ok(found), _) => {
                    let id = found
                        .content
                        .ids
                        .iter()
                        .next()
                        .unwrap_or(SchemaId::Fingerprint(found.schema.fingerprint()));
                    self.writer(id, &found.schema, &found.content)
                }
                (Err(error), Some(expired)) if error.is_retriable() => {
                    tracing::warn!(%error, "staying with the assumed schema version");
                    expired.0.clone()
                }
                // No message is to blame if the version that all of them need is missing.
                (Err(error), _) if error.is_bad_message() => {
                    return Err(Error::new(
                        crate::ErrorKind::Config,
                        format_args!("cannot get the version to assume: {error}"),
                    ));
                }
                (Err(error), _) => return Err(error),
            };
        let expiry =
            (*version == Version::Latest).then(|| Instant::now() + self.registry.latest_ttl());
        self.assumed.store(Some(Arc::new((writer.clone(), expiry))));
        Ok(writer)
    }

    fn writer(&self, id: SchemaId, schema: &Schema, content: &Content) -> Arc<Writer<P>> {
        let config = &self.config;
        let prepared = config
            .check_rules(&content.rules, |rule| rule.on_read)
            .and_then(|()| (self.prepare)(schema, &config.limits));
        Arc::new(Writer {
            id,
            schema: schema.clone(),
            prepared,
            first_seen: Instant::now(),
            has_raw_body: config.format.has_raw_body(schema),
        })
    }
}

pub(super) type Attempt<'w, 'de, P> = std::result::Result<Opened<'w, 'de, P>, Miss<'de>>;

/// A message whose writer has to be fetched: that of an ID, or the assumed one.
pub(super) struct Miss<'de> {
    id: Option<SchemaId>,
    bytes: &'de [u8],
}
