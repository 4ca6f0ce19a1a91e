//! Counts how far the rules have come, from being suggested to having helped.

use std::fmt;

use serde::Serialize;

use super::impact::{Impact, Verdict};
use super::suggestions::{SuggestionFile, history, pending};
use crate::base::{Result, text};
use crate::store::project::Project;

/// How many rules were suggested, adopted, given to agents, followed and found to help.
#[derive(Debug, Serialize)]
pub struct Reached {
    suggested: usize,
    adopted: usize,
    given: usize,
    followed: usize,
    helped: usize,
}

/// Lists the pending suggestions, best first, and then the decided suggestions, latest first.
pub fn all_suggestions(project: &Project) -> Result<Vec<SuggestionFile>> {
    let mut all = pending(project)?;
    all.extend(history(project)?);
    Ok(all)
}

impl Reached {
    /// Counts the rules, given all suggestions and the impact of each adopted rule.
    pub fn of(suggestions: &[SuggestionFile], impacts: &[Impact]) -> Self {
        let rules_where = |has: fn(&Impact) -> bool| impacts.iter().filter(|it| has(it)).count();
        Self {
            suggested: suggestions.iter().filter(|it| it.suggestion.retires.is_none()).count(),
            adopted: impacts.len(),
            given: rules_where(|it| it.counts.given > 0),
            followed: rules_where(|it| it.counts.is_followed()),
            helped: rules_where(|it| it.verdict == Verdict::Helped),
        }
    }
}

impl fmt::Display for Reached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suggested = text::count(self.suggested, "rule");
        let [adopted, given, followed, helped] =
            [self.adopted, self.given, self.followed, self.helped].map(text::number);
        write!(
            f,
            "In all: {suggested} suggested, {adopted} adopted, {given} given, {followed} followed, \
             {helped} helped."
        )
    }
}
