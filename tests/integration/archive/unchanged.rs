//! Tests that an import passes over unchanged files, and only when reading them would change nothing.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::runs::{lines, run, successes};
use crate::support::sandbox::{Sandbox, pick};

const CACHE: &str = ".git/penta/imports-1.sqlite";
const MARK: &str = "passed over";

/// Imports the folder `history`, once its files are old enough to be stamped.
fn import(repo: &Sandbox, flags: &[&str]) -> Value {
    std::thread::sleep(Duration::from_millis(30));
    repo.penta(&[&["library", "import", "history", "--json"], flags].concat()).json()
}

/// Imports, and returns the report and the names of the files that were passed over. To see those,
/// it adds a reason for skipping to every file in the cache, which a file that is read does not give.
fn import_and_watch(repo: &Sandbox, flags: &[&str]) -> (Value, Vec<String>) {
    let edit_cache = |change: &str| {
        let db = rusqlite::Connection::open(repo.path(CACHE)).unwrap();
        db.execute(&format!("UPDATE files SET reading = {change}"), [MARK]).ok();
    };
    edit_cache("json_insert(reading, '$.summary.skipped[#]', ?1)");
    let mut report = import(repo, flags);
    edit_cache(
        "iif(reading ->> '$.summary.skipped[#-1]' = ?1, json_remove(reading, '$.summary.skipped[#-1]'), reading)",
    );
    let marks = report["skipped"].as_array_mut().unwrap().extract_if(.., |it| it["reason"] == MARK);
    let name = |mark: Value| mark["path"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    let passed_over = marks.map(name).collect();
    (report, passed_over)
}

fn counts(report: &Value) -> Value {
    pick(report, &["added", "updated", "unchanged"])
}

fn with_two_files() -> Sandbox {
    let repo = Sandbox::new();
    repo.write("history/a.jsonl", successes("coder", 0..2));
    repo.write("history/b.jsonl", successes("tester", 2..3));
    assert_eq!(counts(&import(&repo, &[])), json!([3, 0, 0]));
    repo
}

#[test]
fn passing_over_files_gives_the_report_that_reading_them_gives() {
    let repo = with_two_files();
    repo.write("history/bad.jsonl", successes("fixer", 0..1) + "{\"type\":\"run\"}\n");
    repo.write("history/empty.jsonl", "");
    repo.write("history/odd.jsonl", successes("writer", 0..1) + "{\"type\":\"song\"}\n");
    assert_eq!(counts(&import(&repo, &[])), json!([2, 0, 3]));

    let (report, passed_over) = import_and_watch(&repo, &[]);
    assert_eq!(passed_over, ["a.jsonl", "b.jsonl", "empty.jsonl", "odd.jsonl"]);
    assert_eq!(pick(&report, &["unchanged", "failed"]), json!([5, 1]));
    assert_eq!(report["warnings"].as_array().unwrap().len(), 1);
    fs::write(repo.path(CACHE), "no database").unwrap();
    assert_eq!(import(&repo, &[]), report);
}

#[test]
fn a_file_is_read_again_after_an_edit_that_keeps_its_size_and_time() {
    let repo = with_two_files();
    let path = repo.path("history/b.jsonl");
    let time = path.metadata().unwrap().modified().unwrap();
    repo.write("history/b.jsonl", repo.read("history/b.jsonl").replace("success", "failure"));
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();

    let (report, passed_over) = import_and_watch(&repo, &[]);
    assert_eq!(passed_over, ["a.jsonl"]);
    assert_eq!(report["unchanged"], 2);
    assert!(report["commit"].is_string());
}

#[test]
fn other_flags_or_settings_make_every_file_be_read() {
    let repo = with_two_files();
    repo.configure("library: {aliases: [{agent: checker, from: tester}]}");
    assert_eq!(counts(&import(&repo, &[])), json!([0, 1, 2]));
    repo.configure("library: {aliases: [{agent: checker, from: coder}]}");
    assert_eq!(counts(&import(&repo, &[])), json!([0, 3, 0]));
    assert_eq!(counts(&import(&repo, &["--user", "north"])), json!([3, 0, 0]));
    assert_eq!(counts(&import(&repo, &["--user", "north", "--agent", "one"])), json!([3, 0, 0]));
}

#[test]
fn a_file_is_read_again_when_the_archive_has_lost_or_changed_its_runs() {
    let repo = with_two_files();
    repo.import(successes("other", 0..1));
    assert_eq!(import_and_watch(&repo, &[]).1, ["a.jsonl", "b.jsonl"]);

    let id = &repo.json(&["library", "list", "--agent", "tester"])[0]["id"];
    let id = id.as_str().unwrap();
    fs::remove_dir_all(repo.path(".git/penta/traces")).unwrap();
    import(&repo, &[]);
    assert_eq!(repo.json(&["library", "show", id])["full_trace"], true);

    repo.git(&["update-ref", "-d", "refs/penta/journal"]);
    assert_eq!(counts(&import(&repo, &[])), json!([3, 0, 0]));

    // The cache is put back, as if the run had been forgotten by a version that does not know it.
    let cache = fs::read(repo.path(CACHE)).unwrap();
    repo.penta(&["library", "forget", id]).ok();
    repo.write(CACHE, cache);
    let (report, passed_over) = import_and_watch(&repo, &[]);
    assert_eq!(passed_over, ["a.jsonl"]);
    assert_eq!(report["skipped"][0]["reason"], "a run that was forgotten");
}

#[test]
fn an_unchanged_file_still_wins_over_an_earlier_file_with_the_same_run() {
    let repo = Sandbox::new();
    let with_outcome =
        |outcome| lines([json!({"type": "run", "id": "1", "agent": "coder", "outcome": outcome})]);
    repo.write("history/later.jsonl", with_outcome("success"));
    repo.write("history/other.jsonl", run("coder", "Fix it", "success", &[]));
    import(&repo, &[]);
    repo.write("history/earlier.jsonl", with_outcome("failure"));
    for _ in 0..2 {
        let (report, passed_over) = import_and_watch(&repo, &[]);
        assert_eq!(passed_over, ["other.jsonl"]);
        assert_eq!(pick(&report, &["unchanged", "commit"]), json!([3, null]));
    }
}

/// Writes a file, imports, and lists the files that were passed over.
fn passed_over_after_writing(repo: &Sandbox, path: &str, content: &str) -> Vec<String> {
    repo.write(&format!("history/{path}"), content);
    import_and_watch(repo, &[]).1
}

/// Makes the row of a prompt in a Claude Code session, or in its sub-agent `child`.
fn prompt(session: &str, child: Option<&str>, n: u32) -> Value {
    json!({"type": "user", "sessionId": session, "agentId": child, "isSidechain": child.is_some(),
        "uuid": format!("00000000-0000-4000-8000-{n:012}"), "timestamp": "2026-01-01T09:00:00Z",
        "message": {"content": format!("Question {n}")}})
}

#[test]
fn a_claude_code_transcript_is_read_again_when_a_file_that_adds_to_it_changes() {
    let repo = Sandbox::new();
    let progress = json!({"type": "progress", "sessionId": "t", "parentToolUseID": "call",
        "data": {"type": "agent_progress", "agentId": "a1b2c3d", "prompt": "Look"}});
    repo.write("history/s.jsonl", lines([prompt("s", None, 1)]));
    repo.write("history/s/subagents/agent-x.jsonl", lines([prompt("s", Some("x"), 2)]));
    repo.write("history/t.jsonl", lines([prompt("t", None, 3), progress]));
    assert_eq!(import(&repo, &[])["added"], 4);
    let after = |path, content: &str| passed_over_after_writing(&repo, path, content);

    assert_eq!(after("notes.txt", ""), ["agent-x.jsonl", "s.jsonl", "t.jsonl"]);
    assert_eq!(after("s/subagents/agent-x.meta.json", r#"{"agentType":"reader"}"#), ["t.jsonl"]);
    assert_eq!(repo.json(&["library", "show", "s/x"])["agent"], "reader");
    assert_eq!(after("s/tool-results/1.txt", "Long"), ["t.jsonl"]);
    assert_eq!(after("s.jsonl", &lines([prompt("s", None, 1), prompt("s", None, 4)])), ["t.jsonl"]);
    let own_file = lines([prompt("u", Some("a1b2c3d"), 5)]);
    assert_eq!(after("u/subagents/agent-a1b2c3d.jsonl", &own_file), ["agent-x.jsonl", "s.jsonl"]);
    let helper = lines([prompt("s", Some("acompact-1"), 6)]);
    assert_eq!(after("agent-acompact-1.jsonl", &helper), ["agent-x.jsonl", "agent-a1b2c3d.jsonl"]);
}

#[test]
fn a_fork_is_passed_over_while_its_copies_count_for_the_same_session() {
    let repo = Sandbox::new();
    let mut copy = prompt("b", None, 1);
    copy["forkedFrom"] = json!({"sessionId": "a"});
    repo.write("history/b.jsonl", lines([copy]));
    import(&repo, &[]);
    let (report, passed_over) = import_and_watch(&repo, &[]);
    assert_eq!(passed_over, ["b.jsonl"]);
    assert_eq!(report["skipped"][0]["reason"], "only history copied from another session");

    repo.import(lines([prompt("other", None, 1)]));
    assert_eq!(import_and_watch(&repo, &[]).1, [""; 0]);
    assert_eq!(import_and_watch(&repo, &[]).1, ["b.jsonl"]);
}

#[test]
fn codex_and_pi_sessions_are_read_again_when_a_related_file_appears() {
    let repo = Sandbox::new();
    let rollout = |id: &str| {
        let message = json!({"type": "message", "role": "user", "content": "Go"});
        lines([
            json!({"type": "session_meta", "ordinal": 0, "payload": {"id": id}}),
            json!({"type": "response_item", "ordinal": 1, "payload": message}),
        ])
    };
    let session = |id: &str, parent: Option<&str>| {
        let header = json!({"type": "session", "id": id, "cwd": "/p", "parentSession": parent,
            "timestamp": "2026-01-01T09:00:00Z"});
        lines([header, json!({"type": "message", "message": {"role": "user", "content": "Go"}})])
    };
    repo.write("history/2026/01/01/rollout-1-p.jsonl", rollout("p"));
    repo.write("history/pi/fork.jsonl", session("fork", Some("history/gone/first.jsonl")));
    import(&repo, &[]);
    let after = |path, content: &str| passed_over_after_writing(&repo, path, content);

    let other = after("2026/01/02/rollout-2-q.jsonl", &rollout("q"));
    assert_eq!(other, ["rollout-1-p.jsonl", "fork.jsonl"]);
    let parent = after("pi/first.jsonl", &session("first", None));
    assert_eq!(parent, ["rollout-1-p.jsonl", "rollout-2-q.jsonl"]);
    let continued = after("2026/01/03/rollout-3-p_r.jsonl", &rollout("p"));
    assert_eq!(continued, ["rollout-2-q.jsonl", "first.jsonl", "fork.jsonl"]);
}
