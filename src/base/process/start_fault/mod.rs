//! Telling a command that could not start from one that ran and failed.
//!
//! Exit codes do not tell them apart: `python3 missing.py` exits with 2, and so does `make` when a
//! test fails. So the [`messages`] of shells, interpreters and task runners are read too. Whether
//! the work under test is itself the cause is a second question, which [`blame`] answers.

mod blame;
mod zero_exit;
mod import;
mod messages;
mod script;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;

pub use self::blame::ChangedFile;
use super::{Finished, Job};
use crate::base::trace::salient;
use crate::base::{Error, Result, text};

/// Why a command ended before it did what it is for.
#[derive(Debug, Clone)]
pub struct StartFault {
    cause: Cause,
    /// The script in which it happened, where the message names one.
    script: Option<String>,
    /// The line of output that shows it.
    message: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Cause {
    /// A program that is not on the PATH.
    Program { name: String, is_in_command: bool },
    /// A file or folder that is missing, or cannot be executed.
    File(String),
    /// A tool or a dependency that cannot be imported.
    Module(String),
    /// A module that the project's own code imports, and that is no known dependency.
    Import {
        name: String,
        /// The module's file, if the worktree has it in a place where it was not looked for.
        found_at: Option<String>,
        /// The script that imports it tests something else.
        is_incidental: bool,
    },
    /// An environment variable that a script requires.
    Variable(String),
    /// penta refused a part of the command, because no person is there.
    Refused,
    /// An npm script, make target or the like that is not defined.
    Target(String),
    /// A mistake in the command's own script, such as a name that is not defined.
    Crash { undefined: Option<String> },
    /// Only the exit code shows that it did not start.
    Unknown,
}

impl StartFault {
    /// Finds the fault in how a job ended. Returns `None` if it ran, whether it passed or failed.
    pub fn of(job: &Job<'_>, finished: &Finished) -> Option<Self> {
        match finished.code? {
            0 => zero_exit::find(job, finished),
            126 | 127 => Self::in_output(job, finished).or_else(|| {
                let said = salient::headline(&finished.stderr);
                Some(Self::of_program(job, said.unwrap_or("it exited with 126 or 127")))
            }),
            _ => Self::in_output(job, finished),
        }
    }

    /// Finds the fault in a job's output, for a command whose exit code is not its verdict.
    pub fn in_output(job: &Job<'_>, finished: &Finished) -> Option<Self> {
        messages::find(job, finished)
    }

    /// Does what [`Self::of`] does, for all that [`Job::run`] can return.
    pub fn of_run(job: &Job<'_>, ended: &Result<Finished>) -> Option<Self> {
        match ended {
            Ok(finished) => Self::of(job, finished),
            Err(error) => Some(Self::of_program(job, &error.message)),
        }
    }

    fn of_program(job: &Job<'_>, message: &str) -> Self {
        let program = script::commands(job.command).into_iter().flatten().next();
        let cause = match program.filter(|it| it.contains('/')) {
            Some(path) => Cause::File(relative_to(job.folder, &path)),
            None => Cause::Unknown,
        };
        Self { cause, script: None, message: message.into() }
    }

    /// Makes the error to show. `role` names the command, such as "the check".
    pub fn error(&self, role: &str) -> Error {
        let hint = match self.cause {
            Cause::Program { .. } | Cause::Unknown => "check that it is installed and on the PATH",
            Cause::File(_) => "check that the file is committed, and executable if it is a program",
            Cause::Import { found_at: Some(_), .. } => "have the command put it on the module path",
            Cause::Module(_) | Cause::Import { .. } => {
                "install the module, or have the command install it"
            }
            Cause::Variable(_) => "set the variable in penta's environment, or in the command",
            Cause::Refused => "take that out of the command, and run it in your own terminal",
            Cause::Target(_) => "check that a committed file defines it",
            Cause::Crash { .. } => "correct the command or its script",
        };
        Error::new(format!("{role} could not start: {self}")).hint(hint)
    }
}

impl fmt::Display for StartFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Cause::Crash { .. }, Some(script)) = (&self.cause, &self.script)
            && !self.message.contains(script)
        {
            write!(f, "{}: ", text::line(script, 200))?;
        }
        f.write_str(&text::line(&self.message, 400))
    }
}

/// Shortens a path from a message to one that starts in `folder`, if it is inside.
fn relative_to(folder: &Path, path: &str) -> String {
    let path = Path::new(path.trim_start_matches("file://"));
    let real_folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let inside = [folder, &real_folder, Path::new(".")]
        .into_iter()
        .find_map(|start| path.strip_prefix(start).ok());
    inside.unwrap_or(path).to_string_lossy().into_owned()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
