//! Builds made-up runs in penta's run format, for tests to import.

use std::ops::Range;

use serde_json::{Value, json};

/// Writes JSON values as JSON Lines text.
pub fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

/// Builds a run that makes the given shell calls and then answers. Each call is written as
/// `command`, or as `command => error` if the call fails.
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

/// Builds one run for each number, each with a different task. A `#` in a call is replaced by the
/// run's number.
pub fn each(agent: &str, numbers: Range<usize>, outcome: &str, calls: &[&str]) -> String {
    let numbered_run = |n: usize| {
        let calls: Vec<_> = calls.iter().map(|call| call.replace('#', &n.to_string())).collect();
        let calls: Vec<_> = calls.iter().map(String::as_str).collect();
        run(agent, &format!("task {n}"), outcome, &calls)
    };
    numbers.map(numbered_run).collect()
}

/// Builds one successful run for each number. Each run only calls `make`.
pub fn successes(agent: &str, numbers: Range<usize>) -> String {
    each(agent, numbers, "success", &["make"])
}

/// Builds twelve successful runs of the agent `builder`, from which three lessons can be learned.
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
