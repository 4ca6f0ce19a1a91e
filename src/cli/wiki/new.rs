//! Implements `penta wiki new`.

use serde::Serialize;

use crate::base::Result;
use crate::cli::page::{GREEN, Page, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::knowledge::wiki::{self, Created, Template};
use crate::setup::init;
use crate::store::config::Module;

/// Start a page from a template, and list it in wiki/index.md
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta wiki new 'ops/Rolling back' --template pattern")]
pub struct Args {
    /// The page's title, after any folders
    title: String,
    /// The template that the page starts from
    #[arg(long, value_enum, default_value_t)]
    template: Template,
}

/// The result that `penta wiki new` prints: the new page, and the skills that were set up along
/// with it.
#[derive(Serialize)]
struct Started {
    #[serde(flatten)]
    page: Created,
    skills: Vec<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let page = wiki::new(project, &self.title, self.template)?;
        let skills =
            if page.created_index { init::start_using(project, Module::Wiki)? } else { Vec::new() };
        invocation.show(&Started { page, skills }, render)
    }
}

fn render(page: &mut Page, started: &Started) {
    page.span(GREEN, "created ").line(&started.page.path);
    if let Some(index) = started.page.linked_from {
        let (style, verb) =
            if started.page.created_index { (GREEN, "created ") } else { (YELLOW, "changed ") };
        page.span(style, verb).line(index);
    }
    for skill in &started.skills {
        page.span(GREEN, "created ").line(skill);
    }
}
