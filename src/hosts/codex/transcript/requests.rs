//! Finds what a person, a parent agent or a hook said, among all the text that Codex sends in their
//! name.

use std::sync::LazyLock;

use regex::Regex;

use crate::hosts::common::transcript::builder::Transcript;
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

pub fn add_user_message(content: &Content, transcript: &mut Transcript) {
    static HOOK: LazyLock<Regex> = LazyLock::new(|| content::elements("hook_prompt"));
    static WRAPPED: LazyLock<Regex> = LazyLock::new(|| {
        content::elements(
            "environment_context user_instructions subagent_notification turn_aborted skill \
             user_shell_command user_action recommended_plugins hook_prompt",
        )
    });
    let own: Vec<_> = content.texts().filter(|text| !starts_with_any(text, &INJECTED)).collect();
    let text = own.join("\n");
    content::insides(&HOOK, &text).for_each(|feedback| transcript.corrected(feedback));
    let request = text.split_once(REQUEST).map_or(text.as_str(), |(_, request)| request);
    transcript.asked(&WRAPPED.replace_all(request, ""));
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
