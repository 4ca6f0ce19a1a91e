//! Finds what a person, a parent agent or a hook said, among all the text that Codex sends in their
//! name.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::hosts::common::transcript::content::{self, Block, Content, starts_with_any};

/// The openings of the texts that Codex adds to a user's message.
const INJECTED: [&str; 3] = [
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested via",
];
/// The heading after which Codex's editor extension puts the person's words, below the list of open
/// files.
const REQUEST: &str = "## My request for Codex:";

/// A message in the user's name, divided by who wrote each part.
#[derive(Default)]
pub struct UserMessage {
    /// What a person typed, or a parent agent sent.
    pub typed: String,
    /// The texts that Codex or its editor extension added.
    pub injected: Vec<String>,
    /// The texts with which hooks sent the agent back to work.
    pub feedback: Vec<String>,
    /// The JSON of each notice that a sub-agent has stopped.
    pub notifications: Vec<String>,
}

impl UserMessage {
    /// Divides a message. `kinds` has Codex's label for each of its blocks, such as `user.text`, in
    /// versions that record them.
    pub fn new(content: &Content, kinds: &[String]) -> Self {
        let mut message = Self::default();
        let has_kinds = kinds.len() == content.texts().count();
        for (at, text) in content.texts().enumerate() {
            let kind = kinds.get(at).filter(|_| has_kinds);
            let is_hosts = kind.is_some_and(|it| it != "unknown" && !it.starts_with("user."));
            message.add_block(text, is_hosts || starts_with_any(text, &INJECTED));
        }
        message
    }

    fn add_block(&mut self, text: &str, is_injected: bool) {
        static HOOK: LazyLock<Regex> = LazyLock::new(|| content::elements("hook_prompt"));
        static NOTIFICATION: LazyLock<Regex> =
            LazyLock::new(|| content::elements("subagent_notification"));
        static WRAPPED: LazyLock<Regex> = LazyLock::new(|| {
            content::elements(
                "environment_context user_instructions subagent_notification turn_aborted skill \
                 user_shell_command user_action recommended_plugins",
            )
        });
        // Codex puts these two blocks around an attached image.
        if text == "</image>" || (text.starts_with("<image") && text.ends_with('>')) {
            return;
        }
        if !starts_with_any(text, &INJECTED) {
            self.feedback.extend(content::insides(&HOOK, text).map(str::to_owned));
            self.notifications.extend(content::insides(&NOTIFICATION, text).map(str::to_owned));
        }
        let text = HOOK.replace_all(text, "");
        if is_injected {
            return self.injected.push(text.into_owned());
        }
        let (open_files, request) = text.split_once(REQUEST).unwrap_or(("", &text));
        self.injected.push(open_files.to_owned());
        self.injected.extend(WRAPPED.find_iter(request).map(|found| found.as_str().to_owned()));
        self.typed.push('\n');
        self.typed.push_str(&WRAPPED.replace_all(request, ""));
    }
}

/// Returns the answer in a sub-agent's message to its parent, if the message is its final answer.
pub fn final_answer(message: &str) -> Option<&str> {
    let (heading, answer) = message.split_once("Payload:")?;
    heading.contains("FINAL_ANSWER").then(|| answer.trim())
}

/// Returns the text of a message for another agent, unless OpenAI's service has encrypted it.
pub fn readable(message: &Value) -> Option<&str> {
    message.as_str().filter(|text| !is_ciphertext(text))
}

/// Returns what another agent asks of this agent. If OpenAI's service has encrypted the message,
/// only the task's name is returned.
pub fn request(content: &Content) -> Option<String> {
    let text = content.text();
    let (heading, plain) = text.split_once("Payload:").unwrap_or(("", &text));
    let encrypted = content.0.iter().filter_map(|block| match block {
        Block::EncryptedContent { encrypted_content } => Some(encrypted_content.as_str()),
        _ => None,
    });
    let mut words = std::iter::once(plain).chain(encrypted).map(str::trim);
    let name = heading.lines().find_map(|line| line.strip_prefix("Task name:"));
    let name = name.filter(|_| heading.contains("NEW_TASK")).and_then(|it| it.rsplit('/').next());
    words.find(|words| !words.is_empty() && !is_ciphertext(words)).or(name).map(str::to_owned)
}

fn is_ciphertext(text: &str) -> bool {
    text.len() >= 32 && text.chars().all(|c| c.is_ascii_alphanumeric() || "+/=-_.:".contains(c))
}
