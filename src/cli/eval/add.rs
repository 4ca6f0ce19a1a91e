//! Implements `penta eval add`, which writes a regression case.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use crate::automation::task;
use crate::base::process::CommandLine;
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::cli::{Exit, Invocation, or_stdin, parse};
use crate::knowledge::case::CaseFile;
use crate::learning::eval::{self, NewCase, Source};

/// Make a regression case from a run, a task or plain words
///
/// It writes a file in .penta/evals for you to commit. A command that you type here is trusted in
/// this clone.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta eval add --run 3f9a1c --check 'pytest tests/test_login.py' --check-file tests/test_login.py
  penta eval add --task 7be2
  penta eval add 'How many orders came in May?' --check 'grep -q 1204'")]
pub struct Args {
    /// The case's task, in place of the text of --run or --task; - reads it from stdin
    #[arg(required_unless_present_any = ["run", "task"])]
    text: Option<String>,
    /// The archived run to take the task, the agent and the commit from
    #[arg(long, value_name = "ID", conflicts_with = "task")]
    run: Option<String>,
    /// The queued task to take the text, the agent, the commit, the kernel and the check from
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// The case's name [default: from the task's words]
    #[arg(long)]
    name: Option<String>,
    /// The command that passes or fails the kernel's work. It runs in the worktree, with the answer
    /// on stdin
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    check: Option<String>,
    /// A file that the check gets in its current version, and the kernel does not; may be repeated
    #[arg(long = "check-file", value_name = "FILE")]
    check_files: Vec<PathBuf>,
    /// Read a score from 0 to 1, and feedback, from what the check prints
    #[arg(long)]
    scored: bool,
    /// A command that prints a score and feedback, in place of the kernel and the check
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    #[arg(conflicts_with_all = ["check", "check_files", "scored", "kernel", "start"])]
    evaluator: Option<String>,
    /// The mean score below which the case fails
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f64>,
    /// The commit that has the problem [default: the run's or the task's, or HEAD]
    #[arg(long, value_name = "COMMIT")]
    start: Option<String>,
    /// The agent whose context the kernel gets
    #[arg(long, value_parser = parse::<AgentId>)]
    agent: Option<AgentId>,
    /// The kernel that does the task
    #[arg(long)]
    kernel: Option<String>,
    /// The time limit for the kernel, and separately for the check
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let task = self.text.map(or_stdin).transpose()?;
        let check_files = self.check_files.iter().map(|file| project.repo.project_path(file));
        let file = CaseFile {
            agent: self.agent,
            kernel: self.kernel,
            start: self.start,
            check: self.check.map(CommandLine::Shell),
            check_files: Some(check_files.collect::<Result<Vec<_>>>()?).filter(|it| !it.is_empty()),
            scored: self.scored.then_some(true),
            evaluator: self.evaluator.map(CommandLine::Shell),
            min_score: self.min_score,
            timeout_seconds: self.timeout,
            ..CaseFile::default()
        };
        let source = match (self.run, self.task) {
            (Some(run), _) => Some(Source::Run(run)),
            (None, Some(id)) => Some(Source::Task(Box::new(task::case_draft(project, &id)?))),
            (None, None) => None,
        };
        invocation.show(
            &eval::add(project, NewCase { source, name: self.name, task, file })?,
            |page, added| {
                page.line(format_args!("Wrote {}, for you to commit.", added.path));
                if let Some(start) = &added.start {
                    page.line(format_args!(
                        "It starts from the code of {}.",
                        text::head(start, 10)
                    ));
                }
                if !added.trusted {
                    page.next("Read its command, then allow it", "penta trust");
                }
                page.next(
                    "Run it",
                    format_args!("penta eval run {}", text::shell_word(&added.name)),
                );
            },
        )
    }
}
