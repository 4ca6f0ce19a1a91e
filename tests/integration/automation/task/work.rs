//! Tests how a worker runs tasks within one clone.

use serde_json::json;

use super::{PAUSED, add, paused_worker, show, wait_until, with_script_kernel, work};
use crate::support::runs;
use crate::support::sandbox::{PENTA, Sandbox, column, pick};

#[test]
fn a_task_is_routed_given_context_archived_and_left_on_a_branch() {
    let repo = with_script_kernel("");
    repo.import(runs::run("sql-helper", "Count the orders table", "success", &["ls"]));
    repo.penta(&["memory", "add", "The orders table is partitioned by month"]).ok();
    repo.write("old.txt", "old");
    repo.commit("Add a note");
    repo.write("draft.txt", "not committed");
    let script = r"printf '#!/bin/sh\n' > count; chmod +x count; printf '\211PNG\0' > blob.png; rm old.txt; ls; echo Counted";
    let id = add(&repo, "Write a script for the orders table", script, &[]);
    let head = repo.git(&["rev-parse", "HEAD"]);
    let branch = format!("penta/task/{id}");

    assert_eq!(column(&work(&repo, &["--json"]).ok().json(), "branch"), [&branch]);
    assert_eq!((repo.git(&["rev-parse", "HEAD"]), repo.status()), (head, "?? draft.txt".into()));
    assert!(repo.read("../home/prompts").contains("partitioned by month"));
    let task = show(&repo, &id);
    assert!(!task["answer"].as_str().unwrap().contains("draft.txt"));
    assert_eq!(task["result"]["agent"], "sql-helper");
    assert_eq!(
        repo.json(&["library", "show", task["run"].as_str().unwrap()])["agent"],
        "sql-helper"
    );
    let shown = repo.penta(&["review", "show", &branch]).ok();
    shown.says("could NOT review it").says("`blob.png` is not text").says("    Counted");

    repo.write("other.txt", "meanwhile");
    repo.commit("Move on");
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["ready"]);
    repo.penta(&["review", "accept", &branch]).ok();
    assert!(
        repo.git(&["ls-files", "-s", "count"]).starts_with("100755")
            && !repo.path("old.txt").exists()
    );
    repo.penta(&["task", "cancel", &id]).exits(1).says("is done already");
}

#[test]
fn a_task_starts_from_the_results_that_it_comes_after() {
    let repo = with_script_kernel("");
    let [a, b] = ["a", "b"].map(|name| add(&repo, name, &format!("echo {name} > {name}.txt"), &[]));
    let both = add(
        &repo,
        "both",
        "cat a.txt b.txt > c.txt",
        &["--after", &format!("{a},{b}"), "--priority", "9"],
    );
    work(&repo, &[]).ok().says("Did 3 of 3 tasks");
    repo.penta(&["review", "accept", &both]).ok();
    assert_eq!(repo.read("c.txt"), "a\nb\n");
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["landed", "landed"]);
}

#[test]
fn a_failed_check_is_retried_with_its_output_and_decides_the_outcome() {
    let repo = with_script_kernel("tasks: {retry_seconds: 0}");
    let script = r#"case $prompt in *discard?d*"want 4"2*) echo 42;; *) echo 41;; esac > n.txt"#;
    let check = "touch leavings; grep -q 42 n.txt || { echo error: want 42; exit 1; }";
    let id = add(&repo, "Write the number", script, &["--check", check]);
    work(&repo, &[]).ok();
    assert_eq!(pick(&show(&repo, &id), &["state", "attempts"]), json!(["done", 2]));
    assert_eq!(repo.git(&["diff", "--name-only", "main", &format!("penta/task/{id}")]), "n.txt");
    assert_eq!(pick(&repo.json(&["library", "stats"]), &["successes", "failures"]), json!([1, 1]));
}

#[test]
fn retries_wait_and_run_out() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Fail", "exit 7", &["--retries", "1"]);
    work(&repo, &[]).exits(1).says("is scheduled: again at");
    work(&repo, &[]).ok().says("No task is ready");

    let last = add(&repo, "Fail once", "exit 7", &["--retries", "0"]);
    work(&repo, &[]).exits(1).says(&format!("penta task retry {last}"));
    assert_eq!([&id, &last].map(|id| show(&repo, id)["state"].clone()), ["scheduled", "failed"]);
}

#[test]
fn an_attempt_without_a_result_fails() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    add(&repo, "Be silent", "true", &[]);
    add(&repo, "A link", "echo I would rather not", &["--template", "fix-wiki"]);
    let worked = work(&repo, &[]).exits(1);
    worked.says("it changed no file and gave no answer").says("and said: I would rather not");
    assert_eq!(repo.json(&["review", "list"]), json!([]));
}

#[test]
fn what_this_clone_cannot_run_is_an_error_and_the_rest_goes_on() {
    let [ann, bob] = with_script_kernel("").team(["ann", "bob"]);
    let odd = add(&ann, "Odd", "echo fine", &["--kernel", "nonesuch", "--priority", "1"]);
    let checked = add(&ann, "Checked", "echo fine", &["--check", "touch \"$HOME/ran\""]);
    let plain = add(&ann, "Plain", "echo fine", &[]);
    bob.penta(&["trust"]).ok();
    ann.penta(&["sync", "--yes"]).ok();

    work(&bob, &["--yes"]).exits(2).says("`nonesuch`").says("is not trusted in this clone");
    let status = |id| pick(&show(&bob, id), &["state", "attempts"]);
    assert_eq!(
        [&odd, &checked, &plain].map(|id| status(id)),
        [json!(["queued", 0]), json!(["queued", 0]), json!(["done", 1])]
    );
    assert!(!bob.home().join("ran").exists());
    bob.penta(&["trust"]).ok().says("check tasks with touch");
    bob.penta(&["task", "set", &odd, "--kernel", "script"]).ok();
    work(&bob, &[]).ok().says("Did 2 of 2 tasks");
}

#[test]
fn a_tenants_task_is_only_for_that_tenants_worker() {
    let repo = with_script_kernel("");
    add(&repo, "Mine", "echo fine", &["--user", "ann"]);
    work(&repo, &[]).ok().says("No task is ready");
    assert_eq!(repo.json(&["task", "list", "--user", "bob"]), json!([]));
    work(&repo, &["--user", "ann"]).ok().says("Did 1 of 1 task");
}

/// A task script that leaves a background process running, and writes its id to `$HOME/pid`. On
/// Linux the process is a daemon with its own session.
const BACKGROUND_JOB: &str = if cfg!(target_os = "linux") {
    r#"(setsid sleep 600 & echo $! > "$HOME/pid")"#
} else {
    r#"sleep 600 & echo $! > "$HOME/pid""#
};

fn assert_background_job_ends(repo: &Sandbox) {
    let pid = repo.read("../home/pid");
    let state = || repo.command("ps", &["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    wait_until(|| matches!(state().first(), None | Some(b'Z')));
}

#[test]
fn a_kernels_background_processes_end_with_it() {
    let repo = with_script_kernel("");
    add(&repo, "Leave a daemon", &format!("{BACKGROUND_JOB}; echo fine"), &[]);
    work(&repo, &[]).ok();
    assert_background_job_ends(&repo);
}

#[test]
fn a_kernel_is_stopped_at_its_time_limit_with_all_it_started() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    add(&repo, "Hang", &format!("{BACKGROUND_JOB}; sleep 600"), &["--timeout", "3"]);
    work(&repo, &[]).exits(1).says("time");
    assert_background_job_ends(&repo);
    assert_eq!(repo.run_count(), 1);
}

#[test]
fn a_killed_worker_leaves_no_process_and_gives_its_task_up_at_once() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Pause", &format!("{BACKGROUND_JOB}; {PAUSED}"), &[]);
    let mut worker = paused_worker(&repo);
    assert_eq!(show(&repo, &id)["state"], "running");
    work(&repo, &[]).ok().says("No task is ready");
    worker.kill().unwrap();
    worker.wait().unwrap();
    assert_background_job_ends(&repo);

    repo.write("../home/go", "");
    work(&repo, &[]).ok();
    assert_eq!(pick(&show(&repo, &id), &["state", "attempts"]), json!(["done", 2]));
    let left = std::fs::read_dir(repo.path("..")).unwrap().flatten().map(|it| it.file_name());
    assert_eq!(left.filter(|it| it.to_string_lossy().starts_with("penta-attempt")).count(), 0);
}

#[test]
fn cancelling_stops_the_kernel_and_nothing_is_delivered() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Pause", PAUSED, &[]);
    let worker = paused_worker(&repo);
    repo.penta(&["task", "cancel", &id]).ok();
    let output = worker.wait_with_output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("its result is dropped"),
        "{output:?}"
    );
    assert_eq!(show(&repo, &id)["state"], "cancelled");
    assert_eq!(repo.json(&["review", "list"]), json!([]));
}

#[test]
fn a_kernel_cannot_start_a_worker() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Recurse", "penta task work 2>&1; true", &[]);
    work(&repo, &[]).ok();
    assert!(show(&repo, &id)["answer"].as_str().unwrap().contains("cannot start a worker"));
}

#[test]
fn a_worker_that_follows_takes_tasks_as_they_come() {
    let repo = with_script_kernel("");
    let first = add(&repo, "First", "echo a > a.txt", &[]);
    let args = ["task", "work", "--follow", "--limit=2"];
    let mut worker = repo.command(PENTA, &args).spawn().unwrap();
    wait_until(|| show(&repo, &first)["state"] == "done");
    assert!(worker.try_wait().unwrap().is_none());
    let second = add(&repo, "Second", "echo b > b.txt", &[]);
    assert!(worker.wait_with_output().unwrap().status.success());
    assert_eq!(show(&repo, &second)["state"], "done");
}
