//! Tests that purging a run also removes its text from other records, and names the files that
//! still quote the run.

use super::{first_id, sharing_clone};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, row, run};

const KERNEL: &str = "kernels: {default: toy, definitions: {toy: {command: 'echo Found $WORD'}}}";
const ERROR: &str = "error: the account of Ada Orchid in Tarn Street is frozen";

/// Has the toy kernel do a task and answer with a word that is in no committed file. Returns the
/// id of the task's run.
fn do_a_task(repo: &Sandbox) -> String {
    repo.penta(&["task", "add", "Find the word"]).ok();
    run(repo.command("penta", &["task", "work"]).env("WORD", "Orchid"), "").ok();
    let runs = repo.json(&["library", "list"]);
    row(&runs, "agent", "general-purpose")["id"].as_str().unwrap().to_owned()
}

/// Asserts that the word "Orchid" is in no git object and in no file under `.git/penta`.
#[track_caller]
fn assert_gone(repo: &Sandbox) {
    repo.git(&["gc", "-q", "--prune=now"]);
    assert!(!repo.all_objects().contains("Orchid"), "git still has it in {}", repo.dir.display());
    let local = run(&mut repo.command("grep", &["-rls", "Orchid", ".git/penta"]), "");
    assert_eq!(local.stdout, "");
}

#[test]
fn a_tasks_answer_is_removed_from_the_journal_the_claims_and_every_clone() {
    let clone = sharing_clone(KERNEL);
    let run = do_a_task(&clone);
    let teammate = clone.at("../remote").clone_as("two", &[]);
    teammate.penta(&["task", "add", "Another task"]).ok();
    teammate.penta(&["sync", "--yes"]).ok();
    assert!(teammate.journal_text().contains("Found Orchid"));

    clone.penta(&["library", "forget", &run, "--purge"]).ok().says("Purged text from task");
    for repo in [&clone, &teammate, &clone] {
        repo.penta(&["sync"]).ok();
    }
    [&clone, &teammate, &clone.at("../remote")].into_iter().for_each(assert_gone);
    let tasks = teammate.json(&["task", "list", "--all"]);
    assert_eq!(column(&tasks, "state"), ["queued", "done"]);
    assert_eq!(tasks[0]["text"], "Another task");
}

#[test]
fn a_purge_reaches_an_unshared_queue_and_text_that_is_only_stored_locally() {
    for journal_text in [true, false] {
        let repo = Sandbox::new();
        repo.configure(&format!("{KERNEL}\nlibrary: {{journal_text: {journal_text}}}"));
        repo.commit("Set the settings");
        repo.penta(&["trust"]).ok();
        let run = do_a_task(&repo);
        repo.penta(&["library", "forget", &run, "--purge"]).ok();
        assert_gone(&repo);
    }
}

#[test]
fn a_quotation_is_removed_from_a_record_that_the_purging_clone_never_saw() {
    let clone = sharing_clone("");
    clone.import(runs::run("a", "Charge the account", "failure", &[&format!("charge => {ERROR}")]));
    clone.penta(&["sync"]).ok();
    let teammate = clone.at("../remote").clone_as("two", &[]);
    teammate.import(runs::successes("b", 0..1));
    teammate.penta(&["sync", "--yes"]).ok();
    teammate.penta(&["task", "add", &format!("Charge the account. It said \"{ERROR}\".")]).ok();

    clone.penta(&["library", "forget", "Charge the account", "--purge"]).ok();
    for repo in [&clone, &teammate, &clone] {
        repo.penta(&["sync"]).ok();
    }
    [&clone, &teammate, &clone.at("../remote")].into_iter().for_each(assert_gone);
    assert_eq!(
        clone.json(&["task", "list"])[0]["text"],
        "Charge the account. It said \"[purged]\"."
    );
}

#[test]
fn a_finding_and_its_task_lose_the_error_that_they_quote() {
    let repo = Sandbox::new();
    repo.import(runs::each("a", 0..6, "failure", &[&format!("charge # => {ERROR}")]));
    repo.penta(&["watch", "tick"]).ok();
    assert!(repo.json(&["watch", "findings"]).to_string().contains("Orchid"));

    let runs = repo.json(&["library", "list"]);
    let purge = [&["library", "forget", "--purge"], &column(&runs, "id")[..]].concat();
    repo.penta(&purge).ok().says("Purged text from finding");
    assert_gone(&repo);
    assert_eq!(repo.penta(&["watch", "findings"]).ok().stderr, "");
}

#[test]
fn the_files_that_still_quote_the_run_are_named() {
    let repo = Sandbox::new();
    repo.import(runs::with_three_lessons());
    repo.import(runs::run("a", "Charge", "failure", &[&format!("charge => {ERROR}")]));
    repo.write("wiki/billing.md", format!("# Billing\n\nWe saw `{ERROR}` once.\n"));
    repo.write("wiki/other.md", "# Other\n\nThe account is frozen.\n");
    repo.commit("Add pages");
    let output =
        repo.penta(&["library", "forget", "Charge", "--purge"]).ok().says("wiki/billing.md");
    assert!(!output.stdout.contains("wiki/other.md"), "{}", output.stdout);

    repo.penta(&["gepa", "run"]).ok();
    let pending = repo.json(&["gepa", "pending"]);
    let (suggestion, run) = (first_id(&pending), &pending[0]["evidence"]["supporting"][0]);
    repo.penta(&["gepa", "apply", &suggestion]).ok();
    repo.penta(&["library", "forget", run.as_str().unwrap(), "--purge"])
        .ok()
        .says(&format!(".gepa/applied/{suggestion}.md, on penta/"));
}

/// Has the toy kernel do a task, and then a second task that is given the first task's answer.
/// Returns the id of the first task.
fn do_two_dependent_tasks(repo: &Sandbox) -> String {
    let work = |word| run(repo.command("penta", &["task", "work"]).env("WORD", word), "").ok();
    let first = repo.json(&["task", "add", "Find the word"])["id"].as_str().unwrap().to_owned();
    work("the Orchid in the garden shed");
    repo.penta(&["task", "add", "Write it down", "--after", &first]).ok();
    work("nothing");
    first
}

#[test]
fn a_purged_answer_is_removed_from_the_run_of_a_later_task_that_was_given_it() {
    let clone = sharing_clone(KERNEL);
    let first = do_two_dependent_tasks(&clone);

    // The task's id stands for the task, its run and its gate.
    clone.penta(&["library", "forget", &first, "--purge"]).ok().says("Purged 1 run");
    clone.penta(&["sync"]).ok();
    [&clone, &clone.at("../remote")].into_iter().for_each(assert_gone);
    let traces = clone.penta(&["library", "export"]).ok().says("[purged]").stdout;
    assert!(!traces.contains("Orchid"), "{traces}");
}

#[test]
fn a_purge_that_fails_leaves_a_later_tasks_trace_in_place() {
    let repo = sharing_clone(KERNEL);
    let first = do_two_dependent_tasks(&repo);
    let traces = repo.penta(&["library", "export"]).ok().says("Write it down").stdout;

    // Git cannot move the journal's ref while a folder is in the place of its reflog.
    std::fs::remove_file(repo.path(".git/logs/refs/penta/journal")).unwrap();
    repo.write(".git/logs/refs/penta/journal/obstacle", "");
    repo.penta(&["library", "forget", &first, "--purge"]).exits(2).says("the journal is as it was");
    assert_eq!(repo.penta(&["library", "export"]).ok().stdout, traces);
}

#[test]
fn a_queued_task_keeps_the_paths_and_commands_that_it_shares_with_the_run() {
    let repo = Sandbox::new();
    let (command, path) = ("npm run test:integration", "src/billing/exports/monthly_invoice.py");
    repo.import(runs::run(
        "a",
        "Bill",
        "failure",
        &[&format!("make => {command}\n{path}\n{ERROR}")],
    ));
    let text = format!("Add CSV output to {path}, and see that {command} passes");
    repo.penta(&["task", "add", &text, "--check", command]).ok();
    repo.penta(&["library", "forget", "Bill", "--purge"]).ok();
    let task = &repo.json(&["task", "list"])[0];
    assert_eq!([&task["text"], &task["check"]], [&text, command]);
}

#[test]
fn a_quotation_that_only_the_clone_with_the_trace_can_find_leaves_the_history_too() {
    let clone = sharing_clone("");
    let answer = format!("{}\n{ERROR}", "All went well. ".repeat(60));
    clone.import(runs::lines([
        serde_json::json!({"type": "run", "id": "long", "agent": "a"}),
        serde_json::json!({"type": "final_answer", "text": answer}),
    ]));
    clone.penta(&["task", "add", &format!("Follow up on this: {ERROR}")]).ok();
    clone.penta(&["sync"]).ok();
    let teammate = clone.at("../remote").clone_as("two", &[]);
    teammate.penta(&["sync", "--fetch-only"]).ok();
    teammate.penta(&["library", "forget", "long", "--purge"]).ok();
    for repo in [&teammate, &clone, &teammate] {
        repo.penta(&["sync", "--yes"]).ok();
    }
    [&clone, &teammate, &clone.at("../remote")].into_iter().for_each(assert_gone);
}
