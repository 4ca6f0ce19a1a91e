//! Tests the import of formats that do not flag failed calls: OpenAI chat, ATIF and Cursor.

use serde_json::{Value, json};

use super::{assert_grows, imported, only_run, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

pub fn says(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}

pub fn calls(id: &str, tool: &str) -> Value {
    let function = json!({"name": tool, "arguments": r#"{"command": "make"}"#});
    json!({"role": "assistant", "content": null, "tool_calls": [{"id": id, "function": function}]})
}

pub fn result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

fn chat(id: &str, answer: &str) -> Vec<Value> {
    vec![
        says("system", "Be brief"),
        says("user", "Build it"),
        calls(id, "sh"),
        result(id, "Error: no rule"),
        says("assistant", answer),
    ]
}

#[test]
fn chat_messages_are_read_in_every_layout() {
    let messages = chat("call_Zk3hQ9x7Lm2Pw8Rt", "Sorry");
    for rows in [messages.clone(), vec![json!(messages)], vec![json!({"messages": messages})]] {
        let run = imported(rows);
        assert_eq!(pick(&run, &["agent", "task"]), json!(["main", "Build it"]));
        assert_eq!(
            step_summaries(&run),
            ["tool_call: sh", "error: Error: no rule", "final_answer: Sorry"]
        );
        assert_eq!(run["timeline"][0]["input"], json!({"command": "make"}));
    }
    assert_grows(&messages, 3);
}

#[test]
fn attempts_at_one_task_stay_apart_even_when_they_open_alike() {
    for id in ["1", "call_Zk3hQ9x7Lm2Pw8Rt"] {
        let attempts = [chat(id, "Sorry"), chat(id, "No luck")];
        for rows in
            [attempts.clone().map(|it| json!(it)), attempts.map(|it| json!({"messages": it}))]
        {
            assert_eq!(Sandbox::empty().import(lines(rows))["added"], 2);
        }
    }
}

#[test]
fn a_tagged_task_makes_a_child_and_legacy_function_calls_are_read() {
    let run = imported([
        says("User ", "[agent: builder] Build it"),
        json!({"role": "assistant", "function_call": {"name": "sh", "arguments": "{broken"}}),
        json!({"role": "function", "name": "sh", "content": "ValueError: bad"}),
    ]);
    assert_ne!(run["agent"], "main");
    assert_eq!(pick(&run, &["tool_calls", "outcome"]), json!([1, "failure"]));
}

#[test]
fn only_a_tag_that_names_an_agent_makes_a_child() {
    for (task, agent) in [
        ("[agent：builder] Build it", "builder"),
        ("Start each task with [agent: NAME]", "main"),
        ("[agent: main] Build it", "main"),
    ] {
        assert_eq!(
            imported([says("user", task), says("assistant", "Done")])["agent"],
            agent,
            "{task}"
        );
    }
}

#[test]
fn only_a_result_that_says_it_failed_is_an_error() {
    let cases = [
        ("Traceback (most recent call last):\n  x", true),
        (r#"{"error": {"code": 404}}"#, true),
        (r#"{"success": false}"#, true),
        ("<returncode>1</returncode>", true),
        ("no rule\n[Command finished with exit code 2]", true),
        ("Error: a log line\n[Command finished with exit code 0]", false),
        ("Error handling is described below", false),
        ("a.log:3: Error: disk full", false),
        (r#"{"error": null, "rows": []}"#, false),
        (r#"{"error": 0.02}"#, false),
    ];
    let steps = cases.iter().flat_map(|(text, _)| [calls("1", "sh"), result("1", text)]);
    let run = imported(steps);
    for (n, (text, is_error)) in cases.into_iter().enumerate() {
        assert_eq!(run["timeline"][2 * n + 1]["type"] == "error", is_error, "{text}");
    }
}

fn trajectory(steps: &[Value]) -> Value {
    json!({"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {"name": "builder", "model_name": "m"}, "steps": steps})
}

fn steps() -> Vec<Value> {
    vec![
        json!({"source": "system", "message": "Be brief"}),
        json!({"source": "user", "message": [{"type": "text", "text": "Build it"}]}),
        json!({
            "source": "agent", "message": "", "reasoning_content": "Hm",
            "tool_calls": [{"tool_call_id": "1", "function_name": "sh", "arguments": {}}],
            "observation": {"results": [{"content": "Error: no rule"}]},
            "metrics": {"prompt_tokens": 7, "completion_tokens": 3, "cached_tokens": 5},
        }),
        json!({"source": "agent", "message": "Sorry"}),
    ]
}

#[test]
fn an_atif_trajectory_is_a_run_of_the_agent_that_it_names() {
    let repo = Sandbox::empty();
    repo.import(format!("{:#}", trajectory(&steps()[..3])));
    assert_eq!(repo.import(format!("{:#}", trajectory(&steps())))["updated"], 1);
    let run = only_run(&repo);
    assert_eq!(
        pick(&run, &["agent", "task", "model", "tokens"]),
        json!(["builder", "Build it", "m", 10])
    );
    assert_eq!(
        step_summaries(&run),
        ["thinking: Hm", "tool_call: sh", "error: Error: no rule", "final_answer: Sorry"]
    );
}

#[test]
fn an_atif_result_may_flag_its_own_failure() {
    let mut steps = steps();
    steps[2]["observation"]["results"][0] =
        json!({"content": "No such skill", "extra": {"tool_result_is_error": true}});
    let run = imported([trajectory(&steps)]);
    assert_eq!(step_summaries(&run)[2], "error: No such skill");
    assert_eq!(pick(&run["usage"]["m"], &["input", "cache_read", "output"]), json!([2, 5, 3]));
}

#[test]
fn atif_continuations_and_sub_agents_are_runs_that_count_nothing_twice() {
    let copied: Vec<_> =
        steps().into_iter().map(|step| with(step, json!({"is_copied_context": true}))).collect();
    let child = with(trajectory(&steps()), json!({"trajectory_id": "c"}));
    let repo = Sandbox::empty();
    repo.import(lines([
        with(trajectory(&steps()), json!({"subagent_trajectories": [child]})),
        trajectory(&[copied, steps()[3..].to_vec()].concat()),
    ]));
    assert_eq!(pick(&repo.json(&["library", "stats"]), &["runs", "tool_calls"]), json!([3, 2]));
}

fn cursor() -> Vec<Value> {
    let said = |role: &str, block: Value| json!({"role": role, "message": {"content": [block]}});
    let query = "<timestamp>Monday</timestamp>\n<user_query>\nBuild it\n</user_query>";
    vec![
        said("user", json!({"type": "text", "text": query})),
        said(
            "assistant",
            json!({"type": "tool_use", "name": "Shell", "input": {"command": "make"}}),
        ),
        said("assistant", json!({"type": "text", "text": "Built\n\n[REDACTED]"})),
        json!({"type": "turn_ended", "status": "success"}),
    ]
}

#[test]
fn a_cursor_transcript_has_no_results_and_so_no_outcome() {
    let run = imported(cursor());
    assert_eq!(
        pick(&run, &["source", "agent", "task", "outcome"]),
        json!(["cursor", "main", "Build it", "unknown"])
    );
    assert_eq!(
        step_summaries(&run),
        ["context: <timestamp>Monday</timestamp>", "tool_call: Shell", "final_answer: Built"]
    );
    assert_grows(&cursor(), 2);
}

#[test]
fn a_cursor_child_is_recognised_by_its_folder() {
    let repo = Sandbox::empty();
    repo.write("../in/p/p.jsonl", lines(cursor()));
    repo.write("../in/p/subagents/c.jsonl", lines(cursor()));
    repo.penta(&["library", "import", "../in"]).ok();
    let runs = repo.json(&["library", "list"]);
    assert_ne!(row(&runs, "agent", "main")["id"], row(&runs, "agent", "general-purpose")["id"]);
}

#[test]
fn token_counts_may_be_text_or_have_a_decimal_point() {
    let messages = [says("user", "Go"), says("assistant", "Done")];
    let usage = json!({"prompt_tokens": "100", "completion_tokens": 5.0, "total_tokens": "105"});
    let openai = vec![json!({"messages": messages, "usage": usage})];
    let steps = json!([
        {"source": "user", "message": "Go"},
        {"source": "agent", "message": "Done", "metrics": usage},
    ]);
    let atif = vec![json!({"schema_version": "ATIF-v1.4", "steps": steps})];
    let hermes = vec![json!({
        "id": "s", "source": "cli", "started_at": 1_769_851_800, "messages": messages,
        "input_tokens": "100", "output_tokens": 5.0,
    })];
    let answer = with(says("assistant", "Done"), json!({"usage": {"input": "100", "output": 5.0}}));
    let pi = vec![
        json!({"type": "session", "id": "s", "cwd": "/a", "rlmDepth": 0.0}),
        json!({"type": "message", "id": "1", "message": messages[0]}),
        json!({"type": "message", "id": "2", "parentId": "1", "message": answer}),
    ];
    for rows in [openai, atif, hermes, pi] {
        let run = imported(rows);
        assert_eq!(run["tokens"], 105, "{run:#}");
    }
}
