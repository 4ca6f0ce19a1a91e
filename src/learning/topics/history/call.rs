//! Holds one tool call of a past run. What takes long to work out about it is worked out when it is
//! first needed, since most calls have nothing to do with any topic.

use std::mem::take;
use std::ops::Deref;
use std::sync::OnceLock;

use serde_json::Value;

use super::shortening::{self, Limits};
use crate::base::trace::action::{self, Action, Effect, Style};
use crate::base::trace::failure::{self, CheckKind};
use crate::base::trace::{Call, Reply, Step, signature};

/// The bytes of memory that an [`Action`] is taken to need, apart from its words.
const ACTION_SIZE: usize = 1024;

/// A tool call, with how it ended.
#[derive(Debug)]
pub struct PastCall {
    pub action: LazyAction,
    /// The whole shell line, if the call was to a shell.
    pub shell_line: Option<String>,
    /// The number of the agent's turn. Calls with the same turn were issued together.
    pub turn: usize,
    pub status: Status,
    /// The output of the tool call. A failed call keeps much of its output, and a successful call
    /// only the start.
    pub output: String,
    check: OnceLock<Option<CheckKind>>,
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

/// A call's [`Action`], to which it dereferences. The fields that every call needs are stored
/// directly. For a call with named arguments, the rest is worked out on first use.
#[derive(Debug)]
pub struct LazyAction {
    pub tool: String,
    pub style: Style,
    pub head: String,
    pub effect: Effect,
    input: Value,
    /// The hash of the whole input, if `input` has been shortened.
    input_hash: Option<String>,
    whole: OnceLock<Box<Action>>,
}

/// The positions of a tool call and its reply among a run's steps, with the call's turn and how it
/// ended.
pub struct Place {
    step: usize,
    reply_step: Option<usize>,
    turn: usize,
    status: Status,
}

impl Place {
    pub fn of(call: &Call<'_>) -> Self {
        let status = match call.reply {
            Reply::Success => Status::Worked,
            // Not every transcript format marks refused calls, so they are also known by their text.
            Reply::Error(output) if signature::is_refusal(output) => Status::NoResult,
            Reply::Error(_) => Status::Failed,
            Reply::HiddenFailure(_) => Status::FailedUnreported,
            Reply::Missing | Reply::Stopped => Status::NoResult,
        };
        Self { step: call.step, reply_step: call.reply_step, turn: call.turn, status }
    }
}

impl PastCall {
    /// Moves a call's input and output out of a run's steps.
    pub(super) fn take(place: &Place, steps: &mut [Step], limits: Limits) -> Self {
        let &Place { step, reply_step, turn, status } = place;
        let mut output =
            reply_step.and_then(|at| steps[at].text_mut()).map(take).unwrap_or_default();
        limits.cut_output(&mut output, status.is_failure());
        let (tool, mut input, mut input_hash) = match &mut steps[step] {
            Step::ToolCall { tool, input, input_hash, .. } => {
                (take(tool), take(input), take(input_hash))
            }
            // An error that answers no call counts as a call with an empty tool name.
            _ => Default::default(),
        };
        limits.cut_input(&tool, &mut input, &mut input_hash);
        let shell_line = action::shell_line(&tool, &input);
        let action = LazyAction::new(tool, input, input_hash, shell_line.as_deref());
        Self { action, shell_line, turn, status, output, check: OnceLock::new() }
    }

    /// Returns the call's input, with its long texts shortened.
    pub fn input(&self) -> &Value {
        &self.action.input
    }

    /// Tells whether the call failed, whether or not its host reported an error.
    pub fn has_failed(&self) -> bool {
        self.status.is_failure()
    }

    /// Tells which kind of check the call's shell line runs, if it runs one.
    pub fn check_kind(&self) -> Option<CheckKind> {
        *self.check.get_or_init(|| failure::check_kind(self.shell_line.as_deref()?))
    }

    /// Estimates how many bytes of memory the call takes.
    pub(super) fn memory_size(&self) -> usize {
        // A line is also held as its action's text, and as its operands.
        let line = self.shell_line.as_ref().map_or(0, |it| ACTION_SIZE + 3 * it.len());
        size_of::<Self>() + shortening::memory_size(self.input()) + line + self.output.len()
    }
}

impl Status {
    fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::FailedUnreported)
    }
}

impl LazyAction {
    fn new(tool: String, input: Value, input_hash: Option<String>, line: Option<&str>) -> Self {
        let call = Call { input_hash: input_hash.as_deref(), ..Call::unanswered(&tool, &input) };
        let whole = OnceLock::new();
        let (style, head, effect) = match Action::of_text(&call, line, false) {
            Some(action) => {
                let action = whole.get_or_init(|| Box::new(action));
                (action.style, action.head.clone(), action.effect)
            }
            None => (Style::Structured, tool.clone(), action::effect_of_tool(&tool)),
        };
        Self { tool, style, head, effect, input, input_hash, whole }
    }
}

impl Deref for LazyAction {
    type Target = Action;

    fn deref(&self) -> &Action {
        let Self { tool, input, input_hash, whole, .. } = self;
        whole.get_or_init(|| Box::new(Action::of_arguments(tool, input, input_hash.as_deref())))
    }
}
