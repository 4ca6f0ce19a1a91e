//! Tests the task queue, the watcher, pull requests and the work in the background.

#[cfg(unix)]
mod background;
#[cfg(unix)]
pub mod pull_requests;
#[cfg(unix)]
pub mod task;
mod watch;
#[cfg(unix)]
mod week;
