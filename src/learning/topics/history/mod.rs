//! Holds a project's runs in the form that topics are found in: their calls, and what people said.
//!
//! [`conversations`] works out which runs belong together, [`messages`] which messages are a
//! person's, and [`shortening`] how much of each text is kept.

mod conversations;
mod messages;
mod shortening;

use jiff::Timestamp;
use serde_json::Value;

pub use shortening::shorten;

use crate::base::trace::action::{self, Action};
use crate::base::trace::{self, AgentId, Call, Reply, Run, RunId, Step, signature};
use conversations::Links;
use shortening::Limits;

/// The most calls that are kept of one run. A run with more is stuck in a loop, or was left to work
/// for days.
const MAX_CALLS: usize = 20_000;

/// The runs of a project.
#[derive(Debug, Default)]
pub struct History {
    /// The runs, oldest first.
    pub runs: Vec<PastRun>,
    /// How many conversations the runs belong to.
    pub conversations: usize,
}

/// One run, without the agent's own remarks and with its long texts shortened.
#[derive(Debug)]
pub struct PastRun {
    pub id: RunId,
    pub agent: AgentId,
    /// The number of the run's conversation, counted from the oldest. A sub-agent has the number of
    /// its parent, a fork that of its original, and all attempts at one stated task have one number.
    pub conversation: usize,
    links: Links,
    pub started: Option<Timestamp>,
    pub calls: Vec<PastCall>,
    /// What people typed in the run. A parent agent's messages to a sub-agent are not among them.
    pub messages: Vec<Message>,
}

/// A tool call, with how it ended.
#[derive(Debug)]
pub struct PastCall {
    pub action: Action,
    /// The whole shell line, if the call was to a shell.
    pub shell_line: Option<String>,
    pub input: Value,
    /// The number of the agent's turn. Calls with the same turn were issued together.
    pub turn: usize,
    pub status: Status,
    /// The output of a call that failed, or the start of the output of one that worked.
    pub output: String,
}

/// How a tool call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Worked,
    /// The tool reported an error.
    Failed,
    /// The host reported no error, but the output shows that the call failed.
    FailedUnreported,
    /// The call was refused, interrupted or cancelled, or has no reply on record.
    NoResult,
}

/// Something that a person typed.
#[derive(Debug)]
pub struct Message {
    pub text: String,
    /// How many calls the run had made before the message.
    pub calls_before: usize,
    /// Whether the person was correcting the agent, as with the reason for a refusal.
    pub is_correction: bool,
}

impl History {
    /// Orders runs by their start, and numbers their conversations.
    pub fn new(mut runs: Vec<PastRun>) -> Self {
        runs.sort_by(|a, b| (a.started, &a.id).cmp(&(b.started, &b.id)));
        let numbers = conversations::number(&runs.iter().map(|it| &it.links).collect::<Vec<_>>());
        runs.iter_mut().zip(&numbers).for_each(|(run, &number)| run.conversation = number);
        Self { runs, conversations: numbers.iter().max().map_or(0, |last| last + 1) }
    }
}

impl PastRun {
    /// Keeps what topics need of a run.
    pub fn new(id: RunId, Run { header, steps }: &Run) -> Self {
        let mut calls = trace::calls(steps);
        calls.truncate(MAX_CALLS);
        let limits = Limits::for_calls(&calls);
        Self {
            links: Links::of(header),
            conversation: 0,
            id,
            agent: header.agent.clone(),
            started: header.started,
            messages: messages::typed(header, steps, &calls),
            calls: calls.iter().map(|call| PastCall::new(call, steps, limits)).collect(),
        }
    }

    /// Estimates how many bytes of memory the run takes.
    pub fn memory_size(&self) -> usize {
        // A call's text is held as its input, as its action's text, and as its operands.
        let call = |it: &PastCall| 1024 + 3 * it.action.text.len() + it.output.len();
        let messages = self.messages.iter().map(|it| size_of::<Message>() + it.text.len());
        self.calls.iter().map(call).chain(messages).sum()
    }
}

impl PastCall {
    fn new(call: &Call<'_>, steps: &[Step], limits: Limits) -> Self {
        let status = match call.reply {
            Reply::Success => Status::Worked,
            // Not every transcript format marks refused calls, so they are also known by their text.
            Reply::Error(output) if signature::is_refusal(output) => Status::NoResult,
            Reply::Error(_) => Status::Failed,
            Reply::HiddenFailure(_) => Status::FailedUnreported,
            Reply::Missing | Reply::Stopped => Status::NoResult,
        };
        let output = call.reply_step.and_then(|at| steps[at].text()).unwrap_or_default();
        let output =
            limits.output(output, matches!(status, Status::Failed | Status::FailedUnreported));
        let (input, whole_hash) = limits.input(call.tool, call.input);
        let input_hash = call.input_hash.or(whole_hash.as_deref());
        let shell_line = action::shell_line(call.tool, &input);
        Self {
            action: Action::of(&Call { input: &input, input_hash, ..*call }, false),
            shell_line,
            input,
            turn: call.turn,
            status,
            output,
        }
    }

    /// Tells whether the call failed, whether or not its host reported an error.
    pub fn has_failed(&self) -> bool {
        matches!(self.status, Status::Failed | Status::FailedUnreported)
    }
}
