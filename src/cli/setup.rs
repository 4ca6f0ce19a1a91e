//! Implements `penta setup`, which shows the whole first set-up, asks, and carries it out.

use std::io::IsTerminal;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::archive::{Imported, Options};
use crate::base::{Error, Result, text};
use crate::cli::library::import;
use crate::cli::page::{self, BOLD, Page, YELLOW};
use crate::cli::{Exit, Invocation, gepa, init, progress};
use crate::hosts::HookHost;
use crate::setup::first_run::{FileChange, FirstRun};

/// Set everything up, and show the first topics
///
/// It finds the hosts that you use, shows what it will write, and asks. Then it does the work of
/// `penta init`, `penta install HOST` and `penta library import`. It commits nothing, and is safe to
/// repeat. Without a terminal or `--yes` it writes nothing, and the exit code is 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta setup
  penta setup --dry-run
  penta setup --yes --protected")]
pub struct Args {
    /// Connect these hosts, in place of those that are found
    #[arg(long = "host", value_delimiter = ',', value_name = "HOSTS", value_parser = host_parser())]
    hosts: Vec<HookHost>,
    /// The default branch takes only pull requests: set `review.protected`
    #[arg(long)]
    protected: bool,
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn host_parser() -> impl TypedValueParser<Value = HookHost> {
    PossibleValuesParser::new(HookHost::all().map(HookHost::name))
        .try_map(|name| HookHost::named(&name).ok_or("there is no such host"))
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let mut run = FirstRun::plan(project, &self.hosts, self.protected)?;
        if self.dry_run {
            return invocation.show(&run, render_plan);
        }
        let needs_consent = !self.yes && !run.files.is_empty();
        if needs_consent && (invocation.json || !std::io::stdin().is_terminal()) {
            let refused = invocation.show(&run, |page, run| {
                render_plan(page, run);
                page.blank().next("Nothing was changed. To go ahead", "penta setup --yes");
            });
            return refused.and(Ok(Exit::SaidNo));
        }
        if needs_consent && !is_approved(invocation, &run) {
            invocation.print_to_stderr(Page::for_stderr().line("Nothing was changed."));
            return Ok(Exit::SaidNo);
        }
        if needs_consent && run.may_ask_about_protection() {
            let question = "Does your default branch take only pull requests? [y/N]";
            let answer = invocation.ask(&mut Page::for_stderr(), question);
            run.protected = answer.map(|it| matches!(it.as_str(), "y" | "yes"));
        }

        let options = Options { agent: None, user: invocation.user.clone() };
        run.apply(project, &options, &progress::of_import())?;
        let exit = run.imported.as_ref().map(|it| print_problems(invocation, it));
        invocation.show(&run, |page, run| {
            if !needs_consent {
                render_plan(page, run);
            }
            render_result(page.blank(), run);
        })?;
        Ok(exit.unwrap_or(Exit::Fine))
    }
}

fn is_approved(invocation: &Invocation, run: &FirstRun) -> bool {
    let mut page = Page::for_stderr();
    render_plan(&mut page, run);
    matches!(invocation.ask(&mut page, "Go ahead? [Y/n]").as_deref(), Some("" | "y" | "yes"))
}

/// Prints the import's errors, and the first of its warnings, so that the topics stay in view.
fn print_problems(invocation: &Invocation, imported: &Imported) -> Exit {
    if let [first, others @ ..] = &imported.warnings[..] {
        let others = text::count(others.len(), "more warning");
        let message = format!("{} (and {others}, which `--json` lists)", first.message);
        let with_count = Error { message, ..first.clone() };
        invocation.print_warning(if imported.warnings.len() > 1 { &with_count } else { first });
    }
    import::print_errors(invocation, imported)
}

fn render_plan(page: &mut Page, run: &FirstRun) {
    if run.hosts.is_empty() {
        page.line("Found no agent host to connect. `--host` names one.");
    }
    for found in &run.hosts {
        page.span(BOLD, found.host.name()).line(format_args!(": {}", found.reason));
    }
    page.blank();
    let row = |file: &FileChange| {
        let verb = match (file.is_new, run.applied) {
            (true, true) => "created",
            (false, true) => "changed",
            (true, false) => "would create",
            (false, false) => "would change",
        };
        [verb.to_owned(), page::from_home(&file.path), file.purpose.to_owned()]
    };
    if run.files.is_empty() {
        page.line("The files are set up already.");
    } else {
        page.table(["", "FILE", "FOR"], run.files.iter().map(row));
    }
    if !run.applied && run.transcripts > 0 {
        let transcripts = text::count(run.transcripts, "transcript");
        page.blank().line(format_args!(
            "It would also import {transcripts} into this clone's git folder. Nothing leaves this \
             machine."
        ));
    }
    for warning in &run.warnings {
        page.blank().problem("warning", YELLOW, warning);
    }
}

fn render_result(page: &mut Page, run: &FirstRun) {
    if let Some(imported) = run.imported.as_ref().filter(|_| run.transcripts > 0) {
        import::render_counts(page, imported);
    } else {
        page.line("Your hosts have no history of this repository yet.");
    }
    let conversations = text::count(run.conversations, "conversation");
    if !run.topics.is_empty() {
        page.blank().styled(BOLD, format_args!("What keeps coming up, in {conversations}"));
        gepa::candidates::table(page, &Vec::from_iter(&run.topics));
    } else if run.conversations > 0 {
        page.line(format_args!("No topic needs a rule yet, in {conversations}."));
    }
    for note in run.notes.iter().filter(|_| !run.files.is_empty()) {
        page.blank().line(note);
    }
    init::render_next(page, &run.next);
    if !run.topics.is_empty() {
        page.line("  To turn the topics into rules, tell your agent: \"Learn from our history.\"");
    }
}
