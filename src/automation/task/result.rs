//! Finds the commit that an attempt starts from, commits its result, and keeps a result that cannot
//! be delivered yet.

use super::claim::Claims;
use super::history::Task;
use super::kept::Unchecked;
use super::step::TaskResult;
use crate::base::git::{Merge, Oid};
use crate::base::process::CommandLine;
use crate::base::{Error, Result, text};
use crate::quality::gate::{Report, Verdict};
use crate::store::project::Project;
use crate::store::review;

/// Returns the commit that a task's work starts from: the default branch, merged with the results
/// of its dependencies that still await review.
pub(super) fn start(project: &Project, claims: &Claims<'_>, task: &Task) -> Result<Oid> {
    let repo = &project.repo;
    let mut start = claims.base()?;
    for id in &task.opening.after {
        let Some(earlier) = claims.branch_of(id)? else { continue };
        start = match repo.merge(start, earlier)? {
            Merge::Clean(tree) if tree == repo.commit(start)?.tree => start,
            Merge::Clean(_) if repo.is_ancestor(start, earlier)? => earlier,
            Merge::Clean(tree) => {
                let message = format!("Merge the result of task {id}\n");
                repo.commit_as_user(tree, &[start, earlier], &message, None)?
            }
            Merge::Conflicts(paths) => {
                let paths = paths.join(", ");
                return Err(Error::new(format!("the result of task {id} conflicts in {paths}"))
                    .hint("land or drop its branch first"));
            }
        };
    }
    Ok(start)
}

/// The facts that go into the commit message of a task's result, for the person who reviews its
/// branch.
pub(super) struct CommitMessage<'a> {
    pub task: &'a Task,
    pub work: &'a Unchecked,
    /// The agent's answer, with secrets redacted.
    pub answer: &'a str,
    pub check: Option<&'a CommandLine>,
    pub gate: &'a Report,
    /// The places in the result that look like a secret, as `path:line`.
    pub secrets: &'a [String],
}

impl CommitMessage<'_> {
    /// Commits the files of `draft` in the user's name, with a message that describes the task and
    /// its result.
    pub fn commit(&self, project: &Project, draft: Oid) -> Result<Oid> {
        let repo = &project.repo;
        let start = self.work.start;
        let description = self.describe(project.config.library.journal_text);
        let message = review::work_message(&project.redactor().text(&description), start);
        repo.commit_as_user(repo.commit(draft)?.tree, &[start], &message, None)
    }

    /// Writes the commit message. A branch is pushed with its message, so unless `may_quote` is
    /// set, the message has none of the text that is withheld from the journal.
    fn describe(&self, may_quote: bool) -> String {
        let Self { task, work: Unchecked { agent, run, .. }, answer, check, gate, secrets } = self;
        let reason = may_quote.then(|| format!(": {}", text::line(&gate.reason, 300)));
        let gate_outcome = match gate.verdict {
            Verdict::Pass => "passed it",
            Verdict::Degraded => "could NOT review it",
            Verdict::Skipped => "did not review it",
            Verdict::Waiting | Verdict::Fail => "held it until a person approved",
        };
        let mut facts = vec![
            format!(
                "Task {} was done by {} in run {}.",
                task.id,
                text::code(agent.as_str(), 100),
                run.short()
            ),
            format!("Gate {} {gate_outcome}{}.", gate.id, reason.unwrap_or_default()),
        ];
        facts.extend(check.map(|it| match may_quote {
            true => format!("The check {} passed.", text::code(&it.to_string(), 200)),
            false => "Its check passed.".into(),
        }));
        facts.extend(secrets.iter().take(20).map(|place| {
            format!(
                "{} looks like a secret, so the result was held for a person.",
                text::code(place, 200)
            )
        }));
        facts.extend(
            gate.unread
                .iter()
                .take(20)
                .map(|it| format!("{} is not text, so no reviewer read it.", text::code(it, 200))),
        );
        facts.extend(
            task.opening
                .after
                .iter()
                .map(|id| format!("It comes after task {id}, and holds its result.")),
        );
        let facts: String = facts.iter().map(|fact| format!("- {fact}\n")).collect();
        if !may_quote {
            return format!("Deliver task {}\n\n{facts}", task.id);
        }
        let title = text::line(&task.opening.title, 72);
        let asked = quoted(&task.text);
        format!(
            "{title}\n\n{facts}\nThe task:\n\n{asked}\nThe agent's answer:\n\n{}",
            quoted(answer)
        )
    }
}

/// Indents a text as a code block for a commit message, so that none of its lines is taken for a
/// git trailer, a mention or a heading. A long text is cut.
fn quoted(text: &str) -> String {
    text::shortened(&text::visible(text), 4000)
        .lines()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
}

/// Puts a ref on a task's result that cannot be delivered yet, so that git does not collect its
/// commit.
pub(super) fn hold(project: &Project, id: &str, result: &TaskResult) -> Result<()> {
    result.commit.iter().try_for_each(|&commit| project.repo.set_mirror_ref(&held_ref(id), commit))
}

/// Finds the commit of the undelivered result that this clone holds for a task.
pub(super) fn held(project: &Project, id: &str) -> Result<Option<Oid>> {
    project.repo.resolve(&held_ref(id))
}

/// Deletes the ref that keeps a task's undelivered result. A failure is only a warning.
pub(super) fn remove_held(project: &Project, id: &str) {
    let name = held_ref(id);
    if let Some(tip) = project.or_warn(project.repo.resolve(&name)).flatten() {
        project.or_warn(project.repo.delete_ref(&name, tip));
    }
}

fn held_ref(id: &str) -> String {
    format!("refs/penta/held/{id}")
}
