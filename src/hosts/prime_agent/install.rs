//! PrimeAgent, which takes MCP servers only from the user's settings.

use super::part::Part;
use super::user::{Folder, UserSide};
use super::{Agent, Trust, instructions, mcp};
use crate::store::hook_log::Host;

const NAME: &str = Host::PrimeAgent.name();
const EXTENSION: &str = include_str!("../../../../templates/hosts/prime-agent/penta.ts");

pub const PRIME_AGENT: Agent = Agent {
    host: Host::PrimeAgent,
    parts: || {
        vec![Part::file(".prime/agent/extensions/penta.ts", EXTENSION), instructions::section(NAME)]
    },
    skill_folders: &[".agents/skills", ".prime/agent/skills"],
    user: Some(UserSide {
        folder: || Folder::find("PRIME_AGENT_CODING_AGENT_DIR", ".prime/agent"),
        parts: || vec![Part::entry("settings.json", mcp::InJson)],
        skills: None,
        named_skill_folders: || Ok(Vec::new()),
    }),
    trust: |_| Ok(Trust::Given("PrimeAgent loads extensions without asking")),
    notes: &["The MCP server is in your own settings, so each teammate who wants it installs too."],
};
