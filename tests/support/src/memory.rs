//! An allocator that counts, for the thread that asks.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Install it with `#[global_allocator]`.
pub struct Counting;

/// What a thread has done with the heap while it was measured.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// How often it allocated or grew a block.
    pub allocations: usize,
    /// The most bytes that it held at once.
    pub peak_bytes: isize,
    bytes: isize,
}

thread_local!(static USAGE: Cell<Usage> = const { Cell::new(Usage { allocations: 0, peak_bytes: 0, bytes: 0 }) });

fn count(allocations: usize, change: isize) {
    USAGE.with(|usage| {
        let Usage { allocations: before, peak_bytes, bytes } = usage.get();
        usage.set(Usage {
            allocations: before + allocations,
            peak_bytes: peak_bytes.max(bytes + change),
            bytes: bytes + change,
        });
    });
}

// SAFETY: Every call goes to the system allocator unchanged, and counting does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size().cast_signed());
        // SAFETY: The caller keeps the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, -layout.size().cast_signed());
        // SAFETY: The caller keeps the contract of `dealloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The result of `work`, and its use of the heap.
pub fn heap_usage<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.take();
    drop(std::hint::black_box(Box::new(0u8)));
    assert_eq!(USAGE.take().allocations, 1, "`Counting` is not the global allocator");
    (work(), USAGE.take())
}
