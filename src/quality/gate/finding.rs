//! Defines what a gate's reviewer finds in a deliverable, and how findings add up to a verdict.
//!
//! These findings are stored in the journal and weighed from P0 to P4. They point at a quotation
//! and not at a file, so they are not [`crate::base::Diagnostic`]s.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::relevance::{content_terms, dice_coefficient};

/// The total weight of findings at which a round of review fails. A P0 or P1 finding always fails
/// the round.
pub const MAX_TOTAL: u32 = 20;
/// How alike two descriptions of the same quotation must be, from 0 to 1, to count as one finding.
const MIN_LIKENESS: f64 = 0.4;

/// How serious a reviewer's finding is. P0 is the most severe, and sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    P0,
    P1,
    P2,
    P3,
    P4,
}

/// One problem that a reviewer found in a deliverable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub problem: String,
    /// The words that the finding is about, from the deliverable or from the output of a role's
    /// command.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub quote: String,
    /// A requirement of the task that the deliverable does not meet.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub missing: String,
    /// The names of the reviewer roles that reported the finding.
    pub roles: Vec<String>,
}

impl Severity {
    /// Returns how much a finding of this severity adds to the round's total.
    pub fn weight(self) -> u32 {
        match self {
            Self::P0 => 100,
            Self::P1 => 50,
            Self::P2 => 20,
            Self::P3 => 10,
            Self::P4 => 5,
        }
    }

    /// Tells whether a single finding of this severity fails the round.
    pub fn blocks(self) -> bool {
        self <= Self::P1
    }
}

impl Finding {
    fn is_same(&self, other: &Self) -> bool {
        let overlap =
            |a: &str, b: &str| !a.is_empty() && !b.is_empty() && (a.contains(b) || b.contains(a));
        let (ours, theirs) = (content_terms(&self.problem), content_terms(&other.problem));
        let is_alike = self.problem == other.problem
            || dice_coefficient(ours.intersection(&theirs).count(), ours.len(), theirs.len())
                >= MIN_LIKENESS;
        overlap(&self.missing, &other.missing) || (overlap(&self.quote, &other.quote) && is_alike)
    }
}

/// Merges duplicate findings, and sorts the most severe first. Of duplicates the most severe is
/// kept, and it names every role that found the problem.
pub fn merged<'f>(all: impl IntoIterator<Item = &'f Finding>) -> Vec<Finding> {
    let mut all = Vec::from_iter(all);
    let mut merged = Vec::<Finding>::new();
    all.sort_by_key(|finding| finding.severity);
    for finding in all {
        match merged.iter_mut().find(|known| known.is_same(finding)) {
            Some(known) => known.roles.extend(Vec::from_iter(
                finding.roles.iter().filter(|it| !known.roles.contains(it)).cloned(),
            )),
            None => merged.push(finding.clone()),
        }
    }
    merged
}

/// Adds up the weights of some findings.
pub fn total(findings: &[Finding]) -> u32 {
    findings.iter().map(|finding| finding.severity.weight()).sum()
}

/// Formats findings as a Markdown list.
pub fn list(findings: &[Finding]) -> String {
    findings.iter().map(|it| format!("- {it}\n")).collect()
}

/// Formats a finding as one line, for a person, for the agent that fixes it, or for the next
/// reviewer.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ({}): {}", self.severity, self.roles.join(", "), self.problem)?;
        for (label, words) in [("At", &self.quote), ("Missing", &self.missing)] {
            if !words.is_empty() {
                write!(f, " {label}: {}", crate::base::text::code(words, usize::MAX))?;
            }
        }
        Ok(())
    }
}
