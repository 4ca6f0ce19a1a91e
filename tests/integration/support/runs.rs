//! Made-up runs in the run format.

use std::ops::Range;

use serde_json::{Value, json};

pub fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

/// A run with an answer. A call is `command`, or `command => error` if it fails.
pub fn run(agent: &str, task: &str, outcome: &str, calls: &[&str]) -> String {
    let mut rows =
        vec![json!({"type": "run", "id": task, "agent": agent, "task": task, "outcome": outcome})];
    for (id, call) in calls.iter().enumerate() {
        let (command, error) =
            call.split_once(" => ").map_or((*call, None), |(call, error)| (call, Some(error)));
        rows.push(
            json!({"type": "tool_call", "id": id, "tool": "Bash", "input": {"command": command}}),
        );
        rows.push(match error {
            Some(error) => json!({"type": "error", "id": id, "output": error}),
            None => json!({"type": "tool_result", "id": id, "output": "fine"}),
        });
    }
    rows.push(json!({"type": "final_answer", "text": "Done."}));
    lines(rows)
}

/// One run for each number, on a task of its own. `#` in a call stands for the number.
pub fn each(agent: &str, numbers: Range<usize>, outcome: &str, calls: &[&str]) -> String {
    let one = |n: usize| {
        let calls: Vec<_> = calls.iter().map(|call| call.replace('#', &n.to_string())).collect();
        run(
            agent,
            &format!("task {n}"),
            outcome,
            &calls.iter().map(String::as_str).collect::<Vec<_>>(),
        )
    };
    numbers.map(one).collect()
}

pub fn successes(agent: &str, numbers: Range<usize>) -> String {
    each(agent, numbers, "success", &["make"])
}

/// Twelve successes of `builder`, from which three lessons can be learned.
pub fn with_three_lessons() -> String {
    [
        each(
            "builder",
            0..5,
            "success",
            &["make app => error: lock file 'a#' is stale", "deps sync", "make app"],
        ),
        each(
            "builder",
            5..9,
            "success",
            &["git push => fatal: branch f-# has no upstream", "git push --set-upstream"],
        ),
        each(
            "builder",
            9..12,
            "success",
            &["npm test t#.js => npm: command not found", "pnpm test t#.js"],
        ),
    ]
    .concat()
}
