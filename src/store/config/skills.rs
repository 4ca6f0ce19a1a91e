//! Defines the setting for where the user's skills are.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_FOLDERS: [&str; 3] = [".claude/skills", ".agents/skills", "skills"];

/// Globs that match the skill files, as paths from the repository's root.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(!try_from, with = "Vec<String>")]
pub struct SkillGlobs {
    globs: Vec<Glob>,
    /// The compiled globs. They are built on first use, since most commands never read a skill.
    set: OnceLock<GlobSet>,
}

impl SkillGlobs {
    pub fn matches(&self, path: &str) -> bool {
        let is_readme =
            path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("README.md"));
        !is_readme
            && self.set.get_or_init(|| GlobSet::new(&self.globs).unwrap_or_default()).is_match(path)
    }

    /// Lists the folders that can contain a skill, in the order of the globs.
    pub fn folders(&self) -> Vec<&str> {
        let mut folders = Vec::new();
        for glob in &self.globs {
            let literal = glob.glob().split(['*', '?', '[', '{']).next().unwrap_or_default();
            let folder = literal.rsplit_once('/').map_or("", |(folder, _)| folder);
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }
}

impl PartialEq for SkillGlobs {
    fn eq(&self, other: &Self) -> bool {
        self.globs == other.globs
    }
}

impl TryFrom<Vec<String>> for SkillGlobs {
    type Error = globset::Error;

    fn try_from(globs: Vec<String>) -> Result<Self, Self::Error> {
        let parse = |glob: &String| {
            GlobBuilder::new(glob.trim_start_matches("./")).literal_separator(true).build()
        };
        Ok(Self { globs: globs.iter().map(parse).collect::<Result<_, _>>()?, set: OnceLock::new() })
    }
}

impl Default for SkillGlobs {
    fn default() -> Self {
        let globs = DEFAULT_FOLDERS
            .map(|folder| [format!("{folder}/**/SKILL.md"), format!("{folder}/*.md")]);
        Self::try_from(globs.concat()).expect("the default globs are compiled by the tests")
    }
}
