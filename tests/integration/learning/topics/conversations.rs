//! Tests which runs count as one conversation, and which of their messages are a person's.

use serde_json::{Value, json};

use super::{titled, topics};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, row};

fn uuid(n: u32) -> String {
    format!("00000000-0000-4000-8000-{n:012}")
}

/// Writes a run in the run format that makes one call. `keys` are added to its first line.
fn run(mut keys: Value, command: &str) -> String {
    (keys["type"], keys["agent"]) = ("run".into(), "worker".into());
    lines([
        keys,
        json!({"type": "tool_call", "id": "1", "tool": "Bash", "input": {"command": command}}),
        json!({"type": "tool_result", "id": "1", "output": ""}),
    ])
}

/// Writes a Claude Code transcript that opens with a prompt and makes one call.
fn claude(session: u32, child: Option<&str>, prompt: &str, command: &str) -> String {
    let call =
        json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": "1", "content": ""});
    let rows = [("user", json!(prompt)), ("assistant", json!([call])), ("user", json!([result]))];
    lines(rows.map(|(role, content)| {
        json!({"type": role, "sessionId": uuid(session), "agentId": child,
            "isSidechain": child.is_some(), "message": {"content": content}})
    }))
}

/// Writes a Codex rollout with the given header that makes one call.
fn codex(meta: Value, command: &str) -> String {
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let arguments = json!({"cmd": command}).to_string();
    lines([
        json!({"type": "session_meta", "payload": meta}),
        item(
            json!({"type": "function_call", "name": "exec_command", "call_id": "1", "arguments": arguments}),
        ),
        item(json!({"type": "function_call_output", "call_id": "1", "output": "Exit code: 0"})),
    ])
}

#[test]
fn sub_agents_continuations_and_attempts_count_with_their_conversation() {
    let repo = Sandbox::new();
    let stated = [
        json!({"id": "top"}),
        json!({"id": "child", "conversation_id": "top"}),
        json!({"id": "grandchild", "conversation_id": "child"}),
        json!({"id": "a/1", "task_key": "ticket"}),
        json!({"id": "a/2", "task_key": "ticket"}),
        json!({"id": "a/3"}),
        json!({"id": "b", "conversation_id": 7}),
        json!({"id": "c", "conversation_id": "7"}),
    ];
    repo.import(stated.map(|keys| run(keys, "make proto")).concat());

    let plan = format!(
        "Implement the following plan:\n\n# Add a cart\n\nread the full transcript at: /p/{}.jsonl",
        uuid(1)
    );
    let spawned = |parent| json!({"subagent": {"thread_spawn": {"parent_thread_id": parent}}});
    let files = [
        claude(1, None, "Plan a cart", "make migrate"),
        claude(1, Some("a1"), "Look around", "make migrate"),
        claude(2, None, &plan, "make migrate"),
        claude(3, None, "Add a list", "make migrate"),
        codex(json!({"id": "t1"}), "make release"),
        codex(json!({"id": "t2", "source": spawned("t1")}), "make release"),
        codex(json!({"id": "t3", "source": spawned("t2")}), "make release"),
        codex(
            json!({"id": "t4", "session_id": "t1", "source": {"subagent": "review"}}),
            "make release",
        ),
        codex(json!({"id": "t5", "session_id": "t5"}), "make release"),
    ];
    for (at, text) in files.iter().enumerate() {
        repo.write(&format!("logs/{at}.jsonl"), text);
    }
    let session = json!({"type": "session", "id": "p2", "cwd": "/w", "rlmDepth": 1, "parentSession": "/gone/p1.jsonl"});
    let message = json!({"type": "message", "message": {"role": "user", "content": "Look"}});
    repo.write("logs/pi.jsonl", lines([session, message]));
    let messages = json!([{"role": "user", "content": "Look"}]);
    let session = json!({"id": "h2", "parent_session_id": "h1", "source": "subagent", "started_at": 1, "messages": messages});
    repo.write("logs/hermes.jsonl", lines([session]));
    let message = json!({"role": "user", "message": {"content": "Look"}});
    repo.write(&format!("logs/{}/subagents/{}.jsonl", uuid(8), uuid(9)), lines([message]));
    repo.json(&["library", "import", "logs"]);

    let runs = repo.json(&["library", "list", "--limit", "50"]);
    for (id, parent) in [("p2", "p1"), ("h2", "h1"), (&uuid(9), &uuid(8))] {
        assert_eq!(row(&runs, "source_id", id)["conversation_id"], parent);
    }
    let counts = || {
        let all = topics(&repo);
        ["make proto", "make migrate", "make release"]
            .map(|it| titled(&all, it)["sessions"].clone())
    };
    assert_eq!(counts(), [4, 2, 2]);
    // A clone that has only the journal counts in the same way.
    std::fs::remove_dir_all(repo.path(".git/penta/traces")).unwrap();
    assert_eq!(counts(), [4, 2, 2]);
}

#[test]
fn a_conversations_id_is_withheld_with_the_text() {
    let repo = Sandbox::new();
    repo.configure("library:\n  journal_text: false\n");
    repo.import(run(json!({"id": "1", "conversation_id": "private-thread"}), "make proto"));
    assert_eq!(repo.run_count(), 1);
    assert!(!repo.journal_text().contains("private-thread"));
}

#[test]
fn a_very_long_run_is_read_from_its_trace() {
    let repo = Sandbox::new();
    let thought = json!({"type": "thinking", "text": "a ".repeat(100_000)});
    let long = run(json!({"id": "long"}), "make proto") + &lines(vec![thought; 11]);
    repo.import(long + &run(json!({"id": "short"}), "make proto"));
    assert_eq!(titled(&topics(&repo), "make proto")["sessions"], 2);
}
