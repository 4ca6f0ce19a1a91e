//! Reading an English clause: a question, an order by its opening verb, or a statement.

mod grammar;
mod objects;
mod verbs;

use super::clause::Tie;
use super::table::Rule;
use super::{Class, Reading, command};
use grammar::{
    ALSO_NOUN, ASIDE, AUTHORS_TOO, CONDITION, COURTESY, DEMAND, FILLER, FUNCTION_WORD, HOW_TO,
    INTO_ARTEFACT, OBJECT_END, OBJECT_START, PASSIVE, PREDICATE, PROPOSAL, QUESTION, REQUEST,
    STATEMENT, TROUBLE,
};

pub fn read(clause: &str, tie: Tie) -> Reading {
    let is_asked = clause.ends_with('?');
    let (text, is_polite) = bare(clause.trim_end_matches(['?', '.', ' ']));
    if text.is_empty() || ASIDE.are_in(text) {
        return Reading::Aside;
    }
    let passive = as_order(text);
    if passive.is_none() && PROPOSAL.are_in(text) {
        return Reading::Asks(Class::Generate);
    }
    if passive.is_none() && (QUESTION.are_in(text) || is_asked && text.contains(" vs ")) {
        return Reading::Asks(Class::Query);
    }
    if AUTHORS_TOO.are_in(text) {
        return Reading::Asks(Class::Generate);
    }
    // "logs and build artifacts", "the release is blocked"
    let is_noun = ALSO_NOUN.after(text).is_some_and(|rest| match tie {
        Tie::Loose => !is_polite && !OBJECT_START.are_in(rest) && objects::is_compound(rest),
        Tie::None => PREDICATE.are_in(rest),
    });
    let class = passive.or_else(|| order(text).filter(|_| !is_noun));
    let class = class.or_else(|| is_polite.then(|| inflected(text, "ing")).flatten());
    match class {
        Some(Class::Query) if INTO_ARTEFACT.are_in(text) => Reading::Asks(Class::Generate),
        Some(class) => Reading::Asks(class),
        None if CONDITION.are_in(text) || is_noun => Reading::Aside,
        None if DEMAND.are_in(text) || (is_polite && text.contains(' ')) => Reading::Unknown,
        None if verbs::opens(text) && text.contains(' ') => Reading::Unknown,
        None if is_asked && tie == Tie::None && QUESTION.are_in(after_first_word(text)) => {
            Reading::Asks(Class::Query)
        }
        None if OBJECT_START.are_in(after_first_word(text)) && !FUNCTION_WORD.are_in(text) => {
            Reading::Unknown
        }
        None if STATEMENT.are_in(text) => Reading::Aside,
        None if tie == Tie::Loose && object_of(text).split(' ').count() <= 4 => Reading::Aside,
        None if objects::is_a_check(text) => Reading::Asks(Class::Maintenance),
        None => Reading::Unknown,
    }
}

/// The first of two clauses again, with what it shares with the second: "run the unit and
/// integration tests", "compress and archive the logs".
pub fn completed(first: &str, was: Reading, second: &str, is: Reading) -> Option<Class> {
    let first = bare(first).0;
    match (was, is) {
        (Reading::Unknown, Reading::Aside) => order(&format!("{first} {second}")),
        (_, Reading::Asks(_)) if !first.contains(' ') => {
            order(&format!("{first} {}", after_first_word(second)))
        }
        _ => None,
    }
}

/// A word that belongs to a sentence, and would be odd as a command's argument.
pub fn is_prose(word: &str) -> bool {
    let word = word.trim_end_matches([',', '.', ':']).to_lowercase();
    word.contains(' ')
        || word.ends_with('?')
        || FUNCTION_WORD.are_in(&word)
        || TROUBLE.are_in(&word)
}

/// "How do I build and deploy it?" asks for neither.
pub fn asks_how_to(clause: &str) -> bool {
    HOW_TO.are_in(clause)
}

pub fn is_request(clause: &str) -> bool {
    REQUEST.are_in(clause) || AUTHORS_TOO.are_in(clause)
}

/// Without its courtesies, and whether one of them marks it as a request.
fn bare(mut text: &str) -> (&str, bool) {
    let mut is_polite = false;
    loop {
        if let Some(rest) = COURTESY.after(text) {
            (text, is_polite) = (rest, true);
        } else if let Some(rest) = FILLER.after(text) {
            text = rest;
        } else {
            return (text, is_polite);
        }
    }
}

fn order(text: &str) -> Option<Class> {
    let is_plain = !text.split(' ').skip(1).any(|word| TROUBLE.are_in(word));
    let named = verbs::RUN.after(text).or(Some(text).filter(|it| is_plain && !verbs::opens(it)));
    named.and_then(command::opening).or_else(|| {
        let by_rule = verbs::RULES.iter().find_map(|Rule(verbs, wanted, class)| {
            let rest = verbs.after(text)?;
            wanted.fits(object_of(rest), rest).then_some(*class)
        });
        by_rule.or_else(|| order(text.strip_prefix("re-")?))
    })
}

/// "Can we get this deployed", "the cache needs clearing".
fn as_order(text: &str) -> Option<Class> {
    let found = PASSIVE.regex().captures(text)?;
    let mut parts = found.iter().skip(1).flatten().map(|it| it.as_str());
    let (object, verb) = (parts.next()?, parts.next()?);
    let text = format!("{verb} {object}");
    inflected(&text, "ed").or_else(|| inflected(&text, "ing")).or_else(|| order(&text))
}

fn inflected(text: &str, ending: &str) -> Option<Class> {
    let (verb, rest) = text.split_once(' ').unwrap_or((text, ""));
    let stem = verb.strip_suffix(ending)?;
    let undoubled = stem.get(..stem.len().saturating_sub(1))?;
    [stem, &format!("{stem}e"), undoubled].iter().find_map(|verb| order(&format!("{verb} {rest}")))
}

fn object_of(text: &str) -> &str {
    OBJECT_END.regex().split(text).next().unwrap_or(text)
}

fn after_first_word(text: &str) -> &str {
    text.split_once(' ').map_or("", |it| it.1)
}
