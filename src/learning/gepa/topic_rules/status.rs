//! Tells what became of each topic's rule, and whether the topic stopped once the rule was adopted.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::TopicRules;
use crate::base::text::{count, number};
use crate::knowledge::skill::{Suggestion, SuggestionId, SuggestionState};
use crate::learning::topics::{Subject, Topic};

/// The fewest conversations since a rule's adoption from which anything is concluded.
const MIN_CONVERSATIONS: usize = 5;
/// How many times a topic would have come up at its former rate, before its absence is taken to
/// mean that it stopped. Luck alone then explains the absence about one time in twenty.
const MIN_EXPECTED: f64 = 3.0;

/// The state of a topic's rule.
#[derive(Debug, Clone, Serialize)]
pub struct RuleStatus {
    /// The id of the rule's suggestion.
    pub id: SuggestionId,
    pub state: State,
    /// How the topic has gone since the rule was adopted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Since>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Rejected,
    Adopted,
}

/// How often a topic came up since its rule reached the default branch, and how often before.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Since {
    pub conversations: usize,
    /// In how many of those conversations the topic came up.
    pub came_up: usize,
    pub conversations_before: usize,
    pub came_up_before: usize,
    pub trend: Trend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    TooEarly,
    Stopped,
    /// The topic comes up at most half as often as it did.
    LessOften,
    Continues,
}

/// One conversation of the agents that get a rule.
#[derive(Debug, Default)]
pub struct Conversation {
    /// Whether the conversation began after the rule reached the default branch.
    pub had_rule: bool,
    pub runs: usize,
    /// Whether the rule's topic came up.
    pub came_up: bool,
    pub wasted_calls: usize,
}

impl TopicRules<'_> {
    /// Tells what became of a topic's rule. Returns `None` if the topic has no suggestion.
    pub fn status(&self, topic: &Topic) -> Option<RuleStatus> {
        let (state, id) = self.deciding_suggestion(topic)?;
        let (state, since) = match state {
            SuggestionState::Pending => (State::Pending, None),
            SuggestionState::Rejected => (State::Rejected, None),
            SuggestionState::Applied => {
                let (_, rule) = self.on_file.iter().find(|(_, it)| it.id == id)?;
                (State::Adopted, Some(Since::of(&self.conversations(rule, &[topic]))))
            }
        };
        Some(RuleStatus { id, state, since })
    }

    /// Lists the topics that a suggestion is about. There are several if its topic has been split.
    pub fn topics_of(&self, rule: &Suggestion) -> Vec<&Topic> {
        let is_its_topic =
            |topic: &&Topic| super::matching::Identity::of(topic, self.topics).is_subject_of(rule);
        self.topics.all.iter().filter(is_its_topic).collect()
    }

    /// Lists the conversations of the agents that get an adopted rule, oldest first. One without a
    /// date counts as earlier than the rule.
    pub fn conversations(&self, rule: &Suggestion, topics: &[&Topic]) -> Vec<Conversation> {
        let adopted = self.adopted_at(rule);
        let runs = &self.topics.history.runs;
        let mut conversations = BTreeMap::new();
        for run in runs.iter().filter(|run| rule.is_for(&run.agent)) {
            let had_rule =
                run.started.zip(adopted).is_some_and(|(start, adopted)| start >= adopted);
            let first = || Conversation { had_rule, ..Conversation::default() };
            conversations.entry(run.conversation).or_insert_with(first).runs += 1;
        }
        for topic in topics {
            // A project's command is run as often as before. Only the search for it should stop.
            let is_command = matches!(topic.subject, Subject::Command(_));
            for occurrence in
                topic.occurrences.iter().filter(|it| !is_command || it.wasted_calls > 0)
            {
                if let Some(it) = conversations.get_mut(&runs[occurrence.run].conversation) {
                    it.came_up = true;
                    it.wasted_calls += occurrence.wasted_calls;
                }
            }
        }
        conversations.into_values().collect()
    }

    fn adopted_at(&self, rule: &Suggestion) -> Option<Timestamp> {
        let base = self.suggestions.base.as_ref()?;
        let path = SuggestionState::Applied.path(&rule.id);
        self.project.or_warn(self.project.repo.last_added_at(base.tip, &path)).flatten()
    }
}

impl RuleStatus {
    pub fn is_rejected(&self) -> bool {
        self.state == State::Rejected
    }
}

impl Since {
    pub fn of(all: &[Conversation]) -> Self {
        let counts = |had_rule: bool| {
            let side = all.iter().filter(|it| it.had_rule == had_rule);
            (side.clone().count(), side.filter(|it| it.came_up).count())
        };
        let (conversations, came_up) = counts(true);
        let (conversations_before, came_up_before) = counts(false);
        let former_rate = came_up_before as f64 / conversations_before.max(1) as f64;
        let expected = former_rate * conversations as f64;
        let has_fallen =
            expected - came_up as f64 >= MIN_EXPECTED && 2.0 * came_up as f64 <= expected;
        let trend = match came_up {
            _ if conversations < MIN_CONVERSATIONS => Trend::TooEarly,
            0 if has_fallen => Trend::Stopped,
            _ if has_fallen => Trend::LessOften,
            2.. if 2.0 * came_up as f64 > expected => Trend::Continues,
            _ => Trend::TooEarly,
        };
        Self { conversations, came_up, conversations_before, came_up_before, trend }
    }
}

impl fmt::Display for RuleStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = &self.id;
        match (self.state, self.since) {
            (State::Pending, _) => write!(f, "rule {id} is pending"),
            (State::Rejected, _) => write!(f, "rejected as {id}"),
            (State::Adopted, None) => write!(f, "rule {id} is adopted"),
            (State::Adopted, Some(since)) => {
                write!(f, "rule {id} is adopted, {}: {since}", since.trend)
            }
        }
    }
}

impl fmt::Display for Since {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.conversations == 0 {
            return f.write_str("no conversation has begun since");
        }
        write!(
            f,
            "it came up in {} of {} since, and in {} of {} before",
            number(self.came_up),
            count(self.conversations, "conversation"),
            number(self.came_up_before),
            number(self.conversations_before),
        )
    }
}

impl fmt::Display for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooEarly => "too early to tell",
            Self::Stopped => "stopped",
            Self::LessOften => "less often",
            Self::Continues => "still recurring",
        })
    }
}
