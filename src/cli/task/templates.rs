//! Implements `penta task templates`, which lists the task templates.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::knowledge::template::{self, FOLDER, Template};

/// List the task templates
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta task templates")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&template::templates(invocation.project()?)?, |page, templates| {
            let row = |it: &Template| {
                let schedule =
                    it.schedule.as_ref().map(|it| format!("{} ({})", it.cron, it.time_zone));
                let source = if it.path.is_some() { "project" } else { "built in" };
                [
                    it.name.clone(),
                    source.into(),
                    schedule.unwrap_or("-".into()),
                    it.description.clone(),
                ]
            };
            page.table(["TEMPLATE", "FROM", "SCHEDULE", "DESCRIPTION"], templates.iter().map(row));
            page.blank().line(format_args!("A Markdown file in {FOLDER}/ adds one."));
        })
    }
}
