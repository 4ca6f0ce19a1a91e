//! Tests lessons, agents' stages, evaluations and the evolution of skills.

mod cluster;
#[cfg(unix)]
mod eval;
pub mod gepa;
mod lifecycle;
mod since;
pub mod topics;
