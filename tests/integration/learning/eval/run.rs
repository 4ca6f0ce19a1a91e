//! Tests running evaluation cases: passes, failures, scores and errors.

use serde_json::json;

use super::{case, eval, with_kernel, write_case, write_skill};
use crate::support::sandbox::{Sandbox, pick};

#[test]
fn the_check_sees_the_work_and_the_answer_and_nothing_is_left_behind() {
    let repo = with_kernel("echo made > result; echo 42");
    write_case(&repo, "good", "check: grep -q 42 && grep -q made result");
    write_case(&repo, "bad", "check: echo wanted 43; exit 101");
    write_case(&repo, "half", "check: printf '0.5\\nhalf done'\nscored: true");
    repo.commit("Add cases");
    let refs = repo.git(&["for-each-ref"]);

    let report = eval(&repo, &["--json", "--repeat", "2"]).exits(1).json();
    let results =
        ["good", "bad", "half"].map(|name| pick(case(&report, name), &["state", "score"]));
    assert_eq!(results, [json!(["passed", 1.0]), json!(["failed", 0.0]), json!(["scored", 0.5])]);
    assert_eq!(case(&report, "half")["trials"][1]["feedback"], "half done");
    repo.penta(&["eval", "show", "bad"]).ok().says("Answer     42").says("wanted 43");

    assert_eq!(repo.run_count(), 0);
    assert_eq!(repo.status(), "");
    assert_eq!(repo.git(&["for-each-ref"]), refs);
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn check_files_come_from_the_work_tree_and_are_copied_after_the_kernel_has_run() {
    let repo = with_kernel("ls; echo 'exit 1' > test.sh");
    repo.write("test.sh", "#!/bin/sh\n! grep test.sh\n");
    repo.penta(&["eval", "add", "Look", "--check", "./test.sh", "--check-file", "test.sh"]).ok();
    eval(&repo, &[]).ok().says("1 passed");
}

#[test]
fn the_kernel_cannot_read_the_expected_answer() {
    let repo = with_kernel("grep -r 'total: 1204' .penta || echo unknown");
    write_case(&repo, "count", "check: grep unknown\ndata: {total: 1204}");
    repo.commit("Add a case");
    eval(&repo, &[]).ok().says("1 passed");
}

#[test]
fn what_could_not_be_judged_is_an_error_and_never_a_zero() {
    let repo = with_kernel(
        "case $(cat) in *kernel-crash*) exit 3;; *kernel-hang*) sleep 600;; esac; echo ok",
    );
    let faults = [
        ("kernel-crash", "check: 'true'", "the kernel"),
        ("kernel-hang", "check: 'true'\ntimeout_seconds: 1", "the kernel"),
        ("no-kernel", "check: 'true'\nkernel: absent", "absent"),
        ("no-commit", "check: 'true'\nstart: 1234567", "no commit `1234567`"),
        ("no-file", "check: 'true'\ncheck_files: [gone]", "no file `gone`"),
        ("no-program", "check: no-such-program", "could not start"),
        ("no-word", "check: [no-such-program]", "could not start"),
        ("killed", "check: kill -KILL $$", "was killed"),
        ("silent", "check: echo fine\nscored: true", "printed no score\nfine"),
        ("hang", "evaluator: sleep 600\ntimeout_seconds: 1", "ran out of time"),
        ("crash", "evaluator: echo 0; exit 1", "exited with 1"),
        ("range", "evaluator: echo 80", "the score 80"),
    ];
    for (name, yaml, _) in &faults {
        write_case(&repo, name, yaml);
    }
    write_case(&repo, "sound", "check: grep -q ok");

    let report = eval(&repo, &["--json"]).exits(2).json();
    for (name, _, cause) in faults {
        let case = case(&report, name);
        assert_eq!(pick(case, &["state", "score"]), json!(["error", null]), "{name}");
        assert!(case["error"]["message"].as_str().unwrap().contains(cause), "{case}");
    }
    assert_eq!(report["failed"], json!(0));
    assert_eq!(case(&report, "sound")["state"], json!("passed"));
}

#[test]
fn an_evaluator_gets_the_case_and_the_skills_and_its_output_is_redacted() {
    let repo = Sandbox::new();
    let key = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    write_skill(&repo, "Use LIMIT.");
    repo.write("skills/sql/notes.txt", &key);
    repo.write(
        "judge.sh",
        r#"echo 0.7; echo "$PENTA_CASE $PENTA_CASE_DATA $(cat)"; cat "$PENTA_SKILLS"/sql/*"#,
    );
    repo.configure("eval: {evaluator: sh judge.sh, repeat: 3}");
    write_case(&repo, "count", "data: {rows: 3}\nmin_score: 0.7");

    eval(&repo, &[]).ok().says("1 passed");
    let shown = repo.penta(&["eval", "show", "count"]).ok().says(r#"count {"rows":3} Do count."#);
    assert!(!shown.says("Trial 3").says("Use LIMIT.").says("[redacted:").stdout.contains(&key));
    write_case(&repo, "count", "min_score: 0.8");
    eval(&repo, &[]).exits(1).says("1 failed");
}

#[test]
fn a_secret_in_one_part_of_a_trial_is_removed_from_the_others() {
    let repo = super::with_kernel("echo Unlocked with heron42lake");
    repo.write("../check.sh", "echo 0.5; echo DB_PASSWORD=heron42lake");
    write_case(
        &repo,
        "unlock",
        &format!("check: [sh, {:?}]\nscored: true", repo.path("../check.sh")),
    );
    eval(&repo, &[]);
    let shown = repo.penta(&["eval", "show", "unlock", "--json"]).ok();
    assert!(!shown.says("Unlocked with [redacted:password]").stdout.contains("heron42lake"));
}

#[test]
fn trials_run_at_once_up_to_the_number_of_jobs() {
    let repo = Sandbox::new();
    // Each trial ends only when all three have begun, so the three must run at the same time.
    let wait_for_all = "evaluator: touch met/$PENTA_CASE; until [ $(ls met | wc -l) -eq 3 ]; do sleep 0.1; done; echo 1";
    repo.write("met/.keep", "");
    ["a", "b", "c"]
        .iter()
        .for_each(|name| write_case(&repo, &format!("meet-{name}"), wait_for_all));
    eval(&repo, &["--jobs", "3"]).ok().says("3 scored");

    write_case(&repo, "alone", "evaluator: mkdir lock && sleep 0.1 && rmdir lock && echo 1");
    eval(&repo, &["alone", "--jobs", "1", "--repeat", "3"]).ok();
}

#[test]
fn a_score_in_quotes_is_read_and_wins_over_a_number_in_the_log() {
    let repo = with_kernel("true");
    repo.write("score.txt", "1\n{\"score\": \"0.5\", \"tokens\": 12.0}\n");
    write_case(&repo, "a", &format!("evaluator: cat {}", repo.path("score.txt").display()));
    assert_eq!(case(&eval(&repo, &["--json"]).json(), "a")["score"], 0.5);
}
