//! Lists what `penta install opencode` writes. The plugin also adds the MCP server, and only where
//! penta is installed, so OpenCode's settings stay as they are.

use super::{DATA_HOME, NAME};
use crate::base::Result;
use crate::base::git::Repo;
use crate::hosts::common::install::{
    Content, Install, Part, SettingsReader, Trust, warn_if_claude_md_gets_hidden,
};

const PLUGIN: Content = Content::GuardedFile { text: include_str!("penta.ts"), loss };

pub const INSTALL: Install = Install {
    summary: "A plugin with the MCP server, and skills, in the repository",
    parts: &[Part::new(".opencode/plugins/penta.ts", PLUGIN), Part::INSTRUCTIONS],
    skill_folders: &[".agents/skills", ".opencode/skills", ".opencode/skill", ".claude/skills"],
    user: None,
    trust,
    warning: warn_if_claude_md_gets_hidden,
    notes: &[],
};

fn trust(_: &Repo, _: &dyn SettingsReader) -> Result<Trust> {
    let is_used = DATA_HOME.find()?.path.join(NAME).is_dir();
    Ok(if is_used { Trust::Given("OpenCode loads plugins without asking") } else { Trust::Unused })
}

/// Returns a message that penta's plugin was removed, if its file had text and now has none.
fn loss(old: &str, new: &str) -> Option<String> {
    let is_removed = !old.is_empty() && new.trim().is_empty();
    is_removed.then(|| "penta's plugin, with its hooks, is removed".to_owned())
}
