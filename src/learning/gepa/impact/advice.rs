//! Tells whether an agent did what a rule advises after a call failed.
//!
//! Anyone may have worded the rule, so its advice is read from its code spans: the words in front of
//! a span say whether it is to be used, is to be dropped, or only describes the failure.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text;
use crate::base::trace::action::Effect;
use crate::base::trace::signature::MASK;
use crate::learning::topics::history::PastCall;

/// Within how many calls after a failure an agent must act on a rule's advice to count as following
/// it. That leaves room for reading a file or two first.
const NEXT_CALLS: usize = 3;
/// How many calls after a failure are searched to see whether the agent followed a rule's advice. A
/// later call belongs to other work.
const WINDOW: usize = 12;

/// The signs that end a clause, in English and in Chinese.
const CLAUSE_ENDS: [char; 9] = ['.', ',', ';', ':', '。', '，', '；', '：', '!'];

/// Matches a rule whose first clause names a failure, as in "When the tests fail".
static STARTS_WITH_FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?i)^(when|whenever|if|on)\b[^,]*(fail|error|block|\bsays\b|\bsee\b)|^[^，。]*(报错|失败|阻止|拦)",
    )
});
static DESCRIBES_FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?i)^\s*(when|whenever|if|on|because)\b|\b(otherwise|fails?)\b|当|如果|否则|报错",
    )
});
static ADVISES_AGAINST: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?i)\b(no|not|never|without|avoid|drop|in place of|instead of|rather than)\b|n['’]t\b|不|别|去掉",
    )
});

/// The commands, flags and paths that a rule says to use, and those that it says to drop.
#[derive(Debug, Default)]
pub struct Advice<'a> {
    to_use: Vec<&'a str>,
    to_drop: Vec<&'a str>,
}

/// Tells whether a rule's wording says what to do once something has gone wrong.
pub fn is_reactive(rule: &str) -> bool {
    STARTS_WITH_FAILURE.is_match(rule)
}

impl<'a> Advice<'a> {
    pub fn of(rule: &'a str) -> Self {
        let mut advice = Self::default();
        let mut clause = String::new();
        // Prose and code spans take turns between the backticks.
        for (at, part) in rule.split('`').enumerate() {
            if at % 2 == 0 {
                match part.rsplit_once(CLAUSE_ENDS) {
                    Some((_, start)) => clause = start.to_owned(),
                    None => clause += part,
                }
            } else if words(part).next().is_none() || DESCRIBES_FAILURE.is_match(&clause) {
                continue;
            } else if ADVISES_AGAINST.is_match(&clause) {
                advice.to_drop.push(part);
            } else {
                advice.to_use.push(part);
            }
        }
        advice
    }

    /// Lists the commands, flags and paths that the rule says to use.
    pub fn to_use(&self) -> &[&'a str] {
        &self.to_use
    }

    /// Tells whether the agent followed a rule's advice right after the call at `failed`, or
    /// returns `None` if the calls do not show that. `again` is the next call that failed in the
    /// same way, and `resolved` the call that got past the failure.
    pub fn was_followed(
        &self,
        calls: &[PastCall],
        failed: usize,
        again: Option<usize>,
        resolved: Option<usize>,
    ) -> Option<bool> {
        let failed_call = calls.get(failed)?;
        let is_response =
            |&at: &usize| calls[at].turn > failed_call.turn && !calls[at].action.is_idle();
        let later = (failed + 1..calls.len()).filter(is_response).take(WINDOW);
        let later: Vec<_> = later.take_while(|&at| again.is_none_or(|again| at <= again)).collect();
        let new: Vec<_> = self.to_use.iter().filter(|it| !has(failed_call, it)).collect();
        let drops_something =
            |call: &PastCall| self.to_drop.iter().any(|it| has(failed_call, it) && !has(call, it));
        let follows = |&at: &usize| {
            let is_retry =
                Some(at) == resolved || calls[at].action.is_retry_of(&failed_call.action);
            new.iter().any(|it| has(&calls[at], it))
                || (new.is_empty() && is_retry && drops_something(&calls[at]))
        };
        let edits = |&at: &usize| calls[at].action.effect == Effect::EditsFiles;
        let repeats =
            |&at: &usize| Some(at) == again && calls[at].action.is_same_as(&failed_call.action);
        match later.iter().position(follows) {
            Some(position) if position < NEXT_CALLS => Some(true),
            // The rule may ask for an edit first, and edits are not compared with it.
            Some(position) => (!later[..position].iter().any(edits)).then_some(false),
            None if new.is_empty() => {
                (later.iter().any(repeats) && !later.iter().any(edits)).then_some(false)
            }
            None => (!later.is_empty()).then_some(false),
        }
    }
}

/// Lists the words of a rule's code span that a call must contain to count as following the rule.
/// Placeholders and bare punctuation are left out.
fn words(span: &str) -> impl Iterator<Item = &str> {
    span.split_whitespace()
        .filter(|word| word.contains(char::is_alphanumeric))
        .filter(|word| !word.starts_with('<') && !word.contains(MASK))
}

/// Tells whether a call has every word of a code span, each as a whole word.
fn has(call: &PastCall, span: &str) -> bool {
    let line = call.shell_line.as_deref().unwrap_or(&call.action.text);
    let is_in_word = |sign: char| sign.is_alphanumeric() || matches!(sign, '-' | '_');
    let is_whole = |(at, word): (usize, &str)| {
        !line[..at].ends_with(is_in_word) && !line[at + word.len()..].starts_with(is_in_word)
    };
    span == call.action.tool || words(span).all(|word| line.match_indices(word).any(is_whole))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_told_from_what_to_drop_and_from_the_error() {
        for (rule, to_use, to_drop) in [
            (
                "Use `python3`, not `python`: the latter fails with `not found`.",
                "python3",
                "python",
            ),
            ("When `make` fails with `no db`, run `make db` before you retry.", "make db", ""),
            ("When `ls` fails, retry it with `-a` in place of `-b`.", "-a", "-b"),
            ("Quote arguments that hold `*`: zsh fails with `no matches found`.", "", ""),
            ("用 `uv run`，不要用 `pip`。", "uv run", "pip"),
        ] {
            let advice = Advice::of(rule);
            assert_eq!([advice.to_use.join(" "), advice.to_drop.join(" ")], [to_use, to_drop]);
        }
    }
}
