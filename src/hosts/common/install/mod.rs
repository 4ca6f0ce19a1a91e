//! Describes, as data, what `penta install` writes for a host. `setup::install` does the writing.
//!
//! An [`Install`] lists [`Part`]s. [`hook_file`] describes the most common part, a JSON file of
//! hooks, and [`weakened`] finds what a change has taken out of such a file.

pub mod hook_file;
pub mod mcp_server;
mod weakened;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::agent_files::{AGENTS_MD, CLAUDE_MD};
pub use super::user_folder::UserFolder;
use crate::base::git::Repo;
use crate::base::{Error, Result};
use hook_file::HookFile;

/// What `penta install` writes for one host, and how `penta doctor` checks the result.
pub struct Install {
    /// A one-line description of what penta installs for the host, for `penta install --help`.
    pub summary: &'static str,
    /// The files, and entries in files, that `penta install` writes into the repository. The host
    /// counts as installed if the first of them is present.
    pub parts: &'static [Part],
    /// The repository's folders from which the host loads skills. New skills go into the first.
    pub skill_folders: &'static [&'static str],
    /// What penta has to install in the user's own settings folder because the host does not read
    /// it from a repository, if anything.
    pub user: Option<UserInstall>,
    /// Finds out whether the host will run the hooks that are installed. It changes no file.
    pub trust: fn(&Repo, &dyn SettingsReader) -> Result<Trust>,
    /// Returns a warning to show after an install, if the repository's files call for a warning.
    pub warning: fn(&Repo) -> Option<&'static str>,
    /// The notes to show after every install.
    pub notes: &'static [&'static str],
}

/// What penta installs in the user's own settings folder of a host, because the host does not read
/// it from a repository. All of that user's repositories share it.
pub struct UserInstall {
    pub folder: fn(&dyn SettingsReader) -> Result<UserFolder>,
    pub parts: &'static [Part],
    /// The subfolder for penta's bundled skills, if the host loads no skills from a repository.
    pub skills: Option<&'static str>,
    /// The user's setting that lists further folders of skills, if the host has such a setting.
    pub skill_setting: Option<SkillSetting>,
}

/// A setting of a host in which the user lists folders of skills.
pub struct SkillSetting {
    pub key: &'static str,
    /// Reads the skill folders that the user currently lists in the host's setting.
    pub folders: fn(&dyn SettingsReader) -> Result<Vec<PathBuf>>,
}

/// One piece of an install: a whole file of penta's, or penta's entries in a file of the user's.
pub struct Part {
    /// The file's path, from the repository's root or from the user's folder of the host.
    pub path: &'static str,
    pub content: Content,
}

/// What `penta install` puts into one file.
pub enum Content {
    /// The whole file is penta's, and has this text.
    File(&'static str),
    /// The whole file is penta's and keeps agents from doing what only a person may do, so
    /// `penta check` reports what a change takes out of the file.
    GuardedFile {
        text: &'static str,
        /// Describes what was lost between the file's old text and its new text, if anything.
        loss: fn(&str, &str) -> Option<String>,
    },
    /// The file is JSON, and gets hooks that call penta.
    Hooks(HookFile),
    /// The file is JSON, and gets penta's MCP server under `mcpServers`.
    McpServerInJson,
    /// The file is TOML, and gets penta's MCP server under `mcp_servers`.
    McpServerInToml,
    /// The file is YAML, and gets penta's MCP server under `mcp_servers`, and the name `penta` in
    /// the list of enabled plugins that these two keys lead to.
    PluginAndMcpServerInYaml([&'static str; 2]),
    /// The file is Markdown, and gets penta's marked section of instructions.
    Instructions,
    /// The file is Markdown, and gets a marked line that imports AGENTS.md.
    ImportOfInstructions,
}

/// Whether a host will run the hooks that are installed.
pub enum Trust {
    /// The host will run the hooks, for the reason given.
    Given(&'static str),
    /// The host will skip the hooks, for the reason given.
    Withheld(Error),
    /// penta cannot find out whether the host will run the hooks, for the reason given.
    Unknown(Error),
    /// The user has no folder of this host, so a teammate has probably installed the hooks.
    Unused,
}

/// Reads a host's settings files. A missing file reads as an empty file, and errors name the file.
pub trait SettingsReader {
    fn text(&self, path: &Path) -> Result<String>;
    fn json(&self, path: &Path) -> Result<Value>;
    fn yaml(&self, path: &Path) -> Result<Value>;
    fn toml(&self, path: &Path) -> Result<toml_edit::DocumentMut>;
}

impl Part {
    /// penta's section of AGENTS.md, which every host gets.
    pub const INSTRUCTIONS: Self = Self::new(AGENTS_MD, Content::Instructions);

    pub const fn new(path: &'static str, content: Content) -> Self {
        Self { path, content }
    }

    /// Tells whether `penta check` reports what a change takes out of this part's file.
    pub fn is_guarded(&self) -> bool {
        matches!(self.content, Content::Hooks(_) | Content::GuardedFile { .. })
    }

    /// Describes the hooks and permission rules of penta's that an installed file's old text has
    /// and its new text lacks.
    pub fn losses(&self, old: &str, new: &str) -> Vec<String> {
        match self.content {
            Content::Hooks(_) => weakened::losses(old, new),
            Content::GuardedFile { loss, .. } => Vec::from_iter(loss(old, new)),
            _ => Vec::new(),
        }
    }
}

/// Warns that a new AGENTS.md will hide the repository's CLAUDE.md, for the hosts that read
/// CLAUDE.md only while there is no AGENTS.md.
pub fn warn_if_claude_md_gets_hidden(repo: &Repo) -> Option<&'static str> {
    let has = |name| repo.root().join(name).exists();
    (has(CLAUDE_MD) && !has(AGENTS_MD)).then_some(
        "This host reads CLAUDE.md only where there is no AGENTS.md. Move what it should still \
         know into AGENTS.md.",
    )
}
