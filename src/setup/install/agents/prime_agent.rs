//! PrimeAgent, which takes MCP servers only from the user's settings.

use super::part::Part;
use super::user::{Folder, UserSide};
use super::{Agent, instructions, mcp};

const NAME: &str = "prime-agent";
const EXTENSION: &str = include_str!("../../../../templates/hosts/prime-agent/penta.ts");

pub const PRIME_AGENT: Agent = Agent {
    name: NAME,
    parts: || {
        vec![Part::file(".prime/agent/extensions/penta.ts", EXTENSION), instructions::section(NAME)]
    },
    skill_folders: &[".agents/skills", ".prime/agent/skills"],
    user: Some(UserSide {
        folder: || Folder::find("PRIME_AGENT_CODING_AGENT_DIR", ".prime/agent"),
        parts: || vec![Part::entry("settings.json", mcp::InJson)],
        skills: None,
    }),
    notes: &["The MCP server is in your own settings, so each teammate who wants it installs too."],
};
