//! Implements `penta demo`, which shows the guided tour.

use std::path::PathBuf;

use crate::base::{Result, text};
use crate::cli::page::{BOLD, COLUMNS_VARIABLE, CYAN, PLAIN, Page};
use crate::cli::{Exit, Invocation};
use crate::setup::demo::demo;

/// Show the whole loop in a scratch repository, on a made-up history
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta demo")]
pub struct Args {
    /// A new or empty folder for the repository [default: a temporary one]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        // The tour's commands write to a pipe, so they are told the terminal's width, less the
        // indent.
        let columns = Page::for_stdout().width().filter(|_| !invocation.json);
        let columns = columns.map(|width| (COLUMNS_VARIABLE, width.saturating_sub(3).to_string()));
        invocation.show(&demo(self.dir.as_deref(), columns)?, |page, tour| {
            page.line(
                "The commands are real, and their output is shortened. The runs are made up.",
            );
            let mut number = 0;
            for step in &tour.steps {
                if !step.title.is_empty() {
                    number += 1;
                    page.blank().styled(BOLD, format_args!("{number}. {}", step.title));
                }
                if !step.note.is_empty() {
                    page.blank().hanging(PLAIN, &format!("   {}", step.note), 3);
                }
                page.blank().verbatim(CYAN, format_args!("   $ {}", step.command));
                for line in step.output.trim_end().lines() {
                    // A step with a note shows text that its command has not wrapped.
                    match step.note.is_empty() {
                        true => page.verbatim(PLAIN, format_args!("   {line}")),
                        false => page.hanging(PLAIN, &format!("   {line}"), 5),
                    };
                }
            }
            let folder = text::shell_word(&tour.repository.display().to_string());
            page.blank().next("See it all on one page", format_args!("penta -C {folder} report"));
            page.next("The repository is yours to explore", format_args!("cd {folder}"));
        })
    }
}
