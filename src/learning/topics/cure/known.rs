//! Recognizes the errors of shells and platforms whose cure is common knowledge. They are data, in
//! `known.yaml`.

use std::sync::LazyLock;

use regex::RegexSet;
use serde::Deserialize;

use super::{Known, usual};
use crate::base::{document, text};
use crate::learning::topics::{History, Moment, Occurrence, Topic};

/// How many of a failure topic's most typical occurrences are compared with the well-known shell
/// and platform errors in `known.yaml`.
const SAMPLE: usize = 200;
/// The most well-known shell and platform errors from `known.yaml` that one rule covers.
const MAX_ERRORS: usize = 3;

#[derive(Deserialize)]
struct Table {
    errors: Vec<Known>,
}

/// Counts the conversations in which the standard advice for a well-known shell or platform error
/// would have prevented a topic's failure.
pub fn preventable(known: &Known, topic: &Topic, history: &History) -> usize {
    let Some(only_if) = known.only_if.as_deref().map(text::pattern) else { return topic.sessions };
    let is_preventable = |it: &&Occurrence| {
        let calls = &history.runs[it.run].calls;
        let same_command_worked = match (it.moment, it.resolved_by) {
            (Moment::Call(failed), Some(retry)) => {
                calls[failed].action.operands == calls[retry].action.operands
            }
            _ => false,
        };
        same_command_worked || only_if.is_match(&it.quote)
    };
    let preventable = topic.occurrences.iter().filter(is_preventable);
    usual::count(preventable.map(|it| history.runs[it.run].conversation))
}

/// Lists the well-known errors from `known.yaml` that recur in a failure topic, the commonest
/// first, if they account for half of its conversations. `error` is the text that the topic's
/// errors share.
pub fn find(topic: &Topic, error: &str, history: &History) -> Option<Vec<&'static Known>> {
    static TABLE: LazyLock<(Vec<Known>, RegexSet)> = LazyLock::new(|| {
        const TESTED: &str = "the tests read the known errors";
        let fields = document::plain_yaml(include_str!("known.yaml")).expect(TESTED);
        let Table { errors } = serde_json::from_value(fields.into()).expect(TESTED);
        let patterns = RegexSet::new(errors.iter().map(|it| &it.error)).expect(TESTED);
        (errors, patterns)
    });
    let (errors, patterns) = &*TABLE;
    if let Some(known) = errors.iter().find(|it| it.error == error) {
        return Some(vec![known]);
    }
    let sample = &topic.occurrences[..topic.occurrences.len().min(SAMPLE)];
    let conversation = |it: &Occurrence| history.runs[it.run].conversation;
    let first_match =
        |it: &Occurrence| Some((conversation(it), patterns.matches(&it.quote).iter().next()?));
    let matches: Vec<_> = sample.iter().filter_map(first_match).collect();
    let mut recurring = usual::ranked(matches.iter().copied());
    recurring.truncate(MAX_ERRORS);
    let covered = matches.iter().filter(|(_, at)| recurring.iter().any(|it| it.0 == *at));
    let is_most =
        2 * usual::count(covered.map(|it| it.0)) >= usual::count(sample.iter().map(conversation));
    (is_most && !recurring.is_empty())
        .then(|| recurring.iter().map(|(at, _)| &errors[*at]).collect())
}
