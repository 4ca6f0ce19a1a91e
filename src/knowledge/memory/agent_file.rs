//! `.memory/agents/<id>.md`: an agent's stage in the front matter, and its specialist memory below.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::trace::{AgentId, lenient};
use crate::base::{Result, text};
use crate::store::config::Thresholds;

pub const AGENTS_FOLDER: &str = ".memory/agents";

/// In order of rank, so a change to a greater stage is a promotion.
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

/// The front matter. An agent with no file is transient.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentFile {
    /// The file's name says this too.
    pub id: Option<AgentId>,
    pub stage: Stage,
    /// The highest stage that it had before it was demoted or retired.
    pub peak: Option<Stage>,
    pub evidence: Option<Evidence>,
    #[serde(rename = "override")]
    pub overridden: Option<Override>,
    /// The paths of skills that evolved agents have handed to it.
    #[serde(default, deserialize_with = "lenient::list")]
    pub shared_skills: Vec<String>,
}

/// What the journal said when the stage was proposed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The journal's commit.
    pub journal: String,
    pub successes: u64,
    pub failures: u64,
    /// Of those successes and failures, the ones that rest on the agent's own account.
    pub unverified: u64,
    pub high_quality: u64,
    pub adopted: u64,
    pub thresholds: Option<Thresholds>,
}

/// A person's decision, in place of evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Override {
    pub by: String,
    pub reason: String,
    /// The stage that was decided on. Without it, whatever the file says.
    pub stage: Option<Stage>,
}

impl Override {
    /// Whether it accounts for an agent's being at a stage.
    pub fn covers(&self, stage: Stage) -> bool {
        !self.reason.trim().is_empty() && self.stage.is_none_or(|it| it >= stage)
    }
}

impl AgentFile {
    pub fn path(agent: &AgentId) -> String {
        format!("{AGENTS_FOLDER}/{}.md", agent.escaped())
    }

    /// The agent that a path is the file of. Files in an agent's folder are notes instead.
    pub fn owner(path: &str) -> Option<AgentId> {
        let name = path.strip_prefix(AGENTS_FOLDER)?.strip_prefix('/')?.strip_suffix(".md")?;
        if name.contains('/') || name == "README" {
            None
        } else {
            text::unescape(name).parse().ok()
        }
    }

    /// The agents that have a file.
    pub fn owners(files: &Snapshot<'_>) -> Result<Vec<AgentId>> {
        Ok(files.list(AGENTS_FOLDER)?.iter().filter_map(|path| Self::owner(path)).collect())
    }

    pub fn read(files: &Snapshot<'_>, agent: &AgentId) -> Result<Self> {
        Document::read(files, &Self::path(agent))?
            .map_or_else(|| Ok(Self::default()), |file| file.data())
    }
}

impl Stage {
    /// The stages that are earned, in order.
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
