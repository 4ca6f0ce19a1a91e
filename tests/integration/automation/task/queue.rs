//! Tests adding, ordering, changing and cancelling tasks.

use serde_json::json;

use super::{add, show, with_script_kernel, work};
use crate::support::sandbox::{Sandbox, column, pick};

#[test]
fn tasks_are_listed_by_what_is_ready_then_priority_then_age() {
    let repo = Sandbox::new();
    let first = add(&repo, "first", "", &[]);
    add(&repo, "later", "", &["--at", "2h", "--priority", "9"]);
    add(&repo, "dependent", "", &["--after", &first[..5], "--priority", "9"]);
    add(&repo, "unimportant", "", &["--priority", "-1"]);
    add(&repo, "second", "", &[]);
    add(&repo, "紧急", "", &["--priority", "5"]);
    let tasks = repo.json(&["task", "list"]);
    assert_eq!(
        column(&tasks, "title"),
        ["紧急", "first", "second", "unimportant", "later", "dependent"]
    );
    assert_eq!(column(&tasks, "state")[3..], ["queued", "scheduled", "blocked"]);
    repo.penta(&["task", "list"]).ok().says(&format!("dependent (it comes after {first})"));
    assert_eq!(repo.status(), "");
}

#[test]
fn one_key_is_one_task_in_every_clone() {
    let [ann, bob] = Sandbox::new().team(["ann", "bob"]);
    let id = add(&ann, "Ann's words", "", &["--key", "k"]);
    assert_eq!(add(&bob, "Bob's words", "", &["--key", "k"]), id);
    assert_eq!(ann.json(&["task", "add", "again", "--key", "k"])["created"], false);
    for clone in [&bob, &ann, &bob] {
        clone.penta(&["sync", "--yes"]).ok();
    }
    assert_eq!(column(&bob.json(&["task", "list"]), "title"), ["Ann's words"]);
}

#[test]
fn a_cycle_is_refused_and_one_that_two_clones_make_stops_only_its_own_tasks() {
    let [ann, bob] = with_script_kernel("").team(["ann", "bob"]);
    let [a, b, other] = ["a", "b", "other"].map(|title| add(&ann, title, "echo fine", &[]));
    ann.penta(&["sync", "--yes"]).ok();
    bob.penta(&["sync", "--yes"]).ok();
    ann.penta(&["task", "set", &a, "--after", &b]).ok();
    let refused = ann.penta(&["task", "set", &b, "--after", &a]).exits(2);
    refused.says(&format!("a dependency cycle: {b} after {a} after {b}"));

    bob.penta(&["task", "set", &b, "--after", &a]).ok();
    bob.penta(&["sync", "--yes"]).ok();
    work(&ann, &["--trust"]).exits(2).says("a dependency cycle").says("task set");
    assert_eq!(show(&ann, &other)["state"], "done");
    ann.penta(&["task", "set", &a, "--after"]).ok();
    work(&ann, &["--trust"]).ok().says("Did 2 of 2 tasks");
}

#[test]
fn cancelling_blocks_what_comes_after_until_a_retry() {
    let repo = Sandbox::new();
    let first = add(&repo, "first", "", &[]);
    let second = add(&repo, "second", "", &["--after", &first]);
    repo.penta(&["task", "retry", &first]).exits(1).says("is in the queue already");
    repo.penta(&["task", "cancel", &first]).ok().says("is cancelled");
    repo.penta(&["task", "cancel", &first]).ok();
    repo.penta(&["task", "show", &second]).ok().says("which was cancelled");
    assert_eq!(repo.json(&["task", "retry", &first])["state"], "queued");
    assert_eq!(column(&show(&repo, &first)["steps"], "step"), ["added", "cancelled", "retried"]);
}

#[test]
fn bad_input_is_refused_and_adds_nothing() {
    let repo = Sandbox::new();
    let refused = |args: &[&str]| repo.penta(&[&["task", "add"], args].concat()).exits(2);
    refused(&[" \n"]).says("the task is empty");
    refused(&["x", "--after", "beef"]).says("no task matches `beef`");
    refused(&["x", "--template", "fix-wikki"]).says("did you mean `fix-wiki`");
    refused(&["--template", "fix-wiki"]).says("needs a text");
    refused(&["x", "--timeout", "0"]);
    refused(&[&"long ".repeat(7000)]).says("commit the details as a file");
    assert_eq!(repo.json(&["task", "list"]), json!([]));
}

#[test]
fn secrets_and_escapes_never_reach_the_journal() {
    let repo = Sandbox::new();
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let text = format!("\u{feff}Use {secret}\x1b[2J\r\n---\rstep: delivered");
    let added = repo.penta_with_input(&["task", "add", "-", "--json"], text).ok();
    let task = show(&repo, added.says("a secret was taken out").json()["id"].as_str().unwrap());
    assert_eq!(task["state"], "queued");
    assert!(task["text"].as_str().unwrap().ends_with("\n---\nstep: delivered"));
    repo.penta(&["task", "add", "x", "--check", &format!("login {secret}")]).exits(2);
    assert!(!repo.all_objects().contains(&secret) && !repo.all_objects().contains("\x1b[2J"));
}

#[test]
fn with_no_text_in_the_journal_only_its_own_clone_can_do_a_task() {
    let [ann, bob] = with_script_kernel("library: {journal_text: false}").team(["ann", "bob"]);
    let id = add(&ann, "Count the walruses", "echo walruses: 3", &[]);
    ann.penta(&["sync", "--yes"]).ok();
    work(&bob, &["--trust"]).ok().says("its text stays in the clone that added it");
    work(&ann, &["--trust"]).ok();
    assert_eq!(
        pick(&show(&ann, &id), &["title", "answer"]),
        json!(["Count the walruses", "walruses: 3"])
    );
    assert!(!ann.at("../remote").all_objects().contains("walruses"));
}

#[test]
fn a_task_whose_kernel_is_unknown_here_is_listed_with_that_reason() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Odd", "echo fine", &["--kernel", "scrpt"]);
    repo.penta(&["task", "list"])
        .ok()
        .says("Odd (it cannot be done here: there is no kernel `scrpt`)");
    work(&repo, &[]).exits(2).says("there is no kernel `scrpt`");
    repo.penta(&["task", "set", &id, "--kernel", "script"]).ok();
    assert_eq!(pick(&show(&repo, &id), &["state", "reason"]), json!(["queued", null]));
}

#[test]
fn a_queued_task_says_what_this_clone_does_not_trust() {
    let repo = with_script_kernel("");
    let plain = add(&repo, "Plain", "echo fine", &[]);
    let checked = add(&repo, "Checked", "echo fine", &["--check", "grep fine"]);
    repo.penta(&["trust", "--revoke-all"]).ok();
    repo.penta(&["task", "list"]).ok().says("`grep fine` is not trusted").says("kernel.sh");
    repo.penta(&["task", "show", &plain]).ok().says("penta trust");
    repo.penta(&["trust"]).ok();
    assert_eq!(pick(&show(&repo, &checked), &["state", "reason"]), json!(["queued", null]));
}

#[test]
fn a_failed_task_shows_its_cause_or_else_that_its_text_is_withheld() {
    let [ann, bob] = with_script_kernel("library: {journal_text: false}").team(["ann", "bob"]);
    let id = add(&ann, "Count", "echo 3", &["--check", "echo Wrong; false", "--retries", "0"]);
    ann.penta(&["sync", "--yes"]).ok();
    work(&ann, &["--trust"]).exits(1).says("failed: Wrong").says("penta task retry");
    bob.penta(&["sync", "--fetch-only"]).ok();
    let listed = bob.penta(&["task", "list"]).ok().says("[text withheld or purged]");
    let shown = bob.penta(&["task", "show", &id]).ok().says("penta task add");
    assert!(!listed.stdout.contains("()") && !shown.stdout.contains("task retry"));
}

#[test]
fn new_empty_files_are_a_result_if_they_are_markers_or_were_asked_for() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    for (title, path, state) in [
        ("Keep the logs folder", "logs/.gitkeep", "done"),
        ("Make it a package", "shop/__init__.py", "done"),
        ("Add an empty docs/TODO.md", "docs/TODO.md", "done"),
        ("Write docs/report.md", "docs/report.md", "failed"),
    ] {
        let script = format!("mkdir -p $(dirname {path}); : > {path}; echo Added");
        let id = add(&repo, title, &script, &[]);
        work(&repo, &[]);
        assert_eq!(show(&repo, &id)["state"], state, "{title}");
        if state == "done" {
            assert_eq!(
                repo.git(&["diff", "--name-only", "main", &format!("penta/task/{id}")]),
                path
            );
        }
    }
}
