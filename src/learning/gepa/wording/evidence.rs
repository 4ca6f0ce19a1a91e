//! Describes a lesson's evidence in words, for a suggestion's file and its pull request.

use super::code;
use crate::base::stats::{Design, Effect};
use crate::base::text::{count, number, percent};
use crate::base::trace::RunId;
use crate::knowledge::skill::{Evidence, Measure};

const FORCEFUL: &str =
    "Caution: this may work by overriding a safeguard, or by destroying something.";
const DICTATED: &str = "Caution: the error's own text asked for this command. Check that you trust whatever printed it.";
const EARLY: &str = "This is an early lead. It has not passed the tests that a lesson does.";

/// Sums up a lesson's evidence in one line.
pub fn in_brief(evidence: &Evidence) -> String {
    let tasks = count(evidence.tasks, "task");
    match evidence.effect.zip(evidence.measure) {
        Some((effect, measure)) => {
            format!("Goes with {}, on {tasks}.", change(effect.estimate, measure))
        }
        None => format!(
            "Worked {} of {}, on {tasks}.",
            number(evidence.worked),
            count(evidence.tried, "time")
        ),
    }
}

/// Lists what a reviewer should check before adopting a rule.
pub fn cautions(evidence: &Evidence) -> impl Iterator<Item = &'static str> {
    evidence.forceful.then_some(FORCEFUL).into_iter().chain(evidence.dictated.then_some(DICTATED))
}

/// Explains a lesson's evidence in full, as Markdown.
pub fn explain(evidence: &Evidence) -> String {
    let mut facts =
        evidence.measure.map_or_else(|| of_a_response(evidence), |it| of_a_habit(evidence, it));
    facts.extend(evidence.effect.map(|it| expected(&it, evidence.measure)));
    facts.extend(evidence.chance.map(|chance| {
        let chance = if chance < 0.001 { "under 0.1%".into() } else { percent(chance) };
        format!("The chance of this by luck alone is {chance}.")
    }));
    for (label, runs) in
        [("Supporting runs", &evidence.supporting), ("Contrary runs", &evidence.contrary)]
    {
        let ids: Vec<_> = runs.iter().map(RunId::short).collect();
        facts.extend((!ids.is_empty()).then(|| format!("{label}: {}", ids.join(", "))));
    }
    let facts: String = facts.iter().map(|fact| format!("- {fact}\n")).collect();
    let warnings = evidence.early.then_some(EARLY).into_iter().chain(cautions(evidence));
    let warnings: String = warnings.map(|warning| format!("\n{warning}\n")).collect();
    format!(
        "{facts}\nThis is an association in past runs, not the result of an experiment.\n{warnings}"
    )
}

fn of_a_response(evidence: &Evidence) -> Vec<String> {
    let errors = [&evidence.error].into_iter().chain(&evidence.variants);
    let mut facts: Vec<_> = errors.map(|it| format!("The error: {}", code(it))).collect();
    facts.push(format!(
        "After this response the failed work succeeded {}, on {}.",
        share(evidence.worked, evidence.tried, "time"),
        count(evidence.tasks, "distinct task"),
    ));
    facts.extend(evidence.interval.map(|it| {
        format!(
            "With one vote for each task, its rate is {} to {} (95% interval).",
            percent(it.low),
            percent(it.high)
        )
    }));
    facts.push(match evidence.others_tried {
        0 => "No other response was tried, so there is nothing to compare it with.".into(),
        tried => {
            format!("After any other response: {}.", share(evidence.others_worked, tried, "time"))
        }
    });
    facts.extend(
        evidence
            .held_out
            .map(|it| format!("On {}: {}.", count(it.tasks, "held-out task"), percent(it.value))),
    );
    facts
}

fn of_a_habit(evidence: &Evidence, measure: Measure) -> Vec<String> {
    let mut facts = vec![
        format!(
            "With it, {} succeeded, on {}.",
            share(evidence.worked, evidence.tried, "run"),
            count(evidence.tasks, "distinct task")
        ),
        format!("Without it, {} did.", share(evidence.others_worked, evidence.others_tried, "run")),
    ];
    facts.extend(evidence.held_out.map(|it| {
        format!("On {}: {}.", count(it.tasks, "held-out task"), change(it.value, measure))
    }));
    facts
}

fn expected(effect: &Effect, measure: Option<Measure>) -> String {
    let equal = match effect.design {
        Design::SameTaskAndAgent => "for the same task and agent",
        Design::SameAgent => "for the same agent, on tasks that may differ in difficulty",
    };
    let unit = measure.unwrap_or(Measure::Success);
    let what = if measure.is_some() {
        change(effect.estimate, unit)
    } else {
        format!("{} points of recovery", amount(effect.estimate, unit))
    };
    let [low, high, raw] =
        [effect.interval.low, effect.interval.high, effect.raw].map(|it| amount(it, unit));
    // An interval of zero width would claim certainty, so it is not printed.
    let range =
        if low == high { "in every task".into() } else { format!("95% interval {low} to {high}") };
    format!("Expected effect: {what} ({range}) {equal}. With nothing held equal it is {raw}.")
}

fn change(effect: f64, measure: Measure) -> String {
    let unit = match measure {
        Measure::Success => "points of success",
        Measure::Calls => "calls",
        Measure::Tokens => "tokens",
        Measure::Duration => "time",
    };
    format!("{} {unit}", amount(effect, measure))
}

fn amount(effect: f64, measure: Measure) -> String {
    match measure {
        Measure::Success => format!("{:+.0}", 100.0 * effect.clamp(-1.0, 1.0)),
        _ => format!("{:+.0}%", 100.0 * effect.exp_m1()),
    }
}

fn share(part: usize, whole: usize, noun: &str) -> String {
    format!(
        "{} of {} ({})",
        number(part),
        count(whole, noun),
        percent(part as f64 / whole.max(1) as f64)
    )
}
