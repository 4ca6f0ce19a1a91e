//! Draws one verdict on a rule from what the runs show, and gives the reason for it.

use serde::Serialize;

use super::comparison::{Measure, clear_change};
use super::exposure::Adopted;
use super::tally::{Cost, Costs, Counts, Measured, RunFacts};
use crate::base::text::{count, number};

/// The fewest runs or conversations with a rule from which anything is concluded.
const MIN_CASES: usize = 5;
/// How many occurrences of a topic a rule must appear to have prevented, judged by the topic's
/// earlier rate, to count as having helped. Luck alone explains that about one time in twenty. It
/// is also how often the topic must recur for the rule to count as ignored.
const MIN_EXPECTED: f64 = 3.0;
/// After this many runs have met a rule's error and been given the rule, with no measurable
/// difference, the rule is judged to have no effect.
const ENOUGH_ERRORS: usize = 20;
/// After this many runs or conversations since a rule's adoption, penta gives a verdict on the rule
/// and no longer says that it is too early to tell.
const ENOUGH_RUNS: usize = 100;
/// In how many runs a rule has to be missing when it is needed, for its delivery to count as broken.
const MIN_MISSED: usize = 10;

/// What the runs so far show about an adopted rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Helped,
    Harmed,
    /// Agents are given the rule, and mostly do not do as it says.
    Ignored,
    /// Many runs had a use for the rule, and did no better with it.
    NoEffect,
    /// Many runs in a row had no use for the rule.
    NotNeeded,
    /// Hooks recorded that most of the runs which needed the rule were not given it.
    NotGiven,
    TooEarly,
}

impl Verdict {
    /// Returns the words by which text output names the verdict.
    pub fn label(self) -> &'static str {
        match self {
            Self::Helped => "helped",
            Self::Harmed => "harmed",
            Self::Ignored => "ignored",
            Self::NoEffect => "no effect",
            Self::NotNeeded => "not needed",
            Self::NotGiven => "not given",
            Self::TooEarly => "too early to tell",
        }
    }

    /// Tells whether this verdict on an adopted rule means that its problem is unsolved: the rule
    /// did harm, had no effect, was ignored or was not delivered.
    pub fn leaves_topic_open(self) -> bool {
        matches!(self, Self::Harmed | Self::Ignored | Self::NoEffect | Self::NotGiven)
    }
}

/// A verdict on an adopted rule's effect, with the reason for it in words.
type Finding = (Verdict, String);

/// The measurements from which the verdict on an adopted rule's effect is drawn.
pub struct Grounds<'a> {
    pub adopted: &'a Adopted<'a>,
    pub measured: &'a Measured,
    pub counts: &'a Counts,
}

impl Grounds<'_> {
    /// Gives the rule's verdict. Harm comes first, so that a rule which nothing needs any more is
    /// still listed as harmful.
    pub fn verdict(&self) -> Finding {
        let is_preventive = self.adopted.suggestion.topic.is_some() && !self.measured.is_reactive;
        let found = if is_preventive { self.by_recurrence() } else { self.by_what_followed() };
        match found {
            Some(harm @ (Verdict::Harmed, _)) => harm,
            found => (self.not_needed().or(found).or_else(|| self.not_given()))
                .unwrap_or_else(|| self.too_early()),
        }
    }

    /// Lists the newest runs since a rule's adoption, back to the last one that needed the rule. A
    /// rule that is only delivered after its error is needed when that error occurs, and any other
    /// rule whenever a run does the work that it is about.
    pub fn idle_runs(&self) -> impl Iterator<Item = &RunFacts> {
        let only_follows_error = self.adopted.only_follows_error();
        let since = self.measured.facts.iter().rev().filter(|it| it.exposure.is_since);
        since.take_while(move |it| !if only_follows_error { it.applied } else { it.did_work })
    }

    fn not_needed(&self) -> Option<Finding> {
        let idle = self.idle_runs().count();
        let reason = || format!("none of the last {} had a use for it", count(idle, "run"));
        (idle >= ENOUGH_RUNS).then(|| (Verdict::NotNeeded, reason()))
    }

    fn not_given(&self) -> Option<Finding> {
        let (applied, used) = (self.counts.applied, self.counts.used());
        let missed = applied - used;
        let reason = || {
            format!(
                "{} of the {} that had a use for it got it",
                number(used),
                count(applied, "run")
            )
        };
        (missed >= MIN_MISSED && missed > used).then(|| (Verdict::NotGiven, reason()))
    }

    fn too_early(&self) -> Finding {
        let reason = match self.counts.used() {
            0 => "no run has both got it and had a use for it yet".into(),
            used => format!("no difference beyond luck yet, in {} with it", count(used, "run")),
        };
        (Verdict::TooEarly, reason)
    }

    /// Judges a rule that should keep its topic from coming up, by how often the topic still does.
    fn by_recurrence(&self) -> Option<Finding> {
        let facts = &self.measured.facts;
        let since = Cost::of(facts.iter().filter(|it| it.exposure.had_rule()));
        let before = Costs::of(facts).before;
        // The runs that showed the topic may be on another machine, or no longer archived.
        let (came_up_before, conversations_before) = match &self.adopted.suggestion.topic {
            Some(record) if before.came_up == 0 => (record.sessions, record.out_of),
            _ => (before.came_up, before.conversations),
        };
        let former_rate = came_up_before as f64 / conversations_before.max(1) as f64;
        let (expected, came_up) = (former_rate * since.conversations as f64, since.came_up as f64);
        let is_enough = since.conversations >= ENOUGH_RUNS;
        let is_halved = 2.0 * came_up <= expected;
        let verdict = match is_halved {
            _ if since.conversations < MIN_CASES => return None,
            true if is_enough || expected - came_up >= MIN_EXPECTED => Verdict::Helped,
            false if came_up >= MIN_EXPECTED => Verdict::Ignored,
            false if is_enough => Verdict::NoEffect,
            _ => return None,
        };
        let reason = format!(
            "its topic came up in {} of {} with it, and in {} of {} before",
            number(since.came_up),
            count(since.conversations, "conversation"),
            number(came_up_before),
            number(conversations_before),
        );
        Some((verdict, reason))
    }

    /// Judges a rule by whether runs did as it says, and by how they did beside runs without it.
    fn by_what_followed(&self) -> Option<Finding> {
        let Counts { followed, not_followed, .. } = *self.counts;
        let measures = &self.measured.measures;
        let is_rarer =
            Measure::Recurrence.among(measures).is_some_and(|it| it.better == Some(true));
        let is_for_topic = self.adopted.suggestion.topic.is_some();
        if is_for_topic
            && !self.adopted.only_follows_error()
            && let Some(help @ (Verdict::Helped, _)) = self.by_recurrence()
        {
            return Some(help);
        }
        let judged = followed + not_followed;
        let ignored_if = |is_seldom: bool| {
            let runs = count(judged, "run");
            let reason = format!("it was followed in {} of {runs} that got it", number(followed));
            (is_seldom && judged >= MIN_CASES && !is_rarer).then_some((Verdict::Ignored, reason))
        };
        let changed = clear_change(measures).map(|(is_better, changes)| {
            (if is_better { Verdict::Helped } else { Verdict::Harmed }, changes)
        });
        // A change is not the doing of a rule that hardly any run followed.
        ignored_if(3 * followed < judged)
            .or(changed)
            .or_else(|| self.halved_calls())
            .or_else(|| ignored_if(2 * followed < judged))
            .or_else(|| self.no_effect())
    }

    /// Judges that a rule helped if recovering from its error now takes at most half as many calls.
    /// This applies only if too few runs before the rule met the error for a statistical estimate,
    /// which later runs cannot change.
    fn halved_calls(&self) -> Option<Finding> {
        let calls = Measure::CallsToRecover.among(&self.measured.measures)?;
        let (with, without) = (calls.with.mean?, calls.without.mean?);
        let is_clear = calls.with.runs >= MIN_CASES && 2.0 * with <= without;
        let is_only_evidence = calls.effect.is_none() && self.counts.followed >= MIN_CASES;
        let reason = format!("recovering takes {with:.1} calls, and took {without:.1} before");
        (is_clear && is_only_evidence).then_some((Verdict::Helped, reason))
    }

    fn no_effect(&self) -> Option<Finding> {
        let facts = self.measured.facts.iter();
        let at_work = facts.filter(|it| it.did_work && it.exposure.had_rule()).count();
        let used = self.counts.used();
        let is_enough = (self.measured.is_reactive && used >= ENOUGH_ERRORS)
            || (!self.adopted.only_follows_error() && at_work >= ENOUGH_RUNS);
        let use_of_it = match self.counts.followed {
            0 => format!("{} had a use for it", count(used, "run")),
            followed => {
                format!("it was followed in {} of {}", number(followed), count(used, "run"))
            }
        };
        let outcome = match self.measured.measures.iter().any(|it| it.effect.is_some()) {
            true => "with no difference beyond luck",
            false => "but too few runs without it can be compared",
        };
        is_enough.then(|| (Verdict::NoEffect, format!("{use_of_it}, {outcome}")))
    }
}
