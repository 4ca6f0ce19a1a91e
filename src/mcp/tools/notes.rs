//! Defines the tools that add, list and remove notes.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::base::Result;
use crate::knowledge::memory::{self, About, Draft};
use crate::learning::cluster;
use crate::mcp::reply;
use crate::mcp::tool::{Call, Effect, Tool};

/// Save something that later agents should know and cannot see from the code. It becomes a file for
/// a person to commit, with secrets taken out. Adding the same words again adds nothing. If a note
/// in the result's `similar` is now wrong, call again with its id in `supersedes`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// The note's text: one point, in a sentence or two. At most 4,000 bytes.
    text: String,
    /// A permanent agent whose specialist memory the note goes in. Leave out for the project's
    /// memory.
    agent: Option<String>,
    /// Further words by which a search can find the note.
    #[serde(default)]
    tags: Vec<String>,
    /// Give the note to agents whatever their task. Use sparingly.
    #[serde(default)]
    pinned: bool,
    /// Files that the note is about, from the repository's root. If one is deleted, the note is
    /// held back.
    #[serde(default)]
    files: Vec<String>,
    /// The id of the run in which the note's point was learned.
    run: Option<String>,
    /// When the note stops being true: a date such as `2027-01-31`, or a span such as `30d`.
    expires: Option<String>,
    /// The ids of the notes that the new note replaces.
    #[serde(default)]
    supersedes: Vec<String>,
    /// Your name as an agent. Default: the git user.
    author: Option<String>,
}

impl Tool for Add {
    const NAME: &str = "memory_add";
    const EFFECT: Effect = Effect::Adds;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let Self { text, agent, tags, pinned, files, run, expires, supersedes, author } = self;
        let expires = super::time_in("expires", expires)?;
        let scope = cluster::writable_memory(project, agent.as_deref())?;
        let about = About { author, date: None, tags, pinned, files, run, expires, supersedes };
        reply::one(&memory::add(project, &scope, &Draft { text, about })?, project)
    }
}

/// List the notes in the project's memory, or in one agent's, with their ids. To find a note on
/// some subject, `search` is shorter.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// The agent whose specialist memory to list. Leave out for the project's memory.
    agent: Option<String>,
    /// Also list superseded and expired notes.
    #[serde(default)]
    all: bool,
    /// To get the next page, the `next_offset` of the previous result.
    #[serde(default)]
    offset: usize,
}

impl Tool for Show {
    const NAME: &str = "memory_show";

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let agent = memory::whose(&project.files()?, self.agent.as_deref().unwrap_or("project"))?;
        let shown = memory::show(project, agent, self.all)?;
        reply::list("notes", &shown.notes, self.offset, project)
    }
}

/// Remove a note that is wrong, and return it. To correct one, use `memory_add` with `supersedes`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forget {
    /// The note's id, from `memory_show` or `search`.
    id: String,
}

impl Tool for Forget {
    const NAME: &str = "memory_forget";
    const EFFECT: Effect = Effect::Removes;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        reply::one(&memory::forget(project, &self.id)?, project)
    }
}
