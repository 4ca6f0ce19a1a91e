//! Runs the guided tour of `penta demo`: real commands, in a scratch repository, on a made-up
//! history.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::base::git::{LOCATION_VARIABLES, Repo};
use crate::base::{Context, Error, Result, text};

const HISTORY: &str = include_str!("../../templates/demo/made-up-history.jsonl");
const AGENT: &str = "test-runner";

#[derive(Debug, Serialize)]
pub struct Tour {
    pub repository: PathBuf,
    pub steps: Vec<Step>,
    /// The environment variables that the tour's commands get, beside those of this process.
    #[serde(skip)]
    variables: Vec<(&'static str, String)>,
}

#[derive(Debug, Serialize)]
pub struct Step {
    /// The heading of a step of the tour. It is empty if the step continues the step before it.
    pub title: &'static str,
    pub command: String,
    pub output: String,
}

#[derive(Deserialize)]
struct Pending {
    id: String,
    target: String,
}

/// Runs the tour in `folder`, which must be new or empty. With no folder, it runs in a temporary
/// folder that is kept.
pub fn demo(folder: Option<&Path>, variables: Vec<(&'static str, String)>) -> Result<Tour> {
    let mut tour = Tour { repository: scratch_repository(folder)?, steps: Vec::new(), variables };
    tour.show("Set up a repository", &["penta", "init"], "")?;
    tour.show("", &["git", "add", "--all"], "")?;
    tour.show("", &["git", "commit", "--quiet", "--message", "Set up penta"], "")?;
    tour.show(
        "Archive a history of runs (made up for this demo)",
        &["penta", "library", "import", "-"],
        HISTORY,
    )?;
    tour.show("See each agent's stage", &["penta", "cluster", "list"], "")?;
    tour.show(
        "Propose a promotion, on a review branch",
        &["penta", "cluster", "promote", AGENT],
        "",
    )?;
    tour.show("", &["penta", "review", "accept", &format!("penta/stage/{AGENT}")], "")?;
    tour.show("Find what clears the errors that keep coming back", &["penta", "gepa", "run"], "")?;

    let pending: Vec<Pending> =
        serde_json::from_str(&tour.run(&["penta", "gepa", "pending", "--json"], "")?)
            .could_not("read the suggestions")?;
    let Pending { id, target } =
        pending.first().ok_or_else(|| Error::new("the demo's history gave no suggestion"))?;
    tour.show("Read the evidence and the edit", &["penta", "gepa", "show", id], "")?;
    tour.show("Put the lesson into the agent's skill", &["penta", "gepa", "apply", id], "")?;
    tour.show("", &["penta", "review", "accept", &format!("penta/gepa/{id}")], "")?;
    tour.show(
        "The result: a skill, a permanent agent, and plain git history",
        &["git", "show", &format!("HEAD:{target}")],
        "",
    )?;
    tour.show("", &["penta", "cluster", "list"], "")?;
    tour.show("", &["git", "log", "--graph", "--oneline", "--stat"], "")?;
    Ok(tour)
}

fn scratch_repository(folder: Option<&Path>) -> Result<PathBuf> {
    let folder = match folder {
        Some(folder) => std::path::absolute(folder),
        None => {
            tempfile::Builder::new().prefix("penta-demo-").tempdir().map(tempfile::TempDir::keep)
        }
    };
    let folder = folder.could_not("make a folder for the demo")?;
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        let error =
            Error::new("this folder is not empty, and the demo makes a repository of its own");
        return Err(error.in_file(folder.display()).hint("name a new folder, or none"));
    }
    std::fs::create_dir_all(&folder).could_not(format_args!("make {}", folder.display()))?;
    Repo::create_scratch(&folder, "penta demo", "demo@example.invalid")?;
    Ok(folder)
}

impl Tour {
    fn show(&mut self, title: &'static str, words: &[&str], input: &str) -> Result<()> {
        let output = self.run(words, input)?;
        let typed: Vec<_> = words.iter().map(|word| text::shell_word(word)).collect();
        let redirect = if input.is_empty() { "" } else { " < made-up-history.jsonl" };
        self.steps.push(Step { title, command: typed.join(" ") + redirect, output });
        Ok(())
    }

    /// Runs git or penta in the tour's repository. The running penta is put on the PATH, for the
    /// commit hook to find.
    fn run(&self, words: &[&str], input: &str) -> Result<String> {
        let run = || {
            let penta = std::env::current_exe()?;
            let path = std::env::var_os("PATH").unwrap_or_default();
            let path =
                penta.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path));
            let mut command = Command::new(if words[0] == "penta" {
                penta.as_os_str()
            } else {
                words[0].as_ref()
            });
            command.args(&words[1..]).current_dir(&self.repository).envs(self.variables.clone());
            command.env("PATH", std::env::join_paths(path).map_err(std::io::Error::other)?);
            for variable in LOCATION_VARIABLES.into_iter().chain(["PENTA_USER", "CLICOLOR_FORCE"]) {
                command.env_remove(variable);
            }
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
            child.wait_with_output()
        };
        let output = run().could_not(format_args!("run {}", words[0]))?;
        if !output.status.success() {
            let stderr_text = String::from_utf8_lossy(&output.stderr);
            let error = Error::new(format!(
                "the demo stopped at `{}`:\n{}",
                words.join(" "),
                stderr_text.trim()
            ));
            return Err(error.hint(format!("its repository is {}", self.repository.display())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
