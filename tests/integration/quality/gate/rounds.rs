//! Tests the review rounds of a gate: findings, repairs and verdicts.

use std::sync::Barrier;

use serde_json::json;

use super::*;
use crate::support::sandbox::{column, pick};

/// Sets up a model that reports the division by zero until it is fixed, and fixes it when asked.
fn with_solver() -> Fixture {
    Fixture::new("review: m, solve: m", "", |request| match request.prompt() {
        _ if is_repair(request) => Response::says(&format!("Here it is:\n```python\n{CORRECT}```")),
        prompt if prompt.contains("max(len") => no_findings(),
        _ => one_finding("P1"),
    })
}

#[test]
fn a_pass_takes_two_rounds_whose_roles_run_in_parallel() {
    // The model replies only when all eight roles have asked, so they must run in parallel.
    let all_roles = Barrier::new(8);
    let fixture = Fixture::new("review: m", "timeout_seconds: 60", move |_| {
        all_roles.wait();
        no_findings()
    });
    fixture.repo.write("deploy.yaml", "replicas: 2\n");
    let report =
        fixture.gate(TASK, &["mean.py", "deploy.yaml", "--answer", "All tests pass."]).ok().json();
    assert_eq!(pick(&report, &["verdict", "rounds", "score"]), json!(["pass", 2, 0]));
    assert_eq!([1, 2].map(|round| fixture.reviews_of_round(round).len()), [8, 8]);
}

#[test]
fn duplicates_merge_and_the_total_must_be_under_20() {
    for (severity, score, code) in
        [("P0", 100, 1), ("P1", 50, 1), ("P2", 20, 1), ("P3", 10, 0), ("P4", 5, 0)]
    {
        let report = Fixture::with_reply("", one_finding(severity))
            .gate(TASK, &["mean.py"])
            .exits(code)
            .json();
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
    let fixture = Fixture::new("review: m", "", move |it| {
        if it.prompt().contains("the function reviewer") {
            reply_with(findings.clone())
        } else {
            no_findings()
        }
    });
    let report = fixture.gate(TASK, &["mean.py"]).exits(1).json();
    assert_eq!(column(&report["findings"], "problem"), ["Not handled", "Short name"]);
    assert_eq!(pick(&report, &["dropped", "score"]), json!([3, 20]));
}

#[test]
fn a_quotation_counts_however_its_accents_are_encoded() {
    let findings = json!([{"severity": "P1", "problem": "Wrong name", "quote": "caf\u{e9} = 1"}]);
    let fixture = Fixture::new("review: m", "", move |_| reply_with(findings.clone()));
    fixture.repo.write("mean.py", "cafe\u{301} = 1\n");
    assert_eq!(fixture.gate(TASK, &["mean.py"]).exits(1).json()["dropped"], 0);
}

#[test]
fn the_solver_repairs_a_copy_which_arrives_on_a_review_branch() {
    let fixture = with_solver();
    fixture.repo.commit("Add the mean");
    fixture.gate(TASK, &["mean.py", "--no-repair"]).exits(1);
    let report = fixture.gate(TASK, &["mean.py"]).exits(1).json();
    assert_eq!(pick(&report, &["verdict", "rounds", "repaired"]), json!(["pass", 2, true]));
    let recheck = "Check each one first, and report it again if it is still there:\n- P1";
    assert!(fixture.reviews_of_round(2).iter().all(|prompt| prompt.contains(recheck)));
    assert_eq!(fixture.repo.read("mean.py"), FLAWED);
    assert_eq!(fixture.repo.status(), "");

    let branch = report["branch"].as_str().unwrap();
    fixture
        .repo
        .penta(&["gate", "status", id(&report)])
        .exits(1)
        .says("a repaired copy")
        .says(branch);
    fixture.repo.penta(&["review", "accept", branch]).ok();
    assert_eq!(fixture.repo.read("mean.py"), CORRECT);
    fixture.gate(TASK, &["mean.py"]).ok();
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
    let fixture = Fixture::new("review: m, solve: m", "", |request| match request.prompt() {
        _ if is_repair(request) => Response::says("I cannot help with that."),
        prompt if prompt.contains("in round 1.") => one_finding("P1"),
        _ => no_findings(),
    });
    fixture
        .gate(TASK, &["mean.py"])
        .exits(1)
        .says("breaker tripped in round 5")
        .says("held no change");
}

#[test]
fn the_verdict_is_the_outcome_of_a_run_until_a_person_marks_it() {
    let fixture = with_solver();
    fixture.repo.import(crate::support::runs::lines([
        json!({"type": "run", "agent": "coder", "task": TASK}),
        json!({"type": "final_answer", "text": "[SUCCESS]"}),
    ]));
    let listed = || fixture.repo.json(&["library", "list"])[0].clone();
    let outcome = || pick(&listed(), &["outcome", "outcome_source"]);
    fixture.gate(TASK, &["mean.py", "--run", id(&listed())]).exits(1);
    assert_eq!(outcome(), json!(["failure", "gate"]));
    fixture.repo.penta(&["library", "mark", id(&listed()), "success"]).ok();
    fixture.gate(TASK, &["mean.py", "--run", id(&listed()), "--again"]).exits(1);
    assert_eq!(outcome(), json!(["success", "mark"]));
}

#[test]
fn a_journal_without_text_gets_none_from_a_gate() {
    let fixture = Fixture::with_reply("", one_finding("P1"));
    fixture.repo.write(
        ".penta/config.md",
        fixture
            .repo
            .read(".penta/config.md")
            .replace("gate: {", "library: {journal_text: false}\ngate: {"),
    );
    let report = fixture.gate(TASK, &["mean.py"]).exits(1).json();
    fixture.repo.penta(&["gate", "status", id(&report)]).says("divides by zero");
    let journal = fixture.repo.journal_text();
    assert!(
        journal.contains("P1") && !journal.contains("empty list") && !journal.contains("sum(xs)")
    );
}

#[test]
fn a_repair_on_a_topic_branch_undoes_nothing_on_the_default_branch() {
    let fixture = with_solver();
    let repo = &fixture.repo;
    repo.commit("Add the mean");
    repo.git(&["branch", "topic"]);
    repo.write("mean.py", format!("import math\n\n\n{FLAWED}"));
    repo.write("newer.py", "print(1)\n");
    repo.commit("Go on");
    repo.git(&["switch", "-q", "topic"]);
    repo.write("mean.py", format!("{FLAWED}# To do\n"));
    let report = fixture.gate(TASK, &["--diff=main"]).exits(1).json();
    assert_eq!(report["files"], json!(["mean.py"]));
    repo.penta(&["review", "accept", report["branch"].as_str().unwrap()]);
    assert!(repo.git(&["show", "main:mean.py"]).contains("import math"));
}

#[test]
fn a_repair_is_held_if_it_adds_a_sensitive_command_and_refused_if_it_leaves_text_out() {
    for (added, code, said) in
        [("run('DROP TABLE users')", 3, "sensitive"), ("# ... rest unchanged", 1, "left a part")]
    {
        let fixture =
            Fixture::new("review: m, solve: m", "", move |request| match request.prompt() {
                _ if is_repair(request) => Response::says(&format!("{CORRECT}{added}")),
                prompt if prompt.contains("max(len") => no_findings(),
                _ => one_finding("P1"),
            });
        fixture.gate(TASK, &["mean.py"]).exits(code).says(said);
    }
}
