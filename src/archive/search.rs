//! Finding runs by what is in them: the full trace where it is on this machine, else the digest.

use serde::Serialize;

use super::query::{self, Row};
use crate::base::trace::{self, Step};
use crate::base::{Result, text};
use crate::store::cache::{Cache, Filter};
use crate::store::project::Project;

const SNIPPET: usize = 160;

/// What a run must hold. Letter case is ignored, and nothing is syntax.
#[derive(Default)]
pub struct Query {
    /// Every word, anywhere in the run.
    pub text: Option<String>,
    /// A call of this tool.
    pub tool: Option<String>,
    /// An error with this text in it. Empty for any error.
    pub error: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub row: Row,
    /// Where the text, or else the error, was found.
    pub snippet: Option<String>,
}

/// Matching runs, newest first. The filter's limit is on the hits.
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
    /// `None` if the run does not match; else the snippet, if there is one to show.
    fn find(&self, task: String, steps: Vec<Step>) -> Option<Option<String>> {
        if let Some(wanted) = &self.tool {
            let is_it = |tool: &str| tool.eq_ignore_ascii_case(wanted);
            steps.iter().find(|it| matches!(it, Step::ToolCall { tool, .. } if is_it(tool)))?;
        }
        let mut snippet = None;
        if let Some(wanted) = &self.error {
            let errors = steps.iter().filter(|step| matches!(step, Step::Error { .. }));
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

/// The text around the first place where `wanted` stands.
fn around(text: &str, wanted: &str) -> Option<String> {
    let at = text.to_lowercase().find(&wanted.to_lowercase())?;
    // Lower case can differ in length, so `at` is only near the place.
    let (before, rest) = text.split_at(text::head(text, at).len());
    let lead = text::tail(before.rsplit('\n').next().unwrap_or_default(), SNIPPET / 4);
    Some(text::line(&format!("{lead}{}", text::head(rest, 4 * SNIPPET)), SNIPPET))
}
