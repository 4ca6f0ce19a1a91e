//! Validating the project's files. Findings are data, and nothing here writes or runs anything.

mod baseline;
mod rules;
mod subject;

use serde::Serialize;

use crate::config::Config;
use crate::git::Snapshot;
use crate::kit::{Error, Result};
use crate::project::Project;
use baseline::Baseline;
pub use baseline::Change;
use subject::{Role, Subject};

/// What to check.
pub struct Scope {
    /// Files or folders from the repository's root. With none, everything that penta knows.
    pub paths: Vec<String>,
    pub change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub path: String,
    pub line: usize,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    /// The text of the line.
    #[serde(skip)]
    pub source: Option<String>,
}

pub struct Checked {
    pub files: usize,
    pub findings: Vec<Finding>,
}

/// What the rules may look at besides the file in hand.
struct Context<'a> {
    project: &'a Project,
    files: &'a Snapshot<'a>,
    config: &'a Config,
    before: &'a Baseline<'a>,
}

pub fn check(project: &Project, scope: &Scope) -> Result<Checked> {
    let repo = &project.repo;
    let before = Baseline::of(repo, &scope.change)?;
    let files = if scope.change == Change::Staged {
        Snapshot::of_index(repo, before.commit)?
    } else {
        project.files()?
    };
    // Settings that cannot be read are a finding of their own, and the defaults stand in.
    let config = Config::load(&files).map(|(config, _)| config).unwrap_or_default();
    let context = Context { project, files: &files, config: &config, before: &before };

    let mut checked = Checked { files: 0, findings: Vec::new() };
    for (path, role) in subject::select(&context, scope)? {
        let Some(subject) = Subject::load(&files, path, role) else { continue };
        checked.files += 1;
        for rule in rules::ALL {
            let problems = (rule.check)(&subject, &context)?;
            checked.findings.extend(
                problems.into_iter().map(|problem| Finding::new(&subject, rule.name, problem)),
            );
        }
    }
    checked.findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(checked)
}

impl Finding {
    fn new(subject: &Subject, rule: &'static str, (severity, error): (Severity, Error)) -> Self {
        let line = error.line().unwrap_or(1);
        let source =
            subject.document.as_ref().ok().and_then(|file| file.text().lines().nth(line - 1));
        let Error { message, hint, .. } = error;
        Self {
            path: subject.path.clone(),
            line,
            rule,
            severity,
            message,
            hint,
            source: source.map(str::to_owned),
        }
    }
}

impl Checked {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

impl Role {
    /// Files that penta owns are held strictly. What the user already had is at most a warning.
    fn severity(&self) -> Severity {
        match self {
            Self::Config | Self::Agent(_) | Self::Suggestion => Severity::Error,
            Self::Memory | Self::Skill => Severity::Warning,
        }
    }
}
