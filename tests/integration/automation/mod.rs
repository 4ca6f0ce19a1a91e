//! Tests the task queue, the watcher and pull requests.

#[cfg(unix)]
pub mod pull_requests;
#[cfg(unix)]
pub mod task;
mod watch;
