//! Defines the tools that list and read wiki pages.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::{Result, text};
use crate::knowledge::wiki;
use crate::mcp::reply::{self, MAX_PART};
use crate::mcp::tool::{Call, Tool};

/// List the pages of the project's wiki, which holds its stable, documented knowledge. The latest
/// come first, and a `stale` one has not been updated for a long time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// To get the next page, the `next_offset` of the previous result.
    #[serde(default)]
    offset: usize,
}

impl Tool for List {
    const NAME: &str = "wiki_list";
    const READS_RUNS: bool = false;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        reply::list("pages", &wiki::status(project)?.pages, self.offset, project)
    }
}

/// Read a page of the project's wiki. A long one comes in parts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// The page's path, name, alias or title.
    page: String,
    /// To get the next part, the `next_offset` of the previous result.
    #[serde(default)]
    offset: usize,
}

impl Tool for Show {
    const NAME: &str = "wiki_show";
    const READS_RUNS: bool = false;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let page = wiki::show(project, &self.page)?;
        // The page is redacted before it is cut, so that a secret which spans two parts is found.
        let whole = reply::clean(&page.text, &project.redactor());
        let start = text::head(&whole, self.offset).len();
        let part = text::head(&whole[start..], MAX_PART);
        Ok(json!({
            "path": page.path,
            "title": reply::one(&page.title, project)?,
            "text": part,
            "bytes": whole.len(),
            "next_offset": Some(start + part.len()).filter(|&next| next < whole.len()),
        }))
    }
}
