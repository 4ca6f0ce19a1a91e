//! Work that happens without a person: the watcher, the task queue and pull requests.
//!
//! Start with [`watch`], which finds work, and [`task`], which has an agent do it.

pub mod publish;
pub mod task;
pub mod watch;
