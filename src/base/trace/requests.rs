//! Defines what a transcript tells of a run beyond what is archived: each request to a model, and
//! the folder that the agent worked in.

use std::ops::Range;

use jiff::Timestamp;

use super::usage::ModelUsage;

/// The facts about a run that are known only while its transcript is read. They are not redacted,
/// and are never stored.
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
