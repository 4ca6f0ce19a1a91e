//! Commits: the one that an attempt starts from, and the one that it ends in.

use super::claim::Claims;
use super::history::Task;
use super::step::Product;
use crate::gate::{Report, Verdict};
use crate::git::{Entry, Merge, Oid};
use crate::kit::{Error, Result, text};
use crate::project::Project;
use crate::review;
use crate::trace::{AgentId, RunId};

/// The default branch, with the results that the task comes after and that still await review.
pub(super) fn start(project: &Project, claims: &Claims<'_>, task: &Task) -> Result<Oid> {
    let (repo, mut start) = (&project.repo, claims.base()?);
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

/// The first file in which a change adds a secret. A branch is never redacted, and may be pushed.
pub(super) fn leak(project: &Project, start: Oid, result: Oid) -> Result<Option<String>> {
    let repo = &project.repo;
    let secrets = |entry: Option<Entry>| {
        let bytes = entry.filter(|it| it.mode.is_file()).map(|it| repo.blob(it.oid)).transpose()?;
        Ok::<_, Error>(
            project.redactor().secrets(&String::from_utf8_lossy(&bytes.unwrap_or_default())).len(),
        )
    };
    for change in repo.changes(repo.tree_of(Some(start))?, repo.tree_of(Some(result))?)? {
        if secrets(change.new)? > secrets(change.old)? {
            return Ok(Some(change.path));
        }
    }
    Ok(None)
}

/// What a reviewer of the branch is told.
pub(super) struct Account<'a> {
    pub task: &'a Task,
    pub agent: &'a AgentId,
    pub run: &'a RunId,
    pub answer: &'a str,
    pub gate: &'a Report,
}

impl Account<'_> {
    pub fn commit(&self, project: &Project, start: Oid, tree: Oid) -> Result<Oid> {
        let message = review::work_message(&project.redactor().text(&self.describe()), start);
        project.repo.commit_as_user(tree, &[start], &message, None)
    }

    fn describe(&self) -> String {
        let Self { task, agent, run, answer, gate } = self;
        let standing = match gate.verdict {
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
            format!("Gate {} {standing}: {}.", gate.id, text::line(&gate.reason, 300)),
        ];
        let check = task.opening.terms.check.as_ref();
        facts.extend(
            check.map(|it| format!("The check {} passed.", text::code(&it.to_string(), 200))),
        );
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
        let (title, asked) = (text::line(&task.opening.title, 72), quoted(&task.text));
        format!(
            "{title}\n\n{facts}\nThe task:\n\n{asked}\nThe agent's answer:\n\n{}",
            quoted(answer)
        )
    }
}

/// As a code block, in which no line can pass for a trailer, a mention or a heading.
fn quoted(text: &str) -> String {
    text::opening(&text::visible(text), 4000)
        .lines()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
}

/// Keeps a result that cannot be delivered yet from git's garbage collection.
pub(super) fn hold(project: &Project, id: &str, result: &Product) -> Result<()> {
    result.commit.iter().try_for_each(|&commit| project.repo.set_mirror_ref(&held_ref(id), commit))
}

pub(super) fn let_go(project: &Project, id: &str) {
    let (repo, name) = (&project.repo, held_ref(id));
    let held = repo.resolve(&name);
    project.or_warn(held.and_then(|tip| tip.map_or(Ok(()), |tip| repo.delete_ref(&name, tip))));
}

fn held_ref(id: &str) -> String {
    format!("refs/penta/held/{id}")
}
