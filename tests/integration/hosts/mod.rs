//! Tests how penta finds and imports each host's transcripts.

mod chat;
mod claude_code;
mod claude_code_copies;
mod claude_code_outside_data;
mod codex;
pub mod copilot;
mod discovery;
mod gemini;
mod hermes;
#[cfg(target_os = "linux")]
mod independence;
pub mod opencode;
mod outside_data;
mod pi;

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick};

/// Adds the fields of `extra` to a JSON object.
fn with(mut row: Value, extra: Value) -> Value {
    row.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    row
}

#[track_caller]
fn only_run(repo: &Sandbox) -> Value {
    let runs = repo.json(&["library", "list"]);
    assert_eq!(runs.as_array().unwrap().len(), 1, "{runs:#}");
    repo.json(&["library", "show", runs[0]["id"].as_str().unwrap()])
}

/// Imports transcript rows into a new repository, and returns the single run that they make.
#[track_caller]
fn imported(rows: impl IntoIterator<Item = Value>) -> Value {
    let repo = Sandbox::empty();
    assert_eq!(repo.import(lines(rows))["warnings"], json!([]));
    only_run(&repo)
}

/// Describes each step of a run as `type: text`. An error shows its kind in place of the type, and
/// a call shows its tool in place of the text.
fn step_summaries(run: &Value) -> Vec<String> {
    let describe = |step: &Value| {
        let first = |keys: &[&str]| keys.iter().find_map(|key| step[key].as_str()).unwrap_or("");
        format!("{}: {}", first(&["kind", "type"]), first(&["text", "output", "tool"]))
    };
    run["timeline"].as_array().unwrap().iter().map(describe).collect()
}

/// Imports a transcript that is cut off mid-line after `first` rows, and then the whole transcript.
/// Asserts that the second import updates the run and adds none.
#[track_caller]
fn assert_grows(rows: &[Value], first: usize) {
    let repo = Sandbox::empty();
    repo.write("../log.jsonl", lines(rows[..first].to_vec()) + "{\"type\":\"mess");
    let warning = format!("log.jsonl:{}: the JSON stops", first + 1);
    repo.penta(&["library", "import", "../log.jsonl"]).ok().says(&warning);
    repo.write("../log.jsonl", lines(rows.to_vec()));
    let report = repo.json(&["library", "import", "../log.jsonl"]);
    assert_eq!(pick(&report, &["added", "updated"]), json!([0, 1]));
}

#[test]
fn other_files_that_hosts_write_are_skipped_without_an_error() {
    let repo = Sandbox::empty();
    let messages = json!([{"role": "user", "content": "Go"}]);
    let files = [
        vec![json!({"type": "thread.started", "thread_id": "t"})],
        vec![json!({"type": "agent_end", "messages": messages})],
        vec![
            json!({"type": "session", "id": "s", "cwd": "/p"}),
            json!({"type": "message_end", "message": messages[0]}),
        ],
        vec![json!({"hook_event_name": "SubagentStop", "session_id": "s", "agent_type": ""})],
        vec![json!({"hook_event_name": "agent_end", "event": {"messages": messages}})],
        vec![json!({"jsonrpc": "2.0", "method": "initialize"})],
        vec![json!({"messages": {"hello": "Bonjour"}, "role": "user"})],
    ];
    for (n, rows) in files.into_iter().enumerate() {
        repo.write(&format!("../in/{n}.jsonl"), lines(rows));
    }
    let report = repo.json(&["library", "import", "../in"]);
    assert_eq!(pick(&report, &["added", "failed", "warnings"]), json!([0, 0, []]));
    assert_eq!(report["skipped"].as_array().unwrap().len(), 7);
}
