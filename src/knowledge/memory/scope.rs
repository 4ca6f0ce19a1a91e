//! Maps between the owner of a memory and the paths of its files.

use serde::{Deserialize, Serialize};

use super::agent_file::AGENTS_FOLDER;
use super::{AgentFile, PROJECT_MEMORY};
use crate::base::git::Snapshot;
use crate::base::trace::{AgentId, Tenant};
use crate::base::{Error, Result, text};
use crate::store::project::Project;

const USERS_FOLDER: &str = ".memory/users";
const PROJECT: &str = "project-memory";

/// The owner of a memory: a tenant, an agent, both, or neither. The default is the project's
/// memory, which everyone shares.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scope {
    #[serde(rename = "user")]
    pub tenant: Option<Tenant>,
    pub agent: Option<AgentId>,
}

impl Scope {
    /// Returns the memory to which the current tenant writes, for an agent or for the whole
    /// project.
    pub fn own(project: &Project, agent: Option<AgentId>) -> Result<Self> {
        if let Some(tenant) = &project.tenant {
            refuse_path(tenant.as_str(), "a user")?;
        }
        Ok(Self { tenant: project.tenant.clone(), agent })
    }

    /// Returns an agent's specialist memory, which every tenant shares.
    pub fn specialist(agent: &AgentId) -> Self {
        Self { tenant: None, agent: Some(agent.clone()) }
    }

    /// Returns the memory that a path belongs to, either as the memory file or as a note.
    pub fn of(path: &str) -> Option<Self> {
        let parts: Vec<_> = path.strip_suffix(".md")?.split('/').collect();
        let (tenant, agent) = match parts[..] {
            [.., "README"] => return None,
            [super::FOLDER, PROJECT, ..] => (None, None),
            [super::FOLDER, "agents", agent, ..] => (None, Some(agent)),
            [super::FOLDER, "users", tenant, PROJECT, ..] => (Some(tenant), None),
            [super::FOLDER, "users", tenant, agent, ..] => (Some(tenant), Some(agent)),
            _ => return None,
        };
        Some(Self {
            tenant: tenant.map(|name| text::unescape(name).parse()).transpose().ok()?,
            agent: agent.map(|name| text::unescape(name).parse()).transpose().ok()?,
        })
    }

    /// Tells whether a tenant may read a path, which is so unless the path is in another tenant's
    /// folder.
    pub fn is_open(path: &str, to: Option<&Tenant>) -> bool {
        let inside = path.strip_prefix(USERS_FOLDER).and_then(|rest| rest.strip_prefix('/'));
        let owner = inside.and_then(|rest| rest.split('/').next()).map(text::unescape);
        owner.is_none_or(|owner| to.is_some_and(|to| to.as_str() == owner))
    }

    /// Tells whether a path is a memory file, as opposed to one note in that memory's folder.
    pub fn is_file(path: &str) -> bool {
        let depth = match path {
            _ if path.starts_with(USERS_FOLDER) => 3,
            _ if path.starts_with(AGENTS_FOLDER) => 2,
            _ => 1,
        };
        path.matches('/').count() == depth
    }

    /// Returns the path of this memory's file.
    pub fn file(&self) -> String {
        match (&self.tenant, &self.agent) {
            (None, None) => PROJECT_MEMORY.into(),
            (None, Some(agent)) => AgentFile::path(agent),
            (Some(tenant), agent) => format!(
                "{USERS_FOLDER}/{}/{}.md",
                text::escape(tenant.as_str()),
                agent.as_ref().map_or(PROJECT.into(), AgentId::escaped)
            ),
        }
    }

    pub fn note_path(&self, id: &str) -> String {
        format!("{}/{id}.md", self.file().strip_suffix(".md").unwrap_or_default())
    }

    /// Tells whether a note in this memory can supersede a note in `other`. One agent's notes
    /// cannot supersede another agent's. Tenants need no such test, since nobody else sees a
    /// tenant's notes.
    pub fn reaches(&self, other: &Self) -> bool {
        self.agent.is_none() || other.agent.is_none() || self.agent == other.agent
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.agent {
            Some(agent) => write!(f, "the memory of {agent}")?,
            None => f.write_str("project memory")?,
        }
        self.tenant.iter().try_for_each(|tenant| write!(f, " for {tenant}"))
    }
}

/// Parses an agent's id as a person typed it. An id that looks like a path is refused as a mistake,
/// unless an agent really has that name.
pub fn agent_named(files: &Snapshot<'_>, name: &str) -> Result<AgentId> {
    let agent: AgentId = name.parse().map_err(|it: Error| it.hint("name an agent"))?;
    if files.exists(&AgentFile::path(&agent)) != Ok(true) {
        refuse_path(name, "an agent")?;
    }
    Ok(agent)
}

/// Parses the name of a memory's owner: an agent's id, or `project`, which gives `None`.
pub fn whose(files: &Snapshot<'_>, name: &str) -> Result<Option<AgentId>> {
    if name == "project" {
        return Ok(None);
    }
    agent_named(files, name).map(Some)
}

/// Refuses an id that contains `..` or a slash. `whose` says in the error what the id should name,
/// such as "a note".
pub(super) fn refuse_path(id: &str, whose: &str) -> Result<()> {
    if id.contains("..") || id.contains(['/', '\\']) {
        let error = Error::new(format!("{} is not the id of {whose}", text::code(id, 80)));
        return Err(error.hint("an id is a plain name, without `..` or a slash"));
    }
    Ok(())
}
