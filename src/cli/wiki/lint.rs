//! `penta wiki lint`.

use std::collections::BTreeMap;

use crate::base::{Result, text};
use crate::cli::page::{self, RED, YELLOW};
use crate::cli::{Door, Exit};
use crate::knowledge::wiki::{self, Severity};

/// Find broken links, orphans, stale pages, and text that memory repeats
///
/// A broken link or an unreadable page is an error, and the rest are warnings.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta wiki lint --strict")]
pub struct Args {
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let findings = wiki::lint(door.project()?)?;
        let errors = findings.iter().filter(|it| it.severity == Severity::Error).count();
        door.show(&findings, |page, findings| {
            for it in findings {
                let style = if it.severity == Severity::Error { RED } else { YELLOW };
                page.problem(
                    &format!("{}[{}]", page::word(it.severity), page::word(it.rule)),
                    style,
                    &it.problem,
                );
            }
            let mut counts: BTreeMap<_, usize> = BTreeMap::new();
            findings.iter().for_each(|it| *counts.entry(page::word(it.rule)).or_default() += 1);
            let counts: Vec<_> =
                counts.iter().map(|(rule, &it)| format!("{} {rule}", text::number(it))).collect();
            match findings.len() {
                0 => page.line("The wiki is in order."),
                all => page.blank().line(format_args!(
                    "{} and {}: {}.",
                    text::count(errors, "error"),
                    text::count(all - errors, "warning"),
                    counts.join(", ")
                )),
            };
        })?;
        Ok(Exit::no_if(errors > 0 || (self.strict && !findings.is_empty())))
    }
}
