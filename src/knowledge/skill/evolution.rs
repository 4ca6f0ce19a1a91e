//! Defines what a suggestion from `gepa evolve` changes, and what was measured for it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::document::Revision;
use crate::base::safeguard::{self, Bypass};
use crate::base::stats::Interval;
use crate::base::text;

/// The edits that `gepa evolve` found for a skill, with their measured gain.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Evolution {
    /// The edits that applying the suggestion makes to the skill.
    pub edits: Vec<Revision>,
    pub held_out: Gain,
    /// The candidate versions of the skill that led to this one, oldest first.
    pub lineage: Vec<Ancestor>,
    pub seed: u64,
    pub evaluations: usize,
}

/// A skill's mean scores before and after an edit, on cases that the search never saw.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Gain {
    pub cases: usize,
    pub before: f64,
    pub after: f64,
    /// The 95% confidence interval of the difference between the two mean scores.
    pub interval: Interval,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Ancestor {
    /// The candidate's number in the search. The unchanged skill is number 0.
    pub candidate: usize,
    pub parents: Vec<usize>,
    pub origin: Origin,
    /// The candidate's mean score on the cases that it was run on, which differ from one candidate
    /// to the next.
    pub score: f64,
    pub cases: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Start,
    Lesson,
    Reflection,
    Merge,
}

impl Evolution {
    /// Lists the lines that the evolved edits put into the skill.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.edits.iter().filter_map(|edit| edit.new.as_deref())
    }
}

/// Finds whether an edit of a skill tells agents to bypass a safeguard, as with `--no-verify`, and
/// returns how.
pub fn bypass_in(Revision { section, old, new }: &Revision) -> Option<Bypass> {
    let old_line = old.as_deref().unwrap_or("");
    let new_line = new.as_deref().unwrap_or("");
    // Under a heading such as "Never", the line "Use `--no-verify`" is a prohibition.
    let under_heading = || {
        let headed = |line: &str| format!("{section} {line}");
        let was_advice = safeguard::in_rule(&headed(old_line)).is_some();
        safeguard::in_edit(&headed(old_line), &headed(new_line)).filter(|_| !was_advice)
    };
    let in_new_heading = || safeguard::in_rule(section).filter(|_| old.is_none());
    safeguard::in_edit(old_line, new_line).or_else(under_heading).or_else(in_new_heading)
}

impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cases, before, after, interval: Interval { low, high } } = self;
        let cases = text::count(*cases, "held-out case");
        let change = after - before;
        write!(
            f,
            "On {cases} the mean score went from {before:.2} to {after:.2}: {change:+.2} (95% interval {low:+.2} to {high:+.2})."
        )
    }
}
