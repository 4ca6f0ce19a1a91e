//! Reads the roles that review deliverables. They come from the default branch, so changing a role
//! takes a review.

use globset::Glob;
use serde::Deserialize;

use super::deliverable::{Category, Deliverable};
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

/// The name and text of each built-in role. These roles are used until the default branch has roles
/// of its own.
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

/// A reviewer in a gate: either instructions for a model, or a command to run.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    #[serde(skip)]
    pub name: String,
    /// The body of the role's file, which tells a model what to look for.
    #[serde(skip)]
    pub brief: String,
    #[serde(default, rename = "description")]
    _description: Option<String>,
    /// The kinds of content that the role reviews. A role that names no kinds and no paths reviews
    /// everything.
    #[serde(default, rename = "for")]
    categories: Vec<Category>,
    /// Globs for the files that the role reviews.
    #[serde(default)]
    paths: Vec<String>,
    /// A command that is run in place of a model. If it fails, that is a finding with the role's
    /// `severity`.
    pub command: Option<CommandLine>,
    pub severity: Option<Severity>,
}

/// Returns the path and text of each role that `penta init` writes.
pub fn starters() -> [(String, String); 8] {
    BUILT_IN.map(|(name, text)| (format!("{FOLDER}/{name}.md"), text.into()))
}

impl Role {
    /// Reads all the roles in a snapshot, or returns the built-in roles if it has none.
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

    /// Makes a role that reviews everything by running a command.
    pub fn of_command(name: String, command: CommandLine) -> Self {
        Self { name, command: Some(command), ..Self::default() }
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

    /// Tells whether the role reviews a deliverable, going by its kinds of content and its paths.
    pub fn is_for(&self, deliverable: &Deliverable) -> bool {
        let globs = self
            .paths
            .iter()
            .filter_map(|glob| Glob::new(glob).ok())
            .map(|it| it.compile_matcher());
        (self.categories.is_empty() && self.paths.is_empty())
            || deliverable.categories().iter().any(|category| self.categories.contains(category))
            || globs.into_iter().any(|glob| deliverable.all_paths().any(|path| glob.is_match(path)))
    }

    /// Returns the grant that `penta trust` must have recorded before the role's command may run,
    /// if it has a command.
    pub fn grant(&self) -> Option<Grant> {
        self.command
            .as_ref()
            .map(|command| Grant { purpose: "review with", target: command.to_string() })
    }
}

/// Returns a unique name for the role at `path`. It is the file's name, with its subfolders if
/// another role file has the same name.
fn name_among<'p>(path: &'p str, all: &[Document]) -> &'p str {
    let name = name_of(path);
    if all.iter().all(|other| other.path() == path || name_of(other.path()) != name) {
        return name;
    }
    path.trim_start_matches(FOLDER).trim_start_matches('/').trim_end_matches(".md")
}
