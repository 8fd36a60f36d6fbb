//! Times contenders side by side, and prints tables.

use std::hint::black_box;
use std::time::{Duration, Instant};

const LEAST_ROUNDS: usize = 7;
const TIME_PER_CONTENDER: Duration = Duration::from_millis(400);

/// One pass over all of a workload's items.
pub(crate) struct Contender<'a> {
    items: usize,
    pass: Box<dyn FnMut() + 'a>,
}

/// A pass that calls `handle` on each item. Dropping its result is part of the time.
pub(crate) fn each<'a, I, O>(
    items: &'a [I],
    mut handle: impl FnMut(&'a I) -> O + 'a,
) -> Contender<'a> {
    whole(items.len(), move || {
        for item in items {
            let result = handle(black_box(item));
            black_box(&result);
        }
    })
}

/// A pass that handles so many `items` at once.
pub(crate) fn whole<'a>(items: usize, pass: impl FnMut() + 'a) -> Contender<'a> {
    Contender { items, pass: Box::new(pass) }
}

/// A pass that has `encode` fill one reused buffer with each item. Where a buffer lies in its page
/// moves the time by a third or more, so passes take turns with several.
pub(crate) fn encoding<'a, I, O>(
    items: &'a [I],
    mut encode: impl FnMut(&I, &mut Vec<u8>) -> O + 'a,
) -> Contender<'a> {
    let mut buffers = Vec::from_iter((0..4).map(|_| Vec::with_capacity(1000)));
    whole(items.len(), move || {
        buffers.rotate_left(1);
        let buffer = &mut buffers[0];
        for item in items {
            buffer.clear();
            black_box((&encode(black_box(item), buffer), &*buffer));
        }
    })
}

/// Nanoseconds per item. The contenders take turns, so that noise falls on all of them, and each
/// keeps its fastest pass.
pub(crate) fn race<const N: usize>(mut contenders: [Contender<'_>; N]) -> [f64; N] {
    let (mut best, start, mut rounds) = ([f64::INFINITY; N], Instant::now(), 0);
    while rounds < LEAST_ROUNDS || start.elapsed() < TIME_PER_CONTENDER * N as u32 {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            // A fast contender gets several passes in its turn, so that a slow one does not starve it.
            let turn = Instant::now();
            while turn.elapsed() < Duration::from_millis(3) {
                let pass = Instant::now();
                (contender.pass)();
                *best = best.min(pass.elapsed().as_nanos() as f64 / contender.items as f64);
            }
        }
        rounds += 1;
    }
    best
}

pub(crate) fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

/// A duration in nanoseconds, to three digits or so.
pub(crate) fn time(nanos: f64) -> String {
    match nanos {
        ..100.0 => format!("{nanos:.1} ns"),
        ..10_000.0 => format!("{nanos:.0} ns"),
        ..1e6 => format!("{:.1} µs", nanos / 1e3),
        _ => format!("{:.1} ms", nanos / 1e6),
    }
}

/// How many times as fast as `theirs` we are, and our time.
pub(crate) fn speedup(ours: f64, theirs: f64) -> String {
    format!("{:.1}x ({})", theirs / ours, time(ours))
}

/// Starts a Markdown table.
pub(crate) fn table(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub(crate) fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
}
