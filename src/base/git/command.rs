//! Running the `git` program.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::version;
use crate::base::{Context, Error, Result};

/// Variables with which a hook's git points at its own repository, work tree and index.
pub const LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// How git exits when it is given an option that it does not know.
const BAD_USAGE: i32 = 129;

/// One call of git, being put together.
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

    /// For a work tree other than the one that penta was started for.
    pub fn apart(folder: &Path) -> Self {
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

    pub fn run(self) -> Result<()> {
        self.text().map(drop)
    }

    /// Standard output without its last line feed. A failure carries git's own words.
    pub fn text(self) -> Result<String> {
        self.answer(&[0]).map(|(_, text)| text)
    }

    /// For questions, to which git answers "no" by exiting with 1.
    pub fn text_if_yes(self) -> Result<Option<String>> {
        self.answer(&[0, 1]).map(|(code, text)| (code == 0).then_some(text))
    }

    /// The exit code, which must be among those `expected`, and standard output.
    pub fn answer(mut self, expected: &[i32]) -> Result<(i32, String)> {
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
                let said = if stderr.trim().is_empty() { stdout.trim() } else { stderr.trim() };
                let said = if said.is_empty() { &output.status.to_string() } else { said };
                Err(Error::new(format!("git {} failed: {said}", self.subcommand())))
            }
        }
    }

    fn output(&mut self) -> Result<Output> {
        let mut child = match self.command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(Error::new("could not start git").hint(version::how_to_get_one()));
            }
            other => other.could_not("start git")?,
        };
        std::thread::scope(|scope| {
            if let (Some(mut stdin), Some(input)) = (child.stdin.take(), self.input.take()) {
                // If git stops reading, its exit code and message tell why.
                scope.spawn(move || stdin.write_all(&input));
            }
            child.wait_with_output().could_not("wait for git")
        })
    }

    fn subcommand(&self) -> String {
        let mut args = self.command.get_args().map(OsStr::to_string_lossy);
        args.find(|arg| !arg.starts_with('-') && !arg.contains('=')).unwrap_or_default().into()
    }
}
