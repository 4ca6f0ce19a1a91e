//! Prints tasks as text: in a table, as a line of status, or with their whole history.

use crate::automation::task::{History, State, Step, StepWithText, Task};
use crate::cli::page::{self, BOLD, GREEN, PLAIN, Page, RED, YELLOW, time, word};
use crate::quality::gate::Verdict;

/// The placeholder for a task's title or text, if this clone does not have it.
const NO_TEXT: &str = "[text withheld or purged]";

pub fn table<'p>(page: &'p mut Page, tasks: &[&Task]) -> &'p mut Page {
    let row = |task: &&Task| {
        let title = match task.opening.title.as_str() {
            "" => NO_TEXT.into(),
            title => page::brief(title, 60),
        };
        let about = note(task)
            .map_or(title.clone(), |note| format!("{title} ({})", page::brief(&note, 90)));
        [
            task.id.clone(),
            word(task.state),
            task.priority().to_string(),
            task.attempts.to_string(),
            about,
        ]
    };
    page.table(["TASK", "STATE", ">PRIORITY", ">ATTEMPTS", "TITLE"], tasks.iter().map(row))
}

/// Prints a task's state, and the commands that a person may want to run next.
pub fn status(page: &mut Page, task: &Task) {
    let id = &task.id;
    let style = match task.state {
        State::Done => GREEN,
        State::Failed => RED,
        State::Waiting | State::Blocked => YELLOW,
        _ => PLAIN,
    };
    let verb = if task.state == State::Failed { "has" } else { "is" };
    page.span(PLAIN, format_args!("Task {id} {verb} ")).span(style, word(task.state));
    page.line(note(task).map_or(".".into(), |note| format!(": {note}")));
    match (task.state, &task.result) {
        (State::Waiting, Some(result)) => {
            if let Some(commit) = result.commit {
                page.next("Read it", format_args!("git show {}", commit.short()));
            }
            if result.may_hold_secret {
                page.next(
                    "If no secret is real",
                    format_args!("penta trust --result {id} && penta task work"),
                );
                page.next("If one is", format_args!("penta task cancel {id}"));
            }
            if result.verdict == Verdict::Waiting {
                page.next(
                    "Release it",
                    format_args!("penta gate approve {} && penta task work", result.gate),
                );
            }
        }
        (State::Failed | State::Blocked, _) if task.text.is_empty() => {
            page.line("Only a clone that has its text can do it, and this one does not.");
            page.next("To do it here, add it again", "penta task add TEXT");
            page.next("Cancel this one", format_args!("penta task cancel {id}"));
        }
        (State::Queued, _) => {
            if let Some(hint) = task.local_fault.as_ref().and_then(|it| it.hint.as_ref()) {
                page.line(format_args!("  hint: {hint}"));
            }
        }
        (State::Failed, _) => {
            page.next("Queue it again", format_args!("penta task retry {id}"));
        }
        _ => {}
    }
}

/// Explains a task's state in a few words, such as its branch or why it will be tried again.
fn note(task: &Task) -> Option<String> {
    let unreviewed = task.result.as_ref().is_some_and(|it| it.verdict == Verdict::Degraded);
    let caveat = if unreviewed { ", which the gate could not review" } else { "" };
    match (task.state, &task.branch, &task.reason) {
        (State::Done, Some(branch), _) => Some(format!("{branch}{caveat}")),
        (State::Done, None, _) => Some(format!("an answer with no change{caveat}")),
        (State::Scheduled, _, None) => Some(format!("for {}", time(task.due()))),
        (State::Scheduled, _, Some(why)) => {
            Some(format!("again at {}, since {why}", time(task.due())))
        }
        (State::Queued, _, Some(why)) if task.attempts > 0 && task.local_fault.is_none() => {
            Some(format!("again, since {why}"))
        }
        (_, _, reason) => reason.clone(),
    }
}

pub fn details(page: &mut Page, History { task, steps, kept }: &History) {
    status(page, task);
    let opening = &task.opening;
    let terms = &opening.terms;
    let result = task.result.as_ref();
    let fields = [
        ("Priority", Some(task.priority().to_string())),
        ("Template", opening.template.clone()),
        ("After", Some(opening.after.join(", ")).filter(|it| !it.is_empty())),
        ("Agent", result.map(|it| &it.agent).or(terms.agent.as_ref()).map(ToString::to_string)),
        ("Kernel", terms.kernel.clone()),
        ("Check", terms.check.as_ref().map(ToString::to_string)),
        ("Run", task.run.as_ref().map(|it| it.short().to_owned())),
        ("Gate", result.map(|it| format!("{} ({})", it.gate, it.verdict))),
    ];
    page.blank();
    for (name, value) in fields.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        page.field(name, value);
    }
    for commit in kept {
        page.field("Kept work", format_args!("git show {}", commit.short()));
    }
    let failure = steps.last().filter(|it| matches!(it.entry.step, Step::Failed { .. }));
    let texts = [
        ("Task", Some(&task.text)),
        ("Answer", task.answer.as_ref()),
        ("Why it failed", failure.map(|it| &it.text)),
    ];
    for (title, text) in texts.iter().filter_map(|(title, text)| Some((title, (*text)?))) {
        page.blank().styled(BOLD, title).line(if text.is_empty() { NO_TEXT } else { text });
    }
    let row = |step: &StepWithText| {
        [time(Some(step.entry.at)), step.entry.by.clone(), describe_step(step)]
    };
    page.blank().table(["WHEN", "BY", "STEP"], steps.iter().map(row));
}

fn describe_step(StepWithText { entry, text }: &StepWithText) -> String {
    let why = page::brief(text.lines().next().unwrap_or_default(), 100);
    let why = if why.is_empty() { why } else { format!(": {why}") };
    match entry.step {
        Step::Added(_) => "added".into(),
        Step::Changed(_) => "changed".into(),
        Step::Claimed { .. } => "claimed".into(),
        Step::Released => format!("given back{why}"),
        Step::Failed { .. } => format!("failed{why}"),
        Step::Held { .. } => "held".into(),
        Step::Delivered { .. } => "delivered".into(),
        Step::Cancelled => "cancelled".into(),
        Step::Retried => "queued again".into(),
    }
}
