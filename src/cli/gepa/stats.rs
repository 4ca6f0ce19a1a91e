//! Defines the arguments and the output of `penta gepa stats`.

use crate::base::{Result, text};
use crate::cli::page;
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::knowledge::skill;
use crate::learning::gepa;

/// Count suggestions by kind and decision, and show how full the files of rules are
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa stats")]
pub struct Args {
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(&gepa::stats_since(project, self.since.since)?, |page, stats| {
            self.since
                .explain(page, "Earlier decisions are left out. What is pending or due is not.");
            let rows = stats
                .kinds
                .iter()
                .map(|(kind, it)| (page::word(kind), it))
                .chain([("(all)".into(), &stats.total)]);
            let cells = rows.map(|(kind, it)| {
                [
                    kind,
                    text::number(it.pending),
                    text::number(it.applied),
                    text::number(it.rejected),
                ]
            });
            page.table(["KIND", ">PENDING", ">APPLIED", ">REJECTED"], cells).blank();
            if let Some(share) = stats.acceptance {
                let decided = stats.total.applied + stats.total.rejected;
                page.field(
                    "Adopted",
                    format_args!("{} of {decided} decided", text::percent(share)),
                );
            }
            let due = if stats.due.due { "due" } else { "not due" };
            page.field("Last mined", page::time(stats.due.last_mined));
            page.field(
                "Next",
                format_args!("{due}, with {}", text::count(stats.due.new_runs, "new run")),
            );
            let of = |used: usize, most: usize| {
                if most == 0 {
                    text::number(used)
                } else {
                    format!("{}/{}", text::number(used), text::number(most))
                }
            };
            let rules = project.config.gepa.max_rules;
            let bytes = |path: &str| match skill::is_instruction_file(path) {
                true => project.config.gepa.max_section_bytes,
                false => project.config.check.budgets.skill,
            };
            if !stats.skills.is_empty() {
                let rows = stats.skills.iter().map(|it| {
                    [of(it.rules, rules), of(it.bytes, bytes(&it.path)), it.path.clone()]
                });
                page.blank().table([">RULES", ">BYTES", "FILE"], rows);
            }
        })
    }
}
