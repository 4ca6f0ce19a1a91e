//! Reports agents whose success rate is falling. On behalf of all the scanners that read runs, it
//! also reports an archive that has none.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;

use super::decline::{self, Decline};
use super::{Observation, Scan, Severity, days};
use crate::base::trace::{AgentId, Outcome};
use crate::base::{Result, text};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::store::cache::{Cache, Filter};
use crate::store::journal::RunRecord;

/// How many of each agent's newest runs are read. Repeated tasks and runs with no outcome are then
/// left out, so fewer runs count.
const RUNS_READ: usize = 1000;
/// The fall in an agent's success rate from which the finding has a high severity.
const SEVERE_FALL: f64 = 0.3;
/// How many failed runs a finding names as examples.
const EXAMPLES: usize = 5;

/// A problem that the scanner of agents has seen, with the start time of the newest run that shows
/// it.
type Dated = (Observation, Option<Timestamp>);

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let project = scan.project;
    let cache = Cache::open(project)?;
    if scan.run_count()? == 0 {
        seen.push(no_runs(scan)?);
        return Ok(());
    }
    let version = cache.journal.version_of_runs()?;
    let found = scan.cached("agents", &[&version], |_| true, || find_declines(scan, &cache))?;
    let files = project.files()?;
    let recent = days(scan.thresholds().recent_days);
    for (observation, newest) in found {
        let agent = observation.details.subject.parse::<AgentId>().ok();
        let file = agent.and_then(|id| AgentFile::read(&files, &id).ok());
        let is_retired = file.is_some_and(|it| it.stage == Stage::Retired);
        if !is_retired && !newest.is_some_and(|it| scan.has_passed(recent, it)) {
            seen.push(observation);
        }
    }
    Ok(())
}

fn no_runs(scan: &Scan<'_>) -> Result<Observation> {
    let missing = Observation::no_source("runs", "There are no runs to scan");
    let consequence = "Agents, errors and stages cannot be watched without them.";
    Ok(match scan.project.repo.remote(None) {
        Ok(Some(_)) => missing.next("penta sync --fetch-only").detail(format!(
            "{consequence} Cloning does not bring the journal. If nobody has any, `penta library import` finds past runs."
        )),
        _ => missing.next("penta library import").detail(format!("{consequence} `penta install HOST` archives new ones.")),
    })
}

fn find_declines(scan: &Scan<'_>, cache: &Cache<'_>) -> Result<Vec<Dated>> {
    let mut found = Vec::new();
    let mut undated = Vec::new();
    let tallies = cache.tallies()?.into_iter();
    for (agent, _) in tallies.filter(|(_, it)| it.decided() >= decline::MIN_OUTCOMES as u64) {
        let filter =
            Filter { agent: Some(agent.clone()), limit: Some(RUNS_READ), ..Filter::default() };
        let runs: Vec<_> = cache.runs(&filter)?.into_iter().map(|it| it.record).collect();
        if runs.iter().all(|run| run.started.is_none()) {
            undated.push(text::code(agent.as_str(), 80));
        }
        let trials = trials(&runs, scan.project.config.thresholds(&agent).count_unverified);
        let outcomes: Vec<_> = trials.iter().map(|it| it.outcome == Outcome::Success).collect();
        let decline = Decline::find(&outcomes, scan.thresholds());
        found.extend(
            decline.map(|it| (decline_observation(&agent, &it, &trials), trials[0].started)),
        );
    }
    if !undated.is_empty() {
        let missing = Observation::no_source("times of runs", "Some agents' runs have no times");
        let detail = format!("Without `started`, no trend can be seen for {}.", undated.join(", "));
        found.push((missing.detail(detail), None));
    }
    Ok(found)
}

/// Picks the runs that count towards an agent's trend. Of several attempts at one task on one day,
/// only the last counts.
fn trials(runs: &[RunRecord], count_unverified: bool) -> Vec<&RunRecord> {
    let mut tried = HashSet::new();
    let day = |time: Timestamp| time.as_second().div_euclid(days(1).as_secs());
    let known = runs.iter().filter(|run| {
        run.outcome != Outcome::Unknown && (count_unverified || !run.is_unverified())
    });
    known
        .filter(|run| run.started.is_some_and(|it| tried.insert((&run.task_key, day(it)))))
        .collect()
}

fn decline_observation(agent: &AgentId, decline: &Decline, trials: &[&RunRecord]) -> Observation {
    let Decline { recent, before, chance } = *decline;
    let (now, then) = trials[..recent.trials + before.trials].split_at(recent.trials);
    let mut lines = vec![
        format!("Its latest tasks: {recent} succeeded."),
        format!("Those before: {before}."),
        format!(
            "The chance of such a fall by luck is at most {:.4} (Fisher's exact test).",
            chance.max(1e-4)
        ),
    ];
    if let (Some(old), Some(new)) = (usual_model(then), usual_model(now))
        && old != new
    {
        lines.push(format!(
            "Its usual model went from {} to {}.",
            text::code(old, 80),
            text::code(new, 80)
        ));
    }
    // Findings are shared by everyone, so they must not name a tenant's runs.
    let failed = now.iter().filter(|it| it.outcome == Outcome::Failure && it.user.is_none());
    let failed: Vec<_> = failed.take(EXAMPLES).map(|it| it.id.as_str()).collect();
    if !failed.is_empty() {
        lines.push(format!("Failed runs, for `penta library show`: {}.", failed.join(", ")));
    }
    let [from, to] = [before, recent].map(|it| text::percent(it.rate()));
    let title = format!("{agent} is getting worse: its success rate fell from {from} to {to}");
    let severity = if decline.fall() >= SEVERE_FALL { Severity::High } else { Severity::Medium };
    let seen = Observation::new("agents/worse", agent, severity, title)
        .detail(lines.join("\n"))
        .next(format!("penta library list --agent {} --outcome failure", agent.quoted()));
    if failed.is_empty() { seen } else { seen.task("investigate") }
}

/// Returns the model that more than half of the given runs used, if there is such a model.
fn usual_model<'r>(runs: &[&'r RunRecord]) -> Option<&'r str> {
    let mut counts = BTreeMap::<_, usize>::new();
    runs.iter()
        .filter_map(|it| it.model.as_deref())
        .for_each(|it| *counts.entry(it).or_default() += 1);
    counts.into_iter().find(|(_, count)| 2 * count > runs.len()).map(|(model, _)| model)
}
