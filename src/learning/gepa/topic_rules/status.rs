//! Tells what became of each topic's rule.

use std::fmt;

use serde::Serialize;

use super::TopicRules;
use crate::knowledge::skill::{Suggestion, SuggestionId, SuggestionState};
use crate::learning::topics::Topic;

/// The state of a topic's rule.
#[derive(Debug, Clone, Serialize)]
pub struct RuleStatus {
    /// The id of the rule's suggestion.
    pub id: SuggestionId,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Rejected,
    Adopted,
}

impl TopicRules<'_> {
    /// Tells what became of a topic's rule. Returns `None` if the topic has no suggestion.
    pub fn status(&self, topic: &Topic) -> Option<RuleStatus> {
        let (state, id) = self.deciding_suggestion(topic)?;
        let state = match state {
            SuggestionState::Pending => State::Pending,
            SuggestionState::Rejected => State::Rejected,
            SuggestionState::Applied => State::Adopted,
        };
        Some(RuleStatus { id, state })
    }

    /// Lists the topics that a suggestion is about. There are several if its topic has been split.
    pub fn topics_of(&self, rule: &Suggestion) -> Vec<&Topic> {
        let is_its_topic =
            |topic: &&Topic| super::matching::Identity::of(topic, self.topics).is_subject_of(rule);
        self.topics.all.iter().filter(is_its_topic).collect()
    }
}

impl RuleStatus {
    pub fn is_rejected(&self) -> bool {
        self.state == State::Rejected
    }

    pub fn is_adopted(&self) -> bool {
        self.state == State::Adopted
    }
}

impl fmt::Display for RuleStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = &self.id;
        match self.state {
            State::Pending => write!(f, "rule {id} is pending"),
            State::Rejected => write!(f, "rejected as {id}"),
            State::Adopted => write!(f, "rule {id} is adopted"),
        }
    }
}
