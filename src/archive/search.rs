//! Finds runs by their content. It searches a run's full trace if that is on this machine, and
//! otherwise its digest.

use serde::Serialize;

use super::query::{self, Row};
use crate::base::trace::{self, Step};
use crate::base::{Result, text};
use crate::store::cache::{Cache, Filter};
use crate::store::project::Project;

const SNIPPET: usize = 160;

/// The conditions that a run must meet in a search. Letter case is ignored, and no character has a
/// special meaning.
#[derive(Default)]
pub struct Query {
    /// Words that must all occur somewhere in the run.
    pub text: Option<String>,
    /// The name of a tool that the run must have called.
    pub tool: Option<String>,
    /// Text that one of the run's errors must contain. An empty text matches any error.
    pub error: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub row: Row,
    /// The text of a run around the words that were searched for, or else around the error. It is
    /// `None` if the search has neither.
    pub snippet: Option<String>,
}

/// Lists the runs that match a query, newest first. The filter's limit applies to the matches, not
/// to the runs that are searched.
pub fn search(project: &Project, query: &Query, filter: &Filter) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for run in Cache::open(project)?.runs(&Filter { limit: None, ..filter.clone() })? {
        if Some(hits.len()) == filter.limit {
            break;
        }
        let (task, steps) = match query::local_trace(project, &run.record) {
            Some(trace) => (trace.header.task, trace.steps),
            None => (run.record.task.clone(), run.digest(&project.repo)?),
        };
        if let Some(snippet) = query.find(task.unwrap_or_default(), steps) {
            hits.push(Hit { row: query::row(project, run), snippet });
        }
    }
    Ok(hits)
}

impl Query {
    /// Matches a run against the query. Returns `None` if it does not match, and otherwise the
    /// snippet to show, if there is one.
    fn find(&self, task: String, steps: Vec<Step>) -> Option<Option<String>> {
        if let Some(wanted) = &self.tool {
            let is_it = |tool: &str| tool.eq_ignore_ascii_case(wanted);
            steps.iter().find(|it| matches!(it, Step::ToolCall { tool, .. } if is_it(tool)))?;
        }
        let mut snippet = None;
        if let Some(wanted) = &self.error {
            let errors = steps.iter().filter(|step| {
                matches!(step, Step::Error { .. } | Step::ToolResult { failed: true, .. })
            });
            snippet =
                Some(errors.filter_map(Step::text).find_map(|output| around(output, wanted))?);
        }
        let Some(wanted) = &self.text else { return Some(snippet) };
        let texts = [vec![task], trace::texts(steps)].concat();
        let first = |wanted: &str| texts.iter().find_map(|text| around(text, wanted));
        let words: Vec<_> = wanted.split_whitespace().map(first).collect::<Option<_>>()?;
        Some(first(wanted).or(words.into_iter().next()).or(snippet))
    }
}

/// Returns a snippet of `text` around the first occurrence of `wanted`, ignoring letter case.
fn around(text: &str, wanted: &str) -> Option<String> {
    let at = text.to_lowercase().find(&wanted.to_lowercase())?;
    // Converting to lower case can change a text's length, so `at` is only approximate.
    let (before, rest) = text.split_at(text::head(text, at).len());
    let lead = text::tail(before.rsplit('\n').next().unwrap_or_default(), SNIPPET / 4);
    Some(text::line(&format!("{lead}{}", text::head(rest, 4 * SNIPPET)), SNIPPET))
}
