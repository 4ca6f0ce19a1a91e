//! The quality gates, which decide when an agent's work is reviewed.

mod classify;

pub use classify::*;
