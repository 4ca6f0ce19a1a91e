//! Runs a host that takes a prompt on stdin, prints events as JSON Lines, and keeps its own
//! transcripts.
//!
//! Only the first and the last events are needed, so it does no harm that a long output loses its
//! middle. The run's steps come from the transcripts, which are read in the host's own folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::command;
use super::contract::{Assignment, Ending, Work};
use crate::base::process::{CommandLine, Job};
use crate::base::trace::Tokens;
use crate::base::{Error, Result, files, text};
use crate::hosts::common::user_folder::FolderLocation;

/// What [`run`] needs to know about a host that runs without a person and prints JSON events.
pub trait HeadlessHost {
    /// The host's name in messages.
    const TITLE: &str;
    const USER_FOLDER: FolderLocation;
    /// The hint that is shown when the host is not logged in.
    const LOG_IN: &str;
    type Event: DeserializeOwned;

    /// Returns the arguments that make the host run in a worktree without a person, and print JSON
    /// events. A choice of permissions that the command already makes is left as it is.
    fn arguments(command: &CommandLine, worktree: &Path) -> Vec<&'static str>;

    /// Updates what is known about a headless host's run with one of the JSON events that the host
    /// printed.
    fn apply_event(event: Self::Event, report: &mut Report);

    /// Lists a session's own transcript and then its sub-agents', or returns `None` if the
    /// session's own is missing.
    fn transcripts(folder: &Path, session: &str) -> Option<Vec<PathBuf>>;
}

/// What a host's events have told about its run so far.
#[derive(Default)]
pub struct Report {
    pub session: Option<String>,
    pub ending: Option<Ending>,
    pub answer: Option<String>,
    pub tokens: Option<Tokens>,
    /// Whether the model has answered at least once.
    pub has_begun: bool,
    /// Whether the run failed because the host is not logged in.
    pub is_logged_out: bool,
    /// The tools that the host refused to run, each with the file that it was called on, if any.
    pub refused: BTreeSet<(String, Option<PathBuf>)>,
}

impl Report {
    pub fn add_tokens(&mut self, tokens: Tokens) {
        self.tokens = Some(tokens.plus(self.tokens.unwrap_or_default()));
    }

    pub fn fail(&mut self, why: &str) {
        self.ending = Some(Ending::Failed(text::line(why, 300)));
    }
}

/// Runs a headless host on an assignment, and collects its work.
pub fn run<H: HeadlessHost>(command: &CommandLine, assignment: &Assignment<'_>) -> Result<Work> {
    let command = &command.with(&H::arguments(command, assignment.folder));
    let prompt = assignment.prompt();
    let &Assignment { folder, timeout, .. } = assignment;
    let finished = Job { command, folder, input: prompt.as_bytes(), env: &[], timeout }.run()?;
    let mut report = Report::default();
    for event in finished.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        H::apply_event(event, &mut report);
    }

    let ending = match (command::ending(&finished, assignment)?, report.ending) {
        (late @ Ending::TimedOut(_), _) => late,
        (_, Some(Ending::Failed(why))) if report.is_logged_out && !report.has_begun => {
            return Err(Error::new(format!("{} is not logged in: {why}", H::TITLE)).hint(H::LOG_IN));
        }
        (exit, None) if report.session.is_none() => {
            return Err(no_session_error::<H>(command, &exit));
        }
        (Ending::Completed, None) => Ending::Failed("it did not say how it ended".into()),
        (exit, None | Some(Ending::Completed)) => exit,
        (_, Some(reported)) => reported,
    };
    let FolderLocation { variable, usual } = H::USER_FOLDER;
    let home = files::folder_from_env(variable).or_else(|| Some(std::env::home_dir()?.join(usual)));
    let transcripts = home.zip(report.session).and_then(|(home, id)| H::transcripts(&home, &id));
    let warning = transcripts.is_none().then(|| {
        Error::new(format!("{} left no transcript, so the run has no steps", H::TITLE))
            .hint(format!("let it save its sessions, in ~/{usual} or where {variable} says"))
    });
    Ok(Work {
        answer: report.answer.filter(|it| ending == Ending::Completed && !it.trim().is_empty()),
        ending,
        tokens: report.tokens,
        transcripts: transcripts.unwrap_or_default(),
        refinements: Vec::new(),
        warnings: warning
            .into_iter()
            .chain(refusal_warning::<H>(&report.refused, folder))
            .collect(),
    })
}

/// Names the calls that a host has refused. A host reports success even so, and the work may lack
/// what those calls were for.
fn refusal_warning<H: HeadlessHost>(
    refused: &BTreeSet<(String, Option<PathBuf>)>,
    worktree: &Path,
) -> Option<Error> {
    let describe = |(tool, file): &(String, Option<PathBuf>)| match file {
        Some(file) => {
            format!("{tool} of {}", file.strip_prefix(worktree).unwrap_or(file).display())
        }
        None => tool.clone(),
    };
    let calls = text::line(&Vec::from_iter(refused.iter().map(describe)).join(", "), 300);
    (!refused.is_empty()).then(|| {
        Error::new(format!("{} refused calls, so the work may be incomplete: {calls}", H::TITLE))
            .hint(
                "if the task needs them, allow them in the kernel's command or the host's settings",
            )
    })
}

/// Describes a host that exited before it began a session, for instance over an unknown flag or
/// because its events have changed. No agent is to blame for that.
fn no_session_error<H: HeadlessHost>(command: &CommandLine, exit: &Ending) -> Error {
    let why = match exit {
        Ending::Failed(why) => why,
        _ => "it printed no event that penta knows",
    };
    Error::new(format!("{} began no session: {why}", H::TITLE))
        .hint(format!("try {}, or upgrade it and penta", text::code(&command.to_string(), 300)))
}
