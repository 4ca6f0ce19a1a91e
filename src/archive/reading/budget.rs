//! Limits the memory that threads hold for sources which they have read ahead of the import.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// About how many bytes all sources together may hold. The source whose turn it is may go beyond
/// this limit, since every other source waits for it.
const TOTAL: usize = 224 << 20;
/// About how many bytes of one source's runs may wait to be handed on.
pub const PER_SOURCE: usize = 32 << 20;

/// Counts the memory that is held for sources, and makes a thread wait while there is too little.
pub struct Budget {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    total: usize,
    /// The bytes of runs that wait to be handed on, by the index of their source.
    waiting: Vec<usize>,
    /// The index of the source whose runs are being handed on.
    turn: usize,
    is_stopped: bool,
}

/// A share of the budget, which is given back when this value is dropped.
pub struct Reservation<'b> {
    budget: &'b Budget,
    bytes: usize,
    /// The index of the source whose waiting runs the share is for, if it is for waiting runs.
    waiting_for: Option<usize>,
}

/// Ends all waiting for a budget when it is dropped, so that threads end after an error too.
pub struct Stop<'b>(&'b Budget);

impl Budget {
    pub fn new(sources: usize) -> Self {
        let state = State { total: 0, waiting: vec![0; sources], turn: 0, is_stopped: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Waits until there is room to read a source. Returns `None` if reading has been stopped.
    pub fn reserve_for_reading(&self, source: usize, bytes: usize) -> Option<Reservation<'_>> {
        self.wait_for_room(source, bytes)?.total += bytes;
        Some(Reservation { budget: self, bytes, waiting_for: None })
    }

    /// Waits until there is room for more of a source's runs. Returns `None` if reading has been
    /// stopped.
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
