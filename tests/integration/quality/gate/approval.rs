//! Tests the gates that wait for a person to approve or deny the work.

use serde_json::json;

use super::*;
use crate::support::sandbox::{Sandbox, pick};

const DEPLOY: &str = "Deploy the new build to production";

#[test]
fn an_empty_review_degrades_the_gate_once_and_the_approve_command_is_printed() {
    let fixture = Fixture::with_reply("", Response::says(""));
    let report = fixture.gate(TASK, &["mean.py"]).exits(3).json();
    assert_eq!(
        pick(&report, &["verdict", "score", "waits_for"]),
        json!(["degraded", null, "person"])
    );
    let asked = fixture.server.requests().len();
    let approve_command = format!("penta gate approve {}", id(&report));
    fixture
        .repo
        .penta(&["gate", "run", "--task", TASK, "mean.py"])
        .exits(3)
        .says(&approve_command)
        .says("--again");
    fixture.repo.penta(&["gate", "resume"]).exits(3).says(&approve_command);
    assert_eq!(fixture.server.requests().len(), asked);

    fixture.repo.penta(&["status"]).ok().says("held gate").says("penta gate status");
    let released = fixture.repo.json(&["gate", "approve", &id(&report)[..6]]);
    assert_eq!(pick(&released, &["verdict", "score"]), json!(["degraded", null]));
    fixture.gate(TASK, &["mean.py"]).ok().says("released unreviewed by");
    assert_ne!(id(&fixture.gate(TASK, &["mean.py", "--again"]).exits(3).json()), id(&report));
}

#[test]
fn a_timeout_an_unreadable_reply_and_no_reviewer_are_never_a_pass() {
    for reply in [
        Response::Hang,
        Response::says("Looks fine, I guess, mostly."),
        Response::error(500, "down"),
    ] {
        let fail_one_role = move |it: &Request| {
            if it.prompt().contains("the security reviewer") {
                reply.clone()
            } else {
                no_findings()
            }
        };
        let fixture = Fixture::new("review: m", "timeout_seconds: 3", fail_one_role);
        let report = fixture.gate(TASK, &["mean.py"]).exits(3).says("review failed").json();
        assert_eq!(pick(&report, &["verdict", "score"]), json!(["degraded", null]));
    }
    let repo = Sandbox::new();
    repo.write("mean.py", FLAWED);
    repo.penta(&["gate", "run", "--task", TASK, "mean.py"])
        .exits(3)
        .says("degraded: there is no reviewer");
}

#[test]
fn a_spent_budget_degrades_the_gate_and_parallel_reviewers_do_not_overrun_it() {
    let fixture = Fixture::with_reply("", no_findings());
    fixture.repo.write(
        ".penta/config.md",
        fixture.repo.read(".penta/config.md").replace("models: {", "models: {budget: {calls: 3}, "),
    );
    fixture.gate(TASK, &["mean.py"]).exits(3).says("budget");
    assert_eq!(fixture.server.requests().len(), 3);
}

#[test]
fn a_sensitive_operation_waits_though_it_passes_or_is_exempt() {
    let fixture = Fixture::with_reply("sensitive: [payroll]", no_findings());
    fixture.repo.write("wipe.sql", "DROP TABLE users;\n");
    fixture.repo.write("lone-returns.sh", "# Tidy up\rgit push --force origin main\r");
    for (task, args) in [
        (DEPLOY, &["--answer", "Ready."][..]),
        ("Delete the inactive users", &["--answer", "Done."]),
        ("把新版本部署到生产环境", &["--answer", "好了", "--unattended"]),
        ("Write the migration", &["wipe.sql"]),
        ("Write the script", &["lone-returns.sh"]),
        ("Write the payroll mean", &["mean.py"]),
        (TASK, &["mean.py", "--sensitive"]),
    ] {
        assert_eq!(fixture.gate(task, args).exits(3).json()["verdict"], "waiting", "{task}");
    }
    let report = fixture.gate(DEPLOY, &["--answer", "Ready."]).json();
    fixture.repo.penta(&["gate", "deny", id(&report), "--reason", "Freeze"]).ok();
    fixture.repo.penta(&["gate", "status", id(&report)]).exits(1).says("denied by");
    fixture.repo.penta(&["gate", "approve", id(&report)]).exits(1).says("waits for no decision");
}

#[test]
fn a_diff_waits_for_the_destructive_statements_that_it_makes_and_no_others() {
    let fixture = Fixture::with_reply("", no_findings());
    fixture.repo.write("reset.sql", "DROP TABLE scratch;\nDELETE FROM orders\nWHERE id = 1\n;\n");
    fixture.repo.commit("Add a script");
    fixture.repo.write("reset.sql", fixture.repo.read("reset.sql") + "SELECT 1;\n");
    fixture.gate(TASK, &["--diff"]).ok();
    fixture.repo.write("reset.sql", "DROP TABLE scratch;\nDELETE FROM orders\n;\n");
    let report = fixture.gate(TASK, &["--diff"]).exits(3).json();
    assert_eq!(report["sensitive"], json!(["`DELETE FROM orders`"]));
}

#[test]
fn an_approval_that_times_out_is_denied() {
    let fixture = Fixture::with_reply("approval_seconds: 0", no_findings());
    let report = fixture
        .gate(DEPLOY, &["--answer", "Ready."])
        .exits(1)
        .says("no approval came in time")
        .json();
    fixture.repo.penta(&["gate", "approve", id(&report)]).exits(1);
}

#[test]
fn an_approval_is_for_that_exact_content() {
    let fixture = Fixture::with_reply("", no_findings());
    let gate = || fixture.gate(TASK, &["mean.py", "--sensitive"]);
    let first = gate().exits(3).json();
    fixture.repo.write("mean.py", CORRECT);
    fixture
        .repo
        .penta(&["gate", "approve", id(&first)])
        .exits(1)
        .says("mean.py")
        .says("exact content");
    fixture.repo.penta(&["gate", "approve", id(&gate().exits(3).json())]).ok();
    assert_eq!(gate().ok().json()["verdict"], "pass");
    fixture.repo.write("mean.py", FLAWED);
    fixture.repo.penta(&["gate", "deny", id(&gate().exits(3).json())]).ok();
    fixture.gate(TASK, &["mean.py"]).exits(3).says("holds or has denied this work");
}

#[test]
fn a_command_at_the_end_of_a_code_span_is_named_once() {
    for after in ["", " now"] {
        let repo = Sandbox::new();
        let answer = format!("Run `a && git push --force origin main`{after}");
        repo.penta(&["gate", "run", "--task", "x", "--answer", &answer])
            .exits(3)
            .says("sensitive (`git push --force origin main`)");
    }
}
