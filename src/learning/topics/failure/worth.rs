//! Decides whether a recurring failure is a topic, how much it weighs, and whether it is strong.

use jiff::SignedDuration;

use super::Class;
use super::cause::Detail;
use super::cost::Change;
use super::group::{self, Case, Group};
use crate::learning::topics::History;

/// The fewest conversations in which a failure is more than chance, in a history of any size.
const FEWEST_STRONG: usize = 3;
/// Failures that all fall within this time may come from one piece of work, or from one outage.
const BURST: SignedDuration = SignedDuration::from_hours(24);
/// A failure that occurred only within one day counts as a passing incident if all past runs span
/// more than this many days.
const LONGER_HISTORY: i32 = 5;

/// The ranking weight of a failure that a rule of one sentence would prevent.
const PREVENTABLE: f64 = 1.0;
/// The ranking weight of a failure that a rule would probably prevent, such as an unrecognised
/// error that went away when the command was changed.
const LIKELY_PREVENTABLE: f64 = 0.75;
/// The ranking weight of a failure that past runs do not show to be preventable.
const DOUBTFUL: f64 = 0.4;
/// The ranking weight of a failure that no rule would prevent, such as a compile error during
/// ordinary coding, or an outage.
const ORDINARY: f64 = 0.04;

/// How much a rule about a failure could save.
pub struct Worth {
    pub weight: f64,
    pub is_strong: bool,
}

/// Returns in how many conversations a failure must occur for a rule to be recommended. Chance
/// repeats are likelier in a long history, so the number grows with it: 3 of 100, 4 of 250, and 8
/// of 1,000.
pub fn enough(history: &History) -> usize {
    FEWEST_STRONG.max(((history.conversations as f64).sqrt() / 4.0).round() as usize)
}

/// Estimates how much a rule could save for a group of failed calls with one cause. Returns `None`
/// if the failure should not be listed as a topic.
pub fn of(group: &Group, history: &History) -> Option<Worth> {
    let (seen, enough) = (group.conversations(), enough(history));
    if seen < 2 {
        return None;
    }
    let span = span(group.cases.iter().map(|case| case.run), history);
    let is_brief = span.is_some_and(|span| span < BURST);
    let change = group.usual_change();
    let passes = change == Change::Nothing && !group.class.is_about_code();
    let is_burst = is_brief && history.span().is_some_and(|it| it > BURST * LONGER_HISTORY);
    // A network that is down looks like a sandbox, but only for a day, and nothing cures it.
    let was_down = is_burst && group.class == Class::Sandbox && !change.gets_round_sandbox();
    if was_down || (is_brief && (passes || group.class == Class::Outage)) {
        return None;
    }
    let (weight, is_convincing) = match (group.class, &group.cases[0].cause.detail) {
        (_, Detail::FailedTest) => {
            // A failing test is ordinary work, unless it passes as soon as it is run again.
            let flaky = group.conversations_with(|it| it.sequel.change == Change::Nothing);
            (flaky > 1 && 2 * flaky >= seen).then_some((LIKELY_PREVENTABLE, flaky >= enough))?
        }
        // Code that compiles again with no edit was not at fault: something had to be generated.
        (Class::Code, _) if 2 * cured_by_calling(group) > seen.max(enough) => {
            (DOUBTFUL, cured_by_calling(group) > enough)
        }
        (Class::Code, _) if seen < 2 * enough => return None,
        (Class::Code | Class::Outage, _) => (ORDINARY, false),
        (_, Detail::MissingPath { .. }) if seen < FEWEST_STRONG => return None,
        (_, Detail::MissingPath { .. }) => {
            let expects_it = |case: &Case| {
                matches!(case.cause.detail, Detail::MissingPath { is_probe: false, .. })
            };
            let expected = Some(group.conversations_with(expects_it)).filter(|&count| count > 1)?;
            let is_expected = expected > enough + 1;
            (if is_expected { LIKELY_PREVENTABLE } else { DOUBTFUL }, is_expected)
        }
        (Class::Lint, _) => {
            // A rule can name only what comes back, so findings that all differ teach little.
            let commonest = group::rules(group).first().map_or(seen, |(_, count)| *count);
            (PREVENTABLE, commonest >= enough || (commonest > 1 && seen >= 2 * enough))
        }
        (Class::Unknown, _) => unknown(group, &change, enough)?,
        _ => (PREVENTABLE, true),
    };
    let is_strong = is_convincing && seen >= enough && !is_burst;
    Some(Worth { weight: if is_burst { weight / 2.0 } else { weight }, is_strong })
}

/// Returns the ranking weight of an unrecognised error, judged by how agents got past it, and
/// whether the evidence is enough for a rule. An error that went away with no edit came from how
/// the work was done, and not from the code.
fn unknown(group: &Group, change: &Change, enough: usize) -> Option<(f64, bool)> {
    let seen = group.conversations();
    let in_test = 2 * group.conversations_with(|it| it.cause.detail == Detail::InTest) > seen;
    let in_read = 2 * group.conversations_with(|it| it.cause.detail == Detail::InRead) > seen;
    let cured = cured_by_calling(group);
    match change {
        _ if in_read && seen < 2 * enough => Some((DOUBTFUL, false)),
        Change::Commands | Change::Variables(_) if 2 * cured >= seen => {
            Some((LIKELY_PREVENTABLE, cured >= enough))
        }
        Change::EditedFiles if in_test => None,
        _ if in_test => (seen >= enough).then_some((DOUBTFUL, false)),
        Change::Nothing => Some((DOUBTFUL, false)),
        _ if seen >= 2 * enough => Some((LIKELY_PREVENTABLE, true)),
        _ => Some((DOUBTFUL, false)),
    }
}

/// Counts the conversations in which an agent got past a failure by changing its commands or
/// environment variables, without editing a file.
fn cured_by_calling(group: &Group) -> usize {
    group.conversations_with(|it| {
        matches!(it.sequel.change, Change::Commands | Change::Variables(_))
    })
}

/// Returns the time from the first to the last of some runs, if they have dates that differ.
fn span(runs: impl Iterator<Item = usize> + Clone, history: &History) -> Option<SignedDuration> {
    let starts = runs.filter_map(|at| history.runs[at].started);
    let span = starts.clone().max()?.duration_since(starts.min()?);
    (!span.is_zero()).then_some(span)
}
