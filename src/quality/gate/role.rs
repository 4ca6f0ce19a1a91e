//! The reviewers. They are read from the default branch, so that changing one takes a review.

use globset::Glob;
use serde::Deserialize;

use super::deliverable::{Deliverable, Sort};
use super::finding::Severity;
use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::process::CommandLine;
use crate::knowledge::skill::name_of;
use crate::knowledge::template::is_template;
use crate::store::trust::Grant;

pub const FOLDER: &str = ".penta/gate/roles";

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../templates/gate/roles/", $name, ".md")))),*]
    };
}

/// Names and texts. They serve until the default branch has roles of its own.
const BUILT_IN: [(&str, &str); 8] = built_in![
    "function",
    "architecture",
    "security",
    "performance",
    "tests",
    "compatibility",
    "operations",
    "claims"
];

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    #[serde(skip)]
    pub name: String,
    /// What a model is told to look for.
    #[serde(skip)]
    pub brief: String,
    #[serde(default, rename = "description")]
    _description: Option<String>,
    /// With neither of these two, it reviews everything.
    #[serde(default, rename = "for")]
    sorts: Vec<Sort>,
    #[serde(default)]
    paths: Vec<String>,
    /// Run in place of a model. If it fails, that is a finding of this `severity`.
    pub command: Option<CommandLine>,
    pub severity: Option<Severity>,
}

/// The paths and texts of the roles that `penta init` writes.
pub fn starters() -> [(String, String); 8] {
    BUILT_IN.map(|(name, text)| (format!("{FOLDER}/{name}.md"), text.into()))
}

impl Role {
    pub fn all(files: &Snapshot<'_>) -> Result<Vec<Self>> {
        let paths = files.list_through(FOLDER)?.into_iter().filter(|it| is_template(it));
        let mut found: Vec<_> =
            paths.filter_map(|path| Document::read(files, &path).transpose()).collect();
        if found.is_empty() {
            found.extend(starters().map(|(path, text)| Document::parse(&path, text)));
        }
        let found = found.into_iter().collect::<Result<Vec<_>>>()?;
        found.iter().map(|file| Self::read(file, name_among(file.path(), &found))).collect()
    }

    pub fn read(file: &Document, name: &str) -> Result<Self> {
        let role = Self { name: name.into(), brief: file.body().trim().into(), ..file.data()? };
        match role.paths.iter().find_map(|glob| Glob::new(glob).err()) {
            Some(error) => {
                Err(file.error_at("paths", error).hint("correct the glob, and commit it"))
            }
            None => Ok(role),
        }
    }

    pub fn is_for(&self, deliverable: &Deliverable) -> bool {
        let globs = self
            .paths
            .iter()
            .filter_map(|glob| Glob::new(glob).ok())
            .map(|it| it.compile_matcher());
        (self.sorts.is_empty() && self.paths.is_empty())
            || deliverable.sorts().iter().any(|sort| self.sorts.contains(sort))
            || globs.into_iter().any(|glob| deliverable.all_paths().any(|path| glob.is_match(path)))
    }

    /// What `penta trust` has to have recorded, if it runs a command.
    pub fn grant(&self) -> Option<Grant> {
        self.command
            .as_ref()
            .map(|command| Grant { purpose: "review with", target: command.to_string() })
    }
}

/// A round has one review under each name, so files of one name go by their folders too.
fn name_among<'p>(path: &'p str, all: &[Document]) -> &'p str {
    let name = name_of(path);
    if all.iter().all(|other| other.path() == path || name_of(other.path()) != name) {
        return name;
    }
    path.trim_start_matches(FOLDER).trim_start_matches('/').trim_end_matches(".md")
}
