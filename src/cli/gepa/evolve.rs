//! Defines the arguments and the output of `penta gepa evolve`.

use std::num::NonZeroU16;

use crate::base::{Result, text};
use crate::cli::page::{BOLD, Page};
use crate::cli::{Exit, Invocation, progress};
use crate::learning::evolve::{self, Evolved, Halt, Options};
use crate::store::config::Evolve;

/// Search for edits to a skill that measurably help on the regression cases
///
/// A model reflects on the cases that go badly. The best candidate becomes a suggestion only if it
/// beats the skill on held-out cases by more than noise. An interrupted run resumes by itself.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa evolve sql-helper
  penta gepa evolve sql-helper --case sql --evaluations 400 --deterministic")]
pub struct Args {
    /// The skill's name or path
    skill: String,
    /// A regression case to measure the skill on, or a folder of cases [default: all]
    #[arg(long = "case", value_name = "CASE")]
    cases: Vec<String>,
    /// The most trials to run, the held-out ones included [default: 200, or `evolve.evaluations`]
    #[arg(long, value_name = "N")]
    evaluations: Option<usize>,
    /// The most tokens to spend [default: 20000000, or `evolve.tokens`]
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    /// Assume that a skill always gets the same score on a case, so that no case is run twice
    #[arg(long)]
    deterministic: bool,
    /// The seed for the search's random choices. The same seed makes the same choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many trials run at once [default: 4, or `eval.jobs`]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Run every case with this kernel, instead of the kernel that the case names
    #[arg(long)]
    kernel: Option<String>,
    /// Start from the beginning, instead of resuming an interrupted search
    #[arg(long)]
    restart: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let settings = project.config.evolve;
        let options = Options {
            skill: &self.skill,
            cases: &self.cases,
            kernel: self.kernel.as_deref(),
            limits: Evolve {
                evaluations: self.evaluations.unwrap_or(settings.evaluations),
                tokens: self.tokens.unwrap_or(settings.tokens),
                deterministic: self.deterministic || settings.deterministic,
            },
            jobs: self.jobs.unwrap_or(project.config.eval.jobs),
            seed: self.seed,
            restart: self.restart,
        };
        let evolved = evolve::evolve(project, &options, &progress::of_trials())?;
        invocation.show(&evolved, render)
    }
}

fn render(page: &mut Page, evolved: &Evolved) {
    let Evolved { spent, children, .. } = evolved;
    let tried = children.kept + children.no_better + children.refused;
    page.field(
        "Search",
        format_args!(
            "{} on {}: {} kept, {} no better, {} refused; {} and {}",
            text::count(tried, "edit"),
            text::count(evolved.search_cases, "case"),
            children.kept,
            children.no_better,
            children.refused,
            text::count(children.merges, "merge"),
            text::count(evolved.lessons, "mined lesson"),
        ),
    );
    page.field(
        "Stopped",
        match evolved.stopped_by {
            Halt::Evaluations => "at its budget of evaluations; --evaluations raises it",
            Halt::Tokens => "at its budget of tokens; --tokens raises it",
            Halt::ModelCalls => "at its budget of model calls; `models.budget.calls` raises it",
            Halt::NothingLeft => "with no case left to learn from",
            Halt::Stalled | Halt::Fault(_) => "when edits no longer helped",
        },
    );
    let remarks = [(spent.errors, "with an error"), (spent.resumed, "before it was interrupted")];
    let remarks: String = remarks
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(" ({count} {what})"))
        .collect();
    page.field(
        "Spent",
        format_args!(
            "{}{remarks}, {} and {}",
            text::count(spent.evaluations, "evaluation"),
            text::count(spent.model_calls, "model call"),
            text::count(spent.tokens, "token"),
        ),
    );
    for bypass in &evolved.left_out {
        page.field("Left out", format_args!("an edit that gets round a safeguard: {bypass}"));
    }
    page.blank();
    let Some(filed) = &evolved.suggestion else {
        let heading = if evolved.is_gain { "No new suggestion: " } else { "No measured gain: " };
        page.span(BOLD, heading)
            .line(format_args!("{}.", evolved.reason.as_deref().unwrap_or_default()));
        if let Some(held_out) = evolved.held_out {
            page.line(held_out);
        }
        return;
    };
    super::card(page, filed);
    page.next("Read it with its lineage", format_args!("penta gepa show {}", filed.suggestion.id));
    page.next("Take it", format_args!("penta gepa apply {}", filed.suggestion.id));
}
