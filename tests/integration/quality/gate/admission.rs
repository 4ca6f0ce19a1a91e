//! Tests which work a gate reviews, and which it skips.

use serde_json::json;

use super::*;
use crate::support::sandbox::{PENTA, pick, run};

const QUESTION: &str = "What does the uploader do?";

#[test]
fn a_short_answer_is_skipped_unless_it_has_code() {
    let desk = Desk::saying("", nothing());
    let words = "好".repeat(199);
    let skipped = desk.gate(TASK, &["--answer", &words]).ok().says("under 200 characters").json();
    assert_eq!(pick(&skipped, &["verdict", "rounds", "score"]), json!(["skipped", 0, null]));
    assert!(desk.server.requests().is_empty());
    for answer in [words + "好", FLAWED.into()] {
        assert_eq!(desk.gate(TASK, &["--answer", &answer]).ok().json()["verdict"], "pass");
    }
}

#[test]
fn a_query_is_skipped_but_an_artefact_that_it_made_is_reviewed() {
    let desk = Desk::saying("", finding("P1"));
    let report = desk.gate(QUESTION, &["--answer", &"It uploads. ".repeat(30)]).ok().json();
    assert_eq!(pick(&report, &["class", "verdict"]), json!(["QUERY", "skipped"]));
    let report = desk.gate(QUESTION, &["mean.py"]).exits(1).json();
    assert_eq!(pick(&report, &["class", "verdict"]), json!(["QUERY", "fail"]));
}

#[test]
fn unattended_work_is_skipped_visibly_but_never_that_of_the_task_queue() {
    let desk = Desk::saying("", finding("P1"));
    desk.gate(TASK, &["mean.py", "--unattended"]).ok().says("it is unattended");
    desk.repo.penta(&["gate", "status"]).ok().says("skipped");
    desk.gate(TASK, &["mean.py", "--origin", "task"]).exits(1);
    Desk::saying("review_unattended: true", finding("P1"))
        .gate(TASK, &["mean.py", "--unattended"])
        .exits(1);
}

#[test]
fn a_subtask_of_penta_is_exempt() {
    let desk = Desk::saying("sample: 1", finding("P1"));
    let mut command = desk.repo.command(PENTA, &["gate", "run", "--task", TASK, "mean.py"]);
    run(command.env("PENTA_INTERNAL", "1"), "").ok().says("subtask of penta's own");
    assert!(desk.server.requests().is_empty());
}

#[test]
fn a_sampled_exemption_that_fails_is_counted_against_its_allowlist_entry() {
    let desk = Desk::saying(
        "sample: 1",
        found(json!([{"severity": "P1", "problem": "It failed", "quote": "fatal: no remote"}])),
    );
    let report = desk.gate("git fetch", &["--answer", "fatal: no remote"]).ok().json();
    assert_eq!(
        pick(&report, &["class", "verdict", "hindsight"]),
        json!(["MAINTENANCE", "skipped", "fail"])
    );
    desk.repo
        .penta(&["gate", "status"])
        .ok()
        .says("Of 1 sampled exemption, 1 did not pass")
        .says("entry `git fetch");
}

#[test]
fn only_a_committed_setting_makes_the_review_of_generated_work_asynchronous() {
    let desk = Desk::saying("", finding("P1"));
    desk.gate(TASK, &["mean.py", "--async"]).exits(1).says("cannot choose asynchronous");
    let settings = desk.repo.read(".penta/config.md").replace("gate: {", "gate: {mode: async, ");
    desk.repo.write(".penta/config.md", settings);
    desk.gate(TASK, &["mean.py"]).exits(1);

    desk.repo.commit("Only look back");
    let asked = desk.server.requests().len();
    assert_eq!(desk.gate(TASK, &["mean.py"]).ok().json()["verdict"], "skipped");
    assert_eq!(desk.server.requests().len(), asked);
    let resumed = desk.repo.json(&["gate", "resume"]);
    assert_eq!(pick(&resumed[0], &["verdict", "hindsight"]), json!(["skipped", "fail"]));
}

#[test]
fn roles_are_chosen_by_deliverable_and_read_from_the_default_branch() {
    let desk = Desk::saying("", nothing());
    let roles = |args| desk.gate(TASK, args).ok().json()["roles"].as_array().unwrap().clone();
    desk.repo.write("guide.md", "Add the numbers, and divide. ".repeat(10));
    let prose = roles(&["guide.md"]);
    let code = roles(&["mean.py"]);
    assert!(
        code.contains(&json!("tests"))
            && !prose.contains(&json!("tests"))
            && prose.contains(&json!("claims"))
    );

    desk.repo.git(&["switch", "-qc", "topic"]);
    desk.repo.git(&["rm", "-q", ".penta/gate/roles/security.md"]);
    desk.repo.commit("Drop a reviewer");
    let report =
        desk.gate(TASK, &["mean.py"]).says("differ from those on the default branch").json();
    assert_eq!(report["roles"], json!(code));
}

#[test]
fn a_diff_has_changed_new_and_deleted_files_and_the_model_gets_no_secret() {
    let desk = Desk::saying("", nothing());
    desk.repo.write("old.py", "print('old')\n");
    desk.repo.commit("Begin");
    std::fs::remove_file(desk.repo.path("old.py")).unwrap();
    let secret = format!("ghp_{}", "aB3x".repeat(9));
    desk.repo.write("mean.py", SOUND);
    desk.repo.write("新.py", format!("token = '{secret}'\n"));
    assert_eq!(
        desk.gate(TASK, &["--diff"]).ok().json()["files"],
        json!(["mean.py", "old.py", "新.py"])
    );
    let prompt = &desk.reviews_of_round(1)[0];
    assert!(
        prompt.contains("+    return sum(xs) / max")
            && prompt.contains("-print('old')")
            && !prompt.contains(&secret)
    );
}

#[test]
fn what_cannot_be_gated_is_an_error() {
    let desk = Desk::saying("", nothing());
    desk.repo.write("data.bin", b"\x89\0");
    desk.gate(TASK, &[]).exits(2).says("give --task, and files");
    desk.gate(TASK, &["gone.py"]).exits(2).says("gone.py");
    desk.gate(TASK, &["data.bin"]).exits(2).says("not UTF-8 text");
    desk.gate(TASK, &["--diff=nowhere"]).exits(2).says("no commit `nowhere`");
    desk.repo.write(".penta/gate/roles/odd.md", "---\ncomand: make\n---\n");
    desk.repo.commit("Add a role");
    desk.gate(TASK, &["mean.py"]).exits(2).says("odd.md").says("comand");
}

#[test]
fn a_diff_is_reviewed_without_its_images_and_says_so() {
    let desk = Desk::saying("", nothing());
    desk.repo.write("old.png", b"\x89PNG\0");
    desk.repo.commit("Add a mean and a logo");
    desk.repo.write("logo.png", b"\x89PNG\0new");
    desk.gate(TASK, &["--diff"]).exits(3).says("logo.png").says("only images");
    assert!(desk.server.requests().is_empty());

    desk.repo.git(&["rm", "-q", "old.png"]);
    desk.repo.write("mean.py", SOUND);
    let report = desk.gate(TASK, &["--diff"]).ok().json();
    assert_eq!(
        [&report["files"], &report["unread"]],
        [&json!(["mean.py", "old.png"]), &json!(["logo.png"])]
    );
    assert!(desk.reviews_of_round(1)[0].contains("`logo.png` changed too"));
    desk.repo.penta(&["gate", "status", id(&report)]).ok().says("Unread     logo.png");
}

#[test]
fn empty_work_fails_whatever_would_exempt_it_and_costs_no_call() {
    let desk = Desk::new("default: m", "", |_| nothing());
    desk.repo.commit("Add a mean");
    desk.gate(TASK, &["--diff"]).exits(2).says("is empty");
    desk.gate(TASK, &["--diff", "--answer", "Done."]).exits(2).says("the diff is empty");
    desk.repo.write("guide.md", "\u{feff} \r\n");
    for args in [
        &["--answer", ""][..],
        &["--answer", " \n\u{200b}", "--unattended"],
        &["guide.md", "--async"],
        &["--diff", "--answer", "The guide is written."],
    ] {
        desk.gate(QUESTION, args).exits(1).says("The deliverable is empty");
    }
    assert!(desk.server.requests().is_empty());
    desk.repo.write("stats/__init__.py", "");
    desk.gate(TASK, &["stats/__init__.py"]).ok();
    desk.gate(TASK, &["guide.md", "mean.py"]).ok();
}

#[test]
fn a_change_cannot_excuse_itself_by_editing_the_settings() {
    let desk = Desk::saying("sensitive: [ledger], review_unattended: true", finding("P1"));
    let settings = desk.repo.read(".penta/config.md");
    let weakened = settings.replace("sensitive: [ledger], review_unattended: true", "hooks: false");
    desk.repo.write(".penta/config.md", weakened);
    desk.gate(TASK, &["mean.py", "--unattended"]).exits(1);
    desk.gate(QUESTION, &["--answer", "It rewrites the ledger."]).exits(3);
}
