//! Tests that an agent's work is kept when the work fails, and when its check or its delivery
//! cannot finish.

use serde_json::json;

use super::{add, show, wait_until, with_script_kernel, work};
use crate::support::sandbox::{PENTA, Sandbox, pick};

const WRITE: &str = "echo 42 > n.txt; echo Written";

fn agent_runs(repo: &Sandbox) -> usize {
    repo.read("../home/prompts").lines().filter(|line| line.starts_with("$ ")).count()
}

fn kept_file(repo: &Sandbox, id: &str, path: &str) -> String {
    repo.git(&["gc", "-q", "--prune=now"]);
    repo.git(&["show", &format!("{}:{path}", show(repo, id)["kept"][0].as_str().unwrap())])
}

#[test]
fn a_check_that_cannot_start_costs_no_attempt_and_runs_on_the_same_work_later() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    repo.write("old.txt", "old");
    repo.commit("Add a file");
    let script = format!("rm old.txt; {WRITE}");
    let id = add(&repo, "Write the number", &script, &["--check", "sh verify.sh"]);
    let other = add(&repo, "Other", "echo fine", &[]);
    work(&repo, &[]).exits(2).says("could not start").says("The agent's files are kept");
    work(&repo, &[]).exits(2).says("verify.sh");
    assert_eq!(pick(&show(&repo, &id), &["state", "attempts"]), json!(["queued", 0]));
    repo.penta(&["task", "list"]).ok().says("a worker gave it back");
    let totals = pick(&repo.json(&["library", "stats"]), &["runs", "successes", "failures"]);
    assert_eq!(totals, json!([2, 1, 0]), "only the other task's run has an outcome");
    assert_eq!(show(&repo, &other)["state"], "done");
    assert_eq!(kept_file(&repo, &id, "n.txt"), "42");

    let verify = "grep -q Written && grep -q 42 n.txt && git status -s | grep -q 'D old.txt'";
    repo.write("verify.sh", verify);
    repo.commit("Add the check");
    work(&repo, &[]).ok();
    let changed = repo.git(&["diff", "--name-only", "main", &format!("penta/task/{id}")]);
    assert_eq!((changed.as_str(), agent_runs(&repo)), ("n.txt\nold.txt", 2));
    let run = repo.json(&["library", "show", show(&repo, &id)["run"].as_str().unwrap()]);
    assert_eq!(pick(&run, &["outcome", "outcome_source"]), json!(["success", "gate"]));
}

#[test]
fn a_misspelt_check_is_replaced_for_the_kept_work() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    let [good, bad] =
        ["Good", "Bad"].map(|it| add(&repo, it, WRITE, &["--check", "grpe 42 n.txt"]));
    work(&repo, &[]).exits(2).says("--check COMMAND");
    work(&repo, &[&good, "--check", "grep 42 n.txt"]).ok();
    work(&repo, &[&bad, "--check", "grep 43 n.txt"]).exits(1);
    assert!(
        repo.git(&["log", "-1", &format!("penta/task/{good}")]).contains("`grep 42 n.txt` passed")
    );
    assert_eq!(pick(&repo.json(&["library", "stats"]), &["runs", "failures"]), json!([2, 1]));
}

#[test]
fn kept_work_that_lacks_its_ignored_files_is_redone_and_counts_as_no_failure() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    repo.write(".gitignore", "built\n");
    repo.commit("Ignore what is built");
    let id = add(
        &repo,
        "Build",
        &format!("touch built; {WRITE}"),
        &["--check", "no-such-test -e built"],
    );
    work(&repo, &[]).exits(2);
    work(&repo, &[&id, "--check", "test -e built"]).ok();
    assert_eq!((agent_runs(&repo), &repo.json(&["library", "stats"])["failures"]), (2, &json!(0)));
}

#[test]
fn a_check_that_the_agent_broke_or_left_unmet_counts_as_its_failure() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    repo.write_program("verify", "#!/bin/sh\ngrep -q 42 n.txt\n");
    repo.commit("Add the check");
    for (title, script, check) in [
        ("Tidy up", "rm verify", "./verify"),
        ("Tidy up", "chmod -x verify", "./verify"),
        ("Write hello.sh", "echo Done", "sh hello.sh"),
        ("Write the number", "echo Done", "./verify"),
    ] {
        add(&repo, title, script, &["--check", check]);
        work(&repo, &[]).exits(1);
    }
    assert_eq!(repo.json(&["library", "stats"])["failures"], 4);
}

#[test]
fn a_result_that_cannot_be_committed_is_delivered_once_it_can() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Write", WRITE, &[]);
    repo.git(&["config", "commit.gpgsign", "true"]);
    repo.git(&["config", "gpg.program", "false"]);
    work(&repo, &[]).exits(2).says("commit.gpgsign");
    repo.git(&["config", "commit.gpgsign", "false"]);
    work(&repo, &[]).ok();
    assert_eq!((agent_runs(&repo), &show(&repo, &id)["attempts"]), (1, &json!(1)));
}

#[test]
fn a_worker_that_is_killed_in_the_check_leaves_the_work_to_the_next() {
    let repo = with_script_kernel("");
    let check = r#"[ -e "$HOME/checking" ] || { touch "$HOME/checking"; sleep 600; }"#;
    add(&repo, "Write", WRITE, &["--check", check]);
    let mut worker = repo.command(PENTA, &["task", "work"]).spawn().unwrap();
    wait_until(|| repo.home().join("checking").exists());
    worker.kill().unwrap();
    worker.wait().unwrap();
    work(&repo, &[]).ok().says("Did 1 of 1");
    assert_eq!(agent_runs(&repo), 1);
}

#[test]
fn a_task_that_is_cancelled_in_its_check_is_no_failure_of_the_agent() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Write", WRITE, &["--check", r#"touch "$HOME/checking"; sleep 600"#]);
    let mut worker = repo.command(PENTA, &["task", "work"]).spawn().unwrap();
    wait_until(|| repo.home().join("checking").exists());
    repo.penta(&["task", "cancel", &id]).ok();
    worker.wait().unwrap();
    assert_eq!(repo.json(&["library", "stats"])["failures"], 0);
    assert_eq!(kept_file(&repo, &id, "n.txt"), "42");
}

#[test]
fn the_files_of_a_failed_attempt_are_kept_until_long_after_its_task_is_closed() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    let crashed = add(&repo, "Crash", &format!("{WRITE}; exit 3"), &[]);
    let refused = add(&repo, "Fail", WRITE, &["--check", "false"]);
    let mut worker = repo.command(PENTA, &["task", "work"]);
    crate::support::sandbox::run(worker.env("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z"), "")
        .exits(1);
    assert_eq!([&crashed, &refused].map(|id| kept_file(&repo, id, "n.txt")), ["42"; 2]);

    repo.penta(&["task", "cancel", &crashed]).ok();
    work(&repo, &[]).ok();
    assert_eq!(show(&repo, &crashed)["kept"], json!([]));
    repo.penta(&["task", "show", &refused]).ok().says("Kept work");
}

#[test]
fn a_kernel_whose_script_is_missing_or_broken_costs_no_attempt() {
    let repo = Sandbox::new();
    repo.write("broken.sh", "if then\n");
    repo.configure(
        "kernels: {definitions: {gone: {command: sh gone.sh}, broken: {command: sh broken.sh}}}",
    );
    repo.commit("Add kernels");
    let id = add(&repo, "Anything", "", &["--retries", "0"]);
    for kernel in ["gone", "broken"] {
        work(&repo, &["--trust", "--kernel", kernel]).exits(2).says("the kernel could not start");
    }
    assert_eq!(pick(&show(&repo, &id), &["state", "attempts"]), json!(["queued", 0]));
    assert_eq!(repo.run_count(), 0);
}

#[test]
fn a_missing_module_that_the_tests_import_fails_the_attempt_and_is_retried() {
    let repo = with_script_kernel("tasks: {retries: 1, retry_seconds: 0}");
    repo.write("test_tax.py", "from tax import rate\nassert rate() == 7\n");
    repo.commit("Add the test first");
    add(&repo, "Make the test pass", WRITE, &["--check", "python3 test_tax.py"]);
    work(&repo, &["--wait"]).exits(1).says("has failed");
    assert_eq!((agent_runs(&repo), &repo.json(&["library", "stats"])["failures"]), (2, &json!(2)));
}

#[test]
fn a_check_that_penta_refuses_is_no_failure_of_the_agent() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    add(&repo, "Write", WRITE, &["--check", &format!("'{PENTA}' trust")]);
    work(&repo, &[]).exits(2).says("only a person may").says("take that out of the command");
    let totals = pick(&repo.json(&["library", "stats"]), &["successes", "failures"]);
    assert_eq!(totals, json!([0, 0]));
}
