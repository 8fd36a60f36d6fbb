//! The outcome of a send, which is never lost, even if nobody waits for it.

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker, ready};

use rdkafka::error::KafkaError;
use rdkafka::producer::DeliveryFuture;

use crate::{Error, Result};

/// Where a message was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivered {
    /// The partition.
    pub partition: i32,
    /// The offset.
    pub offset: i64,
}

/// A message on its way. Await it for the brokers' answer, or drop it and leave any failure to
/// [`Producer::flush`](super::Producer::flush).
pub struct Delivery {
    pub(super) future: Option<DeliveryFuture>,
    pub(super) unwatched: Arc<Unwatched>,
}

fn poll_outcome(future: &mut DeliveryFuture, context: &mut Context<'_>) -> Poll<Result<Delivered>> {
    Poll::Ready(match ready!(Pin::new(future).poll(context)) {
        Ok(Ok(delivery)) => {
            Ok(Delivered { partition: delivery.partition, offset: delivery.offset })
        }
        Ok(Err((error, _))) => Err(error.into()),
        Err(_) => Err(KafkaError::Canceled.into()),
    })
}

impl Future for Delivery {
    type Output = Result<Delivered>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let outcome = ready!(poll_outcome(
            self.future.as_mut().expect("a delivery was polled after it ended"),
            context
        ));
        self.future = None;
        Poll::Ready(outcome)
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        if let Some(future) = self.future.take() {
            self.unwatched.lock().watch(future);
        }
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delivery").finish_non_exhaustive()
    }
}

/// The deliveries that were dropped before they ended.
#[derive(Default)]
pub(super) struct Unwatched(Mutex<State>);

#[derive(Default)]
struct State {
    pending: VecDeque<DeliveryFuture>,
    /// How many there may be before those that have ended are swept out.
    sweep_at: usize,
    failures: usize,
    first_failure: Option<Error>,
}

impl State {
    fn watch(&mut self, future: DeliveryFuture) {
        self.pending.push_back(future);
        if self.pending.len() > self.sweep_at {
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        self.pending.retain_mut(|future| {
            match poll_outcome(future, &mut Context::from_waker(Waker::noop())) {
                Poll::Ready(Err(error)) => {
                    tracing::error!(%error, "a message was not delivered");
                    self.failures += 1;
                    self.first_failure.get_or_insert(error);
                    false
                }
                outcome => outcome.is_pending(),
            }
        });
        self.sweep_at = 1024 + 4 * self.pending.len();
    }
}

impl Unwatched {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The failures since the last call, as one error.
    pub(super) fn take_failures(&self) -> Result<()> {
        let mut state = self.lock();
        state.sweep();
        let failures = std::mem::take(&mut state.failures);
        state.first_failure.take().map_or(Ok(()), |first| {
            Err(first.context(format_args!("{failures} messages were not delivered; the first")))
        })
    }
}
