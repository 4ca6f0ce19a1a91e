//! Work that happens without a person: the watcher, the task queue and pull requests. What that
//! work leaves for a person to decide is listed by [`waiting`].
//!
//! Start with [`watch`], which finds work, and [`task`], which has an agent do it.
//! [`background`] mines and syncs after hooks.

pub mod background;
pub mod publish;
pub mod task;
pub mod waiting;
pub mod watch;
