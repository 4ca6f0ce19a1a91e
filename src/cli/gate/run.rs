//! Implements `penta gate run`, which reviews a deliverable.

use std::path::PathBuf;

use super::view;
use crate::base::process::INTERNAL_VARIABLE;
use crate::base::{Error, Result};
use crate::cli::{Exit, Invocation, or_stdin};
use crate::quality::gate::{self, Class, Deliverable, Origin, Submission};
use crate::store::cache::Cache;
use crate::store::trust;

/// The task of a gate that is given checks and no task.
const DEFAULT_TASK: &str = "Write a change that passes the project's checks";

/// Review a deliverable: files, a diff or an answer
///
/// It exits with 0 if the deliverable may go out, 1 if it failed or needed repair, and 3 if it waits
/// for a person. The same command repeats no review, unless files, roles or settings have changed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gate run --check 'npm test'
  penta gate run --task 'Add retries to the uploader' src/upload.py
  penta gate run --task 'Fix the login test' --diff=main
  penta gate run --task 'Write the runbook' --answer - < runbook.md")]
pub struct Args {
    /// The task, as it was given to the agent
    #[arg(long, required_unless_present = "checks")]
    task: Option<String>,
    /// A command that has to pass, run in the repository's root; repeatable. With no files, diff or
    /// answer, the uncommitted work is reviewed
    #[arg(long = "check", value_name = "COMMAND", value_parser = parse_check)]
    checks: Vec<String>,
    /// The files that were delivered
    files: Vec<PathBuf>,
    /// Review everything in the work tree that has changed since it branched from a commit
    #[arg(long, value_name = "COMMIT", num_args = 0..=1, require_equals = true, default_missing_value = "HEAD")]
    diff: Option<String>,
    /// An answer to review; - reads it from stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Option<String>,
    /// Who set the task that is being reviewed
    #[arg(long, value_enum, default_value_t)]
    origin: Origin,
    /// Short for --origin unattended
    #[arg(long, conflicts_with = "origin")]
    unattended: bool,
    /// Release the deliverable once its commands pass, and leave the review to `gate resume`.
    /// Generated work cannot choose this
    #[arg(long = "async")]
    asynchronous: bool,
    /// Hold the deliverable for a person's approval, whatever it contains
    #[arg(long)]
    sensitive: bool,
    /// Do not let a model repair what fails
    #[arg(long)]
    no_repair: bool,
    /// The archived run that takes the verdict as its outcome
    #[arg(long)]
    run: Option<String>,
    /// Review again, even if this exact deliverable already has a gate
    #[arg(long)]
    again: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let task = self.task.unwrap_or_else(|| DEFAULT_TASK.into());
        let mut deliverable = Deliverable { task, ..Deliverable::default() };
        let names_no_work = self.diff.is_none() && self.files.is_empty() && self.answer.is_none();
        if names_no_work && !self.checks.is_empty() {
            deliverable.add_diff(&project.repo, "HEAD")?;
            if deliverable.all_paths().next().is_none() {
                return Err(Error::new("there is no uncommitted work to review")
                    .hint("name the commit that the work started from, as in --diff=main"));
            }
        }
        if let Some(commit) = &self.diff {
            deliverable.add_diff(&project.repo, commit)?;
        }
        for file in &self.files {
            deliverable.add_file(&project.repo, file)?;
        }
        if let Some(answer) = self.answer {
            deliverable.add_answer(or_stdin(answer)?);
        }
        let has_only_a_report =
            deliverable.all_paths().next().is_none() && deliverable.is_trivial();
        if self.diff.is_some() && has_only_a_report && !deliverable.is_empty() {
            let task = gate::classify(project, &trust::models(project)?, &deliverable.task);
            if task.class == Class::Generate {
                return Err(Error::new("the task asks for a change, and the diff is empty")
                    .hint("name the commit that the work started from, as in --diff=main, or leave --diff out if the answer is the work"));
            }
        }
        let origin = match self.origin {
            Origin::Task => Origin::Task,
            _ if std::env::var_os(INTERNAL_VARIABLE).is_some() => Origin::Platform,
            _ if self.unattended => Origin::Unattended,
            origin => origin,
        };
        let run = match self.run {
            Some(run) => Some(Cache::open(project)?.run(&run)?.record.id),
            None => None,
        };
        let submission = Submission {
            deliverable,
            origin,
            run,
            asks_for_async: self.asynchronous,
            forbids_repair: self.no_repair,
            is_sensitive: self.sensitive,
            checks: self.checks,
        };
        view::show(invocation, &gate::run(project, &submission, self.again)?)
    }
}

/// Parses the value of `--check`. A blank command is refused, since the shell would let it pass.
fn parse_check(command: &str) -> Result<String, &'static str> {
    match command.trim() {
        "" => Err("the command is empty, so it would check nothing"),
        command => Ok(command.to_owned()),
    }
}
