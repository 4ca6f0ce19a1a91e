//! Makes a request's title out of a clause that a person typed.

use super::clause::{Clause, Force, Mood};
use super::corpus::Saying;
use super::group::Group;
use super::vocabulary::{Class, Word};
use crate::base::relevance::is_unspaced;

/// The most words that a user's clause can have and still be preferred as the title of a topic.
const MAX_WORDS: usize = 14;
/// The fewest words that a user's clause needs to be understood alone, and so to be preferred as
/// the title of a topic.
const MIN_WORDS: usize = 3;
/// The polite or filler words, in stemmed form, that are trimmed from the end of a user's clause
/// when it becomes a topic's title.
const CLOSING_COURTESIES: [&str; 7] = ["pleas", "pls", "thank", "again", "too", "as wel", "now"];

/// The words, such as "this", that refer to something outside their clause, and so make a user's
/// clause a poor title for a topic.
const POINTING: [&str; 5] = ["that", "this", "these", "those", "it"];

/// Tells whether a clause says when its request holds.
pub fn has_condition(clause: &Clause<'_>) -> bool {
    clause.words.iter().any(|it| matches!(it.class, Class::Condition | Class::Before))
}

/// Scores how well a user's clause would serve as the title of a repeated request. The best clause
/// is typical, short, self-contained and worded as a rule. `is_conditional` says that users mostly
/// attach a condition to the request.
pub fn merit(saying: &Saying<'_>, group: &Group, is_conditional: bool) -> f64 {
    let clause = &saying.clause;
    let words = trimmed(clause);
    let has_number = words.iter().any(|it| it.key.starts_with(|c: char| c.is_ascii_digit()));
    let points_back = words.iter().any(|it| POINTING.contains(&&*it.key));
    let factors = [
        (points_back, 0.6),
        (words.first().is_some_and(|it| it.class == Class::Question), 0.3),
        (is_conditional && !has_condition(clause), 0.6),
        (clause.mood != Mood::Order, 0.5),
        (clause.force >= Force::Firm, 1.2),
        (words.len() < MIN_WORDS, 0.8),
        (words.len() > MAX_WORDS, 0.7),
        (has_number, 0.7),
    ];
    let factor: f64 = factors.iter().filter(|it| it.0).map(|it| it.1).product();
    // Of two clauses that are otherwise alike, the shorter one wins.
    group.centrality(saying) * factor / (1.0 + words.len() as f64 / 100.0)
}

/// Turns a user's clause into a topic's title, without words such as "please" and with a capital
/// first letter.
pub fn of(clause: &Clause<'_>) -> String {
    let words = trimmed(clause);
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return String::new() };
    let sentence = clause.sentence;
    // A word's span leaves out the quotes and signs that are attached to it, as in `--force`.
    let is_attached = |c: char| c.is_ascii_punctuation() && !",;:!?()".contains(c);
    let start = sentence[..first.span.start].trim_end_matches(is_attached).len();
    let is_unlisted = |c: char| is_attached(c) || (is_unspaced(c) && is_last(last, clause));
    let end = sentence.len() - sentence[last.span.end..].trim_start_matches(is_unlisted).len();
    let mut title = sentence[start..end].trim_end_matches(['.', '\\']).replace(" please ", " ");
    for (opening, closing) in [('(', ')'), ('（', '）')] {
        if title.matches(opening).count() > title.matches(closing).count() {
            title.push(closing);
        }
    }
    if title.matches('`').count() % 2 == 1 {
        title = title.replace('`', "");
    }
    let is_name = matches!(first.class, Class::Name | Class::Other | Class::InstructionFile);
    if let Some(initial) = title.get_mut(..1).filter(|_| !is_name) {
        initial.make_ascii_uppercase();
    }
    title
}

fn is_last(word: &Word, clause: &Clause<'_>) -> bool {
    clause.words.last().is_some_and(|it| it.span == word.span)
}

/// Returns a clause's words without the fillers, courtesies and reproaches at its ends.
fn trimmed<'a>(clause: &'a Clause<'_>) -> &'a [Word] {
    use Class::*;
    let mut words = &clause.words[..];
    let is_unspaced = |word: &Word| clause.sentence[word.span.clone()].starts_with(is_unspaced);
    // What stands before the first pause is no part of the request if it has no subject.
    if let Some(pause) =
        words.iter().take_while(|it| !it.class.is_content()).position(|it| it.class == Pause)
        && !words[..pause]
            .iter()
            .any(|it| matches!(it.class, Before | Condition | Never | Prohibition))
    {
        words = &words[pause..];
    }
    while let [first, rest @ ..] = words {
        let is_courtesy = matches!(first.class, Request | Remember) && !is_unspaced(first);
        let is_link = words.len() < clause.words.len() && ["to", "that"].contains(&&*first.key);
        if !(matches!(first.class, Filler | Joint | Pause) || is_courtesy || is_link) {
            break;
        }
        words = rest;
    }
    while let [rest @ .., last] = words {
        let stands_alone = rest.last().is_some_and(|it| it.class == Pause);
        let is_padding =
            (last.class == Filler && stands_alone) || CLOSING_COURTESIES.contains(&&*last.key);
        if !(matches!(last.class, Joint | Pause) || is_padding) {
            break;
        }
        words = rest;
    }
    words
}
