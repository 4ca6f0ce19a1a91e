//! Recovers the messages that a person typed while the agent worked, in versions of Claude Code
//! that record them only as operations on the queue of waiting messages.

use std::collections::VecDeque;

use super::rows::QueueOperation;

/// The queue of waiting messages, as a transcript's rows describe it.
#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<String>,
    /// The messages that were given to the agent in mid-turn, and that it has not yet responded to.
    delivered: Vec<String>,
    /// Whether the transcript has rows of its own for such messages, which are then read instead.
    pub has_attachments: bool,
}

impl Queue {
    /// Replays one operation. A message that is dequeued starts a turn and gets a row of its own,
    /// and one that is removed joins the running turn. `popAll` returns messages to the editor.
    pub fn apply(&mut self, row: &QueueOperation) {
        let text = row.content.text();
        let named = self.waiting.iter().position(|it| !text.is_empty() && *it == text);
        match row.operation.as_str() {
            "enqueue" => self.waiting.push_back(text),
            "dequeue" | "popAll" => drop(self.waiting.remove(named.unwrap_or(0))),
            // The versions that name the removed message also write a row for it.
            "remove" if !text.is_empty() => drop(named.and_then(|at| self.waiting.remove(at))),
            "remove" => self.delivered.extend(self.waiting.pop_front().filter(|it| is_message(it))),
            _ => {}
        }
    }

    /// Forgets the waiting message that has turned up in a row of its own. The queue is thereby
    /// right again after a restart of Claude Code, which empties it without a record.
    pub fn forget_up_to(&mut self, text: &str) {
        if let Some(at) = self.waiting.iter().position(|it| !text.is_empty() && it == text) {
            self.waiting.drain(..=at);
        }
    }

    /// Takes the messages that the agent was given since its last response, and that have no row.
    pub fn take_delivered(&mut self) -> Vec<String> {
        let delivered = std::mem::take(&mut self.delivered);
        if self.has_attachments { Vec::new() } else { delivered }
    }
}

/// Tells whether a queued text is for the agent, unlike a slash command or Claude Code's own JSON.
fn is_message(text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    let is_command = first_word.strip_prefix('/').is_some_and(|name| !name.contains('/'));
    !is_command && !text.starts_with("{\"")
}
