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
