//! The state machine. It does nothing itself: a gate is the sum of its steps, and says what is next.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};

use jiff::{SignedDuration, Timestamp};

use super::finding::{self, Finding, MAX_TOTAL};
use super::fingerprint::Fingerprint;
use super::step::{Decision, LookBack, Opening, Plan, Review, Solver, Step, TOO_LARGE, Verdict};
use crate::base::model::Fallback;
use crate::base::text;
use crate::store::journal::{Replay, Series, TimedStep};

pub const MIN_ROUNDS: usize = 2;
pub const MAX_ROUNDS: usize = 5;

#[derive(Debug, Clone)]
pub struct Gate {
    pub id: String,
    pub opening: Opening,
    pub opened: Timestamp,
    /// Never empty.
    pub rounds: Vec<Round>,
    /// The content whose repairs were last delivered, and the branch that has them.
    pub delivered: Option<(String, Option<String>)>,
    pub held: Option<Timestamp>,
    /// The fingerprints of the work that it held, and of the parts of it that need approval.
    pub fingerprints: Vec<Fingerprint>,
    pub sensitive_fingerprints: Vec<Fingerprint>,
    pub decision: Option<Decision>,
    pub decided: Option<Timestamp>,
    pub closed: Option<(Verdict, String)>,
    /// Why its release no longer holds, if a command was run again and did not pass.
    overturned: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Round {
    pub content: String,
    pub reviews: BTreeMap<String, Review>,
    /// Why the solver left it as it was.
    pub repair_fault: Option<String>,
    pub repair_fallbacks: Vec<Fallback>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    /// These roles have not reviewed the last round yet.
    Review(Vec<String>),
    Repair,
    Deliver,
    /// Record that it waits for a person.
    Hold,
    Record(Step),
    /// For a person.
    Wait(Verdict, String),
    Done,
}

/// What the clock and the settings say, which no step does.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub now: Timestamp,
    /// After this, an approval that has not come is a denial.
    pub patience: Option<SignedDuration>,
}

impl Round {
    pub fn findings(&self) -> Vec<Finding> {
        finding::merged(self.reviews.values().flat_map(|review| &review.findings))
    }

    pub fn is_clean(&self) -> bool {
        let findings = self.findings();
        finding::total(&findings) < MAX_TOTAL && !findings.iter().any(|it| it.severity.blocks())
    }

    pub fn fault(&self) -> Option<String> {
        let mut faults =
            self.reviews.values().filter_map(|it| Some((&it.role, it.fault.as_ref()?)));
        faults.next().map(|(role, fault)| format!("the {role} review failed: {fault}"))
    }
}

impl Replay for Gate {
    const KIND: Series = Series::Gates;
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

    /// Two clones can take one gate further at once, so a step that no longer fits is passed over.
    fn apply(&mut self, TimedStep { at, step }: Self::Entry) {
        let is_open = self.closed.is_none();
        match step {
            Step::Reviewed(review) if !is_open && self.repeats_a_command(&review) => {
                self.replace_review(review);
            }
            Step::Reviewed(review) => {
                if review.round == self.rounds.len() + 1 && self.needs_a_second_look() {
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
                (ended.repair_fault, ended.repair_fallbacks) = (fault, fallbacks);
                self.rounds.push(Round { content, ..Round::default() });
            }
            Step::Delivered { content, branch } => self.delivered = Some((content, branch)),
            Step::Held { fingerprints, sensitive } => {
                self.held = self.held.or(Some(at));
                self.fingerprints.extend(fingerprints);
                self.sensitive_fingerprints.extend(sensitive);
            }
            // A denial beats an approval that was given beside it.
            Step::Decided(decision) if decision.content == self.content() => {
                self.decision =
                    self.decision.take().filter(|known| !known.approved).or(Some(decision));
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
    /// Tells whether this is a command of the last round, run again in a work tree that has changed.
    fn repeats_a_command(&self, review: &Review) -> bool {
        let earlier = self.last().reviews.get(&review.role);
        review.round == self.rounds.len() && earlier.is_some_and(|it| it.tree != review.tree)
    }

    fn replace_review(&mut self, review: Review) {
        let (role, has_fault) = (review.role.clone(), review.fault.is_some());
        if let Some(round) = self.rounds.last_mut() {
            round.reviews.insert(role.clone(), review);
        }
        let mut binding = self.last().clone();
        binding.reviews.retain(|role, _| self.deciding_roles().contains(role));
        if has_fault || !binding.is_clean() {
            self.overturned = Some(format!("files have changed, and {role} no longer passes"));
        }
    }

    pub fn next(&self, moment: Moment) -> Next {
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
            is_sensitive && moment.patience.is_some_and(|it| moment.now.duration_since(held) >= it)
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
            // To a task, a degraded result is one that may go on to its branch.
            (None, _) if self.opening.for_review => Next::Wait(Verdict::Waiting, reason),
            (None, _) => Next::Wait(verdict, reason),
        }
    }

    /// Tells whether a person's review of the branch makes up for a model's that is missing. It does
    /// not for a command that reached no result, or for work that cannot be read.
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

    /// The verdict of the reviews, or else the work that it takes to reach one.
    fn judge(&self) -> ControlFlow<Next, (Verdict, String)> {
        let (round, count) = (self.last(), self.rounds.len());
        if self.opening.plan == Plan::Review && self.opening.roles.is_empty() {
            return Continue((
                Verdict::Degraded,
                "there is no reviewer: no model is set up, and no role for such work is a command"
                    .into(),
            ));
        }
        if let awaited @ [_, ..] = &self.awaited(self.deciding_roles())[..] {
            return Break(Next::Review(awaited.into()));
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

    /// Lists the roles that the verdict depends on. Of exempt work, these are only the commands.
    fn deciding_roles(&self) -> &[String] {
        match self.opening.plan {
            Plan::Review => &self.opening.roles,
            Plan::Skip { .. } => &self.opening.commands,
        }
    }

    /// Lists the commands that reached their result in another work tree than the one stamped `now`.
    pub fn commands_run_elsewhere(&self, now: impl FnOnce() -> String) -> Vec<String> {
        let reviews = self.last().reviews.values();
        let mut commands: Vec<_> =
            reviews.filter(|it| it.tree.is_some() && it.fault.is_none()).collect();
        let now = (!commands.is_empty()).then(now);
        commands.retain(|review| review.tree != now);
        commands.iter().map(|review| review.role.clone()).collect()
    }

    /// Content that has failed does not pass by being asked about again.
    fn failing_round(&self) -> Option<&Round> {
        self.rounds.iter().rfind(|round| round.content == self.content() && !round.is_clean())
    }

    fn needs_a_second_look(&self) -> bool {
        self.rounds.len() < MIN_ROUNDS
            && self.is_complete()
            && self.last().fault().is_none()
            && self.last().is_clean()
    }

    /// The round that the reviews of [`Next::Review`] belong to.
    pub fn round_under_review(&self) -> usize {
        self.rounds.len() + usize::from(self.is_complete())
    }

    /// Lists those of these roles that have not reviewed the last round.
    fn awaited(&self, roles: &[String]) -> Vec<String> {
        roles.iter().filter(|role| !self.last().reviews.contains_key(*role)).cloned().collect()
    }

    fn is_complete(&self) -> bool {
        self.awaited(&self.opening.roles).is_empty()
    }

    /// Whether every role has reviewed it.
    pub fn is_whole(&self, round: &Round) -> bool {
        let reviews = round.reviews.len();
        reviews > 0 && reviews == self.opening.roles.len() && round.fault().is_none()
    }

    /// Those that stand against the present content.
    pub fn findings(&self) -> Vec<Finding> {
        self.failing_round().unwrap_or(self.last()).findings()
    }

    /// The P0s and P1s of the rounds before this one, which a reviewer is to check first.
    pub fn blockers_before(&self, round: usize) -> Vec<Finding> {
        let earlier =
            self.rounds.iter().take(round.saturating_sub(1)).flat_map(|it| it.reviews.values());
        finding::merged(
            earlier.flat_map(|review| &review.findings).filter(|it| it.severity.blocks()),
        )
    }

    /// Whether a person has refused it, or has yet to allow an operation in it.
    pub fn is_withheld(&self) -> bool {
        self.decision
            .as_ref()
            .map_or(self.held.is_some() && !self.opening.sensitive.is_empty(), |it| !it.approved)
    }

    /// Tells whether a person has allowed the sensitive operations in it.
    pub fn is_approved(&self) -> bool {
        !self.opening.sensitive.is_empty() && self.decision.as_ref().is_some_and(|it| it.approved)
    }

    pub fn look_back(&self) -> Option<LookBack> {
        match self.opening.plan {
            Plan::Skip { look_back, .. } => look_back,
            Plan::Review => None,
        }
    }

    /// What a look back found, once it is complete.
    pub fn hindsight(&self) -> Option<Verdict> {
        let round = self.last();
        self.look_back().filter(|_| self.is_complete()).map(|_| match round.is_clean() {
            false => Verdict::Fail,
            true if round.fault().is_some() || round.reviews.is_empty() => Verdict::Degraded,
            true => Verdict::Pass,
        })
    }

    pub fn content(&self) -> &str {
        &self.last().content
    }

    pub fn is_repaired(&self) -> bool {
        self.content() != self.opening.content
    }

    /// Tells whether its verdict is on a solver's copy, and not on what was submitted.
    pub fn is_repaired_by_model(&self) -> bool {
        self.is_repaired() && self.opening.solver == Solver::Model
    }

    /// Tells whether this is the hash of what was submitted, or of its last repair.
    pub fn has_content(&self, content: &str) -> bool {
        self.opening.content == content || self.content() == content
    }

    /// Returns the review branch that has its repairs.
    pub fn branch(&self) -> Option<&str> {
        self.delivered.as_ref()?.1.as_deref()
    }

    fn last(&self) -> &Round {
        &self.rounds[self.rounds.len() - 1]
    }
}

#[cfg(test)]
mod tests;
