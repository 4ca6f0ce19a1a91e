//! Runs the watcher once on one repository: it scans, settles earlier actions, filters the
//! findings, acts on them, and records what changed.

use jiff::Timestamp;
use serde::Serialize;

use super::act::Actor;
use super::analyse::Observations;
use super::change::Changes;
use super::filter::{Filtered, filter_finding};
use super::finding::Finding;
use super::local::{self, LocalState, Period, Seen};
use super::log::LockedFindings;
use super::reward::Rewards;
use super::scan::scan;
use super::settle::Settler;
use super::step::Step;
use crate::base::Result;
use crate::base::files::Lock;
use crate::store::journal::Journal;
use crate::store::project::Project;

/// The result of running the watcher once on one repository.
#[derive(Debug, Serialize)]
pub struct Tick {
    pub at: Timestamp,
    pub dry_run: bool,
    /// How many branches and tasks the tick opened, or in a dry run would have opened.
    pub actions: usize,
    /// The scanners that did not finish. Their findings stay as they were.
    pub incomplete: Vec<String>,
    pub changes: Changes,
    /// All open findings, the most important first.
    pub findings: Vec<Finding>,
}

/// Runs the watcher once. A dry run takes no action, asks no model and records nothing.
pub fn tick(project: &Project, now: Timestamp, dry_run: bool) -> Result<Tick> {
    // Without the lock, a slow tick could record an older view over a newer one.
    let _one_at_a_time = Lock::take(&local::folder(&project.repo).join("tick.lock"))?;
    let survey = Observations::new(project, scan(project, now))?;
    let mut locked = LockedFindings::open(project, now)?;
    let mut before = locked.findings.clone();
    let mut local = LocalState::load(project);
    local.overlay(&mut before);
    if local.period.is_none() {
        local.period = Some(Period::starting(now, Journal::open(&project.repo)?.tip, None));
    }

    survey.record(project, &local, &mut locked)?;
    let settler = Settler { project, now, dry_run, before: &before, local_tips: &local.branches };
    local.branches = settler.settle(&mut locked)?;
    let rewards = Rewards::learn(&locked.findings, now);
    let mut actor = Actor::new(project, &locked, now, dry_run);
    decide(&survey, &rewards, &mut actor, &mut locked, &mut local);

    local.overlay(&mut locked.findings);
    let changes = Changes::between(&before, &locked.findings, &rewards);
    if !dry_run {
        locked.commit(&format!("Watch: {}", changes.summary()))?;
        local.count_tick(now, changes.acted.iter().map(|it| &it.action));
        local.save(&project.repo)?;
    }
    let open = rewards.rank(locked.findings.values().filter(|it| it.is_open()));
    Ok(Tick {
        at: now,
        dry_run,
        actions: actor.taken(),
        incomplete: survey.incomplete.into_iter().collect(),
        changes,
        findings: open.into_iter().cloned().collect(),
    })
}

/// Decides on each finding that the scanners saw, the most important first, so that the limits on
/// actions leave out what matters least.
fn decide(
    survey: &Observations,
    rewards: &Rewards,
    actor: &mut Actor<'_>,
    locked: &mut LockedFindings<'_>,
    local: &mut LocalState,
) {
    local.seen.retain(|id, seen| !survey.is_gone(id, &seen.details));
    let present = locked.findings.values().filter(|it| survey.present.contains_key(&it.id));
    for finding in Vec::from_iter(rewards.rank(present).into_iter().cloned()) {
        let id = &finding.id;
        let present = &survey.present[id];
        let score = rewards.of(&finding.details.rule);
        let decided = match filter_finding(&finding, present.remedy.as_ref(), score) {
            Filtered::Decided(decided) => decided,
            Filtered::ActOn(remedy, reason) => actor.act(locked, id, remedy, &reason),
        };
        // A decision that this clone has made before is not recorded again, whatever another clone
        // has recorded since.
        let has_changed =
            local.seen.get(id).is_none_or(|it| it.assessment.decision != decided.decision)
                && finding.assessment.decision != decided.decision;
        if finding.is_open() && (has_changed || finding.steps == 1) {
            locked.add(id, Step::Decided(decided.clone()));
        }
        local
            .seen
            .insert(id.clone(), Seen { details: present.details.clone(), assessment: decided });
    }
}
