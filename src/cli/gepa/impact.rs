//! Defines the arguments and the output of `penta gepa impact`.

use crate::base::stats::Effect;
use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Comparison, Cost, Counts, Impact, Measure, NextStep, Verdict};

const CAVEAT: &str = "These are associations: whatever else changed at the same time is in them too. \
                      A wasted call counts as an equal share of its run's tokens.";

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
        let impacts =
            gepa::impact_since(invocation.project()?, self.id.as_deref(), self.since.since)?;
        invocation.show(&impacts, |page, impacts| {
            impacts.iter().for_each(|impact| render(page, impact));
            match (impacts.len(), &self.id) {
                (0, Some(_)) => page.line("That rule has been deleted from its file."),
                (0, None) => page.next("No rule is adopted yet", "penta gepa pending"),
                _ => page.styled(DIM, CAVEAT),
            };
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
        page.line(counts_in_words(&impact.counts));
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

fn counts_in_words(counts: &Counts) -> String {
    let Counts { applied, given, given_assumed, followed, not_followed, followed_unknown } =
        *counts;
    let assumed = match given_assumed {
        0 => String::new(),
        runs => format!(" ({} by their dates, with no hook's record)", text::number(runs)),
    };
    let judged = followed + not_followed;
    let of_judged = format!("{} of {}", text::number(followed), text::number(judged));
    let followed = match (judged, followed_unknown) {
        (0, 1..) => "Whether it was followed is unknown".into(),
        (_, 0) => format!("Followed in {of_judged}"),
        (_, unknown) => {
            format!("Followed in {of_judged}, and unknown in {}", text::number(unknown))
        }
    };
    let (applied, given) = (text::count(applied, "run"), text::number(given));
    format!("Applied in {applied}. Given in {given}{assumed}. {followed}.")
}

fn cost_cells(side: &str, cost: Cost) -> [String; 4] {
    [
        side.into(),
        format!("{} of {}", text::number(cost.came_up), text::number(cost.conversations)),
        text::number(cost.calls),
        cost.tokens.map_or("unknown".into(), text::number),
    ]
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
    let is_share = it.measure != Measure::CallsToRecover;
    let [without, with] = [&it.without, &it.with].map(|side| match side.mean {
        None => "no run".into(),
        Some(mean) if is_share => format!("{:.0}% of {}", 100.0 * mean, text::number(side.runs)),
        Some(mean) => format!("{mean:.1} in {}", text::count(side.runs, "run")),
    });
    let signed =
        |it: f64| if is_share { format!("{:+.0}", 100.0 * it) } else { format!("{it:+.1}") };
    let change =
        it.effect.map_or("too few tasks".into(), |Effect { estimate, interval, .. }| {
            // With no spread to go by, an interval would claim certainty.
            let range = match interval.low == interval.high {
                true => "in every task".into(),
                false => format!("{} to {}", signed(interval.low), signed(interval.high)),
            };
            format!("{} {} ({range})", signed(estimate), if is_share { "points" } else { "calls" })
        });
    [page::word(it.measure), without, with, change]
}
