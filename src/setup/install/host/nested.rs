//! Keeps an install from switching off the AGENTS.md files in a repository's subfolders.
//!
//! A host that needs the import of AGENTS.md in its own instruction file reads AGENTS.md files by
//! itself, nested ones too, for as long as it has no such file.

use std::path::Path;

use super::instructions::Section;
use crate::base::Result;
use crate::base::git::Repo;
use crate::hosts::agent_files::AGENTS_MD;
use crate::hosts::install::{Content, Part};
use crate::hosts::{self, HookHost};
use crate::setup::install::settings::{self, Addition};

/// Tells whether a host's instruction file at `path` would hold nothing but penta's import of
/// AGENTS.md, while its existence would stop the host from reading the AGENTS.md files in
/// subfolders.
pub fn are_hidden_by(repo: &Repo, host: HookHost, path: &Path) -> Result<bool> {
    let is_import = |part: &&Part| {
        matches!(part.content, Content::ImportOfInstructions) && repo.root().join(part.path) == path
    };
    let Some(import) = host.install().parts.iter().find(is_import) else { return Ok(false) };
    if let Some(text) = settings::read(path)? {
        let users_text =
            settings::edit_text(path, &text, |it| Section::import(host.name()).remove(it))?;
        if users_text == text || !users_text.trim().is_empty() {
            return Ok(false);
        }
    }
    let choices = hosts::named(host.name()).map(|host| host.instructions.choices);
    let own_files = choices.and_then(|it| it.first().copied()).unwrap_or_default();
    let files = repo.paths_outside(".git")?;
    let is_own_file = |file: &String| file != import.path && own_files.contains(&file.as_str());
    let nested = format!("/{AGENTS_MD}");
    Ok(files.iter().any(|file| file.ends_with(&nested)) && !files.iter().any(is_own_file))
}
