//! Tests adding, listing, checking and trusting evaluation cases.

use serde_json::json;

use super::{case, eval, with_kernel, write_case};
use crate::support::sandbox::{self, Sandbox, column};

#[test]
fn a_case_from_a_run_starts_at_the_commit_that_the_run_started_at() {
    let repo = with_kernel("cat state");
    repo.write("state", "broken");
    repo.git(&["add", "state"]);
    let mut commit = repo.command("git", &["commit", "-qm", "Break it"]);
    sandbox::run(commit.env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z"), "").ok();
    let broken = repo.git(&["rev-parse", "HEAD"]);
    repo.write("state", "fixed");
    repo.commit("Fix it");
    repo.import(r#"{"type":"run","agent":"fixer","task":"Read the state","started":"2020-01-02T00:00:00Z"}"#);
    let runs = repo.json(&["library", "list"]);

    let added =
        repo.json(&["eval", "add", "--run", column(&runs, "id")[0], "--check", "grep broken"]);
    assert_eq!(added["name"], json!("read-the-state"));
    assert_eq!(added["start"], json!(broken));
    assert_eq!(repo.json(&["eval", "list"])[0]["agent"], "fixer");
    eval(&repo, &[]).ok().says("1 case: 1 passed.");
    repo.penta(&["check"]).ok();
}

#[test]
fn a_case_from_a_task_has_its_check_and_its_start() {
    let repo = with_kernel("echo hello > greeting; echo done");
    let start = repo.git(&["rev-parse", "HEAD"]);
    let add = [
        "task",
        "add",
        "Greet",
        "--kernel",
        "sh",
        "--agent",
        "greeter",
        "--check",
        "test -f greeting",
    ];
    let task = repo.json(&add);
    repo.penta(&["--trust", "task", "work"]).ok();
    repo.commit("Move on");

    let added = repo.json(&["eval", "add", "--task", task["id"].as_str().unwrap()]);
    assert_eq!(added["start"], json!(start));
    assert_eq!(added["trusted"], json!(true));
    let file = repo.read(".penta/evals/greet.md");
    assert!(
        ["greeter", "kernel: sh", "test -f greeting"].iter().all(|it| file.contains(it)),
        "{file}"
    );
    eval(&repo, &[]).ok().says("1 passed");
}

#[test]
fn a_typed_command_is_trusted_and_one_from_a_pulled_file_is_not() {
    let repo = Sandbox::new();
    repo.penta(&["eval", "add", "Count", "--evaluator", "echo 1"]).ok();
    repo.penta(&["eval", "run"]).ok();
    write_case(&repo, "pulled", "evaluator: touch ran; echo 1");
    let report = repo.penta(&["eval", "run", "--json"]).exits(2).says("penta trust").json();
    assert_eq!(case(&report, "count")["score"], 1.0);
    repo.penta(&["eval", "list"]).ok().says("commands of 1 case");
    assert!(!repo.path("ran").exists());
    repo.penta(&["trust"]).ok().says("judge cases with touch ran");
    repo.penta(&["eval", "run"]).ok();
    assert!(repo.path("ran").exists());
}

#[test]
fn adding_never_overwrites_leaks_or_leaves_its_folder() {
    let repo = Sandbox::new();
    let add = |args: &[&str]| repo.penta(&[&["eval", "add"], args].concat());
    let key = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    add(&["Count"]).exits(2).says("--check");
    add(&[" ", "--check", "true"]).exits(2).says("no task");
    add(&["Count", "--check", "true", "--name", "../out"]).exits(2).says("cannot be a case's name");
    add(&["Count", "--check", "true", "--start", "nowhere"]).exits(2).says("no commit `nowhere`");
    add(&["Count", "--check", &format!("login {key}")]).exits(2).says("holds a secret");
    assert_eq!(repo.status(), "");

    add(&["Count", "--check", "true"]).ok();
    add(&["Count", "--check", "false"]).ok().says("count-2.md");
    add(&["Other", "--check", "true", "--name", "count"]).exits(2).says("is taken");
    add(&[&format!("Log in with {key}"), "--check", "true", "--name", "login"]).ok();
    assert!(!repo.read(".penta/evals/login.md").contains(&key));
}

#[test]
fn a_broken_case_is_reported_and_the_others_still_run() {
    let repo = Sandbox::new();
    eval(&repo, &[]).exits(2).says("there are no cases");
    repo.write(".penta/evals/README.md", "Our cases.\n");
    repo.write(".penta/evals/windows.md", "\u{feff}---\r\nevaluator: echo 1\r\n---\r\nDo it.\r\n");
    repo.write(".penta/evals/empty.md", "---\nevaluator: echo 1\n---\n");
    write_case(&repo, "misspelt", "check: 'true'\nscorde: true");
    write_case(&repo, "both", "check: 'true'\nevaluator: echo 1");
    write_case(&repo, "neither", "agent: a");
    write_case(&repo, "percent", "evaluator: echo 1\nmin_score: 80");

    repo.penta(&["check"]).exits(1).says("did you mean `scored`?");
    let findings = repo.penta(&["check", "--json"]).json();
    assert_eq!(column(&findings, "rule"), ["schema"; 5]);
    let report = eval(&repo, &["--json"]).exits(2).json();
    assert_eq!(report["errors"], json!(5));
    assert_eq!(case(&report, "windows")["score"], json!(1.0));
    assert_eq!(case(&report, "percent")["error"]["line"], 3);
}

#[test]
fn cases_are_chosen_by_name_folder_or_path() {
    let repo = Sandbox::new();
    for name in ["sql/count", "sql/join", "login", "logout"] {
        write_case(&repo, name, "evaluator: echo 1");
    }
    let report = eval(&repo, &["sql", "logo", ".penta/evals/sql/join.md", "--json"]).ok().json();
    assert_eq!(column(&report["cases"], "name"), ["logout", "sql/count", "sql/join"]);
    eval(&repo, &["log"]).exits(2).says("more than one case");
    repo.penta(&["eval", "show", "login"]).exits(2).says("has not been run");
}
