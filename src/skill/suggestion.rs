//! `.gepa/{pending,applied,rejected}/<id>.md`: a proposed rule. Its folder is its status.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::git::Snapshot;
use crate::kit::{Error, Result, hash, text};
use crate::project::Project;
use crate::trace::{AgentId, RunId};

/// In order of precedence: a decision wins over a leftover pending file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shelf {
    Pending,
    Rejected,
    Applied,
}

/// Letters, digits, `-` and `_`, so that it is safe in a path, a branch and a comment.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct SuggestionId(String);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Suggestion {
    pub id: SuggestionId,
    pub kind: Kind,
    /// The text for the skill. A person may edit it before applying.
    pub rule: String,
    /// The skill's path.
    pub target: String,
    pub agents: Vec<AgentId>,
    /// Absent from a suggestion that a person wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected: Option<Rejection>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Recovery,
    Pitfall,
    Path,
    Tools,
    Evolved,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The error, with what varies masked.
    pub error: String,
    /// Times the response was tried, and times the failed work then succeeded.
    pub tried: usize,
    pub worked: usize,
    /// Distinct tasks on which it worked.
    pub tasks: usize,
    /// The same for every other response to this error.
    pub others_tried: usize,
    pub others_worked: usize,
    /// The response may work by overriding a safeguard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forceful: bool,
    /// What suggestions are ranked by.
    pub score: f64,
    pub supporting: Vec<RunId>,
    pub contrary: Vec<RunId>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Rejection {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Suggestion {
    pub fn score(&self) -> f64 {
        self.evidence.as_ref().map_or(0.0, |evidence| evidence.score)
    }
}

impl Shelf {
    pub const ALL: [Self; 3] = [Self::Pending, Self::Rejected, Self::Applied];

    pub fn folder(self) -> &'static str {
        match self {
            Self::Pending => ".gepa/pending",
            Self::Rejected => ".gepa/rejected",
            Self::Applied => ".gepa/applied",
        }
    }

    pub fn path(self, id: &SuggestionId) -> String {
        format!("{}/{id}.md", self.folder())
    }

    /// The shelf that a path is on, and the id that its name gives.
    pub fn of(path: &str) -> Option<(Self, &str)> {
        let (folder, name) = path.strip_suffix(".md")?.rsplit_once('/')?;
        Self::ALL
            .into_iter()
            .find(|shelf| shelf.folder() == folder && name != "README")
            .map(|shelf| (shelf, name))
    }

    pub fn paths(self, files: &Snapshot<'_>) -> Result<Vec<String>> {
        Ok(files.list(self.folder())?.into_iter().filter(|path| Self::of(path).is_some()).collect())
    }
}

/// How many adopted suggestions list each agent. A file that cannot be read is a warning.
pub fn adopted_counts(project: &Project, files: &Snapshot<'_>) -> Result<BTreeMap<AgentId, u64>> {
    #[derive(Deserialize)]
    struct Listed {
        agents: std::collections::BTreeSet<AgentId>,
    }
    let mut counts = BTreeMap::new();
    for path in Shelf::Applied.paths(files)? {
        let listed = Document::read(files, &path)
            .and_then(|file| file.map(|file| file.data::<Listed>()).transpose());
        for agent in project.or_warn(listed).flatten().into_iter().flat_map(|listed| listed.agents)
        {
            *counts.entry(agent).or_default() += 1;
        }
    }
    Ok(counts)
}

impl SuggestionId {
    /// The same for one lesson in every clone, however much data it was found in.
    pub fn of(subject: &[&str]) -> Self {
        Self(hash::of(subject)[..12].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SuggestionId {
    type Error = Error;

    fn try_from(id: String) -> Result<Self> {
        if id.is_empty() || id.len() > 100 || id.contains('.') || text::escape(&id) != id {
            return Err(Error::new(format!(
                "the id {} is not made of letters, digits and `-`",
                text::code(&id, 40)
            )));
        }
        Ok(Self(id))
    }
}

impl fmt::Display for SuggestionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
