//! Gathers the evidence for one topic, from which a person or an agent can write a rule.
//!
//! [`scene`] describes one occurrence with what followed it, `trend` counts the occurrences over
//! time, and [`report`] writes all of the evidence as text. Every quotation is cut to one line,
//! because the history is untrusted text.

mod report;
mod scene;
mod trend;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::cure::{Cure, Fix};
use super::guidance::Line;
use super::history::{PastCall, PastRun, Status};
use super::tally::by_conversation;
use super::{History, Moment, Occurrence, Topic, Topics};
use crate::base::text;
use crate::base::trace::response::{self, Response};
use scene::Scene;
pub use trend::Trend;

/// The size in bytes at which no further example is added to the evidence that is shown for a
/// topic.
const MAX_BYTES: usize = 8000;
/// How many lines of the instruction files are quoted in the evidence for a topic.
const MAX_LINES: usize = 5;
/// The most commands in each list of commonest commands in the evidence for a topic.
const MAX_TALLY: usize = 4;
/// The most working URLs that are listed in the evidence for a topic about a wrong URL.
const MAX_ADDRESSES: usize = 8;
/// How many calls after a failed check are searched for one that passed.
const MAX_LATER_CALLS: usize = 100;
/// The most different wordings of a repeated user instruction that are listed in the evidence for
/// its topic.
const MAX_WORDINGS: usize = 12;
/// The most characters of one quoted command, message or line in the evidence for a topic.
const MAX_QUOTE: usize = 240;

/// What the history shows about one topic.
#[derive(Debug, Serialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub topic: Topic,
    /// How many conversations were searched for topics, whether or not this topic came up in them.
    pub conversations: usize,
    pub first_seen: Option<Timestamp>,
    pub trend: Trend,
    /// The commonest commands with which the topic came up.
    pub commands: Vec<Counted>,
    /// The commands with which agents most often got past the topic's failure.
    pub went_on_with: Vec<Counted>,
    /// The commonest checks, such as test commands, that passed later in the runs where a check of
    /// the same kind had this topic's failure.
    pub passed_later: Vec<Counted>,
    /// For a topic about a wrong URL, the commonest URLs with which the same command worked in any
    /// run, with `N` and `ID` in place of their numbers.
    pub addresses: Vec<Counted>,
    /// The different ways in which users worded the topic's request, at most one from each
    /// conversation.
    pub wordings: Vec<String>,
    /// The lines of the instruction files that bear on the topic.
    pub instruction_lines: Vec<Line>,
    /// A sample of the topic's occurrences, each from another conversation, oldest first.
    pub occurrences: Vec<Scene>,
}

/// A command, with the number of conversations that ran it.
#[derive(Debug, Serialize)]
pub struct Counted {
    pub command: String,
    pub sessions: usize,
}

impl Evidence {
    /// Gathers a topic's evidence, with as many occurrences as fit in about 8 KB of text.
    pub fn of(topics: &Topics, topic: &Topic) -> Self {
        let history = &topics.history;
        let sample = spread_over_conversations(topic, history);
        let quoted = |line: &Line| {
            let mut line = line.clone();
            line.text = text::line(&line.text, MAX_QUOTE);
            line
        };
        let starts = topic.occurrences.iter().filter_map(|it| history.runs[it.run].started);
        let lines = topics.guidance.touching(topic).into_iter().take(MAX_LINES);
        let mut evidence = Self {
            topic: topic.clone(),
            conversations: history.conversations,
            first_seen: starts.min(),
            trend: Trend::of(topic, history, None),
            commands: tally(topic, history, |it, _| Vec::from_iter(call_of(it))),
            went_on_with: tally(topic, history, |it, _| Vec::from_iter(it.resolved_by)),
            passed_later: tally(topic, history, checks_passed_later),
            addresses: addresses_that_worked(topic, history),
            wordings: wordings(&sample),
            instruction_lines: lines.map(quoted).collect(),
            occurrences: Vec::new(),
        };

        let mut room = MAX_BYTES.saturating_sub(evidence.to_text().len());
        for occurrence in sample {
            let scene = Scene::of(occurrence, history);
            let size = report::scene(&scene).len();
            if size > room && !evidence.occurrences.is_empty() {
                break;
            }
            room = room.saturating_sub(size);
            evidence.occurrences.push(scene);
        }
        evidence.occurrences.sort_by_key(|scene| scene.started);
        evidence
    }

    /// Writes the evidence as plain text.
    pub fn to_text(&self) -> String {
        report::whole(self)
    }
}

fn call_of(occurrence: &Occurrence) -> Option<usize> {
    match occurrence.moment {
        Moment::Call(at) => Some(at),
        Moment::Message(_) => None,
    }
}

/// Picks one occurrence of a topic from each conversation, preferring one that the agent got past.
/// They are ordered so that any prefix of the list covers the whole period: the newest, the oldest,
/// and then always the middle between two that were picked.
fn spread_over_conversations<'t>(topic: &'t Topic, history: &History) -> Vec<&'t Occurrence> {
    let mut by_conversation = BTreeMap::new();
    for occurrence in &topic.occurrences {
        let conversation = history.runs[occurrence.run].conversation;
        let picked = by_conversation.entry(conversation).or_insert(occurrence);
        if picked.resolved_by.is_none() && occurrence.resolved_by.is_some() {
            *picked = occurrence;
        }
    }
    // Sorting positions by their reversed bits gives 0, the middle, the quarters, and so on.
    let mut oldest_first: Vec<_> = by_conversation.into_values().enumerate().collect();
    let newest = oldest_first.pop();
    oldest_first.sort_by_key(|(position, _)| position.reverse_bits());
    newest.into_iter().chain(oldest_first).map(|(_, occurrence)| occurrence).collect()
}

/// Lists the calls after a failed check, such as a test run, that ran a check of the same kind and
/// worked. They can show a fix that the agent did not find at once.
fn checks_passed_later(occurrence: &Occurrence, run: &PastRun) -> Vec<usize> {
    let kind_of = |at: usize| run.calls[at].check_kind();
    let Some(failed) = call_of(occurrence).filter(|&at| run.calls[at].has_failed()) else {
        return Vec::new();
    };
    let Some(kind) = kind_of(failed) else { return Vec::new() };
    let later = (failed + 1..run.calls.len()).take(MAX_LATER_CALLS);
    later
        .filter(|&at| run.calls[at].status == Status::Worked && kind_of(at) == Some(kind))
        .collect()
}

/// Counts, for each command, the conversations in which it ran in one of the calls that `pick`
/// selects for an occurrence of a topic.
fn tally(
    topic: &Topic,
    history: &History,
    pick: fn(&Occurrence, &PastRun) -> Vec<usize>,
) -> Vec<Counted> {
    let mut seen = Vec::new();
    for occurrence in &topic.occurrences {
        let run = &history.runs[occurrence.run];
        for PastCall { action, shell_line, .. } in
            pick(occurrence, run).iter().map(|&at| &run.calls[at])
        {
            let command = if shell_line.is_some() { &action.text } else { &action.tool };
            seen.push((run.conversation, text::line(command, MAX_QUOTE)));
        }
    }
    commonest(seen, MAX_TALLY)
}

/// Counts the URLs with which a command worked, if the fix for its failure topic is to use another
/// URL. The fix names only one of them, and a rule may need the others.
fn addresses_that_worked(topic: &Topic, history: &History) -> Vec<Counted> {
    let Some(Cure { fix: Fix::Observed(cure), .. }) = &topic.cure else { return Vec::new() };
    if !matches!(cure.changes[..], [Response::Reshape(..), ..]) {
        return Vec::new();
    }
    let mut seen = Vec::new();
    for run in &history.runs {
        let worked = run.calls.iter().filter(|it| it.status == Status::Worked);
        let same_command = worked.filter(|it| cure.commands.contains(&it.action.head));
        for shape in same_command.filter_map(|it| response::shape(&it.action)) {
            seen.push((run.conversation, text::line(&shape.join("/"), MAX_QUOTE)));
        }
    }
    commonest(seen, MAX_ADDRESSES)
}

/// Lists at most `max` of the commands that several conversations ran, the commonest first. Each
/// command is given with the number of its conversation.
fn commonest(seen: Vec<(usize, String)>, max: usize) -> Vec<Counted> {
    let shared = by_conversation(seen).into_iter().filter(|(_, sessions)| *sessions > 1);
    shared.take(max).map(|(command, sessions)| Counted { command, sessions }).collect()
}

/// Lists the different ways in which people made a request.
fn wordings(sample: &[&Occurrence]) -> Vec<String> {
    let mut wordings = Vec::new();
    for occurrence in sample.iter().filter(|it| call_of(it).is_none()) {
        let words = text::line(&occurrence.quote, MAX_QUOTE);
        if !wordings.contains(&words) && wordings.len() < MAX_WORDINGS {
            wordings.push(words);
        }
    }
    wordings
}
