//! Defines the request, the reply and the cost of one call to a model back end.

use std::time::{Duration, Instant};

use super::{Purpose, thinking};

/// An allowance for the tokens that a server's chat template adds around a prompt.
const TEMPLATE_TOKENS: u64 = 256;
/// The bytes per token that are assumed when a back end reports no usage. This overestimates the
/// tokens of English text, and is about right for Chinese and for code.
const BYTES_PER_TOKEN: u64 = 3;

pub struct Request<'a> {
    pub purpose: Purpose,
    pub prompt: &'a str,
    pub max_tokens: u32,
    pub deadline: Instant,
}

pub struct Reply {
    pub text: String,
    pub ending: Ending,
    /// The input and output tokens of one model call together, if the model's server or command
    /// reports them.
    pub tokens: Option<u64>,
}

/// The way in which a model's reply ended.
pub enum Ending {
    Complete,
    Truncated,
    /// The model's server stopped the reply early, for example by a content filter. The text is the
    /// reason that the server gave.
    Stopped(String),
}

/// A failed call to a model, with its cause and whether the call is worth retrying.
pub struct Fault {
    pub cause: String,
    pub retry: Retry,
    /// Whether the model may have processed the prompt, and so used an unknown number of tokens.
    may_have_cost: bool,
}

#[derive(Clone, Copy)]
pub enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Request<'_> {
    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Returns the most tokens that this request could cost, given that no token is shorter than a
    /// byte.
    pub fn max_cost(&self) -> u64 {
        self.prompt.len() as u64 + TEMPLATE_TOKENS + u64::from(self.max_tokens)
    }

    /// Returns the tokens to charge for a call: the reported usage, or else an estimate.
    pub fn cost(&self, reply: &Result<Reply, Fault>) -> u64 {
        let estimate = |bytes: usize| (bytes as u64).div_ceil(BYTES_PER_TOKEN);
        match reply {
            Ok(Reply { tokens: Some(tokens @ 1..), .. }) => *tokens,
            Ok(Reply { text, .. }) => estimate(self.prompt.len() + text.len()),
            Err(fault) if fault.may_have_cost => {
                estimate(self.prompt.len()) + u64::from(self.max_tokens)
            }
            Err(_) => 0,
        }
    }
}

impl Reply {
    /// Returns the reply's text without the model's reasoning, if it is complete and not empty. A
    /// partial reply is a failure, because part of a review could read as a pass.
    pub fn into_answer(self, prompt: &str) -> Result<String, Fault> {
        let cause = match self.ending {
            Ending::Complete => match thinking::answer_in(&self.text, prompt) {
                Some(answer) if !answer.trim().is_empty() => return Ok(answer.to_owned()),
                Some(_) => "the reply was empty".into(),
                None => "the reply ended while the model was still reasoning".into(),
            },
            Ending::Truncated => "the reply was truncated; raise `max_tokens`, or ask less".into(),
            Ending::Stopped(reason) => format!("the reply was stopped early: {reason}"),
        };
        Err(Fault::free(cause))
    }
}

impl Fault {
    /// Describes a failed model call for which no tokens are to be charged, because no model
    /// processed the prompt or its reply has been charged already.
    pub fn free(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry: Retry::Never, may_have_cost: false }
    }

    /// Describes a failed call that the model may have processed, so that an estimate of its tokens
    /// is charged to the budget.
    pub fn costly(cause: impl ToString) -> Self {
        Self { may_have_cost: true, ..Self::free(cause) }
    }

    pub fn timed_out(after: Duration) -> Self {
        Self::costly(format!("timed out after {:.1} s", after.as_secs_f64()))
    }

    pub fn retry(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }
}
