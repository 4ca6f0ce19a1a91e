//! Compares lines with a topic or a rule by the words that they share.

use std::collections::BTreeSet;

use super::line::{self, Form, Line};
use super::tone;
use crate::base::relevance::{content_terms, inverse_document_frequency, is_generic_term};
use crate::base::text;
use crate::learning::topics::Topic;

/// How many of a repeated user request's search terms a sentence of an instruction file must
/// contain to count as already making that request.
const TERMS_OF_A_REQUEST: usize = 3;
/// The most lines of instruction files that are listed as relevant to a topic.
const MAX_TOUCHING: usize = 5;
/// How many quotations of a topic's occurrences are used to compare the topic with the lines of
/// instruction files.
const QUOTES: usize = 20;

/// Finds the sentence of an instruction file that already asks for what users keep asking for, and
/// returns its place as `path:line`. `terms` are the search terms of the request, the most
/// distinctive first.
pub fn asking(lines: &[Line], terms: &[String], topic: &Topic) -> Option<String> {
    let wanted = &terms[..terms.len().min(TERMS_OF_A_REQUEST)];
    if wanted.iter().all(|term| is_generic_term(term)) {
        return None;
    }
    let quotes: Vec<_> = topic.occurrences.iter().take(QUOTES).map(|it| &*it.quote).collect();
    let forbidding = quotes.iter().filter(|quote| tone::has_negation(quote)).count();
    let asks_for_it = |sentence: &&str| {
        let has = content_terms(sentence);
        // People may word one request with or without a negation, so only a clear opposite counts.
        let is_opposite = match tone::ends_negated(sentence) {
            true => forbidding == 0,
            false => forbidding == quotes.len() && !tone::has_negation(sentence),
        };
        // "Update the changelog" has no word that marks a rule, but it is about nothing else.
        let is_only_that = wanted.len() > 1 && has.len() <= 2 * wanted.len();
        let is_a_rule = is_only_that || tone::is_a_rule(sentence);
        wanted.iter().all(|term| has.contains(term)) && is_a_rule && !is_opposite
    };
    let has_terms = |line: &&Line| wanted.iter().all(|term| line.terms().contains(term));
    lines.iter().filter(|line| line.form == Form::Prose).filter(has_terms).find_map(|line| {
        let sentence = tone::sentences(&line.text).into_iter().find(asks_for_it)?;
        Some(line.at(text::range_in(&line.text, sentence).start).place())
    })
}

/// Finds a line of an instruction file that says what a rule says: it has the rule's code spans and
/// four fifths of its search terms, and a negation only if the rule has one.
pub fn stating<'g>(lines: &'g [Line], rule: &str) -> Option<&'g Line> {
    let wanted = content_terms(rule);
    let code: Vec<_> = rule.split('`').skip(1).step_by(2).collect();
    lines.iter().filter(|line| line.form != Form::Code).find(|line| {
        let shared = wanted.intersection(line.terms()).count();
        let agrees_on = |code: &&str| {
            let at = |text| line::find_name(text, code);
            at(&line.text).zip(at(rule)).is_some_and(|(ours, theirs)| {
                line.forbids(ours) == tone::is_negated_at(rule, theirs)
            })
        };
        shared > 0
            && 5 * shared >= 4 * wanted.len()
            && code.iter().all(agrees_on)
            && (!code.is_empty() || tone::has_negation(rule) == tone::has_negation(&line.text))
    })
}

/// Lists the few lines of instruction files that share the most distinctive words with a topic, the
/// closest first. `names` are the topic's commands, each of which counts as much as all its other
/// words.
pub fn touching<'g>(lines: &'g [Line], topic: &Topic, names: &[String]) -> Vec<&'g Line> {
    let weighed = |term: String| {
        let matching = lines.iter().filter(|line| line.terms().contains(&term)).count();
        (inverse_document_frequency(matching, lines.len()), term)
    };
    let terms: Vec<_> = telling_terms(topic).into_iter().map(weighed).collect();
    let total: f64 = terms.iter().map(|(weight, _)| weight).sum();
    let closeness = |line: &'g Line| {
        let shared = terms.iter().filter(|(_, term)| line.terms().contains(term));
        let (count, weight) = shared.fold((0, 0.0), |(n, sum), (weight, _)| (n + 1, sum + weight));
        let share = if count == 0 { 0.0 } else { weight / total };
        let named = names.iter().filter(|name| line.names(name)).count();
        let is_cited = topic.already_said.as_ref().is_some_and(|place| line.holds(place));
        // One shared word is chance, unless it is half of what the topic is about.
        let touches = is_cited || named > 0 || share >= 0.5 || (count >= 2 && share >= 0.25);
        touches.then_some((is_cited, named as f64 + share, line))
    };
    let mut close: Vec<_> = lines.iter().filter_map(closeness).collect();
    close.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    close.into_iter().take(MAX_TOUCHING).map(|(.., line)| line).collect()
}

/// Lists the terms that at least half of a topic's quotations share, without the generic ones.
fn telling_terms(topic: &Topic) -> BTreeSet<String> {
    let quotes = topic.occurrences.iter().take(QUOTES).map(|it| content_terms(&it.quote));
    let quotes: Vec<_> = quotes.collect();
    let is_common =
        |term: &&String| 2 * quotes.iter().filter(|it| it.contains(*term)).count() >= quotes.len();
    quotes.iter().flatten().filter(is_common).filter(|it| !is_generic_term(it)).cloned().collect()
}
