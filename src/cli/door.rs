//! What every command shares: finding the project, and getting results and errors out.

use std::cell::OnceCell;
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use super::page::{Page, RED, YELLOW};
use crate::kit::{Context, Error, Result};
use crate::project::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine = 0,
    SaidNo = 1,
    CouldNotRun = 2,
}

pub struct Door {
    pub json: bool,
    project: OnceCell<Project>,
}

impl Door {
    pub fn new(json: bool) -> Self {
        Self { json, project: OnceCell::new() }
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
            None => open(Path::new(".")).map(|project| self.project.get_or_init(|| project)),
        }
    }

    /// Prints a result: as JSON, or as the page that `render` makes of the same value.
    pub fn show<T: Serialize>(
        &self,
        value: &T,
        render: impl FnOnce(&mut Page, &T),
    ) -> Result<Exit> {
        let text = if self.json {
            serde_json::to_string_pretty(value).could_not("write JSON")? + "\n"
        } else {
            let mut page = Page::default();
            render(&mut page, value);
            page.finish()
        };
        self.print_warnings();
        // JSON holds no escapes for the terminal, and must not be searched for any.
        let written = if self.json {
            std::io::stdout().write_all(text.as_bytes())
        } else {
            anstream::stdout().write_all(text.as_bytes())
        };
        match written {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(error).could_not("write the output")
            }
            _ => Ok(Exit::Fine),
        }
    }

    pub fn print_warning(&self, warning: &Error) {
        print_problem(Page::default().problem("warning", YELLOW, warning));
    }

    pub fn print_error(&self, error: &Error) {
        print_problem(Page::default().problem("error", RED, error));
    }

    /// Reports how the command ended. With `--json`, an error is a value on stdout too.
    pub fn close(&self, result: Result<Exit>) -> Exit {
        self.print_warnings();
        result.unwrap_or_else(|error| {
            self.print_error(&error);
            if self.json {
                self.show(&serde_json::json!({ "error": error }), |_, _| {}).ok();
            }
            if error.refusal { Exit::SaidNo } else { Exit::CouldNotRun }
        })
    }

    fn print_warnings(&self) {
        self.project
            .get()
            .into_iter()
            .flat_map(Project::take_warnings)
            .for_each(|warning| self.print_warning(&warning));
    }
}

fn print_problem(page: &mut Page) {
    // With stderr gone there is nobody left to tell.
    anstream::stderr().write_all(page.finish().as_bytes()).ok();
}
