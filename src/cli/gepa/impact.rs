//! Defines the arguments and the output of `penta gepa impact`.

use crate::base::stats::Effect;
use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, DIM, GREEN, Page, RED, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Comparison, Impact, Measure, Trend, Verdict};

const CAVEAT: &str =
    "These are associations: whatever else changed at the same time is in them too.";

/// Say whether adopted rules helped, harmed, or it is too early to tell
///
/// Runs that got a rule are compared with runs of the same agents that did not. For a topic's
/// rule, the conversations since it was adopted are compared with those before.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa impact
  penta gepa impact 3f9a1c")]
pub struct Args {
    /// An adopted suggestion's id, or the start of it [default: all]
    id: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(
            &gepa::impact(invocation.project()?, self.id.as_deref())?,
            |page, impacts| {
                impacts.iter().for_each(|impact| render(page, impact));
                match impacts.len() {
                    0 => page.next("No rule is adopted yet", "penta gepa pending"),
                    _ => page.styled(DIM, CAVEAT),
                };
            },
        )
    }
}

fn render(page: &mut Page, impact: &Impact) {
    let (style, verdict) = match impact.verdict {
        Verdict::Helped => (GREEN, "helped"),
        Verdict::Harmed => (RED, "harmed"),
        Verdict::TooEarly => (YELLOW, "too early to tell"),
    };
    let verdict = impact.topic.map_or(verdict.to_owned(), |since| since.trend.to_string());
    page.span(BOLD, format_args!("{}  ", impact.id))
        .span(style, verdict)
        .line(format_args!(": {}", impact.reason));
    page.line(text::line(&impact.rule, usize::MAX));
    if let Some(since) = impact.topic {
        render_topic(page, impact, since.trend);
        return;
    }
    if impact.given > 0 && !impact.measures.is_empty() {
        page.table(
            ["", ">WITHOUT", ">WITH", "CHANGE, LIKE FOR LIKE (95% INTERVAL)"],
            impact.measures.iter().map(cells),
        );
    }
    let has_runs = |it: &Comparison| it.with.runs + it.without.runs > 0;
    if impact.given > 0
        && !impact.measures.is_empty()
        && !impact.measures.iter().any(|it| it.measure == Measure::Success && has_runs(it))
    {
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
    if impact.verdict == Verdict::Harmed {
        page.next("Take it out", format_args!("penta gepa revert {}", impact.id));
    }
    page.blank();
}

/// Prints what a topic costs each time that it comes up, and the next step if it still does.
fn render_topic(page: &mut Page, impact: &Impact, trend: Trend) {
    let cost = impact.measures.iter().find(|it| it.measure == Measure::CallsToRecover);
    if let Some((since, before)) = cost.and_then(|it| it.with.mean.zip(it.without.mean)) {
        page.styled(
            DIM,
            format_args!(
                "Where it came up, it cost {since:.1} calls since, and {before:.1} before."
            ),
        );
    }
    if trend == Trend::Continues {
        let revert = format!("penta gepa revert {}", impact.id);
        page.next("Reword it in its skill, or take it out", revert);
    }
    page.blank();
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
