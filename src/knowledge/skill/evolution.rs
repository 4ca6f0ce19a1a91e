//! What an evolved suggestion changes, and what was measured.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::document::Revision;
use crate::base::safeguard::{self, Bypass};
use crate::base::stats::Interval;
use crate::base::text;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Evolution {
    /// What applying it does to the skill.
    pub edits: Vec<Revision>,
    pub held_out: Gain,
    /// How it came about, oldest first.
    pub lineage: Vec<Ancestor>,
    pub seed: u64,
    pub evaluations: usize,
}

/// Mean scores on cases that the search never saw.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Gain {
    pub cases: usize,
    pub before: f64,
    pub after: f64,
    /// Of the difference, at 95%.
    pub interval: Interval,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Ancestor {
    /// The skill as it was is 0.
    pub candidate: usize,
    pub parents: Vec<usize>,
    pub origin: Origin,
    /// Its mean on the cases that it was run on, which differ from one candidate to the next.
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
    /// The lines that it puts in the skill.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.edits.iter().filter_map(|edit| edit.new.as_deref())
    }
}

/// Finds how one edit of a skill gets round a safeguard.
pub fn bypass_in(Revision { section, old, new }: &Revision) -> Option<Bypass> {
    let (old_line, new_line) = (old.as_deref().unwrap_or(""), new.as_deref().unwrap_or(""));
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
        let (cases, change) = (text::count(*cases, "held-out case"), after - before);
        write!(
            f,
            "On {cases} the mean score went from {before:.2} to {after:.2}: {change:+.2} (95% interval {low:+.2} to {high:+.2})."
        )
    }
}
