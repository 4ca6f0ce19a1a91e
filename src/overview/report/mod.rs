//! Writes the review desk: one HTML page that shows what waits for a person, and the project's
//! agents, cost, runs, errors, suggestions, gates, tasks and findings.
//!
//! This file gathers the [`PageData`], with a file for each of the larger sections and [`section`]
//! for what they share. [`html`] embeds the data in a page, and [`destination`] writes that page.
//! The script in `templates/report` draws it in the browser.

mod cost;
mod destination;
mod gates_and_tasks;
mod html;
mod lessons;
mod runs;
mod section;
mod waiting;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use crate::automation::task;
use crate::automation::waiting::{Item, Sources};
use crate::automation::watch::{self, Finding};
use crate::base::trace::Tenant;
use crate::base::{Error, Result};
use crate::learning::cluster::{self, Agent, Qualification};
use crate::quality::gate;
use crate::store::cache::{Cache, Day, Tenants};
use crate::store::config::Module;
use crate::store::project::Project;
use cost::Costs;
use destination::Destination;
use gates_and_tasks::{Gate, Task};
use lessons::{Lesson, RecurringError};
use runs::Run;
use section::{Bounded, Section};
use waiting::Waiting;

/// What `penta report` prints: where the page is, and how much each section had to show. A count
/// is `None` if its module is off or could not be read.
#[derive(Debug, Serialize)]
pub struct Written {
    pub path: PathBuf,
    pub bytes: usize,
    pub waiting: usize,
    /// Everything that needs a person, including the items that did not fit on the page.
    pub waiting_items: Vec<Item>,
    pub runs: Option<usize>,
    pub listed_runs: Option<usize>,
    pub timelines: Option<usize>,
    pub agents: Option<usize>,
    pub errors: Option<usize>,
    pub suggestions: Option<usize>,
    pub gates: Option<usize>,
    pub tasks: Option<usize>,
    pub findings: Option<usize>,
    pub notices: Vec<Error>,
}

/// All the data on the review desk. `templates/report/data.d.ts` declares the same shape for the
/// page's script.
#[derive(Serialize)]
struct PageData {
    project: String,
    tenant: Option<Tenant>,
    /// The time before which runs are left out of the chart, the errors and the list of runs.
    since: Option<Timestamp>,
    made: Timestamp,
    last_tick: Option<Timestamp>,
    notices: Vec<Error>,
    waiting: Bounded<Waiting>,
    agents: Section<Bounded<AgentProgress>>,
    days: Section<Vec<Day>>,
    cost: Section<Costs>,
    errors: Section<Bounded<RecurringError>>,
    suggestions: Section<Bounded<Lesson>>,
    gates: Section<Bounded<Gate>>,
    tasks: Section<Bounded<Task>>,
    findings: Section<Bounded<Finding>>,
    runs: Section<Bounded<Run>>,
}

/// An agent with its progress towards the next stage, as the review desk shows it.
#[derive(Serialize)]
struct AgentProgress {
    #[serde(flatten)]
    agent: Agent,
    /// How many runs count towards the success rate that the agent's stage is judged by.
    counted: u64,
}

/// Writes the review desk to `output`, or else inside the git folder, where it cannot be committed.
pub fn write(
    project: &Project,
    output: Option<&Path>,
    since: Option<Timestamp>,
) -> Result<Written> {
    let destination = Destination::choose(project, output)?;
    let (data, waiting_items) = PageData::gather(project, since, Timestamp::now());
    let page = html::page(&data)?;
    let path = destination.write(project, &page)?;
    let listed = data.runs.data().map(|runs| &runs.items);
    Ok(Written {
        path,
        bytes: page.len(),
        waiting: waiting_items.len(),
        waiting_items,
        runs: data.runs.total(),
        listed_runs: listed.map(Vec::len),
        timelines: listed.map(|runs| runs.iter().filter(|it| it.timeline.is_some()).count()),
        agents: data.agents.total(),
        errors: data.errors.total(),
        suggestions: data.suggestions.total(),
        gates: data.gates.total(),
        tasks: data.tasks.total(),
        findings: data.findings.total(),
        notices: data.notices,
    })
}

impl PageData {
    /// Reads every section of the page. Also returns the whole waiting list, of which the page
    /// holds only the first items.
    fn gather(project: &Project, since: Option<Timestamp>, now: Timestamp) -> (Self, Vec<Item>) {
        let part = |name, module| section::Reader { project, name, module };
        let days = part("the totals", Some(Module::Library))
            .read(|| Cache::open(project)?.since(since).days(&Tenants::listed_for(project)));
        let cost = part("the cost", Some(Module::Library)).read(|| cost::read(project, since));
        let newest = part("the runs", Some(Module::Library)).read(|| runs::newest(project, since));
        let agents = part("the agents", Some(Module::Cluster)).read(|| cluster::list(project));
        let lessons = part("the suggestions", Some(Module::Gepa)).read(|| lessons::all(project));
        let gates = part("the gates", Some(Module::Gate)).read(|| gate::status(project, None));
        let tasks = part("the tasks", None).read(|| task::list(project, now));
        let findings = part("the findings", None).read(|| {
            let all = watch::findings(project, now)?.into_iter().map(|it| it.finding);
            Ok(all.filter(Finding::is_shown).collect::<Vec<_>>())
        });
        // This comes after the lessons, whose new impact figures decide which rules count as
        // harmful.
        let items = Sources::read(project, now, watch::unattended_findings(project, now)).items();

        let total_runs = days.items().iter().map(Day::runs).sum();
        let folder = project.repo.root().file_name().unwrap_or_default();
        let mut data = Self {
            project: folder.to_string_lossy().into_owned(),
            tenant: project.tenant.clone(),
            since,
            made: now,
            last_tick: watch::last_tick(project).map(|it| it.last_tick),
            notices: Vec::new(),
            waiting: waiting::section(project, items.clone()),
            errors: newest.clone().map(|runs| lessons::errors(project, &runs, lessons.items())),
            runs: newest.map(|runs| runs::list(project, &runs, total_runs)),
            agents: agents.map(|all| Bounded::of(all).map(|it| AgentProgress::of(project, it))),
            suggestions: lessons.map(|all| Bounded::of(all).map(|it| it.with_diff(project))),
            gates: gates.map(gates_and_tasks::gates),
            tasks: tasks.map(gates_and_tasks::tasks),
            findings: findings.map(Bounded::of),
            days,
            cost,
        };
        // The warnings go on the page, and are then put back so that the terminal shows them too.
        data.notices = project.take_warnings();
        for notice in &data.notices {
            project.warn(notice.clone());
        }
        (data, items)
    }
}

impl AgentProgress {
    fn of(project: &Project, agent: Agent) -> Self {
        let record =
            Qualification::new(agent.tally, agent.adopted, project.config.thresholds(&agent.id));
        Self { counted: record.tally.decided(), agent }
    }
}
