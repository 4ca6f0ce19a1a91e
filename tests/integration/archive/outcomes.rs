//! Tests the outcomes that penta works out for runs, and how it shows their evidence.

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

/// Builds a run that edits a file, runs piped tests which print `output`, and answers.
fn edit_and_test(id: &str, output: &str, answer: &str) -> String {
    lines([
        json!({"type": "run", "id": id, "agent": "coder", "task": id}),
        json!({"type": "tool_call", "id": "1", "tool": "Edit", "input": {"file_path": "src/lib.rs"}}),
        json!({"type": "tool_result", "id": "1"}),
        json!({"type": "tool_call", "id": "2", "tool": "Bash", "input": {"command": "cargo test 2>&1 | tail -3"}}),
        json!({"type": "tool_result", "id": "2", "output": output}),
        json!({"type": "final_answer", "text": answer}),
    ])
}

fn outcome_of(repo: &Sandbox, run: &str) -> Value {
    let keys = ["outcome", "outcome_source", "outcome_basis", "verified"];
    pick(&repo.json(&["library", "show", run]), &keys)
}

#[test]
fn tests_after_the_last_edit_verify_an_outcome_and_a_mark_overrides_them() {
    let repo = Sandbox::new();
    repo.import(
        edit_and_test("green", "test result: ok. 3 passed; 0 failed", "Done.")
            + &edit_and_test("red", "test result: FAILED. 2 passed; 1 failed", "All tests pass.")
            + &edit_and_test(
                "old",
                "test result: FAILED. 2 passed; 1 failed",
                "That failure is pre-existing.",
            ),
    );
    assert_eq!(outcome_of(&repo, "green"), json!(["success", "inferred", "tests_passed", true]));
    assert_eq!(outcome_of(&repo, "red"), json!(["failure", "inferred", "tests_failed", true]));
    assert_eq!(
        outcome_of(&repo, "old"),
        json!(["success", "inferred", "failure_explained", false])
    );
    let totals = ["successes", "failures", "unverified_successes", "unverified_failures"];
    assert_eq!(pick(&repo.json(&["library", "stats"]), &totals), json!([2, 1, 1, 0]));
    repo.penta(&["library", "show", "red"])
        .ok()
        .says("The project's tests failed after the last edit.")
        .says("1 hidden failure")
        .says("failed    test result: FAILED");

    repo.penta(&["library", "mark", "red", "success"]).ok();
    assert_eq!(outcome_of(&repo, "red"), json!(["success", "mark", "mark", true]));
}

#[test]
fn giving_up_earns_no_promotion_and_a_finding_does() {
    let repo = Sandbox::new();
    let run = |agent: &str, n: usize, answer: &str| {
        lines([
            json!({"type": "run", "id": format!("{agent}-{n}"), "agent": agent, "task": format!("Task {n}")}),
            json!({"type": "tool_call", "id": "1", "tool": "Bash", "input": {"command": "ls"}}),
            json!({"type": "tool_result", "id": "1", "output": "index.md"}),
            json!({"type": "final_answer", "text": answer}),
        ])
    };
    let surrenders = ["I wasn't able to finish this.", "抱歉，我无法完成这个任务。"];
    let both =
        |n| run("quitter", n, surrenders[n % 2]) + &run("finder", n, "I could not find any bugs.");
    repo.import((0..10).map(both).collect::<String>());

    assert_eq!(outcome_of(&repo, "quitter-1"), json!(["failure", "inferred", "gave_up", false]));
    let agents = repo.json(&["cluster", "list"]);
    let standing = |agent| pick(row(&agents, "id", agent), &["successes", "earned"]);
    assert_eq!(standing("quitter"), json!([0, "transient"]));
    assert_eq!(standing("finder"), json!([10, "permanent"]));
}

#[test]
fn show_names_injected_text_usage_and_a_partial_reading() {
    let repo = Sandbox::new();
    let usage = json!({"small": {"input": 1200, "output": 30, "cache_read": 5}});
    repo.import(lines([
        json!({"type": "run", "id": "r", "agent": "a", "usage": usage, "penta": {"partial": true}}),
        json!({"type": "context", "text": "Today is Monday."}),
    ]));
    repo.penta(&["library", "show", "r"])
        .ok()
        .says("small: 1,200 input, 30 output, 5 cache read, 0 cache write")
        .says("read from another run's transcript")
        .says("context     Today is Monday.");
}
