//! What every command shares: finding the project, and getting results and errors out.

use std::cell::OnceCell;
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use super::page::{BOLD, Page, RED, YELLOW};
use crate::base::{Context, Error, Result};
use crate::hook;
use crate::store::project::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine = 0,
    SaidNo = 1,
    CouldNotRun = 2,
    /// A gate waits for a person.
    Waiting = 3,
}

impl Exit {
    pub fn no_if(said_no: bool) -> Self {
        if said_no { Self::SaidNo } else { Self::Fine }
    }
}

pub struct Door {
    pub json: bool,
    /// The tenant's name as it was given, which the ids of imported runs depend on.
    pub user: Option<String>,
    pub trust: bool,
    project: OnceCell<Project>,
}

impl Door {
    pub fn new(json: bool, trust: bool, user: Option<String>) -> Self {
        Self { json, trust, user: user.filter(|user| !user.is_empty()), project: OnceCell::new() }
    }

    pub fn project(&self) -> Result<&Project> {
        self.open(Project::open)
    }

    /// For a command that must work while the settings are broken.
    pub fn unconfigured_project(&self) -> Result<&Project> {
        self.open(Project::open_unconfigured)
    }

    fn open(&self, open: fn(&Path) -> Result<Project>) -> Result<&Project> {
        match self.project.get() {
            Some(project) => Ok(project),
            None => {
                let project = open(Path::new("."))?.used_by(self.user.as_deref(), self.trust);
                hook::drain(&project);
                Ok(self.project.get_or_init(|| project))
            }
        }
    }

    /// Prints a result: as JSON, or as the page that `render` makes of the same value.
    pub fn show<T: Serialize>(
        &self,
        value: &T,
        render: impl FnOnce(&mut Page, &T),
    ) -> Result<Exit> {
        self.print_warnings();
        if self.json {
            self.print_data(
                &(serde_json::to_string_pretty(value).could_not("write JSON")? + "\n"),
            )?;
        } else {
            let mut page = Page::for_stdout();
            render(&mut page, value);
            unless_reader_left(anstream::stdout().write_all(page.finish().as_bytes()))?;
        }
        Ok(Exit::Fine)
    }

    /// Prints a result: as JSON, or as the `text` in it, exactly as that is.
    pub fn show_data<T: Serialize>(&self, value: &T, text: fn(&T) -> &str) -> Result<Exit> {
        if !self.json {
            self.print_data(text(value))?;
        }
        self.show(value, |_, _| {})
    }

    /// Prints text that a program will read, exactly as it is.
    pub fn print_data(&self, text: &str) -> Result<()> {
        unless_reader_left(std::io::stdout().write_all(text.as_bytes()))
    }

    /// Prints to stderr, which leaves stdout to the result.
    pub fn print_aside(&self, page: &mut Page) {
        // With stderr gone there is nobody left to tell.
        anstream::stderr().write_all(page.finish().as_bytes()).ok();
    }

    /// Shows a page and a question. Returns the answer in lower case, or `None` when input has ended.
    pub fn ask(&self, page: &mut Page, question: &str) -> Option<String> {
        self.print_aside(page.blank().span(BOLD, format_args!("{question} ")));
        Some(std::io::stdin().lines().next()?.ok()?.trim().to_lowercase())
    }

    pub fn print_warning(&self, warning: &Error) {
        self.print_aside(Page::for_stderr().problem("warning", YELLOW, warning));
    }

    pub fn print_error(&self, error: &Error) {
        self.print_aside(Page::for_stderr().problem("error", RED, error));
    }

    /// With `--json`, an error is a value on stdout too.
    pub fn show_error(&self, error: &Error) {
        self.show(&serde_json::json!({ "error": error }), |_, _| {}).ok();
    }

    /// Reports how the command ended.
    pub fn close(&self, result: Result<Exit>) -> Exit {
        self.print_warnings();
        result.unwrap_or_else(|error| {
            self.print_error(&error);
            self.show_error(&error);
            if error.refusal { Exit::SaidNo } else { Exit::CouldNotRun }
        })
    }

    pub fn print_warnings(&self) {
        self.project
            .get()
            .into_iter()
            .flat_map(Project::take_warnings)
            .for_each(|warning| self.print_warning(&warning));
    }
}

/// A reader such as `head` closing the pipe is no fault.
fn unless_reader_left(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.could_not("write the output"),
    }
}
