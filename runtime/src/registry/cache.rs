//! What is remembered of a registry's answers. Only what an ID means is kept without expiry, no
//! failure but "not found" is kept at all, and everything is bounded.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use moka::future::Cache;
use tokio::sync::Semaphore;

use super::{Registered, Stored, Subject, Version};
use crate::wire::SchemaId;
use crate::{Error, ErrorKind, Result, Schema};

/// Of schema text with its references, in each of the caches that hold schemas.
const CACHED_BYTES: u64 = 128 << 20;
/// What an entry counts as at least, which bounds their number.
const ENTRY_BYTES: usize = 16 << 10;

const UNKNOWN_IDS: u64 = 1024;
/// Short, since a replica can lag behind the registration.
const UNKNOWN_ID_TTL: Duration = Duration::from_secs(5);

/// So many IDs can turn out unknown at once, and after that one in each interval.
const MISS_BURST: u32 = 32;
const MISS_INTERVAL: Duration = Duration::from_millis(100);
const CONCURRENT_FETCHES: usize = 16;

type Key = (SchemaId, Option<Subject>);

pub(super) struct Caches {
    by_id: Cache<Key, Arc<Stored>>,
    /// Versions that messages name. Deleting a subject for good frees its numbers.
    by_number: Cache<Key, Arc<Stored>>,
    unknown: Cache<Key, Error>,
    by_version: Cache<(Subject, Version), Registered>,
    fetches: Semaphore,
    /// When the misses so far will have been paid off, at one in each interval.
    misses_paid_at: Mutex<Instant>,
}

fn weight(schema: &Schema) -> u32 {
    schema.json().len().max(ENTRY_BYTES).try_into().unwrap_or(u32::MAX)
}

impl Caches {
    pub(super) fn new(version_ttl: Duration) -> Self {
        let stored = || {
            Cache::builder()
                .max_capacity(CACHED_BYTES)
                .weigher(|_, stored: &Arc<Stored>| weight(&stored.schema))
        };
        let by_version = Cache::builder()
            .max_capacity(CACHED_BYTES)
            .weigher(|_, version: &Registered| weight(&version.schema));
        Self {
            by_id: stored().build(),
            by_number: stored().time_to_live(version_ttl).build(),
            unknown: Cache::builder()
                .max_capacity(UNKNOWN_IDS)
                .time_to_live(UNKNOWN_ID_TTL)
                .build(),
            by_version: by_version.time_to_live(version_ttl).build(),
            fetches: Semaphore::new(CONCURRENT_FETCHES),
            misses_paid_at: Mutex::new(Instant::now()),
        }
    }

    /// Concurrent callers share one `fetch`. If the one that runs it is cancelled, another takes over.
    pub(super) async fn stored(
        &self,
        id: SchemaId,
        subject: Option<&Subject>,
        fetch: impl Future<Output = Result<Stored>>,
    ) -> Result<Arc<Stored>> {
        let key = (id, subject.cloned());
        let guarded = async {
            if let Some(error) = self.unknown.get(&key).await {
                return Err(error);
            }
            let _permit = self.fetches.acquire().await;
            self.check_miss_rate()?;
            let outcome = fetch.await;
            if let Err(error) = &outcome
                && error.is_bad_message()
            {
                self.count_miss();
                self.unknown.insert(key.clone(), error.clone()).await;
            }
            outcome.map(Arc::new)
        };
        let cache = if matches!(id, SchemaId::Version(_)) { &self.by_number } else { &self.by_id };
        cache.try_get_with_by_ref(&key, Box::pin(guarded)).await.map_err(Arc::unwrap_or_clone)
    }

    pub(super) async fn version(
        &self,
        subject: &Subject,
        version: &Version,
        fetch: impl Future<Output = Result<Registered>>,
    ) -> Result<Registered> {
        self.by_version
            .try_get_with((subject.clone(), version.clone()), Box::pin(fetch))
            .await
            .map_err(Arc::unwrap_or_clone)
    }

    pub(super) fn forget_changeable(&self) {
        self.unknown.invalidate_all();
        self.by_number.invalidate_all();
        self.by_version.invalidate_all();
    }

    /// The error is one to retry: an ID that was not asked about may well be a good one.
    fn check_miss_rate(&self) -> Result<()> {
        let paid_at = *self.misses_paid_at.lock().unwrap_or_else(PoisonError::into_inner);
        if paid_at.saturating_duration_since(Instant::now()) < MISS_INTERVAL * MISS_BURST {
            return Ok(());
        }
        tracing::warn!("holding back look-ups after a flood of unknown schema IDs");
        Err(Error::new(
            ErrorKind::Unavailable,
            "so many IDs have just turned out unknown that look-ups are held back; try again",
        ))
    }

    fn count_miss(&self) {
        let mut paid_at = self.misses_paid_at.lock().unwrap_or_else(PoisonError::into_inner);
        *paid_at = Instant::now().max(*paid_at) + MISS_INTERVAL;
    }
}
