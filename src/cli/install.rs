//! Defines `penta install`, and prints the plans of install and uninstall.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::base::Result;
use crate::cli::page::{BOLD, CYAN, DIM, GREEN, Page, RED, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::setup::install::{Action, Plan, Release, Target};

/// Connect an agent host, git or GitHub to penta
///
/// An agent host gets hooks, skills, the MCP server and a section in AGENTS.md. It keeps what you
/// have, commits nothing, and is safe to repeat. Where another tool manages git's hooks, it says
/// what to add there.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta install claude-code
  penta install git
  penta install github --dry-run")]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// For `github`: the address of a release's files, from which the workflows download penta
    #[arg(long, value_name = "URL")]
    release: Option<Release>,
}

// `uninstall` shares these arguments. A doc comment here would replace each command's own help.
#[derive(clap::Args)]
pub struct Request {
    /// What penta works with
    #[arg(value_parser = target_parser())]
    pub host: Target,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// Accepts the name of any host in the table of hosts that can be installed, `git` and `github`.
fn target_parser() -> impl TypedValueParser<Value = Target> {
    let values =
        Target::all().map(|target| PossibleValue::new(target.name()).help(target.summary()));
    PossibleValuesParser::new(values).try_map(|name| {
        Target::all().find(|target| target.name() == name).ok_or("there is no such host")
    })
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let plan = self.request.host.plan_install(invocation.project()?, self.release)?;
        self.request.carry_out(invocation, plan)
    }
}

impl Request {
    /// Applies the plan of an install or an uninstall unless this is a dry run, and prints the
    /// plan.
    pub fn carry_out(&self, invocation: &Invocation, mut plan: Plan) -> Result<Exit> {
        if !self.dry_run {
            plan.apply()?;
        }
        invocation.show(&plan, render)
    }
}

fn render(page: &mut Page, plan: &Plan) {
    let verb = |done, planned| if plan.applied { done } else { planned };
    for step in &plan.steps {
        let (style, verb, rest) = match &step.action {
            Action::Write { .. } => (GREEN, verb("wrote", "would write"), String::new()),
            Action::Add { what, .. } => {
                (GREEN, verb("changed", "would change"), format!(": with {what}"))
            }
            Action::TakeOut { what, .. } => {
                (YELLOW, verb("changed", "would change"), format!(": without {what}"))
            }
            Action::Move { to } => {
                (YELLOW, verb("moved", "would move"), format!(" to {}", to.display()))
            }
            Action::Remove => (RED, verb("removed", "would remove"), String::new()),
            Action::Keep { reason } => (DIM, verb("kept", "would keep"), format!(": {reason}")),
            Action::Tidy => continue,
        };
        page.span(style, format_args!("{verb:<7} "))
            .line(format_args!("{}{rest}", step.path.display()));
    }
    if plan.changes_nothing() {
        page.line("Nothing was changed.");
    }
    for task in &plan.by_hand {
        page.blank().styled(BOLD, format_args!("Left for you to do, in {}", task.path.display()));
        page.line(format_args!("{}:", task.how)).blank();
        for line in task.text.lines() {
            page.verbatim(CYAN, format_args!("    {line}"));
        }
    }
    for warning in &plan.warnings {
        page.blank().problem("warning", YELLOW, warning);
    }
    for note in &plan.notes {
        page.blank().line(note);
    }
}
