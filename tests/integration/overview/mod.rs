//! Tests `insights`, `status`, `doctor`, the review desk and the list of what waits for a person.

mod health;
mod insights;
mod report;
#[cfg(unix)]
mod waiting;
