//! Which files are checked, and as what.

use std::collections::BTreeMap;

use super::{Change, Context, Scope};
use crate::config;
use crate::document::Document;
use crate::git::Snapshot;
use crate::kit::Result;
use crate::memory::AgentFile;
use crate::skill::{Shelf, Skills};
use crate::trace::AgentId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    Config,
    Agent(AgentId),
    Memory,
    Suggestion,
    Skill,
}

pub struct Subject {
    pub path: String,
    pub role: Role,
    /// Or why the file could not be read as a document.
    pub document: Result<Document>,
}

impl Subject {
    /// `None` if there is no such file.
    pub fn load(files: &Snapshot<'_>, path: String, role: Role) -> Option<Self> {
        Some(Self { document: Document::read(files, &path).transpose()?, path, role })
    }

    /// The document, if its front matter is sound YAML. Otherwise one rule has said so already.
    pub fn well_formed(&self) -> Option<&Document> {
        self.document.as_ref().ok().filter(|file| file.fields().is_ok())
    }
}

pub fn select(context: &Context<'_>, scope: &Scope) -> Result<BTreeMap<String, Role>> {
    let Context { files, config, .. } = context;
    let (mut paths, staged) = (Vec::new(), scope.change == Change::Staged);
    if staged {
        paths.extend(files.staged_paths().filter(|path| path.ends_with(".md")).map(str::to_owned));
    } else {
        paths.extend(
            [vec![config::PATH.to_owned()], files.list(".memory")?, files.list(".gepa")?].concat(),
        );
    }
    let skills = if paths.is_empty() { Vec::new() } else { Skills::find(files, config)?.paths };
    paths.extend(skills.iter().filter(|_| !staged).cloned());

    let is_named = |path: &String| {
        let holds = |named: &String| {
            named.is_empty() || path == named || path.starts_with(&format!("{named}/"))
        };
        scope.paths.is_empty() || scope.paths.iter().any(holds)
    };
    let with_role = |path: String| {
        let role = match AgentFile::owner(&path) {
            Some(agent) => Role::Agent(agent),
            None if path == config::PATH => Role::Config,
            None if Shelf::of(&path).is_some() => Role::Suggestion,
            None if path.starts_with(".memory/") && path.ends_with(".md") => Role::Memory,
            None if skills.contains(&path) => Role::Skill,
            None => return None,
        };
        Some((path, role))
    };
    Ok(paths.into_iter().filter(is_named).filter_map(with_role).collect())
}
