//! The signs of life that hosts' hooks leave in a clone, for whoever asks whether they work.

mod host;
mod log;
pub mod store;

pub use host::Host;
pub use log::{Fault, clear_faults, faults, last_fired, record_fault, record_firing};
