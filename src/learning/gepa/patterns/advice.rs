//! A lesson, before it is put into any language.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Habit;
use crate::base::safeguard::Bypass;
use crate::base::trace::{AgentId, RunId};
use crate::knowledge::skill::{Evidence, Kind, SuggestionId};
use crate::learning::gepa::material::Label;
use crate::learning::gepa::wording::quote;

const EXAMPLES: usize = 5;
/// In an id, stands for several kinds of task.
pub const POOLED: &str = "*";

#[derive(Clone)]
pub struct Lesson {
    pub id: SuggestionId,
    /// Those that it would have had with fewer agents or errors, or with more.
    pub former_ids: Vec<SuggestionId>,
    pub kind: Kind,
    pub audience: Audience,
    pub advice: Advice,
    pub evidence: Evidence,
}

/// A lesson or a lead that is not suggested, because it gets round a safeguard.
#[derive(Debug, Serialize)]
pub struct LeftOut {
    /// The command that it is about. It is empty for a habit that is about no other command.
    pub command: String,
    /// The error that it clears. It is empty for a habit.
    pub error: String,
    /// The number of distinct tasks that support it.
    pub tasks: usize,
    #[serde(flatten)]
    pub bypass: Bypass,
}

/// Whose runs a lesson comes from.
#[derive(Clone, Default)]
pub struct Audience {
    pub agents: BTreeSet<AgentId>,
    /// Their kinds of task.
    pub kinds: BTreeSet<String>,
}

/// Every text in it has been through [`crate::learning::gepa::wording::quote`].
#[derive(Clone)]
pub enum Advice {
    /// `never_repeat`: making the call again unchanged was tried, and did not work.
    Recover {
        command: String,
        errors: Vec<String>,
        remedy: Remedy,
        never_repeat: bool,
    },
    /// With no remedy named, what is futile is making the same call again.
    Refrain {
        command: String,
        errors: Vec<String>,
        remedy: Option<Remedy>,
    },
    /// Making the same call again is futile whatever the error, such as this one.
    NeverRepeat {
        tool: String,
        example: String,
    },
    Adopt(Habit),
    Avoid(Habit),
    Prefer {
        habit: Habit,
        over: Option<String>,
    },
}

#[derive(Clone)]
pub enum Remedy {
    /// `corrects`: the call was then mostly made differently, going by what they showed.
    Steps {
        commands: Vec<String>,
        corrects: bool,
    },
    With(String),
    Without(String),
    Swap {
        from: String,
        to: String,
    },
    After(String),
    Through(String),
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

    /// The kind of task, if there is only one.
    pub fn kind(&self) -> Option<&str> {
        self.kinds.first().filter(|_| self.kinds.len() == 1).map(String::as_str)
    }

    /// What an id is made of.
    pub fn key(&self) -> &str {
        self.kind().unwrap_or(POOLED)
    }
}

/// A few runs, each of another task.
pub fn examples<'a>(runs: impl IntoIterator<Item = &'a Label>) -> Vec<RunId> {
    let mut runs: Vec<_> = runs.into_iter().map(|run| (run.lot, &run.id)).collect();
    runs.sort_unstable();
    runs.dedup_by_key(|(lot, _)| *lot);
    runs.into_iter().take(EXAMPLES).map(|(_, id)| id.clone()).collect()
}
