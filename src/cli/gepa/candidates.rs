//! Defines the arguments and the output of `penta gepa candidates`.

use std::collections::BTreeSet;

use crate::base::{Result, text};
use crate::cli::page::{BOLD, Page};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Candidates, Requirement};
use crate::store::config::Gepa;

/// Show the funnel from runs to suggestions, and what a young archive offers
///
/// It lists early leads, people's corrections, and faults of the set-up. It writes nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa candidates")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(&gepa::candidates(project)?, |page, found| {
            super::funnel(page, &found.funnel);
            stopped_patterns(page, found, &project.config.gepa);
            if let Some(reason) = &found.funnel.reason {
                page.blank().line(format_args!("Nothing to suggest, because {reason}."));
            } else {
                page.blank().styled(BOLD, "Ready");
                found.ready.iter().for_each(|it| super::summary(page, it));
                page.next("Write the best of them", "penta gepa run");
            }
            hints(page, found);
        })
    }
}

fn stopped_patterns(page: &mut Page, found: &Candidates, settings: &Gepa) {
    let errors = &found.funnel.errors.stopped;
    let habits = &found.funnel.habits.stopped;
    let row = |check: &Requirement| {
        let why = match check {
            Requirement::Runs => {
                format!("under {} runs of its kind (`gepa.min_runs`)", settings.min_runs)
            }
            Requirement::Tasks => {
                format!("under {} distinct tasks (`gepa.min_tasks`)", settings.min_tasks)
            }
            Requirement::Size => "works too seldom, or makes too little difference".into(),
            Requirement::Comparison => "no better than the rest, like for like".into(),
            Requirement::Chance => "could be luck (`gepa.false_discovery_rate`)".into(),
            Requirement::Confirmation => "did not hold on held-out tasks".into(),
            Requirement::Safety => "not safe to put in a skill".into(),
        };
        let [errors, habits] =
            [errors, habits].map(|it| text::number(it.get(check).copied().unwrap_or(0)));
        [errors, habits, why]
    };
    let checks: BTreeSet<_> = errors.keys().chain(habits.keys()).collect();
    if !checks.is_empty() {
        page.blank().table([">ERRORS", ">HABITS", "STOPPED BY"], checks.into_iter().map(row));
    }
}

fn hints(page: &mut Page, found: &Candidates) {
    if !found.leads.is_empty() {
        page.blank().styled(BOLD, "Early leads, below the thresholds");
        found.leads.iter().for_each(|it| super::summary(page, &it.suggestion));
        page.next("Make one a suggestion", "penta gepa suggest ID");
    }
}
