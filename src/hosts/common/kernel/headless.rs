//! A host that takes a prompt on stdin, prints events as JSON Lines, and keeps its own transcripts.
//!
//! Only the first events and the last are needed, so it does no harm that a long output loses its
//! middle. The steps come from the transcripts, which are read where they lie.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::command;
use super::contract::{Assignment, Ending, Work};
use crate::base::process::{CommandLine, Job};
use crate::base::{Error, Result, files, text};
use crate::hosts::common::user_folder::FolderLocation;

pub trait HeadlessHost {
    const TITLE: &str;
    const USER_FOLDER: FolderLocation;
    /// What to do when it is not logged in.
    const LOG_IN: &str;
    type Event: DeserializeOwned;

    /// What is added to the command. A choice that the command has made is left to it.
    fn arguments(command: &CommandLine) -> Vec<&'static str>;

    fn note(event: Self::Event, report: &mut Report);

    /// The session's own, then its sub-agents'. `None` if the first is not there.
    fn transcripts(folder: &Path, session: &str) -> Option<Vec<PathBuf>>;
}

/// What the events have told so far.
#[derive(Default)]
pub struct Report {
    pub session: Option<String>,
    pub ending: Option<Ending>,
    pub answer: Option<String>,
    pub tokens: Option<u64>,
    /// The model has answered at least once.
    pub has_begun: bool,
    /// It failed for want of a login.
    pub is_locked_out: bool,
}

impl Report {
    pub fn spend(&mut self, tokens: u64) {
        self.tokens = Some(tokens.saturating_add(self.tokens.unwrap_or_default()));
    }

    pub fn fail(&mut self, why: &str) {
        self.ending = Some(Ending::Failed(text::line(why, 300)));
    }
}

pub fn run<H: HeadlessHost>(command: &CommandLine, assignment: &Assignment<'_>) -> Result<Work> {
    let (command, prompt) = (&command.with(&H::arguments(command)), assignment.prompt());
    let &Assignment { folder, timeout, .. } = assignment;
    let finished = Job { command, folder, input: prompt.as_bytes(), env: &[], timeout }.run()?;
    let mut report = Report::default();
    for event in finished.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        H::note(event, &mut report);
    }

    let ending = match (command::ending(&finished, assignment)?, report.ending) {
        (late @ Ending::TimedOut(_), _) => late,
        (_, Some(Ending::Failed(why))) if report.is_locked_out && !report.has_begun => {
            return Err(Error::new(format!("{} is not logged in: {why}", H::TITLE)).hint(H::LOG_IN));
        }
        (exit, None) if report.session.is_none() => return Err(not_begun::<H>(command, &exit)),
        (Ending::Completed, None) => Ending::Failed("it did not say how it ended".into()),
        (exit, None | Some(Ending::Completed)) => exit,
        (_, Some(told)) => told,
    };
    let FolderLocation { variable, usual } = H::USER_FOLDER;
    let home = files::moved_by(variable).or_else(|| Some(std::env::home_dir()?.join(usual)));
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
        warnings: Vec::from_iter(warning),
    })
}

/// Such as for a flag that it does not know, or events that have changed. No agent is to blame.
fn not_begun<H: HeadlessHost>(command: &CommandLine, exit: &Ending) -> Error {
    let why = match exit {
        Ending::Failed(why) => why,
        _ => "it printed no event that penta knows",
    };
    Error::new(format!("{} began no session: {why}", H::TITLE))
        .hint(format!("try {}, or upgrade it and penta", text::code(&command.to_string(), 300)))
}
