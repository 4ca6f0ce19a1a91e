//! One search over memory, the wiki and skills, as they are in the work tree right now.

mod entry;
mod knowledge;

use serde::Serialize;

pub use entry::{Entry, Kind, Page};
pub use knowledge::Knowledge;

use crate::base::relevance::Query;
use crate::base::{Error, Result, text};
use crate::knowledge::memory::Fate;
use crate::store::project::Project;

const MAX_SNIPPET: usize = 240;

#[derive(Debug, Serialize)]
pub struct Hit {
    pub path: String,
    pub line: usize,
    pub kind: Kind,
    /// A note's id, or a page's title.
    pub title: String,
    pub snippet: String,
    pub score: f64,
    /// For a note, whether a file that it cites is missing.
    pub stale: bool,
}

/// The best matches. Superseded and expired notes are not among them.
pub fn search(project: &Project, text: &str, only: Option<Kind>, limit: usize) -> Result<Vec<Hit>> {
    if text.trim().is_empty() {
        return Err(Error::new("the query is empty").hint("give a few words, or a whole question"));
    }
    let query = Query::new(text);
    Knowledge::with(project, &project.files()?, |knowledge| {
        let (mut hits, fates) = (Vec::new(), knowledge.fates());
        for found in knowledge.rank(&query, |kind| only.is_none_or(|only| only == kind))? {
            if hits.len() == limit {
                break;
            }
            let score = (found.score * 1000.0).round() / 1000.0;
            hits.extend(match knowledge.get(&found)? {
                Entry::Note(note) => match fates.of(&note) {
                    fate if fate.has_lapsed() => None,
                    fate => Some(Hit {
                        snippet: snippet(&note.text, &query),
                        stale: fate != Fate::InForce,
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
                    let (line, Page { path, kind, title, .. }) =
                        (part.map_or(1, |it| it.line), page);
                    Some(Hit { path, line, kind, title, snippet, score, stale: false })
                }
            });
        }
        Ok(hits)
    })
}

/// One line: all of a short text, or else from where it best meets the query.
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
