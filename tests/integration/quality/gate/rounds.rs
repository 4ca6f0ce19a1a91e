//! Tests the review rounds of a gate: findings, repairs and verdicts.

use std::sync::Barrier;

use serde_json::json;

use super::*;
use crate::support::sandbox::{column, pick};

/// Sets up a model that reports the division by zero until it is fixed, and fixes it when asked.
fn with_solver() -> Desk {
    Desk::new("review: m, solve: m", "", |request| match request.prompt() {
        _ if is_repair(request) => Response::says(&format!("Here it is:\n```python\n{SOUND}```")),
        prompt if prompt.contains("max(len") => nothing(),
        _ => finding("P1"),
    })
}

#[test]
fn a_pass_takes_two_rounds_whose_roles_run_in_parallel() {
    // The model replies only when all eight roles have asked, so they must run in parallel.
    let all_roles = Barrier::new(8);
    let desk = Desk::new("review: m", "timeout_seconds: 60", move |_| {
        all_roles.wait();
        nothing()
    });
    desk.repo.write("deploy.yaml", "replicas: 2\n");
    let report =
        desk.gate(TASK, &["mean.py", "deploy.yaml", "--answer", "All tests pass."]).ok().json();
    assert_eq!(pick(&report, &["verdict", "rounds", "score"]), json!(["pass", 2, 0]));
    assert_eq!([1, 2].map(|round| desk.reviews_of_round(round).len()), [8, 8]);
}

#[test]
fn duplicates_merge_and_the_total_must_be_under_20() {
    for (severity, score, code) in
        [("P0", 100, 1), ("P1", 50, 1), ("P2", 20, 1), ("P3", 10, 0), ("P4", 5, 0)]
    {
        let report =
            Desk::saying("", finding(severity)).gate(TASK, &["mean.py"]).exits(code).json();
        assert_eq!(report["score"], score);
        assert_eq!(report["findings"][0]["roles"], report["roles"]);
    }
}

#[test]
fn a_finding_has_to_quote_the_deliverable_or_name_a_requirement() {
    let findings = json!([
        {"severity": "P0", "problem": "Injection", "quote": "eval(input())"},
        {"severity": "P0", "problem": "No telemetry", "missing": "send metrics to Grafana"},
        {"severity": "P0", "problem": "Bad feeling"},
        {"severity": "P3", "problem": "Not handled", "missing": "handle an empty list"},
        {"severity": "P3", "problem": "Short name", "quote": "def  mean(xs)"},
    ]);
    let desk = Desk::new("review: m", "", move |it| {
        if it.prompt().contains("the function reviewer") {
            found(findings.clone())
        } else {
            nothing()
        }
    });
    let report = desk.gate(TASK, &["mean.py"]).exits(1).json();
    assert_eq!(column(&report["findings"], "problem"), ["Not handled", "Short name"]);
    assert_eq!(pick(&report, &["dropped", "score"]), json!([3, 20]));
}

#[test]
fn the_solver_repairs_a_copy_which_arrives_on_a_review_branch() {
    let desk = with_solver();
    desk.repo.commit("Add the mean");
    desk.gate(TASK, &["mean.py", "--no-repair"]).exits(1);
    let report = desk.gate(TASK, &["mean.py"]).exits(1).json();
    assert_eq!(pick(&report, &["verdict", "rounds", "repaired"]), json!(["pass", 2, true]));
    let recheck = "Check each one first, and report it again if it is still there:\n- P1";
    assert!(desk.reviews_of_round(2).iter().all(|prompt| prompt.contains(recheck)));
    assert_eq!(desk.repo.read("mean.py"), FLAWED);
    assert_eq!(desk.repo.status(), "");

    let branch = report["branch"].as_str().unwrap();
    desk.repo.penta(&["gate", "status", id(&report)]).exits(1).says("a repaired copy").says(branch);
    desk.repo.penta(&["review", "accept", branch]).ok();
    assert_eq!(desk.repo.read("mean.py"), SOUND);
    desk.gate(TASK, &["mean.py"]).ok();
}

#[test]
fn a_repaired_answer_is_printed() {
    let repo = with_solver().repo;
    repo.penta_with_input(&["gate", "run", "--task", TASK, "--answer", "-"], FLAWED)
        .exits(1)
        .says("max(len(xs), 1)");
    let gate = repo.json(&["gate", "status"])[0].take();
    repo.penta(&["gate", "status", id(&gate)]).says("max(len(xs), 1)");
}

#[test]
fn content_that_failed_does_not_pass_by_being_asked_about_again() {
    let desk = Desk::new("review: m, solve: m", "", |request| match request.prompt() {
        _ if is_repair(request) => Response::says("I cannot help with that."),
        prompt if prompt.contains("in round 1.") => finding("P1"),
        _ => nothing(),
    });
    desk.gate(TASK, &["mean.py"])
        .exits(1)
        .says("breaker tripped in round 5")
        .says("held no change");
}

#[test]
fn the_verdict_is_the_outcome_of_a_run_until_a_person_marks_it() {
    let desk = with_solver();
    desk.repo.import(crate::support::runs::lines([
        json!({"type": "run", "agent": "coder", "task": TASK}),
        json!({"type": "final_answer", "text": "[SUCCESS]"}),
    ]));
    let listed = || desk.repo.json(&["library", "list"])[0].clone();
    let outcome = || pick(&listed(), &["outcome", "outcome_source"]);
    desk.gate(TASK, &["mean.py", "--run", id(&listed())]).exits(1);
    assert_eq!(outcome(), json!(["failure", "gate"]));
    desk.repo.penta(&["library", "mark", id(&listed()), "success"]).ok();
    desk.gate(TASK, &["mean.py", "--run", id(&listed()), "--again"]).exits(1);
    assert_eq!(outcome(), json!(["success", "mark"]));
}

#[test]
fn a_journal_without_text_gets_none_from_a_gate() {
    let desk = Desk::saying("", finding("P1"));
    desk.repo.write(
        ".penta/config.md",
        desk.repo
            .read(".penta/config.md")
            .replace("gate: {", "library: {journal_text: false}\ngate: {"),
    );
    let report = desk.gate(TASK, &["mean.py"]).exits(1).json();
    desk.repo.penta(&["gate", "status", id(&report)]).says("divides by zero");
    let journal = desk.repo.journal_text();
    assert!(
        journal.contains("P1") && !journal.contains("empty list") && !journal.contains("sum(xs)")
    );
}

#[test]
fn a_repair_on_a_topic_branch_undoes_nothing_on_the_default_branch() {
    let desk = with_solver();
    let repo = &desk.repo;
    repo.commit("Add the mean");
    repo.git(&["branch", "topic"]);
    repo.write("mean.py", format!("import math\n\n\n{FLAWED}"));
    repo.write("newer.py", "print(1)\n");
    repo.commit("Go on");
    repo.git(&["switch", "-q", "topic"]);
    repo.write("mean.py", format!("{FLAWED}# To do\n"));
    let report = desk.gate(TASK, &["--diff=main"]).exits(1).json();
    assert_eq!(report["files"], json!(["mean.py"]));
    repo.penta(&["review", "accept", report["branch"].as_str().unwrap()]);
    assert!(repo.git(&["show", "main:mean.py"]).contains("import math"));
}

#[test]
fn a_repair_is_held_if_it_adds_a_sensitive_command_and_refused_if_it_leaves_text_out() {
    for (added, code, said) in
        [("run('DROP TABLE users')", 3, "sensitive"), ("# ... rest unchanged", 1, "left a part")]
    {
        let desk = Desk::new("review: m, solve: m", "", move |request| match request.prompt() {
            _ if is_repair(request) => Response::says(&format!("{SOUND}{added}")),
            prompt if prompt.contains("max(len") => nothing(),
            _ => finding("P1"),
        });
        desk.gate(TASK, &["mean.py"]).exits(code).says(said);
    }
}
