//! One attempt at a task: the kernel, the archive, the check, and the gates.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use super::claim::Claims;
use super::history::Task;
use super::mend;
use super::queue::Queue;
use super::result::{self, Account};
use super::step::Product;
use crate::attempt::{self, Request};
use crate::cluster;
use crate::gate::{self, Deliverable, Origin, Report, Submission, Verdict};
use crate::gepa::{self, Refined};
use crate::git::{Oid, Pack};
use crate::kernel::{Ending, Kernel};
use crate::kit::{Error, Result, text};
use crate::library;
use crate::memory::{AgentFile, Stage};
use crate::process::{Job, Stop};
use crate::project::Project;
use crate::trace::{AgentId, Outcome, RunId, salient};
use crate::trust;

/// The bytes of an answer, or of a check's output, that a step keeps.
const MAX_TEXT: usize = 8000;

/// All that an attempt needs, found before the task is claimed.
pub(super) struct Plan {
    pub agent: AgentId,
    kernel: Kernel,
    start: Oid,
    prompt: String,
    timeout: Duration,
}

pub(super) enum End {
    Failed { why: String, run: Option<RunId> },
    Made { result: Product, answer: String, is_released: bool },
}

impl Plan {
    pub fn of(
        project: &Project,
        claims: &Claims<'_>,
        queue: &Queue,
        task: &Task,
        kernel: Option<&str>,
    ) -> Result<Self> {
        let (terms, settings) = (&task.opening.terms, &project.config.tasks);
        terms.grant().iter().try_for_each(|grant| grant.demand(project))?;
        Ok(Self {
            kernel: trust::kernel(project, terms.kernel.as_deref().or(kernel))?,
            agent: agent(project, task)?,
            start: result::start(project, claims, task)?,
            prompt: prompt(queue, task),
            timeout: Duration::from_secs(
                terms.timeout_seconds.unwrap_or(settings.timeout_seconds).get().into(),
            ),
        })
    }

    /// An error is this machine's, and says nothing about the task.
    pub fn perform(
        &self,
        project: &Project,
        task: &Task,
        claim: Oid,
        tell: impl Fn(&Refined),
    ) -> Result<End> {
        let request = Request {
            id: &format!("task {} {}", task.id, claim.short()),
            task: &self.prompt,
            agent: &self.agent,
            kernel: &self.kernel,
            start: self.start,
            knowledge: None,
            overlay: &[],
            timeout: self.timeout,
        };
        let attempt = attempt::prepare(project, &request)?.run()?;
        if Stop::is_requested() {
            return Ok(End::Failed { why: "it was stopped".into(), run: None });
        }
        let run = attempt.archive(project)?;
        if !attempt.refinements.is_empty() {
            let refined =
                gepa::suggest_refinements(project, &self.agent, &run, &attempt.refinements);
            project.or_warn(refined).inspect(tell);
        }
        let failed = |why: String| Ok(End::Failed { why, run: Some(run.clone()) });
        let judged = |outcome| {
            library::mark_by_machine(
                project,
                &run,
                outcome,
                &format!("the check of task {}", task.id),
            )
        };
        if attempt.ending != Ending::Completed {
            return failed(format!("the kernel {}", attempt.ending));
        }

        // Before the check, whose leavings are no part of the result.
        let tree = match attempt.tree(&project.repo) {
            Ok(tree) => Some(tree),
            Err(error) => return failed(format!("its files could not be read: {error}")),
        };
        let unchanged = project.repo.tree_of(Some(self.start))?;
        let tree = tree.filter(|_| tree != unchanged);
        let answer = attempt.answer.as_deref().unwrap_or_default().trim();
        let draft = self.draft(project, tree)?;
        let fault = match self.flaw(project, task, tree.map(|_| draft), answer)? {
            None => self.check(task, attempt.folder(), answer)?,
            flaw => flaw,
        };
        match fault {
            Some(why) => return judged(Outcome::Failure).and_then(|()| failed(why)),
            None if task.opening.terms.check.is_some() => judged(Outcome::Success)?,
            None => {}
        }

        let gate = Self::gate(project, task, draft, answer, &run)?;
        if gate.verdict == Verdict::Fail {
            return failed(refusal(&gate));
        }
        let account = Account { task, agent: &self.agent, run: &run, answer, gate: &gate };
        let commit = tree.map(|tree| account.commit(project, self.start, tree)).transpose()?;
        let (is_released, Report { id: gate, verdict, .. }) = (gate.is_released(), gate);
        let result =
            Product { agent: self.agent.clone(), run, start: self.start, commit, gate, verdict };
        Ok(End::Made { result, answer: text::opening(answer, MAX_TEXT), is_released })
    }

    /// The result's own message will hold the verdicts, so they are reached on a stand-in.
    fn draft(&self, project: &Project, tree: Option<Oid>) -> Result<Oid> {
        let (repo, mut pack) = (&project.repo, Pack::new(&project.repo)?);
        let files = tree.map_or_else(|| repo.commit(self.start).map(|it| it.tree), Ok)?;
        let draft = repo.commit_unsigned(&mut pack, files, &[self.start], "A draft")?;
        pack.store().map(|()| draft)
    }

    fn flaw(
        &self,
        project: &Project,
        task: &Task,
        change: Option<Oid>,
        answer: &str,
    ) -> Result<Option<String>> {
        Ok(match change {
            Some(draft) => match result::leak(project, self.start, draft)? {
                Some(path) => Some(format!("it wrote a secret into {}", text::code(&path, 200))),
                None if task.opening.terms.must_mend == Some(true) => {
                    mend::unmended(project, &task.text, self.start, draft)?
                        .map(|error| format!("it left an error: {error}"))
                }
                None => None,
            },
            None if answer.is_empty() => Some("it changed no file and gave no answer".into()),
            None => (task.opening.terms.must_change == Some(true))
                .then(|| format!("it changed no file, and said: {}", text::opening(answer, 1000))),
        })
    }

    /// Why the check failed, if there is one and it did.
    fn check(&self, task: &Task, folder: &Path, answer: &str) -> Result<Option<String>> {
        let Some(command) = &task.opening.terms.check else { return Ok(None) };
        let job =
            Job { command, folder, input: answer.as_bytes(), env: &[], timeout: self.timeout };
        let finished = job.run()?;
        let how = match finished.code {
            Some(0) => return Ok(None),
            _ if finished.timed_out => format!("took over {} s", self.timeout.as_secs()),
            _ => "failed".into(),
        };
        let output =
            salient::excerpt(&format!("{}\n{}", finished.stdout, finished.stderr), MAX_TEXT);
        Ok(Some(format!("the check {} {how}\n\n{output}", text::code(&command.to_string(), 200))))
    }

    /// No solver repairs it: the next attempt does, with the findings.
    fn gate(
        project: &Project,
        task: &Task,
        draft: Oid,
        answer: &str,
        run: &RunId,
    ) -> Result<Report> {
        let mut deliverable = Deliverable { task: task.text.clone(), ..Deliverable::default() };
        deliverable.add_commit(&project.repo, draft)?;
        if deliverable.parts.is_empty() {
            deliverable.add_answer(answer.into());
        }
        let submission = Submission {
            deliverable,
            origin: Origin::Task,
            forbids_repair: true,
            run: Some(run.clone()),
            ..Submission::default()
        };
        gate::run(project, &submission, false)
    }
}

pub(super) fn refusal(gate: &Report) -> String {
    let findings = gate.gravest_findings();
    format!("gate {} refused it: {}\n\n{findings}", gate.id, gate.reason)
}

/// The one that the task names, or else the one that knows most of it.
fn agent(project: &Project, task: &Task) -> Result<AgentId> {
    let named = task.opening.terms.agent.clone().or_else(|| AgentId::tagged_in(&task.text));
    if named.is_none()
        && let Some(best) = cluster::route(project, &task.opening.title)?.into_iter().next()
    {
        return Ok(best.id);
    }
    let agent = named.unwrap_or_else(|| project.config.tasks.agent.clone());
    if AgentFile::read(&project.files()?, &agent)?.stage == Stage::Retired {
        return Err(Error::new(format!("its agent, {agent}, is retired"))
            .hint(format!("give it another: penta task set {} --agent AGENT", task.id)));
    }
    Ok(agent)
}

/// The task, with what the tasks before it found and why the last attempt failed.
fn prompt(queue: &Queue, task: &Task) -> String {
    let mut prompt = task.text.clone();
    for earlier in task.opening.after.iter().filter_map(|id| queue.get(id)) {
        if let Some(answer) = &earlier.answer {
            let (title, answer) =
                (text::code(&earlier.opening.title, 100), text::opening(answer, 2000));
            write!(prompt, "\n\nThe task before this one, {title}, reported:\n\n{answer}").ok();
        }
    }
    if let Some(why) = task.failures.last().filter(|why| !why.is_empty()) {
        write!(prompt, "\n\nAn earlier attempt was discarded, because {why}").ok();
    }
    prompt
}
