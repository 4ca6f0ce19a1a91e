//! Defines the arguments and the output of `penta gepa impact`.

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Comparison, Cost, Impact, Measure, NextStep, Verdict};

const CAVEAT: &str = "These are associations: whatever else changed at the same time is in them too. \
                      A wasted call's tokens are its share of its request or its run.";

/// Say whether adopted rules are given, are followed, and help
///
/// Each rule gets a verdict: helped, harmed, ignored, no effect, not needed, not given, or too early
/// to tell. Runs that got a rule are compared with runs of the same agents that did not. With
/// --since, the runs from before a rule's adoption are still used for that.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa impact
  penta gepa impact 3f9a1c --since 2w")]
pub struct Args {
    /// An adopted suggestion's id, or the start of it [default: all]
    id: Option<String>,
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let (_, runs) = gepa::select(project)?;
        let impacts = gepa::impact_since(project, &runs, self.id.as_deref(), self.since.since)?;
        let reached = gepa::Reached::of(&gepa::all_suggestions(project)?, &impacts);
        let summaries = gepa::note_on_summaries(project, &runs);
        invocation.show(&impacts, |page, impacts| {
            impacts.iter().for_each(|impact| render(page, impact));
            match (impacts.len(), &self.id) {
                (0, Some(_)) => page.line("That rule has been deleted from its file."),
                (0, None) => page.next("No rule is adopted yet", "penta gepa pending"),
                (_, Some(_)) => page.styled(DIM, CAVEAT),
                (_, None) => page.line(&reached).styled(DIM, CAVEAT),
            };
            if let Some(note) = summaries.as_ref().filter(|_| !impacts.is_empty()) {
                page.styled(DIM, note);
            }
        })
    }
}

fn render(page: &mut Page, impact: &Impact) {
    let style = match impact.verdict {
        Verdict::Helped => GREEN,
        Verdict::Harmed | Verdict::Ignored => RED,
        _ => YELLOW,
    };
    page.span(BOLD, format_args!("{}  ", impact.id))
        .span(style, impact.verdict.label())
        .line(format_args!(": {}", impact.reason));
    page.line(text::line(&impact.rule, usize::MAX));
    if impact.counts.given + impact.counts.applied > 0 {
        page.line(impact.counts.in_words());
    }
    if let Some(cost) = impact.cost {
        page.table(
            ["COST", ">CONVERSATIONS", ">CALLS", ">TOKENS"],
            [cost_cells("before", cost.before), cost_cells("since", cost.since)],
        );
        let counted = match impact.is_about_command {
            true => "that had to search for the command, of all that ran it or a related one",
            false => "in which the topic came up, out of all in which it could have",
        };
        page.styled(DIM, format_args!("The conversations are those {counted}."));
    }
    if impact.topic.is_none() && impact.counts.given > 0 {
        comparisons(page, impact);
    }
    impact.next.iter().for_each(|step| next_step(page, step));
    page.blank();
}

fn comparisons(page: &mut Page, impact: &Impact) {
    page.table(
        ["", ">WITHOUT", ">WITH", "CHANGE, LIKE FOR LIKE (95% INTERVAL)"],
        impact.measures.iter().map(cells),
    );
    let has_runs = |it: &Comparison| it.with.runs + it.without.runs > 0;
    if !impact.measures.iter().any(|it| it.measure == Measure::Success && has_runs(it)) {
        page.styled(
            DIM,
            "Inferred outcomes do not count for success: `penta library mark` sets one.",
        );
    }
    if !impact.together_with.is_empty() {
        let ids: Vec<_> = impact.together_with.iter().map(|id| id.as_str()).collect();
        page.styled(
            DIM,
            format_args!(
                "The same runs got {}, whose effect is in these figures too.",
                ids.join(", ")
            ),
        );
    }
}

fn next_step(page: &mut Page, NextStep { what, command, file, comment }: &NextStep) {
    let file = text::line(file.as_deref().unwrap_or_default(), usize::MAX);
    match (command, comment) {
        (Some(command), _) => page.next(what, command),
        (None, None) => page.line(format_args!("{what} in {file}.")),
        (None, Some(comment)) => {
            page.line(format_args!("{what}: in {file}, make this its line's only trigger:"));
            page.span(PLAIN, "  ").verbatim(CYAN, comment)
        }
    };
}

fn cells(it: &Comparison) -> [String; 4] {
    let [without, with, change] = it.in_words();
    [page::word(it.measure), without, with, change]
}

fn cost_cells(side: &str, cost: Cost) -> [String; 4] {
    let [conversations, calls, tokens] = cost.in_words();
    [side.into(), conversations, calls, tokens]
}
