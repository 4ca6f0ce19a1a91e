//! Limits the memory that threads hold for sources which they have read ahead of the import.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// About how many bytes of memory all the transcripts that are being read may take together. The
/// transcript that the import is waiting for may go beyond this limit, since all the others wait
/// for it.
const TOTAL: usize = 224 << 20;
/// About how many bytes of runs from one transcript may wait in memory for the import to take them.
pub const PER_SOURCE: usize = 32 << 20;

/// Counts the memory that threads hold for the transcripts which they read ahead, and makes a
/// thread wait while too little is free.
pub struct Budget {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    total: usize,
    /// The bytes of runs that have been read and wait for the import to take them, by the index of
    /// their transcript source.
    waiting: Vec<usize>,
    /// The index of the transcript source whose runs the import is taking now.
    turn: usize,
    is_stopped: bool,
}

/// A share of the memory budget for reading transcripts, which is given back when this value is
/// dropped.
pub struct Reservation<'b> {
    budget: &'b Budget,
    bytes: usize,
    /// The index of the transcript source whose waiting runs this memory is reserved for, or `None`
    /// if it is reserved for reading a file.
    waiting_for: Option<usize>,
}

/// A guard that, when dropped, wakes all the threads that wait for memory to read transcripts, so
/// that they also end after an error.
pub struct Stop<'b>(&'b Budget);

impl Budget {
    pub fn new(sources: usize) -> Self {
        let state = State { total: 0, waiting: vec![0; sources], turn: 0, is_stopped: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Waits until the memory budget has room to read a transcript, and reserves that memory.
    /// Returns `None` if reading has been stopped.
    pub fn reserve_for_reading(&self, source: usize, bytes: usize) -> Option<Reservation<'_>> {
        self.wait_for_room(source, bytes)?.total += bytes;
        Some(Reservation { budget: self, bytes, waiting_for: None })
    }

    /// Waits until the memory budget has room for more of a transcript's runs, and reserves that
    /// memory. Returns `None` if reading has been stopped.
    pub fn reserve_for_runs(&self, source: usize, bytes: usize) -> Option<Reservation<'_>> {
        let mut state = self.wait_for_room(source, bytes)?;
        state.total += bytes;
        state.waiting[source] += bytes;
        Some(Reservation { budget: self, bytes, waiting_for: Some(source) })
    }

    pub fn give_turn_to(&self, source: usize) {
        self.change(|state| state.turn = source);
    }

    pub fn stop_on_drop(&self) -> Stop<'_> {
        Stop(self)
    }

    fn wait_for_room(&self, source: usize, bytes: usize) -> Option<MutexGuard<'_, State>> {
        let must_wait = |state: &mut State| {
            let is_full = state.total + bytes > TOTAL && source > state.turn;
            !state.is_stopped && (is_full || state.waiting[source] > PER_SOURCE)
        };
        let state = self.changed.wait_while(self.state.lock().ok()?, must_wait).ok()?;
        (!state.is_stopped).then_some(state)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner));
        self.changed.notify_all();
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.change(|state| {
            state.total -= self.bytes;
            if let Some(source) = self.waiting_for {
                state.waiting[source] -= self.bytes;
            }
        });
    }
}

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.change(|state| state.is_stopped = true);
    }
}
