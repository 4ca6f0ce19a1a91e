//! Collects the tokens of a run's requests, each with what decides its price.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::RandomState;
use jiff::Timestamp;

use crate::base::cost;
use crate::base::trace::usage::{self, ModelUsage, Tier};
use crate::base::trace::{Header, Request, Tokens};

/// The requests to a model, with their tokens, that a transcript has reported so far.
#[derive(Default)]
pub struct Requests {
    all: Vec<Request>,
    /// The position of each request by its id, since hosts repeat one request's usage on several
    /// rows.
    positions: HashMap<String, usize, RandomState>,
    /// How many tool calls the run has made so far.
    pub calls: usize,
    /// Whether the requests that are reported from now on ran in fast mode.
    pub is_fast: bool,
    /// Whether the transcript reports a model request's tokens after the tool calls that its
    /// response made, and not before them.
    pub follow_their_calls: bool,
}

impl Requests {
    /// Records a report on one request. Of several reports, the largest counts, since a streamed
    /// response reports its output as it grows.
    pub fn add(&mut self, id: &str, model: &str, tokens: Tokens, time: Option<Timestamp>) {
        let position = self.positions.get(id).copied();
        if position.is_some_and(|at| self.all[at].usage.tokens.total() >= tokens.total()) {
            return;
        }
        let tier =
            Tier { above: cost::size_exceeded(model, tokens.prompt()), fast: self.is_fast, tokens };
        let usage = ModelUsage::new(tokens, [tier]);
        let Some(at) = position else {
            self.positions.insert(id.to_owned(), self.all.len());
            let calls = self.close_calls();
            return self.all.push(Request { model: model.to_owned(), usage, time, calls });
        };
        let known = &mut self.all[at];
        model.clone_into(&mut known.model);
        known.usage = usage;
    }

    /// Assigns the tool calls since the last usage report to a request. If the format reports usage
    /// after the calls, they are returned for the new request. Otherwise the previous request gets
    /// them, and the returned range is empty.
    fn close_calls(&mut self) -> Range<usize> {
        match self.all.last_mut() {
            last if self.follow_their_calls => {
                return last.map_or(0, |it| it.calls.end)..self.calls;
            }
            Some(last) => last.calls.end = self.calls,
            None => {}
        }
        self.calls..self.calls
    }

    /// Adds the requests and their tokens to a run's header.
    pub fn add_to(mut self, header: &mut Header) {
        self.close_calls();
        for request in &self.all {
            usage::add(&mut header.usage, &request.model, &request.usage);
        }
        header.unstored.requests = self.all;
    }
}
