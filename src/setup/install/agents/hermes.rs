//! Hermes, which takes plugins, skills and MCP servers from the user's folder.

use serde_json::json;

use super::part::Part;
use super::user::{Folder, UserSide};
use super::{Agent, instructions, mcp};
use crate::kit::Result;
use crate::setup::install::settings::{self, Addition, yaml};

const NAME: &str = "hermes";
const CONFIG: &str = "config.yaml";
const MANIFEST: &str = include_str!("../../../../templates/hosts/hermes/plugin.yaml");
const PLUGIN: &str = include_str!("../../../../templates/hosts/hermes/__init__.py");

pub const HERMES: Agent = Agent {
    name: NAME,
    parts: || vec![instructions::section(NAME)],
    // Listing the repository's folder in `skills.external_dirs` would show its skills in every
    // project, and with two such repositories each bundled name would be ambiguous.
    skill_folders: &[],
    user: Some(UserSide { folder, parts: user_parts, skills: Some("skills/penta") }),
    notes: &[
        "The plugin serves every repository that has run `penta init`. Each teammate installs it \
         once.",
        "`hermes cluster`, `hermes library` and `hermes wiki` now run penta. `hermes memory` is \
         Hermes's own, so penta's is `hermes penta memory`.",
    ],
};

/// The plugin's name in `plugins.enabled`, and the MCP server.
struct Entries;

fn user_parts() -> Vec<Part> {
    vec![
        Part::file("plugins/penta/__init__.py", PLUGIN),
        Part::file("plugins/penta/plugin.yaml", MANIFEST),
        Part::entry(CONFIG, Entries),
    ]
}

/// That of the profile in use, if one has been chosen.
fn folder() -> Result<Folder> {
    let mut folder = Folder::find("HERMES_HOME", ".hermes")?;
    let chosen = settings::read(&folder.file("active_profile"))?.unwrap_or_default();
    let profile = folder.path.join("profiles").join(chosen.trim());
    if !["", "default"].contains(&chosen.trim()) && profile.is_dir() {
        folder.path = profile;
    }
    Ok(folder)
}

impl Addition for Entries {
    fn what(&self) -> &'static str {
        "the plugin and the MCP server"
    }

    fn add(&self, text: &str) -> Result<String> {
        mcp::InYaml.add(&yaml::insert(text, ["plugins", "enabled"], &json!(["penta"]))?)
    }

    fn remove(&self, text: &str) -> Result<String> {
        yaml::remove(&mcp::InYaml.remove(text)?, &["plugins", "enabled", "penta"])
    }
}
