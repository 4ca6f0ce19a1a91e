//! Builds the edits that make a correction, and those that undo it.

use super::marker::{self, marker};
use super::{Correction, SuggestionId, SuggestionState};
use crate::base::document::Revision;
use crate::base::{Error, Result, lines, text};
use crate::store::review::{Edit, LinePlace};

impl Correction {
    /// Builds the edit that replaces or removes a wrong statement in a file, when the suggestion
    /// `id` with the text `rule` is applied.
    pub(super) fn edit(&self, id: &SuggestionId, rule: &str) -> Edit {
        let made_with = Some(SuggestionState::Applied.path(id));
        self.revise(Some(self.original()), self.corrected(id, rule), made_with)
    }

    /// Builds the edit that restores a statement which a rule had corrected, in a file that now has
    /// the text `whole`. Returns `None` if a person has already removed the correction or restored
    /// the statement.
    pub(super) fn undo(&self, whole: &str, id: &SuggestionId, rule: &str) -> Result<Option<Edit>> {
        if self.by_rule {
            return self.replace_rule(whole, id, rule, Some(&self.wrong));
        }
        let has = |wanted: &str| lines::find(whole, wanted, self.line).is_some();
        let now = self.corrected(id, rule);
        let can_go_back = match &now {
            Some(now) => has(now),
            None if self.above.is_empty() => !has(&self.original()),
            None => has(&self.above) && !has(&format!("{}\n{}", self.above, self.original())),
        };
        Ok(can_go_back.then(|| self.revise(now, Some(self.original()), None)))
    }

    /// Builds the edit that replaces a rule with `words`, or removes it if there are none. It is
    /// for a rule that took the place of a wrong statement in a file. Returns `None` if the file's
    /// text `whole` no longer has the comment that marks the rule.
    pub(super) fn replace_rule(
        &self,
        whole: &str,
        id: &SuggestionId,
        rule: &str,
        words: Option<&str>,
    ) -> Result<Option<Edit>> {
        let marker = marker(id);
        let mut rows = text::without_bom(whole).lines().enumerate();
        let Some((at, now)) = rows.find(|(_, row)| row.contains(&marker)) else { return Ok(None) };
        // A person may have reworded either the rule or the rest of its line.
        let is_only_reworded = now.starts_with(&self.before) && now.ends_with(&self.after);
        let unchanged_rest = is_only_reworded.then_some((&*self.before, &*self.after));
        let around = now.split_once(&self.marked_rule(id, rule)).or(unchanged_rest);
        let (before, after) = around.ok_or_else(|| {
            Error::refusal("this line has changed too much to take the rule out of it")
                .at(&self.path, at + 1)
                .hint("take the rule and its comment out yourself, commit, and run this again")
        })?;
        let new = self.joined(before, words, after);
        Ok(Some(self.revise(Some(now.to_owned()), new, None)))
    }

    /// Returns the line that held a wrong statement as it reads once corrected, or `None` if the
    /// correction deletes the statement's lines.
    fn corrected(&self, id: &SuggestionId, rule: &str) -> Option<String> {
        let words =
            if self.by_rule { Some(self.marked_rule(id, rule)) } else { self.command.clone() };
        self.joined(&self.before, words.as_deref(), &self.after)
    }

    /// Rebuilds a line from the text `before` and `after` a wrong statement, with `words` in the
    /// statement's place. Without `words`, it returns `None` to delete the line if that is a
    /// table's row, or if only a bullet would be left.
    fn joined(&self, before: &str, words: Option<&str>, after: &str) -> Option<String> {
        if let Some(words) = words {
            return Some(format!("{before}{words}{after}"));
        }
        let rest = format!("{before}{}", after.trim_start());
        (!self.in_table && rest.contains(char::is_alphabetic)).then(|| rest.trim_end().to_owned())
    }

    fn marked_rule(&self, id: &SuggestionId, rule: &str) -> String {
        let marked = marker::marked(id, rule);
        if self.in_table { marked.replace('|', "\\|") } else { marked }
    }

    fn revise(&self, old: Option<String>, new: Option<String>, made_with: Option<String>) -> Edit {
        let above = if old.is_none() { self.above.clone() } else { String::new() };
        Edit::Revise {
            path: self.path.clone(),
            revision: Revision { section: String::new(), old, new },
            lines: Some(LinePlace { near: self.line, above, made_with }),
        }
    }
}
