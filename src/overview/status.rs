//! What is there, and what to do next. It reads totals, and looks into no host's own folder.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::archive::{self, Unsynced};
use crate::automation::task;
use crate::automation::watch::{self, Glance};
use crate::base::Result;
use crate::base::trace::AgentId;
use crate::knowledge::memory::{self, Fate, Fates, Stage};
use crate::knowledge::wiki;
use crate::learning::cluster;
use crate::learning::gepa;
use crate::quality::gate;
use crate::setup::init::NextStep;
use crate::setup::install::AGENTS;
use crate::store::cache::{Cache, Tally};
use crate::store::config::{self, Module};
use crate::store::hook_log::{self, Fault};
use crate::store::project::Project;
use crate::store::review::{self, Base, State, Summary};

/// A part is `None` if its module is off.
#[derive(Debug, Serialize)]
pub struct Status {
    pub initialised: bool,
    pub runs: Option<Tally>,
    /// The same without main conversations, which seldom end in a failure.
    pub sub_agent_runs: Option<Tally>,
    pub agents: Option<Agents>,
    /// Those in force.
    pub notes: Option<usize>,
    pub wiki_pages: Option<usize>,
    pub pending_suggestions: Option<usize>,
    /// Those that wait for a person.
    pub held_gates: Vec<String>,
    /// The ids of the tasks whose results wait for a person, or to be delivered again.
    pub waiting_tasks: Vec<String>,
    pub reviews: Vec<Summary>,
    /// `None` before the first tick.
    pub findings: Option<Glance>,
    pub hosts: Vec<Host>,
    /// `None` if there is no remote.
    pub unsynced: Option<Unsynced>,
    pub faults: Vec<Fault>,
    pub next: Vec<NextStep>,
}

#[derive(Debug, Serialize)]
pub struct Agents {
    pub stages: BTreeMap<Stage, usize>,
    /// Those with a promotion due that is not on a review branch yet.
    pub due: Vec<AgentId>,
}

/// A host that is installed, or whose hooks have fired.
#[derive(Debug, Serialize)]
pub struct Host {
    pub host: &'static str,
    pub installed: bool,
    pub last_fired: Option<Timestamp>,
}

pub fn status(project: &Project) -> Result<Status> {
    let (repo, files) = (&project.repo, project.files()?);
    let mut reviews = project.or_warn(review::list(project)).unwrap_or_default();
    reviews.retain(|it| it.state != State::Landed);
    let tallies = if_on(project, Module::Library, || Cache::open(project)?.tallies())?;
    let mut status = Status {
        initialised: files.exists(config::PATH)?,
        runs: tallies.as_ref().map(|it| it.values().copied().sum()),
        sub_agent_runs: tallies
            .map(|all| all.into_iter().filter(|it| !it.0.is_main()).map(|it| it.1).sum()),
        agents: if_on(project, Module::Cluster, || agents(project, &reviews))?,
        notes: if_on(project, Module::Memory, || {
            let notes = memory::notes(project, &files)?;
            let fates = Fates::new(&files, &notes);
            Ok(notes.iter().filter(|note| fates.of(note) == Fate::InForce).count())
        })?,
        wiki_pages: if_on(project, Module::Wiki, || {
            Ok(files.list_through(wiki::FOLDER)?.iter().filter(|it| wiki::is_page(it)).count())
        })?,
        pending_suggestions: if_on(project, Module::Gepa, || Ok(gepa::pending(project)?.len()))?,
        held_gates: project.or_warn(gate::held(project)).unwrap_or_default(),
        waiting_tasks: waiting_tasks(project),
        reviews,
        findings: watch::glance(project),
        hosts: hosts(project),
        unsynced: project.or_warn(archive::unsynced(project)).flatten(),
        faults: hook_log::faults(repo, Timestamp::now()),
        next: Vec::new(),
    };
    // What is due here may have been merged there.
    if status.agents.as_ref().is_some_and(|it| !it.due.is_empty()) {
        Base::look_up(repo, &project.config)?
            .iter()
            .try_for_each(|it| it.warn_if_stale(project))?;
    }
    status.next = status.next_steps();
    Ok(status)
}

fn if_on<T>(
    project: &Project,
    module: Module,
    read: impl FnOnce() -> Result<T>,
) -> Result<Option<T>> {
    project.config.is_on(module).then(read).transpose()
}

fn agents(project: &Project, reviews: &[Summary]) -> Result<Agents> {
    let mut agents = Agents { stages: Stage::ALL.map(|stage| (stage, 0)).into(), due: Vec::new() };
    for agent in cluster::list(project)?.into_iter().filter(|agent| !agent.id.is_main()) {
        *agents.stages.entry(agent.stage).or_default() += 1;
        if agent.due && agent.waiting_in(reviews).is_none() {
            agents.due.push(agent.id);
        }
    }
    Ok(agents)
}

fn waiting_tasks(project: &Project) -> Vec<String> {
    let tasks = project.or_warn(task::list(project, Timestamp::now())).unwrap_or_default();
    tasks.into_iter().filter(|it| it.state == task::State::Waiting).map(|it| it.id).collect()
}

fn hosts(project: &Project) -> Vec<Host> {
    let all = AGENTS.map(|agent| Host {
        host: agent.host.name(),
        installed: project.or_warn(agent.is_installed(&project.repo)).unwrap_or(false),
        last_fired: hook_log::last_fired(&project.repo, agent.host).into_values().max(),
    });
    all.into_iter().filter(|it| it.installed || it.last_fired.is_some()).collect()
}

impl Status {
    fn next_steps(&self) -> Vec<NextStep> {
        let has_no_runs = self.runs.is_some_and(|it| it.runs == 0);
        let is_silent =
            !self.hosts.is_empty() && self.hosts.iter().all(|it| it.last_fired.is_none());
        let is_due = self.agents.as_ref().is_some_and(|it| !it.due.is_empty());
        let has_unsynced = self.unsynced.as_ref().is_some_and(|it| it.runs > 0);
        let has_findings = self.findings.as_ref().is_some_and(|it| it.open > 0);
        let steps = [
            (!self.initialised, "Set up this repository", "penta init"),
            (!self.faults.is_empty(), "See what went wrong in the hooks", "penta doctor"),
            (self.hosts.is_empty(), "Connect your agent host", "penta install HOST"),
            (
                is_silent && self.faults.is_empty(),
                "Start a session, then check that the hooks fired",
                "penta doctor",
            ),
            (
                has_no_runs && self.unsynced.is_some(),
                "Fetch your team's runs",
                "penta sync --fetch-only",
            ),
            (has_no_runs, "Archive your agents' past runs", "penta library import"),
            (!self.reviews.is_empty(), "Review what is waiting", "penta review list"),
            (
                !self.held_gates.is_empty(),
                "Decide on the deliverables that are held",
                "penta gate status",
            ),
            (
                !self.waiting_tasks.is_empty(),
                "See why tasks are waiting",
                "penta task list --state waiting",
            ),
            (is_due, "Propose the promotions", "penta cluster promote --due"),
            (self.pending_suggestions > Some(0), "Decide on the suggestions", "penta gepa pending"),
            (has_findings, "See what the watcher has found", "penta watch findings"),
            (has_unsynced, "Share the new runs", "penta sync"),
        ];
        let wanted = steps.into_iter().filter(|(wanted, ..)| *wanted);
        wanted.map(|(_, what, command)| NextStep { what, command: command.into() }).collect()
    }
}
