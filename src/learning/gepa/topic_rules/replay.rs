//! Replays a trigger over past runs, to see whether it would have fired on its rule's topic.

use std::collections::{HashMap, HashSet};

use crate::archive;
use crate::base::text::{self, count, number};
use crate::base::trace::{self, Run, action};
use crate::base::{Error, Result};
use crate::knowledge::skill::{Occasion, Replay, Trigger};
use crate::learning::topics::{History, Moment, RECENT_RUNS, Subject, Topic};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// Counts the runs in which a trigger would have fired, and those in which it would have fired on
/// the topic. The runs are read again, because the history keeps little of a long output.
pub fn replay(
    project: &Project,
    runs: &[RunState],
    history: &History,
    topic: &Topic,
    trigger: &Trigger,
) -> Replay {
    let recent = &runs[..runs.len().min(RECENT_RUNS)];
    let keep_whole = |_: &mut trace::Step| {};
    let first_calls = archive::read_each(project, recent, keep_whole, |record, run| {
        (record.id.clone(), first_call(trigger, run))
    });
    let first_calls: HashMap<_, _> = first_calls.into_iter().collect();
    let mut by_run = HashMap::<_, Vec<_>>::new();
    for occurrence in &topic.occurrences {
        by_run.entry(occurrence.run).or_default().push(occurrence);
    }
    let conversations: HashSet<_> =
        by_run.keys().map(|&at| history.runs[at].conversation).collect();

    let mut replay = Replay { runs: history.runs.len(), ..Replay::default() };
    for (at, run) in history.runs.iter().enumerate() {
        let Some(&Some(fired_at)) = first_calls.get(&run.id) else { continue };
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

/// Finds the position of the first call of a run on which a trigger fires.
fn first_call(trigger: &Trigger, Run { steps, .. }: &Run) -> Option<usize> {
    trace::calls(steps).iter().position(|call| match trigger.occasion {
        Occasion::Error => {
            let output = call.reply_step.and_then(|at| steps[at].text());
            let line = action::shell_line(call.tool, call.input);
            // What another tool returns without an error, such as a file's content, is no failure.
            let can_fire = line.is_some() || call.reply.failure().is_some();
            can_fire && output.is_some_and(|it| trigger.fires_after(line.as_deref(), it))
        }
        Occasion::Command => action::shell_line(call.tool, call.input)
            .is_some_and(|it| trigger.fires_on_command(&it)),
    })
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
