//! Reads regression cases. A case is a task, with a command that tells how well the task was done.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::document::Document;
use crate::base::process::CommandLine;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::store::config::Eval;
use crate::store::project::Project;
use crate::store::trust::Grant;

pub const FOLDER: &str = ".penta/evals";

/// A case's front matter. The body is the task.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CaseFile {
    /// The agent whose context the kernel gets.
    pub agent: Option<AgentId>,
    pub kernel: Option<String>,
    /// The commit whose code the kernel gets. The default is HEAD.
    pub start: Option<String>,
    /// The command that judges the work. It runs in the worktree after the kernel, with the answer
    /// on stdin.
    pub check: Option<CommandLine>,
    /// Files whose current versions are copied into the worktree after the kernel and before the
    /// check.
    pub check_files: Option<Vec<String>>,
    /// Whether the check prints a score from 0 to 1, and feedback.
    pub scored: Option<bool>,
    /// A command that runs in place of the kernel and the check, and prints a score from 0 to 1 and
    /// feedback.
    pub evaluator: Option<CommandLine>,
    /// The mean score below which the case fails. The default is 1 for a check that is not scored.
    #[schemars(range(min = 0, max = 1))]
    pub min_score: Option<f64>,
    /// The time limit for the kernel, and again for the check.
    pub timeout_seconds: Option<NonZeroU32>,
    /// The run or task that the case was made from.
    pub source: Option<String>,
    /// Any data, such as the expected answer. The check or evaluator gets it as JSON.
    pub data: Option<Value>,
}

/// A regression case whose file has been read and validated.
#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub path: String,
    pub task: String,
    pub judge: Judge,
    pub file: CaseFile,
}

/// The name of a case's file, with the case or the reason why the file is invalid.
pub struct Found {
    pub name: String,
    pub case: Result<Case>,
}

/// The command that judges a regression case, and how its result is read.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "judge", content = "command", rename_all = "snake_case")]
pub enum Judge {
    Check(CommandLine),
    ScoredCheck(CommandLine),
    Evaluator(CommandLine),
}

impl Judge {
    pub fn command(&self) -> &CommandLine {
        let (Self::Check(command) | Self::ScoredCheck(command) | Self::Evaluator(command)) = self;
        command
    }

    /// Returns the permission that a person must give with `penta trust` before a case's command
    /// runs.
    pub fn grant(&self) -> Grant {
        Grant { purpose: "judge cases with", target: self.command().to_string() }
    }
}

impl Case {
    pub fn parse(document: &Document, settings: &Eval) -> Result<Self> {
        let (file, unknown): (CaseFile, _) = document.data_and_unknown_keys()?;
        let wrong =
            |key: &str, message: &str, hint: &str| Err(document.error_at(key, message).hint(hint));
        // A misspelt `start` or `scored` would quietly measure something else.
        if let Some(key) = unknown.first() {
            let message = format!("a case has no key {}", text::code(key, 80));
            return wrong(
                key,
                &message,
                "`penta check` suggests one; keys of your own go under `data`",
            );
        }
        let judge = match (file.check.clone(), file.evaluator.as_ref(), settings.evaluator.as_ref())
        {
            (Some(_), Some(_), _) => {
                return wrong(
                    "evaluator",
                    "the case has both a check and an evaluator",
                    "remove one",
                );
            }
            (Some(check), ..) if file.scored == Some(true) => Judge::ScoredCheck(check),
            (Some(check), ..) => Judge::Check(check),
            (None, Some(command), _) | (None, None, Some(command)) => {
                Judge::Evaluator(command.clone())
            }
            (None, None, None) => {
                let hint = "give it a `check` or an `evaluator`, or set `eval.evaluator`";
                return wrong("check", "nothing tells whether the case went well", hint);
            }
        };
        if file.min_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            return wrong("min_score", "`min_score` is not from 0 to 1", "write 80% as 0.8");
        }
        let (path, task) = (document.path(), document.body().trim().replace("\r\n", "\n"));
        if task.is_empty() {
            let error = Error::new("the case has no task").at(path, 1);
            return Err(error.hint("write it below the front matter"));
        }
        Ok(Self {
            name: name_of(path).unwrap_or(path).into(),
            path: path.into(),
            task,
            judge,
            file,
        })
    }

    /// Returns the permission that records a person's choice of a built-in kernel for this case.
    /// The permission lapses when the case's task or start commit changes.
    pub fn kernel_choice(&self, project: &Project) -> Option<Grant> {
        let content = [self.task.as_str(), self.file.start.as_deref().unwrap_or_default()];
        let subject = format!("the case {}", self.name);
        Grant::for_chosen_kernel(project, self.file.kernel.as_ref()?, &subject, &content)
    }

    pub fn is_kernel_chosen(&self, project: &Project) -> Result<bool> {
        self.kernel_choice(project).map_or(Ok(false), |grant| grant.is_given(project))
    }

    pub fn agent(&self) -> AgentId {
        self.file.agent.clone().unwrap_or_else(AgentId::unnamed)
    }

    pub fn min_score(&self) -> Option<f64> {
        self.file.min_score.or(matches!(self.judge, Judge::Check(_)).then_some(1.0))
    }
}

/// Returns the name of the case at a path, or `None` if the path is not a case's file.
pub fn name_of(path: &str) -> Option<&str> {
    let name = path.strip_prefix(FOLDER)?.strip_prefix('/')?.strip_suffix(".md")?;
    (!name.rsplit('/').next()?.eq_ignore_ascii_case("README")).then_some(name)
}

/// Lists the cases in the work tree, including the invalid ones.
pub fn all(project: &Project) -> Result<Vec<Found>> {
    let files = project.files()?;
    let found = |path: &String| {
        let name = name_of(path)?.to_owned();
        let document = Document::read(&files, path).transpose()?;
        Some(Found { name, case: document.and_then(|it| Case::parse(&it, &project.config.eval)) })
    };
    Ok(files.list_through(FOLDER)?.iter().filter_map(found).collect())
}
