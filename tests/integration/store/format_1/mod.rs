//! Tests that penta can open and work in a repository that its first release wrote.

mod forks;
mod newer;
mod proposals;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, pick, row, run};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/format-1");
/// The id of the fixture's run that has two revisions and a full trace.
const CART: &str = "f29d32a5ed4c89d5";

/// Restores the repository that the first release wrote. Some hook events still wait in its spool,
/// so the first command archives a seventeenth run.
fn fixture() -> Sandbox {
    let repo = Sandbox::empty();
    let local = Path::new(FIXTURE).join("local");
    let read = |name| fs::read_to_string(Path::new(FIXTURE).join(name)).unwrap();
    run(&mut repo.command("git", &["fast-import", "--quiet"]), read("repository.fi")).ok();
    repo.git(&["reset", "-q", "--hard"]);
    assert_eq!(refs(&repo), read("refs.txt").trim_end());

    let files = walkdir::WalkDir::new(&local).into_iter().flatten();
    for file in files.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path) {
        let path = format!(".git/penta/{}", file.strip_prefix(&local).unwrap().display());
        repo.write(&path, fs::read(file).unwrap());
    }
    let cache = rusqlite::Connection::open(repo.path(".git/penta/cache-2.sqlite")).unwrap();
    cache.execute_batch(&read("local/cache-2.sqlite.sql")).unwrap();
    fs::remove_file(repo.path(".git/penta/cache-2.sqlite.sql")).unwrap();
    repo
}

fn refs(repo: &Sandbox) -> String {
    repo.git(&["for-each-ref", "--format=%(objectname) %(refname)"])
}

/// Runs a command with `--json`, asserts that it prints no warning, and returns its output.
#[track_caller]
fn ask(repo: &Sandbox, command: &str) -> Value {
    let output = repo.penta(&Vec::from_iter(command.split(' ').chain(["--json"]))).ok();
    assert_eq!(output.stderr, "", "{command}");
    output.json()
}

fn table(rows: &Value, keys: &[&str]) -> Value {
    rows.as_array().unwrap().iter().map(|row| pick(row, keys)).collect()
}

#[test]
fn runs_are_read_with_the_old_cache_and_without() {
    let repo = fixture();
    let totals = ["runs", "successes", "failures", "unknown", "tool_calls", "tool_errors"];
    assert_eq!(pick(&ask(&repo, "library stats"), &totals), json!([17, 15, 1, 1, 37, 14]));

    let all = ask(&repo, "library list");
    assert_eq!(row(&all, "task", "Send the invoices")["user"], "acme");
    assert_eq!(row(&all, "agent", "scout")["task"], "[agent: scout] Count the orders");
    let marked = pick(row(&all, "task", "File the receipts"), &["outcome", "marked_by"]);
    assert_eq!(marked, json!(["failure", "Test User"]));
    assert!(!all.to_string().contains("To be"), "a forgotten run is back");

    let cart = ask(&repo, &format!("library show {CART}"));
    assert_eq!(
        pick(&cart, &["agent", "steps", "model", "tokens", "duration_ms", "full_trace"]),
        json!(["plugin:tester", 5, "m1", 1200, 4000, true])
    );
    assert_eq!(cart["given"]["notes"], json!({"install": "1a2b3c4d"}));
    assert_eq!(cart["timeline"][3]["output"], "fine");
    assert_eq!(cart["timeline"][4]["text"], "购物车测试通过。");
    let digest = ask(&repo, "library show b9df4b8e59");
    assert_eq!(digest["full_trace"], false);
    assert_eq!(digest["timeline"][1]["output"], "npm: command not found");

    fs::remove_dir_all(repo.path(".git/penta")).unwrap();
    assert_eq!(ask(&repo, "library list"), all);
}

#[test]
fn stages_notes_pages_and_suggestions_are_read() {
    let repo = fixture();
    assert_eq!(ask(&repo, "check"), json!([]));
    assert_eq!(
        table(&ask(&repo, "cluster check"), &["id", "stage", "verdict"]),
        json!([["builder", "permanent", "supported"], ["clerk", "candidate", "overridden"]])
    );

    let shared = ["The shop is written in Python.", "Install with pnpm, never npm"];
    let memory = ask(&repo, "memory show");
    assert_eq!((column(&memory["notes"], "text"), &memory["hidden"]), (shared.into(), &json!(1)));
    let tenants = ask(&repo, "memory show --user acme");
    assert_eq!(row(&tenants["notes"], "user", "acme")["text"], "Invoices go to the front desk");
    let context = ask(&repo, "context builder");
    assert_eq!(context["given"]["rules"], json!({"bd0caff124f8": "f0747836"}));
    assert_eq!(row(&context["included"], "section", "pinned")["text"], shared[1]);
    assert!(context["text"].as_str().unwrap().contains("Builds need 4 GB of memory"));
    assert_eq!(
        table(&ask(&repo, "search 预发布"), &["path", "title"]),
        json!([["wiki/deploying.md", "Deploying"]])
    );

    let pending = ask(&repo, "gepa pending");
    let mut kinds = column(&pending, "kind");
    kinds.sort_unstable();
    assert_eq!(kinds, ["evolved", "path", "pitfall", "recovery", "refined", "tools"]);
    assert_eq!(row(&pending, "kind", "pitfall")["evidence"]["tried"], 20);
    let decided = ask(&repo, "gepa history");
    assert_eq!(row(&decided, "status", "applied")["evidence"]["action"], "deps sync");
    assert_eq!(
        row(&decided, "status", "rejected")["rejected"]["reason"],
        "We set it in the config"
    );
}

#[test]
fn gates_tasks_findings_and_cases_are_read() {
    let repo = fixture();
    let gates = ask(&repo, "gate status");
    assert_eq!(
        table(&gates, &["verdict", "rounds", "repaired"]),
        json!([
            ["skipped", 0, false],
            ["waiting", 0, false],
            ["pass", 0, false],
            ["pass", 2, true]
        ])
    );
    assert_eq!(row(&gates, "task", "Write the notice")["decision"]["by"], "Test User");

    let tasks = ask(&repo, "task list --all");
    assert_eq!(column(&tasks, "state"), ["queued", "done", "cancelled", "cancelled"]);
    assert_eq!(json!([tasks[0]["priority"], tasks[1]["answer"]]), json!([5, "Written."]));
    let steps = &ask(&repo, "task show 294d16d0105b")["steps"];
    assert_eq!(column(steps, "step"), ["added", "claimed", "failed", "retried", "cancelled"]);
    let templates = ask(&repo, "task templates");
    assert_eq!(pick(row(&templates, "name", "update"), &["priority", "check"]), json!([3, "true"]));

    let findings = ask(&repo, "watch findings --all");
    let lesson = row(&findings, "rule", "errors/lesson");
    assert_eq!(column(&lesson["feedback"], "verdict"), ["useful"]);
    assert_eq!(column(&lesson["actions"], "branch"), ["penta/gepa/0e2b8c254e61"]);
    assert_eq!(row(&findings, "rule", "wiki/broken-link")["state"], "closed");

    let cases = table(&ask(&repo, "eval list"), &["name", "agent", "command", "trusted"]);
    assert_eq!(cases, json!([["login", "plugin:tester", "grep -q ok", true]]));
}

#[test]
fn review_branches_and_suggestions_still_land() {
    let repo = fixture();
    // Remove the waiting hook events, since archiving them would propose the promotion again.
    fs::remove_dir_all(repo.path(".git/penta/hooks/spool")).unwrap();
    for (branch, how) in [
        ("stage/plugin%3Atester", "replayed"),
        ("gepa/0e2b8c254e61", "replayed"),
        ("gate/2099678c833a", "replayed"),
        ("task/479a52c7f744", "merged"),
    ] {
        assert_eq!(ask(&repo, &format!("review accept {branch}"))["how"], how, "{branch}");
    }
    ask(&repo, "gepa apply 1df6fc220370");
    ask(&repo, "review accept gepa/1df6fc220370");

    assert_eq!(row(&ask(&repo, "cluster check"), "id", "plugin:tester")["verdict"], "supported");
    assert!(repo.read("skills/builder/SKILL.md").contains("use `pnpm test` instead"));
    assert!(repo.read("skills/work/SKILL.md").ends_with("2. Mind units.\n"));
    assert_eq!(repo.read("mean.py"), "mean = sum(xs) / max(len(xs), 1)\n");
    assert_eq!(repo.read("greeting.txt"), "hello\n");
    assert_eq!((ask(&repo, "check"), repo.status()), (json!([]), String::new()));
}

#[test]
fn new_work_can_be_recorded_and_shared() {
    let repo = fixture();
    // Importing the same source still gives the same run, and a forgotten run stays forgotten.
    let again = [
        runs::run("plugin:tester", "Test the login", "success", &["pytest"]),
        runs::run("clerk", "To be forgotten", "success", &[]),
        runs::run("clerk", "To be purged", "success", &[]),
        runs::run("clerk", "Close the books", "success", &[]),
    ];
    let imported = repo.import(again.concat());
    assert_eq!(pick(&imported, &["added", "updated", "unchanged"]), json!([1, 0, 1]));
    assert_eq!(column(&imported["skipped"], "reason"), ["a run that was forgotten"; 2]);

    // The kernel is still trusted.
    repo.penta(&["task", "work", "426ba4b40502"]).ok();
    assert_eq!(repo.git(&["show", "penta/task/426ba4b40502:farewell.txt"]), "bye");
    assert_eq!(ask(&repo, "gate approve 177bebc936d0")["verdict"], "pass");

    let [teammate] = repo.team(["teammate"]);
    repo.git(&["remote", "add", "origin", "../remote"]);
    repo.penta(&["sync", "--yes"]).ok();
    teammate.penta(&["sync"]).ok();
    assert_eq!(teammate.run_count(), 19);
    assert_eq!(ask(&teammate, "library list"), ask(&repo, "library list"));
    assert!(teammate.journal_text().contains("branch: penta/gepa/0123456789ab"));
}
