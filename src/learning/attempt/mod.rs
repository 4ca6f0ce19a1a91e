//! Having an agent do something in a temporary worktree. Tasks and evaluations both start here.
//!
//! The kernel runs between [`prepare`] and [`Attempt::archive`], and needs no project, so several
//! can run at once.

mod place;
mod version;
mod worktree;

use std::time::{Duration, Instant};

use jiff::Timestamp;
pub use version::{Version, put};
pub use worktree::Worktree;

use crate::archive;
use crate::base::git::Oid;
use crate::base::trace::{self, AgentId, Header, Run, RunId, Step};
use crate::base::{Error, Result};
use crate::hosts::kernel::{Assignment, Ending, Kernel, Refinement};
use crate::learning::context;
use crate::store::project::Project;

const SOURCE: &str = "kernel";

pub struct Request<'a> {
    /// The run's own id.
    pub id: &'a str,
    pub task: &'a str,
    pub agent: &'a AgentId,
    pub kernel: &'a Kernel,
    pub start: Oid,
    /// Skills, memory and a wiki to take the place of those in `start`, as files and in the context.
    pub knowledge: Option<&'a Version>,
    /// Paths and texts that are laid over that knowledge, such as a candidate skill.
    pub overlay: &'a [(String, String)],
    pub timeout: Duration,
}

pub struct Prepared {
    header: Header,
    context: String,
    kernel: Kernel,
    timeout: Duration,
    worktree: Worktree,
}

/// Its worktree lasts as long as it does.
pub struct Attempt {
    pub ending: Ending,
    pub answer: Option<String>,
    /// With its sub-agents'.
    pub tokens: Option<u64>,
    pub refinements: Vec<Refinement>,
    run: Run,
    sub_agents: Vec<Run>,
    /// What could not be read of its transcripts.
    warnings: Vec<Error>,
    pub worktree: Worktree,
}

pub fn prepare(project: &Project, request: &Request<'_>) -> Result<Prepared> {
    let worktree = Worktree::new(project, request.start)?;
    let there = project.elsewhere(worktree.folder())?;
    if let Some(knowledge) = request.knowledge {
        knowledge.replace_in(&there, request.overlay)?;
        worktree.checkout.settle()?;
    }
    let &Request { agent, task, .. } = request;
    let context =
        context::build(&there, &context::Request { agent, task, from: &[], explain: false })?;
    there.take_warnings().into_iter().for_each(|warning| project.warn(warning));
    let header = Header {
        id: Some(request.id.into()),
        task: Some(task.into()),
        user: project.tenant.as_ref().map(|it| it.as_str().into()),
        given: Some(context.given),
        ..Header::new(SOURCE, agent.clone())
    };
    let (kernel, timeout) = (request.kernel.clone(), request.timeout);
    Ok(Prepared { header, context: context.text, kernel, timeout, worktree })
}

impl Prepared {
    /// Runs the kernel. One that could not start is an attempt too, with that ending.
    pub fn run(self) -> Result<Attempt> {
        let Self { mut header, context, kernel, timeout, worktree } = self;
        let clock = Instant::now();
        header.started = Some(Timestamp::now());
        let work = kernel.run(&Assignment {
            id: header.id.as_deref().unwrap_or_default(),
            agent: &header.agent,
            task: header.task.as_deref().unwrap_or_default(),
            context: &context,
            folder: worktree.folder(),
            scratch: &worktree.place.scratch()?,
            timeout,
        });
        header.duration_ms = clock.elapsed().as_millis().try_into().ok();
        header.origin.ending = Some(match work.ending {
            Ending::Completed => trace::Ending::Completed,
            Ending::Failed(_) | Ending::NotStarted(_) => trace::Ending::ApiError,
            Ending::OutOfTurns | Ending::TimedOut(_) => trace::Ending::TurnLimit,
        });

        let (runs, warnings) = archive::read_runs(&work.transcripts);
        let (mut runs, mut steps) = (runs.into_iter(), Vec::new());
        // An outcome that it states for itself is not taken, as that would outrank the check's.
        if let Some(own) = runs.next() {
            (header.model, header.tokens, steps) = (own.header.model, own.header.tokens, own.steps);
        }
        header.tokens = work.tokens.or(header.tokens);
        let said = steps.pop_if(|step| matches!(step, Step::FinalAnswer { .. }));
        let answer = work.answer.or_else(|| Some(said?.text()?.to_owned()));
        steps.extend(answer.clone().map(|text| Step::FinalAnswer { text }));
        let of_user =
            |run: Run| Run { header: Header { user: header.user.clone(), ..run.header }, ..run };
        let spent = runs.as_slice().iter().map(|run| run.header.tokens).chain([header.tokens]);
        Ok(Attempt {
            ending: work.ending,
            answer,
            tokens: spent.flatten().reduce(u64::saturating_add),
            refinements: work.refinements,
            sub_agents: runs.map(of_user).collect(),
            run: Run { header, steps },
            warnings: [work.warnings, warnings].concat(),
            worktree,
        })
    }
}

impl Attempt {
    pub fn steps(&self) -> &[Step] {
        &self.run.steps
    }

    pub fn run_id(&self) -> Result<RunId> {
        self.run.id()
    }

    /// Records its run and its sub-agents'.
    pub fn archive(&self, project: &Project) -> Result<()> {
        let imported = archive::import_runs(
            project,
            [&self.run].into_iter().chain(&self.sub_agents).cloned(),
        )?;
        self.warnings
            .iter()
            .cloned()
            .chain(imported.errors)
            .for_each(|warning| project.warn(warning));
        Ok(())
    }
}
