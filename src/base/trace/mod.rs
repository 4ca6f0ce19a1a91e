//! The run model: what one agent did on one task, whichever host recorded it.
//!
//! These types serialise as the run format, which is also how full traces are stored.

pub mod action;
mod calls;
mod given;
mod ids;
mod incoming;
pub mod lenient;
mod lines;
pub mod outcome;
pub mod salient;
pub mod shell;
pub mod signature;
pub mod wrappers;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use calls::{Call, Reply, calls};
pub use given::Given;
pub use ids::{AgentId, MAX_LABEL, RunId, Tenant};
pub use incoming::{Incoming, Steps};
pub use lines::Lines;
pub use outcome::{Ending, Outcome, OutcomeSource};

use crate::base::{Context, Result, hash};

/// Opens every prompt that penta itself gives a model, so that those are never learned from.
pub const OWN_CALL_MARK: &str = "[penta:internal]";

/// Starts the name of every folder in which a kernel works, so that an import can tell its runs.
pub const ATTEMPT_FOLDER: &str = "penta-attempt-";

/// The source name of runs that were written in the run format.
pub const RUN_FORMAT: &str = "run";

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub header: Header,
    pub steps: Vec<Step>,
}

/// The `run` line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "run")]
pub struct Header {
    /// The source's own id for the run.
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub agent: AgentId,
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// Equal for attempts at one task.
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub task_key: Option<String>,
    /// The family of tasks.
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Only an outcome that the source states. See [`outcome::judge`] for the rest.
    #[serde(
        default,
        deserialize_with = "lenient::outcome",
        skip_serializing_if = "Option::is_none"
    )]
    pub outcome: Option<Outcome>,
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The tenant.
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(default, deserialize_with = "lenient::time", skip_serializing_if = "Option::is_none")]
    pub started: Option<Timestamp>,
    #[serde(
        default,
        deserialize_with = "lenient::amount",
        skip_serializing_if = "Option::is_none"
    )]
    pub duration_ms: Option<u64>,
    #[serde(
        default,
        deserialize_with = "lenient::amount",
        skip_serializing_if = "Option::is_none"
    )]
    pub tokens: Option<u64>,
    /// Absent if that is not known, which is not the same as having been given nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    #[serde(default, rename = "penta")]
    pub origin: Origin,
}

/// What penta knows of a run beyond the run format's own keys. Exports carry it, so that
/// importing one gives the same run again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<RunId>,
    /// The name of the format that the run was read from.
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// A main conversation: its task and follow-ups are a person's own words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub conversation: bool,
}

impl Default for Origin {
    fn default() -> Self {
        Self { id: None, source: RUN_FORMAT.into(), ending: None, conversation: false }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Step {
    /// Reasoning, or a remark on the way to the answer.
    Thinking {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    ToolCall {
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        tool: String,
        #[serde(default, skip_serializing_if = "Value::is_null")]
        input: Value,
        /// Issued together with the call before it, so without seeing that call's result.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        parallel: bool,
    },
    ToolResult {
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        #[serde(
            default,
            deserialize_with = "lenient::text",
            skip_serializing_if = "String::is_empty"
        )]
        output: String,
    },
    Error {
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        #[serde(
            default,
            deserialize_with = "lenient::text",
            skip_serializing_if = "String::is_empty"
        )]
        output: String,
        #[serde(default, skip_serializing_if = "ErrorKind::is_tool")]
        kind: ErrorKind,
    },
    /// A person or a gate putting the agent right.
    Correction {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    /// A further request in the same conversation.
    Prompt {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    FinalAnswer {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    /// In a digest: steps that were left out to keep it small.
    Cut { steps: usize },
    /// A type from a later version of the format.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// A person, or a hook on their behalf, did not allow the call.
    Refusal,
    Interrupt,
    /// Cancelled because a call issued with it failed.
    Cancelled,
    /// The tool's own. Only these count for outcomes and lessons.
    #[default]
    #[serde(other)]
    Tool,
}

impl ErrorKind {
    fn is_tool(&self) -> bool {
        *self == Self::Tool
    }
}

impl Header {
    pub fn new(source: &str, agent: AgentId) -> Self {
        Self {
            id: None,
            agent,
            task: None,
            task_key: None,
            kind: None,
            outcome: None,
            model: None,
            user: None,
            started: None,
            duration_ms: None,
            tokens: None,
            given: None,
            origin: Origin { source: source.into(), ..Origin::default() },
        }
    }

    /// `add_steps` is called only if the source gave the run no id.
    fn run_id(&self, add_steps: impl FnOnce(&mut Lines) -> Result<()>) -> Result<RunId> {
        let Self { id, agent, task, user, origin, .. } = self;
        let (source, user) = (origin.source.as_str(), user.as_deref().unwrap_or_default());
        Ok(match (&origin.id, id) {
            (Some(known), _) => known.clone(),
            // Hand-made ids such as "1" repeat from file to file.
            (None, Some(id)) if source == RUN_FORMAT => {
                RunId::of(&[source, user, id, agent.as_str(), task.as_deref().unwrap_or_default()])
            }
            (None, Some(id)) => RunId::of(&[source, user, id]),
            (None, None) => {
                let mut content = Lines::of(self)?;
                add_steps(&mut content)?;
                RunId::of_content(&[source, user, ""], &mut content)?
            }
        })
    }
}

impl Run {
    /// The id, which depends on the source alone: never on the clock, the clone or the settings.
    pub fn id(&self) -> Result<RunId> {
        self.header.run_id(|lines| self.steps.iter().try_for_each(|step| lines.push(step)))
    }

    /// The stated key, else one from the task's words. Runs with neither are each their own task.
    pub fn task_key(&self, id: &RunId) -> String {
        match (&self.header.task_key, &self.header.task) {
            (Some(key), _) => key.clone(),
            (None, Some(task)) => {
                hash::of(&task.to_lowercase().split_whitespace().collect::<Vec<_>>())
            }
            (None, None) => id.to_string(),
        }
    }

    /// The run in the run format.
    pub fn to_lines(&self) -> Result<String> {
        Ok(to_lines([&self.header])? + &to_lines(&self.steps)?)
    }

    /// The reverse of [`Self::to_lines`].
    pub fn from_lines(text: &str) -> Result<Self> {
        let (header, steps) = text.split_once('\n').unwrap_or((text, ""));
        let header = serde_json::from_str(header).could_not("read a stored run")?;
        Ok(Self { header, steps: steps_from_lines(steps)? })
    }
}

impl Step {
    /// The step's free text. A call has its input instead.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Thinking { text }
            | Self::Correction { text }
            | Self::Prompt { text }
            | Self::FinalAnswer { text }
            | Self::ToolResult { output: text, .. }
            | Self::Error { output: text, .. } => Some(text),
            Self::ToolCall { .. } | Self::Cut { .. } | Self::Unknown => None,
        }
    }

    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Thinking { text }
            | Self::Correction { text }
            | Self::Prompt { text }
            | Self::FinalAnswer { text }
            | Self::ToolResult { output: text, .. }
            | Self::Error { output: text, .. } => Some(text),
            Self::ToolCall { .. } | Self::Cut { .. } | Self::Unknown => None,
        }
    }

    /// About how many bytes of memory it takes.
    pub fn weight(&self) -> usize {
        512 + match self {
            Self::ToolCall { input, .. } => weight(input),
            _ => self.text().map_or(0, str::len),
        }
    }
}

fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + weight(it)).sum(),
            _ => 0,
        }
}

/// JSON Lines.
pub fn to_lines<T: Serialize>(rows: impl IntoIterator<Item = T>) -> Result<String> {
    let line = |row| serde_json::to_string(&row).map(|json| json + "\n");
    rows.into_iter().map(line).collect::<Result<_, _>>().could_not("write JSON")
}

pub fn steps_from_lines(text: &str) -> Result<Vec<Step>> {
    text.lines().map(|line| serde_json::from_str(line).could_not("read a stored step")).collect()
}

/// Every text in some steps, with the tools' names and the strings in their inputs.
pub fn texts(steps: Vec<Step>) -> Vec<String> {
    let mut texts = Vec::new();
    for mut step in steps {
        texts.extend(step.text_mut().map(std::mem::take));
        if let Step::ToolCall { tool, mut input, .. } = step {
            texts.push(tool);
            each_string(&mut input, &mut |text| texts.push(std::mem::take(text)));
        }
    }
    texts
}

/// Calls `visit` on every string value in `value`.
pub fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|item| each_string(item, visit)),
        _ => {}
    }
}
