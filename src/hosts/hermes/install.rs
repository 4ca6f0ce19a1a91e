//! Lists what `penta install hermes` writes, and finds out whether the plugin will run. Hermes
//! takes plugins, skills and MCP servers only from the user's folder.

use std::path::PathBuf;

use serde_json::Value;

use super::USER_FOLDER;
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::hosts::common::install::{
    Content, Install, Part, SettingsReader, SkillSetting, Trust, UserFolder, UserInstall,
    warn_if_claude_md_gets_hidden,
};

const CONFIG: &str = "config.yaml";
const SOURCE: &str = "plugins/penta/__init__.py";

pub const INSTALL: Install = Install {
    summary: "A plugin, skills and the MCP server, in your Hermes folder",
    parts: &[Part::INSTRUCTIONS],
    // Listing the repository's folder in `skills.external_dirs` would show its skills in every
    // project, and with two such repositories each bundled name would be ambiguous.
    skill_folders: &[],
    user: Some(UserInstall {
        folder,
        parts: &[
            Part::new(SOURCE, Content::File(include_str!("plugin/__init__.py"))),
            Part::new(
                "plugins/penta/plugin.yaml",
                Content::File(include_str!("plugin/plugin.yaml")),
            ),
            Part::new(CONFIG, Content::PluginAndMcpServerInYaml(["plugins", "enabled"])),
        ],
        skills: Some("skills/penta"),
        skill_setting: Some(SkillSetting {
            key: "skills.external_dirs",
            folders: named_skill_folders,
        }),
    }),
    trust,
    warning: warn_if_claude_md_gets_hidden,
    notes: &[
        "The plugin serves every repository that has run `penta init`. Each teammate installs it \
         once.",
        "`hermes cluster`, `hermes library` and `hermes wiki` now run penta. `hermes memory` is \
         Hermes's own, so penta's is `hermes penta memory`.",
    ],
};

/// Finds the user's Hermes folder, or the folder of the active profile if the user has chosen a
/// profile.
fn folder(settings: &dyn SettingsReader) -> Result<UserFolder> {
    let mut folder = USER_FOLDER.find()?;
    let chosen = settings.text(&folder.file("active_profile"))?;
    let profile = folder.path.join("profiles").join(chosen.trim());
    if !["", "default"].contains(&chosen.trim()) && profile.is_dir() {
        folder.path = profile;
    }
    Ok(folder)
}

fn trust(_: &Repo, settings: &dyn SettingsReader) -> Result<Trust> {
    let folder = folder(settings)?;
    if !folder.path.is_dir() {
        return Ok(Trust::Unused);
    }
    let config = settings.yaml(&folder.file(CONFIG))?;
    let is_listed = |list| strings(&config["plugins"][list]).contains(&"penta");
    let withheld = |why, hint| Ok(Trust::Withheld(Error::new(why).hint(hint)));
    if is_listed("disabled") {
        withheld("the plugin is disabled", "run `hermes plugins enable penta`")
    } else if !is_listed("enabled") || !folder.file(SOURCE).exists() {
        withheld("the plugin is missing or not enabled", "run `penta install hermes`")
    } else {
        Ok(Trust::Given("the plugin is enabled"))
    }
}

fn named_skill_folders(settings: &dyn SettingsReader) -> Result<Vec<PathBuf>> {
    let folder = folder(settings)?;
    let config = settings.yaml(&folder.file(CONFIG))?;
    let expand = |path: &str| match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.path.join(path),
    };
    Ok(strings(&config["skills"]["external_dirs"]).into_iter().map(expand).collect())
}

/// Reads a setting that is either a list of strings or a single string.
fn strings(value: &Value) -> Vec<&str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str).collect()
}
