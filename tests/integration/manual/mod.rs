//! The manual is true: its examples run, its commands parse, its samples load and its links resolve.
//! "The manual" in `docs/architecture.md` says how to mark a code block.

mod commands;
mod links;
mod page;
mod samples;
#[cfg(unix)]
mod walks;

/// Fails with every fault at once, so that one run shows all that a change has outdated.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
