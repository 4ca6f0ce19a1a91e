//! The maintenance commands that need no review. Only the default branch's list counts, so that
//! an agent cannot exempt itself.

use super::line;
use crate::base::document::Document;
use crate::base::{Error, Result};
use crate::store::project::Project;
use crate::store::review::Base;

const PATH: &str = ".penta/gate/allowlist.md";
/// The file's path, and the list that applies until the default branch has one.
pub const ALLOWLIST: (&str, &str) = (PATH, include_str!("../../../../templates/gate/allowlist.md"));

#[derive(Debug, PartialEq)]
pub struct Allowlist(Vec<Entry>);

#[derive(Debug, PartialEq)]
struct Entry {
    text: String,
    words: Vec<String>,
    /// It ends in `...`.
    takes_arguments: bool,
}

impl Allowlist {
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

    /// An entry is a code span that opens a list item.
    pub fn parse(file: &Document) -> Result<Self> {
        let items = file.code_opening_items().into_iter();
        let entries = items.map(|(code, line)| Entry::parse(&code).map_err(|it| it.at(PATH, line)));
        entries.collect::<Result<_>>().map(Self)
    }

    /// The entries that cover the task, if it is a shell line and each of its commands has one.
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
