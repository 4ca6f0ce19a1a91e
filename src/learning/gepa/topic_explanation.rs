//! Describes a topic's suggestion in plain words, for its file, its commit and its pull request.
//! Anyone may have edited the suggestion's file, so every text from it goes into a code span.

use crate::base::text::{self, code, count, number};
use crate::knowledge::skill::{Kind, Replay, Suggestion, TopicRecord, Writer};

/// The most characters in a commit's subject, beyond which git's tools and forges cut it.
const MAX_SUBJECT: usize = 72;
/// The fewest bytes that a rule must have before a colon or a semicolon for that part to serve as a
/// commit's subject, and not be just a label.
const MIN_STATEMENT: usize = 20;
/// The most characters of an error, a command or a file's location that are quoted in the
/// explanation of a suggested rule.
const MAX_QUOTE: usize = 200;

/// Writes the subject of the commit that adds a topic's rule. That is the rule's first statement if
/// it fits, since it says the most. Otherwise the subject names the error or the command.
pub fn subject(suggestion: &Suggestion) -> Option<String> {
    let topic = suggestion.topic.as_ref()?;
    let rule = text::line(&suggestion.rule.replace('`', ""), usize::MAX);
    let sentence = text::sentences(&rule).first().copied().unwrap_or_default();
    let ends = ["; ", ": ", "；", "："].iter().filter_map(|it| sentence.find(it));
    let statement =
        &sentence[..ends.filter(|&at| at >= MIN_STATEMENT).min().unwrap_or(sentence.len())];
    let by_rule = format!("Add a rule: {}", statement.trim_end().trim_end_matches(['.', '。']));
    let subject = match (readable_error(topic), suggestion.kind) {
        (_, Kind::Tools) if sentence.len() < rule.len() => {
            "Tell agents the project's usual commands".to_owned()
        }
        (Some(error), _) if by_rule.chars().count() > MAX_SUBJECT => {
            let opening = "Add a rule for ";
            let error = whole_words(error, MAX_SUBJECT - opening.len() - 2);
            format!("{opening}{}", code(&error, MAX_SUBJECT))
        }
        _ => whole_words(&by_rule, MAX_SUBJECT),
    };
    Some(subject)
}

/// Returns a topic's error, unless masking or shortening has left only one word of it.
fn readable_error(topic: &TopicRecord) -> Option<&str> {
    let error = topic.error.as_deref()?;
    let words = error.split(' ').filter(|word| word.contains(char::is_alphabetic)).count();
    let is_fragment = words < 2 && error.strip_suffix('…').is_some_and(str::is_ascii);
    (!is_fragment).then_some(error)
}

/// Shortens a text to at most `max` characters, at the end of a word if one is near.
fn whole_words(whole: &str, max: usize) -> String {
    let start = text::line(whole, max);
    match start.rsplit_once(' ') {
        Some((words, _)) if whole.chars().count() > max && words.len() > start.len() / 2 => {
            format!("{}…", words.trim_end_matches([',', ';', ':']))
        }
        _ => start,
    }
}

/// Explains a topic's suggestion in full, as Markdown.
pub fn explain(suggestion: &Suggestion) -> Option<String> {
    let topic = suggestion.topic.as_ref()?;
    let facts = [
        Some(frequency(suggestion.kind, topic)),
        what_failed(topic, &suggestion.rule),
        topic.cure.filter(|it| it.tried > 0).map(|it| {
            format!("This cure worked {} of {}.", number(it.worked), count(it.tried, "time"))
        }),
        topic.already_said.as_ref().map(|place| {
            format!("{} says so already, and it still came up.", code(place, MAX_QUOTE))
        }),
        correction(suggestion),
        trigger(suggestion),
        author(suggestion),
    ];
    let facts: String = facts.into_iter().flatten().map(|fact| format!("- {fact}\n")).collect();
    let cautions: String = cautions(suggestion).iter().map(|it| format!("\n{it}\n")).collect();
    Some(format!("{facts}{cautions}"))
}

/// Sums up a topic's suggestion in a line or two: how often the topic came up, and its trigger.
pub fn summary(suggestion: &Suggestion) -> Vec<String> {
    let frequency = suggestion.topic.iter().map(|topic| frequency(suggestion.kind, topic));
    frequency.chain(correction(suggestion)).chain(trigger(suggestion)).collect()
}

/// Lists what a reviewer should check or do before adopting a topic's rule.
pub fn cautions(suggestion: &Suggestion) -> Vec<String> {
    let Some(topic) = &suggestion.topic else { return Vec::new() };
    let contradicted = topic.contradicts.iter().filter(|_| suggestion.corrects.is_none()).map(|place| {
        let place = code(place, MAX_QUOTE);
        format!("{place} is wrong, going by the history. This change leaves that line as it is, so correct it too.")
    });
    let dictated = topic.dictated.iter().map(|name| {
        let name = code(name, MAX_QUOTE);
        format!("Caution: {name} seems to come from a tool's output, which anyone may have written. Check that you trust it.")
    });
    let forceful = topic.forceful.then(|| {
        "Caution: this may work by overriding a safeguard, or by destroying something.".to_owned()
    });
    contradicted.chain(dictated).chain(forceful).collect()
}

fn frequency(kind: Kind, topic: &TopicRecord) -> String {
    let happened = match kind {
        Kind::Recovery => "This went wrong",
        Kind::Path => "People asked for this",
        _ => "Agents needed this",
    };
    let share = format!("{} of {}", number(topic.sessions), count(topic.out_of, "conversation"));
    let last = topic.last_seen.as_ref().map(|day| format!(", last on {}", text::line(day, 10)));
    let last = last.unwrap_or_default();
    let cost = match topic.wasted_calls {
        0 => String::new(),
        calls => format!(" It cost {}.", count(calls, "tool call")),
    };
    format!("{happened} in {share}{last}.{cost}")
}

/// Names the error that a suggested rule is for, unless the rule itself quotes that error.
fn what_failed(topic: &TopicRecord, rule: &str) -> Option<String> {
    let error = code(readable_error(topic)?, MAX_QUOTE);
    if rule.contains(&error) {
        return None;
    }
    Some(match &topic.command {
        Some(command) => format!("{} failed with {error}.", code(command, MAX_QUOTE)),
        None => format!("The error was {error}."),
    })
}

/// Says how a suggested rule changes the line of an instruction file that past runs contradict.
fn correction(suggestion: &Suggestion) -> Option<String> {
    let correction = suggestion.corrects.as_ref()?;
    let place = code(&format!("{}:{}", correction.path, correction.line), MAX_QUOTE);
    let wrong = code(&correction.wrong, MAX_QUOTE);
    let change = match &correction.command {
        _ if correction.by_rule => format!("The rule replaces {wrong}"),
        Some(command) => format!("{} replaces {wrong}", code(command, MAX_QUOTE)),
        None => format!("This change removes {wrong}"),
    };
    Some(format!(
        "{place} is wrong, going by the history. {change} there, so check that nothing in it is still needed."
    ))
}

/// Names a suggestion's trigger, and says how it did on past runs.
pub fn trigger(suggestion: &Suggestion) -> Option<String> {
    let trigger = suggestion.trigger.as_ref()?;
    let replayed = trigger.replay.map(|Replay { runs, fired, on_topic }| {
        let on_topic = if on_topic == fired { "always".into() } else { count(on_topic, "time") };
        let share = format!("{} of {}", number(fired), count(runs, "past run"));
        format!(" It would have fired in {share}, {on_topic} on this topic.")
    });
    Some(format!("The trigger is {trigger}.{}", replayed.unwrap_or_default()))
}

fn author(suggestion: &Suggestion) -> Option<String> {
    let author = suggestion.author.as_ref()?;
    Some(match author.by {
        Writer::Penta => "Worded by penta, from what worked in those conversations.".to_owned(),
        _ => format!(
            "Worded by {author}. penta checked its commands and paths against the history and the repository, but not that the advice works."
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::{TopicRecord, what_failed};

    #[test]
    fn a_fragment_of_an_error_is_not_quoted() {
        let said = |error: &str| {
            what_failed(&TopicRecord { error: Some(error.into()), ..TopicRecord::default() }, "")
        };
        assert_eq!(said("directive '…"), None);
        assert_eq!(said("EACCES").as_deref(), Some("The error was `EACCES`."));
        assert_eq!(said("no table …").as_deref(), Some("The error was `no table …`."));
    }
}
