//! Tells a command that could not start from one that ran and failed.
//!
//! Exit codes do not tell them apart: `python3 missing.py` exits with 2, and so does `make` when a
//! test fails. So [`messages`] reads the errors of shells, interpreters and task runners, with help
//! from [`script`] and [`import`], and [`zero_exit`] handles commands that still exited with 0.
//! [`blame`] then decides whether the agent's work, which the command was meant to check, is the
//! cause.

mod blame;
mod import;
mod messages;
mod script;
#[cfg(test)]
mod tests;
mod zero_exit;

use std::fmt;
use std::path::Path;

pub use self::blame::ChangedFile;
use super::{Finished, Job};
use crate::base::trace::salient;
use crate::base::{Error, Result, text};

/// The reason why a command could not start, such as a missing program, file or module.
#[derive(Debug, Clone)]
pub struct StartFault {
    cause: Cause,
    /// The script in which a command failed to start, if the error message names one.
    script: Option<String>,
    /// The line of a command's output that shows why the command could not start.
    message: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Cause {
    /// The command could not start because a program is not on the PATH.
    Program { name: String, is_in_command: bool },
    /// The command could not start because a file or folder is missing, or cannot be executed.
    File(String),
    /// The command could not start because a tool or a dependency cannot be imported.
    Module(String),
    /// The project's own code imports a module that is missing and is not a known dependency.
    Import {
        name: String,
        /// The path of the module that could not be imported, if the work tree has its file outside
        /// the module search path.
        found_at: Option<String>,
        /// Whether the check script that failed to import a module is a test of something other
        /// than that module.
        is_incidental: bool,
    },
    /// An environment variable that a script requires is not set.
    Variable(String),
    /// The command called penta for an action that only a person may take, and penta refused.
    Refused,
    /// The command could not start because an npm script, a make target or a similar task is not
    /// defined.
    Target(String),
    /// The command's own script has a mistake, such as a name that is not defined.
    Crash { undefined: Option<String> },
    /// The exit code shows that the command did not start, but its output does not show why.
    Unknown,
}

impl StartFault {
    /// Finds out why a command could not start. Returns `None` if the command ran, whether it
    /// passed or failed.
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

    /// Finds out from its output alone why a command could not start. Use it for a command whose
    /// exit code does not say whether it passed.
    pub fn in_output(job: &Job<'_>, finished: &Finished) -> Option<Self> {
        messages::find(job, finished)
    }

    /// Finds out why a command could not start from any result of [`Job::run`], including an error.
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

    /// Builds the error that tells a user why a command could not start. `role` names the command,
    /// such as "the check".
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

/// Makes a path from an error message relative to `folder`, if it is inside that folder.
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
