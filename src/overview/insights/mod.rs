//! Tells what agents' history has cost, and what of that was lost to recurring failures. It reads the
//! transcripts where they lie, and writes nothing.
//!
//! Start with [`gather`]. `reading` reduces each transcript to what is `counted` of a run, and
//! `projects` works out where a run was made. `breakdown` adds runs up, and `waste` finds the topics
//! with what each cost.

mod breakdown;
mod counted;
mod projects;
mod reading;
mod waste;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

pub use breakdown::{Breakdown, Row};
pub use waste::{ProjectTopic, Waste};

use crate::archive::{self, Listed, Progress, Skipped};
use crate::base::cost::{self, Spending};
use crate::base::git::Location;
use crate::base::trace::usage::Totals;
use crate::base::{Error, Result, text};
use crate::hosts::history::{Owners, Searched};
use crate::learning::topics::Guidance;
use crate::store::config::{self, Config};
use crate::store::journal::Journal;
use crate::store::project::Project;
use projects::Projects;
use reading::Reader;

/// The options that say which transcripts `penta insights` reads.
pub struct Query {
    /// The files and folders to read. Without any, the hosts' own history is read.
    pub paths: Vec<PathBuf>,
    /// Whether `penta insights` reads the history of every project, and finds each project's topics
    /// separately.
    pub all: bool,
    pub since: Option<Timestamp>,
}

/// The output of `penta insights`.
#[derive(Debug, Serialize)]
pub struct Insights {
    pub runs: usize,
    /// How many conversations the runs belong to. A fork counts with its original.
    pub conversations: usize,
    /// How many of the runs are sub-agents'.
    pub sub_agents: usize,
    pub tool_calls: usize,
    #[serde(flatten)]
    pub spending: Spending,
    /// The date of the list prices that are built into penta.
    pub prices_date: &'static str,
    #[serde(flatten)]
    pub waste: Waste,
    #[serde(flatten)]
    pub by: Breakdown,
    /// What was found in each host's history. It is empty if paths were given.
    pub hosts: Vec<Searched>,
    /// How many runs were left out because they started before `--since`, or have no date to
    /// compare with it.
    pub earlier_runs: usize,
    #[serde(flatten)]
    pub problems: Problems,
    #[serde(skip)]
    pub setup: Setup,
}

/// The errors, the warnings and the skipped input from reading the transcripts for `penta
/// insights`.
#[derive(Debug, Serialize)]
pub struct Problems {
    pub errors: Vec<Error>,
    pub warnings: Vec<Error>,
    pub skipped: Vec<Skipped>,
}

/// How far penta has been set up in the current folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setup {
    NoRepository,
    NotInitialised,
    NothingArchived,
    Archived,
}

/// Reads a history, and works out what it cost and what keeps coming up in it. The current
/// repository's settings apply, if there is one.
pub fn gather(query: &Query, progress: &dyn Progress) -> Result<Insights> {
    let here = Location::find(Path::new("."));
    let project = here.as_ref().map(|it| Project::open_to_read(&it.root)).transpose()?;
    let config = project.as_ref().map_or_else(Config::default, |it| it.config.clone());
    let (hosts, Listed { sources, errors, warnings, skipped }) = list(query, project.as_ref())?;
    let mut problems = Problems { errors, warnings, skipped };

    let is_of_this_repository = query.paths.is_empty() && !query.all;
    let projects = Projects::new(&config, here.filter(|_| is_of_this_repository));
    let reader = Reader::new(&config, &projects, query.since);
    let (runs, history) = reader.read(sources, progress, &mut problems)?;
    problems.warnings.extend(projects.faults());

    let names = projects::names(runs.roots(), &config);
    let waste = if query.all {
        let by_project = history.split_by(|run| runs.root_of(&run.id));
        let histories = by_project.into_iter().map(|(root, history)| {
            // Git is not started in a folder that only a given file names.
            let guidance = root.filter(|_| query.paths.is_empty()).and_then(guidance_in);
            (Some(names[&root].as_str()), history, guidance.unwrap_or_default())
        });
        Waste::find(histories, &runs, &config.prices)
    } else {
        let guidance = project.as_ref().and_then(|it| it.or_warn(guidance_of(it)));
        Waste::find([(None, history, guidance.unwrap_or_default())], &runs, &config.prices)
    };
    problems.warnings.extend(project.iter().flat_map(Project::take_warnings));
    problems.redact(&config);

    let totals: Totals = runs.all.values().flat_map(|run| run.days.values()).sum();
    Ok(Insights {
        runs: runs.all.len(),
        conversations: runs.conversations,
        sub_agents: runs.all.values().filter(|run| !run.is_conversation).count(),
        tool_calls: runs.all.values().map(|run| run.tool_calls).sum(),
        spending: config.prices.spending(&totals),
        prices_date: cost::date_of_prices(),
        waste,
        by: Breakdown::of(&runs, &names, &config.prices),
        hosts,
        earlier_runs: runs.earlier,
        problems,
        setup: project.as_ref().map_or(Setup::NoRepository, Setup::of),
    })
}

/// Lists the transcripts to read, with what was found in each host's history if that was searched.
fn list(query: &Query, project: Option<&Project>) -> Result<(Vec<Searched>, Listed)> {
    let owners = match project {
        _ if !query.paths.is_empty() => {
            return Ok((Vec::new(), archive::list_sources(&query.paths)));
        }
        _ if query.all => Owners::any(),
        Some(project) => Owners::new(&project.repo)?,
        None => {
            let error = Error::new("this folder is in no git repository, so it has no history");
            return Err(error.hint("`penta insights --all` reads the history of every project"));
        }
    };
    let (hosts, sources) = archive::find_history(&owners)?;
    Ok((hosts, Listed { sources, ..Listed::default() }))
}

fn guidance_of(project: &Project) -> Result<Guidance> {
    Guidance::read(project, &project.files()?)
}

/// Reads the instruction files of the repository at `root`, if it is still there.
fn guidance_in(root: &Path) -> Option<Guidance> {
    Location::find(root)?;
    guidance_of(&Project::open_to_read(root).ok()?).ok()
}

impl Problems {
    /// Removes secrets from the messages, which may quote the input.
    fn redact(&mut self, config: &Config) {
        let redactor = config.redactor();
        for problem in self.errors.iter_mut().chain(&mut self.warnings) {
            problem.message = text::line(&redactor.text(&problem.message), 400);
        }
    }
}

impl Setup {
    fn of(project: &Project) -> Self {
        if !project.repo.root().join(config::PATH).exists() {
            Self::NotInitialised
        } else if Journal::open(&project.repo).is_ok_and(|journal| journal.tip.is_some()) {
            Self::Archived
        } else {
            Self::NothingArchived
        }
    }
}
