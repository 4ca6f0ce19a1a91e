//! Tests which work a gate reviews, and which it skips.

use serde_json::json;

use super::*;
use crate::support::sandbox::{PENTA, pick, run};

const QUESTION: &str = "What does the uploader do?";

#[test]
fn a_short_answer_is_skipped_unless_it_has_code() {
    let fixture = Fixture::with_reply("", no_findings());
    let words = "好".repeat(199);
    let skipped =
        fixture.gate(TASK, &["--answer", &words]).ok().says("under 200 characters").json();
    assert_eq!(pick(&skipped, &["verdict", "rounds", "score"]), json!(["skipped", 0, null]));
    assert!(fixture.server.requests().is_empty());
    for answer in [words + "好", FLAWED.into()] {
        assert_eq!(fixture.gate(TASK, &["--answer", &answer]).ok().json()["verdict"], "pass");
    }
}

#[test]
fn a_query_is_skipped_but_an_artefact_that_it_made_is_reviewed() {
    let fixture = Fixture::with_reply("", one_finding("P1"));
    let report = fixture.gate(QUESTION, &["--answer", &"It uploads. ".repeat(30)]).ok().json();
    assert_eq!(pick(&report, &["class", "verdict"]), json!(["QUERY", "skipped"]));
    let report = fixture.gate(QUESTION, &["mean.py"]).exits(1).json();
    assert_eq!(pick(&report, &["class", "verdict"]), json!(["QUERY", "fail"]));
}

#[test]
fn unattended_work_is_skipped_visibly_but_never_that_of_the_task_queue() {
    let fixture = Fixture::with_reply("", one_finding("P1"));
    fixture.gate(TASK, &["mean.py", "--unattended"]).ok().says("it is unattended");
    fixture.repo.penta(&["gate", "status"]).ok().says("skipped");
    fixture.gate(TASK, &["mean.py", "--origin", "task"]).exits(1);
    Fixture::with_reply("review_unattended: true", one_finding("P1"))
        .gate(TASK, &["mean.py", "--unattended"])
        .exits(1);
}

#[test]
fn a_subtask_of_penta_is_exempt() {
    let fixture = Fixture::with_reply("sample: 1", one_finding("P1"));
    let mut command = fixture.repo.command(PENTA, &["gate", "run", "--task", TASK, "mean.py"]);
    run(command.env("PENTA_INTERNAL", "1"), "").ok().says("subtask of penta's own");
    assert!(fixture.server.requests().is_empty());
}

#[test]
fn a_sampled_exemption_that_fails_is_counted_against_its_allowlist_entry() {
    let fixture = Fixture::with_reply(
        "sample: 1",
        reply_with(
            json!([{"severity": "P1", "problem": "It failed", "quote": "fatal: no remote"}]),
        ),
    );
    let report = fixture.gate("git fetch", &["--answer", "fatal: no remote"]).ok().json();
    assert_eq!(
        pick(&report, &["class", "verdict", "hindsight"]),
        json!(["MAINTENANCE", "skipped", "fail"])
    );
    fixture
        .repo
        .penta(&["gate", "status"])
        .ok()
        .says("Of 1 sampled exemption, 1 did not pass")
        .says("entry `git fetch");
}

#[test]
fn only_a_committed_setting_makes_the_review_of_generated_work_asynchronous() {
    let fixture = Fixture::with_reply("", one_finding("P1"));
    fixture.gate(TASK, &["mean.py", "--async"]).exits(1).says("cannot choose asynchronous");
    let settings = fixture.repo.read(".penta/config.md").replace("gate: {", "gate: {mode: async, ");
    fixture.repo.write(".penta/config.md", settings);
    fixture.gate(TASK, &["mean.py"]).exits(1);

    fixture.repo.commit("Only look back");
    let asked = fixture.server.requests().len();
    assert_eq!(fixture.gate(TASK, &["mean.py"]).ok().json()["verdict"], "skipped");
    assert_eq!(fixture.server.requests().len(), asked);
    let resumed = fixture.repo.json(&["gate", "resume"]);
    assert_eq!(pick(&resumed[0], &["verdict", "hindsight"]), json!(["skipped", "fail"]));
}

#[test]
fn roles_are_chosen_by_deliverable_and_read_from_the_default_branch() {
    let fixture = Fixture::with_reply("", no_findings());
    let roles = |args| fixture.gate(TASK, args).ok().json()["roles"].as_array().unwrap().clone();
    fixture.repo.write("guide.md", "Add the numbers, and divide. ".repeat(10));
    let prose = roles(&["guide.md"]);
    let code = roles(&["mean.py"]);
    assert!(
        code.contains(&json!("tests"))
            && !prose.contains(&json!("tests"))
            && prose.contains(&json!("claims"))
    );

    fixture.repo.git(&["switch", "-qc", "topic"]);
    fixture.repo.git(&["rm", "-q", ".penta/gate/roles/security.md"]);
    fixture.repo.commit("Drop a reviewer");
    let report =
        fixture.gate(TASK, &["mean.py"]).says("differ from those on the default branch").json();
    assert_eq!(report["roles"], json!(code));
}

#[test]
fn a_diff_has_changed_new_and_deleted_files_and_the_model_gets_no_secret() {
    let fixture = Fixture::with_reply("", no_findings());
    fixture.repo.write("old.py", "print('old')\n");
    fixture.repo.commit("Begin");
    std::fs::remove_file(fixture.repo.path("old.py")).unwrap();
    let secret = format!("ghp_{}", "aB3x".repeat(9));
    fixture.repo.write("mean.py", CORRECT);
    fixture.repo.write("新.py", format!("token = '{secret}'\n"));
    assert_eq!(
        fixture.gate(TASK, &["--diff"]).ok().json()["files"],
        json!(["mean.py", "old.py", "新.py"])
    );
    let prompt = &fixture.reviews_of_round(1)[0];
    assert!(
        prompt.contains("+    return sum(xs) / max")
            && prompt.contains("-print('old')")
            && !prompt.contains(&secret)
    );
}

#[test]
fn what_cannot_be_gated_is_an_error() {
    let fixture = Fixture::with_reply("", no_findings());
    fixture.repo.write("data.bin", b"\x89\0");
    fixture.gate(TASK, &[]).exits(2).says("give --task, and files");
    fixture.gate(TASK, &["gone.py"]).exits(2).says("gone.py");
    fixture.gate(TASK, &["data.bin"]).exits(2).says("not UTF-8 text");
    fixture.gate(TASK, &["--diff=nowhere"]).exits(2).says("no commit `nowhere`");
    fixture.repo.write(".penta/gate/roles/odd.md", "---\ncomand: make\n---\n");
    fixture.repo.commit("Add a role");
    fixture.gate(TASK, &["mean.py"]).exits(2).says("odd.md").says("comand");
}

#[test]
fn a_diff_is_reviewed_without_its_images_and_says_so() {
    let fixture = Fixture::with_reply("", no_findings());
    fixture.repo.write("old.png", b"\x89PNG\0");
    fixture.repo.commit("Add a mean and a logo");
    fixture.repo.write("logo.png", b"\x89PNG\0new");
    fixture.gate(TASK, &["--diff"]).exits(3).says("logo.png").says("only images");
    assert!(fixture.server.requests().is_empty());

    fixture.repo.git(&["rm", "-q", "old.png"]);
    fixture.repo.write("mean.py", CORRECT);
    let report = fixture.gate(TASK, &["--diff"]).ok().json();
    assert_eq!(
        [&report["files"], &report["unread"]],
        [&json!(["mean.py", "old.png"]), &json!(["logo.png"])]
    );
    assert!(fixture.reviews_of_round(1)[0].contains("`logo.png` changed too"));
    fixture.repo.penta(&["gate", "status", id(&report)]).ok().says("Unread     logo.png");
}

#[test]
fn empty_work_fails_whatever_would_exempt_it_and_costs_no_call() {
    let fixture = Fixture::new("default: m", "", |_| no_findings());
    fixture.repo.commit("Add a mean");
    fixture.gate(TASK, &["--diff"]).exits(2).says("is empty");
    fixture.gate(TASK, &["--diff", "--answer", "Done."]).exits(2).says("the diff is empty");
    fixture.repo.write("guide.md", "\u{feff} \r\n");
    for args in [
        &["--answer", ""][..],
        &["--answer", " \n\u{200b}", "--unattended"],
        &["guide.md", "--async"],
        &["--diff", "--answer", "The guide is written."],
    ] {
        fixture.gate(QUESTION, args).exits(1).says("The deliverable is empty");
    }
    assert!(fixture.server.requests().is_empty());
    fixture.repo.write("stats/__init__.py", "");
    fixture.gate(TASK, &["stats/__init__.py"]).ok();
    fixture.gate(TASK, &["guide.md", "mean.py"]).ok();
}

#[test]
fn a_change_cannot_excuse_itself_by_editing_the_settings() {
    let fixture =
        Fixture::with_reply("sensitive: [ledger], review_unattended: true", one_finding("P1"));
    let settings = fixture.repo.read(".penta/config.md");
    let weakened = settings.replace("sensitive: [ledger], review_unattended: true", "hooks: false");
    fixture.repo.write(".penta/config.md", weakened);
    fixture.gate(TASK, &["mean.py", "--unattended"]).exits(1);
    fixture.gate(QUESTION, &["--answer", "It rewrites the ledger."]).exits(3);
}
