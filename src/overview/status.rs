//! Gathers what `penta status` shows: what the project holds, what waits, and what to do next.
//!
//! To stay quick, it reads a large archive's totals and none of its runs. It looks into no host's
//! own folder.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::archive::{self, Unsynced};
use crate::automation::waiting::{self, Kind, Sources};
use crate::automation::watch::{self, LastTick};
use crate::base::Result;
use crate::base::trace::AgentId;
use crate::knowledge::memory::{self, NoteStatus, NoteStatuses, Stage};
use crate::knowledge::{skill, wiki};
use crate::learning::gepa;
use crate::setup::init::NextStep;
use crate::setup::install::Installer;
use crate::store::cache::{Cache, Tally};
use crate::store::config::{self, Module};
use crate::store::hook_log::{self, Fault};
use crate::store::project::Project;
use crate::store::review::{Base, Summary};

/// Everything that `penta status` shows. A module's figures are `None` while that module is off.
#[derive(Debug, Serialize)]
pub struct Status {
    pub initialised: bool,
    pub runs: Option<Tally>,
    /// The totals of all runs but main conversations, which seldom end in a failure. It is `None`
    /// while the library module is off.
    pub sub_agent_runs: Option<Tally>,
    pub agents: Option<Agents>,
    /// How many notes are in force, or `None` while the memory module is off.
    pub notes: Option<usize>,
    pub wiki_pages: Option<usize>,
    pub pending_suggestions: Option<usize>,
    pub adopted_rules: Option<usize>,
    /// The ids of the topics from the last search of the runs that are worth acting on and have no
    /// rule yet, best first.
    pub open_topics: Vec<String>,
    /// Everything that needs a person, the most pressing first.
    pub waiting: Vec<waiting::Item>,
    /// The ids of the gates that wait for a person.
    pub held_gates: Vec<String>,
    /// The ids of the tasks whose results wait for a person, or to be delivered again.
    pub waiting_tasks: Vec<String>,
    /// The review branches that have not landed.
    pub reviews: Vec<Summary>,
    /// When the watcher last scanned the repository, and how many findings it left open. It is
    /// `None` before the first scan.
    pub findings: Option<LastTick>,
    pub hosts: Vec<Host>,
    /// How many runs the remote lacks, or `None` if the repository has no remote.
    pub unsynced: Option<Unsynced>,
    pub faults: Vec<Fault>,
    pub next: Vec<NextStep>,
}

/// How many sub-agents are at each stage, and which of them are due for promotion.
#[derive(Debug, Serialize)]
pub struct Agents {
    pub stages: BTreeMap<Stage, usize>,
    /// The agents that have earned a promotion which no review branch proposes yet.
    pub due: Vec<AgentId>,
}

/// An agent host that penta is installed in, or whose hooks have fired in this clone.
#[derive(Debug, Serialize)]
pub struct Host {
    pub host: &'static str,
    pub installed: bool,
    pub last_fired: Option<Timestamp>,
}

/// Reads the project's totals and waiting list, and works out which commands to suggest next.
/// With `since`, only the runs since that time are counted.
pub fn status(project: &Project, since: Option<Timestamp>) -> Result<Status> {
    let repo = &project.repo;
    let files = project.files()?;
    let now = Timestamp::now();
    let tallies = if_on(project, Module::Library, || Cache::open(project)?.since(since).tallies())?;
    let all_runs = if_on(project, Module::Library, || Cache::open(project)?.total())?;
    let sources = Sources::read(project, now, watch::unattended_findings(project, now));
    let has_decided_tasks = sources.has_decided_tasks();
    let mut status = Status {
        initialised: files.exists(config::PATH)?,
        runs: tallies.as_ref().map(|by_agent| by_agent.values().copied().sum()),
        sub_agent_runs: tallies.map(|by_agent| {
            by_agent.into_iter().filter(|(agent, _)| !agent.is_main()).map(|(_, it)| it).sum()
        }),
        agents: project.config.is_on(Module::Cluster).then(|| agents(&sources)),
        notes: if_on(project, Module::Memory, || {
            let notes = memory::notes(project, &files)?;
            let statuses = NoteStatuses::new(&files, &notes);
            Ok(notes.iter().filter(|note| statuses.of(note) == NoteStatus::InForce).count())
        })?,
        wiki_pages: if_on(project, Module::Wiki, || {
            Ok(files.list_through(wiki::FOLDER)?.iter().filter(|it| wiki::is_page(it)).count())
        })?,
        pending_suggestions: project
            .config
            .is_on(Module::Gepa)
            .then_some(sources.suggestions.len()),
        adopted_rules: if_on(project, Module::Gepa, || {
            Ok(project.or_warn(skill::adopted_rules(project, &files)).map_or(0, |it| it.len()))
        })?,
        // Topics may rest on other tenants' runs.
        open_topics: (project.config.is_on(Module::Gepa) && project.tenant.is_none())
            .then(|| project.or_warn(gepa::open_topics(project)))
            .flatten()
            .unwrap_or_default(),
        waiting: sources.items(),
        held_gates: sources.held_gates.iter().map(|gate| gate.id.clone()).collect(),
        waiting_tasks: sources.held_tasks().map(|task| task.id.clone()).collect(),
        reviews: sources.reviews,
        findings: watch::last_tick(project),
        hosts: hosts(project),
        unsynced: project.or_warn(archive::unsynced(project)).flatten(),
        faults: hook_log::faults(repo, now),
        next: Vec::new(),
    };
    // A promotion that looks due here may already be merged on the remote's default branch.
    if status.has_waiting(Kind::Promotion)
        && let Some(base) = Base::look_up(repo, &project.config)?
    {
        base.warn_if_stale(project)?;
    }
    let has_no_runs = all_runs.is_some_and(|it| it.runs == 0);
    status.next = status.next_steps(project, has_no_runs, has_decided_tasks);
    Ok(status)
}

/// Reads one module's figures, or returns `None` if the module is off.
fn if_on<T>(
    project: &Project,
    module: Module,
    read: impl FnOnce() -> Result<T>,
) -> Result<Option<T>> {
    if project.config.is_on(module) { read().map(Some) } else { Ok(None) }
}

fn agents(sources: &Sources<'_>) -> Agents {
    let count_at = |stage| sources.agents.iter().filter(|agent| agent.stage == stage).count();
    Agents {
        stages: Stage::ALL.map(|stage| (stage, count_at(stage))).into(),
        due: sources.due_for_promotion().map(|agent| agent.id.clone()).collect(),
    }
}

fn hosts(project: &Project) -> Vec<Host> {
    let all = Installer::all().map(|installer| Host {
        host: installer.host.name(),
        installed: project.or_warn(installer.is_installed(&project.repo)).unwrap_or(false),
        last_fired: hook_log::last_fired(&project.repo, installer.host).into_values().max(),
    });
    all.filter(|it| it.installed || it.last_fired.is_some()).collect()
}

impl Status {
    fn has_waiting(&self, kind: Kind) -> bool {
        self.waiting.iter().any(|item| item.kind == kind)
    }

    /// Lists the commands to suggest: first for setting up, then for each kind of thing that waits.
    fn next_steps(
        &self,
        project: &Project,
        has_no_runs: bool,
        has_decided_tasks: bool,
    ) -> Vec<NextStep> {
        let has_no_hook_fired =
            !self.hosts.is_empty() && self.hosts.iter().all(|it| it.last_fired.is_none());
        let has_unsynced = self.unsynced.as_ref().is_some_and(|it| it.runs > 0);
        let waits = |kind| self.has_waiting(kind);
        let list_tasks = waiting::for_tenant("penta task list", project.tenant.as_ref());
        let work_on_tasks = waiting::for_tenant("penta task work", project.tenant.as_ref());
        let steps = [
            (!self.initialised, "Set up this repository", "penta init"),
            (!self.faults.is_empty(), "See what went wrong in the hooks", "penta doctor"),
            (self.hosts.is_empty(), "Connect your agent host", "penta install HOST"),
            (
                has_no_hook_fired && self.faults.is_empty(),
                "Start a session, then check that the hooks fired",
                "penta doctor",
            ),
            (
                has_no_runs && self.unsynced.is_some(),
                "Fetch your team's runs",
                "penta sync --fetch-only",
            ),
            (has_no_runs, "Archive your agents' past runs", "penta library import"),
            (waits(Kind::Gate), "See why deliverables are held", "penta gate status"),
            (waits(Kind::Harm), "See how the rules did harm", "penta gepa impact"),
            (waits(Kind::Task), "See why tasks are stuck", list_tasks.as_str()),
            (has_decided_tasks, "Finish the tasks that were decided on", work_on_tasks.as_str()),
            (waits(Kind::Review), "See the review branches", "penta review list"),
            (waits(Kind::Suggestion), "See the suggestions", "penta gepa pending"),
            (!self.open_topics.is_empty(), "See what keeps coming up", "penta gepa candidates"),
            (waits(Kind::Promotion), "Propose the promotions", "penta cluster promote --due"),
            (waits(Kind::Finding), "See what the watcher has found", "penta watch findings"),
            (has_unsynced, "Share the new runs", "penta sync"),
        ];
        let wanted = steps.into_iter().filter(|(is_wanted, ..)| *is_wanted);
        wanted.map(|(_, what, command)| NextStep { what, command: command.into() }).collect()
    }
}
