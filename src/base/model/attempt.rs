//! One call of one back end: what goes out, what comes back, and what it costs.

use std::time::{Duration, Instant};

use super::Purpose;

/// Allows for the tokens that a server's chat template puts around a prompt.
const TEMPLATE_TOKENS: u64 = 256;
/// For a back end that reports no usage: high for English, about right for Chinese and code.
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
    /// In and out together, if the back end says.
    pub tokens: Option<u64>,
}

pub enum Ending {
    Whole,
    Truncated,
    /// For a reason such as a content filter, in the back end's word.
    Stopped(String),
}

pub struct Fault {
    pub cause: String,
    pub retry: Retry,
    /// The model may have worked, and how much is unknown.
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

    /// No token is shorter than a byte.
    pub fn most_tokens(&self) -> u64 {
        self.prompt.len() as u64 + TEMPLATE_TOKENS + u64::from(self.max_tokens)
    }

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
    /// Part of a review could read as a pass, so nothing less than all of it is an answer.
    pub fn whole(self) -> Result<String, Fault> {
        Err(Fault::free(match self.ending {
            Ending::Whole if !self.text.trim().is_empty() => return Ok(self.text),
            Ending::Whole => "the reply was empty".into(),
            Ending::Truncated => "the reply was truncated; raise `max_tokens`, or ask less".into(),
            Ending::Stopped(reason) => format!("the reply was stopped early: {reason}"),
        }))
    }
}

impl Fault {
    /// No model has worked on the prompt.
    pub fn free(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry: Retry::Never, may_have_cost: false }
    }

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
