//! Makes an evaluation case from an archived run, a queued task or a task's text.

use serde::Serialize;

use crate::archive;
use crate::base::document::{self, Document};
use crate::base::git::Oid;
use crate::base::{Error, Result, text};
use crate::hosts::hook;
use crate::knowledge::case::{self, Case, CaseFile, Judge};
use crate::store::project::Project;

const MAX_NAME: usize = 48;

/// What the user gave to `penta eval add`.
pub struct NewCase {
    pub source: Option<Source>,
    pub name: Option<String>,
    /// The text of the new case's task, if the user gave one. It overrides the task of the run or
    /// queued task in `source`, as the fields of `file` override that source's settings.
    pub task: Option<String>,
    pub file: CaseFile,
}

/// Where a new evaluation case takes its task and settings from.
pub enum Source {
    /// The new evaluation case is made from the archived run with this id.
    Run(String),
    /// A task from the queue, as the text, settings and start commit that the new case takes from
    /// it.
    Task(Box<CaseDraft>),
}

#[derive(Debug, Serialize)]
pub struct Added {
    pub name: String,
    pub path: String,
    pub start: Option<String>,
    pub trusted: bool,
}

/// The parts of a new evaluation case that come from the archived run or queued task that it is
/// made from.
#[derive(Default)]
pub struct CaseDraft {
    pub task: Option<String>,
    pub file: CaseFile,
    pub start: Option<Oid>,
    pub is_check_trusted: bool,
    pub is_kernel_chosen: bool,
}

/// Writes a new case's file. A command that the user typed, or had trusted before, becomes trusted.
pub fn add(project: &Project, mut new: NewCase) -> Result<Added> {
    let known = match new.source.take() {
        Some(Source::Run(id)) => of_run(project, &id, &new)?,
        Some(Source::Task(draft)) => *draft,
        None => CaseDraft::default(),
    };
    let task = new.task.or(known.task).unwrap_or_default();
    if !project.redactor().secrets(&task).is_empty() {
        project
            .warn(Error::new("a secret was taken out of the task, so its agent will not see it"));
    }
    let task = project.redactor().text(text::without_bom(&task).trim());
    if task.is_empty() {
        return Err(
            Error::new("the case would have no task").hint("give the task's words as an argument")
        );
    }
    // A user who types a command has agreed to run it.
    let is_typed = new.file.check.is_some() || new.file.evaluator.is_some();
    let is_kernel_chosen = new.file.kernel.is_some() || known.is_kernel_chosen;
    let mut file = CaseFile {
        agent: new.file.agent.or(known.file.agent),
        kernel: new.file.kernel.or(known.file.kernel),
        check: new.file.check.or(known.file.check.filter(|_| !is_typed)),
        timeout_seconds: new.file.timeout_seconds.or(known.file.timeout_seconds),
        source: known.file.source,
        ..new.file
    };
    if file.check.is_some() {
        file.start = Some(start(project, file.start.as_deref(), known.start)?.to_string());
    } else if file.evaluator.is_none() && project.config.eval.evaluator.is_none() {
        let error = Error::new("the case has no check or evaluator to score it");
        return Err(error.hint("add --check COMMAND or --evaluator COMMAND"));
    }

    let name = name(project, new.name.as_deref(), &task)?;
    let mut fields = document::to_fields(&file)?;
    fields.retain(|_, value| !value.is_null());
    let content = Document::render(&fields, &format!("{}\n", *task))?;
    let case =
        Case::parse(&Document::parse(&path(&name), content.as_str())?, &project.config.eval)?;
    refuse_secret(project, &case.judge)?;
    project.repo.write_file(&case.path, &content)?;
    if is_typed || known.is_check_trusted {
        case.judge.grant().give(project)?;
    }
    if let Some(choice) = case.kernel_choice(project).filter(|_| is_kernel_chosen) {
        choice.give(project)?;
    }
    let trusted = case.judge.grant().is_given(project)?;
    Ok(Added { name, path: case.path, start: file.start, trusted })
}

fn of_run(project: &Project, id: &str, new: &NewCase) -> Result<CaseDraft> {
    let shown = archive::show(project, id)?;
    let run = shown.row.record;
    let repo = &project.repo;
    if !shown.full_trace && new.task.is_none() {
        let warning =
            Error::new("the run's trace is not on this machine, so its task may be cut short");
        project.warn(warning.hint("read the case's file, and complete it"));
    }
    let start = match (repo.resolve("HEAD")?, run.started) {
        (Some(head), Some(time)) => repo.last_before(head, time)?,
        _ => None,
    };
    if start.is_none() && new.file.start.is_none() && new.file.check.is_some() {
        let warning = Error::new(
            "no commit is known to be from before the run, so the case starts from HEAD",
        );
        project.warn(warning.hint("if the problem is fixed there, set `start` in the case's file"));
    }
    let task = run.task.map(|task| hook::without_context(&task));
    let file = CaseFile {
        agent: Some(run.agent),
        source: Some(format!("run {}", run.id)),
        ..CaseFile::default()
    };
    Ok(CaseDraft { task, file, start, ..CaseDraft::default() })
}

/// Resolves the commit that a case starts from. The case stores the commit's id, since a branch
/// would move on to where the problem is fixed.
fn start(project: &Project, typed: Option<&str>, known: Option<Oid>) -> Result<Oid> {
    if let (None, Some(start)) = (typed, known) {
        return Ok(start);
    }
    let revision = typed.unwrap_or("HEAD");
    project.repo.resolve(revision)?.ok_or_else(|| {
        Error::new(format!("there is no commit {} to start from", text::code(revision, 80)))
            .hint("name one that has the problem with --start")
    })
}

/// Checks the name that the user gave to a case, or makes an unused name from the task.
fn name(project: &Project, typed: Option<&str>, task: &str) -> Result<String> {
    let files = project.files()?;
    let is_free = |name: &String| {
        case::name_of(&path(name)).is_some() && files.exists(&path(name)) == Ok(false)
    };
    let Some(typed) = typed else {
        let stem =
            Some(text::slug(task, MAX_NAME)).filter(|it| !it.is_empty()).unwrap_or("case".into());
        let numbered = (2..1000).map(|number| format!("{stem}-{number}"));
        let free = [stem.clone()].into_iter().chain(numbered).find(is_free);
        return free.ok_or_else(|| {
            Error::new("no name is free for the case").hint("give it one with --name")
        });
    };
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    let name = typed.trim_end_matches(".md").to_owned();
    let shown = text::code(typed, 80);
    if !name.split('/').all(is_plain) {
        let error = Error::new(format!("{shown} cannot be a case's name"));
        return Err(error.hint("use letters, digits and hyphens, and `/` for a folder"));
    }
    if !is_free(&name) {
        return Err(
            Error::new(format!("the name {shown} is taken")).hint("choose another with --name")
        );
    }
    Ok(name)
}

fn path(name: &str) -> String {
    format!("{}/{name}.md", case::FOLDER)
}

fn refuse_secret(project: &Project, judge: &Judge) -> Result<()> {
    if project.redactor().secrets(&judge.command().to_string()).is_empty() {
        return Ok(());
    }
    Err(Error::new("the command holds a secret, and cases are committed")
        .hint("read it from an environment variable instead"))
}
