//! Reading a Chinese clause. Its verb may stand anywhere, so the verbs that serve as nouns or
//! modifiers are set aside first, and all that remain are read.

mod grammar;
mod verbs;

use std::borrow::Cow;

use super::clause::Tie;
use super::table::{Object, Rule};
use super::{Class, Reading, command};
use grammar::{
    AND, ASIDE, AUTHORS_OUTRIGHT, CONDITION, DEMAND, DOCUMENT_AFTER, EMBEDS, FILLER, FRONTED,
    LATIN, NOUN_AFTER, NOUN_BEFORE, PARTICLES, QUESTION, REQUEST, STATEMENT, TAG, TOLD,
};

/// With a comma for each "and" or "then" that joins two verbs.
pub fn with_commas(sentence: &str) -> Cow<'_, str> {
    AND.regex().replace_all(sentence, "$1,$2")
}

pub fn read(clause: &str, tie: Tie) -> Reading {
    let is_request = REQUEST.are_in(clause);
    let text = FILLER.regex().replace(clause, "");
    let text = if is_request { TAG.regex().replace(&text, "") } else { Cow::Borrowed(&*text) };
    let text = text.trim();
    if text.is_empty() || ASIDE.are_in(text) {
        return Reading::Aside;
    }
    let mut questions = QUESTION.regex().find_iter(text);
    let question = questions.find(|it| !is_request || it.as_str() != "能不能").map(|it| it.start());
    let before_question = question.and_then(|at| text.get(..at)).unwrap_or(text);
    let class = match question {
        Some(_) if !is_request && !EMBEDS.are_in(before_question) => Some(Class::Query),
        // What is asked about is not asked for: "查一下怎么部署".
        Some(_) => orders(text, before_question.len()).or(Some(Class::Query)),
        None => orders(text, text.len()),
    };
    let is_outright = AUTHORS_OUTRIGHT.are_in(if is_request { text } else { before_question });
    match class {
        Some(Class::Query) if question.is_some() && verbs::explains(before_question) => {
            Reading::Asks(Class::Query)
        }
        _ if is_outright => Reading::Asks(Class::Generate),
        Some(class) => Reading::Asks(class),
        None if is_request || DEMAND.are_in(text) => Reading::Unknown,
        None if (tie == Tie::Loose && text.chars().count() <= 6)
            || CONDITION.are_in(text)
            || STATEMENT.are_in(text) =>
        {
            Reading::Aside
        }
        None => Reading::Unknown,
    }
}

/// Whether the verb between these two texts asks for nothing.
fn is_noun(before: &str, after: &str) -> bool {
    let has_complement = after.starts_with(['一', '下', '到', '给', '成', '掉']);
    TOLD.are_in(after)
        || (NOUN_BEFORE.are_in(before) && !has_complement)
        || (!before.is_empty() && NOUN_AFTER.are_in(after))
        || (FRONTED.are_in(before) && DOCUMENT_AFTER.are_in(after))
}

/// The greatest class among the commands, and the verbs that start before `end`.
fn orders(text: &str, end: usize) -> Option<Class> {
    let (mut classes, mut object_is_read) = (Vec::new(), false);
    for verb in verbs::all().find_iter(text).take_while(|it| it.start() < end) {
        let (before, after) = (text.get(..verb.start())?, text.get(verb.end()..)?);
        if is_noun(before, after) || (object_is_read && after.is_empty()) {
            continue;
        }
        // With nothing after the verb, its object came first: "把缓存清一下".
        let object = PARTICLES.regex().replace_all(after, "");
        let object = if object.trim().is_empty() { before.into() } else { object };
        let object = PARTICLES.regex().replace_all(object.trim(), "");
        let rest = format!("{before} {after}");
        let fits = |Rule(verbs, wanted, _): &&Rule| {
            verbs.are_in(verb.as_str()) && wanted.fits(object.trim(), &rest)
        };
        if let Some(Rule(_, wanted, class)) = verbs::RULES.iter().find(fits) {
            classes.push(*class);
            object_is_read = matches!(wanted, Object::Is(_));
        }
        if verbs::explains(verb.as_str()) || (end < text.len() && classes == [Class::Query]) {
            return classes.into_iter().max();
        }
    }
    if !STATEMENT.are_in(text) || verbs::runs(text) {
        let runs = LATIN.regex().find_iter(text.get(..end)?);
        classes.extend(runs.filter_map(|run| command::opening(run.as_str())));
    }
    classes.into_iter().max()
}
