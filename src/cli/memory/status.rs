//! Implements `penta memory status`.

use crate::base::{Result, text};
use crate::cli::page::{self, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory::{self, IndexState};

/// Show the size and last update of each layer of memory
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta memory status")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&memory::status(invocation.project()?)?, |page, status| {
            let rows = status.memories.iter().map(|it| {
                [
                    text::number(it.in_force),
                    text::number(it.notes - it.in_force),
                    text::number(it.bytes),
                    page::time(it.updated),
                    it.scope.to_string(),
                ]
            });
            page.table([">NOTES", ">LAPSED", ">BYTES", "UPDATED", "MEMORY"], rows).blank();
            let last =
                status.last_recorded.map(|at| format!(", last written {}", page::time(Some(at))));
            page.field(
                "Log",
                format_args!("{}{}", text::count(status.runs, "run"), last.unwrap_or_default()),
            );
            let hint = if status.index == IndexState::Current {
                ""
            } else {
                "; `penta memory index` writes it"
            };
            page.field("Index", format_args!("{}{hint}", page::word(status.index)));
            for warning in status.stale.iter().filter_map(|it| it.status.warning(&it.note)) {
                page.blank().problem("warning", YELLOW, &warning);
            }
        })
    }
}
