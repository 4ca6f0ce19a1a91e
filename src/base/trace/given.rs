//! What a run was told when it started, by which later runs show whether a rule helped.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::text;

/// With the longest ids, these keep a record's front matter within its share of 64 KiB.
const MOST_RULES: usize = 50;
const MOST_NOTES: usize = 30;
const MAX_ID: usize = 48;
const MAX_VERSION: usize = 8;

/// Ids, each with a hash of the wording that it had.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    pub rules: BTreeMap<String, String>,
    pub notes: BTreeMap<String, String>,
    /// How many more there were than a record has room for.
    #[serde(skip_serializing_if = "is_zero")]
    pub cut: usize,
}

impl Given {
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
            rules: bound(&self.rules, MOST_RULES),
            notes: bound(&self.notes, MOST_NOTES),
            cut: self
                .cut
                .saturating_add(over(&self.rules, MOST_RULES) + over(&self.notes, MOST_NOTES)),
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
