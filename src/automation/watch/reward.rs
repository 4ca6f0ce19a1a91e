//! What each rule has earned, from feedback and from the fate of its branches and tasks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::finding::{Finding, Findings};
use super::step::{Outcome, Verdict};
use crate::base::stats;
use crate::base::text;

/// Votes fade, so a rule that fell out of favour is tried again.
const HALF_LIFE_DAYS: f64 = 30.0;
/// Every rule starts as if it had these votes for it and against it.
const PRIOR: (f64, f64) = (2.0, 1.0);

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Standing {
    /// From 0 to 1: how likely a finding of this rule is to be wanted.
    pub reward: f64,
    /// Findings marked useful, and merged branches.
    pub welcome: usize,
    /// Findings marked as noise, dropped branches and cancelled tasks.
    pub unwelcome: usize,
}

pub struct Rewards(BTreeMap<String, Standing>);

impl Rewards {
    pub fn learn(findings: &Findings, now: Timestamp) -> Self {
        let mut by_rule = BTreeMap::<_, Vec<_>>::new();
        for finding in findings.values() {
            by_rule.entry(finding.sighting.rule.clone()).or_default().extend(votes(finding));
        }
        Self(by_rule.into_iter().map(|(rule, votes)| (rule, Standing::of(&votes, now))).collect())
    }

    pub fn of(&self, rule: &str) -> Standing {
        self.0.get(rule).copied().unwrap_or_else(|| Standing::of(&[], Timestamp::UNIX_EPOCH))
    }

    pub fn by_rule(&self) -> impl Iterator<Item = (&str, Standing)> {
        self.0.iter().map(|(rule, standing)| (rule.as_str(), *standing))
    }

    /// Open before closed, then the graver. Among those, rules take turns, the more wanted first, so
    /// that a hundred findings of one do not crowd out the others.
    pub fn rank<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> Vec<&'f Finding> {
        let mut ranked = Vec::from_iter(findings);
        ranked.sort_by_key(|it| it.opened);
        let mut counts = BTreeMap::<_, usize>::new();
        let mut turns = BTreeMap::new();
        for Finding { id, state, sighting, .. } in &ranked {
            let count = counts.entry((state, sighting.severity, &sighting.rule)).or_default();
            *count += 1;
            turns.insert(id, *count);
        }
        ranked.sort_by_cached_key(|it| {
            let reward = (self.of(&it.sighting.rule).reward * 1000.0) as u32;
            (it.state, Reverse(it.sighting.severity), turns[&it.id], Reverse(reward))
        });
        ranked
    }
}

/// When each was cast, and whether it is in favour.
fn votes(finding: &Finding) -> impl Iterator<Item = (Timestamp, bool)> {
    let said = finding.feedback.iter().map(|it| (it.at, it.feedback.verdict == Verdict::Useful));
    let shown = finding.actions.iter().filter_map(|action| match action.outcome? {
        Outcome::Merged => Some((action.settled?, true)),
        Outcome::Dropped => Some((action.settled?, false)),
        Outcome::Answered | Outcome::Failed | Outcome::Moot => None,
    });
    said.chain(shown)
}

impl Standing {
    fn of(votes: &[(Timestamp, bool)], now: Timestamp) -> Self {
        let side = |in_favour| votes.iter().filter(move |vote| vote.1 == in_favour);
        let weight = |(at, _): &(Timestamp, bool)| {
            let days = now.duration_since(*at).as_secs_f64().max(0.0) / 86_400.0;
            0.5_f64.powf(days / HALF_LIFE_DAYS)
        };
        let pro = PRIOR.0 + side(true).map(weight).sum::<f64>();
        let contra = PRIOR.1 + side(false).map(weight).sum::<f64>();
        let reward = stats::rounded(pro / (pro + contra));
        Self { reward, welcome: side(true).count(), unwelcome: side(false).count() }
    }
}

impl std::fmt::Display for Standing {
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
