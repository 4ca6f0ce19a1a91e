//! Takes out the text that a template, a slash command or a button put into people's messages. Such
//! text is known by being repeated word for word at length.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::typed;
use crate::learning::topics::History;

/// How many bytes of a user's message must be sentences that recur in other conversations for those
/// sentences to be dropped as a template. A rule or two that a person pastes each time are shorter.
const TEMPLATE_BYTES: usize = 240;
/// The length in bytes from which an exact copy of an earlier user message is ignored as a retry,
/// since nobody types so long a message twice.
const RETRY_BYTES: usize = 160;
/// The fewest conversations in which a message of several sentences must recur word for word to be
/// suspected of coming from a button in the host's interface.
const BUTTON_CONVERSATIONS: usize = 3;

/// What a person typed in one message.
pub struct TypedMessage<'a> {
    /// The position of the run in [`History::runs`].
    pub run: usize,
    /// The position of the message among the run's messages.
    pub message: usize,
    pub sentences: Vec<&'a str>,
    /// Whether the user's whole message recurs word for word in several conversations, so that a
    /// button in the host's interface may have sent it.
    pub may_be_button: bool,
}

/// Lists the messages of a history, oldest first, with only the sentences that people typed.
pub fn typed_messages(history: &History) -> Vec<TypedMessage<'_>> {
    let runs = history.runs.par_iter().enumerate();
    let mut messages: Vec<_> = runs
        .flat_map_iter(|(run, past)| {
            past.messages.iter().enumerate().map(move |(message, it)| TypedMessage {
                run,
                message,
                sentences: typed::sentences(&it.text),
                may_be_button: false,
            })
        })
        .collect();
    let whole = |it: &TypedMessage<'_>| history.runs[it.run].messages[it.message].text.as_str();

    let mut conversations: HashMap<&str, HashSet<usize>> = HashMap::new();
    for message in &messages {
        for text in message.sentences.iter().copied().chain([whole(message)]) {
            conversations.entry(text).or_default().insert(history.runs[message.run].conversation);
        }
    }
    let count = |text: &str| conversations.get(text).map_or(0, HashSet::len);

    let mut seen = HashSet::new();
    for message in &mut messages {
        let text = whole(message);
        let repeated = message.sentences.iter().filter(|it| count(it) > 1).map(|it| it.len());
        if repeated.sum::<usize>() >= TEMPLATE_BYTES {
            message.sentences.retain(|it| count(it) == 1);
        }
        if text.len() >= RETRY_BYTES && !seen.insert(text) {
            message.sentences.clear();
        }
        message.may_be_button = message.sentences.len() > 1 && count(text) >= BUTTON_CONVERSATIONS;
    }
    messages
}
