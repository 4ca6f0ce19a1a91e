//! Tests where the hooks of Codex, Cursor, Hermes and PrimeAgent differ from Claude Code's.

use serde_json::{Value, json};

use super::with_notes_and_rules;
use crate::knowledge::memory::assert_contains;
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, column, pick, row};

/// Builds a payload from the fields that every event shares, an event's name and its own fields.
fn payload(base: &Value, event: &str, fields: Value) -> Value {
    let mut payload = base.clone();
    payload["hook_event_name"] = event.into();
    payload.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
    payload
}

#[test]
fn codex_picks_notes_by_the_tasks_name_when_its_message_is_encrypted() {
    let repo = with_notes_and_rules();
    let fire =
        |event, fields| repo.hook("codex", &payload(&json!({"session_id": "s"}), event, fields));
    let input = json!({"agent_type": "reader", "message": "gAAAAB".repeat(20), "task_name": "read_minutes"});
    fire("PreToolUse", json!({"tool_name": "collaborationspawn_agent", "tool_input": input}));
    let answer = fire("SubagentStart", json!({"agent_id": "c", "agent_type": "reader"}));
    assert_contains(&answer.to_string(), &["notes.txt", "List the folder"], &[]);
}

#[test]
fn cursor_takes_context_with_the_task_and_results_from_its_tool_hooks() {
    const CHILD: &str = "11111111-2222-3333-4444-555555555555";
    let repo = with_notes_and_rules();
    let base = json!({"conversation_id": "p", "cursor_version": "3.17.8", "workspace_roots": [repo.dir], "transcript_path": null});
    let fire = |event, fields| repo.hook("cursor", &payload(&base, event, fields));
    assert_contains(
        fire("sessionStart", Value::Null)["additional_context"].as_str().unwrap(),
        &["--set-upstream"],
        &[],
    );
    let input =
        json!({"subagent_type": "reader", "prompt": "Read the minutes", "description": "Read"});
    for tool in ["Subagent", "mcp_task"] {
        let call = json!({"conversation_id": tool, "tool_name": tool, "tool_input": input});
        assert!(fire("preToolUse", call)["updated_input"].is_object(), "{tool}");
    }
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
    for (command, event, result) in [
        ("cat note.txt", "postToolUseFailure", json!({"error_message": "No such file"})),
        ("cat notes.txt", "postToolUse", json!({"tool_output": r#"{"exitCode":0}"#})),
    ] {
        let tool_call = payload(&base, event, call(command));
        repo.hook("cursor", &payload(&tool_call, event, result));
    }
    let message = |role, block| json!({"role": role, "message": {"content": [block]}});
    let shell_message = |command| {
        message("assistant", json!({"type": "tool_use", "name": "Shell", "input": shell(command)}))
    };
    let text = |role, text: &str| message(role, json!({"type": "text", "text": text}));
    let transcript = format!("../home/p/subagents/{CHILD}.jsonl");
    repo.write(
        &transcript,
        lines([
            text("user", task),
            shell_message("cat note.txt"),
            shell_message("cat notes.txt"),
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

    repo.set_stage("reader", "retired");
    assert_eq!(fire("subagentStart", child)["permission"], "deny");
    let start = payload(&base, "sessionStart", Value::Null);
    assert!(repo.hook("claude-code", &start)["additional_context"].is_string());
    repo.write(".cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "penta hook cursor"}]}}"#);
    assert_eq!(repo.hook("claude-code", &start), Value::Null);
}

#[test]
fn a_cursor_sub_agent_with_no_transcript_gets_the_calls_that_were_logged_under_another_id() {
    let repo = Sandbox::new();
    let base = json!({"conversation_id": "p", "workspace_roots": [repo.dir]});
    let fire = |event, fields| repo.hook("cursor", &payload(&base, event, fields));
    let child = json!({"subagent_id": "call-1", "subagent_type": "reader", "task": "Read", "summary": "Hello."});
    fire("subagentStart", child.clone());
    for conversation in ["p", "child"] {
        fire("postToolUse", json!({"conversation_id": conversation, "tool_name": "Read"}));
    }
    fire("subagentStop", child);
    assert_eq!(repo.archived(), ["reader success 1/0"]);
}

#[test]
fn parallel_cursor_sub_agents_with_one_task_get_the_calls_that_name_their_parents_call() {
    let repo = Sandbox::new();
    let base = json!({"conversation_id": "p", "workspace_roots": [repo.dir]});
    let fire = |event, fields| repo.hook("cursor", &payload(&base, event, fields));
    let child = |agent| json!({"subagent_id": format!("call-{agent}"), "subagent_type": agent, "task": "Look", "summary": "Seen."});
    for agent in ["reader", "writer"] {
        fire("subagentStart", child(agent));
    }
    for (agent, event) in [("writer", "postToolUseFailure"), ("reader", "postToolUse")] {
        let call = json!({"conversation_id": agent, "parent_tool_call_id": format!("call-{agent}"), "tool_name": "Read"});
        fire(event, call);
        fire("subagentStop", child(agent));
    }
    let runs = repo.json(&["library", "list"]);
    let calls = |agent| pick(row(&runs, "agent", agent), &["tool_calls", "tool_errors"]);
    assert_eq!([calls("reader"), calls("writer")], [json!([1, 0]), json!([1, 1])]);
}

#[test]
fn parallel_cursor_sub_agents_get_their_own_calls_through_transcripts_that_no_event_names() {
    let repo = Sandbox::new();
    let parent = repo.path("../home/p/p.jsonl");
    let base =
        json!({"conversation_id": "p", "workspace_roots": [repo.dir], "transcript_path": parent});
    let fire = |event, fields| repo.hook("cursor", &payload(&base, event, fields));
    let child = |agent| json!({"subagent_id": format!("call\n{agent}"), "subagent_type": agent, "task": format!("Be a {agent}"), "agent_transcript_path": null});
    let message = |role, block| json!({"role": role, "message": {"content": [block]}});
    for agent in ["reader", "writer"] {
        fire("subagentStart", child(agent));
    }
    for (agent, event) in [("writer", "postToolUseFailure"), ("reader", "postToolUse")] {
        let id = format!("{agent:0<36}");
        fire(event, json!({"conversation_id": id, "tool_name": "Read", "transcript_path": null}));
        let rows = [
            message(
                "user",
                json!({"type": "text", "text": format!("<user_query>\nBe a {agent}\n</user_query>")}),
            ),
            message("assistant", json!({"type": "tool_use", "name": "Read"})),
            message("assistant", json!({"type": "text", "text": "Done."})),
        ];
        repo.write(&format!("../home/p/subagents/{id}.jsonl"), lines(rows));
    }
    for agent in ["reader", "writer"] {
        fire("subagentStop", child(agent));
    }
    let runs = repo.json(&["library", "list"]);
    let calls = |agent| pick(row(&runs, "agent", agent), &["tool_calls", "tool_errors"]);
    assert_eq!([calls("reader"), calls("writer")], [json!([1, 0]), json!([1, 1])]);
}

#[test]
fn hermes_names_children_by_tag_and_keeps_no_secret_in_its_log() {
    let repo = with_notes_and_rules();
    let goal = "[agent: reader] Read the minutes";
    let fire = |event, fields| {
        repo.hook("hermes", &payload(&json!({"platform": "subagent"}), event, fields))
    };
    let start = |id: &str| {
        fire("subagent_start", json!({"parent_session_id": "p", "child_session_id": id}));
        let history = json!([{"role": "user", "content": goal}]);
        fire(
            "pre_llm_call",
            json!({"session_id": id, "is_first_turn": true, "user_message": goal, "conversation_history": history}),
        )
    };
    assert_contains(
        start("c1")["context"].as_str().unwrap(),
        &["notes.txt", "List the folder"],
        &[],
    );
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
    assert_contains(&repo.all_objects(), &["[redacted:token]"], &["a1B2"]);
    assert_contains(&hook_log_text(&repo), &["[redacted:token]"], &["a1B2"]);

    fire(
        "subagent_stop",
        json!({"parent_session_id": "p", "child_session_id": "c2", "child_status": "completed", "child_summary": "A vote."}),
    );
    assert_contains(start("c3")["context"].as_str().unwrap(), &["Found earlier: A vote."], &[]);
    repo.set_stage("reader", "retired");
    let batch = json!({"session_id": "p", "tool_name": "delegate_task", "args": {"tasks": [{"goal": "Other"}, {"goal": goal}]}});
    assert_eq!(fire("pre_tool_call", batch)["action"], "block");
}

#[test]
fn a_secret_in_one_payload_is_removed_from_the_others() {
    let repo = Sandbox::new();
    let fire = |event, fields| {
        repo.hook("hermes", &payload(&json!({"platform": "subagent"}), event, fields))
    };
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
    assert_contains(&repo.all_objects(), &["./unlock [redacted:password]"], &["heron42lake"]);
    assert_contains(&hook_log_text(&repo), &["./unlock [redacted:password]"], &["heron42lake"]);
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
fn a_nested_prime_agent_session_is_treated_as_a_child() {
    let repo = with_notes_and_rules();
    let session = json!({"id": "c", "name": "reader", "file": "c.jsonl", "header": {"rlmDepth": 1, "parentSession": "p.jsonl"}});
    let fire = |event, fields| {
        repo.hook(
            "prime-agent",
            &payload(&json!({"session": session}), event, json!({"event": fields})),
        )
    };
    let answer =
        fire("before_agent_start", json!({"prompt": "[task from parent]\n\nRead the minutes"}));
    assert_contains(
        answer["message"]["content"].as_str().unwrap(),
        &["notes.txt", "List the folder"],
        &[],
    );
    fire("session_shutdown", Value::Null);
    assert_eq!(column(&repo.json(&["library", "list"]), "task"), ["Read the minutes"]);
    repo.set_stage("reader", "retired");
    assert_eq!(
        fire("tool_call", json!({"input": {"code": "await rlm(f('x'), name='reader')"}}))["block"],
        true
    );
}

fn hook_log_text(repo: &Sandbox) -> String {
    let files = walkdir::WalkDir::new(repo.path(".git/penta/hooks")).into_iter().flatten();
    files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}
