//! Tests how Gemini CLI's history is found and read, in both of its forms.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{imported, only_run, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

fn header(session: &str) -> Value {
    json!({"sessionId": session, "projectHash": "h", "startTime": "2026-03-01T10:00:00Z"})
}

fn message(id: &str, kind: &str, content: Value) -> Value {
    json!({"id": id, "type": kind, "content": content, "timestamp": "2026-03-01T10:00:01Z"})
}

fn shell(id: &str, report: &str) -> Value {
    let result = json!([{"functionResponse": {"id": id, "response": {"output": report}}}]);
    let call = json!({"id": id, "name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": result});
    with(message(id, "gemini", "".into()), json!({"toolCalls": [call]}))
}

#[test]
fn a_document_and_a_log_of_changes_give_the_same_run() {
    let tokens = json!({"input": 1000, "cached": 900, "output": 10, "thoughts": 5, "tool": null});
    let answer = message("5", "gemini", "Built.".into());
    let messages = [
        message(
            "1",
            "user",
            json!([{"text": "Build @a"}, {"text": "\n--- Content from referenced files ---\nx"}]),
        ),
        shell(
            "2",
            "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: 0",
        ),
        message("3", "user", "System: Please continue.".into()),
        shell(
            "4",
            "<untrusted_context>\nOutput: built\nProcess Group PGID: 7\n</untrusted_context>",
        ),
        with(answer.clone(), json!({"tokens": tokens, "model": "gemini-2.5-pro"})),
    ];
    let log = [
        &[header("s")][..],
        &messages[..4],
        &[json!({"$set": {"messages": [message("9", "user", "A summary".into())]}})],
        &[json!({"$patch": {"removeIds": ["1", "2"]}})],
        &[message("8", "gemini", json!([{"text": "Got it. Thanks for the additional context!"}]))],
        &[answer, messages[4].clone(), message("6", "user", "Undone".into())],
        &[json!({"$rewindTo": "6"})],
    ];
    let repo = Sandbox::empty();
    repo.import(format!("{:#}", with(header("s"), json!({"messages": messages}))));
    for run in [only_run(&repo), imported(log.concat())] {
        assert_eq!(run["task"], "Build @a");
        assert_eq!(
            step_summaries(&run),
            [
                "tool_call: run_shell_command",
                "error: Exit code 2\nno rule",
                "context: System: Please continue.",
                "tool_call: run_shell_command",
                "tool_result: built",
                "final_answer: Built.",
            ]
        );
        let kinds = pick(&run["usage"]["gemini-2.5-pro"], &["input", "output", "cache_read"]);
        assert_eq!(kinds, json!([100, 15, 900]));
    }
}

#[test]
fn a_sub_agents_report_is_its_answer_and_no_call_that_worked() {
    let report = json!({"id": "r", "name": "complete_task", "args": {"result": {"response": "No rule."}}, "status": "success"});
    let run = imported(vec![
        with(header("s"), json!({"kind": "subagent"})),
        message("1", "user", "Build".into()),
        shell("2", "Output: no rule\nExit Code: 2"),
        message("3", "user", json!([{"functionResponse": {"id": "2"}}])),
        with(message("4", "gemini", "".into()), json!({"toolCalls": [report]})),
    ]);
    assert_eq!(
        step_summaries(&run),
        ["tool_call: run_shell_command", "error: Exit code 2\nno rule", "final_answer: No rule."]
    );
    assert_eq!(run["outcome"], "failure");
}

#[test]
fn a_projects_folder_is_known_by_its_marker_or_its_hash() {
    let repo = Sandbox::empty();
    let write = |file: &str, text: String| repo.write(&format!("../home/.gemini/tmp/{file}"), text);
    let asks = |task: &str| message("1", "user", task.into());
    let root = repo.dir.canonicalize().unwrap().display().to_string();
    let delegation = json!({"id": "c", "name": "invoke_agent", "args": {"agent_name": "scout"}, "agentId": "child"});
    let delegates = with(message("2", "gemini", "".into()), json!({"toolCalls": [delegation]}));
    let document = |task: &str| with(header(task), json!({"messages": [asks(task)]})).to_string();
    let child = with(header("child"), json!({"kind": "subagent"}));

    write("repo/.project_root", root.clone());
    write("repo/logs.json", "[]".into());
    write("repo/chats/session-1-12345678.json", document("Before it was resumed"));
    write(
        "repo/chats/session-1-12345678.jsonl",
        lines([header("12345678-9"), asks("New"), delegates]),
    );
    write("repo/chats/12345678-9/child.jsonl", lines([child, asks("Look")]));
    write(&format!("{}/chats/session-2.json", hex::encode(Sha256::digest(&root))), document("Old"));
    write(&format!("{}/chats/session-3.json", "0".repeat(64)), document("Elsewhere"));

    let report = repo.json(&["library", "import"]);
    let found = row(&report["hosts"], "host", "Gemini CLI");
    assert_eq!(pick(found, &["found", "other_projects", "could_not_tell"]), json!([3, 1, []]));
    let runs = repo.json(&["library", "list"]);
    let agents = ["New", "Old", "Look"].map(|task| row(&runs, "task", task)["agent"].clone());
    assert_eq!(agents, ["main", "main", "scout"]);
}
