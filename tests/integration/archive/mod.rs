//! Tests the import, search, sync, retention and privacy of archived runs.

mod failures;
mod frameworks;
mod import;
mod library;
mod outcomes;
pub mod outside_data;
#[cfg(unix)]
mod privacy;
mod sync;
mod trace_store;
mod unchanged;
mod usage;
