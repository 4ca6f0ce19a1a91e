//! Splits a sentence into clauses, so that each holds one request.

use super::vocabulary::Class::{self, *};
use super::vocabulary::Word;

/// The most content words on each side of a contrast such as "use this, don't use that".
const MAX_CONTRASTED: usize = 2;

/// Splits the words of a sentence into clauses. A condition stays with the request that it limits.
pub fn clauses<'a>(sentence: &str, words: &'a [Word]) -> Vec<&'a [Word]> {
    let mut ranges: Vec<(usize, usize)> = Vec::new();
    let mut start = 0;
    for at in 1..=words.len() {
        if at < words.len() && !starts_clause(sentence, &words[start..at], &words[at..]) {
            continue;
        }
        match ranges.last_mut() {
            Some(last) if is_contrast(&words[last.0..last.1], &words[start..at]) => last.1 = at,
            _ => ranges.push((start, at)),
        }
        start = at;
    }
    ranges.into_iter().map(|(start, end)| &words[start..end]).collect()
}

/// Tells whether a word carries meaning, and does not only join or pad others.
pub fn is_meaningful(word: &Word) -> bool {
    !matches!(word.class, Filler | Joint | Pause)
}

/// Tells whether a word of this class, such as "please" or "never", makes a user's clause an order
/// when it comes first.
pub fn opens_order(class: Class) -> bool {
    matches!(
        class,
        Verb | Request | Remember | Reminder | Custom | Always | Never | Prohibition | Obligation
    )
}

/// Tells whether a new clause starts with `rest`, after the words in `clause`.
fn starts_clause(sentence: &str, clause: &[Word], rest: &[Word]) -> bool {
    let divider = &rest[0];
    if !matches!(divider.class, Pause | Joint | Reason)
        || !clause.iter().any(|it| it.class.is_content())
    {
        return false;
    }
    let Some(next) = rest.iter().find(|it| is_meaningful(it)) else { return false };
    let is_condition = |it: &Word| matches!(it.class, Before | Condition);
    let is_unspaced = !sentence[divider.span.clone()].is_ascii() && divider.key != "—";
    // A condition opens its clause in English, and may also end it in Chinese.
    let only_has_condition = clause.iter().find(|it| is_meaningful(it)).is_some_and(is_condition)
        || (is_unspaced && clause.last().is_some_and(is_condition));
    if only_has_condition && !clause.iter().skip(1).any(|it| it.class == Pause) {
        return false;
    }
    divider.class == Reason
        || is_unspaced
        || opens_order(next.class)
        || (matches!(next.class, Step | Practice | Ambiguous) && next.is_plain_form)
        || (divider.class == Pause && matches!(next.class, Subject | Question | Statement))
}

/// Tells whether two short clauses name the right and the wrong way to do one thing.
fn is_contrast(first: &[Word], second: &[Word]) -> bool {
    let forbids = |words: &[Word]| words.iter().any(|it| matches!(it.class, Prohibition | Never));
    let is_short = |words: &[Word]| {
        let content = words.iter().filter(|it| it.class.is_content()).count();
        (1..=MAX_CONTRASTED).contains(&content)
            && !words.iter().any(|it| matches!(it.class, Step | Subject | Statement | Reason))
    };
    forbids(first) != forbids(second) && is_short(first) && is_short(second)
}
