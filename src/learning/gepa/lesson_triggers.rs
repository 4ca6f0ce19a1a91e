//! Gives mined recoveries their triggers. A trigger is a literal part of the lesson's error, which
//! a replay over past runs shows to fire on that error and seldom on anything else.

use std::collections::BTreeMap;

use super::patterns::{Advice, Lesson};
use super::wording::quote;
use crate::archive;
use crate::base::trace::signature::{self, MASK};
use crate::base::trace::{self, Run, action};
use crate::knowledge::skill::{Evidence, Kind, Replay, SuggestionId, Trigger};
use crate::learning::topics::RECENT_RUNS;
use crate::store::journal::{RunRecord, RunState};
use crate::store::project::Project;

/// The fewest bytes in a trigger. A shorter text, such as "not found", turns up in other errors.
const MIN_TRIGGER: usize = 12;
/// Out of every ten past runs in which an automatically chosen trigger would fire, in how many it
/// must fire on its rule's own error.
const ON_TOPIC_IN_TEN: usize = 9;

/// Finds the triggers of the lessons that can have one. All are replayed in one pass over `runs`.
pub fn find(
    project: &Project,
    runs: &[RunState],
    lessons: &[&Lesson],
) -> BTreeMap<SuggestionId, Trigger> {
    let recoveries = lessons.iter().filter(|it| it.kind == Kind::Recovery);
    // A lesson's more exact trigger comes first, and is chosen if both pass.
    let candidates = Vec::from_iter(recoveries.flat_map(|&lesson| {
        let literals = error_with_name(lesson).into_iter().chain(shared_literal(&lesson.evidence));
        literals.map(move |it| (lesson, Trigger::on_error(it.to_owned())))
    }));
    if candidates.is_empty() {
        return BTreeMap::new();
    }
    let recent = &runs[..runs.len().min(RECENT_RUNS)];
    let try_all = |record: &RunRecord, run: Run| {
        let outputs = outputs(&run);
        let firings = candidates.iter().map(|(lesson, trigger)| {
            let (_, output) =
                outputs.iter().find(|(line, it)| trigger.fires_after(line.as_deref(), it))?;
            Some(output.lines().any(|line| is_its_error(&lesson.evidence, trigger, line)))
        });
        (record.id.clone(), Vec::from_iter(firings))
    };
    let by_run = archive::read_each(project, recent, |_| {}, try_all);

    let mut passed = BTreeMap::new();
    for (at, (lesson, trigger)) in candidates.iter().enumerate() {
        let fired = by_run.iter().filter(|(_, it)| it[at].is_some()).count();
        let on_topic = by_run.iter().filter(|(_, it)| it[at] == Some(true)).count();
        // A rule whose trigger misses the runs that it was learned from would never be given.
        let mut own = by_run.iter().filter(|(id, _)| lesson.evidence.supporting.contains(id));
        let misses_none = own.all(|(_, it)| it[at].is_some());
        if misses_none && on_topic > 0 && 10 * on_topic >= ON_TOPIC_IN_TEN * fired {
            let replay = Some(Replay { runs: by_run.len(), fired, on_topic });
            passed.entry(lesson.id.clone()).or_insert(Trigger { replay, ..trigger.clone() });
        }
    }
    passed
}

/// Returns a mined lesson's error as it was printed, for use as a trigger, if it always had the
/// same quoted name, such as a module's. Without that name the trigger would fire for other names,
/// which need another fix.
fn error_with_name(lesson: &Lesson) -> Option<&str> {
    let Advice::Recover { errors, .. } = &lesson.advice else { return None };
    let [printed] = errors.as_slice() else { return None };
    let has_name =
        lesson.evidence.error.split(MASK).skip(1).any(|after| after.starts_with(['\'', '"', '`']));
    let is_literal = !printed.contains(MASK) && !printed.contains("[redacted");
    (has_name && is_literal && printed.len() >= MIN_TRIGGER).then_some(printed.as_str())
}

/// Finds the longest text without placeholders that all of a mined lesson's errors contain, for use
/// as a trigger.
fn shared_literal(evidence: &Evidence) -> Option<&str> {
    let is_edge = |c: char| c.is_whitespace() || "'\"`:,.()[]".contains(c);
    let stretches = evidence.error.split(MASK).map(|it| it.trim_matches(is_edge));
    let is_shared = |it: &&str| evidence.errors().all(|error| error.contains(it));
    let usable = stretches.filter(|it| it.len() >= MIN_TRIGGER && !it.contains("[redacted"));
    usable.filter(is_shared).max_by_key(|it| it.len())
}

/// Lists the output of each call in a run that a trigger can fire on, with the call's shell line.
/// Those are the shell calls, and the other calls that failed.
fn outputs(Run { steps, .. }: &Run) -> Vec<(Option<String>, &str)> {
    let output = |call: &trace::Call<'_>| {
        let line = action::shell_line(call.tool, call.input);
        let output = steps[call.reply_step?].text()?;
        (line.is_some() || call.reply.failure().is_some()).then_some((line, output))
    };
    trace::calls(steps).iter().filter_map(output).collect()
}

/// Tells whether a line of output has a trigger's text, and is one of a lesson's errors.
fn is_its_error(evidence: &Evidence, trigger: &Trigger, line: &str) -> bool {
    trigger.fires_on_output(line) && {
        let masked = signature::of(line);
        evidence.errors().any(|it| quote::fits(it, &masked) || quote::fits(it, line))
    }
}
