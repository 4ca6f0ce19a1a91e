//! Finds what most conversations have in common, so that a rule holds no one occurrence's
//! particulars. Each value is given with the number of its conversation.

use std::collections::BTreeSet;

use crate::base::trace::action::{Action, Style};
use crate::base::trace::quote;
use crate::base::trace::signature::MASK;
use crate::base::trace::wrappers;
use crate::learning::topics::tally;

/// The fewest conversations that must have the same command, option or path for it to go into the
/// fix for a failure.
pub const MIN_SHARED: usize = 2;
/// The most words of a command that a rule quotes.
const MAX_WORDS: usize = 8;
/// The most words by which a command is named, as in `gh pr diff`.
const MAX_NAME: usize = 3;

/// Lists the values that occur in several conversations, each with its number of conversations, the
/// commonest first. `seen` pairs a conversation's number with a value.
pub fn ranked<T: Ord>(seen: impl IntoIterator<Item = (usize, T)>) -> Vec<(T, usize)> {
    let mut ranked = tally::by_conversation(seen);
    ranked.retain(|(_, count)| *count >= MIN_SHARED);
    ranked
}

/// Returns the value that more than half of `total` conversations share.
pub fn value<T: Ord>(seen: impl IntoIterator<Item = (usize, T)>, total: usize) -> Option<T> {
    let (value, count) = ranked(seen).into_iter().next()?;
    (2 * count > total).then_some(value)
}

/// Counts distinct conversations.
pub fn count(conversations: impl IntoIterator<Item = usize>) -> usize {
    BTreeSet::from_iter(conversations).len()
}

/// Returns the longest prefix of a command that agents typed alike in most conversations, followed
/// by a placeholder if they all added further arguments. Returns `None` if that prefix is not safe
/// to advise, or says too little.
pub fn command(seen: &[(usize, &Action)]) -> Option<String> {
    let total = count(seen.iter().map(|it| it.0));
    let words: Vec<_> = seen.iter().map(|(at, it)| (*at, Vec::from_iter(words_of(it)))).collect();
    let is_plain = |word: &&str| quote::command(word) == *word && !word.contains(['|', '(', '$']);
    let of_length = |length: usize| {
        let starts = words.iter().filter_map(|(at, words)| Some((*at, words.get(..length)?)));
        let plain = starts.filter(|(_, start)| start.iter().all(is_plain));
        let (start, count) = ranked(plain).into_iter().next()?;
        // An option is kept only if nearly all gave it, since the command often works without it.
        let has_option = start.iter().any(|it| it.starts_with('-'));
        let is_shared = if has_option { 4 * count >= 3 * total } else { 2 * count > total };
        is_shared.then_some(start)
    };
    let start = (1..=MAX_WORDS).rev().find_map(of_length)?;
    let is_whole = words.iter().any(|(_, words)| words == start);
    let holds_head = seen.iter().any(|(_, it)| start.join(" ").contains(&it.head));
    if !holds_head || start.last() == Some(&"run") && !is_whole {
        return None;
    }
    quote::action(&[start, if is_whole { &[] } else { &[MASK] }].concat().join(" "))
}

/// Returns a command's words from its program on.
fn words_of(action: &Action) -> impl Iterator<Item = &str> {
    let is_prefix = |word: &&str| !wrappers::split_prefix(&[(*word).to_owned()]).0.is_empty();
    action.text.split(' ').skip_while(is_prefix)
}

/// Names what a call runs: a tool, or a program with its subcommands.
pub fn name(action: &Action) -> String {
    if action.style != Style::Shell {
        return quote::command(&action.head);
    }
    let words: Vec<_> = words_of(action).map(str::to_owned).collect();
    let name = name_in(&words);
    quote::command(if name.contains(&action.head) { &name } else { &action.head })
}

/// Names the program that a command's words start with, together with its subcommands.
pub fn name_in(words: &[String]) -> String {
    let is_subcommand = |word: &&String| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-' || c == ':')
    };
    // The word after one of git's subcommands is a branch or a remote.
    let most = if words.first().is_some_and(|it| it == "git") { 2 } else { MAX_NAME };
    let length = 1 + words.iter().take(most).skip(1).take_while(is_subcommand).count();
    words[..length.min(words.len())].join(" ")
}
