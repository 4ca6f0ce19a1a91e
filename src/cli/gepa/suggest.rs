//! Defines the arguments and the output of `penta gepa suggest`.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::knowledge::skill::{Author, Trigger};
use crate::learning::gepa::{self, Request};

/// Turn a topic from `gepa candidates` into a suggested rule
///
/// Without --rule, penta words the rule if the history shows the cure or the command. A rule is
/// refused if it names a command, flag or path that neither the history nor the repository has,
/// holds a secret, gets round a safeguard, quotes a person at length, or was rejected before. A
/// trigger is replayed over the archive, and is refused if it never fires or mostly fires on
/// something else. Suggesting again replaces the topic's pending suggestion.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa suggest 3f9a1c
  penta gepa suggest 3f9a1c --rule 'Run `make db` before the tests.' --on-error 'Connection refused'")]
pub struct Args {
    /// The id of a topic or of a new lesson, or the start of it
    #[arg(value_name = "TOPIC")]
    id: String,
    /// The rule, as one short paragraph with its commands in backticks
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    rule: Option<String>,
    /// The rule is for calls whose output has this literal text, whatever their exit code
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "on_command")]
    on_error: Option<String>,
    /// The rule is for calls whose command has this literal text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    on_command: Option<String>,
    /// The instruction file or the skill that the rule goes into [default: by its agents and trigger]
    #[arg(long, value_name = "PATH")]
    target: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let Self { id, rule, on_error, on_command, target } = self;
        let trigger = on_error.map(Trigger::on_error).or(on_command.map(Trigger::on_command));
        let request = Request { rule, trigger, target, author: Author::command_line() };
        invocation.show(&gepa::suggest(invocation.project()?, &id, request)?, |page, filed| {
            super::card(page, filed);
            let wrote = format!("Wrote {}.", filed.path);
            match &filed.branch {
                Some(branch) => page.next(
                    &format!("{wrote} Read its branch"),
                    format_args!("penta review show {branch}"),
                ),
                None => page.next(
                    &format!("{wrote} Propose it"),
                    format_args!("penta gepa apply {}", filed.suggestion.id),
                ),
            };
        })
    }
}
