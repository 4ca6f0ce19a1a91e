//! Defines the tool that searches what agents can be told.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::{Error, Result};
use crate::knowledge::search::{Kind, search};
use crate::mcp::reply;
use crate::mcp::tool::{Call, Tool};

const DEFAULT_HITS: usize = 10;
const MAX_HITS: usize = 25;

/// Search the project's memory, wiki, skills, instruction files, agent definitions and configured
/// docs, best match first. It matches words and knows no synonyms, so try other words if nothing
/// is found. The `title` of a note is its id.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// A few words, an error message or a whole question. Punctuation has no special meaning.
    query: String,
    /// Search only one kind of file.
    #[serde(rename = "in")]
    place: Option<Kind>,
    /// The most results to return. Default: 10.
    #[schemars(range(min = 1, max = MAX_HITS))]
    limit: Option<usize>,
}

impl Tool for Search {
    const NAME: &str = "search";
    const READS_RUNS: bool = false;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let limit = self.limit.unwrap_or(DEFAULT_HITS);
        if limit > MAX_HITS {
            let warning = Error::new(format!("a search gives at most {MAX_HITS} results"));
            project.warn(warning.hint("narrow it with more words, or with `in`"));
        }
        let hits = search(project, &self.query, self.place, limit.min(MAX_HITS))?;
        Ok(json!({ "hits": reply::one(&hits, project)? }))
    }
}
