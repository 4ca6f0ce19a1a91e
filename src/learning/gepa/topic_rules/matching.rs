//! Tells which suggestions are about a topic. A topic's id can change as the history grows, and can
//! differ between clones, so a suggestion is also matched by where the topic came up and by what it
//! is about.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::base::relevance::content_terms;
use crate::base::trace::{RunId, signature};
use crate::base::{hash, text};
use crate::knowledge::skill::{Evidence, Kind, Suggestion, TopicRecord};
use crate::learning::gepa::wording::quote;
use crate::learning::topics::failure::Failure;
use crate::learning::topics::{History, Moment, Occurrence, Subject, Topic, Topics};

/// How many hashed positions of its topic's occurrences a suggestion stores, so that the topic can
/// be recognised if its id changes.
const SAMPLE: usize = 12;
/// How many hex digits a suggestion stores of the hash that identifies each occurrence of its
/// topic.
const HASH_DIGITS: usize = 8;
/// How many bytes at the start of a user's quoted request are used to locate it in the user's
/// message.
const REQUEST_START: usize = 24;
/// How many of a repeated user request's most distinctive words a rule must contain to count as
/// being about that request.
const TELLING_TERMS: usize = 3;

/// A topic with the hashes of its occurrences, for finding the suggestions that are about it even
/// if its id has changed.
pub struct Identity<'a> {
    topic: &'a Topic,
    topics: &'a Topics,
    /// For each occurrence of the topic, a hash of its run and its position in that run.
    places: OnceCell<BTreeSet<String>>,
}

impl<'a> Identity<'a> {
    pub fn of(topic: &'a Topic, topics: &'a Topics) -> Self {
        Self { topic, topics, places: OnceCell::new() }
    }

    /// Tells whether a suggestion, for a topic or from a mined lesson, is about this topic.
    pub fn is_subject_of(&self, suggestion: &Suggestion) -> bool {
        let Some(record) = &suggestion.topic else {
            return match (&suggestion.evidence, &self.topic.subject) {
                (Some(evidence), Subject::Failure(failure)) => {
                    is_lesson_of(evidence, failure) || self.is_source_of(evidence)
                }
                _ => false,
            };
        };
        if record.id == self.topic.id.as_str() {
            return true;
        }
        let is_alike = match (&self.topic.subject, suggestion.kind) {
            (Subject::Failure(failure), Kind::Recovery) => {
                is_same_failure(record, failure) || self.overlaps(record)
            }
            (Subject::Instruction(request), Kind::Path) => {
                self.overlaps(record) || has_terms(&suggestion.rule, &request.terms)
            }
            (Subject::Command(_), Kind::Tools) => self.overlaps(record),
            _ => false,
        };
        // One call or message can show two topics, so a topic that kept its id keeps its suggestion
        // to itself.
        is_alike && self.topics.all.iter().all(|other| other.id.as_str() != record.id)
    }

    /// Tells whether a lesson was learned from this topic: most of its example runs have its error
    /// at a place where the topic came up. The two may word that error differently.
    fn is_source_of(&self, lesson: &Evidence) -> bool {
        let is_in = |run: &&RunId| {
            self.topic.occurrences.iter().any(|it| {
                self.topics.history.runs[it.run].id == **run
                    && it
                        .error
                        .as_deref()
                        .is_some_and(|line| lesson.errors().any(|error| is_same_error(error, line)))
            })
        };
        2 * lesson.supporting.iter().filter(is_in).count() > lesson.supporting.len()
    }

    /// Tells whether a suggestion's stored sample of occurrences matches this topic: half of the
    /// sample are occurrences of the topic, or half of the topic's occurrences are in the sample.
    fn overlaps(&self, record: &TopicRecord) -> bool {
        let places = self.places.get_or_init(|| {
            self.topic.occurrences.iter().map(|it| place(it, &self.topics.history)).collect()
        });
        let sample: Vec<_> = record.sample.split_whitespace().collect();
        let shared = sample.iter().filter(|it| places.contains(**it)).count();
        shared > 0 && 2 * shared >= sample.len().min(places.len())
    }
}

/// Hashes the position of one occurrence of a topic in each of its newest conversations, which are
/// the last to leave the archive. A suggestion stores the hashes to recognise its topic later.
pub fn sample(topic: &Topic, history: &History) -> String {
    let mut newest_first: Vec<_> = topic.occurrences.iter().collect();
    newest_first.sort_by_key(|it| Reverse(it.run));
    let mut conversations = BTreeSet::new();
    newest_first.retain(|it| conversations.insert(history.runs[it.run].conversation));
    let places: Vec<_> = newest_first.iter().take(SAMPLE).map(|it| place(it, history)).collect();
    places.join(" ")
}

/// Hashes an occurrence's run and its position in that run. No text goes into the hash, since a
/// short text could be guessed from it.
fn place(occurrence: &Occurrence, history: &History) -> String {
    let run = &history.runs[occurrence.run];
    let position = match occurrence.moment {
        Moment::Call(at) => format!("call {at}"),
        Moment::Message(at) => {
            let start = text::head(&occurrence.quote, REQUEST_START);
            let offset = run.messages.get(at).and_then(|it| it.text.find(start));
            format!("message {at} byte {}", offset.unwrap_or(0))
        }
    };
    hash::of(&[run.id.as_str(), &position])[..HASH_DIGITS].to_owned()
}

/// Tells whether a topic's suggestion is about the error of a mined lesson.
pub fn covers(suggestion: &Suggestion, lesson: &Evidence) -> bool {
    let Some(TopicRecord { error: Some(error), command, .. }) = &suggestion.topic else {
        return false;
    };
    is_about(lesson, error, command.as_deref())
}

fn is_lesson_of(lesson: &Evidence, failure: &Failure) -> bool {
    is_about(lesson, &failure.error, failure.command.as_deref())
}

fn is_about(lesson: &Evidence, error: &str, command: Option<&str>) -> bool {
    let is_same_command =
        |command: &str| command.starts_with(&lesson.command) || lesson.command.starts_with(command);
    command.is_none_or(is_same_command) && lesson.errors().any(|it| is_same_error(it, error))
}

fn is_same_failure(record: &TopicRecord, failure: &Failure) -> bool {
    record.command == failure.command.as_deref().map(quote::command)
        && record.error.as_ref().is_some_and(|it| is_same_error(it, &failure.error))
}

fn is_same_error(a: &str, b: &str) -> bool {
    let fits = |a: &str, b: &str| quote::fits(a, b) || quote::fits(a, &signature::of(b));
    !quote::error(a).is_empty() && (fits(a, b) || fits(b, a))
}

/// Tells whether a rule contains the most distinctive words of a repeated user request. That
/// matches the two even in a clone which has none of the conversations that the rule came from.
fn has_terms(rule: &str, terms: &[String]) -> bool {
    let in_rule = content_terms(rule);
    terms.len() > 1 && terms.iter().take(TELLING_TERMS).all(|term| in_rule.contains(term))
}
