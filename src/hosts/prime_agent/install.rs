//! Lists what `penta install prime-agent` writes. PrimeAgent takes MCP servers only from the user's
//! own settings.

use super::USER_FOLDER;
use crate::hosts::common::install::{
    Content, Install, Part, Trust, UserInstall, warn_if_claude_md_gets_hidden,
};

const EXTENSION: Content = Content::GuardedFile { text: include_str!("penta.ts"), loss };

pub const INSTALL: Install = Install {
    summary: "An extension and skills in the repository, and the MCP server in your settings",
    parts: &[Part::new(".prime/agent/extensions/penta.ts", EXTENSION), Part::INSTRUCTIONS],
    skill_folders: &[".agents/skills", ".prime/agent/skills"],
    user: Some(UserInstall {
        folder: |_| USER_FOLDER.find(),
        parts: &[Part::new("settings.json", Content::McpServerInJson)],
        skills: None,
        skill_setting: None,
    }),
    trust: |_, _| Ok(Trust::Given("PrimeAgent loads extensions without asking")),
    warning: warn_if_claude_md_gets_hidden,
    notes: &["The MCP server is in your own settings, so each teammate who wants it installs too."],
};

/// Returns a message that penta's PrimeAgent extension was removed, if its file had text and now
/// has none.
fn loss(old: &str, new: &str) -> Option<String> {
    let is_removed = !old.is_empty() && new.trim().is_empty();
    is_removed.then(|| "penta's extension, with its hooks, is removed".to_owned())
}
