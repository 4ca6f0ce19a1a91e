//! Keeps the files that hooks leave in a clone.
//!
//! [`log`] records when hooks fired and how they failed, for `status`, `doctor` and the watcher.
//! [`state`] names, reads and writes the small files of the log and of the hooks' own work.

mod log;
pub mod state;

pub use log::{Fault, clear_fault, clear_faults, faults, last_fired, record_fault, record_firing};
