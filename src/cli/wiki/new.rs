//! Implements `penta wiki new`.

use crate::base::Result;
use crate::cli::page::{GREEN, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::knowledge::wiki::{self, Template};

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

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(
            &wiki::new(invocation.project()?, &self.title, self.template)?,
            |page, created| {
                page.span(GREEN, "created ").line(&created.path);
                if let Some(index) = created.linked_from {
                    page.span(YELLOW, "changed ").line(index);
                }
            },
        )
    }
}
