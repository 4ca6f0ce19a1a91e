//! One look at one repository: scan, analyse, settle, weigh, act, and record what changed.

use jiff::Timestamp;
use serde::Serialize;

use super::act::Actor;
use super::analyse::Survey;
use super::change::Changes;
use super::filter::{Weighed, weigh};
use super::finding::Finding;
use super::ledger::Ledger;
use super::local::{self, Local, Period, Seen};
use super::reward::Rewards;
use super::scan::scan;
use super::settle::Settler;
use super::step::Step;
use crate::base::Result;
use crate::base::files::Lock;
use crate::store::journal::Journal;
use crate::store::project::Project;

#[derive(Debug, Serialize)]
pub struct Tick {
    pub at: Timestamp,
    pub dry_run: bool,
    /// The branches and tasks that it opened, or would have.
    pub actions: usize,
    /// The scanners that did not finish, whose findings stay as they were.
    pub incomplete: Vec<String>,
    pub changes: Changes,
    /// All that are open, ranked.
    pub findings: Vec<Finding>,
}

/// A dry run takes no action, asks no model and records nothing.
pub fn tick(project: &Project, now: Timestamp, dry_run: bool) -> Result<Tick> {
    // Or a slow tick could record an older view over a newer one.
    let _one_at_a_time = Lock::take(&local::folder(&project.repo).join("tick.lock"))?;
    let survey = Survey::new(project, scan(project, now))?;
    let mut ledger = Ledger::open(project, now)?;
    let (mut before, mut local) = (ledger.findings.clone(), Local::load(project));
    local.overlay(&mut before);
    if local.period.is_none() {
        local.period = Some(Period::starting(now, Journal::open(&project.repo)?.tip, None));
    }

    survey.record(project, &local, &mut ledger)?;
    let settler = Settler { project, now, dry_run, before: &before, held: &local.branches };
    local.branches = settler.settle(&mut ledger)?;
    let rewards = Rewards::learn(&ledger.findings, now);
    let mut actor = Actor::new(project, &ledger, now, dry_run);
    decide(&survey, &rewards, &mut actor, &mut ledger, &mut local);

    local.overlay(&mut ledger.findings);
    let changes = Changes::between(&before, &ledger.findings, &rewards);
    if !dry_run {
        ledger.commit(&format!("Watch: {}", changes.summary()))?;
        local.count_tick(now, changes.acted.iter().map(|it| &it.action));
        local.save(&project.repo)?;
    }
    let open = rewards.rank(ledger.findings.values().filter(|it| it.is_open()));
    Ok(Tick {
        at: now,
        dry_run,
        actions: actor.taken(),
        incomplete: survey.incomplete.into_iter().collect(),
        changes,
        findings: open.into_iter().cloned().collect(),
    })
}

/// Goes through what was seen in order of rank, so that the caps leave out what matters least.
fn decide(
    survey: &Survey,
    rewards: &Rewards,
    actor: &mut Actor<'_>,
    ledger: &mut Ledger<'_>,
    local: &mut Local,
) {
    local.seen.retain(|id, seen| !survey.misses(id, &seen.sighting));
    let present = ledger.findings.values().filter(|it| survey.present.contains_key(&it.id));
    for finding in Vec::from_iter(rewards.rank(present).into_iter().cloned()) {
        let (id, present) = (&finding.id, &survey.present[&finding.id]);
        let standing = rewards.of(&finding.sighting.rule);
        let ruling = match weigh(&finding, present.remedy.as_ref(), standing) {
            Weighed::Ruled(ruling) => ruling,
            Weighed::Worthy(remedy, grounds) => actor.act(ledger, id, remedy, &grounds),
        };
        // A ruling that this clone has made before is no news, whatever another has recorded since.
        let is_news = local.seen.get(id).is_none_or(|it| it.ruling.decision != ruling.decision)
            && finding.ruling.decision != ruling.decision;
        if finding.is_open() && (is_news || finding.steps == 1) {
            ledger.add(id, Step::Decided(ruling.clone()));
        }
        local.seen.insert(id.clone(), Seen { sighting: present.sighting.clone(), ruling });
    }
}
