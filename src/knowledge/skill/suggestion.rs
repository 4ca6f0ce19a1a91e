//! Defines a suggestion: a proposed rule, kept in `.gepa/{pending,applied,rejected}/<id>.md`. The
//! folder gives its state.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Author, Correction, Evidence, Evolution, TopicRecord, Trigger, bypass_in};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::safeguard::{self, Bypass};
use crate::base::trace::AgentId;
use crate::base::{Error, Result, hash, text};
use crate::store::project::Project;

/// Whether a suggestion is pending, rejected or applied. If it has files in several folders, the
/// later variant wins, so a decision outranks a leftover pending file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionState {
    Pending,
    Rejected,
    Applied,
}

/// The id of a suggestion. It has only letters, digits, `-` and `_`, so that it is safe in a path,
/// a branch name and a comment.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct SuggestionId(String);

/// A proposed rule, as the front matter of its file holds it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Suggestion {
    pub id: SuggestionId,
    pub kind: Kind,
    /// The rule's text. A person may edit it before applying the suggestion.
    pub rule: String,
    /// The rule as it was mined, if a model has reworded it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mined: Option<String>,
    /// The path of the skill or the instruction file that the rule goes into.
    pub target: String,
    /// The other instruction files that get the rule, for hosts that do not load `target`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_in: Vec<String>,
    /// The wrong statement that applying the suggestion replaces or removes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrects: Option<Correction>,
    pub agents: Vec<AgentId>,
    /// The text in a tool call that marks the moment at which the rule is needed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Trigger>,
    /// Who worded the rule, if it is for a topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// The topic that the rule is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<TopicRecord>,
    /// The id of an adopted rule that is taken out to make room for this rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<SuggestionId>,
    /// The id of an adopted rule that the suggestion takes out. Nothing is then added, and `rule`
    /// only quotes the old rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retires: Option<SuggestionId>,
    /// The journal's commit when the suggestion was applied. No run up to that commit had the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub journal: Option<String>,
    /// The evidence from runs for a mined lesson. Other suggestions have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The edits that `gepa evolve` found. If present, they are what is applied, and `rule` only
    /// sums them up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evolution: Option<Evolution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected: Option<Rejection>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Recovery,
    Pitfall,
    Path,
    Tools,
    Evolved,
    Refined,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Rejection {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Suggestion {
    pub fn new(
        id: SuggestionId,
        kind: Kind,
        rule: String,
        target: String,
        agents: Vec<AgentId>,
    ) -> Self {
        let (mined, replaces, retires, journal, evidence, evolution, rejected) = Default::default();
        Self {
            id,
            kind,
            rule,
            mined,
            target,
            agents,
            also_in: Vec::new(),
            corrects: None,
            trigger: None,
            author: None,
            topic: None,
            replaces,
            retires,
            journal,
            evidence,
            evolution,
            rejected,
        }
    }

    /// Returns the score by which suggestions are ranked. Retiring a bad rule outranks adding any
    /// rule.
    pub fn score(&self) -> f64 {
        match (&self.retires, &self.topic) {
            (Some(_), _) => f64::INFINITY,
            (None, Some(topic)) => topic.score,
            (None, None) => self.evidence.as_ref().map_or(0.0, |it| it.score),
        }
    }

    /// Lists the errors that the rule is for, with their varying parts masked.
    pub fn errors(&self) -> impl Iterator<Item = &String> {
        let of_topic = self.topic.iter().flat_map(|it| &it.error);
        self.evidence.iter().flat_map(Evidence::errors).chain(of_topic)
    }

    /// Returns the word by which a suggestion's kind is shown: the kind of its topic, such as
    /// `failure`, or the suggestion's own kind if it has no topic.
    pub fn label(&self) -> String {
        match &self.topic {
            Some(topic) => text::line(&topic.kind, 20),
            None => format!("{:?}", self.kind).to_lowercase(),
        }
    }

    /// Tells whether an agent would get the suggested rule. Rules in an instruction file or in the
    /// project's skill are for every agent.
    pub fn is_for(&self, agent: &AgentId) -> bool {
        self.agents.contains(agent) || super::is_for_everyone(&self.target)
    }

    /// Lists the paths of all the files that the rule goes into.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        [&self.target].into_iter().chain(&self.also_in)
    }

    /// Tells whether the suggested rule replaces a wrong statement where that stands in its file,
    /// instead of being added to the file's list of rules.
    pub fn stands_in_place(&self) -> bool {
        self.corrects.as_ref().is_some_and(|it| it.by_rule)
    }

    /// Changes a suggestion's target from the skill that all agents share to the given instruction
    /// files, which hosts load without penta. A rule with a trigger, or for another skill, is left
    /// as it is.
    pub fn placed_in(self, instruction_files: &[String]) -> Self {
        let is_plain = self.trigger.is_none() && super::is_project_skill(&self.target);
        match instruction_files.split_first().filter(|_| is_plain) {
            Some((first, rest)) => Self { target: first.clone(), also_in: rest.to_vec(), ..self },
            None => self,
        }
    }

    /// Finds how applying the suggestion would get round a safeguard. A retirement never does,
    /// since it only quotes the rule that it removes.
    pub fn bypass(&self) -> Option<Bypass> {
        match &self.evolution {
            _ if self.retires.is_some() => None,
            Some(evolution) => evolution.edits.iter().find_map(bypass_in),
            None => {
                let command = self.corrects.iter().flat_map(|it| &it.command);
                let commands = command.map(|it| format!("Run `{it}`."));
                commands.chain([self.rule.clone()]).find_map(|it| safeguard::in_rule(&it))
            }
        }
    }

    /// Returns the id of the adopted rule that applying the suggestion takes out.
    pub fn removes(&self) -> Option<&SuggestionId> {
        self.retires.as_ref().or(self.replaces.as_ref())
    }
}

impl SuggestionState {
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

    /// Reads a suggestion's state and id from its file's path, or returns `None` for any other
    /// path.
    pub fn of(path: &str) -> Option<(Self, &str)> {
        let (folder, name) = path.strip_suffix(".md")?.rsplit_once('/')?;
        Self::ALL
            .into_iter()
            .find(|state| state.folder() == folder && name != "README")
            .map(|state| (state, name))
    }

    pub fn paths(self, files: &Snapshot<'_>) -> Result<Vec<String>> {
        Ok(files.list(self.folder())?.into_iter().filter(|path| Self::of(path).is_some()).collect())
    }
}

/// Counts, for each agent, the adopted suggestions that list it. A file that cannot be read gives a
/// warning.
pub fn adopted_counts(project: &Project, files: &Snapshot<'_>) -> Result<BTreeMap<AgentId, u64>> {
    #[derive(Deserialize)]
    struct Listed {
        agents: BTreeSet<AgentId>,
    }
    let mut counts = BTreeMap::new();
    for path in SuggestionState::Applied.paths(files)? {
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
    /// Derives an id from what a lesson is about, so that every clone gives the lesson the same id,
    /// however many runs it was found in.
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
