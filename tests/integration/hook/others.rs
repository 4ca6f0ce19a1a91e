//! What differs on Codex, Cursor, Hermes and PrimeAgent.

use serde_json::{Value, json};

use super::taught;
use crate::knowledge::memory::holds;
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, column};

fn with(base: &Value, event: &str, own: Value) -> Value {
    let mut payload = base.clone();
    payload["hook_event_name"] = event.into();
    payload.as_object_mut().unwrap().extend(own.as_object().cloned().unwrap_or_default());
    payload
}

#[test]
fn codex_picks_notes_by_the_tasks_name_when_its_message_is_encrypted() {
    let repo = taught();
    let fire = |event, own| repo.hook("codex", &with(&json!({"session_id": "s"}), event, own));
    let input = json!({"agent_type": "reader", "message": "gAAAAB".repeat(20), "task_name": "read_minutes"});
    fire("PreToolUse", json!({"tool_name": "collaborationspawn_agent", "tool_input": input}));
    let answer = fire("SubagentStart", json!({"agent_id": "c", "agent_type": "reader"}));
    holds(&answer.to_string(), &["notes.txt", "List the folder"], &[]);
}

#[test]
fn cursor_takes_context_with_the_task_and_results_from_its_tool_hooks() {
    const CHILD: &str = "11111111-2222-3333-4444-555555555555";
    let repo = taught();
    let base = json!({"conversation_id": "p", "cursor_version": "3.17.8", "workspace_roots": [repo.dir], "transcript_path": null});
    let fire = |event, own| repo.hook("cursor", &with(&base, event, own));
    holds(
        fire("sessionStart", Value::Null)["additional_context"].as_str().unwrap(),
        &["--set-upstream"],
        &[],
    );
    let input =
        json!({"subagent_type": "reader", "prompt": "Read the minutes", "description": "Read"});
    let updated = fire(
        "preToolUse",
        json!({"tool_name": "Task", "tool_use_id": "t", "tool_input": input}),
    )["updated_input"]
        .clone();
    let task = updated["prompt"].as_str().unwrap();
    assert!(
        updated["description"] == "Read"
            && task.contains("notes.txt")
            && task.ends_with("Read the minutes")
    );
    let child = json!({"subagent_id": "x", "subagent_type": "reader", "task": task, "parent_conversation_id": "p", "tool_call_id": "t"});
    assert_eq!(fire("subagentStart", child.clone())["permission"], "allow");

    let shell = |command| json!({"command": command});
    let call = |command| json!({"conversation_id": CHILD, "tool_name": "Shell", "tool_use_id": command, "tool_input": shell(command)});
    repo.hook(
        "cursor",
        &with(
            &with(&base, "", call("cat note.txt")),
            "postToolUseFailure",
            json!({"error_message": "No such file"}),
        ),
    );
    repo.hook(
        "cursor",
        &with(
            &with(&base, "", call("cat notes.txt")),
            "postToolUse",
            json!({"tool_output": r#"{"exitCode":0}"#}),
        ),
    );
    let said = |role, block| json!({"role": role, "message": {"content": [block]}});
    let used = |command| {
        said("assistant", json!({"type": "tool_use", "name": "Shell", "input": shell(command)}))
    };
    let text = |role, text: &str| said(role, json!({"type": "text", "text": text}));
    let transcript = format!("../home/p/subagents/{CHILD}.jsonl");
    repo.write(
        &transcript,
        lines([
            text("user", task),
            used("cat note.txt"),
            used("cat notes.txt"),
            text("assistant", "Hello."),
        ]),
    );
    let stop = json!({"subagent_type": "reader", "status": "completed", "task": task, "summary": "Hello.", "agent_transcript_path": repo.path(&transcript)});
    assert_eq!(fire("subagentStop", stop), json!({}));
    fire("sessionEnd", Value::Null);
    repo.penta(&["library", "import", &transcript]).ok();
    assert_eq!(repo.archived(), ["reader success 2/1"]);
    let run = &repo.json(&["library", "list"])[0];
    assert!(run["task"] == "Read the minutes" && run["given"]["rules"]["r1"].is_string(), "{run}");

    repo.stage("reader", "retired");
    assert_eq!(fire("subagentStart", child)["permission"], "deny");
    let start = with(&base, "sessionStart", Value::Null);
    assert!(repo.hook("claude-code", &start)["additional_context"].is_string());
    repo.write(".cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "penta hook cursor"}]}}"#);
    assert_eq!(repo.hook("claude-code", &start), Value::Null);
}

#[test]
fn hermes_names_children_by_tag_and_keeps_no_secret_in_its_log() {
    let (repo, goal) = (taught(), "[agent: reader] Read the minutes");
    let fire =
        |event, own| repo.hook("hermes", &with(&json!({"platform": "subagent"}), event, own));
    let start = |id: &str| {
        fire("subagent_start", json!({"parent_session_id": "p", "child_session_id": id}));
        let history = json!([{"role": "user", "content": goal}]);
        fire(
            "pre_llm_call",
            json!({"session_id": id, "is_first_turn": true, "user_message": goal, "conversation_history": history}),
        )
    };
    holds(start("c1")["context"].as_str().unwrap(), &["notes.txt", "List the folder"], &[]);
    let result =
        json!({"output": format!("bad token=\"ghp_{}\"", "a1B2".repeat(9)), "exit_code": 1})
            .to_string();
    fire(
        "post_tool_call",
        json!({"session_id": "c1", "tool_name": "terminal", "args": {"command": "ls"}, "tool_call_id": "1", "result": result}),
    );
    fire(
        "subagent_stop",
        json!({"parent_session_id": "p", "child_session_id": "c1", "child_status": "interrupted"}),
    );
    assert_eq!(repo.archived(), ["reader unknown 1/1"]);
    holds(&repo.all_objects(), &["[redacted:token]"], &["a1B2"]);
    holds(&kept_by_hooks(&repo), &["[redacted:token]"], &["a1B2"]);

    fire(
        "subagent_stop",
        json!({"parent_session_id": "p", "child_session_id": "c2", "child_status": "completed", "child_summary": "A vote."}),
    );
    holds(start("c3")["context"].as_str().unwrap(), &["Found earlier: A vote."], &[]);
    repo.stage("reader", "retired");
    let batch = json!({"session_id": "p", "tool_name": "delegate_task", "args": {"tasks": [{"goal": "Other"}, {"goal": goal}]}});
    assert_eq!(fire("pre_tool_call", batch)["action"], "block");
}

#[test]
fn a_secret_in_one_payload_is_removed_from_the_others() {
    let repo = Sandbox::new();
    let fire =
        |event, own| repo.hook("hermes", &with(&json!({"platform": "subagent"}), event, own));
    let history = json!([{"role": "user", "content": "Unlock it"}]);
    fire("subagent_start", json!({"parent_session_id": "p", "child_session_id": "c"}));
    fire(
        "pre_llm_call",
        json!({"session_id": "c", "is_first_turn": true, "user_message": "Unlock it", "conversation_history": history}),
    );
    for command in ["./unlock heron42lake", "export DB_PASSWORD=heron42lake"] {
        fire(
            "post_tool_call",
            json!({"session_id": "c", "tool_name": "terminal", "args": {"command": command}, "tool_call_id": command, "result": "ok"}),
        );
    }
    fire(
        "subagent_stop",
        json!({"parent_session_id": "p", "child_session_id": "c", "child_status": "completed", "child_summary": "heron42lake works."}),
    );
    assert_eq!(repo.archived().len(), 1);
    holds(&repo.all_objects(), &["./unlock [redacted:password]"], &["heron42lake"]);
    holds(&kept_by_hooks(&repo), &["./unlock [redacted:password]"], &["heron42lake"]);
}

#[test]
fn hermes_leaves_other_projects_alone() {
    let repo = Sandbox::empty();
    let turn = json!({"hook_event_name": "pre_llm_call", "session_id": "s", "is_first_turn": true});
    assert_eq!(
        [repo.hook("hermes", &turn), repo.at("../elsewhere").hook("hermes", &turn)],
        [Value::Null, Value::Null]
    );
    assert!(!repo.path(".git/penta").exists());
}

#[test]
fn prime_agents_children_are_sessions_below_the_top() {
    let repo = taught();
    let session = json!({"id": "c", "name": "reader", "file": "c.jsonl", "header": {"rlmDepth": 1, "parentSession": "p.jsonl"}});
    let fire = |event, own| {
        repo.hook("prime-agent", &with(&json!({"session": session}), event, json!({"event": own})))
    };
    let answer =
        fire("before_agent_start", json!({"prompt": "[task from parent]\n\nRead the minutes"}));
    holds(answer["message"]["content"].as_str().unwrap(), &["notes.txt", "List the folder"], &[]);
    fire("session_shutdown", Value::Null);
    assert_eq!(column(&repo.json(&["library", "list"]), "task"), ["Read the minutes"]);
    repo.stage("reader", "retired");
    assert_eq!(
        fire("tool_call", json!({"input": {"code": "await rlm(f('x'), name='reader')"}}))["block"],
        true
    );
}

fn kept_by_hooks(repo: &Sandbox) -> String {
    let files = walkdir::WalkDir::new(repo.path(".git/penta/hooks")).into_iter().flatten();
    files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}
