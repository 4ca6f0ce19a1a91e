//! Defines a lesson and its advice, as data that has not yet been put into words.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Habit;
use crate::base::safeguard::Bypass;
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::base::trace::{AgentId, RunId};
use crate::knowledge::skill::{Evidence, Kind, SuggestionId};
use crate::learning::gepa::material::Label;

/// How many runs a lesson's evidence names as examples.
const EXAMPLES: usize = 5;
/// The kind of task that goes into a lesson's id when the lesson comes from several kinds.
pub const POOLED: &str = "*";

/// Advice that mining found in past runs, with the evidence for it.
#[derive(Clone)]
pub struct Lesson {
    pub id: SuggestionId,
    /// The ids that the lesson would have had with fewer or more agents or errors. They let an
    /// earlier decision on the same lesson be recognized.
    pub former_ids: Vec<SuggestionId>,
    pub kind: Kind,
    pub audience: Audience,
    pub advice: Advice,
    pub evidence: Evidence,
}

/// A mined lesson, ready or not, that is not suggested because it gets round a safeguard.
#[derive(Debug, Serialize)]
pub struct LeftOut {
    /// The command that the lesson is about. It is empty for a lesson about a way of working that
    /// involves no second command.
    pub command: String,
    /// The error that the lesson fixes. It is empty for a lesson about a way of working and not
    /// about an error.
    pub error: String,
    /// The number of distinct tasks that support the lesson.
    pub tasks: usize,
    #[serde(flatten)]
    pub bypass: Bypass,
}

/// The agents and kinds of task whose runs a lesson comes from.
#[derive(Clone, Default)]
pub struct Audience {
    pub agents: BTreeSet<AgentId>,
    pub kinds: BTreeSet<String>,
}

/// What a lesson tells an agent to do. Every text in the advice has been through
/// [`quote`].
#[derive(Clone)]
pub enum Advice {
    /// Advice to apply a remedy after an error. `never_repeat` is set if making the call again
    /// unchanged was tried and did not work.
    Recover { command: String, errors: Vec<String>, remedy: Remedy, never_repeat: bool },
    /// Advice not to try a remedy that does not clear an error. With no remedy named, the advice is
    /// not to repeat the call.
    Refrain { command: String, errors: Vec<String>, remedy: Option<Remedy> },
    /// Advice never to repeat a tool's failed call unchanged, whatever the error.
    NeverRepeat { tool: String, example: String },
    /// Advice to use a command or an option whose use is correlated with successful runs.
    Adopt(Habit),
    /// Advice to avoid a command or an option whose use is correlated with failed runs.
    Avoid(Habit),
    /// Advice to use a command or an option with which runs succeed at less cost.
    Prefer { habit: Habit, over: Option<String> },
}

/// What exactly an agent should do after an error. It is a [`Response`] with the details
/// that most tasks had in common.
#[derive(Clone)]
pub enum Remedy {
    /// The agent should run other commands first. `corrects` is set if agents mostly went on to
    /// change the failed call in the light of what those commands showed.
    Steps {
        commands: Vec<String>,
        corrects: bool,
    },
    /// After the error, the agent should change the failed call in this way, such as by adding an
    /// option.
    Change(Response),
    Instead {
        command: String,
        under: Option<String>,
    },
    Retry {
        times: usize,
        fallback: Option<Box<Remedy>>,
    },
}

impl Lesson {
    /// Lists the lesson's id, followed by its former ids.
    pub fn ids(&self) -> impl Iterator<Item = &SuggestionId> {
        [&self.id].into_iter().chain(&self.former_ids)
    }
}

impl LeftOut {
    pub fn new(command: String, error: String, tasks: usize, bypass: Bypass) -> Self {
        let bypass = Bypass { words: quote::command(&bypass.words), ..bypass };
        Self { command, error, tasks, bypass }
    }
}

impl Audience {
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a Label>) -> Self {
        let pairs: BTreeSet<_> = runs.into_iter().map(|run| (&run.agent, &run.kind)).collect();
        let (agents, kinds) =
            pairs.into_iter().map(|(agent, kind)| (agent.clone(), kind.clone())).unzip();
        Self { agents, kinds }
    }

    /// Returns the kind of task, if all of the lesson's runs are of one kind.
    pub fn kind(&self) -> Option<&str> {
        self.kinds.first().filter(|_| self.kinds.len() == 1).map(String::as_str)
    }

    /// Returns the kind of task that goes into a lesson's id, or [`POOLED`] if the lesson's runs
    /// are of several kinds.
    pub fn key(&self) -> &str {
        self.kind().unwrap_or(POOLED)
    }
}

/// Picks a few runs as examples for a lesson's evidence, each from a different task.
pub fn examples<'a>(runs: impl IntoIterator<Item = &'a Label>) -> Vec<RunId> {
    let mut runs: Vec<_> = runs.into_iter().map(|run| (run.task_hash, &run.id)).collect();
    runs.sort_unstable();
    runs.dedup_by_key(|(task, _)| *task);
    runs.into_iter().take(EXAMPLES).map(|(_, id)| id.clone()).collect()
}
