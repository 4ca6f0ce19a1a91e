//! What waits for a person.

use serde_json::json;

use super::*;
use crate::support::sandbox::pick;

const DEPLOY: &str = "Deploy the new build to production";

#[test]
fn a_reviewer_that_returns_nothing_degrades_the_gate_once_and_the_way_out_is_printed() {
    let desk = Desk::saying("", Response::says(""));
    let report = desk.gate(TASK, &["mean.py"]).exits(3).json();
    assert_eq!(
        pick(&report, &["verdict", "score", "waits_for"]),
        json!(["degraded", null, "person"])
    );
    let asked = desk.server.requests().len();
    let way_out = format!("penta gate approve {}", id(&report));
    desk.repo
        .penta(&["gate", "run", "--task", TASK, "mean.py"])
        .exits(3)
        .says(&way_out)
        .says("--again");
    desk.repo.penta(&["gate", "resume"]).exits(3).says(&way_out);
    assert_eq!(desk.server.requests().len(), asked);

    desk.repo.penta(&["status"]).ok().says("held gate").says("penta gate status");
    let released = desk.repo.json(&["gate", "approve", &id(&report)[..6]]);
    assert_eq!(pick(&released, &["verdict", "score"]), json!(["degraded", null]));
    desk.gate(TASK, &["mean.py"]).ok().says("released unreviewed by");
    assert_ne!(id(&desk.gate(TASK, &["mean.py", "--again"]).exits(3).json()), id(&report));
}

#[test]
fn a_timeout_an_unreadable_reply_and_no_reviewer_are_never_a_pass() {
    for reply in [
        Response::Hang,
        Response::says("Looks fine, I guess, mostly."),
        Response::error(500, "down"),
    ] {
        let only_one = move |it: &Request| {
            if it.prompt().contains("the security reviewer") { reply.clone() } else { nothing() }
        };
        let desk = Desk::new("review: m", "timeout_seconds: 3", only_one);
        let report = desk.gate(TASK, &["mean.py"]).exits(3).says("review failed").json();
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
    let desk = Desk::saying("", nothing());
    desk.repo.write(
        ".penta/config.md",
        desk.repo.read(".penta/config.md").replace("models: {", "models: {budget: {calls: 3}, "),
    );
    desk.gate(TASK, &["mean.py"]).exits(3).says("budget");
    assert_eq!(desk.server.requests().len(), 3);
}

#[test]
fn a_sensitive_operation_waits_though_it_passes_or_is_exempt() {
    let desk = Desk::saying("sensitive: [payroll]", nothing());
    desk.repo.write("wipe.sql", "DROP TABLE users;\n");
    for (task, args) in [
        (DEPLOY, &["--answer", "Ready."][..]),
        ("Delete the inactive users", &["--answer", "Done."]),
        ("把新版本部署到生产环境", &["--answer", "好了", "--unattended"]),
        ("Write the migration", &["wipe.sql"]),
        ("Write the payroll mean", &["mean.py"]),
        (TASK, &["mean.py", "--sensitive"]),
    ] {
        assert_eq!(desk.gate(task, args).exits(3).json()["verdict"], "waiting", "{task}");
    }
    let report = desk.gate(DEPLOY, &["--answer", "Ready."]).json();
    desk.repo.penta(&["gate", "deny", id(&report), "--reason", "Freeze"]).ok();
    desk.repo.penta(&["gate", "status", id(&report)]).exits(1).says("denied by");
    desk.repo.penta(&["gate", "approve", id(&report)]).exits(1).says("waits for no decision");
}

#[test]
fn a_diff_waits_for_the_destructive_statements_that_it_makes_and_no_others() {
    let desk = Desk::saying("", nothing());
    desk.repo.write("reset.sql", "DROP TABLE scratch;\nDELETE FROM orders\nWHERE id = 1\n;\n");
    desk.repo.commit("Add a script");
    desk.repo.write("reset.sql", desk.repo.read("reset.sql") + "SELECT 1;\n");
    desk.gate(TASK, &["--diff"]).ok();
    desk.repo.write("reset.sql", "DROP TABLE scratch;\nDELETE FROM orders\n;\n");
    let report = desk.gate(TASK, &["--diff"]).exits(3).json();
    assert_eq!(report["sensitive"], json!(["`DELETE FROM orders`"]));
}

#[test]
fn an_approval_that_times_out_is_denied() {
    let desk = Desk::saying("approval_seconds: 0", nothing());
    let report =
        desk.gate(DEPLOY, &["--answer", "Ready."]).exits(1).says("no approval came in time").json();
    desk.repo.penta(&["gate", "approve", id(&report)]).exits(1);
}

#[test]
fn an_approval_is_for_that_exact_content() {
    let desk = Desk::saying("", nothing());
    let gate = || desk.gate(TASK, &["mean.py", "--sensitive"]);
    let first = gate().exits(3).json();
    desk.repo.write("mean.py", SOUND);
    desk.repo
        .penta(&["gate", "approve", id(&first)])
        .exits(1)
        .says("mean.py")
        .says("exact content");
    desk.repo.penta(&["gate", "approve", id(&gate().exits(3).json())]).ok();
    assert_eq!(gate().ok().json()["verdict"], "pass");
    desk.repo.write("mean.py", FLAWED);
    desk.repo.penta(&["gate", "deny", id(&gate().exits(3).json())]).ok();
    desk.gate(TASK, &["mean.py"]).exits(3).says("has not let it out");
}
