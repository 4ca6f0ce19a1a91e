//! Replaces, removes or puts back exact lines of a file, in any kind of Markdown.

use serde::{Deserialize, Serialize};

use crate::base::document::Revision;
use crate::base::{lines, text};

/// The place in a file of an edit whose old and new texts are whole lines.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinePlace {
    /// The line number at which the edit started when it was proposed. It decides between several
    /// places in the file that have the same text.
    pub near: usize,
    /// The text of the lines after which an edit inserts its new lines, if it replaces none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub above: String,
    /// The path of a file whose existence shows that this edit has been made already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_with: Option<String>,
}

impl LinePlace {
    /// Returns a file's text with some lines replaced, removed or inserted, or `None` if the lines
    /// that the edit refers to are no longer there.
    pub fn revise(&self, whole: &str, Revision { old, new, .. }: &Revision) -> Option<String> {
        let newline = lines::newline(whole);
        let new = new.as_ref().map(|new| new.replace('\n', newline));
        let start = whole.len() - text::without_bom(whole).len();
        let (span, replacement) = match (old, new) {
            (Some(old), Some(new)) => (lines::find(whole, old, self.near)?, new),
            (Some(old), None) => {
                let found = lines::find(whole, old, self.near)?;
                (found.start..lines::around(whole, found).end, String::new())
            }
            (None, Some(new)) if self.above.is_empty() => (start..start, format!("{new}{newline}")),
            (None, Some(new)) => {
                let near = self.near.saturating_sub(self.above.split('\n').count());
                let end = lines::find(whole, &self.above, near)?.end;
                (end..end, format!("{newline}{new}"))
            }
            (None, None) => return Some(whole.to_owned()),
        };
        Some(lines::splice(whole, span, &replacement))
    }
}
