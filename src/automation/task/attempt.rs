//! Makes one attempt at a task: runs its kernel, or continues with the work that an earlier attempt
//! left.

use std::fmt::Write;
use std::time::Duration;

use super::claim::Claims;
use super::history::Task;
use super::kept::{self, Unchecked};
use super::queue::Queue;
use super::secret_values::SecretValues;
use super::verify::{AttemptEnd, Verifier};
use super::{consent, result};
use crate::base::git::{Merge, Oid};
use crate::base::process::{CommandLine, Stop};
use crate::base::trace::{AgentId, RunId};
use crate::base::{Error, Result, text};
use crate::hosts::kernel::{Ending, Kernel};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::learning::attempt::{self, Attempt, Request, Worktree};
use crate::learning::cluster;
use crate::learning::gepa::{self, Refined};
use crate::store::project::Project;

/// The kernel and the check that a person named on the worker's command line.
#[derive(Clone, Copy)]
pub(super) struct Overrides<'a> {
    /// The kernel to use for a task that names none.
    pub kernel: Option<&'a str>,
    /// A check command to run in place of the task's own.
    pub check: Option<&'a CommandLine>,
}

/// Everything that an attempt at a task needs. It is gathered before the task is claimed, so that a
/// clone claims only what it can do.
pub(super) struct Plan<'a> {
    project: &'a Project,
    task: &'a Task,
    pub agent: AgentId,
    /// Finished work from an earlier attempt at the task that has yet to be checked, if this clone
    /// has any.
    pub unchecked: Option<Unchecked>,
    /// The kernel to run. It may be an error only if there is unchecked work, which needs no kernel
    /// to continue.
    kernel: Result<Kernel>,
    check: Option<&'a CommandLine>,
    start: Oid,
    prompt: String,
    timeout: Duration,
}

impl<'a> Plan<'a> {
    pub fn of(
        project: &'a Project,
        claims: &Claims<'_>,
        queue: &Queue,
        task: &'a Task,
        overrides: Overrides<'a>,
    ) -> Result<Self> {
        let terms = &task.opening.terms;
        let settings = &project.config.tasks;
        if let Some(grant) = terms.grant().filter(|_| overrides.check.is_none()) {
            grant.require(project)?;
        }
        let unchecked = Unchecked::read(project, &task.id);
        let kernel = match consent::kernel(project, task, overrides.kernel) {
            Err(error) if unchecked.is_none() => return Err(error),
            kernel => kernel,
        };
        Ok(Self {
            project,
            task,
            agent: agent(project, task)?,
            unchecked,
            kernel,
            check: overrides.check.or(terms.check.as_ref()),
            start: result::start(project, claims, task)?,
            prompt: prompt(queue, task),
            timeout: Duration::from_secs(
                terms.timeout_seconds.unwrap_or(settings.timeout_seconds).get().into(),
            ),
        })
    }

    /// Makes one attempt at the task, and returns how it ended. If an earlier attempt left
    /// unchecked work, that is tried before the agent is run. An error means a problem on this
    /// machine, and does not count against the task.
    pub fn perform(&self, claim: Oid, notify: impl Fn(&Refined)) -> Result<AttemptEnd> {
        if let Some(work) = &self.unchecked {
            if let Some(end) = self.resume(work)? {
                return Ok(end);
            }
            Unchecked::remove(self.project, &self.task.id);
        }
        self.run_agent(claim, notify)
    }

    /// Checks the work that an earlier attempt at the task left, after moving it onto the current
    /// starting commit. That commit may have gained something for lack of which the task's check
    /// could not run. Returns `None` if the agent has to do the task again.
    fn resume(&self, kept: &Unchecked) -> Result<Option<AttemptEnd>> {
        let &Self { project, task, start, .. } = self;
        let draft = match kept.draft {
            Some(draft) if kept.start != start => {
                // Only the agent's own change moves over, not a dropped result that it built on.
                let tree = project.repo.commit(start)?.tree;
                let today = kept::commit(project, &task.id, kept.start, tree)?;
                match project.repo.merge(today, draft)? {
                    Merge::Clean(tree) => kept::keep(project, &task.id, start, tree)?,
                    Merge::Conflicts(_) => return Ok(None),
                }
            }
            draft => draft,
        };
        let work = Unchecked { start, draft, ..kept.clone() };
        work.save(project, &task.id)?;
        let worktree = Worktree::restore(project, start, draft.unwrap_or(start))?;
        work.secret_values.redact_during(project, |redacting| {
            let verifier = self.verifier(redacting, &work);
            match verifier.find_failure(&worktree)? {
                // The check may have needed the files that were not kept.
                Some(_) if work.had_ignored_files && !Stop::is_requested() => Ok(None),
                failure => verifier.conclude(failure).map(Some),
            }
        })
    }

    fn run_agent(&self, claim: Oid, notify: impl Fn(&Refined)) -> Result<AttemptEnd> {
        let &Self { project, task, start, .. } = self;
        let repo = &project.repo;
        let request = Request {
            id: &format!("task {} {}", task.id, claim.short()),
            task: &self.prompt,
            agent: &self.agent,
            kernel: self.kernel.as_ref().map_err(Error::clone)?,
            start,
            knowledge: None,
            overlay: &[],
            timeout: self.timeout,
        };
        let attempt = attempt::prepare(project, &request)?.run()?;
        // The files are kept first, and before the check adds any of its own.
        let stored = attempt
            .worktree
            .tree(repo)
            .and_then(|tree| kept::keep(project, &task.id, start, tree).map(|draft| (tree, draft)));
        if let Ending::NotStarted(error) = attempt.ending {
            return Err(Error {
                message: project.redactor().text(&error.message).into_inner(),
                ..error
            });
        }
        if Stop::is_requested() {
            return Ok(AttemptEnd::stopped());
        }
        let secret_values = match &stored {
            Ok((tree, _)) => SecretValues::find(project, &attempt.worktree, start, *tree)?,
            Err(_) => SecretValues::default(),
        };
        let run = secret_values.redact_during(project, |it| self.archive(it, &attempt, notify))?;
        let failed = |why: String| {
            secret_values.redact_during(project, |redacting| {
                let why = redacting.redactor().text(&why).into_inner();
                Ok(AttemptEnd::Failed { why, run: Some(run.clone()) })
            })
        };
        let (tree, draft) = match stored {
            Ok(stored) => stored,
            Err(error) => {
                let folder = attempt.worktree.keep()?;
                project.warn(Error::new(format!(
                    "the agent's files are left in {}",
                    folder.display()
                )));
                return failed(format!("its files could not be stored: {error}"));
            }
        };
        if attempt.ending != Ending::Completed {
            return failed(format!("the kernel {}", attempt.ending));
        }
        let work = Unchecked {
            agent: self.agent.clone(),
            run,
            start,
            draft,
            answer: attempt.answer.as_deref().unwrap_or_default().trim().into(),
            had_ignored_files: attempt.worktree.has_files_beyond(repo, tree),
            secret_values,
        };
        work.save(project, &task.id)?;
        work.secret_values.redact_during(project, |redacting| {
            let verifier = self.verifier(redacting, &work);
            verifier.conclude(verifier.find_failure(&attempt.worktree)?)
        })
    }

    /// Archives an attempt's run, and turns the agent's refinements into suggestions. A failure of
    /// either is only a warning.
    fn archive(
        &self,
        project: &Project,
        attempt: &Attempt,
        notify: impl Fn(&Refined),
    ) -> Result<RunId> {
        let run = attempt.run_id()?;
        project.or_warn(attempt.archive(project));
        if !attempt.refinements.is_empty() {
            let refined =
                gepa::suggest_refinements(project, &self.agent, &run, &attempt.refinements);
            project.or_warn(refined).inspect(notify);
        }
        Ok(run)
    }

    fn verifier<'v>(&'v self, redacting: &'v Project, work: &'v Unchecked) -> Verifier<'v> {
        let &Self { project, task, check, timeout, .. } = self;
        Verifier { project, redacting, task, check, timeout, work }
    }
}

/// Chooses the agent for a task: the agent that it names, else the agent whose topics match it
/// best, else the default.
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

/// Builds the agent's prompt from the task's text, the answers of the tasks before it, and why the
/// last attempt failed.
fn prompt(queue: &Queue, task: &Task) -> String {
    let mut prompt = task.text.clone();
    for earlier in task.opening.after.iter().filter_map(|id| queue.get(id)) {
        if let Some(answer) = &earlier.answer {
            let title = text::code(&earlier.opening.title, 100);
            let answer = text::shortened(answer, 2000);
            write!(prompt, "\n\nThe task before this one, {title}, reported:\n\n{answer}").ok();
        }
    }
    if let Some(why) = task.failures.last().filter(|why| !why.is_empty()) {
        write!(prompt, "\n\nAn earlier attempt was discarded, because {why}").ok();
    }
    prompt
}
