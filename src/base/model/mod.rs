//! Asking a model: a chain of back ends for each purpose, tried in order, within one budget.

mod api;
mod attempt;
mod backend;
mod budget;
mod command;
mod retry;
mod secrets;
mod settings;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use regex::Regex;
use serde::{Deserialize, Serialize};

pub use backend::{Backend, Kind};
pub use settings::Settings;

use self::attempt::{Fault, Reply, Request};
use self::budget::{Budget, Limits};
use crate::base::redact::{Redacted, Redactor};
use crate::base::trace::OWN_CALL_MARK;
use crate::base::{Error, text};

/// Keeps a deadline within what a clock can hold.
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

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Answer {
    pub text: String,
    /// The name of the back end that answered.
    pub model: String,
    /// All that asking was charged, failed calls included.
    pub tokens: u64,
    pub fallbacks: Vec<Fallback>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub cause: String,
    pub fallbacks: Vec<Fallback>,
}

/// A back end that gave no answer. The cause is one line, and holds no key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fallback {
    pub model: String,
    pub cause: String,
}

/// It holds the budget, so a command makes one and shares it among its threads.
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
    /// `trusted` names the back ends that may be used, commands run in `folder`, and `patterns`
    /// are the user's own for secrets.
    pub fn new(
        settings: Settings,
        trusted: BTreeSet<String>,
        folder: PathBuf,
        patterns: Vec<Regex>,
    ) -> Self {
        Self { budget: Budget::new(settings.budget), settings, trusted, folder, patterns }
    }

    /// The same with a short reply, and with no retry or fallback that would be a second call.
    pub fn for_one_call(mut self, reply_tokens: u32) -> Self {
        for backend in self.settings.backends.values_mut() {
            (backend.max_tokens, backend.retries) = (backend.max_tokens.min(reply_tokens), 0);
        }
        self.settings.drop_fallbacks();
        self
    }

    /// The same with no more than this many tokens to spend.
    pub fn within(self, tokens: u64) -> Self {
        let limits = self.settings.budget;
        Self { budget: Budget::new(Limits { tokens: tokens.min(limits.tokens), ..limits }), ..self }
    }

    /// Whether the budget covers the most that the first call could cost.
    pub fn can_afford(&self, purpose: Purpose, prompt: &str) -> bool {
        self.settings.chain(purpose).first().is_some_and(|(_, backend)| {
            let (prompt, max_tokens, deadline) =
                (&marked(prompt), backend.max_tokens, Instant::now());
            self.budget.covers(Request { purpose, prompt, max_tokens, deadline }.most_tokens())
        })
    }

    /// For work that is pointless without a model: refuses before any of it is done.
    pub fn demand(&self, purpose: Purpose) -> Result<(), Error> {
        self.obstacle(purpose).map_or(Ok(()), |cause| Err(Error::new(cause)))
    }

    fn obstacle(&self, purpose: Purpose) -> Option<String> {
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

    /// Whether the settings name a model for this, trusted or not.
    pub fn has(&self, purpose: Purpose) -> bool {
        !self.settings.chain(purpose).is_empty()
    }

    pub fn is_trusted(&self, backend: &str) -> bool {
        self.trusted.contains(backend)
    }

    /// The first whole answer along the chain. `timeout` covers all back ends and their retries.
    pub fn ask(
        &self,
        purpose: Purpose,
        prompt: &Redacted<String>,
        timeout: Duration,
    ) -> Result<Answer, Failure> {
        let chain = self.settings.chain(purpose);
        if let Some(cause) = self.obstacle(purpose) {
            return Err(Failure { cause, fallbacks: Vec::new() });
        }
        let prompt = marked(prompt);
        let end = Instant::now() + timeout.min(LONGEST_TIMEOUT);
        let (mut fallbacks, mut tokens) = (Vec::new(), 0);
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
                Err(cause) => fallbacks.push(Fallback { model, cause: self.fit_to_keep(&cause) }),
            }
        }
        let causes: Vec<_> = fallbacks.iter().map(Fallback::to_string).collect();
        Err(Failure { cause: format!("no model answered ({})", causes.join("; ")), fallbacks })
    }

    /// One call, charged to the budget and added to `tokens`.
    fn call(
        &self,
        backend: &Backend,
        request: &Request,
        tokens: &mut u64,
    ) -> Result<String, Fault> {
        if request.time_left().is_zero() {
            return Err(Fault::free("no time was left to ask it"));
        }
        let held =
            self.budget.hold(request.most_tokens(), request.deadline).map_err(Fault::free)?;
        let reply = match &backend.kind {
            Kind::Api(endpoint) => api::call(endpoint, request),
            Kind::Command(line) => command::call(line, &self.folder, request),
        };
        let cost = request.cost(&reply);
        held.settle(cost);
        *tokens = tokens.saturating_add(cost);
        reply.and_then(Reply::whole)
    }

    /// Secrets go before the cut, which could split one.
    fn fit_to_keep(&self, cause: &str) -> String {
        let cause = secrets::without_keys(cause, self.settings.key_variables());
        text::line(&Redactor::new(&self.patterns).text(&cause), MAX_CAUSE)
    }
}

fn marked(prompt: &str) -> String {
    format!("{OWN_CALL_MARK}\n{prompt}")
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.model, self.cause)
    }
}
