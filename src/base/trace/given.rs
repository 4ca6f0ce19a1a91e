//! Records which rules and notes an agent was given at the start of a run, so that later runs can
//! show whether a rule helped.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::text;

/// The most skill rules that a run's record lists as given to its agent. Together with the limits
/// on notes, ids and hashes, this keeps the record's front matter within the size that penta reads
/// back.
const MAX_RULES: usize = 50;
const MAX_NOTES: usize = 30;
const MAX_ID: usize = 48;
const MAX_VERSION: usize = 8;

/// The rules and notes that an agent was given for a run. Each map goes from an id to a hash of the
/// wording at that time.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    pub rules: BTreeMap<String, String>,
    pub notes: BTreeMap<String, String>,
    /// How many more rules and notes were given than the run's record can list.
    #[serde(skip_serializing_if = "is_zero")]
    pub cut: usize,
}

impl Given {
    /// Returns a copy that is small enough for a run's record, and counts what was left out.
    pub fn bounded(&self) -> Self {
        let bound = |all: &BTreeMap<String, String>, most| {
            let short = |text: &str, max| text::head(&text::line(text, usize::MAX), max).to_owned();
            all.iter()
                .take(most)
                .map(|(id, it)| (short(id, MAX_ID), short(it, MAX_VERSION)))
                .collect()
        };
        let over = |all: &BTreeMap<_, _>, most| all.len().saturating_sub(most);
        Self {
            rules: bound(&self.rules, MAX_RULES),
            notes: bound(&self.notes, MAX_NOTES),
            cut: self
                .cut
                .saturating_add(over(&self.rules, MAX_RULES) + over(&self.notes, MAX_NOTES)),
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
