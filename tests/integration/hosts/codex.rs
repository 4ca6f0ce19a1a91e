//! Tests the import of Codex's transcripts, which Codex calls rollouts.

use serde_json::{Value, json};

use super::{assert_grows, imported, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick};

fn entry(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-01-31T09:30:00Z", "type": kind, "payload": payload})
}

fn item(kind: &str, fields: Value) -> Value {
    entry("response_item", with(json!({"type": kind}), fields))
}

fn event(kind: &str, fields: Value) -> Value {
    entry("event_msg", with(json!({"type": kind}), fields))
}

fn parent() -> Value {
    entry("session_meta", json!({"id": "p", "source": "cli"}))
}

fn child(extra: Value) -> Value {
    let meta =
        json!({"id": "c", "session_id": "p", "parent_thread_id": "p", "agent_role": "builder"});
    entry("session_meta", with(meta, extra))
}

fn message(role: &str, text: &str) -> Value {
    item("message", json!({"role": role, "content": [{"type": "input_text", "text": text}]}))
}

fn call(id: &str) -> Value {
    item("function_call", json!({"call_id": id, "name": "shell", "arguments": r#"{"cmd":"make"}"#}))
}

fn output(id: &str, output: &str) -> Value {
    item("function_call_output", json!({"call_id": id, "output": output}))
}

fn script(id: &str, code: &str) -> Value {
    item("custom_tool_call", json!({"call_id": id, "name": "exec", "input": code}))
}

fn executed(id: &str, code: i32, output: &str) -> Value {
    let command = json!({"type": "CommandExecution", "id": id, "command": ["sh", "-lc", "make"]});
    let result = json!({"exit_code": code, "aggregated_output": output});
    event("item_completed", json!({"item": with(command, result)}))
}

fn task(payload: &str) -> Value {
    let heading = "Message Type: NEW_TASK\nTask name: /root/build_app\nSender: /root\nPayload:\n";
    let content = json!([
        {"type": "input_text", "text": heading},
        {"type": "encrypted_content", "encrypted_content": payload},
    ]);
    item(
        "agent_message",
        json!({"author": "/root", "recipient": "/root/build_app", "content": content}),
    )
}

fn token_count(total: u64, last: u64) -> Value {
    let info = json!({"total_token_usage": {"total_tokens": total}, "last_token_usage": {"total_tokens": last}});
    event("token_count", json!({"info": info}))
}

#[test]
fn an_old_rollout_keeps_its_steps_and_skips_what_was_injected() {
    let rows = [
        parent(),
        message("user", "# AGENTS.md instructions for /p\n\nBe brief"),
        message("user", "<environment_context>\n<cwd>/p</cwd></environment_context>"),
        message("user", "Build it"),
        event("user_message", json!({"message": "Build it"})),
        entry("turn_context", json!({"model": "m"})),
        item(
            "reasoning",
            json!({"summary": [{"type": "summary_text", "text": "Hm"}], "content": null}),
        ),
        call("1"),
        token_count(10, 10),
        output("1", r#"{"output":"no rule","metadata":{"exit_code":2}}"#),
        token_count(10, 10),
        call("2"),
        output("2", "exec command rejected by user"),
        message("user", "Use ninja"),
        call("3"),
        output("3", "Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1"),
        token_count(25, 15),
        entry("novelty", json!(7)),
        message("assistant", "Built"),
    ];
    let run = imported(rows.clone());
    assert_eq!(
        pick(&run, &["agent", "task", "model", "tokens"]),
        json!(["main", "Build it", "m", 25])
    );
    assert_eq!(
        step_summaries(&run).join("|"),
        "thinking: Hm|tool_call: shell|error: no rule|tool_call: shell|\
         refusal: exec command rejected by user|correction: Use ninja|tool_call: shell|\
         tool_result: Exit code: 1|final_answer: Built"
    );
    assert_grows(&rows, 8);
}

#[test]
fn a_command_counts_once_and_a_hooks_feedback_is_a_correction() {
    let run = imported([
        child(json!({})),
        message("user", "Build it"),
        call("1"),
        executed("1", 2, "no rule"),
        output("1", "Chunk ID: 1f\nProcess exited with code 2\nOutput:\nno rule"),
        message("assistant", "Done"),
        message("user", "<hook_prompt hook_run_id=\"x\">Prove it</hook_prompt>"),
    ]);
    assert_eq!(run["agent"], "builder");
    assert_eq!(
        step_summaries(&run),
        ["tool_call: shell", "error: no rule", "final_answer: Done", "correction: Prove it"]
    );
}

#[test]
fn in_code_mode_a_script_is_recorded_as_the_commands_that_it_ran() {
    let run = imported([
        child(json!({})),
        task("Build it"),
        script("1", "await tools.exec_command(a); await tools.exec_command(b)"),
        executed("exec-a", 2, "no rule"),
        executed("exec-b", 0, "built"),
        output("1", "Script completed\nOutput:\n"),
        script("2", "oops("),
        output("2", "Script failed"),
    ]);
    assert_eq!(
        step_summaries(&run).join("|"),
        "tool_call: exec_command|error: no rule|tool_call: exec_command|tool_result: built|\
         tool_call: exec|error: Script failed"
    );
    assert_eq!(run["timeline"][2]["input"], json!({"cmd": "make"}));
}

#[test]
fn a_forked_child_leaves_out_its_parents_rows_and_ciphertext() {
    let rows = [
        child(json!({"forked_from_id": "p", "subagent_history_start_ordinal": 5})),
        parent(),
        message("user", "Delegate"),
        call("1"),
        event("turn_aborted", json!({})),
        task(&format!("gAAAAAB{}==", "x-9_".repeat(20))),
        message("assistant", "Built"),
    ];
    let run =
        imported(rows.into_iter().enumerate().map(|(n, row)| with(row, json!({"ordinal": n}))));
    assert_eq!(
        pick(&run, &["agent", "task", "outcome"]),
        json!(["builder", "build_app", "success"])
    );
    assert_eq!(step_summaries(&run), ["final_answer: Built"]);

    let before_ordinals = imported([
        child(json!({"forked_from_id": "p"})),
        parent(),
        message("user", "Delegate"),
        call("1"),
        output("1", "You are the newly spawned agent. The prior history is your parent's."),
        message("user", "Build it"),
    ]);
    assert_eq!(pick(&before_ordinals, &["task", "tool_calls"]), json!(["Build it", 0]));
}

#[test]
fn an_api_error_or_an_abort_leaves_the_outcome_unknown() {
    for (last, ending) in [
        (event("task_complete", json!({"error": {"message": "500"}})), "api_error"),
        (event("turn_aborted", json!({"reason": "interrupted"})), "interrupted"),
    ] {
        let run = imported([child(json!({})), task("Go"), message("assistant", "So far"), last]);
        assert_eq!(pick(&run, &["outcome", "ending"]), json!(["unknown", ending]));
    }
}

#[test]
fn concatenated_rollouts_are_separate_runs_and_internal_sub_agents_are_skipped() {
    let helper = entry("session_meta", json!({"id": "h", "source": {"subagent": "compact"}}));
    let rows = [parent(), child(json!({})), helper].map(|meta| [meta, message("user", "Go")]);
    assert_eq!(Sandbox::empty().import(lines(rows.concat()))["added"], 2);
}
