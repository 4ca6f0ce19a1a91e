//! Defines the ids of agents, tenants and runs.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, hash, text};

/// The most bytes that an agent's name may have once it is escaped. File systems allow 255 bytes in
/// a name, and git and penta add endings of their own.
const MAX_ESCAPED_NAME: usize = 200;
/// The most characters that a run's record keeps of a name, such as a user's.
pub const MAX_LABEL: usize = 120;

static TAG: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"\[\s*(?i:agent)\s*[:：]([^\[\]\n]*)\]"));

/// An agent's name, as one visible line.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct AgentId(String);

impl AgentId {
    /// Returns the id of the agent in a main conversation.
    pub fn main() -> Self {
        Self("main".into())
    }

    /// Returns the id for a sub-agent that its host gave no name.
    pub fn unnamed() -> Self {
        Self("general-purpose".into())
    }

    /// Returns the agent that the first `[agent: NAME]` tag in a task names. Tags that hold a
    /// placeholder or `main` are skipped.
    pub fn tagged_in(task: &str) -> Option<Self> {
        /// The words, such as `name`, that are not taken for an agent's name in an `[agent: NAME]`
        /// tag, because a text that has them only explains the tag.
        const PLACEHOLDERS: [&str; 4] = ["name", "<name>", "{name}", "..."];

        // Hooks call this for every task, and a task without `[` saves them compiling the pattern.
        task.find('[')?;
        let mut names = TAG.captures_iter(task).filter_map(|found| found[1].parse::<Self>().ok());
        names.find(|name| {
            !name.is_main() && !PLACEHOLDERS.iter().any(|it| name.0.eq_ignore_ascii_case(it))
        })
    }

    /// Returns a text without its `[agent: NAME]` tags.
    pub fn without_tags(text: &str) -> String {
        if text.contains('[') { TAG.replace_all(text, "").into_owned() } else { text.to_owned() }
    }

    pub fn is_main(&self) -> bool {
        self.0 == "main"
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the agent's name in a form that is safe as part of a path or a branch name.
    pub fn escaped(&self) -> String {
        text::escape(&self.0)
    }

    /// Returns the agent's name quoted for a shell command that a person may paste.
    pub fn quoted(&self) -> String {
        text::shell_word(&self.0)
    }
}

impl FromStr for AgentId {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let id = Self(text::line(name, usize::MAX));
        match id.escaped().len() {
            0 => Err(Error::new("the agent's name is empty")),
            1..=MAX_ESCAPED_NAME => Ok(id),
            _ => Err(Error::new(format!("the agent's name is over {MAX_ESCAPED_NAME} bytes long"))),
        }
    }
}

/// One end user of a project's agents, whose notes and runs are kept apart from those of other
/// users.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Tenant(String);

impl Tenant {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Tenant {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match text::line(name, MAX_LABEL) {
            name if name.is_empty() => Err(Error::new("the user's name is empty")),
            name => Ok(Self(name)),
        }
    }
}

/// The id of a run, which is a hash of where the run came from.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct RunId(String);

impl RunId {
    pub(super) fn of(parts: &[&str]) -> Self {
        Self(hash::of(parts))
    }

    pub(super) fn of_content(parts: &[&str], content: &mut super::Lines) -> Result<Self> {
        content.hash_after(parts).map(Self)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the first ten characters of the run's id, which are enough to name it in a command.
    pub fn short(&self) -> &str {
        &self.0[..10]
    }
}

impl FromStr for RunId {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        if !hash::is_hash(id) {
            return Err(Error::new(format!("{} is not a run id", text::code(id, 40))));
        }
        Ok(Self(id.to_owned()))
    }
}

macro_rules! as_text {
    ($($id:ty),*) => {$(
        impl TryFrom<String> for $id {
            type Error = Error;

            fn try_from(text: String) -> Result<Self> {
                text.parse()
            }
        }

        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

as_text!(AgentId, Tenant, RunId);
