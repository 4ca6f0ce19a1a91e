//! Defines the setting for which of the project's own documents penta searches and checks.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

/// Files, folders or globs that name the project's Markdown documents, as paths from the
/// repository's root.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(!try_from, with = "Vec<String>")]
pub struct DocGlobs {
    /// The entries of the setting, as they were written.
    pub entries: Vec<String>,
    set: GlobSet,
}

impl DocGlobs {
    /// Tells whether the setting names a path, or a folder that holds it.
    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }
}

impl TryFrom<Vec<String>> for DocGlobs {
    type Error = globset::Error;

    fn try_from(entries: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSetBuilder::new();
        for entry in &entries {
            let glob = match entry.trim_start_matches("./").trim_matches('/') {
                "" | "." => "**",
                glob => glob,
            };
            for glob in [glob, &format!("{glob}/**")] {
                set.add(GlobBuilder::new(glob).literal_separator(true).build()?);
            }
        }
        Ok(Self { set: set.build()?, entries })
    }
}
