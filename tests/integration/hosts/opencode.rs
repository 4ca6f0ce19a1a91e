//! Tests how OpenCode's database is found and read, and that nothing else in it or beside it is
//! touched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::{only_run, step_summaries, with};
use crate::support::sandbox::{Sandbox, pick, row};

const FOLDER: &str = "../home/.local/share/opencode";
const START: i64 = 1_780_000_000_000;

/// Creates an empty database where OpenCode keeps it, with a write-ahead log as OpenCode has.
pub fn create(repo: &Sandbox) -> Connection {
    std::fs::create_dir_all(repo.path(FOLDER)).unwrap();
    let db = Connection::open(repo.path(FOLDER).join("opencode.db")).unwrap();
    db.execute_batch("PRAGMA journal_mode = wal; PRAGMA synchronous = off").unwrap();
    db
}

pub fn with_tables(repo: &Sandbox) -> Connection {
    let db = create(repo);
    db.execute_batch(
        "CREATE TABLE session (id, parent_id, directory, time_created, revert);
         CREATE TABLE message (id, session_id, time_created, data);
         CREATE TABLE part (id, message_id, data);
         CREATE TABLE account (access_token);
         INSERT INTO account VALUES ('swordfish')",
    )
    .unwrap();
    db
}

/// Saves a session. Each message is its own JSON with its `parts` added.
pub fn save(db: &Connection, id: &str, parent: Option<&str>, folder: &Path, messages: &[Value]) {
    let session = params![id, parent, folder.to_str(), START];
    db.execute("INSERT INTO session VALUES (?, ?, ?, ?, NULL)", session).unwrap();
    for (n, message) in messages.iter().enumerate() {
        let mut info = with(json!({"time": {"created": START}}), message.clone());
        let (parts, message_id) = (info["parts"].take(), format!("{id}-{n:02}"));
        let message = params![message_id, id, START, info.to_string()];
        db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", message).unwrap();
        for (n, part) in parts.as_array().unwrap().iter().enumerate() {
            let part = params![n.to_string(), message_id, part.to_string()];
            db.execute("INSERT INTO part VALUES (?, ?, ?)", part).unwrap();
        }
    }
}

pub fn prompt(agent: &str, text: &str) -> Value {
    json!({"role": "user", "agent": agent, "summary": {}, "parts": [{"type": "text", "text": text}]})
}

pub fn says(text: &str) -> Value {
    json!({"role": "assistant", "modelID": "gpt-5", "parts": [{"type": "text", "text": text}]})
}

fn call(id: &str, command: &str, state: Value) -> Value {
    let state = with(json!({"input": {"command": command}}), state);
    json!({"role": "assistant", "parts": [{"type": "tool", "tool": "bash", "callID": id, "state": state}]})
}

pub fn shell(id: &str, command: &str, output: &str, exit: i32) -> Value {
    call(id, command, json!({"status": "completed", "output": output, "metadata": {"exit": exit}}))
}

fn files(repo: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(repo.path(FOLDER)).unwrap().map(|it| it.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

#[test]
fn a_session_has_what_was_typed_and_done_without_copied_or_undone_messages() {
    let repo = Sandbox::empty();
    let db = with_tables(&repo);
    let refusal = "The user rejected permission to use this specific tool call with the following feedback: Never push";
    let tokens =
        json!({"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 100, "write": 20}});
    let messages = [
        with(prompt("build", "Copied by a fork"), json!({"time": {"created": START - 1}})),
        prompt("build", r#""Build \"it\" now""#),
        shell("a", "make", "no rule\n\n<penta_context>\nTry just.</penta_context>", 2),
        with(says("A summary"), json!({"summary": true, "tokens": {"input": null}})),
        json!({"role": "user", "parts": [{"type": "text", "text": "Continue", "synthetic": true}]}),
        call("b", "git push", json!({"status": "error", "error": refusal})),
        with(says("Stopped."), json!({"tokens": tokens})),
        prompt("build", "Undone"),
    ];
    save(&db, "s", None, &repo.dir, &messages);
    save(&db, "other", None, &repo.home(), &[prompt("build", "Elsewhere")]);
    db.execute(r#"UPDATE session SET revert = '{"messageID": "s-07"}'"#, []).unwrap();

    let report = repo.json(&["library", "import"]);
    let found = row(&report["hosts"], "host", "OpenCode");
    assert_eq!(pick(found, &["found", "other_projects"]), json!([1, 1]));
    let run = only_run(&repo);
    assert_eq!(pick(&run, &["agent", "task"]), json!(["main", "Build \"it\" now"]));
    assert_eq!(
        step_summaries(&run),
        [
            "tool_call: bash",
            "error: Exit code 2\nno rule",
            "context: Continue",
            "tool_call: bash",
            &format!("refusal: {refusal}"),
            "correction: Never push",
            "final_answer: Stopped.",
        ]
    );
    let kinds = pick(&run["usage"]["gpt-5"], &["input", "output", "cache_read", "cache_write"]);
    assert_eq!(kinds, json!([10, 7, 100, 20]));
}

#[test]
fn no_file_changes_whether_or_not_opencode_is_running() {
    let repo = Sandbox::empty();
    let import_adds_one = || {
        let before = files(&repo);
        assert_eq!(repo.json(&["library", "import"])["added"], 1);
        assert!(files(&repo) == before, "{:?}", files(&repo).keys());
    };
    save(&with_tables(&repo), "closed", None, &repo.dir, &[prompt("build", "One")]);
    assert_eq!(files(&repo).len(), 1);
    import_adds_one();
    repo.penta(&["library", "import", &format!("{FOLDER}/opencode.db")]).exits(2).says("no path");

    let running = create(&repo);
    save(&running, "in-the-log", None, &repo.dir, &[prompt("build", "Two")]);
    assert_eq!(files(&repo).len(), 3);
    import_adds_one();
}

#[test]
fn no_other_table_is_read_even_through_a_view() {
    let repo = Sandbox::empty();
    let db = with_tables(&repo);
    save(&db, "s", None, &repo.dir, &[prompt("build", "Go")]);
    db.execute_batch(
        "DROP TABLE part;
         CREATE VIEW part AS SELECT 0 AS id, 's-00' AS message_id,
           json_object('type', 'text', 'text', access_token) AS data FROM account",
    )
    .unwrap();
    repo.penta(&["library", "import"]).says("access to view \"part\" prohibited");
    assert_eq!(repo.json(&["library", "list"]), json!([]));
}

#[test]
fn a_damaged_row_costs_only_its_session_and_an_export_is_the_same_run() {
    let repo = Sandbox::empty();
    let db = with_tables(&repo);
    save(&db, "a", None, &repo.dir, &[prompt("build", "Damaged")]);
    save(&db, "b", Some("a"), &repo.dir, &[prompt("general", "Look"), says("Seen")]);
    db.execute("UPDATE part SET data = '{' WHERE message_id = 'a-00'", []).unwrap();
    repo.penta(&["library", "import"]).says("opencode.db:1:");

    let exported = |message: Value| json!({"parts": message["parts"], "info": message});
    let messages = [prompt("general", "Look"), says("Seen")].map(exported);
    repo.import(format!(
        "{:#}",
        json!({"info": {"id": "b", "parentID": "a"}, "messages": messages})
    ));
    assert_eq!(pick(&only_run(&repo), &["agent", "task"]), json!(["general-purpose", "Look"]));
}
