//! The review desk: what the features know, as one HTML page.
//!
//! This module gathers a [`Desk`] and [`html`] wraps it. The script in `templates/report` draws it.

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
use crate::automation::watch::{self, Finding};
use crate::base::trace::Tenant;
use crate::base::{Error, Result};
use crate::learning::cluster::{self, Agent, Merit};
use crate::quality::gate;
use crate::store::cache::{Cache, Day, Tenants};
use crate::store::config::Module;
use crate::store::project::Project;
use crate::store::review;
use gates_and_tasks::{Gate, Task};
use lessons::{Lesson, RecurringError};
use runs::Run;
use section::{Bounded, Section};
use waiting::{Sources, Waiting};

/// Where the page is, and how much there was to show. A count is `None` if its module is off or
/// could not be read.
#[derive(Debug, Serialize)]
pub struct Written {
    pub path: PathBuf,
    pub bytes: usize,
    pub waiting: usize,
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

/// All that is on the page. `templates/report/data.d.ts` is the same for the script.
#[derive(Serialize)]
struct Desk {
    project: String,
    tenant: Option<Tenant>,
    made: Timestamp,
    last_tick: Option<Timestamp>,
    notices: Vec<Error>,
    waiting: Bounded<Waiting>,
    agents: Section<Bounded<Standing>>,
    days: Section<Vec<Day>>,
    errors: Section<Bounded<RecurringError>>,
    suggestions: Section<Bounded<Lesson>>,
    gates: Section<Bounded<Gate>>,
    tasks: Section<Bounded<Task>>,
    findings: Section<Bounded<Finding>>,
    runs: Section<Bounded<Run>>,
}

#[derive(Serialize)]
struct Standing {
    #[serde(flatten)]
    agent: Agent,
    /// The runs behind the rate that its stage is judged by.
    counted: u64,
}

/// Writes the page to `output`, or else inside the git folder, where no commit can take it.
pub fn write(project: &Project, output: Option<&Path>) -> Result<Written> {
    let place = destination::Place::choose(project, output)?;
    let desk = Desk::gather(project, Timestamp::now());
    let page = html::page(&desk)?;
    let path = place.write(project, &page)?;
    let listed = desk.runs.data().map(|runs| &runs.items);
    Ok(Written {
        path,
        bytes: page.len(),
        waiting: desk.waiting.total,
        runs: desk.runs.total(),
        listed_runs: listed.map(Vec::len),
        timelines: listed.map(|runs| runs.iter().filter(|it| it.timeline.is_some()).count()),
        agents: desk.agents.total(),
        errors: desk.errors.total(),
        suggestions: desk.suggestions.total(),
        gates: desk.gates.total(),
        tasks: desk.tasks.total(),
        findings: desk.findings.total(),
        notices: desk.notices,
    })
}

impl Desk {
    fn gather(project: &Project, now: Timestamp) -> Self {
        let of = |name, module| section::Reader { project, name, module };
        let days = of("the totals", Some(Module::Library))
            .read(|| Cache::open(project)?.days(&Tenants::listed_for(project)));
        let newest = of("the runs", Some(Module::Library)).read(|| runs::newest(project));
        let agents = of("the agents", Some(Module::Cluster)).read(|| cluster::list(project));
        let lessons = of("the suggestions", Some(Module::Gepa)).read(|| lessons::all(project));
        let gates = of("the gates", Some(Module::Gate)).read(|| gate::status(project, None));
        let reviews = of("the review branches", None).read(|| review::list(project));
        let tasks = of("the tasks", None).read(|| task::list(project, now));
        let findings = of("the findings", None).read(|| {
            let all = watch::findings(project, now)?.into_iter().map(|it| it.finding);
            Ok(all.filter(Finding::is_shown).collect::<Vec<_>>())
        });

        let sources = Sources {
            gates: gates.items(),
            reviews: reviews.items(),
            agents: agents.items(),
            lessons: lessons.items(),
            tasks: tasks.items(),
            findings: findings.items(),
        };
        let total = days.items().iter().map(Day::runs).sum();
        let folder = project.repo.root().file_name().unwrap_or_default();
        let mut desk = Self {
            project: folder.to_string_lossy().into_owned(),
            tenant: project.tenant.clone(),
            made: now,
            last_tick: watch::glance(project).map(|it| it.last_tick),
            notices: Vec::new(),
            waiting: sources.waiting(project),
            errors: newest.clone().map(|runs| lessons::errors(project, &runs, sources.lessons)),
            runs: newest.map(|runs| runs::list(project, &runs, total)),
            agents: agents.map(|all| Bounded::of(all).map(|it| Standing::of(project, it))),
            suggestions: lessons.map(|all| Bounded::of(all).map(|it| it.with_diff(project))),
            gates: gates.map(gates_and_tasks::gates),
            tasks: tasks.map(gates_and_tasks::tasks),
            findings: findings.map(Bounded::of),
            days,
        };
        // They are for the reader of the page, and for whoever ran the command too.
        desk.notices = project.take_warnings();
        desk.notices.iter().for_each(|notice| project.warn(notice.clone()));
        desk
    }
}

impl Standing {
    fn of(project: &Project, agent: Agent) -> Self {
        let merit = Merit::new(agent.tally, agent.adopted, project.config.thresholds(&agent.id));
        Self { counted: merit.tally.decided(), agent }
    }
}
