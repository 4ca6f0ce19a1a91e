//! Runs the commands of `penta demo` in a scratch repository, and records what they print.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::git::{LOCATION_VARIABLES, Repo};
use crate::base::{Context, Error, Result, files, text};

/// The exit codes of a command after which the demo goes on: success, and work that waits for a
/// person.
const FINE_EXIT_CODES: [i32; 2] = [0, 3];

#[derive(Debug, Serialize)]
pub struct Tour {
    pub repository: PathBuf,
    pub steps: Vec<Step>,
    /// The environment variables that the demo's commands get, beside those of this process.
    #[serde(skip)]
    pub(super) variables: BTreeMap<&'static str, String>,
    #[serde(skip)]
    next_title: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Step {
    /// The heading of a step of the demo. It is empty if the step continues the step before it.
    pub title: &'static str,
    /// The explanation that the demo shows before a step's command, which may be empty.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    pub command: String,
    pub output: String,
}

impl Tour {
    /// Creates the demo's repository in `folder`, or else in a temporary folder that is kept.
    pub(super) fn start(folder: Option<&Path>) -> Result<Self> {
        let temporary = || tempfile::Builder::new().prefix("penta-demo-").tempdir();
        let folder = match folder {
            Some(folder) => std::path::absolute(folder),
            None => temporary().map(tempfile::TempDir::keep),
        };
        let folder = folder.could_not("make a folder for the demo")?;
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let error =
                Error::new("this folder is not empty, and the demo makes a repository of its own");
            return Err(error.in_file(folder.display()).hint("name a new folder, or none"));
        }
        std::fs::create_dir_all(&folder).could_not(format_args!("make {}", folder.display()))?;
        Repo::create_scratch(&folder, "penta demo", "demo@example.invalid")?;
        Ok(Self {
            repository: folder,
            steps: Vec::new(),
            variables: BTreeMap::new(),
            next_title: "",
        })
    }

    pub(super) fn write(&self, path: &str, text: &str) -> Result<()> {
        files::replace_unsynced(&self.repository.join(path), text.as_bytes())
    }

    pub(super) fn set_time_of_commits(&mut self, time: Timestamp) {
        for variable in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
            self.variables.insert(variable, format!("@{} +0000", time.as_second()));
        }
    }

    /// Sets the heading of the next command that the demo shows.
    pub(super) fn heading(&mut self, title: &'static str) {
        self.next_title = title;
    }

    /// Runs a command in the demo's repository, and adds it to the steps that the user sees.
    pub(super) fn show(&mut self, words: &[&str]) -> Result<&mut Step> {
        self.show_with_input(words, None)
    }

    /// Does what [`Self::show`] does, with a file of the repository as the command's input.
    pub(super) fn show_with_input(
        &mut self,
        words: &[&str],
        input: Option<&str>,
    ) -> Result<&mut Step> {
        let output = self.run_with_input(words, input)?;
        let typed = words.iter().map(|word| text::shell_word(word));
        let command = Vec::from_iter(typed.chain(input.map(|file| format!("< {file}")))).join(" ");
        let title = std::mem::take(&mut self.next_title);
        let position = self.steps.len();
        self.steps.push(Step { title, note: String::new(), command, output });
        Ok(&mut self.steps[position])
    }

    /// Runs a command that the user does not see, and returns its output.
    pub(super) fn run(&self, words: &[&str]) -> Result<String> {
        self.run_with_input(words, None)
    }

    pub(super) fn json<T: DeserializeOwned>(&self, words: &[&str]) -> Result<T> {
        serde_json::from_str(&self.run(words)?)
            .could_not(format_args!("read the output of `{}`", words.join(" ")))
    }

    fn run_with_input(&self, words: &[&str], input: Option<&str>) -> Result<String> {
        let output = self.output_of(words, input).could_not(format_args!("run {}", words[0]))?;
        if !output.status.code().is_some_and(|code| FINE_EXIT_CODES.contains(&code)) {
            let (command, stderr) = (words.join(" "), String::from_utf8_lossy(&output.stderr));
            let error = Error::new(format!("the demo stopped at `{command}`:\n{}", stderr.trim()));
            return Err(error.hint(format!("its repository is {}", self.repository.display())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Runs git or penta in the demo's repository. The running penta is put on the PATH, for the
    /// commit hook to find.
    fn output_of(&self, words: &[&str], input: Option<&str>) -> std::io::Result<Output> {
        let penta = std::env::current_exe()?;
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path =
            penta.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path));
        let program = if words[0] == "penta" { penta.as_os_str() } else { words[0].as_ref() };
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(&self.repository).envs(&self.variables);
        command.env("PATH", std::env::join_paths(path).map_err(std::io::Error::other)?);
        for variable in LOCATION_VARIABLES.into_iter().chain(["PENTA_USER", "CLICOLOR_FORCE"]) {
            command.env_remove(variable);
        }
        let input = input.map(|file| File::open(self.repository.join(file))).transpose()?;
        command.stdin(input.map_or_else(Stdio::null, Stdio::from)).output()
    }
}

impl Step {
    /// Cuts a demo command's output where it first suggests a command to run next.
    pub(super) fn drop_advice(&mut self) {
        if let Some(advice) = text::pattern(r"(?m)^.*:\s+penta ").find(&self.output) {
            self.output.truncate(advice.start());
        }
    }

    pub(super) fn keep_paragraphs(&mut self, count: usize) {
        self.output = self.output.split_inclusive("\n\n").take(count).collect();
    }
}
