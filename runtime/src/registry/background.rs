//! The thread that does the I/O of callers which have no async runtime, or must not use theirs.

use std::sync::OnceLock;
use std::{io, panic, thread};

use tokio::runtime::{Builder, Handle};

use crate::Result;

/// A runtime that lives as long as the process, so that nothing ever has to drop one.
pub(crate) fn handle() -> Result<&'static Handle> {
    static HANDLE: OnceLock<Result<Handle>> = OnceLock::new();
    let start = || -> io::Result<Handle> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        thread::Builder::new()
            .name("avro-registry".to_owned())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(handle)
    };
    HANDLE.get_or_init(|| Ok(start()?)).as_ref().map_err(Clone::clone)
}

/// Waits for `future`. It is polled on a scoped thread, since the caller's may be inside a runtime,
/// where blocking on another one panics.
pub(crate) fn block_on<T: Send>(future: impl Future<Output = Result<T>> + Send) -> Result<T> {
    let handle = handle()?;
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, || handle.block_on(future))?;
        worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}
