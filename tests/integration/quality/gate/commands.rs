//! Tests reviewer roles that run a command instead of asking a model.

use serde_json::json;

use super::*;
use crate::support::sandbox::{column, pick};

/// A reviewing command that passes the correct `mean.py` and fails the flawed one.
const CHECK: &str = "grep -q 'max(len' mean.py || { echo 'ZeroDivisionError in mean'; exit 1; }";

fn add_role(repo: &Sandbox, command: &str) {
    repo.write(".penta/gate/roles/suite.md", format!("---\ncommand: {}\n---\n", json!(command)));
    repo.commit("Review with the test suite");
}

#[test]
fn a_command_gates_with_no_model_once_it_is_trusted() {
    let repo = Sandbox::new();
    add_role(&repo, CHECK);
    repo.write("mean.py", FLAWED);
    let gate =
        |more: &[&str]| repo.penta(&[&["gate", "run", "--task", TASK, "mean.py"], more].concat());
    gate(&[]).exits(3).matches_snapshot("gate_run_untrusted");
    repo.penta(&["trust"]).ok().says("review with");
    gate(&[]).exits(1).matches_snapshot("gate_run_failed");
    repo.write("mean.py", CORRECT);
    assert_eq!(
        pick(&gate(&["--json"]).ok().json(), &["verdict", "rounds", "roles"]),
        json!(["pass", 2, ["suite"]])
    );

    add_role(&repo, r#"echo '{"findings": [{"severity": "P4", "quote": "def mean"}]}'; exit 1"#);
    gate(&["--trust"]).exits(1);
    add_role(&repo, "no-such-program");
    gate(&["--trust"]).exits(3).says("degraded");
}

#[test]
fn a_command_that_tested_nothing_neither_passes_nor_fails_the_work() {
    for command in ["sh lost-tests.sh", "python3 lost_tests.py", r#"test -z "$(lost-linter -l .)""#]
    {
        let repo = reviewed_by(command);
        repo.write("mean.py", CORRECT);
        submit(&repo, TASK, &["mean.py"]).exits(3).says("degraded").says("could not start");
    }
}

#[test]
fn exempt_work_has_to_pass_its_commands_too() {
    let repo = reviewed_by("grep -q 3 retries.txt");
    let submissions = [
        ("Correct the number of retries", &["retries.txt"][..]),
        ("What is the number of retries?", &["retries.txt"]),
        ("git fetch", &["retries.txt"]),
        (TASK, &["retries.txt", "--unattended"]),
        (TASK, &["retries.txt", "--origin=platform"]),
        ("git fetch", &["retries.txt", "--async"]),
    ];
    for (text, code, verdict) in [("none\n", 1, "fail"), ("3\n", 0, "skipped")] {
        repo.write("retries.txt", text);
        for (task, args) in submissions {
            assert_eq!(submit(&repo, task, args).exits(code).json()["verdict"], verdict);
        }
    }
    repo.configure("gate: {mode: async}");
    repo.write("retries.txt", "none\n");
    repo.commit("Only look back");
    submit(&repo, TASK, &["retries.txt"]).exits(1);
}

#[test]
fn a_command_that_runs_a_gate_is_not_started_again_by_it() {
    let repo = reviewed_by("penta gate run --task Check --answer Checked.");
    repo.write("mean.py", CORRECT);
    submit(&repo, TASK, &["mean.py"]).ok();
    assert_eq!(column(&repo.json(&["gate", "status"]), "verdict"), ["skipped", "pass"]);
}

#[test]
fn a_failing_command_fails_the_gate_though_a_model_could_not_review() {
    let fixture = Fixture::with_reply("", Response::error(500, "down"));
    add_role(&fixture.repo, CHECK);
    fixture.gate(TASK, &["mean.py", "--trust"]).exits(1).says("ZeroDivisionError");
}

#[test]
fn a_command_checks_the_repaired_copy() {
    let fixture = Fixture::new("solve: m", "", |_| Response::says(CORRECT));
    add_role(&fixture.repo, CHECK);
    let report = fixture.gate(TASK, &["mean.py", "--trust"]).exits(1).json();
    assert_eq!(pick(&report, &["verdict", "rounds", "repaired"]), json!(["pass", 2, true]));
    assert_eq!(fixture.repo.read("mean.py"), FLAWED);
}

#[test]
fn roles_of_one_name_in_two_folders_both_run() {
    let repo = Sandbox::new();
    repo.write(".penta/gate/roles/api/suite.md", "---\ncommand: exit 0\n---\n");
    repo.write(".penta/gate/roles/web/suite.md", "---\ncommand: exit 1\n---\n");
    repo.commit("Add two suites");
    repo.write("mean.py", FLAWED);
    repo.penta(&["gate", "run", "--trust", "--task", TASK, "mean.py"])
        .exits(1)
        .says("by api/suite, web/suite")
        .says("P1 (web/suite)");
}

#[test]
fn gates_that_could_not_review_stop_waiting_once_a_later_one_has() {
    let repo = Sandbox::new();
    let gate = |task| repo.penta(&["gate", "run", "--trust", "--task", task, "mean.py"]);
    for content in [FLAWED, CORRECT] {
        repo.write("mean.py", content);
        gate(TASK).exits(3).says(".penta/gate/roles/tests.md");
    }
    gate("Write a function that returns the median of a list").exits(3);
    add_role(&repo, CHECK);
    gate(TASK).ok();
    let all = repo.json(&["gate", "status"]);
    assert_eq!(column(&all, "verdict"), ["pass", "degraded", "pass", "fail"]);
    assert_eq!(repo.json(&["status"])["held_gates"], json!([all[1]["id"]]));
}

#[test]
fn a_teammate_gets_roles_by_a_fetch_and_is_told_where_a_gate_can_be_approved() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    two.git(&["switch", "-qc", "work"]);
    two.write("mean.py", CORRECT);
    let held = two.penta(&["gate", "run", "--json", "--task", TASK, "mean.py"]).exits(3).json();
    two.penta(&["sync", "--yes"]).ok();
    one.penta(&["sync", "--fetch-only"]).ok();
    one.penta(&["gate", "status", id(&held)]).says("In its own clone");

    add_role(&one, CHECK);
    one.git(&["push", "-q"]);
    two.git(&["fetch", "-q"]);
    two.penta(&["trust"]).ok().says("review with");
    two.penta(&["gate", "run", "--task", TASK, "mean.py"]).ok();
    two.penta(&["doctor"]).says("main is behind the remote's");
}
