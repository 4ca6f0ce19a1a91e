//! Commits: the one that an attempt starts from, and the one that it ends in.

use super::claim::Claims;
use super::history::Task;
use super::kept::Unchecked;
use super::step::Product;
use crate::base::git::{Merge, Oid};
use crate::base::process::CommandLine;
use crate::base::{Error, Result, text};
use crate::quality::gate::{Report, Verdict};
use crate::store::project::Project;
use crate::store::review;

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

/// What a reviewer of the branch is told.
pub(super) struct Account<'a> {
    pub task: &'a Task,
    pub work: &'a Unchecked,
    /// The answer, redacted.
    pub answer: &'a str,
    pub check: Option<&'a CommandLine>,
    pub gate: &'a Report,
    /// Where the result has what looks like a secret.
    pub secrets: &'a [String],
}

impl Account<'_> {
    /// Commits the files of `draft` as the user, with this account as the message.
    pub fn commit(&self, project: &Project, draft: Oid) -> Result<Oid> {
        let (repo, start) = (&project.repo, self.work.start);
        let account = self.describe(project.config.library.journal_text);
        let message = review::work_message(&project.redactor().text(&account), start);
        repo.commit_as_user(repo.commit(draft)?.tree, &[start], &message, None)
    }

    /// A branch is pushed with its message, so that has no text which the journal may not have.
    fn describe(&self, may_quote: bool) -> String {
        let Self { task, work: Unchecked { agent, run, .. }, answer, check, gate, secrets } = self;
        let reason = may_quote.then(|| format!(": {}", text::line(&gate.reason, 300)));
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
            format!("Gate {} {standing}{}.", gate.id, reason.unwrap_or_default()),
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

/// Finds the commit that this clone holds for a task.
pub(super) fn held(project: &Project, id: &str) -> Result<Option<Oid>> {
    project.repo.resolve(&held_ref(id))
}

pub(super) fn let_go(project: &Project, id: &str) {
    let (repo, name) = (&project.repo, held_ref(id));
    let held = repo.resolve(&name);
    project.or_warn(held.and_then(|tip| tip.map_or(Ok(()), |tip| repo.delete_ref(&name, tip))));
}

fn held_ref(id: &str) -> String {
    format!("refs/penta/held/{id}")
}
