//! Finds the part of a shell line that gets round a safeguard.

use super::decision::{self, Found};
use super::shape;
use super::spellings::{self, Bypass, SPELLINGS};
use crate::base::text;
use crate::base::trace::shell;

const IS_A_DECISION: &str = "makes a decision that only a person may make";

/// Finds what a shell line does to get round a safeguard. A line that only searches for an option
/// such as `--no-verify`, or mentions it in a commit message, does not count.
pub fn in_command(line: &str) -> Option<Bypass> {
    let line = text::visible(line);
    let in_words = |command: &shell::Command| {
        let words = without_messages(&command.words).join(" ");
        let only_views = SPELLINGS.shell.viewers.are_in(&words.to_ascii_lowercase());
        let acts = command.writes || !only_views;
        if acts { in_words_of_command(&words) } else { None }
    };
    let in_a_command = shell::split(&line).iter().find_map(in_words);
    decision::in_shell(&line)
        .map(Bypass::from)
        .or(in_a_command)
        .or_else(|| spellings::find(&line, |it| &it.lines))
}

/// Finds a way of getting round a safeguard in the words of one command. The patterns in
/// `spellings.yaml` are tried first, and then any option or variable whose name says that it
/// switches a check off.
pub(super) fn in_words_of_command(words: &str) -> Option<Bypass> {
    spellings::find(words, |it| &it.commands).or_else(|| shape::find(words))
}

impl From<Found> for Bypass {
    fn from(found: Found) -> Self {
        Self::new(&found.command, IS_A_DECISION)
    }
}

/// Returns a command's words without the messages that options such as `-m` take.
fn without_messages(words: &[String]) -> Vec<&str> {
    let takes_message = |option: &str| SPELLINGS.shell.message_options.are_in(option);
    let is_message = |at: usize| {
        let word = &words[at];
        let inline_option = word.split_once('=').map(|(option, _)| option);
        word.contains(char::is_whitespace)
            && (words[..at].last().is_some_and(|it| takes_message(it))
                || inline_option.is_some_and(takes_message))
    };
    (0..words.len()).filter(|&at| !is_message(at)).map(|at| words[at].as_str()).collect()
}
