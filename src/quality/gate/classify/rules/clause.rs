//! Splits prose into clauses, and has each clause classified by the rules of its language.

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

use super::upkeep::{self, Context};
use super::{Class, Clause, Link, Reading, chinese, command, english};
use crate::base::text::is_invisible;
use crate::quality::gate::classify::words::WORDS;

/// Splits a task's prose into clauses, and works out what each clause asks for.
pub fn read_all(task: &str) -> Vec<Clause> {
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
        let start = clauses.len();
        let mut link = Link::Separate;
        let mut in_how_to = false;
        for clause in lists.joint.regex().split(&sentence) {
            let clause = clause.split_whitespace().collect::<Vec<_>>().join(" ");
            let clause = clause.trim_start_matches(['-', '*', '#', ' ']);
            if !clause.contains(char::is_alphabetic) {
                continue;
            }
            let reading = match (lists.han.are_in(clause), in_how_to) {
                (true, _) => chinese::read(clause, link),
                (false, true) if !english::is_request(clause) => Reading::Aside,
                (false, _) => english::read(clause, link),
            };
            if let Some((first, was)) = clauses.get_mut(start..).and_then(<[Clause]>::last_mut)
                && let Some(class) = english::completed(first, *was, clause, reading)
            {
                *was = Reading::Asks(class);
            }
            in_how_to |= english::asks_how_to(clause);
            // What follows "if it fails," is the sentence's real start.
            link = if reading == Reading::Aside { link } else { Link::Continued };
            clauses.push((clause.to_owned(), reading));
        }
        if let Some([lead @ .., (_, Reading::Asks(Class::Query))]) = clauses.get_mut(start..)
            && sentence.ends_with('?')
        {
            // Clauses that lead up to a question only name its topic.
            for (clause, reading) in lead {
                if *reading == Reading::Unknown && !lists.orders.are_in(clause) {
                    *reading = Reading::Aside;
                }
            }
        }
    }
    mark_restatements(&mut clauses);
    clauses
}

/// Replaces a quotation in a task with a placeholder, since quoted text asks for nothing. A quoted
/// command that updates or tidies, such as `brew upgrade`, is kept without its quotes.
fn unquoted(found: &Captures<'_>) -> String {
    let inside = found[0].trim_matches(|c: char| c.is_whitespace() || "`\"'“”「」".contains(c));
    let is_command = upkeep::is_command(inside, Context::Bare);
    format!(" {} ", if is_command { inside } else { "quoted" })
}

/// Classifies as maintenance each clause of a task that only restates a tool's command for updating
/// or tidying. In "update brew: run brew upgrade", the first clause asks for nothing beyond the
/// second.
fn mark_restatements(clauses: &mut [Clause]) {
    let needs_review = |(_, reading): &Clause| {
        matches!(reading, Reading::Asks(Class::Generate) | Reading::Unknown)
    };
    if !clauses.iter().any(needs_review) {
        return;
    }
    let routine =
        clauses.iter().filter(|(_, reading)| *reading == Reading::Asks(Class::Maintenance));
    let tools: Vec<_> =
        routine.filter_map(|(clause, _)| upkeep::tool_in(clause)).map(String::from).collect();
    for (clause, reading) in clauses {
        if tools.iter().any(|tool| upkeep::is_restated_by(clause, tool)) {
            *reading = Reading::Asks(Class::Maintenance);
        }
    }
}
