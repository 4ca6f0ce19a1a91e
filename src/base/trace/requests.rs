//! Defines what a transcript tells of a run beyond its steps: each request to a model, and the
//! folder that the agent worked in.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::usage::{ModelUsage, Usage};

/// The facts about a run that are known only while its transcript is read. They are not redacted,
/// and only the numbers of a [`StoredRequest`] are ever stored.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Unstored {
    /// The requests that the run made to a model, in order. The list is empty if the run's source
    /// has only token totals.
    pub requests: Vec<Request>,
    /// The folder that the agent started in, if the transcript names it.
    pub folder: Option<String>,
}

/// One request to a model.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub model: String,
    pub usage: ModelUsage,
    pub time: Option<Timestamp>,
    /// The positions, among the run's tool calls, of the calls that the model made in its response
    /// to this request.
    pub calls: Range<usize>,
}

/// What a run's trace keeps of a request that led to tool calls, so that those calls can be priced
/// later. It holds only numbers, and so needs no redaction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredRequest {
    /// The position of the request's model in the run's usage, which is sorted by name.
    model: usize,
    calls: Range<usize>,
    usage: ModelUsage,
}

impl StoredRequest {
    /// Returns `None` if the request led to no call, or if the run's usage lacks its model.
    pub fn of(request: Request, of_run: &Usage) -> Option<Self> {
        let model = of_run.keys().position(|name| *name == request.model)?;
        let Request { calls, usage, .. } = request;
        (!calls.is_empty()).then_some(Self { model, calls, usage })
    }

    /// Returns `None` if the run's usage lacks the request's model.
    pub fn into_request(self, of_run: &Usage) -> Option<Request> {
        let model = of_run.keys().nth(self.model)?.clone();
        Some(Request { model, usage: self.usage, time: None, calls: self.calls })
    }
}
