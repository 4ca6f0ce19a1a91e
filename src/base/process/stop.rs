//! Ending a job early, from another thread.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: RefCell<Option<Stop>> = const { RefCell::new(None) };
}

/// Once it is requested, the commands that are waited for under it end as if their time were up.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// It holds for whatever `work` runs on this thread, however deep down.
    pub fn watching<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = WATCHED.replace(Some(self.clone()));
        let result = work();
        WATCHED.set(outer);
        result
    }

    pub fn is_requested() -> bool {
        WATCHED.with_borrow(|stop| stop.as_ref().is_some_and(|it| it.0.load(Ordering::Relaxed)))
    }
}
