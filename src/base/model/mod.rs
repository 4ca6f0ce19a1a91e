//! Asks a language model. For each purpose, such as reviewing, the settings name a chain of back
//! ends: servers or commands that are tried in order, within one budget of calls and tokens.
//!
//! [`Models::ask`] is the entry point. `settings` and `backend` parse the configuration, `api` and
//! `command` make one call, `retry` repeats it, and `budget` limits what all calls may spend.
//! `thinking` takes a model's reasoning out of every answer.

mod api;
mod attempt;
mod backend;
mod budget;
mod command;
mod retry;
mod secrets;
mod settings;
mod thinking;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use regex::Regex;
use serde::{Deserialize, Serialize};

pub use backend::{Backend, Kind};
pub use settings::Settings;

use self::attempt::{Fault, Request};
use self::budget::{Budget, Limits};
use crate::base::redact::{Redacted, Redactor};
use crate::base::trace::OWN_CALL_MARK;
use crate::base::{Error, text};

/// The upper limit on a timeout, which keeps a deadline from overflowing the clock's range.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_CAUSE: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Classify,
    Review,
    Solve,
    Reflect,
    Watch,
}

/// A model's complete answer, with its cost and the back ends that failed before it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Answer {
    pub text: String,
    /// The name that the settings give to the model back end which answered.
    pub model: String,
    /// The tokens that were charged to get a model's answer, including those of calls that failed
    /// before it.
    pub tokens: u64,
    pub fallbacks: Vec<Fallback>,
}

/// The reason why a question to a language model got no answer from any of the configured back
/// ends.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub cause: String,
    pub fallbacks: Vec<Fallback>,
}

/// A model back end that gave no answer, with the cause as one line from which secrets are removed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fallback {
    pub model: String,
    pub cause: String,
}

/// The configured model back ends and their budget. A command creates one value and shares it among
/// its threads, so that they all draw on the same budget.
pub struct Models {
    settings: Settings,
    trusted: BTreeSet<String>,
    folder: PathBuf,
    patterns: Vec<Regex>,
    budget: Budget,
}

impl Purpose {
    pub const ALL: [Self; 5] =
        [Self::Classify, Self::Review, Self::Solve, Self::Reflect, Self::Watch];

    pub fn name(self) -> &'static str {
        match self {
            Self::Classify => "classify",
            Self::Review => "review",
            Self::Solve => "solve",
            Self::Reflect => "reflect",
            Self::Watch => "watch",
        }
    }
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Models {
    /// Sets up the models. `trusted` names the back ends that may be used, command back ends run in
    /// `folder`, and `patterns` are the user's own patterns for secrets.
    pub fn new(
        settings: Settings,
        trusted: BTreeSet<String>,
        folder: PathBuf,
        patterns: Vec<Regex>,
    ) -> Self {
        Self { budget: Budget::new(settings.budget), settings, trusted, folder, patterns }
    }

    /// Restricts each question to a model to a single call, with no retry and no fallback to
    /// another model, and to a reply of at most `reply_tokens`.
    pub fn for_one_call(mut self, reply_tokens: u32) -> Self {
        for backend in self.settings.backends.values_mut() {
            backend.max_tokens = backend.max_tokens.min(reply_tokens);
            backend.retries = 0;
        }
        self.settings.drop_fallbacks();
        self
    }

    /// Starts a new budget of at most `tokens`, or of the configured limit if that is lower.
    pub fn with_token_limit(self, tokens: u64) -> Self {
        let limits = self.settings.budget;
        Self { budget: Budget::new(Limits { tokens: tokens.min(limits.tokens), ..limits }), ..self }
    }

    /// Returns whether the token budget covers the most that sending this prompt to the first back
    /// end for `purpose` could cost.
    pub fn can_afford(&self, purpose: Purpose, prompt: &str) -> bool {
        self.settings.chain(purpose).first().is_some_and(|(_, backend)| {
            let request = Request {
                purpose,
                prompt: &with_own_call_mark(prompt),
                max_tokens: backend.max_tokens,
                deadline: Instant::now(),
            };
            self.budget.covers(request.max_cost())
        })
    }

    /// Returns an error unless a trusted model is configured for `purpose`. Call it before work
    /// that is pointless without a model.
    pub fn require(&self, purpose: Purpose) -> Result<(), Error> {
        self.why_unusable(purpose).map_or(Ok(()), |cause| Err(Error::new(cause)))
    }

    fn why_unusable(&self, purpose: Purpose) -> Option<String> {
        let chain = self.settings.chain(purpose);
        if chain.is_empty() {
            return Some(format!("no model is set up to {purpose}; name one under `models`"));
        }
        let (name, _) = chain.iter().find(|(name, _)| !self.is_trusted(name))?;
        Some(format!(
            "the model {} is not trusted in this clone; run `penta trust`, or pass --trust in CI",
            text::code(name, 60)
        ))
    }

    /// Returns whether the settings name a model for `purpose`, whether or not it is trusted.
    pub fn has(&self, purpose: Purpose) -> bool {
        !self.settings.chain(purpose).is_empty()
    }

    pub fn is_trusted(&self, backend: &str) -> bool {
        self.trusted.contains(backend)
    }

    /// Sends a prompt to each model back end that is configured for `purpose` in turn, and returns
    /// the first complete answer. `timeout` covers all back ends and their retries.
    pub fn ask(
        &self,
        purpose: Purpose,
        prompt: &Redacted<String>,
        timeout: Duration,
    ) -> Result<Answer, Failure> {
        let chain = self.settings.chain(purpose);
        if let Some(cause) = self.why_unusable(purpose) {
            return Err(Failure { cause, fallbacks: Vec::new() });
        }
        let prompt = with_own_call_mark(prompt);
        let end = Instant::now() + timeout.min(LONGEST_TIMEOUT);
        let mut fallbacks = Vec::new();
        let mut tokens = 0;
        for (at, &(name, backend)) in chain.iter().enumerate() {
            let now = Instant::now();
            let left = end.saturating_duration_since(now);
            // With an even share, a back end that hangs leaves time for those after it.
            let share = backend.timeout.unwrap_or(left.div_f64((chain.len() - at) as f64));
            let deadline = now + share.min(left);
            let request =
                Request { purpose, prompt: &prompt, max_tokens: backend.max_tokens, deadline };
            let model = name.to_owned();
            match retry::until_answered(backend.retries, deadline, || {
                self.call(backend, &request, &mut tokens)
            }) {
                Ok(text) => return Ok(Answer { text, model, tokens, fallbacks }),
                Err(cause) => {
                    fallbacks.push(Fallback { model, cause: self.redact_and_shorten(&cause) })
                }
            }
        }
        let causes: Vec<_> = fallbacks.iter().map(Fallback::to_string).collect();
        Err(Failure { cause: format!("no model answered ({})", causes.join("; ")), fallbacks })
    }

    /// Makes one call to a back end, charges its cost to the budget, and adds the cost to `tokens`.
    fn call(
        &self,
        backend: &Backend,
        request: &Request,
        tokens: &mut u64,
    ) -> Result<String, Fault> {
        if request.time_left().is_zero() {
            return Err(Fault::free("no time was left to ask it"));
        }
        let reservation =
            self.budget.reserve(request.max_cost(), request.deadline).map_err(Fault::free)?;
        let reply = match &backend.kind {
            Kind::Api(endpoint) => api::call(endpoint, request),
            Kind::Command(line) => command::call(line, &self.folder, request),
        };
        let cost = request.cost(&reply);
        reservation.settle(cost);
        *tokens = tokens.saturating_add(cost);
        reply?.into_answer(request.prompt)
    }

    /// Makes the cause of a failure safe to store. Secrets are removed before the text is
    /// shortened, because shortening could split a secret so that it is no longer recognized.
    fn redact_and_shorten(&self, cause: &str) -> String {
        let cause = secrets::without_keys(cause, self.settings.key_variables());
        text::line(&Redactor::new(&self.patterns).text(&cause), MAX_CAUSE)
    }
}

/// Prefixes a prompt with `[penta:internal]`, by which an import of a host's transcripts recognizes
/// penta's own model calls.
fn with_own_call_mark(prompt: &str) -> String {
    format!("{OWN_CALL_MARK}\n{prompt}")
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.model, self.cause)
    }
}
