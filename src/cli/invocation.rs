//! Holds what every command shares: the global options, the project, and the printing of results
//! and errors.

use std::cell::{Cell, OnceCell};
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use super::page::{BOLD, Page, RED, YELLOW};
use crate::base::{Context, Error, Result};
use crate::hook::{self, Pace};
use crate::store::project::Project;

/// The exit code of a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine = 0,
    /// The command ran, and a check failed or the request was refused.
    SaidNo = 1,
    CouldNotRun = 2,
    /// A gate waits for a person.
    Waiting = 3,
}

impl Exit {
    /// Returns [`Exit::SaidNo`] if `said_no` is true, and otherwise [`Exit::Fine`].
    pub fn no_if(said_no: bool) -> Self {
        if said_no { Self::SaidNo } else { Self::Fine }
    }
}

/// One run of the command line. It holds the global options, opens the project when a command first
/// asks for it, and prints results and errors.
pub struct Invocation {
    pub json: bool,
    /// The tenant's name from `--user` or `PENTA_USER`, if there is one. It is kept exactly as it
    /// was given, since the ids of imported runs depend on it.
    pub user: Option<String>,
    pub trust: bool,
    pace: Cell<Pace>,
    project: OnceCell<Project>,
}

impl Invocation {
    pub fn new(json: bool, trust: bool, user: Option<String>) -> Self {
        let user = user.filter(|user| !user.is_empty());
        Self { json, trust, user, pace: Cell::new(Pace::AtOnce), project: OnceCell::new() }
    }

    /// Sets whether the command reads archived runs, which it is assumed to do by default. A
    /// command that reads none does not wait for the latest turns of a long conversation to be
    /// archived.
    pub fn reading_runs(&self, reads_runs: bool) -> &Self {
        self.pace.set(Pace::before(reads_runs));
        self
    }

    /// Returns the project of the current folder. The first call opens the project, and archives
    /// the runs whose events hooks have saved but not yet processed.
    pub fn project(&self) -> Result<&Project> {
        self.open(Project::open)
    }

    /// Returns the project without reading its settings, for a command that must work while the
    /// settings are broken.
    pub fn unconfigured_project(&self) -> Result<&Project> {
        self.open(Project::open_unconfigured)
    }

    fn open(&self, open: fn(&Path) -> Result<Project>) -> Result<&Project> {
        match self.project.get() {
            Some(project) => Ok(project),
            None => {
                let project = open(Path::new("."))?.used_by(self.user.as_deref(), self.trust);
                hook::archive_pending(&project, self.pace.get());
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
            ignore_broken_pipe(anstream::stdout().write_all(page.finish().as_bytes()))?;
        }
        Ok(Exit::Fine)
    }

    /// Prints a result as JSON, or else prints the result's `text` exactly as it is.
    pub fn show_data<T: Serialize>(&self, value: &T, text: fn(&T) -> &str) -> Result<Exit> {
        if !self.json {
            self.print_data(text(value))?;
        }
        self.show(value, |_, _| {})
    }

    /// Prints text that a program will read, exactly as it is.
    pub fn print_data(&self, text: &str) -> Result<()> {
        ignore_broken_pipe(std::io::stdout().write_all(text.as_bytes()))
    }

    /// Prints a page to stderr, which leaves stdout to the command's result.
    pub fn print_to_stderr(&self, page: &mut Page) {
        // If stderr cannot be written, there is nowhere to report that.
        anstream::stderr().write_all(page.finish().as_bytes()).ok();
    }

    /// Prints the text in `page` to stderr, and asks the user a question. Returns the answer in
    /// lower case, or `None` if input has ended.
    pub fn ask(&self, page: &mut Page, question: &str) -> Option<String> {
        self.print_to_stderr(page.blank().span(BOLD, format_args!("{question} ")));
        Some(std::io::stdin().lines().next()?.ok()?.trim().to_lowercase())
    }

    pub fn print_warning(&self, warning: &Error) {
        self.print_to_stderr(Page::for_stderr().problem("warning", YELLOW, warning));
    }

    pub fn print_error(&self, error: &Error) {
        self.print_to_stderr(Page::for_stderr().problem("error", RED, error));
    }

    /// Prints an error as a JSON value on stdout, if `--json` was given.
    pub fn show_error(&self, error: &Error) {
        self.show(&serde_json::json!({ "error": error }), |_, _| {}).ok();
    }

    /// Prints the remaining warnings and the command's error, if it had one, and returns the exit
    /// code.
    pub fn close(&self, result: Result<Exit>) -> Exit {
        self.print_warnings();
        result.unwrap_or_else(|error| {
            self.print_error(&error);
            self.show_error(&error);
            if error.refusal { Exit::SaidNo } else { Exit::CouldNotRun }
        })
    }

    pub fn print_warnings(&self) {
        let Some(project) = self.project.get() else { return };
        for warning in project.take_warnings() {
            self.print_warning(&warning);
        }
    }
}

/// Ignores the error from writing to a closed pipe, since a reader such as `head` may stop early.
fn ignore_broken_pipe(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.could_not("write the output"),
    }
}
