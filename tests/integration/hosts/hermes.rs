//! Tests the import of Hermes's exports, snapshots, hook payloads and training trajectories.

use serde_json::{Value, json};

use super::chat::{calls, result, says};
use super::{imported, only_run, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick};

const FAILED: &str = r#"{"output": "no rule", "exit_code": 2, "error": null}"#;

fn history() -> Vec<Value> {
    vec![
        says("user", "Build it"),
        with(calls("1", "terminal"), json!({"reasoning": "Hm"})),
        result("1", FAILED),
        calls("2", "terminal"),
        result("2", r#"{"output": "Error: none", "exit_code": 0, "error": null}"#),
        says("assistant", "Built"),
    ]
}

fn export(messages: Vec<Value>) -> Value {
    json!({"id": "s", "source": "subagent", "started_at": 1769851800.5, "input_tokens": 7, "output_tokens": 3, "messages": messages})
}

fn plugin(event: &str, details: Value) -> Value {
    with(json!({"hook_event_name": event, "session_id": "s"}), details)
}

#[test]
fn a_session_is_one_run_from_every_source() {
    let details = json!({"platform": "subagent", "conversation_history": history()});
    let repo = Sandbox::empty();
    for source in [
        json!({"session_id": "s", "platform": "subagent", "session_start": "2026-01-31T09:30:00", "messages": history()}),
        plugin("post_llm_call", details.clone()),
        plugin("post_llm_call", json!({"tool_name": null, "tool_input": null, "extra": details})),
        export(history()),
    ] {
        repo.import(lines([source]));
        let run = only_run(&repo);
        assert_eq!(pick(&run, &["agent", "tool_errors"]), json!(["general-purpose", 1]));
        assert_eq!(
            step_summaries(&run).join("|"),
            "thinking: Hm|tool_call: terminal|error: no rule|tool_call: terminal|\
             tool_result: Error: none|final_answer: Built"
        );
    }
    assert_eq!(only_run(&repo)["tokens"], 10);
}

#[test]
fn an_interrupted_turn_is_put_together_from_its_tool_hooks() {
    let run = imported([
        plugin(
            "pre_llm_call",
            json!({"platform": "subagent", "conversation_history": history()[..1]}),
        ),
        plugin(
            "post_tool_call",
            json!({"tool_name": "terminal", "args": {}, "result": FAILED, "status": "ok"}),
        ),
        plugin("on_session_end", json!({"interrupted": true})),
    ]);
    assert_eq!(step_summaries(&run), ["tool_call: terminal", "error: no rule"]);
    assert_eq!(pick(&run, &["outcome", "ending"]), json!(["unknown", "interrupted"]));
}

#[test]
fn the_hosts_notices_are_read_as_endings_and_not_as_answers() {
    let limit =
        says("user", "You've reached the maximum number of tool-calling iterations allowed.");
    for (last, expected) in [
        (vec![says("assistant", "Operation interrupted.")], ["unknown", "interrupted"]),
        (vec![limit, says("assistant", "So far")], ["failure", "turn_limit"]),
    ] {
        let summary = vec![says("user", "[CONTEXT COMPACTION] Earlier turns")];
        let run = imported([export([summary, history()[..3].to_vec(), last].concat())]);
        assert_eq!(pick(&run, &["outcome", "ending"]), json!(expected));
        assert_eq!(run["task"], "Build it");
    }
}

#[test]
fn words_typed_in_mid_turn_are_taken_out_of_the_tools_result() {
    let words =
        "\n\n[OUT-OF-BAND USER MESSAGE, from the user]\nUse ninja\n[/OUT-OF-BAND USER MESSAGE]";
    let steered = result("1", &format!("ok{words}"));
    let run = imported([export(vec![says("user", "Go"), calls("1", "t"), steered])]);
    assert_eq!(step_summaries(&run), ["tool_call: t", "tool_result: ok", "prompt: Use ninja"]);
}

#[test]
fn hooks_keep_the_steps_that_a_compaction_has_summarized() {
    let repo = Sandbox::new();
    let fire = |event, details| {
        repo.penta_with_input(&["hook", "hermes"], plugin(event, details).to_string()).ok();
    };
    let compacted = |last: &[Value]| {
        let opening = [says("user", "Build it"), says("user", "[CONTEXT COMPACTION] Earlier")];
        json!({"conversation_history": ([&opening[..], &history()[3..], last].concat())})
    };
    fire("post_llm_call", json!({"conversation_history": history()}));
    fire("pre_llm_call", compacted(&[says("user", "Test it")]));
    fire("post_tool_call", json!({"tool_name": "terminal", "tool_call_id": "3", "result": "ok"}));
    fire("post_llm_call", compacted(&[says("user", "Test it"), says("assistant", "Tested")]));
    fire("on_session_end", json!({}));
    let steps = step_summaries(&only_run(&repo));
    assert_eq!(
        steps[5..].join("|"),
        "final_answer: Built|prompt: Test it|tool_call: terminal|tool_result: ok|final_answer: Tested"
    );
}

#[test]
fn each_kind_of_tool_error_is_recognised() {
    for (output, kind) in [
        (r#"{"error": "no such file"} [hint]"#, "error"),
        (r#"{"output": "", "exit_code": -1, "error": "BLOCKED: User denied"}"#, "refusal"),
        (r#"{"output": "a\n[Command interrupted]", "exit_code": 130}"#, "interrupt"),
        ("[Tool execution cancelled: terminal was skipped]", "cancelled"),
    ] {
        let run =
            imported([export(vec![says("user", "Go"), calls("1", "t"), result("1", output)])]);
        assert!(step_summaries(&run)[1].starts_with(kind), "{run}");
    }
}

#[test]
fn a_sharegpt_trajectory_has_its_calls_in_tags() {
    let call = r#"<tool_call>{"name": "terminal", "arguments": {"command": "make"}}</tool_call>"#;
    let reply = |content: Value| {
        format!(
            "<tool_response>\n{}\n</tool_response>",
            json!({"tool_call_id": "", "content": content})
        )
    };
    let turns = json!([
        {"from": "system", "value": format!("For example: {call}")},
        {"from": "human", "value": "Build it"},
        {"from": "gpt", "value": format!("<think>\nHm\n</think>\n{call}\n{call}")},
        {"from": "tool", "value": reply(json!({"output": "no rule", "exit_code": 2})) + &reply(json!("ok"))},
        {"from": "gpt", "value": "<think>\n</think>\nBuilt"},
    ]);
    let run = imported([json!({"conversations": turns, "model": "m", "completed": true})]);
    assert_eq!(
        step_summaries(&run).join("|"),
        "thinking: Hm|tool_call: terminal|tool_call: terminal|error: no rule|tool_result: ok|\
         final_answer: Built"
    );
    assert_eq!(run["timeline"][1]["id"], run["timeline"][3]["id"]);
    let unfinished = imported([json!({"conversations": turns, "completed": false})]);
    assert_eq!(unfinished["ending"], "interrupted");
}
