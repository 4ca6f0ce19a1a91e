//! Collects the links from topics, errors and rules to the runs that show them. Each link names a
//! step, which the run's timeline then has to hold.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;

use super::section::Bounded;
use crate::base::text;
use crate::base::trace::{AgentId, RunId};

/// How many of the newest runs of a topic or an error get a timeline on the review desk. For older
/// runs, the page shows a command instead.
const LINKED_RUNS: usize = 30;
/// The most steps in one run's timeline that the review desk marks for one topic or error.
const STEPS_IN_A_RUN: usize = 3;
/// The most characters of a run's step that the review desk quotes in a link to that run.
pub const MAX_QUOTE: usize = 300;

/// The steps that links on the review desk lead to, grouped by their run.
#[derive(Default)]
pub struct Targets(HashMap<RunId, Vec<Target>>);

/// A step in a run's timeline to which the review desk links from a topic, an error or a rule.
pub struct Target {
    /// The id of the topic, error or rule from which the review desk links to this step of a run.
    pub subject: String,
    pub step: StepAddress,
    /// The line of a failed step's output that shows the error which the review desk links from. It
    /// is `None` if the step is not a failure.
    pub line: Option<String>,
}

/// The ways to say which step of a run is meant.
pub enum StepAddress {
    /// A step of a run, identified by the index of its tool call among the run's calls.
    Call(usize),
    /// A step of a run, identified by the number that `digest::positions` gives it, which is the
    /// same in the journal's shortened copy of the run and in the full trace.
    Position(usize),
    /// A person's message in a run, identified by its text and by the number of tool calls that
    /// came before it.
    Message { calls_before: usize, text: String },
    /// The first failed step of a run that has one of these error messages, whose varying parts are
    /// masked.
    Failure(Vec<String>),
}

/// One place where a topic or an error came up.
pub struct Occurrence<'a> {
    pub run: &'a RunId,
    pub agent: &'a AgentId,
    pub started: Option<Timestamp>,
    pub step: StepAddress,
    /// The line of output that shows the topic or the error, if it came up as a failed tool call.
    pub line: Option<&'a str>,
    /// The error, the command or the person's words with which a topic or an error came up, if the
    /// review desk may quote them.
    pub quote: Option<&'a str>,
}

/// One run in which a topic or an error came up.
#[derive(Serialize)]
pub struct Link {
    run: RunId,
    agent: AgentId,
    started: Option<Timestamp>,
    times: usize,
    quote: Option<String>,
}

impl Targets {
    /// Makes the review desk's link to each run in which a topic or an error came up. `subject` is
    /// that topic's or error's id. The occurrences must be given run by run, with the newest run
    /// first.
    pub fn link<'a>(
        &mut self,
        subject: &str,
        occurrences: impl IntoIterator<Item = Occurrence<'a>>,
    ) -> Bounded<Link> {
        let shortened = |whole: &str| text::line(whole, MAX_QUOTE);
        let mut links = Vec::<Link>::new();
        for Occurrence { run, agent, started, step, line, quote } in occurrences {
            if links.last().is_none_or(|last| last.run != *run) {
                let quote = quote.map(shortened);
                links.push(Link {
                    run: run.clone(),
                    agent: agent.clone(),
                    started,
                    times: 0,
                    quote,
                });
            }
            let newest = links.len() - 1;
            links[newest].times += 1;
            if newest < LINKED_RUNS && links[newest].times <= STEPS_IN_A_RUN {
                self.add(run, Target { subject: subject.into(), step, line: line.map(shortened) });
            }
        }
        Bounded::of(links)
    }

    pub fn add(&mut self, run: &RunId, target: Target) {
        self.0.entry(run.clone()).or_default().push(target);
    }

    pub fn in_run(&self, run: &RunId) -> &[Target] {
        self.0.get(run).map_or(&[], Vec::as_slice)
    }
}

/// Writes the command that lists every run with an error that holds this text.
pub fn search_command(error_text: &str) -> String {
    format!("penta library search --error={}", text::shell_word(error_text))
}
