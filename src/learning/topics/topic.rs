//! Defines a topic: something that keeps coming up in a project's history.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::command::ProjectCommand;
use super::cure::Cure;
use super::failure::Failure;
use super::guidance::Line;
use super::history::History;
use super::instruction::Instruction;
use crate::base::cost::CallCost;
use crate::base::{hash, text};

/// The most bytes of a title or an example.
const MAX_TEXT: usize = 300;
/// How many examples a topic lists.
const EXAMPLES: usize = 3;

/// Something that keeps coming up in a project's history.
#[derive(Debug, Clone, Serialize)]
pub struct Topic {
    pub id: TopicId,
    pub kind: Kind,
    /// One line that names the cause, the request or the command.
    pub title: String,
    /// Whether a maintainer should act on the topic.
    pub strong: bool,
    /// How much a rule about the topic could save. Topics are ranked by it.
    pub score: f64,
    /// How many distinct conversations show the topic.
    pub sessions: usize,
    /// When the latest run that shows the topic started, if any run has a date.
    pub last_seen: Option<Timestamp>,
    /// Whether the same work has gone on for long without the topic.
    pub stopped: bool,
    /// How many tool calls agents lost to the topic, such as the calls between a failure and its
    /// successful retry.
    pub wasted_calls: usize,
    /// What the wasted calls cost.
    #[serde(flatten)]
    pub cost: CallCost,
    /// The wasted calls and their cost, by the position of their run in [`History::runs`].
    #[serde(skip)]
    pub wasted_by_run: BTreeMap<usize, Wasted>,
    /// A few quotations of the topic, the most typical first. They can hold a person's words.
    pub examples: Vec<String>,
    /// The `path:line` of an instruction file that already says what the topic teaches.
    pub already_said: Option<String>,
    #[serde(skip)]
    pub subject: Subject,
    /// What cleared the topic's failure, if the history shows it.
    #[serde(skip)]
    pub cure: Option<Cure>,
    /// The line of an instruction file that the history contradicts, for a conflict.
    #[serde(skip)]
    pub contradicted: Option<Contradicted>,
    /// Every occurrence of the topic in past runs, the most typical first.
    #[serde(skip)]
    pub occurrences: Vec<Occurrence>,
}

/// The tool calls that a topic wasted in one run, and what they cost.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wasted {
    pub calls: usize,
    pub cost: CallCost,
}

/// The line of an instruction file that the history contradicts.
#[derive(Debug, Clone)]
pub struct Contradicted {
    pub line: Line,
    /// The command, path or name that the line tells agents to use, as it is written there.
    pub said: String,
}

/// The kinds of recurring topic that penta finds in past runs: failures, users' instructions,
/// project commands, and conflicts with instruction files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// One cause of failed calls that recurs, whatever their exit code was.
    Failure,
    /// Something that people keep telling their agents.
    Instruction,
    /// How the project is built, tested, linted or released.
    Command,
    /// A line of an instruction file that the history contradicts.
    Conflict,
}

/// The details of a topic, which depend on whether it is about a failure, a user's instruction or a
/// project command.
#[derive(Debug, Clone)]
pub enum Subject {
    Failure(Failure),
    Instruction(Instruction),
    Command(ProjectCommand),
}

/// The id of a topic.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct TopicId(String);

/// One place in the history where a topic came up.
#[derive(Debug, Clone)]
pub struct Occurrence {
    /// The position of the run in [`History::runs`].
    pub run: usize,
    pub moment: Moment,
    /// A quotation of one occurrence of a topic: the error line with its command, the command
    /// alone, or the user's words.
    pub quote: String,
    /// The error line on its own, if the topic came up as a failure.
    pub error: Option<String>,
    /// The position of the later tool call that got past this failure, if there is one.
    pub resolved_by: Option<usize>,
    /// How many tool calls the agent lost to this occurrence of the topic, some of which may
    /// count for another topic.
    pub wasted_calls: usize,
    /// The positions of the calls with which the agent searched for the topic's command. The list is
    /// empty for other kinds of topic.
    pub searches: Vec<usize>,
}

/// The place in a run at which a topic came up: a tool call or a user's message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// The position of a tool call among the run's calls.
    Call(usize),
    /// The position of a person's message among the run's messages.
    Message(usize),
}

impl Topic {
    /// Makes a topic from its occurrences, which are given with the most typical first. `weight`
    /// says how much a rule could save in each conversation: 1 for a mistake that one sentence
    /// would prevent, and near 0 for a part of ordinary work. The topic is not yet marked as worth
    /// acting on.
    pub fn new(
        id: TopicId,
        title: &str,
        subject: Subject,
        occurrences: Vec<Occurrence>,
        weight: f64,
        history: &History,
    ) -> Self {
        let runs = || occurrences.iter().map(|it| &history.runs[it.run]);
        let sessions = runs().map(|run| run.conversation).collect::<BTreeSet<_>>().len();
        Self {
            id,
            kind: match subject {
                Subject::Failure(_) => Kind::Failure,
                Subject::Instruction(_) => Kind::Instruction,
                Subject::Command(_) => Kind::Command,
            },
            title: text::line(title, MAX_TEXT),
            strong: false,
            stopped: false,
            score: Self::score(sessions, weight),
            sessions,
            last_seen: runs().filter_map(|run| run.started).max(),
            wasted_calls: occurrences.iter().map(|it| it.wasted_calls).sum(),
            cost: CallCost::default(),
            wasted_by_run: BTreeMap::new(),
            examples: examples(&occurrences, history),
            already_said: None,
            subject,
            cure: None,
            contradicted: None,
            occurrences,
        }
    }

    /// Tells whether the topic comes from failed calls, as a conflict with an instruction file may
    /// too.
    pub fn is_failure(&self) -> bool {
        matches!(self.subject, Subject::Failure(_))
    }

    /// Sets the topic's wasted calls and their cost, from those in each run.
    pub fn set_waste(&mut self, by_run: BTreeMap<usize, Wasted>) {
        self.wasted_calls = by_run.values().map(|it| it.calls).sum();
        self.cost = CallCost::default();
        by_run.values().for_each(|it| self.cost.add(it.cost));
        self.wasted_by_run = by_run;
    }

    /// Formats what the topic's wasted calls cost, or returns `None` if it wasted none.
    pub fn cost_in_brief(&self) -> Option<String> {
        (self.wasted_calls > 0).then(|| self.cost.brief().unwrap_or_else(|| "unknown".into()))
    }

    /// Computes the score by which a topic is ranked, from the number of conversations that show it
    /// and a weight for how much a rule could save in each.
    pub(super) fn score(sessions: usize, weight: f64) -> f64 {
        (sessions.max(1) as f64).log2() * weight
    }
}

/// Picks the first few quotations that differ from each other and come from different
/// conversations.
fn examples(occurrences: &[Occurrence], history: &History) -> Vec<String> {
    let mut conversations = BTreeSet::new();
    let mut examples = Vec::new();
    for occurrence in occurrences {
        let quote = text::line(&occurrence.quote, MAX_TEXT);
        if !examples.contains(&quote)
            && conversations.insert(history.runs[occurrence.run].conversation)
        {
            examples.push(quote);
        }
        if examples.len() == EXAMPLES {
            break;
        }
    }
    examples
}

impl Occurrence {
    /// Records a tool call that ran `command` and failed as one occurrence of a topic. Only that
    /// call counts as wasted.
    pub(super) fn of_error(run: usize, call: usize, error: String, command: &str) -> Self {
        Self {
            run,
            moment: Moment::Call(call),
            quote: format!("{error} ← {command}"),
            error: Some(error),
            resolved_by: None,
            wasted_calls: 1,
            searches: Vec::new(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Failure => "failure",
            Self::Instruction => "instruction",
            Self::Command => "command",
            Self::Conflict => "conflict",
        })
    }
}

impl TopicId {
    /// Derives an id from what a topic is about, so that it stays the same as the history grows.
    pub fn of(subject: &[&str]) -> Self {
        Self(hash::of(subject)[..8].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TopicId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
