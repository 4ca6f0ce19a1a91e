//! Describes gates for commands, hooks and JSON output.

use jiff::Timestamp;
use serde::Serialize;

use super::Class;
use super::deliverable::Part;
use super::drive::clock;
use super::finding::{self, Finding};
use super::log;
use super::machine::{Clock, Gate, Next, Round};
use super::policy::Policy;
use super::step::{Decision, LookBack, Solver, Step, Verdict};
use super::{copies, outdated};
use crate::base::Result;
use crate::base::model::Fallback;
use crate::store::project::Project;

/// The most findings that are listed for an agent that has to repair its work.
const MOST_SENT_BACK: usize = 12;

/// A gate's verdict, findings and state, as commands show them.
#[derive(Debug, Serialize)]
pub struct Report {
    pub id: String,
    pub opened: Timestamp,
    pub task: String,
    pub files: Vec<String>,
    /// The changed files that no reviewer could read.
    pub unread: Vec<String>,
    pub class: Class,
    pub confidence: f64,
    pub verdict: Verdict,
    pub reason: String,
    /// Why the gate's verdict no longer applies to the work as it is now. It is `None` if the
    /// verdict still applies, or if that was not checked, as in a list of gates.
    pub outdated: Option<String>,
    pub waits_for: Option<Awaited>,
    /// Whether the gate's deliverable is on this machine, as it has to be for an approval.
    pub here: bool,
    pub rounds: usize,
    /// The total weight of the findings. It is absent unless every role completed its review in the
    /// last round.
    pub score: Option<u32>,
    pub findings: Vec<Finding>,
    /// How many findings were discarded, over all rounds, because they neither quoted the
    /// deliverable nor named a requirement.
    pub dropped: usize,
    pub roles: Vec<String>,
    /// The commands that were given with `--check`. The first is the role `check 1`.
    pub checks: Vec<String>,
    /// The roles that did not review because they need a model and none is set up.
    pub idle_roles: Vec<String>,
    pub sensitive: Vec<String>,
    pub decision: Option<Decision>,
    pub fallbacks: Vec<Fallback>,
    /// Why the most recent failed repair of the deliverable failed, if any did.
    pub solver_fault: Option<String>,
    /// Whether the verdict is on a copy that a model repaired, and not on what was submitted.
    pub repaired: bool,
    pub branch: Option<String>,
    /// The repaired parts of the deliverable that are on no branch, such as an answer.
    pub repairs: Vec<Part>,
    pub look_back: Option<LookBack>,
    /// The verdict of the later review, if the work was released without a review and has been
    /// reviewed since.
    pub hindsight: Option<Verdict>,
    /// The allowlist entries that exempted this work from review, if the work was spot-checked
    /// after its release and failed.
    pub missed_by: Option<Vec<String>>,
    #[serde(skip)]
    pub history: Vec<RoundReport>,
}

/// The findings and the result of one round of review.
#[derive(Debug, Serialize)]
pub struct RoundReport {
    pub roles: Vec<String>,
    pub findings: Vec<Finding>,
    pub score: u32,
    /// Why a reviewer role could not review in this round, if one could not.
    pub fault: Option<String>,
    /// Whether every role completed its review in this round, and the findings allow a pass.
    pub passed: bool,
}

/// Who or what an unfinished gate waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    Person,
    /// The gate waits for the agent that was sent back to repair its work.
    Author,
    /// The gate has work left, which `penta gate resume` continues.
    Resume,
}

/// Reports on all gates, the newest first. With an id, it reports on that gate alone and checks
/// whether its verdict is outdated. It changes nothing.
pub fn status(project: &Project, id: Option<&str>) -> Result<Vec<Report>> {
    let gates = log::one_or_all(project, id)?;
    let report_on = |gate| {
        let mut report = Report::of(project, gate);
        if id.is_some() && report.releases_submission() {
            report.outdated = outdated::reason(project, gate, &Policy::read(project)?)?;
        }
        Ok(report)
    };
    gates.iter().map(report_on).collect()
}

/// Reports on the gate whose id starts with `id`, without checking whether its verdict is outdated.
pub fn report(project: &Project, id: &str) -> Result<Report> {
    Ok(Report::of(project, &log::read(project, id)?))
}

/// A gate that waits for a person.
pub struct Waiting {
    pub id: String,
    pub since: Timestamp,
    /// The time at which the gate's work is denied if nobody has decided by then.
    pub deadline: Option<Timestamp>,
    pub reason: String,
}

/// Lists the gates that wait for a person, with since when and why.
pub fn waiting(project: &Project, now: Timestamp) -> Result<Vec<Waiting>> {
    let clock = Clock { now, ..clock(project) };
    let waiting = |gate: Gate| {
        let Next::Wait(_, reason) = gate.next(clock) else { return None };
        let since = gate.held.unwrap_or(gate.opened);
        let approval_timeout =
            clock.approval_timeout.filter(|_| !gate.opening.sensitive.is_empty());
        let deadline = approval_timeout.and_then(|it| since.checked_add(it).ok());
        Some(Waiting { id: gate.id, since, deadline, reason })
    };
    Ok(log::held(project)?.into_iter().filter_map(waiting).collect())
}

impl Report {
    pub(super) fn of(project: &Project, gate: &Gate) -> Self {
        let opening = &gate.opening;
        let unfinished = |why: &str, whom| (Verdict::Waiting, why.to_owned(), Some(whom));
        let (verdict, reason, waits_for) = match (gate.next(clock(project)), gate.closed.clone()) {
            (next, Some((verdict, reason))) => {
                (verdict, reason, (next != Next::Done).then_some(Awaited::Resume))
            }
            (Next::Wait(verdict, reason), _) => (verdict, reason, Some(Awaited::Person)),
            // The failure is certain but not yet recorded, as when an approval has timed out.
            (Next::Record(Step::Closed { verdict: Verdict::Fail, reason }), _) => {
                (Verdict::Fail, reason, None)
            }
            (Next::Repair, _) if opening.solver == Solver::Author => {
                unfinished("its author was sent back", Awaited::Author)
            }
            _ => unfinished("it is still running, or was interrupted", Awaited::Resume),
        };
        let reviews = || gate.rounds.iter().flat_map(|round| round.reviews.values());
        let is_fully_reviewed = opening.unreadable.is_none()
            && gate.rounds.last().is_some_and(|round| gate.is_fully_reviewed(round));
        let repaired = gate.is_repaired_by_model();
        let branch = gate.branch().map(str::to_owned);
        let kept = copies::current(project, gate).ok();
        let here = kept.is_some();
        let copy = if repaired { kept } else { None };
        let is_on_no_branch = |part: &Part| branch.is_none() || !part.is_in_repository();
        let was_wrongly_exempt = gate.look_back() == Some(LookBack::Sample)
            && gate.look_back_verdict() == Some(Verdict::Fail);
        let fallbacks = reviews()
            .flat_map(|it| &it.fallbacks)
            .chain(gate.rounds.iter().flat_map(|it| &it.repair_fallbacks));
        let reviewed = gate.rounds.iter().filter(|round| !round.reviews.is_empty());
        let history: Vec<_> = reviewed.map(|round| RoundReport::of(gate, round)).collect();
        Self {
            id: gate.id.clone(),
            opened: gate.opened,
            task: opening.task.clone(),
            files: opening.files.clone(),
            unread: opening.unread.clone(),
            class: opening.classification.class,
            confidence: opening.classification.confidence,
            rounds: history.len(),
            score: is_fully_reviewed.then(|| finding::total(&gate.findings())),
            findings: gate.findings(),
            dropped: reviews().map(|review| review.dropped).sum(),
            roles: opening.roles.clone(),
            checks: opening.checks.clone(),
            idle_roles: opening.idle_roles.clone(),
            sensitive: opening.sensitive.clone(),
            decision: gate.decision.clone(),
            fallbacks: opening.classification.fallbacks.iter().chain(fallbacks).cloned().collect(),
            solver_fault: gate.rounds.iter().rev().find_map(|round| round.repair_fault.clone()),
            repairs: copy.into_iter().flat_map(|it| it.parts).filter(is_on_no_branch).collect(),
            look_back: gate.look_back(),
            hindsight: gate.look_back_verdict(),
            missed_by: was_wrongly_exempt.then(|| opening.classification.entries.clone()),
            verdict,
            reason,
            outdated: None,
            waits_for,
            here,
            repaired,
            branch,
            history,
        }
    }

    /// Lists the gate's most severe findings as text, for the agent that has to fix them.
    pub fn worst_findings(&self) -> String {
        let (sent, rest) = self.findings.split_at(self.findings.len().min(MOST_SENT_BACK));
        let mut list = finding::list(sent);
        if !rest.is_empty() {
            list += &format!("- and {} more, in `penta gate status {}`\n", rest.len(), self.id);
        }
        list
    }

    /// Tells whether the work may be released as it was submitted, and not only as a repaired copy.
    pub(super) fn releases_submission(&self) -> bool {
        self.is_released() && !self.repaired
    }

    /// Tells whether the gate's verdict allows its deliverable to be released.
    pub fn is_released(&self) -> bool {
        match self.verdict {
            Verdict::Pass | Verdict::Skipped => true,
            Verdict::Degraded => self.waits_for != Some(Awaited::Person),
            Verdict::Fail | Verdict::Waiting => false,
        }
    }
}

impl RoundReport {
    fn of(gate: &Gate, round: &Round) -> Self {
        let findings = round.findings();
        let fault = round.fault();
        Self {
            roles: round.reviews.keys().cloned().collect(),
            score: finding::total(&findings),
            passed: gate.is_fully_reviewed(round) && round.is_clean(),
            findings,
            fault,
        }
    }
}
