//! The state machine of a gate. It has no side effects: it builds a gate's state from its steps,
//! and says what is to be done next.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};

use jiff::{SignedDuration, Timestamp};

use super::finding::{self, Finding, MAX_TOTAL};
use super::fingerprint::Fingerprint;
use super::step::{Decision, LookBack, Opening, Plan, Review, Solver, Step, TOO_LARGE, Verdict};
use crate::base::model::Fallback;
use crate::base::text;
use crate::store::journal::{LogKind, Replay, TimedStep};

/// How many rounds of review a deliverable needs before it can pass.
pub const MIN_ROUNDS: usize = 2;
/// The round in which a gate gives up on a deliverable that still does not pass.
pub const MAX_ROUNDS: usize = 5;

/// The state of the review of one submission, as its steps so far describe it.
#[derive(Debug, Clone)]
pub struct Gate {
    pub id: String,
    pub opening: Opening,
    pub opened: Timestamp,
    /// The gate's rounds of review in order. There is always at least one.
    pub rounds: Vec<Round>,
    /// The hash of the last version of the deliverable that a model repaired and the gate
    /// delivered, and the review branch that has it, if any. It is `None` until a repair has been
    /// delivered.
    pub delivered: Option<(String, Option<String>)>,
    /// When the gate began to wait for a person, if it ever has.
    pub held: Option<Timestamp>,
    /// The fingerprints of all the work that the gate held for a person.
    pub fingerprints: Vec<Fingerprint>,
    /// The fingerprints of the parts of the held work that need a person's approval.
    pub sensitive_fingerprints: Vec<Fingerprint>,
    pub decision: Option<Decision>,
    pub decided: Option<Timestamp>,
    /// The gate's final verdict and the reason for it, once the gate is closed.
    pub closed: Option<(Verdict, String)>,
    /// Why the work that the gate released is no longer accepted, if a reviewer role's command was
    /// run again later and did not pass.
    overturned: Option<String>,
}

/// One round of a gate, in which each role reviews the same version of the deliverable.
#[derive(Debug, Clone, Default)]
pub struct Round {
    /// The hash of the version of the deliverable that this round reviews.
    pub content: String,
    pub reviews: BTreeMap<String, Review>,
    /// Why the solver did not change the deliverable after this round, if it did not.
    pub repair_fault: Option<String>,
    pub repair_fallbacks: Vec<Fallback>,
}

/// What has to be done next for a gate.
#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    /// The named roles have yet to review the deliverable.
    Review(Vec<String>),
    /// The deliverable did not pass, and a model or the agent that made it has to repair it.
    Repair,
    /// A model's repairs have to be put on a review branch.
    Deliver,
    /// The gate has to record that it waits for a person.
    Hold,
    /// The given step has to be recorded, and needs no other work.
    Record(Step),
    /// The gate waits for a person's decision, with this provisional verdict and reason.
    Wait(Verdict, String),
    Done,
}

/// The current time and the approval timeout. A gate's next action depends on them, and no step
/// records them.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    pub now: Timestamp,
    /// How long sensitive work may wait for an approval before it counts as denied, or `None` if it
    /// may wait for ever.
    pub approval_timeout: Option<SignedDuration>,
}

impl Round {
    pub fn findings(&self) -> Vec<Finding> {
        finding::merged(self.reviews.values().flat_map(|review| &review.findings))
    }

    /// Tells whether a round's findings allow a pass: none of them blocks, and their total weight
    /// is under the limit.
    pub fn is_clean(&self) -> bool {
        let findings = self.findings();
        finding::total(&findings) < MAX_TOTAL && !findings.iter().any(|it| it.severity.blocks())
    }

    /// Says why a role could not review in this round, if one could not.
    pub fn fault(&self) -> Option<String> {
        let mut faults =
            self.reviews.values().filter_map(|it| Some((&it.role, it.fault.as_ref()?)));
        faults.next().map(|(role, fault)| format!("the {role} review failed: {fault}"))
    }
}

impl Replay for Gate {
    const KIND: LogKind = LogKind::Gates;
    type Entry = TimedStep<Step>;

    fn start(id: &str, TimedStep { at: opened, step }: Self::Entry) -> Option<Self> {
        let Step::Opened(opening) = step else { return None };
        let rounds = vec![Round { content: opening.content.clone(), ..Round::default() }];
        Some(Self {
            id: id.into(),
            opening: *opening,
            opened,
            rounds,
            delivered: None,
            held: None,
            fingerprints: Vec::new(),
            sensitive_fingerprints: Vec::new(),
            decision: None,
            decided: None,
            closed: None,
            overturned: None,
        })
    }

    /// Updates a gate with one step. Two clones can append to a gate at once, so a step that no
    /// longer fits is ignored.
    fn apply(&mut self, TimedStep { at, step }: Self::Entry) {
        let is_open = self.closed.is_none();
        match step {
            Step::Reviewed(review) if !is_open && self.repeats_a_command(&review) => {
                self.replace_review(review);
            }
            Step::Reviewed(review) => {
                if review.round == self.rounds.len() + 1 && self.needs_second_round() {
                    self.rounds.push(Round { content: self.content().into(), ..Round::default() });
                }
                if let Some(round) = self.rounds.get_mut(review.round.wrapping_sub(1)) {
                    round.reviews.entry(review.role.clone()).or_insert(review);
                }
            }
            Step::Repaired { round, content, on_disk, mut sensitive, fault, fallbacks }
                if is_open && round == self.rounds.len() =>
            {
                self.opening.on_disk = on_disk.or(self.opening.on_disk.take());
                sensitive.retain(|it| !self.opening.sensitive.contains(it));
                self.opening.sensitive.extend(sensitive);
                let ended = &mut self.rounds[round - 1];
                ended.repair_fault = fault;
                ended.repair_fallbacks = fallbacks;
                self.rounds.push(Round { content, ..Round::default() });
            }
            Step::Delivered { content, branch } => self.delivered = Some((content, branch)),
            Step::Held { fingerprints, sensitive } => {
                self.held = self.held.or(Some(at));
                self.fingerprints.extend(fingerprints);
                self.sensitive_fingerprints.extend(sensitive);
            }
            // A denial overrides an approval that another clone gave at the same time.
            Step::Decided(decision) if decision.content == self.content() => {
                if self.decision.as_ref().is_none_or(|known| known.approved) {
                    self.decision = Some(decision);
                }
                self.decided = Some(at);
            }
            Step::Closed { verdict, reason } if is_open || verdict == Verdict::Fail => {
                self.closed = Some((verdict, reason));
            }
            _ => {}
        }
    }
}

impl Gate {
    /// Tells whether a review comes from running a role's command again within the gate's last
    /// round, because the work tree has changed since the command first ran.
    fn repeats_a_command(&self, review: &Review) -> bool {
        let earlier = self.last().reviews.get(&review.role);
        review.round == self.rounds.len() && earlier.is_some_and(|it| it.tree != review.tree)
    }

    fn replace_review(&mut self, review: Review) {
        let role = review.role.clone();
        let has_fault = review.fault.is_some();
        if let Some(round) = self.rounds.last_mut() {
            round.reviews.insert(role.clone(), review);
        }
        let mut deciding = self.last().clone();
        deciding.reviews.retain(|role, _| self.deciding_roles().contains(role));
        if has_fault || !deciding.is_clean() {
            self.overturned = Some(format!("files have changed, and {role} no longer passes"));
        }
    }

    /// Says what has to be done next for the gate.
    pub fn next(&self, clock: Clock) -> Next {
        let close = |verdict, reason| Next::Record(Step::Closed { verdict, reason });
        let is_undelivered = self.is_repaired_by_model()
            && self.delivered.as_ref().is_none_or(|(content, _)| content != self.content());
        if let Some((verdict, _)) = self.closed {
            return match (&self.overturned, self.awaited(&self.opening.roles)) {
                _ if is_undelivered => Next::Deliver,
                _ if verdict == Verdict::Fail => Next::Done,
                (Some(reason), _) => close(Verdict::Fail, reason.clone()),
                (_, roles) if self.look_back().is_some() && !roles.is_empty() => {
                    Next::Review(roles)
                }
                _ => Next::Done,
            };
        }
        let (verdict, reason) = match (self.judge(), self.opening.unreadable) {
            (Break(work), _) => return work,
            (Continue((verdict, _)), Some(kind)) if verdict != Verdict::Fail => {
                (Verdict::Degraded, format!("no reviewer can read {kind}"))
            }
            (Continue(judged), _) => judged,
        };
        let is_sensitive = !self.opening.sensitive.is_empty();
        let is_unreviewed = verdict == Verdict::Degraded && !self.may_go_to_review_branch();
        if verdict == Verdict::Fail || !(is_sensitive || is_unreviewed) {
            return close(verdict, reason);
        }
        let is_overdue = |held| {
            is_sensitive
                && clock.approval_timeout.is_some_and(|it| clock.now.duration_since(held) >= it)
        };
        match (&self.decision, self.held) {
            // The person has to see what they decide on.
            _ if is_undelivered => Next::Deliver,
            (_, None) => Next::Hold,
            (Some(Decision { approved: false, by, .. }), _) => {
                close(Verdict::Fail, format!("denied by {by}"))
            }
            (Some(Decision { by, .. }), _) if verdict == Verdict::Degraded => {
                close(verdict, format!("released unreviewed by {by}: {reason}"))
            }
            (Some(Decision { by, .. }), _) => close(Verdict::Pass, format!("approved by {by}")),
            (None, Some(held)) if is_overdue(held) => {
                close(Verdict::Fail, "denied, since no approval came in time".into())
            }
            (None, _) if is_sensitive => {
                let operations = self.opening.sensitive.join(", ");
                let unreviewed = (verdict == Verdict::Degraded)
                    .then(|| format!("; and it is degraded: {reason}"));
                Next::Wait(
                    Verdict::Waiting,
                    format!("it is sensitive ({operations}){}", unreviewed.unwrap_or_default()),
                )
            }
            // A task would deliver a degraded result, so this one is reported as waiting.
            (None, _) if self.opening.for_review => Next::Wait(Verdict::Waiting, reason),
            (None, _) => Next::Wait(verdict, reason),
        }
    }

    /// Tells whether work that no model could review may still go to a review branch, where a
    /// person will read it. It may not if a reviewer role's command reached no result, or if the
    /// work is unreadable or too large.
    fn may_go_to_review_branch(&self) -> bool {
        let Opening { for_review, unreadable, commands, .. } = &self.opening;
        let needs_person = |review: &Review| {
            review
                .fault
                .as_ref()
                .is_some_and(|it| it == TOO_LARGE || commands.contains(&review.role))
        };
        *for_review && unreadable.is_none() && !self.last().reviews.values().any(needs_person)
    }

    /// Works out a gate's verdict from its reviews so far. Returns `Continue` with the verdict and
    /// its reason, or `Break` with the review or repair that has to come first.
    fn judge(&self) -> ControlFlow<Next, (Verdict, String)> {
        let round = self.last();
        let count = self.rounds.len();
        if self.opening.plan == Plan::Review && self.opening.roles.is_empty() {
            return Continue((
                Verdict::Degraded,
                "there is no reviewer: no model is set up, and no role for such work is a command"
                    .into(),
            ));
        }
        let awaited = self.awaited(self.deciding_roles());
        if !awaited.is_empty() {
            return Break(Next::Review(awaited));
        }
        // What one role has found stands, even if another could not review.
        if self.failing_round().is_none() {
            if let Some(fault) = round.fault() {
                return Continue((Verdict::Degraded, fault));
            }
            if let Plan::Skip { reason, .. } = &self.opening.plan {
                return Continue((Verdict::Skipped, reason.clone()));
            }
        }
        let findings = self.findings();
        let found = format!(
            "{}, weighing {}",
            text::count(findings.len(), "finding"),
            finding::total(&findings)
        );
        match self.failing_round() {
            None if count < MIN_ROUNDS => Break(Next::Review(self.opening.roles.clone())),
            None => Continue((Verdict::Pass, format!("{found}, in round {count}"))),
            Some(_) if count >= MAX_ROUNDS => Continue((
                Verdict::Fail,
                format!("the breaker tripped in round {count}, with {found}"),
            )),
            Some(_) if self.opening.solver == Solver::Nobody => {
                Continue((Verdict::Fail, format!("{found}, and no solver to repair it")))
            }
            Some(_) => Break(Next::Repair),
        }
    }

    /// Lists the roles that the gate's verdict depends on. For work that is exempt from review,
    /// these are only the roles that run commands.
    fn deciding_roles(&self) -> &[String] {
        match self.opening.plan {
            Plan::Review => &self.opening.roles,
            Plan::Skip { .. } => &self.opening.commands,
        }
    }

    /// Lists the reviewer roles whose command last ran in a work tree that differs from the current
    /// one. `now` computes the hash of the current work tree's state, and is called only if it is
    /// needed.
    pub fn roles_with_stale_results(&self, now: impl FnOnce() -> String) -> Vec<String> {
        let reviews = self.last().reviews.values();
        let mut commands: Vec<_> =
            reviews.filter(|it| it.tree.is_some() && it.fault.is_none()).collect();
        let now = (!commands.is_empty()).then(now);
        commands.retain(|review| review.tree != now);
        commands.iter().map(|review| review.role.clone()).collect()
    }

    /// Returns the last round in which the current version of the deliverable failed. A version
    /// that has failed cannot pass by being reviewed again.
    fn failing_round(&self) -> Option<&Round> {
        self.rounds.iter().rfind(|round| round.content == self.content() && !round.is_clean())
    }

    fn needs_second_round(&self) -> bool {
        self.rounds.len() < MIN_ROUNDS
            && self.is_complete()
            && self.last().fault().is_none()
            && self.last().is_clean()
    }

    /// Returns the number of the round that the gate's next reviews belong to, counting from 1.
    pub fn round_under_review(&self) -> usize {
        self.rounds.len() + usize::from(self.is_complete())
    }

    /// Lists the given roles that have not yet reviewed in the gate's last round.
    fn awaited(&self, roles: &[String]) -> Vec<String> {
        roles.iter().filter(|role| !self.last().reviews.contains_key(*role)).cloned().collect()
    }

    fn is_complete(&self) -> bool {
        self.awaited(&self.opening.roles).is_empty()
    }

    /// Tells whether every role of the gate completed its review in the given round.
    pub fn is_fully_reviewed(&self, round: &Round) -> bool {
        let reviews = round.reviews.len();
        reviews > 0 && reviews == self.opening.roles.len() && round.fault().is_none()
    }

    /// Lists the findings against the current version of the deliverable.
    pub fn findings(&self) -> Vec<Finding> {
        self.failing_round().unwrap_or(self.last()).findings()
    }

    /// Lists the P0 and P1 findings of the rounds before the given one, which a reviewer is asked
    /// to check first.
    pub fn blockers_before(&self, round: usize) -> Vec<Finding> {
        let earlier =
            self.rounds.iter().take(round.saturating_sub(1)).flat_map(|it| it.reviews.values());
        finding::merged(
            earlier.flat_map(|review| &review.findings).filter(|it| it.severity.blocks()),
        )
    }

    /// Tells whether a person has denied the gate's work, or has yet to approve a sensitive
    /// operation in it.
    pub fn is_withheld(&self) -> bool {
        match &self.decision {
            Some(decision) => !decision.approved,
            None => self.held.is_some() && !self.opening.sensitive.is_empty(),
        }
    }

    /// Tells whether a person has approved the sensitive operations in the gate's work.
    pub fn is_approved(&self) -> bool {
        !self.opening.sensitive.is_empty() && self.decision.as_ref().is_some_and(|it| it.approved)
    }

    pub fn look_back(&self) -> Option<LookBack> {
        match self.opening.plan {
            Plan::Skip { look_back, .. } => look_back,
            Plan::Review => None,
        }
    }

    /// For work that was released without a review and reviewed afterwards, returns the verdict of
    /// that later review once it is complete.
    pub fn look_back_verdict(&self) -> Option<Verdict> {
        if self.look_back().is_none() || !self.is_complete() {
            return None;
        }
        let round = self.last();
        Some(if !round.is_clean() {
            Verdict::Fail
        } else if round.fault().is_some() || round.reviews.is_empty() {
            Verdict::Degraded
        } else {
            Verdict::Pass
        })
    }

    /// Returns the hash of the current version of the deliverable, after any repairs.
    pub fn content(&self) -> &str {
        &self.last().content
    }

    pub fn is_repaired(&self) -> bool {
        self.content() != self.opening.content
    }

    /// Tells whether the gate's verdict is on a copy that a model repaired, and not on what was
    /// submitted.
    pub fn is_repaired_by_model(&self) -> bool {
        self.is_repaired() && self.opening.solver == Solver::Model
    }

    /// Tells whether `content` is the hash of the deliverable as it was submitted, or of its last
    /// repair.
    pub fn has_content(&self, content: &str) -> bool {
        self.opening.content == content || self.content() == content
    }

    /// Returns the review branch that holds the gate's repairs, if there is one.
    pub fn branch(&self) -> Option<&str> {
        self.delivered.as_ref()?.1.as_deref()
    }

    fn last(&self) -> &Round {
        &self.rounds[self.rounds.len() - 1]
    }
}

#[cfg(test)]
mod tests;
