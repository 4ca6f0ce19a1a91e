//! Runs the `git` program and turns its failures into errors.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use super::version;
use crate::base::{Context, Error, Result};

/// The environment variables with which git tells a hook where its repository, work tree and index
/// are.
pub const LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// The exit code of git when it is given an option that it does not know.
const BAD_USAGE: i32 = 129;

/// A builder for one run of the `git` program.
pub struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, input: None }
    }

    /// Starts a git command in a work tree other than the one that penta was started for. Inherited
    /// variables such as `GIT_DIR` are removed, since they would point at the wrong repository.
    pub fn in_other_work_tree(folder: &Path) -> Self {
        let mut git = Self::at(folder);
        for variable in LOCATION_VARIABLES {
            git.command.env_remove(variable);
        }
        git
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.command.stdin(Stdio::piped());
        Self { input: Some(bytes.into()), ..self }
    }

    pub fn input_file(mut self, file: File) -> Self {
        self.command.stdin(file);
        self
    }

    /// Starts git with pipes for its input and output, and leaves it running. Its messages are
    /// discarded.
    pub fn start(mut self) -> std::io::Result<Child> {
        self.command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()
    }

    pub fn run(self) -> Result<()> {
        self.text().map(drop)
    }

    /// Runs git and returns its standard output without the last line feed. If git fails, the error
    /// holds git's own message.
    pub fn text(self) -> Result<String> {
        self.code_and_text(&[0]).map(|(_, text)| text)
    }

    /// Runs a git command that answers "no" by exiting with 1. Returns its output, or `None` for
    /// "no".
    pub fn text_if_yes(self) -> Result<Option<String>> {
        self.code_and_text(&[0, 1]).map(|(code, text)| (code == 0).then_some(text))
    }

    /// Runs git and returns its exit code and standard output. A code that is not among those
    /// `expected` is an error.
    pub fn code_and_text(mut self, expected: &[i32]) -> Result<(i32, String)> {
        let output = self.output()?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        match output.status.code() {
            Some(code) if expected.contains(&code) => {
                Ok((code, stdout.strip_suffix('\n').unwrap_or(&stdout).to_owned()))
            }
            code => {
                if code == Some(BAD_USAGE) {
                    version::check_version()?;
                }
                let stderr = String::from_utf8_lossy(&output.stderr);
                let message = if stderr.trim().is_empty() { stdout.trim() } else { stderr.trim() };
                let message = if message.is_empty() { &output.status.to_string() } else { message };
                Err(Error::new(format!("git {} failed: {message}", self.subcommand())))
            }
        }
    }

    fn output(&mut self) -> Result<Output> {
        let mut child = match self.command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(Error::new("could not start git").hint(version::install_hint()));
            }
            other => other.could_not("start git")?,
        };
        std::thread::scope(|scope| {
            if let (Some(mut stdin), Some(input)) = (child.stdin.take(), self.input.take()) {
                // A failed write is ignored: if git stops reading, its exit code and message say
                // why.
                scope.spawn(move || stdin.write_all(&input));
            }
            child.wait_with_output().could_not("wait for git")
        })
    }

    /// Finds the name of the git subcommand among the arguments, for use in error messages.
    fn subcommand(&self) -> String {
        let mut args = self.command.get_args().map(OsStr::to_string_lossy);
        args.find(|arg| !arg.starts_with('-') && !arg.contains('=')).unwrap_or_default().into()
    }
}
