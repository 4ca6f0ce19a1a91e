//! Writes the review desk: one HTML page that shows what waits for a person, and the project's
//! topics, rules, cost, errors, runs, agents, gates, tasks and findings.
//!
//! This file gathers the [`PageData`], with a file for each of the larger sections and [`section`]
//! for what they share. [`records`] loads the runs for all of them. Each figure is worked out by the
//! code that its command uses, and the page's script computes none. [`links`] collects the steps
//! that sections point to, and [`timeline`] keeps them. [`audience`] decides whether people are
//! quoted. [`html`] embeds the data in a page, and [`destination`] writes that page. The script in
//! `templates/report` draws it in the browser.

mod agents;
mod audience;
mod charts;
mod cost;
mod destination;
mod errors;
mod gates_and_tasks;
mod html;
mod lessons;
mod links;
mod records;
mod runs;
mod section;
mod timeline;
mod topics;
mod waiting;

use std::cell::LazyCell;
use std::mem::take;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use crate::archive::Stats;
use crate::automation::task;
use crate::automation::waiting::{Item, Sources, for_tenant};
use crate::automation::watch::{self, Finding};
use crate::base::trace::Tenant;
use crate::base::{Error, Result};
use crate::learning::{cluster, gepa};
use crate::quality::gate;
use crate::store::config::Module;
use crate::store::project::Project;
use agents::AgentCard;
pub use audience::Audience;
use charts::Charts;
use cost::Costs;
use destination::Destination;
use errors::ErrorRow;
use gates_and_tasks::{Gate, Task};
use lessons::Lessons;
use links::Targets;
use records::Records;
use runs::Runs;
use section::{Bounded, Section};
use topics::TopicList;
use waiting::Waiting;

/// What `penta report` prints: where the page is, and how much each section had to show. A count
/// is `None` if its module is off or could not be read.
#[derive(Debug, Serialize)]
pub struct Written {
    pub path: PathBuf,
    pub bytes: usize,
    /// Whether the page quotes what people typed.
    pub private: bool,
    pub waiting: usize,
    /// Everything that needs a person, including the items that did not fit on the page.
    pub waiting_items: Vec<Item>,
    pub runs: Option<usize>,
    pub listed_runs: Option<usize>,
    pub timelines: Option<usize>,
    pub agents: Option<usize>,
    pub topics: Option<usize>,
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
    /// The `--user` option that the review desk appends to the commands that it shows, so that they
    /// find the tenant's runs and tasks. It is empty if there is no tenant.
    tenant_option: String,
    private: bool,
    /// The time from `--since`. Earlier runs are left out of the review desk's topics, charts,
    /// errors, agents' counts and list of runs.
    since: Option<Timestamp>,
    made: Timestamp,
    last_tick: Option<Timestamp>,
    notices: Vec<Error>,
    waiting: Bounded<Waiting>,
    agents: Section<Bounded<AgentCard>>,
    charts: Section<Charts>,
    cost: Section<Costs>,
    /// The review desk's section of topics. It is `None` on a page for one tenant, since topics may
    /// rest on other tenants' runs.
    topics: Option<Section<TopicList>>,
    errors: Section<Bounded<ErrorRow>>,
    suggestions: Section<Lessons>,
    gates: Section<Bounded<Gate>>,
    tasks: Section<Bounded<Task>>,
    findings: Section<Bounded<Finding>>,
    runs: Section<Runs>,
}

/// Writes the review desk to `output`, or else inside the git folder, where it cannot be committed.
pub fn write(
    project: &Project,
    output: Option<&Path>,
    since: Option<Timestamp>,
    audience: Audience,
) -> Result<Written> {
    let destination = Destination::choose(project, output, audience)?;
    let (data, waiting_items) = PageData::gather(project, since, audience, Timestamp::now());
    let page = html::page(&data)?;
    let path = destination.write(project, &page)?;
    let listed = data.runs.data().map(|runs| &runs.listed.items);
    Ok(Written {
        path,
        bytes: page.len(),
        private: data.private,
        waiting: waiting_items.len(),
        waiting_items,
        runs: data.runs.data().map(|it| it.listed.total),
        listed_runs: listed.map(Vec::len),
        timelines: listed.map(|runs| runs.iter().filter(|it| it.timeline.is_some()).count()),
        agents: data.agents.total(),
        topics: data.topics.as_ref().and_then(Section::data).map(|it| it.shown.total),
        errors: data.errors.total(),
        suggestions: data.suggestions.data().map(|it| it.shown.total),
        gates: data.gates.total(),
        tasks: data.tasks.total(),
        findings: data.findings.total(),
        notices: data.notices,
    })
}

impl PageData {
    /// Reads every section of the page. Also returns the whole waiting list, of which the page
    /// holds only the first items.
    fn gather(
        project: &Project,
        since: Option<Timestamp>,
        audience: Audience,
        now: Timestamp,
    ) -> (Self, Vec<Item>) {
        let part = |name, module| section::Reader { project, name, module };
        let loaded = LazyCell::new(|| Records::load(project, since));
        let records = || loaded.as_ref().map_err(Error::clone);
        let prices = &project.config.prices;
        let charts = part("the totals", Some(Module::Library))
            .read(|| Ok(Charts::of(&records()?.counted(), prices, now)));
        let cost = part("the cost", Some(Module::Library))
            .read(|| Ok(Costs::of(&Stats::of(&records()?.totals, prices))));
        let agents = part("the agents", Some(Module::Cluster))
            .read(|| cluster::list_narrowed(project, &records()?.totals));
        let mut standing = part("the topics", Some(Module::Gepa))
            .read(|| gepa::standing(project, &records()?.minable, since));
        let gates = part("the gates", Some(Module::Gate)).read(|| gate::status(project, None));
        let tasks = part("the tasks", None).read(|| task::list(project, now));
        let findings = part("the findings", None).read(|| {
            let all = watch::findings(project, now)?.into_iter().map(|it| it.finding);
            Ok(all.filter(Finding::is_shown).collect::<Vec<_>>())
        });
        // This comes after the rules' impact, whose new figures decide which count as harmful.
        let sources = Sources::read(project, now, watch::unattended_findings(project, now));
        let items = sources.items();
        let held_tasks = Vec::from_iter(sources.held_tasks().map(|it| it.id.as_str()));

        // The runs come last, because their timelines hold the steps that these sections link to.
        let mut targets = Targets::default();
        let measured = standing.data_mut().map(|it| (take(&mut it.impacts), it.is_sampled));
        let (impacts, is_sampled) = measured.unwrap_or_default();
        let suggestions = part("the suggestions", Some(Module::Gepa))
            .read(|| lessons::list(project, impacts, is_sampled, &sources.reviews, &mut targets));
        let topics = project
            .tenant
            .is_none()
            .then(|| standing.map(|it| topics::list(project, it, since, audience, &mut targets)));
        let errors = part("the errors", Some(Module::Library))
            .read(|| errors::list(project, since, &mut targets));
        let runs = part("the runs", Some(Module::Library))
            .read(|| Ok(runs::list(project, records()?.listed(project), &targets, audience)));

        let folder = project.repo.root().file_name().unwrap_or_default();
        let mut data = Self {
            project: folder.to_string_lossy().into_owned(),
            tenant: project.tenant.clone(),
            tenant_option: for_tenant("", project.tenant.as_ref()),
            private: audience.is_private(),
            since,
            made: now,
            last_tick: watch::last_tick(project).map(|it| it.last_tick),
            notices: Vec::new(),
            waiting: waiting::section(project, items.clone(), audience),
            agents: agents.map(agents::cards),
            gates: gates.map(gates_and_tasks::gates),
            tasks: tasks.map(|all| gates_and_tasks::tasks(all, &held_tasks)),
            findings: findings.map(Bounded::of),
            charts,
            cost,
            topics,
            errors,
            suggestions,
            runs,
        };
        // The warnings go on the page, and are then put back so that the terminal shows them too.
        data.notices = project.take_warnings();
        for notice in &data.notices {
            project.warn(notice.clone());
        }
        (data, items)
    }
}
