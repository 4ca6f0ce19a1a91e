//! Reads `.memory/agents/<id>.md`, which has an agent's stage in its front matter and the agent's
//! specialist memory below.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::trace::{AgentId, lenient};
use crate::base::{Result, text};
use crate::store::config::Thresholds;

pub const AGENTS_FOLDER: &str = ".memory/agents";

/// An agent's stage. The stages are in order of rank, so a change to a greater stage is a
/// promotion.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Retired,
    #[default]
    Transient,
    Candidate,
    Permanent,
    Evolved,
}

/// The front matter of an agent's file. An agent with no file is transient.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentFile {
    /// The agent's id, which must match the file's name.
    pub id: Option<AgentId>,
    pub stage: Stage,
    /// The highest stage that the agent had before it was demoted or retired.
    pub peak: Option<Stage>,
    pub evidence: Option<Evidence>,
    #[serde(rename = "override")]
    pub overridden: Option<Override>,
    /// The paths of the skills that evolved agents have shared with this agent.
    #[serde(default, deserialize_with = "lenient::list")]
    pub shared_skills: Vec<String>,
}

/// The counts that the journal held when an agent's stage was proposed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The commit of the journal from which the counts were taken.
    pub journal: String,
    pub successes: u64,
    pub failures: u64,
    /// How many of the successes and failures rest only on the agent's own account.
    pub unverified: u64,
    pub high_quality: u64,
    pub adopted: u64,
    pub thresholds: Option<Thresholds>,
}

/// A person's decision on an agent's stage, which takes the place of evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Override {
    pub by: String,
    pub reason: String,
    /// The stage that the person decided on. If it is absent, the override covers whatever stage
    /// the file has.
    pub stage: Option<Stage>,
}

impl Override {
    /// Tells whether an override justifies a stage: it has a reason, and names no lower stage.
    pub fn covers(&self, stage: Stage) -> bool {
        !self.reason.trim().is_empty() && self.stage.is_none_or(|it| it >= stage)
    }
}

impl AgentFile {
    pub fn path(agent: &AgentId) -> String {
        format!("{AGENTS_FOLDER}/{}.md", agent.escaped())
    }

    /// Returns the agent whose own file is at a path. Files inside an agent's folder are notes, and
    /// give `None`.
    pub fn owner(path: &str) -> Option<AgentId> {
        let name = path.strip_prefix(AGENTS_FOLDER)?.strip_prefix('/')?.strip_suffix(".md")?;
        if name.contains('/') || name == "README" {
            None
        } else {
            text::unescape(name).parse().ok()
        }
    }

    /// Lists the agents that have a file in `.memory/agents`.
    pub fn owners(files: &Snapshot<'_>) -> Result<Vec<AgentId>> {
        Ok(files.list(AGENTS_FOLDER)?.iter().filter_map(|path| Self::owner(path)).collect())
    }

    /// Reads the front matter of an agent's file, or returns the defaults if the agent has no file.
    pub fn read(files: &Snapshot<'_>, agent: &AgentId) -> Result<Self> {
        Document::read(files, &Self::path(agent))?
            .map_or_else(|| Ok(Self::default()), |file| file.data())
    }
}

impl Stage {
    /// The stages that an agent has to earn, from the lowest to the highest.
    pub const EARNED: [Self; 3] = [Self::Candidate, Self::Permanent, Self::Evolved];
    pub const ALL: [Self; 5] =
        [Self::Transient, Self::Candidate, Self::Permanent, Self::Evolved, Self::Retired];
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Retired => "retired",
            Self::Transient => "transient",
            Self::Candidate => "candidate",
            Self::Permanent => "permanent",
            Self::Evolved => "evolved",
        })
    }
}
