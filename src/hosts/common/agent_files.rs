//! Describes the files of a repository that hosts give to their agents without penta's help.

use FileKind::{Instructions, Skill};

/// The instruction file that most hosts read, and that gets penta's section.
pub const AGENTS_MD: &str = "AGENTS.md";
/// The instruction file that began with Claude Code, and that several other hosts read too.
pub const CLAUDE_MD: &str = "CLAUDE.md";
/// The instruction files at a repository's root that most hosts read.
pub const ROOT_INSTRUCTIONS: [&str; 2] = [AGENTS_MD, CLAUDE_MD];
/// The start of the comment that opens the section that `penta install` adds to an instruction file.
pub const SECTION_BEGIN: &str = "<!-- penta:begin";
/// The comment that closes the section that `penta install` adds to an instruction file.
pub const SECTION_END: &str = "<!-- penta:end -->";

/// The files of a repository that one host gives to its agents.
pub struct AgentFiles {
    /// The files and folders that the host loads, besides those that most hosts load.
    pub loaded: &'static [AgentFile],
    /// The endings, besides `.md`, of the host's files that hold Markdown.
    pub markdown_endings: &'static [&'static str],
    /// The folder of sub-agent definitions whose front matter `penta check` validates, if the host
    /// has such a folder.
    pub definitions: Option<DefinitionFolder>,
}

impl AgentFiles {
    /// Describes a host that has no file endings of its own, and no definitions to validate.
    pub const fn loaded(loaded: &'static [AgentFile]) -> Self {
        Self { loaded, markdown_endings: &[], definitions: None }
    }
}

/// How a host finds the instructions that an agent starts with, at the repository's root.
pub struct InstructionFiles {
    /// Groups of paths of instruction files, in the host's order of preference. The host loads the
    /// first group in which any file exists.
    pub choices: &'static [&'static [&'static str]],
    /// Whether the host also loads the files that its instruction files import with `@path`.
    pub follows_imports: bool,
    /// Tells whether the host is known to give its instruction files to the named sub-agent too.
    pub reach_sub_agent: fn(&str) -> bool,
    /// The options, settings and variables with which a command line can keep the host from loading
    /// its instruction files.
    pub switched_off_by: &'static [&'static str],
    /// The folder of the skills that a sub-agent's definition can preload, if the host has that.
    pub preloaded_skills: Option<&'static str>,
}

impl InstructionFiles {
    /// Describes a host that loads the first existing group of instruction files in `choices`,
    /// follows no `@path` imports, and is not known to give those files to sub-agents.
    pub const fn first_of(choices: &'static [&'static [&'static str]]) -> Self {
        Self {
            choices,
            follows_imports: false,
            reach_sub_agent: |_| false,
            switched_off_by: &[],
            preloaded_skills: None,
        }
    }
}

/// A kind of file that a host loads, and the end of that file's path.
///
/// The path is in lower case, since hosts on macOS and Windows find a file in any case. The path is
/// either a file's name, or opens with a hidden folder. A path that ends in `/` stands for all the
/// Markdown and TOML files in that folder.
pub type AgentFile = (FileKind, &'static str);

/// What a host uses a file of the repository for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// The host gives the file to agents as it stands, with the files that it imports by `@path`.
    Instructions,
    /// The file defines an agent.
    Definition,
    /// The file is a skill, or comes with a skill.
    Skill,
}

/// A folder in which a project defines sub-agents, one Markdown file for each.
#[derive(Clone, Copy)]
pub struct DefinitionFolder {
    pub path: &'static str,
    /// Whether the host requires `name` and `description` in a definition's front matter.
    pub requires_name_and_description: bool,
}

/// The files that most hosts load.
pub const OF_MOST_HOSTS: &[AgentFile] =
    &[(Instructions, "agents.md"), (Instructions, "claude.md"), (Skill, ".agents/skills/")];
