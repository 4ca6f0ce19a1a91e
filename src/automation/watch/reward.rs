//! Scores each watcher rule by people's feedback, and by what became of its branches and tasks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::finding::{Finding, Findings};
use super::step::{Outcome, Verdict};
use crate::base::stats;
use crate::base::text;

/// How many days it takes for a vote on a scanner rule, such as a person's feedback or a merged
/// branch, to lose half its weight. Votes fade so that a rule whose findings were unwelcome is
/// tried again.
const HALF_LIFE_DAYS: f64 = 30.0;
/// How many votes in its favour every watcher rule is taken to start with.
const PRIOR_FOR: f64 = 2.0;
/// How many votes against it every watcher rule is taken to start with.
const PRIOR_AGAINST: f64 = 1.0;

/// How welcome the findings of one watcher rule have been.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct RuleScore {
    /// How likely a finding of the rule is to be wanted, from 0 to 1.
    pub reward: f64,
    /// How many of the rule's findings were marked useful, plus how many of its branches were
    /// merged.
    pub welcome: usize,
    /// How many of the rule's findings were marked as noise, plus how many of its branches were
    /// dropped and its tasks cancelled.
    pub unwelcome: usize,
}

/// The score of every watcher rule that has a finding, by the rule's name.
pub struct Rewards(BTreeMap<String, RuleScore>);

impl Rewards {
    pub fn learn(findings: &Findings, now: Timestamp) -> Self {
        let mut by_rule = BTreeMap::<_, Vec<_>>::new();
        for finding in findings.values() {
            by_rule.entry(finding.details.rule.clone()).or_default().extend(votes(finding));
        }
        Self(by_rule.into_iter().map(|(rule, votes)| (rule, RuleScore::of(&votes, now))).collect())
    }

    pub fn of(&self, rule: &str) -> RuleScore {
        self.0.get(rule).copied().unwrap_or_else(|| RuleScore::of(&[], Timestamp::UNIX_EPOCH))
    }

    pub fn by_rule(&self) -> impl Iterator<Item = (&str, RuleScore)> {
        self.0.iter().map(|(rule, score)| (rule.as_str(), *score))
    }

    /// Sorts the watcher's findings with open ones first, and then by severity. Findings that tie
    /// alternate between their scanner rules, the best scored rule first, so that a hundred
    /// findings of one rule do not crowd out the others.
    pub fn rank<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> Vec<&'f Finding> {
        let mut ranked = Vec::from_iter(findings);
        ranked.sort_by_key(|it| it.opened);
        let mut counts = BTreeMap::<_, usize>::new();
        let mut turns = BTreeMap::new();
        for finding in &ranked {
            let group = (&finding.state, finding.details.severity, &finding.details.rule);
            let count = counts.entry(group).or_default();
            *count += 1;
            turns.insert(&finding.id, *count);
        }
        ranked.sort_by_cached_key(|it| {
            let reward = (self.of(&it.details.rule).reward * 1000.0) as u32;
            (it.state, Reverse(it.details.severity), turns[&it.id], Reverse(reward))
        });
        ranked
    }
}

/// Lists the votes for and against the scanner rule that produced a finding, each as a time and
/// whether it is in favour. A person's feedback is a vote, and so is a branch or task that was
/// merged or turned down.
fn votes(finding: &Finding) -> impl Iterator<Item = (Timestamp, bool)> {
    let from_feedback =
        finding.feedback.iter().map(|it| (it.at, it.feedback.verdict == Verdict::Useful));
    let from_outcomes = finding.actions.iter().filter_map(|action| match action.outcome? {
        Outcome::Merged => Some((action.settled?, true)),
        Outcome::Dropped => Some((action.settled?, false)),
        Outcome::Answered | Outcome::Failed | Outcome::Moot => None,
    });
    from_feedback.chain(from_outcomes)
}

impl RuleScore {
    fn of(votes: &[(Timestamp, bool)], now: Timestamp) -> Self {
        let side = |in_favour| votes.iter().filter(move |(_, vote)| *vote == in_favour);
        let weight = |(at, _): &(Timestamp, bool)| {
            let days = now.duration_since(*at).as_secs_f64().max(0.0) / 86_400.0;
            0.5_f64.powf(days / HALF_LIFE_DAYS)
        };
        let weight_for = PRIOR_FOR + side(true).map(weight).sum::<f64>();
        let weight_against = PRIOR_AGAINST + side(false).map(weight).sum::<f64>();
        let reward = stats::rounded(weight_for / (weight_for + weight_against));
        Self { reward, welcome: side(true).count(), unwelcome: side(false).count() }
    }
}

impl std::fmt::Display for RuleScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.welcome + self.unwelcome {
            0 => write!(f, "nobody has judged this rule yet"),
            votes => write!(
                f,
                "this rule's reward is {:.2}, with {} of {} in its favour",
                self.reward,
                self.welcome,
                text::count(votes, "vote")
            ),
        }
    }
}
