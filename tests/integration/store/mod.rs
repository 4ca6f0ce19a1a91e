//! Tests the journal, review branches, and the data that earlier releases stored.

mod faults;
#[cfg(unix)]
mod format_1;
mod journal;
#[cfg(target_os = "linux")]
mod read_only;
mod review;
