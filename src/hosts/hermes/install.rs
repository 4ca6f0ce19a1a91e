//! Hermes, which takes plugins, skills and MCP servers from the user's folder.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::inspect::{Trust, values};
use super::part::Part;
use super::user::{Folder, UserSide};
use super::{Agent, instructions, mcp};
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::setup::install::settings::{self, Addition, yaml};
use crate::store::hook_log::Host;

const NAME: &str = Host::Hermes.name();
const CONFIG: &str = "config.yaml";
const SOURCE: &str = "plugins/penta/__init__.py";
const MANIFEST: &str = include_str!("../../../../templates/hosts/hermes/plugin.yaml");
const PLUGIN: &str = include_str!("../../../../templates/hosts/hermes/__init__.py");

pub const HERMES: Agent = Agent {
    host: Host::Hermes,
    parts: || vec![instructions::section(NAME)],
    // Listing the repository's folder in `skills.external_dirs` would show its skills in every
    // project, and with two such repositories each bundled name would be ambiguous.
    skill_folders: &[],
    user: Some(UserSide {
        folder,
        parts: user_parts,
        skills: Some("skills/penta"),
        named_skill_folders,
    }),
    trust,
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
        Part::file(SOURCE, PLUGIN),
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

fn trust(_: &Repo) -> Result<Trust> {
    let folder = folder()?;
    if !folder.path.is_dir() {
        return Ok(Trust::Unused);
    }
    let config = values(&folder.file(CONFIG), yaml::value)?;
    let is_listed = |list| words(&config["plugins"][list]).contains(&"penta");
    let withheld = |why, hint| Ok(Trust::Withheld(Error::new(why).hint(hint)));
    if is_listed("disabled") {
        withheld("the plugin is disabled", "run `hermes plugins enable penta`")
    } else if !is_listed("enabled") || !folder.file(SOURCE).exists() {
        withheld("the plugin is missing or not enabled", "run `penta install hermes`")
    } else {
        Ok(Trust::Given("the plugin is enabled"))
    }
}

fn named_skill_folders() -> Result<Vec<PathBuf>> {
    let folder = folder()?;
    let config = values(&folder.file(CONFIG), yaml::value)?;
    let expand = |path: &str| match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.path.join(path),
    };
    Ok(words(&config["skills"]["external_dirs"]).into_iter().map(expand).collect())
}

/// A list of strings, or one alone.
fn words(value: &Value) -> Vec<&str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str).collect()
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
