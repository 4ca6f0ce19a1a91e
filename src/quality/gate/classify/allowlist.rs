//! Reads the list of maintenance commands that need no review. Only the default branch's list
//! counts, so that an agent cannot exempt itself.

use super::line;
use crate::base::document::Document;
use crate::base::{Error, Result};
use crate::store::project::Project;
use crate::store::review::Base;

const PATH: &str = ".penta/gate/allowlist.md";
/// The path of the gate's allowlist of commands that need no review, and the built-in text that
/// applies until the default branch has that file.
pub const ALLOWLIST: (&str, &str) = (PATH, include_str!("../../../../templates/gate/allowlist.md"));

/// The maintenance commands that a task may run without a review.
#[derive(Debug, PartialEq)]
pub struct Allowlist(Vec<Entry>);

#[derive(Debug, PartialEq)]
struct Entry {
    text: String,
    words: Vec<String>,
    /// Whether the entry ends in `...`, which allows further arguments.
    takes_arguments: bool,
}

impl Allowlist {
    /// Reads the default branch's allowlist, and warns if the work tree has a different list.
    pub fn adopted(project: &Project) -> Result<Self> {
        let file = match Base::look_up(&project.repo, &project.config)? {
            Some(base) => Document::read(&base.files(&project.repo)?, PATH)?,
            None => None,
        };
        let list = file.map_or_else(Self::built_in, |file| Self::parse(&file))?;
        let edited = project.files().and_then(|files| Document::read(&files, PATH));
        let edited = edited.and_then(|file| file.as_ref().map(Self::parse).transpose());
        if project.or_warn(edited).flatten().is_some_and(|edited| edited != list) {
            let warning =
                Error::new("this allowlist is not the default branch's, so it is not used");
            project.warn(warning.in_file(PATH).hint("have the change reviewed and merged"));
        }
        Ok(list)
    }

    pub fn built_in() -> Result<Self> {
        Self::parse(&Document::parse(PATH, ALLOWLIST.1)?)
    }

    /// Parses an allowlist, in which each entry is a code span at the start of a list item.
    pub fn parse(file: &Document) -> Result<Self> {
        let items = file.code_opening_items().into_iter();
        let entries = items.map(|(code, line)| Entry::parse(&code).map_err(|it| it.at(PATH, line)));
        entries.collect::<Result<_>>().map(Self)
    }

    /// Returns the entries that cover a task, if the task is a shell line and every command in it
    /// is on the allowlist.
    pub fn entries_for(&self, task: &str) -> Option<Vec<String>> {
        let mut found = Vec::new();
        for command in line::plain_commands(task)? {
            let entry = self.0.iter().find(|entry| entry.covers(&command))?;
            if !found.contains(&entry.text) {
                found.push(entry.text.clone());
            }
        }
        Some(found)
    }
}

impl Entry {
    fn parse(text: &str) -> Result<Self> {
        let fixed = text.strip_suffix("...").filter(|it| it.is_empty() || it.ends_with(' '));
        match line::plain_commands(fixed.unwrap_or(text)).as_deref() {
            Some([words]) => Ok(Self {
                text: text.into(),
                words: words.clone(),
                takes_arguments: fixed.is_some(),
            }),
            _ => Err(Error::new(format!("the entry `{text}` is not one plain command"))
                .hint("give each command an item of its own, with no redirection or substitution")),
        }
    }

    fn covers(&self, command: &[String]) -> bool {
        let Some(rest) = command.strip_prefix(self.words.as_slice()) else { return false };
        let is_value = |at: usize, word: &str| {
            let option = at.checked_sub(1).and_then(|before| rest.get(before));
            option.is_some_and(|it| it.starts_with('-') && !it.contains('='))
                && !line::is_prose(word)
        };
        let fits = |(at, word): (usize, &String)| line::is_argument(word) || is_value(at, word);
        (rest.is_empty() || self.takes_arguments)
            && rest.iter().enumerate().all(fits)
            && !line::is_risky(command, rest)
    }
}
