//! Searches memory, the wiki, skills and the [`project_files`] that instruct agents, as they are in
//! the work tree now.
//!
//! [`entry`] turns each file into entries of the search index, and [`knowledge`] keeps that index
//! current and limits it to what one tenant may see. [`stopgap`] serves hooks while the index is
//! being built.

mod entry;
mod kind;
mod knowledge;
mod project_files;
mod stopgap;

use serde::Serialize;

pub use entry::{Entry, Page};
pub use kind::Kind;
pub use knowledge::{Knowledge, finish_index};
pub use stopgap::mark_of_unfinished_index;

use crate::base::relevance::Query;
use crate::base::{Error, Result, text};
use crate::knowledge::memory::NoteStatus;
use crate::store::project::Project;

/// The length to which the text of a search result is cut.
const MAX_SNIPPET: usize = 240;

/// One result of `penta search`.
#[derive(Debug, Serialize)]
pub struct Hit {
    pub path: String,
    pub line: usize,
    pub kind: Kind,
    /// The id of the matching note, or the title of the matching page.
    pub title: String,
    pub snippet: String,
    pub score: f64,
    /// Whether the result is a note that cites a missing file.
    pub stale: bool,
}

/// Returns the best matches for a query, leaving out superseded and expired notes.
pub fn search(project: &Project, text: &str, only: Option<Kind>, limit: usize) -> Result<Vec<Hit>> {
    if text.trim().is_empty() {
        return Err(Error::new("the query is empty").hint("give a few words, or a whole question"));
    }
    if only == Some(Kind::Docs) && project.config.docs.entries.is_empty() {
        let warning = Error::new("the settings name no documents, so none are searched");
        project
            .warn(warning.hint("add a line such as `docs: [docs, README.md]` to .penta/config.md"));
    }
    let query = Query::new(text);
    Knowledge::for_search(project, &project.files()?, |knowledge| {
        let statuses = knowledge.note_statuses();
        let mut hits = Vec::new();
        for found in knowledge.rank(&query, |kind| only.is_none_or(|only| only == kind))? {
            if hits.len() == limit {
                break;
            }
            let score = (found.score * 1000.0).round() / 1000.0;
            hits.extend(match knowledge.get(&found)? {
                Entry::Note(note) => match statuses.of(&note) {
                    status if status.has_lapsed() => None,
                    status => Some(Hit {
                        snippet: snippet(&note.text, &query),
                        stale: status != NoteStatus::InForce,
                        path: note.path,
                        line: note.line,
                        kind: Kind::Memory,
                        title: note.id,
                        score,
                    }),
                },
                Entry::Page(page) => {
                    let part = page.best_part(&query);
                    let snippet = snippet(part.map_or(&page.title, |it| &it.text), &query);
                    let line = part.map_or(1, |it| it.line);
                    let Page { path, kind, title, .. } = page;
                    Some(Hit { path, line, kind, title, snippet, score, stale: false })
                }
            });
        }
        Ok(hits)
    })
}

/// Makes a one-line snippet: all of a short text, or else the part that best matches the query.
fn snippet(text: &str, query: &Query) -> String {
    let whole: Vec<char> = text::line(text, usize::MAX).chars().collect();
    let step = MAX_SNIPPET / 2;
    let windows: Vec<String> = (0..whole.len().saturating_sub(step).max(1))
        .step_by(step)
        .map(|start| whole[start..].iter().take(MAX_SNIPPET - 1).collect())
        .collect();
    match query.best_of(windows.iter().map(String::as_str)).unwrap_or(0) * step {
        0 => text::line(text, MAX_SNIPPET),
        cut => {
            let word = whole[..cut].iter().rev().take(20).position(|&c| c == ' ').unwrap_or(0);
            format!("…{}", text::line(&String::from_iter(&whole[cut - word..]), MAX_SNIPPET + word))
        }
    }
}
