//! Implements `penta memory show`.

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, CYAN, DIM, Page, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory::{self, NoteStatus, NoteWithStatus, Stage};

/// Show the project's memory, or an agent's with its recent runs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta memory show project
  penta memory show sql-helper --all")]
pub struct Args {
    /// `project`, or an agent's name
    #[arg(default_value = "project")]
    whose: String,
    /// Also show superseded and expired notes
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let agent = memory::whose(&project.files()?, &self.whose)?;
        invocation.show(&memory::show(project, agent, self.all)?, |page, shown| {
            match shown.agent.as_ref().zip(shown.stage) {
                Some((agent, stage)) => {
                    page.styled(BOLD, format_args!("Memory of {agent} ({stage})"))
                }
                None => page.styled(BOLD, "Project memory"),
            };
            if shown.stage.is_some_and(|stage| stage < Stage::Permanent) {
                page.line("It is given specialist memory only while it is permanent or evolved.");
            } else if shown.notes.is_empty() {
                page.next("There is no note yet. Write one", "penta memory add TEXT");
            }
            for note in &shown.notes {
                render_note(page.blank(), note);
            }
            if shown.hidden > 0 {
                page.blank().line(format_args!(
                    "--all also shows {}.",
                    text::count(shown.hidden, "lapsed note")
                ));
            }
            page.runs("Execution log", &shown.recent_runs);
        })
    }
}

fn render_note(page: &mut Page, listed: &NoteWithStatus) {
    let note = &listed.note;
    let about = &note.about;
    let facts = [
        about.author.clone(),
        about.date.map(|date| page::date(Some(date))),
        note.scope.tenant.as_ref().map(|tenant| format!("only for {tenant}")),
        about.pinned.then(|| "pinned".into()),
        about.expires.map(|at| format!("expires {}", page::date(Some(at)))),
        about.run.as_ref().map(|run| format!("run {}", text::head(run, 10))),
    ];
    let facts = facts.into_iter().flatten().chain(about.tags.iter().map(|tag| format!("#{tag}")));
    let facts: String =
        facts.chain(about.files.iter().cloned()).map(|it| format!("  {it}")).collect();
    page.span(CYAN, &note.id).span(DIM, text::visible(&facts).replace('\n', " "));
    match &listed.status {
        NoteStatus::InForce => page.blank(),
        status => page.styled(YELLOW, format_args!("  {status}")),
    };
    page.line(format_args!("  {}", note.text.replace('\n', "\n  ")));
}
