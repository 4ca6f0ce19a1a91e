//! Gives each thread its own copy of a static regular expression.
//!
//! Threads that share one take a lock for every search, and one that finds the lock taken starts
//! with an empty automaton. A copy shares the compiled pattern, and has an automaton of its own.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How many threads get their own clone of a [`PerThread`] value. Any further thread shares one of
/// those clones.
const MAX_COPIES: usize = 64;

/// A value that is built at its first use, like that of a `LazyLock`, and cloned for each thread.
pub struct PerThread<T> {
    build: fn() -> T,
    copies: OnceLock<Copies<T>>,
}

impl<T> PerThread<T> {
    pub const fn new(build: fn() -> T) -> Self {
        Self { build, copies: OnceLock::new() }
    }
}

impl<T: Clone> Deref for PerThread<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.copies.get_or_init(|| Copies::of((self.build)()))
    }
}

/// A value that each thread clones at its first use.
pub struct Copies<T> {
    original: T,
    by_thread: Vec<OnceLock<T>>,
}

impl<T> Copies<T> {
    pub fn of(original: T) -> Self {
        Self { original, by_thread: (0..MAX_COPIES).map(|_| OnceLock::new()).collect() }
    }
}

impl<T: Clone> Deref for Copies<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.by_thread[thread_number() % MAX_COPIES].get_or_init(|| self.original.clone())
    }
}

/// Returns a number that identifies the current thread. Threads are numbered from 0 in the order in
/// which they first call this function.
fn thread_number() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static NUMBER: usize = COUNT.fetch_add(1, Ordering::Relaxed));
    NUMBER.with(|number| *number)
}
