//! The journal, review branches, and stored data of earlier releases.

mod faults;
#[cfg(unix)]
mod format_1;
mod journal;
mod review;
