//! Lets another thread end a running job early.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: RefCell<Option<Stop>> = const { RefCell::new(None) };
}

/// A flag for cancelling commands. Once a stop is requested, every command that runs inside
/// [`Stop::watching`] ends as if it had timed out.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Runs `work` so that this cancellation flag can stop any command that `work` runs on the
    /// current thread.
    pub fn watching<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = WATCHED.replace(Some(self.clone()));
        let result = work();
        WATCHED.set(outer);
        result
    }

    /// Returns whether a stop was requested for the work that the current thread is running.
    pub fn is_requested() -> bool {
        WATCHED.with_borrow(|stop| stop.as_ref().is_some_and(|it| it.0.load(Ordering::Relaxed)))
    }
}
