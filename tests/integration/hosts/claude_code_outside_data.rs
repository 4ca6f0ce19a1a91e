//! Imports sessions that were captured from the real Claude Code, and compares each with the runs
//! that it is known to hold.

use serde_json::Value;

use super::step_summaries;
use crate::archive::outside_data::data;
use crate::support::sandbox::Sandbox;

/// Describes a run by its agent, task, outcome and steps, without what the host itself wrote.
fn describe(run: &Value) -> String {
    let shorten = |step: String| match step.split_once(": ").unwrap().0 {
        "context" | "thinking" | "tool_result" => None,
        "tool_call" => Some("call".to_owned()),
        "error" | "tool" => Some("error".to_owned()),
        "refusal" => Some("refusal".to_owned()),
        _ => Some(step.replace("final_answer", "answer")),
    };
    let mut steps: Vec<_> = step_summaries(run).into_iter().filter_map(shorten).collect();
    if run["agent"] == "main" {
        steps.retain(|step| !step.starts_with("answer"));
    }
    let [agent, task, outcome] = ["agent", "task", "outcome"].map(|key| run[key].as_str().unwrap());
    format!("{agent} | {task} | {outcome} | {}", steps.join(", "))
}

#[track_caller]
fn assert_runs(case: &str, expected: &[&str]) {
    let repo = Sandbox::empty();
    let folder = data(&format!("hosts/claude-code/{case}/transcripts"));
    assert_eq!(repo.json(&["library", "import", &folder])["failed"], 0);
    let listed = repo.json(&["library", "list"]);
    let show = |run: &Value| repo.json(&["library", "show", run["id"].as_str().unwrap()]);
    let mut runs: Vec<_> =
        listed.as_array().unwrap().iter().map(|it| describe(&show(it))).collect();
    runs.sort();
    assert_eq!(runs, expected, "{case}");
}

#[test]
#[ignore = "needs outside data"]
fn later_messages_of_people_and_parents_are_steps_and_those_of_hooks_are_not() {
    assert_runs(
        "queued-message",
        &["main | @@p@@ install | success | call, prompt: No, never use npm here, use pnpm, call"],
    );
    assert_runs(
        "send-message",
        &[
            "main | @@p@@ go | success | call, call",
            "note-reader | @@c@@ count the lines | success | call, answer: FAILED: could not count, \
             correction: @@d@@ that was wrong, count again, answer: One line.",
        ],
    );
    assert_runs(
        "hint-after-failure",
        &[
            "main | @@p@@ read | success | call",
            "note-reader | @@c@@ count | success | call, error, call, answer: one line",
        ],
    );
}

#[test]
#[ignore = "needs outside data"]
fn denied_calls_and_turn_limits_are_known_from_their_fields() {
    let denied = format!("main | @@p@@ run tests | unknown | {}", ["call, refusal"; 7].join(", "));
    assert_runs(
        "permission-denials",
        &[&denied, "main | @@p@@ test part 1 | success | call, refusal, call"],
    );
    assert_runs(
        "background-turn-limit",
        &["main | @@p@@ go | success | call", "note-reader | @@c@@ count | failure | call, call"],
    );
}

#[test]
#[ignore = "needs outside data"]
fn every_way_to_start_an_agent_gives_its_name_and_its_bare_task() {
    let retried = "success | call, error, call, answer: one line";
    let reader = format!("note-reader | @@c@@ count the lines | {retried}");
    assert_runs(
        "teammate",
        &[
            "main | @@p@@ go | success | call",
            "note-reader | @@c@@ count the lines | success | call, answer: one line",
        ],
    );
    assert_runs(
        "fork-agent",
        &[
            "db-fixer | [agent: db-fixer] @@c@@ count | success | call, answer: one line",
            "main | @@p@@ go 1 | success | call",
        ],
    );
    assert_runs(
        "workflow",
        &[
            &format!("general-purpose | @@c@@ count again | {retried}"),
            "main | @@p@@ read notes, use a workflow | success | call",
            &reader,
        ],
    );
    assert_runs("forked-skill", &["main | @@p@@ read | success | call", &reader]);
    assert_runs(
        "named-main",
        &["note-reader | @@p@@ read notes | success | call, error, call, answer: done"],
    );
}

#[test]
#[ignore = "needs outside data"]
fn forks_hold_only_what_was_said_in_them() {
    assert_runs(
        "forked-session",
        &[
            "main | @@p@@ build it | success | call, error, call",
            "main | @@q@@ question 1 | success | ",
            "main | @@q@@ question 2 | success | ",
        ],
    );
}
