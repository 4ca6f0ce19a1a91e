//! Classifies a Chinese clause. Its verb may stand anywhere, so verbs that serve as nouns or
//! modifiers are set aside first, and all the remaining verbs count.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use super::upkeep::{self, Context};
use super::{Class, Link, Reading, command};
use crate::base::text::pattern;
use crate::quality::gate::classify::words::{ChineseGrammar, Object, Rule, WORDS};

/// Puts a comma in place of each Chinese "and" or "then" that joins two verbs.
pub fn with_commas(sentence: &str) -> Cow<'_, str> {
    grammar().and.regex().replace_all(sentence, "$1,$2")
}

pub fn read(clause: &str, link: Link) -> Reading {
    let is_request = grammar().request.are_in(clause);
    let text = grammar().filler.regex().replace(clause, "");
    let text =
        if is_request { grammar().tag.regex().replace(&text, "") } else { Cow::Borrowed(&*text) };
    let text = text.trim();
    if text.is_empty() || grammar().aside.are_in(text) {
        return Reading::Aside;
    }
    let mut questions = grammar().question.regex().find_iter(text);
    let question = questions.find(|it| !is_request || it.as_str() != "能不能").map(|it| it.start());
    let before_question = question.and_then(|at| text.get(..at)).unwrap_or(text);
    let class = match question {
        Some(_) if !is_request && !grammar().embeds.are_in(before_question) => Some(Class::Query),
        // A verb after the question word is asked about, and not asked for: "查一下怎么部署".
        Some(_) => orders(text, before_question.len()).or(Some(Class::Query)),
        None => orders(text, text.len()),
    };
    let is_outright =
        grammar().authors_outright.are_in(if is_request { text } else { before_question });
    match class {
        Some(Class::Query) if question.is_some() && explains(before_question) => {
            Reading::Asks(Class::Query)
        }
        _ if is_outright => Reading::Asks(Class::Generate),
        Some(class) => Reading::Asks(class),
        None if is_request || grammar().demand.are_in(text) => Reading::Unknown,
        None if (link == Link::Continued && text.chars().count() <= 6)
            || grammar().condition.are_in(text)
            || grammar().statement.are_in(text) =>
        {
            Reading::Aside
        }
        None => Reading::Unknown,
    }
}

/// Tells whether a Chinese verb in a task serves as a noun or a modifier, and so asks for nothing.
/// `before` and `after` are the text around the verb.
fn is_noun(before: &str, after: &str) -> bool {
    let has_complement = after.starts_with(['一', '下', '到', '给', '成', '掉']);
    grammar().told.are_in(after)
        || (grammar().noun_before.are_in(before) && !has_complement)
        || (!before.is_empty() && grammar().noun_after.are_in(after))
        || (grammar().fronted.are_in(before) && grammar().document_after.are_in(after))
}

/// Returns the task class, such as maintenance, that a Chinese clause asks for, going by its
/// commands and verbs that start before byte `end`. Of several classes, the one with the highest
/// precedence wins.
fn orders(text: &str, end: usize) -> Option<Class> {
    let mut classes = Vec::new();
    let mut object_is_read = false;
    let asks_for_commands = !grammar().statement.are_in(text) || runs(text);
    let asks_for_upkeep = has_upkeep_command(text.get(..end)?);
    for verb in all_verbs().find_iter(text).take_while(|it| it.start() < end) {
        let before = text.get(..verb.start())?;
        let after = text.get(verb.end()..)?;
        if is_noun(before, after) || (object_is_read && after.is_empty()) {
            continue;
        }
        // With nothing after the verb, its object came first: "把缓存清一下".
        let object = grammar().particles.regex().replace_all(after, "");
        let object = if object.trim().is_empty() { before.into() } else { object };
        let object = grammar().particles.regex().replace_all(object.trim(), "");
        let rest = format!("{before} {after}");
        let fits = |rule: &&Rule| {
            rule.verbs.are_in(verb.as_str()) && rule.object.fits(object.trim(), &rest)
        };
        if asks_for_upkeep && only_describes_upkeep(verb.as_str(), &rest) {
            classes.push(Class::Maintenance);
        } else if let Some(rule) = WORDS.chinese.table.0.iter().find(fits) {
            classes.push(rule.class);
            object_is_read = matches!(rule.object, Object::Is(_));
        }
        if explains(verb.as_str()) || (end < text.len() && classes == [Class::Query]) {
            return classes.into_iter().max();
        }
    }
    if asks_for_commands {
        classes.extend(asks_for_upkeep.then_some(Class::Maintenance));
        classes.extend(possible_commands(text.get(..end)?).filter_map(command::opening));
    }
    classes.into_iter().max()
}

/// Lists the stretches of Latin text in a Chinese clause that may be commands to run.
fn possible_commands(text: &str) -> impl Iterator<Item = &str> {
    let runs = grammar().latin.regex().find_iter(text);
    let asked_for = runs.filter(|run| !grammar().about_command.are_in(&text[run.end()..]));
    asked_for.map(|run| run.as_str().trim_end_matches([' ', '?']))
}

/// Tells whether a Chinese clause has a tool's own command for updating or tidying, such as
/// `brew upgrade`.
fn has_upkeep_command(text: &str) -> bool {
    let context = if runs(text) { Context::Command } else { Context::Bare };
    possible_commands(text).any(|command| upkeep::is_command(command, context))
}

/// Tells whether a Chinese verb only says what a tool's update command does, and asks for nothing
/// more, as in "用 brew upgrade 升级一下".
fn only_describes_upkeep(verb: &str, rest: &str) -> bool {
    WORDS.upkeep.verb_zh.are_in(verb) && !WORDS.upkeep.written_zh.are_in(rest)
}

/// Returns a regex that matches the longest known Chinese verb at each place.
fn all_verbs() -> &'static Regex {
    static ALL: LazyLock<Regex> = LazyLock::new(|| {
        let verbs = WORDS.chinese.table.0.iter().flat_map(|rule| rule.verbs.entries());
        let mut words: Vec<_> =
            verbs.chain(grammar().lookalikes.entries()).map(String::as_str).collect();
        words.sort_unstable_by_key(|&word| (Reverse(word.len()), word));
        words.dedup();
        pattern(&words.join("|"))
    });
    &ALL
}

/// Tells whether a Chinese text has a verb such as "explain", after which other verbs only name the
/// topic and ask for nothing.
fn explains(text: &str) -> bool {
    all_verbs().find_iter(text).any(|verb| grammar().explain.are_in(verb.as_str()))
}

fn runs(text: &str) -> bool {
    all_verbs().find_iter(text).any(|verb| grammar().run.are_in(verb.as_str()))
}

fn grammar() -> &'static ChineseGrammar {
    &WORDS.chinese.grammar
}
