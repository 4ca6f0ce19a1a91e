//! Runs an agent on a task in a temporary worktree. Queued tasks and evaluations both use this.
//!
//! [`prepare`] makes the `worktree` in a `temp_folder`, and can give it another `version` of the
//! skills and memory. [`Prepared::run`] then runs the kernel, and [`Attempt::archive`] stores the
//! run. Running the kernel needs no [`Project`], so several kernels can run at once.

mod temp_folder;
mod version;
mod worktree;

use std::time::{Duration, Instant};

use jiff::Timestamp;
pub use version::{Version, put};
pub use worktree::Worktree;

use crate::archive;
use crate::base::git::Oid;
use crate::base::trace::usage::UNKNOWN_MODEL;
use crate::base::trace::{self, AgentId, Header, Run, RunId, Step, Tokens, Usage};
use crate::base::{Error, Result};
use crate::hosts::kernel::{Assignment, Ending, Kernel, Refinement};
use crate::learning::context;
use crate::store::project::Project;

const SOURCE: &str = "kernel";

/// What an agent is asked to do, and the commit and knowledge that it starts with.
pub struct Request<'a> {
    /// The id that is written into the header of the agent's run.
    pub id: &'a str,
    pub task: &'a str,
    pub agent: &'a AgentId,
    pub kernel: &'a Kernel,
    pub start: Oid,
    /// If set, these skills, memory and wiki replace those of the commit `start`, both as files and
    /// in the agent's context.
    pub knowledge: Option<&'a Version>,
    /// The paths and texts of files, such as a skill under evaluation, that are written over the
    /// files of `knowledge`. They are ignored if `knowledge` is `None`.
    pub overlay: &'a [(String, String)],
    pub timeout: Duration,
}

/// An attempt at a task whose worktree and context are ready, but whose agent has not been started
/// yet.
pub struct Prepared {
    header: Header,
    context: String,
    kernel: Kernel,
    timeout: Duration,
    worktree: Worktree,
}

/// A finished attempt at a task. Its worktree is removed when the attempt is dropped.
pub struct Attempt {
    pub ending: Ending,
    pub answer: Option<String>,
    /// The tokens that the agent and its sub-agents used, if the program that ran the agent, or a
    /// transcript, reported any.
    pub tokens: Option<u64>,
    pub refinements: Vec<Refinement>,
    run: Run,
    sub_agents: Vec<Run>,
    /// Warnings about the parts of the attempt's transcripts that could not be read.
    warnings: Vec<Error>,
    pub worktree: Worktree,
}

/// Makes the worktree for an attempt, and builds the agent's context from that worktree.
pub fn prepare(project: &Project, request: &Request<'_>) -> Result<Prepared> {
    let worktree = Worktree::new(project, request.start)?;
    let in_worktree = project.with_folder(worktree.folder())?;
    if let Some(knowledge) = request.knowledge {
        knowledge.replace_in(&in_worktree, request.overlay)?;
        worktree.checkout.commit_all()?;
    }
    let &Request { agent, task, .. } = request;
    let wanted = context::Request { agent, task, from: &[], explain: false };
    let context = context::build_for_kernel(&in_worktree, &wanted, request.kernel.host())?;
    in_worktree.take_warnings().into_iter().for_each(|warning| project.warn(warning));
    let header = Header {
        id: Some(request.id.into()),
        task: Some(task.into()),
        user: project.tenant.as_ref().map(|it| it.as_str().into()),
        given: Some(context.given),
        ..Header::new(SOURCE, agent.clone())
    };
    Ok(Prepared {
        header,
        context: context.text,
        kernel: request.kernel.clone(),
        timeout: request.timeout,
        worktree,
    })
}

impl Prepared {
    /// Runs the agent on its task through the kernel, which is the program that penta starts to run
    /// an agent. A kernel that could not start is no error: the `ending` of the returned
    /// [`Attempt`] says so.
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
            scratch: &worktree.temp_folder.scratch()?,
            timeout,
        });
        header.duration_ms = clock.elapsed().as_millis().try_into().ok();
        header.origin.ending = Some(match work.ending {
            Ending::Completed => trace::Ending::Completed,
            Ending::Failed(_) | Ending::NotStarted(_) => trace::Ending::ApiError,
            Ending::OutOfTurns | Ending::TimedOut(_) => trace::Ending::TurnLimit,
        });

        let (runs, warnings) = archive::read_runs(&work.transcripts);
        let mut runs = runs.into_iter();
        let mut steps = Vec::new();
        // The outcome that the transcript states is not copied, since it would outrank the check's.
        if let Some(own) = runs.next() {
            header.model = own.header.model;
            header.tokens = own.header.tokens;
            header.usage = own.header.usage;
            steps = own.steps;
        }
        if let Some(reported) = work.tokens {
            add_reported_tokens(&mut header, reported);
        }
        let final_step = steps.pop_if(|step| matches!(step, Step::FinalAnswer { .. }));
        let answer = work.answer.or_else(|| Some(final_step?.text()?.to_owned()));
        steps.extend(answer.clone().map(|text| Step::FinalAnswer { text }));
        let of_user =
            |run: Run| Run { header: Header { user: header.user.clone(), ..run.header }, ..run };
        let spent = runs.as_slice().iter().map(|run| &run.header).chain([&header]);
        Ok(Attempt {
            ending: work.ending,
            answer,
            tokens: spent.filter_map(Header::total_tokens).reduce(u64::saturating_add),
            refinements: work.refinements,
            sub_agents: runs.map(of_user).collect(),
            run: Run { header, steps },
            warnings: [work.warnings, warnings].concat(),
            worktree,
        })
    }
}

/// Corrects a run's tokens with the count reported by the program that ran the agent, if the
/// transcript is missing or has fewer. That count names no model, so with several models only the
/// run's total can be corrected.
fn add_reported_tokens(header: &mut Header, reported: Tokens) {
    if header.total_tokens() > Some(reported.total()) {
        return;
    }
    header.tokens = Some(reported.total());
    if header.usage.len() <= 1 && trace::usage::sum(&header.usage).total() < reported.total() {
        let model = header.usage.keys().next().or(header.model.as_ref());
        let model = model.map_or(UNKNOWN_MODEL, String::as_str).to_owned();
        header.usage = Usage::from([(model, reported.into())]);
    }
}

impl Attempt {
    pub fn steps(&self) -> &[Step] {
        &self.run.steps
    }

    pub fn run_id(&self) -> Result<RunId> {
        self.run.id()
    }

    /// Archives the attempt's run, and the runs of its sub-agents.
    pub fn archive(&self, project: &Project) -> Result<()> {
        let imported = archive::import_runs(
            project,
            [&self.run].into_iter().chain(&self.sub_agents).cloned(),
        )?;
        for warning in self.warnings.iter().cloned().chain(imported.errors) {
            project.warn(warning);
        }
        Ok(())
    }
}
