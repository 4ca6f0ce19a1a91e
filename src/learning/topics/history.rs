//! Holds a project's runs in the form that topics are found in: their calls, and what people said.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;

use crate::base::text;
use crate::base::trace::action::{self, Action};
use crate::base::trace::{self, AgentId, Call, Header, Reply, Run, RunId, Step, signature};

/// The most bytes that are kept of the output of a call that failed.
const FAILURE_OUTPUT: usize = 16 << 10;
/// The most bytes that are kept of the output of a call that worked.
const SUCCESS_OUTPUT: usize = 300;
/// The most bytes that are kept of each text in a call's input.
const INPUT_TEXT: usize = 2 << 10;
/// The most bytes that are kept of a person's message.
const MESSAGE: usize = 16 << 10;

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
    /// The name of the format that the run was read from.
    pub source: String,
    /// The number of the run's conversation, counted from the oldest. A sub-agent has the number of
    /// its parent.
    pub conversation: usize,
    /// The id that the run's conversation has in its source.
    conversation_key: String,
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
        let mut numbers = HashMap::new();
        for run in &mut runs {
            let next = numbers.len();
            run.conversation = *numbers.entry(run.conversation_key.clone()).or_insert(next);
        }
        Self { runs, conversations: numbers.len() }
    }
}

impl PastRun {
    /// Keeps what topics need of a run.
    pub fn new(id: RunId, Run { header, steps }: &Run) -> Self {
        let calls = trace::calls(steps);
        Self {
            conversation_key: conversation_key(&id, header),
            conversation: 0,
            id,
            agent: header.agent.clone(),
            source: header.origin.source.clone(),
            started: header.started,
            messages: messages(header, steps, &calls),
            calls: calls.iter().map(|call| PastCall::new(call, steps)).collect(),
        }
    }
}

/// Returns a key that a run shares with its parent and its sub-agents.
fn conversation_key(id: &RunId, header: &Header) -> String {
    match header.id.as_deref().filter(|_| header.origin.source != trace::RUN_FORMAT) {
        Some(own) => own.split('/').next().unwrap_or(own).to_owned(),
        None => id.to_string(),
    }
}

/// Lists what people typed in a run.
fn messages(header: &Header, steps: &[Step], calls: &[Call<'_>]) -> Vec<Message> {
    let is_conversation = header.origin.conversation;
    let message = |text: &str, step: usize, is_correction| Message {
        text: text::head(text, MESSAGE).to_owned(),
        calls_before: calls.partition_point(|call| call.step < step),
        is_correction,
    };
    let task = header.task.iter().filter(|_| is_conversation).map(|task| message(task, 0, false));
    let later = steps.iter().enumerate().filter_map(|(at, step)| match step {
        Step::Prompt { text } if is_conversation => Some(message(text, at, false)),
        Step::Correction { text } => Some(message(text, at, true)),
        _ => None,
    });
    task.chain(later).filter(|it| !it.text.is_empty()).collect()
}

impl PastCall {
    fn new(call: &Call<'_>, steps: &[Step]) -> Self {
        let status = match call.reply {
            Reply::Success => Status::Worked,
            // Not every transcript format marks refused calls, so they are also known by their text.
            Reply::Error(output) if signature::is_refusal(output) => Status::NoResult,
            Reply::Error(_) => Status::Failed,
            Reply::HiddenFailure(_) => Status::FailedUnreported,
            Reply::Missing | Reply::Stopped => Status::NoResult,
        };
        let output = call.reply_step.and_then(|at| steps[at].text()).unwrap_or_default();
        let output = match status {
            Status::Failed | Status::FailedUnreported => both_ends(output, FAILURE_OUTPUT),
            Status::Worked | Status::NoResult => text::head(output, SUCCESS_OUTPUT).to_owned(),
        };
        let shell_line = action::shell_line(call.tool, call.input);
        let mut input = call.input.clone();
        trace::each_string(&mut input, &mut |it| *it = text::head(it, INPUT_TEXT).to_owned());
        Self {
            action: Action::of(&Call { input: &input, ..*call }, false),
            shell_line: shell_line.map(|line| text::head(&line, INPUT_TEXT).to_owned()),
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

/// Shortens a text to about `max` bytes by leaving out its middle.
fn both_ends(whole: &str, max: usize) -> String {
    if whole.len() <= max {
        return whole.to_owned();
    }
    format!("{}\n{}", text::head(whole, max / 2), text::tail(whole, max / 2))
}
