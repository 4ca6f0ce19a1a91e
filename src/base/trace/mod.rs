//! Defines a run: what one agent did on one task, whichever host recorded it.
//!
//! [`Run`], [`Header`] and [`Step`] serialize as the run format, which is also how full traces are
//! stored. `incoming` and `lines` hold a run of any length during an import. `calls` pairs tool
//! calls with their replies, and [`action`] works out what a call was for, with help from [`shell`]
//! and [`wrappers`]. [`outcome`] decides how a run ended. [`salient`] and [`signature`] reduce an
//! error's output to one line that can be compared. [`usage`] counts a run's tokens, and
//! [`stated_usage`] reads the counts that a framework gives. [`retry`] finds the call that tried a
//! failed call's work again, [`response`] tells what it did differently, and [`quote`] filters the
//! text that passes from a run into a rule.

pub mod action;
mod calls;
pub mod failure;
mod given;
mod ids;
mod incoming;
pub mod lenient;
mod lines;
pub mod outcome;
pub mod quote;
mod requests;
pub mod response;
pub mod retry;
pub mod salient;
pub mod shell;
pub mod signature;
pub mod stated_usage;
mod step;
pub mod usage;
pub mod wrappers;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use calls::{Call, Reply, calls};
pub use given::Given;
pub use ids::{AgentId, MAX_LABEL, RunId, Tenant};
pub use incoming::{Incoming, Steps};
pub use lines::Lines;
pub use outcome::{Ending, Outcome, OutcomeSource};
pub use requests::{Request, StoredRequest, Unstored};
pub use step::{ErrorKind, Step, each_string, steps_from_lines, texts};
pub use usage::{Tokens, Usage};

use crate::base::{Context, Result, hash};

/// The mark that opens every prompt which penta itself gives a model, so that penta never learns
/// from those runs.
pub const OWN_CALL_MARK: &str = "[penta:internal]";

/// The prefix of the names of the temporary folders in which penta itself runs an agent. An import
/// recognizes those runs by it.
pub const ATTEMPT_FOLDER: &str = "penta-attempt-";

/// The name that a run's header gives as its source if the run was imported from penta's own run
/// format.
pub const RUN_FORMAT: &str = "run";

/// Everything that one agent did on one task.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub header: Header,
    pub steps: Vec<Step>,
}

/// The facts about a run as a whole, which are the first line of the run format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "run")]
pub struct Header {
    /// The id that the run has in its source, such as a host's session id, if the source gives one.
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub agent: AgentId,
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// A key that is equal for all runs of the same task, if the run's source states one.
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub task_key: Option<String>,
    /// The name of the family of tasks that the run's task belongs to, if the run's source states
    /// one.
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The outcome, if the run's source states one. Otherwise [`outcome::judge`] works it out.
    #[serde(
        default,
        deserialize_with = "lenient::outcome",
        skip_serializing_if = "Option::is_none"
    )]
    pub outcome: Option<Outcome>,
    #[serde(default, deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The name of the user (the [`Tenant`]) for whom the run was made, or `None` if it belongs to
    /// no tenant.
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
    /// The run's tokens by model and by kind, which is empty if the run's source does not say.
    #[serde(default, skip_serializing_if = "Usage::is_empty")]
    pub usage: Usage,
    /// The rules and notes that the agent was given. `None` means that they are not known, which
    /// differs from having been given none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    #[serde(default, rename = "penta")]
    pub origin: Origin,
    #[serde(skip)]
    pub unstored: Unstored,
}

/// The facts that penta knows about a run beyond the run format's own keys. An export carries them,
/// so that importing the export gives the same run again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<RunId>,
    /// The name of the format that the run was read from.
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// Whether the run is a main conversation, whose task and follow-ups are a person's own words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub conversation: bool,
    /// The id of the conversation that the run belongs to, if its source names one. It is the id of
    /// the run which started this one, or which this one was forked or continued from. That run may
    /// in turn belong to another conversation.
    #[serde(deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub conversation_id: Option<String>,
    /// Whether the run was read from another run's transcript, which holds only a part of it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The version of the transcript reader that read the run. It is 0 for the first release's
    /// reader, and for a run that was written in the run format.
    #[serde(skip_serializing_if = "is_zero")]
    pub reader: u32,
    /// The requests to a model that led to tool calls. The list is empty if the run's source has
    /// only token totals.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<StoredRequest>,
}

/// Tells whether a number is zero, for leaving it out of a stored file.
pub fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Default for Origin {
    fn default() -> Self {
        Self {
            id: None,
            source: RUN_FORMAT.into(),
            ending: None,
            conversation: false,
            conversation_id: None,
            partial: false,
            reader: 0,
            requests: Vec::new(),
        }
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
            usage: Usage::new(),
            given: None,
            origin: Origin { source: source.into(), ..Origin::default() },
            unstored: Unstored::default(),
        }
    }

    /// Records the conversation that the run belongs to, unless one is known already. An id that is
    /// empty or the run's own says nothing, and is ignored.
    pub fn belongs_to(&mut self, conversation: Option<&str>) {
        let other = conversation.filter(|it| !it.is_empty() && Some(*it) != self.id.as_deref());
        if self.origin.conversation_id.is_none() {
            self.origin.conversation_id = other.map(str::to_owned);
        }
    }

    /// Moves the requests that a transcript reported into the part of the header that is stored.
    pub fn store_requests(&mut self) {
        let requests = std::mem::take(&mut self.unstored.requests).into_iter();
        self.origin.requests.extend(requests.filter_map(|it| StoredRequest::of(it, &self.usage)));
    }

    /// Takes out the requests that [`Self::store_requests`] has stored.
    pub fn take_stored_requests(&mut self) -> Vec<Request> {
        let stored = std::mem::take(&mut self.origin.requests).into_iter();
        stored.filter_map(|it| it.into_request(&self.usage)).collect()
    }

    /// Returns how many tokens the run used: its stated total, or the sum of its usage if that is
    /// larger.
    pub fn total_tokens(&self) -> Option<u64> {
        self.tokens.max((!self.usage.is_empty()).then(|| usage::sum(&self.usage).total()))
    }

    /// Computes the run's id. If the source gave the run no id, the content is hashed, and only
    /// then is `add_steps` called to supply the steps.
    fn run_id(&self, add_steps: impl FnOnce(&mut Lines) -> Result<()>) -> Result<RunId> {
        let Self { id, agent, task, user, origin, .. } = self;
        let source = origin.source.as_str();
        let user = user.as_deref().unwrap_or_default();
        Ok(match (&origin.id, id) {
            (Some(known), _) => known.clone(),
            // Hand-made ids such as "1" repeat from file to file.
            (None, Some(id)) if source == RUN_FORMAT => {
                RunId::of(&[source, user, id, agent.as_str(), task.as_deref().unwrap_or_default()])
            }
            (None, Some(id)) => RunId::of(&[source, user, id]),
            (None, None) => {
                // The usage and the conversation are left out, so that a run archived without them
                // keeps its id.
                let origin = Origin { conversation_id: None, ..origin.clone() };
                let mut content = Lines::of(&Self { usage: Usage::new(), origin, ..self.clone() })?;
                add_steps(&mut content)?;
                RunId::of_content(&[source, user, ""], &mut content)?
            }
        })
    }
}

impl Run {
    /// Returns the run's id, which depends only on the run's source, and never on the clock, the
    /// clone or the settings.
    pub fn id(&self) -> Result<RunId> {
        self.header.run_id(|lines| self.steps.iter().try_for_each(|step| step.add_to_id(lines)))
    }

    /// Returns the key that groups the runs of one task: the stated key, or else a hash of the
    /// task's words. A run with neither counts as a task of its own.
    pub fn task_key(&self, id: &RunId) -> String {
        match (&self.header.task_key, &self.header.task) {
            (Some(key), _) => key.clone(),
            (None, Some(task)) => {
                hash::of(&task.to_lowercase().split_whitespace().collect::<Vec<_>>())
            }
            (None, None) => id.to_string(),
        }
    }

    /// Writes the run in the run format: one line of JSON for the header, and one for each step.
    pub fn to_lines(&self) -> Result<String> {
        Ok(to_lines([&self.header])? + &to_lines(&self.steps)?)
    }

    /// Reads a run from the text that [`Self::to_lines`] wrote.
    pub fn from_lines(text: &str) -> Result<Self> {
        let (header, steps) = text.split_once('\n').unwrap_or((text, ""));
        let header = serde_json::from_str(header).could_not("read a stored run")?;
        Ok(Self { header, steps: steps_from_lines(steps)? })
    }
}

/// Writes rows as JSON Lines.
pub fn to_lines<T: Serialize>(rows: impl IntoIterator<Item = T>) -> Result<String> {
    let mut lines = Vec::with_capacity(256);
    for row in rows {
        serde_json::to_writer(&mut lines, &row).could_not("write JSON")?;
        lines.push(b'\n');
    }
    String::from_utf8(lines).could_not("write JSON")
}
