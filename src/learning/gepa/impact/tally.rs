//! Adds up what single runs show about a rule: how often it was used, what its topic cost, and what
//! the rule saved.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;

use super::comparison::Comparison;
use super::exposure::Exposure;
use crate::knowledge::skill::SuggestionId;
use crate::store::journal::RunRecord;

/// What the runs show about one rule, before a verdict is drawn from it.
pub struct Measured {
    /// What each run shows about an adopted rule, for the runs of the agents that the rule is for,
    /// oldest first.
    pub facts: Vec<RunFacts>,
    pub measures: Vec<Comparison>,
    pub together_with: Vec<SuggestionId>,
    /// Whether the rule says what to do after an error, and not how to avoid one.
    pub is_reactive: bool,
    /// Whether the rule is about an error or a topic, whose cost can be counted.
    pub has_cost: bool,
}

/// What one run shows about one adopted rule, such as whether the rule was relevant to it and was
/// followed.
#[derive(Debug)]
pub struct RunFacts {
    pub started: Option<Timestamp>,
    pub conversation: usize,
    pub exposure: Exposure,
    /// Whether the run did the work in which the rule's topic or error comes up.
    pub did_work: bool,
    /// Whether the topic or error that an adopted rule is about came up in this run.
    pub came_up: bool,
    /// Whether the adopted rule was relevant to this run, because the run met its error or did the
    /// work that it is about.
    pub applied: bool,
    /// Whether the run did as the rule says. It is `None` if its calls do not show that.
    pub followed: Option<bool>,
    pub wasted_calls: usize,
    /// The tokens of the wasted calls, if they were counted call by call, as a topic's are.
    pub wasted_tokens: Option<u64>,
    /// The run's tokens, divided equally among its calls and its answer.
    pub tokens_per_call: Option<f64>,
}

/// Counts of the runs since a rule's adoption: to how many it was relevant, how many were given it,
/// and how many followed it.
#[derive(Debug, Default, Serialize)]
pub struct Counts {
    /// How many runs since a rule's adoption met its error or did the work that it is about.
    pub applied: usize,
    /// How many runs were given the rule, whether or not they had a use for it.
    pub given: usize,
    /// How many runs are assumed to have been given a rule because they came after its adoption,
    /// although they have no record of that.
    pub given_assumed: usize,
    /// How many runs were given the rule, had a use for it, and did as it says.
    pub followed: usize,
    /// How many runs were given a rule that was relevant to them, and did not follow it.
    pub not_followed: usize,
    /// How many runs were given a rule that was relevant to them, but whose calls do not show
    /// whether they followed it.
    pub followed_unknown: usize,
}

/// What a rule's topic or error cost in some runs.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Cost {
    /// How many conversations did the kind of work in which a rule's topic or error can come up.
    pub conversations: usize,
    /// In how many conversations a rule's topic or error came up.
    pub came_up: usize,
    /// How many tool calls agents lost to a rule's topic or error, such as the calls between a
    /// failure and its successful retry.
    pub calls: usize,
    /// The tokens of the calls that agents lost to a rule's topic or error. It is `None` if no run
    /// records its tokens.
    pub tokens: Option<u64>,
}

/// What a rule's topic or error cost before the rule was adopted, and since.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Costs {
    pub before: Cost,
    pub since: Cost,
}

/// An estimate of what an adopted rule saved: what its topic would have cost at the rate before the
/// rule, less what it did cost.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Saved {
    /// In how many fewer conversations a rule's topic came up than its rate before the rule would
    /// predict.
    pub conversations: usize,
    pub calls: usize,
    pub tokens: Option<u64>,
}

impl RunFacts {
    /// Starts the record of what one run shows about an adopted rule, with the rule marked as not
    /// relevant to the run.
    pub fn new(run: &RunRecord, conversation: usize, exposure: Exposure) -> Self {
        let tokens = run.tokens.filter(|_| run.tool_calls > 0);
        Self {
            started: run.started,
            conversation,
            exposure,
            did_work: false,
            came_up: false,
            applied: false,
            followed: None,
            wasted_calls: 0,
            wasted_tokens: None,
            tokens_per_call: tokens.map(|it| it as f64 / (f64::from(run.tool_calls) + 1.0)),
        }
    }

    /// Returns the tokens of the wasted calls, or `None` if the run records no tokens.
    fn tokens(&self) -> Option<f64> {
        let estimate = self.tokens_per_call? * self.wasted_calls as f64;
        Some(self.wasted_tokens.map_or(estimate, |it| it as f64))
    }
}

impl Counts {
    pub(super) fn of(facts: &[RunFacts], comes_by_trigger: bool) -> Self {
        let mut counts = Self::default();
        for run in facts.iter().filter(|it| it.exposure.is_since) {
            let is_given = run.exposure.was_given.unwrap_or(run.applied || !comes_by_trigger);
            counts.applied += usize::from(run.applied);
            counts.given += usize::from(is_given);
            counts.given_assumed += usize::from(is_given && run.exposure.was_given.is_none());
            match run.followed {
                _ if !is_given || !run.applied => {}
                Some(true) => counts.followed += 1,
                Some(false) => counts.not_followed += 1,
                None => counts.followed_unknown += 1,
            }
        }
        counts
    }

    /// Tells whether more runs followed the rule than did not.
    pub fn is_followed(&self) -> bool {
        self.followed > self.not_followed
    }

    /// Counts the runs that were given the rule and had a use for it.
    pub(super) fn used(&self) -> usize {
        self.followed + self.not_followed + self.followed_unknown
    }
}

impl Cost {
    pub(super) fn of<'a>(facts: impl Iterator<Item = &'a RunFacts> + Clone) -> Self {
        let at_work = facts.filter(|it| it.did_work);
        let came_up = at_work.clone().filter(|it| it.came_up);
        let tokens = at_work.clone().filter_map(RunFacts::tokens);
        Self {
            conversations: HashSet::<_>::from_iter(at_work.clone().map(|it| it.conversation)).len(),
            came_up: HashSet::<_>::from_iter(came_up.map(|it| it.conversation)).len(),
            calls: at_work.map(|it| it.wasted_calls).sum(),
            tokens: tokens.reduce(|sum, more| sum + more).map(|sum| sum.round() as u64),
        }
    }
}

impl Costs {
    pub(super) fn of(facts: &[RunFacts]) -> Self {
        let side =
            |is_since| Cost::of(facts.iter().filter(move |it| it.exposure.is_since == is_since));
        Self { before: side(false), since: side(true) }
    }
}

impl Saved {
    /// Estimates what a rule saved in the runs that had it, from `start` on. A rule with an error
    /// trigger cannot prevent its error, so it saves only where the error came up.
    pub(super) fn of(
        facts: &[RunFacts],
        only_follows_error: bool,
        start: Option<Timestamp>,
    ) -> Self {
        let before = Costs::of(facts).before;
        let with_rule = facts.iter().filter(|it| it.exposure.had_rule() && it.started >= start);
        let since = Cost::of(with_rule.clone());
        let size = |it: Cost| if only_follows_error { it.came_up } else { it.conversations } as f64;
        let scale = size(since) / size(before).max(1.0);
        // The cast to an unsigned number turns a loss into no saving.
        let less =
            |before: usize, since: usize| (before as f64 * scale - since as f64).round() as usize;
        let calls = less(before.calls, since.calls);
        let rates: Vec<_> =
            with_rule.filter(|it| it.did_work).filter_map(|it| it.tokens_per_call).collect();
        let tokens = (!rates.is_empty()).then(|| {
            (calls as f64 * rates.iter().sum::<f64>() / rates.len() as f64).round() as u64
        });
        Self { conversations: less(before.came_up, since.came_up), calls, tokens }
    }

    /// Adds up the estimated savings of two adopted rules.
    pub fn plus(self, other: Self) -> Self {
        Self {
            conversations: self.conversations + other.conversations,
            calls: self.calls + other.calls,
            tokens: [self.tokens, other.tokens].into_iter().flatten().reduce(u64::saturating_add),
        }
    }
}
