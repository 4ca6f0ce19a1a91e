//! Judges an agent's finished work on a task by the task's requirements (`must_change` and
//! `must_mend`), its check command and the gates.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::history::Task;
use super::kept::{self, Unchecked};
use super::result::CommitMessage;
use super::step::TaskResult;
use super::{secrets, verify_fix};
use crate::archive;
use crate::base::git::Oid;
use crate::base::process::{CANNOT_JUDGE, CommandLine, Finished, Job, StartFault, Stop};
use crate::base::trace::{Outcome, RunId, salient};
use crate::base::{Error, Result, text};
use crate::learning::attempt::Worktree;
use crate::quality::gate::{self, Deliverable, Origin, Report, Submission, Verdict};
use crate::store::cache::Cache;
use crate::store::project::Project;

/// The most bytes of an agent's answer, or of a check's output, that a task's step keeps.
const MAX_TEXT: usize = 8000;

/// How an attempt at a task ended: with a failure, or with a result that either may be delivered
/// now or has to wait for a person.
pub(super) enum AttemptEnd {
    Failed { why: String, run: Option<RunId> },
    Produced { result: TaskResult, answer: String, is_released: bool },
}

/// Judges the finished work of one attempt at a task.
pub(super) struct Verifier<'a> {
    pub project: &'a Project,
    /// A copy of the project that also redacts the secret values in the agent's files. Every text
    /// that is stored is redacted by this copy.
    pub redacting: &'a Project,
    pub task: &'a Task,
    pub check: Option<&'a CommandLine>,
    pub timeout: Duration,
    pub work: &'a Unchecked,
}

impl AttemptEnd {
    /// Returns the outcome for an attempt that was stopped because its task was cancelled or taken
    /// over by another worker. This outcome is never recorded.
    pub fn stopped() -> Self {
        Self::Failed { why: "it was stopped".into(), run: None }
    }
}

impl Verifier<'_> {
    /// Returns why an agent's work fails its task's requirements or check command, if it does. An
    /// error means that the check could not reach a verdict, and does not count against the work.
    pub fn find_failure(&self, worktree: &Worktree) -> Result<Option<String>> {
        match (self.unmet_term()?, self.check) {
            (None, Some(command)) => {
                // Until the check has a verdict, the outcome that the agent reported must not
                // count.
                self.mark(Outcome::Unknown)?;
                self.run_check(command, worktree)
            }
            (unmet, _) => Ok(unmet.map(|why| self.redacted(&why))),
        }
    }

    /// Records the outcome of the attempt's run. If there is no `failure`, it also takes the work
    /// through the gates and commits the result.
    pub fn conclude(&self, failure: Option<String>) -> Result<AttemptEnd> {
        let &Self { project, task, check, work, .. } = self;
        let run = &work.run;
        if Stop::is_requested() {
            return Ok(AttemptEnd::stopped());
        }
        let failed = |why| AttemptEnd::Failed { why, run: Some(run.clone()) };
        match failure {
            Some(why) => {
                self.mark(Outcome::Failure)?;
                return Ok(failed(why));
            }
            None if check.is_some() => self.mark(Outcome::Success)?,
            None => {}
        }

        let gate = self.gate()?;
        if gate.verdict == Verdict::Fail {
            return Ok(failed(refusal(&gate)));
        }
        let secrets = match work.draft {
            Some(draft) => secrets::added_by(project, draft)?,
            None => Vec::new(),
        };
        let answer = self.answer_to_share();
        let message =
            CommitMessage { task, work, answer: &answer, check, gate: &gate, secrets: &secrets };
        let commit = work.draft.map(|draft| message.commit(self.redacting, draft)).transpose()?;
        let may_hold_secret = !secrets.is_empty();
        if may_hold_secret {
            let places = secrets::named(&secrets);
            project.warn(Error::new(format!("what looks like a secret is in {places}")));
        }
        let is_released = gate.is_released() && !may_hold_secret;
        let result = TaskResult {
            agent: work.agent.clone(),
            run: run.clone(),
            start: work.start,
            commit,
            gate: gate.id,
            verdict: gate.verdict,
            may_hold_secret,
        };
        Ok(AttemptEnd::Produced { result, answer: text::shortened(&answer, MAX_TEXT), is_released })
    }

    fn mark(&self, outcome: Outcome) -> Result<()> {
        let by = format!("the check of task {}", self.task.id);
        archive::mark_by_machine(self.project, &self.work.run, outcome, &by)
    }

    /// Returns the agent's answer as it was archived. That version also lacks the secrets that
    /// could be recognised only from the rest of the run.
    fn answer_to_share(&self) -> String {
        let &Self { project, work, .. } = self;
        let run = Cache::open(project).and_then(|cache| cache.run(work.run.as_str()));
        match run.and_then(|run| archive::answer(project, &run)) {
            Ok(Some(archived)) if !work.answer.is_empty() => archived.trim().to_owned(),
            _ => self.redacted(&work.answer),
        }
    }

    /// Says how an agent's work falls short of its task, if it does: it has neither a change nor an
    /// answer, changed no file despite `must_change`, or left an error despite `must_mend`.
    fn unmet_term(&self) -> Result<Option<String>> {
        let Self { project, task, work, .. } = self;
        let terms = &task.opening.terms;
        Ok(match work.draft {
            Some(draft) if terms.must_mend == Some(true) => {
                let error = verify_fix::remaining_error(project, &task.text, work.start, draft)?;
                error.map(|error| format!("it left an error: {error}"))
            }
            None if work.answer.is_empty() => Some("it changed no file and gave no answer".into()),
            None if terms.must_change == Some(true) => {
                let said = text::shortened(&self.answer_to_share(), 1000);
                Some(format!("it changed no file, and said: {said}"))
            }
            _ => None,
        })
    }

    /// Runs the task's check on the work, and returns why it failed, if it did.
    fn run_check(&self, command: &CommandLine, worktree: &Worktree) -> Result<Option<String>> {
        let input = self.work.answer.as_bytes();
        let folder = worktree.folder();
        let job = Job { command, folder, input, env: &[], timeout: self.timeout };
        let check = format!("the check {}", text::code(&command.to_string(), 200));
        let ended = job.run();
        if let Some(fault) = StartFault::of_run(&job, &ended) {
            let changes = worktree.changes(&self.project.repo, self.tree()?)?;
            if fault.is_due_to(&self.task.text, &changes) {
                let output = ended.map_or_else(|error| error.message, |it| self.output(&it));
                return Ok(Some(format!("{check} failed\n\n{output}")));
            }
            let error = fault.error(&check);
            return Err(Error { message: self.redacted(&error.message), ..error });
        }
        let finished = ended?;
        let output = self.output(&finished);
        let undecided = |how: &str| {
            let error = match output.trim() {
                "" => Error::new(format!("{check} {how}")),
                output => Error::new(format!("{check} {how}:\n{output}")),
            };
            Err(error.hint("make it work by hand first"))
        };
        match finished.code {
            Some(0) => Ok(None),
            _ if finished.timed_out => {
                Ok(Some(format!("{check} took over {} s\n\n{output}", self.timeout.as_secs())))
            }
            Some(CANNOT_JUDGE) => undecided("could not judge the work"),
            // A failed assertion ends a test with a signal too, but it says so first.
            None if output.trim().is_empty() => undecided("was killed"),
            _ => Ok(Some(format!("{check} failed\n\n{output}"))),
        }
    }

    fn output(&self, Finished { stdout, stderr, .. }: &Finished) -> String {
        salient::excerpt(&self.redacted(&format!("{stdout}\n{stderr}")), MAX_TEXT)
    }

    /// Takes a task's finished work through the gates. No model repairs work that fails, because
    /// the task's next attempt is given the reviewers' findings instead.
    fn gate(&self) -> Result<Report> {
        let &Self { project, task, work, .. } = self;
        let commit = match work.draft {
            Some(draft) => draft,
            None => kept::commit(project, &task.id, work.start, self.tree()?)?,
        };
        let mut deliverable = Deliverable { task: task.text.clone(), ..Deliverable::default() };
        deliverable.add_commit(&project.repo, commit)?;
        if deliverable.parts.is_empty() {
            deliverable.add_answer(work.answer.clone());
        } else if deliverable.is_empty() && self.adds_empty_files_as_asked()? {
            // A gate fails empty files, so it gets the answer and their names in their place.
            let names = Vec::from_iter(deliverable.paths()).join(", ");
            deliverable.parts.clear();
            deliverable.add_answer(format!("{}\n\nThe new empty files: {names}", work.answer));
        }
        let submission = Submission {
            deliverable,
            origin: Origin::Task,
            forbids_repair: true,
            run: Some(work.run.clone()),
            ..Submission::default()
        };
        gate::run(self.redacting, &submission, false)
    }

    /// Tells whether the task's text asks for empty or placeholder files, and all the files that
    /// the agent changed are new.
    fn adds_empty_files_as_asked(&self) -> Result<bool> {
        static ASKS_FOR_EMPTY: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(concat!(
                r"(?i)(?:^|\s)(?:empty|blank|zero-byte|placeholder|marker)\s+(?:\S+\s+){0,2}(?:files?\b|\S*[./]\w)",
                r"|(?m:^|`)touch\s|空白?的?文件",
            ))
        });
        let repo = &self.project.repo;
        let changes = repo.changes(repo.tree_of(Some(self.work.start))?, Some(self.tree()?))?;
        Ok(ASKS_FOR_EMPTY.is_match(&self.task.text) && changes.iter().all(|it| it.old.is_none()))
    }

    fn tree(&self) -> Result<Oid> {
        Ok(self.project.repo.commit(self.work.draft.unwrap_or(self.work.start))?.tree)
    }

    /// Redacts a text. Callers do this before they shorten it, since half a secret would not be
    /// recognised.
    fn redacted(&self, words: &str) -> String {
        self.redacting.redactor().text(&text::visible(words)).into_inner()
    }
}

/// Explains why a gate failed a task's result, with the most severe findings.
pub(super) fn refusal(gate: &Report) -> String {
    let findings = gate.worst_findings();
    format!("gate {} refused it: {}\n\n{findings}", gate.id, gate.reason)
}
