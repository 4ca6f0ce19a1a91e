//! Records which rules and notes an agent was given in a run, so that later runs can show whether a
//! rule helped.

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
    /// For each rule that was delivered because its trigger matched a tool call, the position of
    /// the first such call among the run's calls, from 0. A rule is left out if that call is not
    /// known.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub calls: BTreeMap<String, usize>,
    /// How many more rules and notes were given than the run's record can list.
    #[serde(skip_serializing_if = "is_zero")]
    pub cut: usize,
}

impl Given {
    /// Adds the rules and notes that the same run was given later. For one that was given twice,
    /// the wording and the tool call of the first delivery are kept.
    pub fn add(&mut self, later: Self) {
        fn fill<T>(known: &mut BTreeMap<String, T>, later: BTreeMap<String, T>) {
            for (id, value) in later {
                known.entry(id).or_insert(value);
            }
        }
        fill(&mut self.rules, later.rules);
        fill(&mut self.notes, later.notes);
        fill(&mut self.calls, later.calls);
        self.cut = self.cut.max(later.cut);
    }

    /// Merges two lists of the rules and notes that one run was given. Both must fit a run's
    /// record, as [`Self::bounded`] ensures, and the result does too.
    pub fn joined(mut self, later: Self) -> Self {
        self.add(later);
        // Both records may have counted the same rules as left out.
        let cut = std::mem::take(&mut self.cut);
        let all = self.bounded();
        Self { cut: all.cut.max(cut), ..all }
    }

    /// Returns a copy of the list of rules and notes given to a run that is small enough for the
    /// run's record, with a count of those left out.
    pub fn bounded(&self) -> Self {
        let bound = |all: &BTreeMap<String, String>, most| {
            let short = |text: &str, max| text::head(&text::line(text, usize::MAX), max).to_owned();
            // Nothing but this record tells whether a trigger brought its rule, so those come first.
            let (triggered, others): (Vec<_>, Vec<_>) =
                all.iter().partition(|(id, _)| self.calls.contains_key(*id));
            (triggered.into_iter().chain(others))
                .take(most)
                .map(|(id, it)| (short(id, MAX_ID), short(it, MAX_VERSION)))
                .collect()
        };
        let over = |all: &BTreeMap<_, _>, most| all.len().saturating_sub(most);
        let rules: BTreeMap<_, _> = bound(&self.rules, MAX_RULES);
        let mut calls = self.calls.clone();
        calls.retain(|id, _| rules.contains_key(id));
        Self {
            rules,
            calls,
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
