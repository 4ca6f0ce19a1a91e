//! Lessons, stages, evaluations and evolution.

mod cluster;
#[cfg(unix)]
mod eval;
pub mod gepa;
mod lifecycle;
