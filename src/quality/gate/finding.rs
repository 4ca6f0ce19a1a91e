//! What a reviewer finds, and what it weighs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::relevance::{gist, likeness};

/// A round passes below this total, and with no P0 or P1.
pub const MAX_TOTAL: u32 = 20;
/// How alike two descriptions of one place must be to be one finding.
const ALIKE: f64 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    P0,
    P1,
    P2,
    P3,
    P4,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub problem: String,
    /// From the deliverable, or from the output of a role's command.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub quote: String,
    /// What the task asks for and the deliverable lacks.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub missing: String,
    pub roles: Vec<String>,
}

impl Severity {
    pub fn weight(self) -> u32 {
        match self {
            Self::P0 => 100,
            Self::P1 => 50,
            Self::P2 => 20,
            Self::P3 => 10,
            Self::P4 => 5,
        }
    }

    pub fn blocks(self) -> bool {
        self <= Self::P1
    }
}

impl Finding {
    fn is_same(&self, other: &Self) -> bool {
        let overlap =
            |a: &str, b: &str| !a.is_empty() && !b.is_empty() && (a.contains(b) || b.contains(a));
        let (ours, theirs) = (gist(&self.problem), gist(&other.problem));
        let is_alike = self.problem == other.problem
            || likeness(ours.intersection(&theirs).count(), ours.len(), theirs.len()) >= ALIKE;
        overlap(&self.missing, &other.missing) || (overlap(&self.quote, &other.quote) && is_alike)
    }
}

/// The gravest first. Of duplicates the gravest stands, and names every role that found it.
pub fn merged<'f>(all: impl IntoIterator<Item = &'f Finding>) -> Vec<Finding> {
    let (mut all, mut merged) = (Vec::from_iter(all), Vec::<Finding>::new());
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

pub fn total(findings: &[Finding]) -> u32 {
    findings.iter().map(|finding| finding.severity.weight()).sum()
}

/// As a Markdown list.
pub fn list(findings: &[Finding]) -> String {
    findings.iter().map(|it| format!("- {it}\n")).collect()
}

/// One line, for a person, a solver or the next reviewer.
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
