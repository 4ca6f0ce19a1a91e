//! Regression cases: a task, and a way to tell how well it was done.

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
    /// Whose context the kernel gets.
    pub agent: Option<AgentId>,
    pub kernel: Option<String>,
    /// The commit whose code the kernel gets. HEAD, when absent.
    pub start: Option<String>,
    /// Runs in the worktree after the kernel, with the answer on stdin.
    pub check: Option<CommandLine>,
    /// Today's files, copied into the worktree after the kernel and before the check.
    pub check_files: Option<Vec<String>>,
    /// The check prints a score from 0 to 1, and feedback.
    pub scored: Option<bool>,
    /// Prints a score from 0 to 1 and feedback, in place of the kernel and the check.
    pub evaluator: Option<CommandLine>,
    /// The mean score below which the case fails. For a check that is not scored, 1 when absent.
    #[schemars(range(min = 0, max = 1))]
    pub min_score: Option<f64>,
    /// For the kernel, and again for the check.
    pub timeout_seconds: Option<NonZeroU32>,
    /// The run or task that it was made from.
    pub source: Option<String>,
    /// Anything, such as the expected answer. The check or evaluator gets it as JSON.
    pub data: Option<Value>,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub path: String,
    pub task: String,
    pub judge: Judge,
    pub file: CaseFile,
}

/// A case's file, which may be broken.
pub struct Found {
    pub name: String,
    pub case: Result<Case>,
}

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

    /// Makes the grant that records a person's choice of a built-in kernel for this case as it is.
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

/// The name of the case at a path, if that is a case's.
pub fn name_of(path: &str) -> Option<&str> {
    let name = path.strip_prefix(FOLDER)?.strip_prefix('/')?.strip_suffix(".md")?;
    (!name.rsplit('/').next()?.eq_ignore_ascii_case("README")).then_some(name)
}

/// The cases in the work tree, by name.
pub fn all(project: &Project) -> Result<Vec<Found>> {
    let files = project.files()?;
    let found = |path: &String| {
        let name = name_of(path)?.to_owned();
        let document = Document::read(&files, path).transpose()?;
        Some(Found { name, case: document.and_then(|it| Case::parse(&it, &project.config.eval)) })
    };
    Ok(files.list_through(FOLDER)?.iter().filter_map(found).collect())
}
