//! Reads a project's instruction files and skills, and compares topics with what they say.
//!
//! Start with [`Guidance`]. `files` finds the files, and `statements` splits them into each `line`.
//! `said` and `similar` find the line that already says a `teaching` or a request, and `tone` tells whether a
//! sentence asks or forbids. `conflict` finds the lines that the history contradicts: `directive`
//! lists what a line tells agents to use, `usage` and `attempts` find the calls that did so, and
//! `gone` and `departure` judge how those calls ended.
//!
//! Words are compared and not meanings, so a paraphrase or a translation is missed. So is a command
//! that stands outside backticks and code blocks.

mod attempts;
mod conflict;
mod departure;
mod directive;
mod files;
mod gone;
mod line;
mod said;
mod similar;
mod statements;
mod teaching;
mod tone;
mod usage;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use line::{Form, Line};
pub use teaching::{Takeaway, Teaching};

use super::{History, Subject, Topic};
use crate::base::Result;
use crate::base::git::Snapshot;
use crate::store::project::Project;

/// What a project's instruction files and skills tell its agents.
#[derive(Debug, Default)]
pub struct Guidance {
    /// The paragraphs, list items, table rows and code lines of all instruction files and skills.
    /// Those of the files that most agents read come first.
    pub lines: Vec<Line>,
    /// The paths of all the project's files, if they are known.
    files: BTreeSet<String>,
}

impl Guidance {
    /// Reads the instruction files and skills among a project's files.
    pub fn read(project: &Project, files: &Snapshot<'_>) -> Result<Self> {
        let all = files.unignored()?;
        let lines = Self::of(files::read(project, files, &all)?).lines;
        Ok(Self { lines, files: all })
    }

    /// Splits instruction files, each given as its path and its text, into paragraphs, list items,
    /// table rows and code lines.
    pub fn of(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let split = files.into_iter().map(|(path, it)| statements::of(path.as_ref(), it.as_ref()));
        Self { lines: split.flatten().collect(), files: BTreeSet::new() }
    }

    /// Finds the first line of the instruction files and skills that contains a command or a name
    /// as whole words.
    pub fn naming(&self, command: &str) -> Option<&Line> {
        self.lines.iter().find(|line| line.names(command))
    }

    /// Finds a line of the instruction files and skills that already says what a rule's text says.
    pub fn stating(&self, rule: &str) -> Option<&Line> {
        similar::stating(&self.lines, rule)
    }

    /// Finds the line that already says a lesson, in one of the files that `is_read` accepts.
    /// Returns its place as `path:line`.
    pub fn saying(
        &self,
        teaching: &Teaching<'_>,
        is_read: impl Fn(&str) -> bool,
    ) -> Option<String> {
        said::find(self.lines.iter().filter(|line| is_read(&line.path)), teaching)
    }

    /// Lists the few lines of the instruction files and skills that are relevant to a topic, the
    /// most relevant first.
    pub fn touching(&self, topic: &Topic) -> Vec<&Line> {
        let mut names = match &topic.subject {
            Subject::Failure(failure) => Vec::from_iter(failure.command.clone()),
            Subject::Command(it) => it.commands.iter().map(|(_, name)| name.clone()).collect(),
            Subject::Instruction(_) => Vec::new(),
        };
        names.extend(topic.cure.as_ref().map(|cure| cure.action()));
        similar::touching(&self.lines, topic, &names)
    }

    /// Finds the lines of instruction files that past runs contradict, and records which other
    /// topics those files already cover. Topics about project commands have been looked up already.
    pub fn compare(&self, topics: &mut Vec<Topic>, history: &History) {
        if self.lines.is_empty() {
            return;
        }
        conflict::mark(self, topics, history);
        topics.par_iter_mut().filter(|topic| topic.already_said.is_none()).for_each(|topic| {
            topic.already_said = match &topic.subject {
                Subject::Failure(failure) => said::find(&self.lines, &Teaching::of(topic, failure)),
                Subject::Instruction(it) => similar::asking(&self.lines, &it.terms, topic),
                Subject::Command(_) => None,
            };
        });
    }
}
