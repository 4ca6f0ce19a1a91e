//! `penta library import`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::page::Page;
use crate::cli::{Door, Exit};
use crate::kit::{Result, text};
use crate::library::{self, Imported, Options, Progress};
use crate::trace::AgentId;

/// Archive runs from files, folders or standard input
///
/// The format is told from the content. Importing again adds nothing, and a transcript that has
/// grown updates its run. If some input cannot be read the rest still goes in, and the exit code is 2.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  penta library import runs.jsonl\n  penta library import - --agent sql-helper"
)]
pub struct Args {
    /// Files or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Record every run as this agent's
    #[arg(long, value_name = "ID", value_parser = crate::cli::parse::<AgentId>)]
    agent: Option<AgentId>,
    /// The tenant of runs that name none
    #[arg(long, env = "PENTA_USER")]
    user: Option<String>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let options =
            Options { agent: self.agent, user: self.user.filter(|user| !user.is_empty()) };
        // It draws only on a terminal, and clears itself when dropped.
        let style = ProgressStyle::with_template("Importing {wide_bar} {bytes}/{total_bytes}");
        let bar = ProgressBar::no_length()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let imported = library::import(door.project()?, &self.paths, &options, &bar)?;
        drop(bar);

        imported.warnings.iter().take(SHOWN).for_each(|warning| door.print_warning(warning));
        imported.errors.iter().take(SHOWN).for_each(|error| door.print_error(error));
        door.show(&imported, render)?;
        Ok(if imported.failed > 0 { Exit::CouldNotRun } else { Exit::Fine })
    }
}

/// Errors, and warnings, that are printed in full. `--json` has them all.
const SHOWN: usize = 20;

fn render(page: &mut Page, imported: &Imported) {
    let [updated, unchanged, failed] =
        [imported.updated, imported.unchanged, imported.failed].map(text::number);
    page.line(format_args!(
        "Added {}; {updated} updated, {unchanged} unchanged, {failed} failed.",
        text::count(imported.added, "run")
    ));
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for skipped in &imported.skipped {
        by_reason.entry(&skipped.reason).or_default().push(&skipped.path);
    }
    for (reason, paths) in by_reason {
        let more = if paths.len() > 1 {
            format!(" and {} more", text::number(paths.len() - 1))
        } else {
            String::new()
        };
        page.line(format_args!("Skipped, as {reason}: {}{more}", paths[0]));
    }
    if imported.errors.len().max(imported.warnings.len()) > SHOWN {
        page.line(format_args!(
            "Only the first {SHOWN} errors and warnings are shown; --json lists them all."
        ));
    }
    if imported.commit.is_some() {
        page.next("See who has earned what", "penta cluster list");
    }
}

impl Progress for ProgressBar {
    fn expect(&self, total: u64) {
        self.set_length(total);
    }

    fn advance(&self, bytes: u64) {
        self.inc(bytes);
    }
}
