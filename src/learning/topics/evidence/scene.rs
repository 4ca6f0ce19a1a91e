//! Describes one occurrence of a topic: what happened, what was done next, and how that ended.

use jiff::Timestamp;
use serde::Serialize;

use super::MAX_QUOTE;
use crate::base::text;
use crate::base::trace::action::{self, Effect};
use crate::base::trace::{AgentId, RunId, salient};
use crate::learning::topics::history::{Message, PastCall, PastRun, Status};
use crate::learning::topics::{History, Moment, Occurrence};

/// How many of the calls after an occurrence of a topic are shown in its evidence, besides the call
/// that got past the failure.
const CALLS_SHOWN: usize = 3;
/// How many calls after an occurrence of a topic are considered when its evidence shows what the
/// agent did next.
const CALLS_SEARCHED: usize = 12;
/// The most bytes that are quoted of the output of the call in which the topic came up.
const MAX_OUTPUT: usize = 360;
/// The most characters that a topic's evidence quotes of the error of a call that followed an
/// occurrence of the topic.
const MAX_LATER_ERROR: usize = 120;
/// How many bytes of a user's message are quoted as context before the words that a topic is about.
const LEAD_IN: usize = 100;

/// One occurrence of a topic, with what followed it.
#[derive(Debug, Serialize)]
pub struct Scene {
    pub run: RunId,
    pub agent: AgentId,
    pub started: Option<Timestamp>,
    /// The calls and messages in one example of a topic, in order. The first is the occurrence of
    /// the topic itself.
    pub events: Vec<Event>,
}

/// One tool call or user message in an example that is shown as evidence for a topic.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// A person typed these words.
    Said { words: String },
    /// The agent made a tool call. If it failed, `output` has the most informative lines of its
    /// output.
    Called { call: String, result: CallResult, output: Vec<String> },
    /// The agent made this many calls that are not shown.
    Skipped { calls: usize },
}

/// How a tool call ended, in an example that is shown as evidence for a topic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CallResult {
    Worked,
    /// The tool call worked, and got past the failure that the topic is about.
    WentOn,
    Failed,
    /// The call was refused or interrupted, or has no reply on record.
    Stopped,
}

impl Scene {
    pub fn of(occurrence: &Occurrence, history: &History) -> Self {
        let run = &history.runs[occurrence.run];
        let (first, next_call) = match occurrence.moment {
            Moment::Call(at) => (first_call(&run.calls[at]), at + 1),
            Moment::Message(at) => {
                let message = &run.messages[at];
                (said(message, &occurrence.quote), message.calls_before)
            }
        };
        let mut events = vec![first];
        events.extend(what_followed(run, occurrence, next_call));
        Self { run: run.id.clone(), agent: run.agent.clone(), started: run.started, events }
    }
}

/// Lists the most informative calls that followed an occurrence of a topic, from `next_call` on,
/// and then what the user said about them.
fn what_followed(run: &PastRun, occurrence: &Occurrence, next_call: usize) -> Vec<Event> {
    let searched_to = run.calls.len().min(next_call + CALLS_SEARCHED);
    let resolved_by = occurrence.resolved_by.filter(|&at| at >= next_call);
    let next_message = match occurrence.moment {
        Moment::Call(_) => run.messages.iter().find(|it| it.calls_before >= next_call),
        Moment::Message(at) => run.messages.get(at + 1),
    };
    let interrupted_at = next_message.map_or(usize::MAX, |it| it.calls_before);
    let end = resolved_by.unwrap_or(searched_to).min(searched_to).min(interrupted_at);

    // Calls that change something tell more than calls that only look around.
    let mut shown: Vec<_> =
        (next_call..end).filter(|&at| !run.calls[at].action.is_idle()).collect();
    shown.sort_by_key(|&at| run.calls[at].action.effect == Effect::Reads);
    shown.truncate(CALLS_SHOWN);
    shown.extend(resolved_by);
    shown.sort_unstable();

    let last_shown = shown.last().map_or(next_call, |at| at + 1);
    let mut message = next_message.filter(|it| it.calls_before <= last_shown);
    let (mut events, mut expected) = (Vec::new(), next_call);
    for at in shown {
        events.extend(message.take_if(|it| it.calls_before <= at).map(|it| said(it, "")));
        if at > expected {
            events.push(Event::Skipped { calls: at - expected });
        }
        events.push(later_call(&run.calls[at], resolved_by == Some(at)));
        expected = at + 1;
    }
    events.extend(message.map(|it| said(it, "")));
    events
}

/// Quotes a message from a little before the given words, or else from its start.
fn said(message: &Message, words: &str) -> Event {
    let whole = text::line(&message.text, usize::MAX);
    let (before, rest) = whole.split_at(whole.find(&text::line(words, usize::MAX)).unwrap_or(0));
    let lead_in = text::tail(before, LEAD_IN);
    let cut = if lead_in.len() < before.len() { "…" } else { "" };
    Event::Said { words: text::line(&format!("{cut}{lead_in}{rest}"), MAX_QUOTE + LEAD_IN) }
}

fn first_call(call: &PastCall) -> Event {
    let excerpt =
        if call.has_failed() { salient::excerpt(&call.output, MAX_OUTPUT) } else { String::new() };
    let lines = excerpt.lines().map(|line| text::line(line, MAX_QUOTE));
    Event::Called {
        call: in_brief(call),
        result: result_of(call),
        output: lines.filter(|line| line.contains(char::is_alphanumeric)).collect(),
    }
}

fn later_call(call: &PastCall, went_on: bool) -> Event {
    let error = call.has_failed().then(|| salient::headline(&call.output)).flatten();
    let result = match result_of(call) {
        CallResult::Worked if went_on => CallResult::WentOn,
        other => other,
    };
    // The text that was written to a file would crowd out the rest, unless writing it was the cure.
    let is_mere_edit = call.action.effect == Effect::EditsFiles && !went_on;
    let file = ["file_path", "path"].iter().find_map(|key| call.input().get(key)?.as_str());
    let of_file = |file| text::line(&format!("{} {file}", call.action.tool), MAX_QUOTE);
    Event::Called {
        call: file.filter(|_| is_mere_edit).map_or_else(|| in_brief(call), of_file),
        result,
        output: error.map(|line| text::line(line, MAX_LATER_ERROR)).into_iter().collect(),
    }
}

fn result_of(call: &PastCall) -> CallResult {
    match call.status {
        Status::Worked => CallResult::Worked,
        Status::Failed | Status::FailedUnreported => CallResult::Failed,
        Status::NoResult => CallResult::Stopped,
    }
}

/// Describes a call on one line: its shell line, or its tool with its arguments.
fn in_brief(call: &PastCall) -> String {
    let description = call.shell_line.clone().unwrap_or_else(|| {
        format!("{} {}", call.action.tool, action::in_brief(call.input()).unwrap_or_default())
    });
    text::line(&description, MAX_QUOTE)
}
