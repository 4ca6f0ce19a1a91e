//! Classifies an English clause as a question, a statement, or an order that is known by its
//! opening verb.

use super::{Class, Link, Reading, command, upkeep};
use crate::quality::gate::classify::words::{EnglishGrammar, Rule, WORDS};

pub fn read(clause: &str, link: Link) -> Reading {
    let is_asked = clause.ends_with('?');
    let (text, is_polite) = strip_courtesies(clause.trim_end_matches(['?', '.', ' ']));
    if text.is_empty() || grammar().aside.are_in(text) {
        return Reading::Aside;
    }
    let passive = passive_order(text);
    if passive.is_none() && grammar().proposal.are_in(text) {
        return Reading::Asks(Class::Generate);
    }
    if passive.is_none() && (grammar().question.are_in(text) || is_asked && text.contains(" vs ")) {
        return Reading::Asks(Class::Query);
    }
    if grammar().authors_too.are_in(text) {
        return Reading::Asks(Class::Generate);
    }
    // A verb can also be a noun, as in "logs and build artifacts" or "the release is blocked".
    let is_noun = grammar().also_noun.after(text).is_some_and(|rest| match link {
        Link::Continued => {
            !is_polite
                && !grammar().object_start.are_in(rest)
                && grammar().compound_end.are_in(rest)
        }
        Link::Separate => grammar().predicate.are_in(rest),
    });
    let class = passive.or_else(|| order(text).filter(|_| !is_noun));
    let class = class.or_else(|| is_polite.then(|| inflected(text, "ing")).flatten());
    match class {
        Some(Class::Query) if grammar().into_artefact.are_in(text) => {
            Reading::Asks(Class::Generate)
        }
        Some(class) => Reading::Asks(class),
        None if grammar().condition.are_in(text) || is_noun => Reading::Aside,
        None if grammar().demand.are_in(text) || (is_polite && text.contains(' ')) => {
            Reading::Unknown
        }
        None if opens_with_verb(text) && text.contains(' ') => Reading::Unknown,
        None if is_asked
            && link == Link::Separate
            && grammar().question.are_in(after_first_word(text)) =>
        {
            Reading::Asks(Class::Query)
        }
        None if grammar().object_start.are_in(after_first_word(text))
            && !grammar().function_word.are_in(text) =>
        {
            Reading::Unknown
        }
        None if grammar().statement.are_in(text) => Reading::Aside,
        None if link == Link::Continued && object_of(text).split(' ').count() <= 4 => {
            Reading::Aside
        }
        None if grammar().named_check.are_in(text) => Reading::Asks(Class::Maintenance),
        None => Reading::Unknown,
    }
}

/// Classifies the first of two clauses again, after completing it with words from the second, as in
/// "run the unit and integration tests" or "compress and archive the logs". Returns `None` if that
/// gives no class.
pub fn completed(first: &str, was: Reading, second: &str, is: Reading) -> Option<Class> {
    let (first, _) = strip_courtesies(first);
    match (was, is) {
        (Reading::Unknown, Reading::Aside) => order(&format!("{first} {second}")),
        (_, Reading::Asks(_)) if !first.contains(' ') => {
            order(&format!("{first} {}", after_first_word(second)))
        }
        _ => None,
    }
}

/// Tells whether a clause asks how to do something. "How do I build and deploy it?" asks for
/// neither a build nor a deployment.
pub fn asks_how_to(clause: &str) -> bool {
    grammar().how_to.are_in(clause)
}

pub fn is_request(clause: &str) -> bool {
    grammar().request.are_in(clause) || grammar().authors_too.are_in(clause)
}

/// Strips the opening courtesies and fillers from a clause, and tells whether a courtesy marked the
/// clause as a request.
fn strip_courtesies(mut text: &str) -> (&str, bool) {
    let mut is_polite = false;
    loop {
        if let Some(rest) = grammar().courtesy.after(text) {
            text = rest;
            is_polite = true;
        } else if let Some(rest) = grammar().filler.after(text) {
            text = rest;
        } else {
            return (text, is_polite);
        }
    }
}

/// Classifies a clause as an order, by the command that it names or by its verb and object.
fn order(text: &str) -> Option<Class> {
    let after_run = grammar().run.after(text);
    if upkeep::is_asked_in(text, after_run) {
        return Some(Class::Maintenance);
    }
    // "npm test should print less" is about a command, and does not ask to run it.
    let is_about_it = |word| grammar().trouble.are_in(word) || grammar().modal.are_in(word);
    let is_plain = !text.split(' ').skip(1).any(is_about_it);
    let named = after_run.or(Some(text).filter(|it| is_plain && !opens_with_verb(it)));
    named.and_then(command::opening).or_else(|| {
        let by_rule = WORDS.english.table.0.iter().find_map(|Rule { verbs, object, class }| {
            let rest = verbs.after(text)?;
            object.fits(object_of(rest), rest).then_some(*class)
        });
        by_rule.or_else(|| order(text.strip_prefix("re-")?))
    })
}

/// Tells whether a text starts with a verb from the task classifier's English word lists, whatever
/// the verb's object is.
fn opens_with_verb(text: &str) -> bool {
    WORDS.english.table.0.iter().any(|rule| rule.verbs.are_in(text))
}

/// Classifies an order in passive form, such as "can we get this deployed" or "the cache needs
/// clearing".
fn passive_order(text: &str) -> Option<Class> {
    let found = grammar().passive.regex().captures(text)?;
    let mut parts = found.iter().skip(1).flatten().map(|it| it.as_str());
    let object = parts.next()?;
    let verb = parts.next()?;
    let text = format!("{verb} {object}");
    inflected(&text, "ed").or_else(|| inflected(&text, "ing")).or_else(|| order(&text))
}

/// Classifies an order whose verb has an ending such as "ed" or "ing", by trying the verb's stems.
fn inflected(text: &str, ending: &str) -> Option<Class> {
    let (verb, rest) = text.split_once(' ').unwrap_or((text, ""));
    let stem = verb.strip_suffix(ending)?;
    let undoubled = stem.get(..stem.len().saturating_sub(1))?;
    [stem, &format!("{stem}e"), undoubled].iter().find_map(|verb| order(&format!("{verb} {rest}")))
}

fn object_of(text: &str) -> &str {
    grammar().object_end.regex().split(text).next().unwrap_or(text)
}

fn after_first_word(text: &str) -> &str {
    text.split_once(' ').map_or("", |(_, rest)| rest)
}

fn grammar() -> &'static EnglishGrammar {
    &WORDS.english.grammar
}
