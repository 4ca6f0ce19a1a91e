//! Implements `penta memory forget`.

use crate::base::{Result, text};
use crate::cli::{Exit, Invocation, page};
use crate::knowledge::memory;

/// Remove a note from the work tree
///
/// Commit the removal to share it. Git's history keeps what was committed before.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta memory forget use-pnpm")]
pub struct Args {
    /// The note's id, or the start of it
    note: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&memory::forget(invocation.project()?, &self.note)?, |page, gone| {
            let note = &gone.note;
            page.line(format_args!(
                "Forgot {}, from {}: {}",
                note.id,
                note.scope,
                page::brief(&note.text, 200)
            ));
            for id in &gone.revived {
                page.next(
                    &format!("{id} is in force again. If it should not be"),
                    format_args!("penta memory forget {}", text::shell_word(id)),
                );
            }
        })
    }
}
