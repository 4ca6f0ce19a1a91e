//! Replays a trigger over past runs, to see whether it would have fired on its rule's topic.

use std::collections::{HashMap, HashSet};

use super::TopicRules;
use crate::archive;
use crate::base::text::{self, count, number};
use crate::base::trace::{self, Call, Run, RunId, action};
use crate::base::{Error, Result};
use crate::knowledge::skill::{Occasion, Replay, Trigger};
use crate::learning::topics::{History, Moment, RECENT_RUNS, Subject, Topic};

/// Where one trigger fires in past runs.
pub struct Firings {
    trigger: Trigger,
    /// The position of the first call on which the trigger fires, for each run that has one.
    first_calls: HashMap<RunId, usize>,
}

impl TopicRules<'_> {
    /// Finds the calls at which some triggers would have fired in past runs, in one pass, and
    /// caches the result. The runs are read from the archive again, because topic finding keeps
    /// little of a long output.
    pub fn prepare_replays(&self, mut triggers: Vec<Trigger>) {
        let mut replayed = self.replayed.borrow_mut();
        triggers.retain(|trigger| replayed.iter().all(|it| it.trigger != *trigger));
        if triggers.is_empty() {
            return;
        }
        let recent = &self.runs[..self.runs.len().min(RECENT_RUNS)];
        let keep_whole = |_: &mut trace::Step| {};
        let by_run = archive::read_each(self.project, recent, keep_whole, |record, run| {
            (record.id.clone(), first_calls(&triggers, &run))
        });
        for (at, trigger) in triggers.into_iter().enumerate() {
            let fired = by_run.iter().filter_map(|(id, firsts)| Some((id.clone(), firsts[at]?)));
            replayed.push(Firings { trigger, first_calls: fired.collect() });
        }
    }

    /// Counts the runs in which a trigger would have fired, and those in which it would have fired
    /// on the topic.
    pub(super) fn replay(&self, topic: &Topic, trigger: &Trigger) -> Replay {
        self.prepare_replays(vec![trigger.clone()]);
        let replayed = self.replayed.borrow();
        let firings = replayed.iter().find(|it| it.trigger == *trigger);
        firings.map(|it| judge(it, &self.topics.history, topic)).unwrap_or_default()
    }
}

/// Counts the past runs in which a trigger would have fired, and those among them in which it fired
/// on the given topic.
fn judge(Firings { trigger, first_calls }: &Firings, history: &History, topic: &Topic) -> Replay {
    let mut by_run = HashMap::<_, Vec<_>>::new();
    for occurrence in &topic.occurrences {
        by_run.entry(occurrence.run).or_default().push(occurrence);
    }
    let conversations: HashSet<_> =
        by_run.keys().map(|&at| history.runs[at].conversation).collect();

    let mut replay = Replay { runs: history.runs.len(), ..Replay::default() };
    for (at, run) in history.runs.iter().enumerate() {
        let Some(&fired_at) = first_calls.get(&run.id) else { continue };
        let mut occurrences = by_run.get(&at).into_iter().flatten();
        let is_on_topic = match (&topic.subject, trigger.occasion) {
            (Subject::Failure(failure), Occasion::Error) => {
                let shows_the_failure = run.calls.get(fired_at).is_some_and(|call| {
                    call.has_failed()
                        && failure.literal.as_ref().is_some_and(|it| call.output.contains(it))
                });
                occurrences.any(|it| shows_the_failure || it.moment == Moment::Call(fired_at))
            }
            // A rule that arrives with an earlier use of the same command is still in time.
            (Subject::Failure(_) | Subject::Command(_), Occasion::Command) => {
                occurrences.any(|it| {
                    let Moment::Call(call) = it.moment else { return false };
                    let line = run.calls.get(call).and_then(|call| call.shell_line.as_deref());
                    call == fired_at || line.is_some_and(|line| trigger.fires_on_command(line))
                })
            }
            // A request belongs to no one call, so its whole conversation counts.
            _ => conversations.contains(&run.conversation),
        };
        replay.fired += 1;
        replay.on_topic += usize::from(is_on_topic);
    }
    replay
}

/// Finds the position of the first call of a run on which each trigger fires.
fn first_calls(triggers: &[Trigger], Run { steps, .. }: &Run) -> Vec<Option<usize>> {
    let calls = trace::calls(steps);
    let lines: Vec<_> = calls.iter().map(|it| action::shell_line(it.tool, it.input)).collect();
    let fires = |trigger: &Trigger, call: &Call<'_>, line: Option<&str>| match trigger.occasion {
        Occasion::Error => {
            let output = call.reply_step.and_then(|at| steps[at].text());
            // What another tool returns without an error, such as a file's content, is no failure.
            let can_fire = line.is_some() || call.reply.failure().is_some();
            can_fire && output.is_some_and(|it| trigger.fires_after(line, it))
        }
        Occasion::Command => line.is_some_and(|it| trigger.fires_on_command(it)),
    };
    let first = |trigger| {
        calls.iter().zip(&lines).position(|(call, line)| fires(trigger, call, line.as_deref()))
    };
    triggers.iter().map(first).collect()
}

/// Refuses a trigger that never fired, or that mostly fired on something other than its topic.
pub fn refuse_if_off_topic(trigger: &Trigger, replay: Replay, topic: &Topic) -> Result<()> {
    let Replay { runs, fired, on_topic } = replay;
    let (runs, id) = (count(runs, "past run"), &topic.id);
    let shared = match (&topic.subject, trigger.occasion) {
        (Subject::Failure(failure), Occasion::Error) => failure.literal.as_ref(),
        _ => None,
    };
    let next_step = match shared.filter(|it| **it != trigger.text) {
        Some(shared) => format!("try {}, which the topic's errors share", text::code(shared, 200)),
        None => format!("copy text that only this topic has from `penta gepa show {id}`"),
    };
    if fired == 0 {
        let message = format!("the trigger {trigger} never fires: it is in 0 of {runs}");
        return Err(Error::refusal(message).hint(format!(
            "a trigger is literal text, not a pattern: {next_step}, or leave it out"
        )));
    }
    if 2 * on_topic < fired {
        let (fired, on_topic) = (number(fired), number(on_topic));
        return Err(Error::refusal(format!(
            "the trigger {trigger} mostly fires on something else: it would have fired in {fired} of {runs}, and only {on_topic} of those were this topic"
        ))
        .hint(format!("{next_step}, or leave the trigger out")));
    }
    Ok(())
}
