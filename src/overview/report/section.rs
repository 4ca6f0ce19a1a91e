//! A part of the page, which fails alone and never grows without bound.

use serde::Serialize;

use crate::base::{Error, Result, text};
use crate::store::config::Module;
use crate::store::project::Project;

/// Items in one section.
const MOST_ITEMS: usize = 200;
/// Bytes of a diff or a message.
const MOST_TEXT: usize = 20_000;

#[derive(Clone, Serialize)]
#[serde(tag = "state", content = "data", rename_all = "snake_case")]
pub enum Section<T> {
    Read(T),
    Off,
    Failed(Error),
}

pub struct Reader<'p> {
    pub project: &'p Project,
    pub name: &'static str,
    /// Absent for a feature that cannot be turned off.
    pub module: Option<Module>,
}

/// The first items of a list, and how many there were.
#[derive(Serialize)]
pub struct Bounded<T> {
    pub total: usize,
    pub items: Vec<T>,
}

impl Reader<'_> {
    /// A failure is a warning too.
    pub fn read<T>(self, read: impl FnOnce() -> Result<T>) -> Section<T> {
        if self.module.is_some_and(|module| !self.project.config.is_on(module)) {
            return Section::Off;
        }
        read().map(Section::Read).unwrap_or_else(|error| {
            let message = format!("{} are left out: {}", self.name, error.message);
            self.project.warn(Error { message, ..error.clone() });
            Section::Failed(error)
        })
    }
}

impl<T> Section<T> {
    pub fn data(&self) -> Option<&T> {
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

impl<T> Section<Vec<T>> {
    pub fn items(&self) -> &[T] {
        self.data().map_or(&[], Vec::as_slice)
    }
}

impl<T> Section<Bounded<T>> {
    pub fn total(&self) -> Option<usize> {
        self.data().map(|it| it.total)
    }
}

impl<T> Bounded<T> {
    pub fn of(mut items: Vec<T>) -> Self {
        let total = items.len();
        items.truncate(MOST_ITEMS);
        Self { total, items }
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Bounded<U> {
        Bounded { total: self.total, items: self.items.into_iter().map(change).collect() }
    }
}

/// Text from a file or a branch, which unlike the journal's has been neither redacted nor bounded.
pub fn quoted(project: &Project, raw: &str) -> String {
    text::opening(&project.redactor().text(&text::visible(raw)), MOST_TEXT)
}
