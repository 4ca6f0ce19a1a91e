//! Implements `penta memory index`.

use crate::base::{Result, text};
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory;

/// Write .memory/INDEX.md, a list of the notes in force
///
/// Git ignores it, so it cannot conflict. No command depends on it being fresh.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta memory index")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&memory::index(invocation.project()?)?, |page, index| {
            page.line(format_args!(
                "Wrote {}, with {}.",
                index.path,
                text::count(index.notes, "note")
            ));
        })
    }
}
