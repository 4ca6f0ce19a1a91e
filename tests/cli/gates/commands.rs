//! Roles that are commands.

use serde_json::json;

use super::*;
use crate::sandbox::pick;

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
    gate(&[]).exits(3).says("penta trust");
    repo.penta(&["trust"]).ok().says("review with");
    gate(&["--again"])
        .exits(1)
        .says("P1 (suite)")
        .says("ZeroDivisionError")
        .says("for want of a model");
    repo.write("mean.py", SOUND);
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
fn a_command_checks_the_repaired_copy() {
    let desk = Desk::new("solve: m", "", |_| Response::says(SOUND));
    add_role(&desk.repo, CHECK);
    let report = desk.gate(TASK, &["mean.py", "--trust"]).ok().json();
    assert_eq!(pick(&report, &["verdict", "rounds", "repaired"]), json!(["pass", 2, true]));
    assert_eq!(desk.repo.read("mean.py"), FLAWED);
}

#[test]
fn roles_of_one_name_in_two_folders_are_both_heard() {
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
