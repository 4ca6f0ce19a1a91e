//! Defines a section of the review desk, which has a size limit and can fail without failing the
//! page.

use serde::Serialize;

use crate::automation::waiting::warn_left_out;
use crate::base::{Error, Result, text};
use crate::store::config::Module;
use crate::store::project::Project;

/// The most items that one section of the review desk holds.
const MAX_ITEMS: usize = 200;
/// The most bytes that the review desk holds of one diff or message.
const MAX_TEXT_BYTES: usize = 20_000;

/// The data of one section of the review desk, or the reason why the section has none.
#[derive(Serialize)]
#[serde(tag = "state", content = "data", rename_all = "snake_case")]
pub enum Section<T> {
    Read(T),
    Off,
    Failed(Error),
}

/// Reads one section of the review desk, if the section's module is on.
pub struct Reader<'p> {
    pub project: &'p Project,
    /// What a warning calls the section's items, such as "the tasks".
    pub name: &'static str,
    /// The module that the section belongs to, or `None` for a feature that cannot be turned off.
    pub module: Option<Module>,
}

/// The first items of a list, together with the length of the whole list.
#[derive(Serialize)]
pub struct Bounded<T> {
    pub total: usize,
    pub items: Vec<T>,
}

impl Reader<'_> {
    /// Reads a section's data. A failure is shown in the section, and is also raised as a warning.
    pub fn read<T>(self, read: impl FnOnce() -> Result<T>) -> Section<T> {
        if self.module.is_some_and(|module| !self.project.config.is_on(module)) {
            return Section::Off;
        }
        read().map(Section::Read).unwrap_or_else(|error| {
            warn_left_out(self.project, self.name, &error);
            Section::Failed(error)
        })
    }
}

impl<T> Section<T> {
    pub fn data(&self) -> Option<&T> {
        if let Self::Read(data) = self { Some(data) } else { None }
    }

    pub fn data_mut(&mut self) -> Option<&mut T> {
        if let Self::Read(data) = self { Some(data) } else { None }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Section<U> {
        match self {
            Self::Read(data) => Section::Read(change(data)),
            Self::Off => Section::Off,
            Self::Failed(error) => Section::Failed(error),
        }
    }
}

impl<T> Section<Bounded<T>> {
    pub fn total(&self) -> Option<usize> {
        self.data().map(|it| it.total)
    }
}

impl<T> Bounded<T> {
    pub fn of(items: Vec<T>) -> Self {
        Self::first(MAX_ITEMS, items)
    }

    pub fn first(max: usize, mut items: Vec<T>) -> Self {
        let total = items.len();
        items.truncate(max);
        Self { total, items }
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Bounded<U> {
        Bounded { total: self.total, items: self.items.into_iter().map(change).collect() }
    }
}

/// Redacts and shortens text from a file or a branch. Unlike the journal's text, it may hold
/// secrets and be of any length.
pub fn sanitized(project: &Project, raw: &str) -> String {
    text::shortened(&project.redactor().text(&text::visible(raw)), MAX_TEXT_BYTES)
}
