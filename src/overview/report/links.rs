//! Collects the links from topics, errors and rules to the runs that show them. Each link names a
//! step, which the run's timeline then has to hold.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;

use super::section::Bounded;
use crate::base::text;
use crate::base::trace::{AgentId, RunId};

/// How many of a subject's newest runs get a timeline. The page gives a command for the others.
const LINKED_RUNS: usize = 30;
/// How many steps of one run are marked for one subject.
const STEPS_IN_A_RUN: usize = 3;
/// The most characters that are quoted of a step.
pub const MAX_QUOTE: usize = 300;

/// The steps that links lead to, by their run.
#[derive(Default)]
pub struct Targets(HashMap<RunId, Vec<Target>>);

/// A step that a link leads to.
pub struct Target {
    /// The id of the topic, error or rule that the link starts from.
    pub subject: String,
    pub step: StepAddress,
    /// The line of the step's output that shows the subject, if the step is a failure.
    pub line: Option<String>,
}

/// The ways to say which step of a run is meant.
pub enum StepAddress {
    /// The position of a call among the run's calls.
    Call(usize),
    /// The position of a step, as `digest::positions` counts it.
    Position(usize),
    /// A person's message, with the number of calls that came before it.
    Message { calls_before: usize, text: String },
    /// The first failure that has one of these errors, whose varying parts are masked.
    Failure(Vec<String>),
}

/// One place where a topic or an error came up.
pub struct Occurrence<'a> {
    pub run: &'a RunId,
    pub agent: &'a AgentId,
    pub started: Option<Timestamp>,
    pub step: StepAddress,
    /// The line that shows the subject, if it came up as a failure.
    pub line: Option<&'a str>,
    /// The error, the command or the words, if the page may quote them.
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
    /// Makes a link to each run in which a subject came up. The occurrences must be given run by
    /// run, with the newest run first.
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
