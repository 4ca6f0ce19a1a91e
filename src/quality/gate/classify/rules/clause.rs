//! Splitting prose into clauses, and handing each to its language.

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

use super::upkeep::{self, Context};
use super::{Class, Read, Reading, chinese, command, english};
use crate::base::text::is_invisible;
use crate::quality::gate::classify::words::WORDS;

/// How a clause is tied to the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// It opens a sentence or follows "then", so it stands alone.
    None,
    /// After a comma or "and", it may only continue a list.
    Loose,
}

pub fn read_all(task: &str) -> Vec<Read> {
    let lists = &WORDS.clauses;
    let text: String = task.nfkc().filter(|&c| c.is_whitespace() || !is_invisible(c)).collect();
    let text = text.to_lowercase().replace('’', "'");
    let text = lists.quoted.regex().replace_all(&text, unquoted).replace('`', "");
    let mut clauses = Vec::new();
    if command::writes_a_file(&text) {
        clauses.push((text.clone(), Reading::Asks(Class::Generate)));
    }
    for sentence in lists.sentence_end.regex().split(&text).flat_map(|it| it.split_inclusive('?')) {
        let sentence = chinese::with_commas(sentence);
        let (start, mut tie, mut in_how_to) = (clauses.len(), Tie::None, false);
        for clause in lists.joint.regex().split(&sentence) {
            let clause = clause.split_whitespace().collect::<Vec<_>>().join(" ");
            let clause = clause.trim_start_matches(['-', '*', '#', ' ']);
            if !clause.contains(char::is_alphabetic) {
                continue;
            }
            let reading = match (lists.han.are_in(clause), in_how_to) {
                (true, _) => chinese::read(clause, tie),
                (false, true) if !english::is_request(clause) => Reading::Aside,
                (false, _) => english::read(clause, tie),
            };
            if let Some((first, was)) = clauses.get_mut(start..).and_then(<[Read]>::last_mut)
                && let Some(class) = english::completed(first, *was, clause, reading)
            {
                *was = Reading::Asks(class);
            }
            in_how_to |= english::asks_how_to(clause);
            // What follows "if it fails," is the sentence's real start.
            tie = if reading == Reading::Aside { tie } else { Tie::Loose };
            clauses.push((clause.to_owned(), reading));
        }
        if let Some([lead @ .., (_, Reading::Asks(Class::Query))]) = clauses.get_mut(start..)
            && sentence.ends_with('?')
        {
            // What leads up to a question names its topic.
            let is_topic = |it: &&mut Read| it.1 == Reading::Unknown && !lists.orders.are_in(&it.0);
            lead.iter_mut().filter(is_topic).for_each(|it| it.1 = Reading::Aside);
        }
    }
    pass_over_restatements(&mut clauses);
    clauses
}

/// Quoted text asks for nothing, unless it is a command that updates or tidies.
fn unquoted(found: &Captures<'_>) -> String {
    let inside = found[0].trim_matches(|c: char| c.is_whitespace() || "`\"'“”「」".contains(c));
    let is_command = upkeep::is_command(inside, Context::Bare);
    format!(" {} ", if is_command { inside } else { "quoted" })
}

/// In "update brew: run brew upgrade", the first clause asks for nothing beyond the second.
fn pass_over_restatements(clauses: &mut [Read]) {
    let needs_review =
        |it: &Read| matches!(it.1, Reading::Asks(Class::Generate) | Reading::Unknown);
    if !clauses.iter().any(needs_review) {
        return;
    }
    let routine = clauses.iter().filter(|it| it.1 == Reading::Asks(Class::Maintenance));
    let tools: Vec<_> = routine.filter_map(|it| upkeep::tool_in(&it.0)).map(String::from).collect();
    for (clause, reading) in clauses {
        if tools.iter().any(|tool| upkeep::is_restated_by(clause, tool)) {
            *reading = Reading::Asks(Class::Maintenance);
        }
    }
}
