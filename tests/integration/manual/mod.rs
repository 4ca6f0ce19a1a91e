//! Tests that the manual is true: its examples run, its commands parse, its samples load and its
//! links resolve. "The manual" in `docs/architecture.md` says how to mark a code block.

mod commands;
#[cfg(unix)]
mod examples;
mod links;
mod page;
mod samples;

/// Asserts that there are no faults. A failure lists them all, so that one test run shows
/// everything that a change has made out of date.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
