//! Defines the settings for how runs are read and named, and how much of their text is shared.

use std::fmt;
use std::hash::{Hash, Hasher};

use globset::{Glob, GlobMatcher};
use regex::Regex;
use schemars::JsonSchema;
use serde::de::{Error, MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};

use crate::base::trace::AgentId;
use crate::base::trace::outcome::Markers;

#[derive(Debug, Clone, Hash, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Library {
    pub markers: Markers,
    /// Whether the journal may hold free text, such as tasks and excerpts of output.
    pub journal_text: bool,
    /// Whether a person's own prompts in a main conversation may go into the journal.
    pub share_prompts: bool,
    /// The least minutes between two automatic syncs, in a clone where a person has allowed them.
    pub sync_minutes: u32,
    /// Rules that assign runs to other agents. The first rule that matches a run applies.
    #[serde(deserialize_with = "super::or_default")]
    pub aliases: Vec<Alias>,
}

/// A rule that assigns runs to another agent. It has at least one condition, and all its conditions
/// must hold.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Alias {
    /// The agent that the matching runs are assigned to.
    pub agent: AgentId,
    /// A glob that the run's agent has to match.
    #[serde(default, deserialize_with = "glob")]
    #[schemars(with = "Option<String>")]
    from: Option<GlobMatcher>,
    /// A regular expression that the run's task has to match.
    #[serde(default, deserialize_with = "regex")]
    #[schemars(with = "Option<String>")]
    task: Option<Regex>,
}

impl Default for Library {
    fn default() -> Self {
        Self {
            markers: Markers::default(),
            journal_text: true,
            share_prompts: false,
            sync_minutes: 15,
            aliases: Vec::new(),
        }
    }
}

impl Alias {
    pub fn matches(&self, agent: &AgentId, task: Option<&str>) -> bool {
        self.from.as_ref().is_none_or(|glob| glob.is_match(agent.as_str()))
            && self.task.as_ref().is_none_or(|regex| task.is_some_and(|task| regex.is_match(task)))
    }
}

impl Hash for Alias {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { agent, from, task } = self;
        (agent, from.as_ref().map(GlobMatcher::glob), task.as_ref().map(Regex::as_str)).hash(state);
    }
}

// An alias is validated inside a visitor, because only an error raised there gets the line of the
// alias and not that of the whole list.
impl<'de> Deserialize<'de> for Alias {
    fn deserialize<D: Deserializer<'de>>(rule: D) -> Result<Self, D::Error> {
        rule.deserialize_map(AliasVisitor)
    }
}

struct AliasVisitor;

impl<'de> Visitor<'de> for AliasVisitor {
    type Value = Alias;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a rule such as {agent: reviewer, task: '^Review'}")
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Alias, A::Error> {
        match Alias::deserialize(MapAccessDeserializer::new(keys))? {
            Alias { from: None, task: None, .. } => {
                Err(Error::custom("this alias would take every run; give it a `from` or a `task`"))
            }
            alias => Ok(alias),
        }
    }
}

/// A serde visitor that compiles a string into a glob or a regular expression.
struct PatternVisitor<T>(fn(&str) -> Result<T, serde::de::value::Error>);

impl<T> Visitor<'_> for PatternVisitor<T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a pattern in quotes")
    }

    fn visit_str<E: Error>(self, source: &str) -> Result<Option<T>, E> {
        if source.is_empty() {
            return Err(E::custom("this pattern is empty"));
        }
        self.0(source).map(Some).map_err(E::custom)
    }
}

fn glob<'de, D: Deserializer<'de>>(text: D) -> Result<Option<GlobMatcher>, D::Error> {
    text.deserialize_str(PatternVisitor(|source| {
        Glob::new(source).map(|glob| glob.compile_matcher()).map_err(Error::custom)
    }))
}

fn regex<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Regex>, D::Error> {
    text.deserialize_str(PatternVisitor(super::pattern))
}
