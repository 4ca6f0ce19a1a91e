//! A gate as it is shown.

use jiff::Timestamp;
use serde::Serialize;

use super::Class;
use super::deliverable::Part;
use super::drive::moment;
use super::finding::{self, Finding};
use super::log;
use super::machine::{Gate, Moment, Next, Round};
use super::policy::Policy;
use super::step::{Decision, LookBack, Solver, Step, Verdict};
use super::{copies, outdated};
use crate::base::Result;
use crate::base::model::Fallback;
use crate::store::project::Project;

const MOST_SENT_BACK: usize = 12;

#[derive(Debug, Serialize)]
pub struct Report {
    pub id: String,
    pub opened: Timestamp,
    pub task: String,
    pub files: Vec<String>,
    /// The files of its change that no reviewer could read.
    pub unread: Vec<String>,
    pub class: Class,
    pub confidence: f64,
    pub verdict: Verdict,
    pub reason: String,
    /// Why the verdict no longer speaks for the work as it is now. A list of gates leaves it unset.
    pub outdated: Option<String>,
    pub waits_for: Option<Awaited>,
    /// Its deliverable is on this machine, as it has to be for an approval.
    pub here: bool,
    pub rounds: usize,
    /// The weight of the findings. Absent unless the last round was reviewed in full.
    pub score: Option<u32>,
    pub findings: Vec<Finding>,
    /// Findings in all rounds that neither quoted the deliverable nor named a requirement.
    pub dropped: usize,
    pub roles: Vec<String>,
    /// Roles that need a model, when there is none.
    pub idle_roles: Vec<String>,
    pub sensitive: Vec<String>,
    pub decision: Option<Decision>,
    pub fallbacks: Vec<Fallback>,
    /// Why the solver changed nothing, the last time that it did not.
    pub solver_fault: Option<String>,
    /// The verdict is on the solver's copy, and not on what was submitted.
    pub repaired: bool,
    pub branch: Option<String>,
    /// The repaired parts that are on no branch, such as an answer.
    pub repairs: Vec<Part>,
    pub look_back: Option<LookBack>,
    /// What the look back found.
    pub hindsight: Option<Verdict>,
    /// It was exempt, and did not pass when it was sampled. These allowlist entries let it through.
    pub missed_by: Option<Vec<String>>,
    #[serde(skip)]
    pub history: Vec<Reviewed>,
}

/// What one round found.
#[derive(Debug, Serialize)]
pub struct Reviewed {
    pub roles: Vec<String>,
    pub findings: Vec<Finding>,
    pub score: u32,
    /// Why a review is missing.
    pub fault: Option<String>,
    /// Every role has reviewed it, and nothing that they found stands in its way.
    pub passed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    Person,
    /// The agent that was sent back.
    Author,
    Resume,
}

/// Reports on all gates, the newest first, or on one and whether it is outdated. It changes nothing.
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

pub fn report(project: &Project, id: &str) -> Result<Report> {
    Ok(Report::of(project, &log::read(project, id)?))
}

/// The ids of the gates that wait for a person.
pub fn held(project: &Project) -> Result<Vec<String>> {
    Ok(waiting(project, Timestamp::now())?.into_iter().map(|it| it.id).collect())
}

/// A gate that waits for a person.
pub struct Waiting {
    pub id: String,
    pub since: Timestamp,
    /// When it is denied, if nobody decides.
    pub deadline: Option<Timestamp>,
    pub reason: String,
}

pub fn waiting(project: &Project, now: Timestamp) -> Result<Vec<Waiting>> {
    let moment = Moment { now, ..moment(project) };
    let waiting = |gate: Gate| {
        let Next::Wait(_, reason) = gate.next(moment) else { return None };
        let since = gate.held.unwrap_or(gate.opened);
        let patience = moment.patience.filter(|_| !gate.opening.sensitive.is_empty());
        let deadline = patience.and_then(|it| since.checked_add(it).ok());
        Some(Waiting { id: gate.id, since, deadline, reason })
    };
    Ok(log::held(project)?.into_iter().filter_map(waiting).collect())
}

impl Report {
    pub(super) fn of(project: &Project, gate: &Gate) -> Self {
        let opening = &gate.opening;
        let unfinished = |why: &str, whom| (Verdict::Waiting, why.to_owned(), Some(whom));
        let (verdict, reason, waits_for) = match (gate.next(moment(project)), gate.closed.clone()) {
            (next, Some((verdict, reason))) => {
                (verdict, reason, (next != Next::Done).then_some(Awaited::Resume))
            }
            (Next::Wait(verdict, reason), _) => (verdict, reason, Some(Awaited::Person)),
            // Such as an approval that has timed out.
            (Next::Record(Step::Closed { verdict: Verdict::Fail, reason }), _) => {
                (Verdict::Fail, reason, None)
            }
            (Next::Repair, _) if opening.solver == Solver::Author => {
                unfinished("its author was sent back", Awaited::Author)
            }
            _ => unfinished("it is at work, or was interrupted", Awaited::Resume),
        };
        let reviews = || gate.rounds.iter().flat_map(|round| round.reviews.values());
        let is_whole = opening.unreadable.is_none()
            && gate.rounds.last().is_some_and(|round| gate.is_whole(round));
        let repaired = gate.is_repaired_by_model();
        let branch = gate.branch().map(str::to_owned);
        let kept = copies::current(project, gate).ok();
        let (here, copy) = (kept.is_some(), kept.filter(|_| repaired));
        let is_astray = |part: &Part| branch.is_none() || !part.is_in_repository();
        let is_miss =
            gate.look_back() == Some(LookBack::Sample) && gate.hindsight() == Some(Verdict::Fail);
        let fallbacks = reviews()
            .flat_map(|it| &it.fallbacks)
            .chain(gate.rounds.iter().flat_map(|it| &it.repair_fallbacks));
        let reviewed = gate.rounds.iter().filter(|round| !round.reviews.is_empty());
        let history: Vec<_> = reviewed.map(|round| Reviewed::of(gate, round)).collect();
        Self {
            id: gate.id.clone(),
            opened: gate.opened,
            task: opening.task.clone(),
            files: opening.files.clone(),
            unread: opening.unread.clone(),
            class: opening.classification.class,
            confidence: opening.classification.confidence,
            rounds: history.len(),
            score: is_whole.then(|| finding::total(&gate.findings())),
            findings: gate.findings(),
            dropped: reviews().map(|review| review.dropped).sum(),
            roles: opening.roles.clone(),
            idle_roles: opening.idle_roles.clone(),
            sensitive: opening.sensitive.clone(),
            decision: gate.decision.clone(),
            fallbacks: opening.classification.fallbacks.iter().chain(fallbacks).cloned().collect(),
            solver_fault: gate.rounds.iter().rev().find_map(|round| round.repair_fault.clone()),
            repairs: copy.into_iter().flat_map(|it| it.parts).filter(is_astray).collect(),
            look_back: gate.look_back(),
            hindsight: gate.hindsight(),
            missed_by: is_miss.then(|| opening.classification.entries.clone()),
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

    /// As a list, for the agent that is to put them right.
    pub fn gravest_findings(&self) -> String {
        let (sent, rest) = self.findings.split_at(self.findings.len().min(MOST_SENT_BACK));
        let mut list = finding::list(sent);
        if !rest.is_empty() {
            list += &format!("- and {} more, in `penta gate status {}`\n", rest.len(), self.id);
        }
        list
    }

    /// Tells whether what was submitted may go out as it is, and not only a repaired copy.
    pub(super) fn releases_submission(&self) -> bool {
        self.is_released() && !self.repaired
    }

    /// Whether the deliverable may go out.
    pub fn is_released(&self) -> bool {
        match self.verdict {
            Verdict::Pass | Verdict::Skipped => true,
            Verdict::Degraded => self.waits_for != Some(Awaited::Person),
            Verdict::Fail | Verdict::Waiting => false,
        }
    }
}

impl Reviewed {
    fn of(gate: &Gate, round: &Round) -> Self {
        let (findings, fault) = (round.findings(), round.fault());
        Self {
            roles: round.reviews.keys().cloned().collect(),
            score: finding::total(&findings),
            passed: gate.is_whole(round) && round.is_clean(),
            findings,
            fault,
        }
    }
}
