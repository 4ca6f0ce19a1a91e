//! Recovers the messages that a person typed while the agent worked, in versions of Claude Code
//! that record them only as operations on the queue of waiting messages.

use std::collections::VecDeque;

use super::rows::QueueOperation;

/// The queue of messages that a person typed while the agent was working, rebuilt from a Claude
/// Code transcript's rows.
#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<String>,
    /// The messages that were given to the agent in mid-turn, and that it has not yet responded to.
    delivered: Vec<String>,
    /// Whether the transcript records messages typed in mid-turn as attachment rows. If so, those
    /// rows are read in place of the queue's operations.
    pub has_attachments: bool,
}

impl Queue {
    /// Applies one recorded operation to Claude Code's queue of waiting messages. A dequeued
    /// message starts a turn and gets a transcript row of its own, and a removed message joins the
    /// running turn. `popAll` returns messages to the editor.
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

    /// Removes a message from the queue of waiting messages, with all those before it, once it has
    /// appeared in a transcript row of its own. This corrects the queue after a restart of Claude
    /// Code, which empties it without a record.
    pub fn forget_up_to(&mut self, text: &str) {
        if let Some(at) = self.waiting.iter().position(|it| !text.is_empty() && it == text) {
            self.waiting.drain(..=at);
        }
    }

    /// Takes the queued messages that the agent was given since its last response, and that have no
    /// transcript row of their own.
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
