//! Implements `penta library mark`, which records a person's verdict on a run.

use super::show;
use crate::archive::{self, Marked};
use crate::base::trace::{AgentId, Outcome};
use crate::base::{Result, text};
use crate::cli::page::Page;
use crate::cli::parse;
use crate::cli::{Exit, Invocation};
use crate::store::cache::{Filter, Tenants};

/// Give your verdict on a run, or step through the unverified ones
///
/// A mark beats every other source of a run's outcome, and counts as verified.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta library mark 3f9a1c failure
  penta library mark --agent sql-helper")]
pub struct Args {
    /// The run's id, or the start of it
    #[arg(requires = "outcome")]
    run: Option<String>,
    /// The run's outcome: success, failure or unknown
    #[arg(value_parser = parse::<Outcome>)]
    outcome: Option<Outcome>,
    /// Step through this agent's runs only
    #[arg(long, value_name = "ID", value_parser = parse::<AgentId>, conflicts_with = "run")]
    agent: Option<AgentId>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self.run.zip(self.outcome) {
            Some((run, outcome)) => invocation.show(
                &archive::mark(invocation.project()?, &run, outcome)?,
                |page, marked| {
                    page.line(format_args!(
                        "Marked run {} as {}; it was {}.",
                        marked.id.short(),
                        marked.outcome,
                        marked.was
                    ));
                },
            ),
            None => {
                let tenants = Tenants::listed_for(invocation.project()?);
                step_through(
                    invocation,
                    &Filter { agent: self.agent, tenants, ..Filter::default() },
                )
            }
        }
    }
}

/// How many of a run's last steps are shown to the person who judges it.
const STEPS_SHOWN: usize = 8;

/// Asks for a verdict on each unverified run. Each verdict is recorded at once, so quitting loses
/// none.
fn step_through(invocation: &Invocation, filter: &Filter) -> Result<Exit> {
    let project = invocation.project()?;
    let runs = archive::unverified(project, filter)?;
    let mut marks: Vec<Marked> = Vec::new();
    'runs: for (at, id) in runs.iter().enumerate() {
        let shown = archive::show(project, id.as_str())?;
        let mut page = Page::for_stderr();
        show::heading(page.blank(), &shown);
        let ending = &shown.timeline[shown.timeline.len().saturating_sub(STEPS_SHOWN)..];
        ending.iter().for_each(|step| show::step(&mut page, step, false));
        let question = format!(
            "({}/{}) [s]uccess, [f]ailure, [u]nknown, [n]ext or [q]uit?",
            at + 1,
            runs.len()
        );
        let outcome = loop {
            match invocation.ask(&mut page, &question).as_deref() {
                Some("s" | "success") => break Outcome::Success,
                Some("f" | "failure") => break Outcome::Failure,
                Some("u" | "unknown") => break Outcome::Unknown,
                Some("" | "n" | "next" | "skip") => continue 'runs,
                Some("q" | "quit") | None => break 'runs,
                Some(_) => {}
            }
        };
        marks.push(archive::mark(project, id.as_str(), outcome)?);
    }
    invocation.show(&marks, |page, marks| {
        page.line(format_args!(
            "Marked {} of {}.",
            text::number(marks.len()),
            text::count(runs.len(), "unverified run")
        ));
    })
}
