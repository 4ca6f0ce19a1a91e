//! Tests the import of Codex's transcripts, which Codex calls rollouts.

use serde_json::{Value, json};

use super::{assert_grows, imported, only_run, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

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
fn an_old_rollout_keeps_its_steps_and_sets_apart_what_was_injected() {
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
        "context: # AGENTS.md instructions for /p\n\nBe brief|\
         context: <environment_context>\n<cwd>/p</cwd></environment_context>|\
         thinking: Hm|tool_call: shell|error: no rule|tool_call: shell|\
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

/// Gives the rows ordinals, starting with `first`.
fn numbered(first: usize, rows: impl IntoIterator<Item = Value>) -> String {
    lines((first..).zip(rows).map(|(n, row)| with(row, json!({"ordinal": n}))))
}

fn tool(id: &str, name: &str, input: Value) -> Value {
    item("function_call", json!({"call_id": id, "name": name, "arguments": input.to_string()}))
}

/// Lists the agent, the task, the calls and the tokens of each run, sorted by task.
fn runs(repo: &Sandbox) -> Value {
    let mut runs = repo.json(&["library", "list"]).as_array().unwrap().clone();
    runs.sort_by_key(|run| run["task"].to_string());
    runs.iter().map(|run| pick(run, &["agent", "task", "tool_calls", "tokens"])).collect()
}

fn steps_of(repo: &Sandbox, task: &str) -> Vec<String> {
    let runs = repo.json(&["library", "list"]);
    let id = row(&runs, "task", task)["id"].as_str().unwrap();
    step_summaries(&repo.json(&["library", "show", id]))
}

#[test]
fn a_forked_child_gives_its_copied_rows_to_its_parent_and_leaves_out_ciphertext() {
    let repo = Sandbox::empty();
    repo.import(numbered(
        0,
        [
            child(json!({"forked_from_id": "p", "subagent_history_start_ordinal": 5})),
            parent(),
            message("user", "Delegate"),
            call("1"),
            event("turn_aborted", json!({})),
            task(&format!("gAAAAAB{}==", "x-9_".repeat(20))),
            message("assistant", "Built"),
        ],
    ));
    assert_eq!(
        runs(&repo),
        json!([["main", "Delegate", 1, null], ["builder", "build_app", 0, null]])
    );
    assert_eq!(steps_of(&repo, "build_app"), ["final_answer: Built"]);

    let before_ordinals = Sandbox::empty();
    before_ordinals.import(lines([
        child(json!({"forked_from_id": "p"})),
        parent(),
        message("user", "Delegate"),
        call("1"),
        token_count(10, 10),
        output("1", "You are the newly spawned agent. The prior history is your parent's."),
        message("user", "Build it"),
        token_count(10, 10),
        token_count(13, 3),
    ]));
    let expected = json!([["builder", "Build it", 0, 3], ["main", "Delegate", 1, 10]]);
    assert_eq!(runs(&before_ordinals), expected);
}

#[test]
fn forks_of_forks_count_each_turn_once_in_any_order_and_without_their_parents() {
    let id = |time: u64| format!("019c0000-{time:04}-7000-8000-000000000000");
    let meta = |time, parent: Option<u64>| {
        entry("session_meta", json!({"id": id(time), "forked_from_id": parent.map(id)}))
    };
    let turn = |time: u64, task: &str| {
        vec![
            event("task_started", json!({"turn_id": id(time)})),
            message("user", task),
            call(task),
            output(task, "ok"),
            token_count(time, 10),
            message("assistant", "Done"),
        ]
    };
    let (a, b, c) = (meta(10, None), meta(20, Some(10)), meta(30, Some(20)));
    let files = [
        [vec![a.clone()], turn(11, "A"), turn(40, "Later")].concat(),
        [vec![b.clone(), a.clone()], turn(11, "A"), turn(21, "B")].concat(),
        [vec![c, b, a], turn(11, "A"), turn(21, "B"), turn(31, "C")].concat(),
    ];
    for (order, calls) in [(vec![2], 1), (vec![2, 1, 0], 2), (vec![0, 1, 2], 2)] {
        let repo = Sandbox::empty();
        for &n in &order {
            repo.import(lines(files[n].clone()));
        }
        let expected =
            json!([["main", "A", calls, calls * 10], ["main", "B", 1, 10], ["main", "C", 1, 10]]);
        assert_eq!(runs(&repo), expected, "{order:?}");
    }
}

#[test]
fn a_slow_command_gets_the_output_and_the_exit_code_of_its_polls() {
    let running = |body| format!("Process running with session ID 7\nOutput:\n{body}");
    let poll = |id| tool(id, "write_stdin", json!({"session_id": 7, "chars": ""}));
    let run = imported([
        parent(),
        message("user", "Build it"),
        call("1"),
        output("1", &running("a\n")),
        poll("2"),
        output("2", &running("b\n")),
        poll("3"),
        output("3", "Process exited with code 2\nOutput:\nno rule"),
        event("task_started", json!({})),
        message("assistant", "Looking"),
        message("user", "Try once more"),
        call("4"),
        output("4", &running("")),
        event(
            "exec_command_end",
            json!({"call_id": "4", "exit_code": 1, "aggregated_output": "c"}),
        ),
        message("assistant", "Started"),
    ]);
    assert_eq!(
        step_summaries(&run).join("|"),
        "tool_call: shell|error: a\nb\nno rule|thinking: Looking|prompt: Try once more|\
         tool_call: shell|error: c|final_answer: Started"
    );
}

#[test]
fn a_thread_that_goes_on_in_a_second_file_is_one_run_without_the_turn_that_was_taken_back() {
    let taken_back = [message("user", "Oops"), call("2"), call("3"), call("4"), call("5")];
    let first = [parent(), message("user", "Go"), call("1")].into_iter().chain(taken_back);
    let first = numbered(0, first);
    let base = json!({"thread_id": "p", "end_ordinal_exclusive": 3});
    let meta = entry("session_meta", json!({"id": "p", "history_base": base}));
    let second = numbered(3, [meta, message("user", "Edited"), message("assistant", "Done")]);
    let repo = Sandbox::empty();
    repo.write("../sessions/2026/01/31/rollout-1-p.jsonl", first);
    repo.write("../sessions/2026/02/01/rollout-2-p_q.jsonl", &second);
    repo.penta(&["library", "import", "../sessions"]).ok();
    let expected = ["tool_call: shell", "prompt: Edited", "final_answer: Done"];
    assert_eq!(step_summaries(&only_run(&repo)), expected);
    let alone = Sandbox::empty().penta_with_input(&["library", "import", "-"], second);
    alone.ok().says("begins in another file");
}

#[test]
fn a_sub_agent_is_archived_from_its_parent_and_completed_by_its_own_rollout() {
    let notice = json!({"agent_path": "c", "status": {"completed": "Built"}});
    let repo = Sandbox::empty();
    repo.import(lines([
        parent(),
        message("user", "Delegate"),
        tool("1", "spawn_agent", json!({"agent_type": "builder", "message": "Build it"})),
        output("1", r#"{"agent_id": "c"}"#),
        tool("2", "wait_agent", json!({"targets": ["c"]})),
        message("user", &format!("<subagent_notification>{notice}</subagent_notification>")),
        output("2", r#"{"status": {"c": {"completed": "Built"}}}"#),
        tool("3", "send_input", json!({"target": "c", "message": "Now test it"})),
    ]));
    assert_eq!(steps_of(&repo, "Build it"), ["final_answer: Built", "prompt: Now test it"]);
    repo.import(lines([child(json!({})), message("user", "Build it"), call("1")]));
    assert_eq!(
        runs(&repo),
        json!([["builder", "Build it", 1, null], ["main", "Delegate", 3, null]])
    );
}

#[test]
fn token_counts_may_be_text_or_have_a_decimal_point() {
    let usage = json!({"input_tokens": "100", "output_tokens": 5.0, "total_tokens": "105"});
    let info = json!({"total_token_usage": usage, "last_token_usage": usage});
    let run =
        imported([parent(), message("user", "Go"), event("token_count", json!({"info": info}))]);
    assert_eq!(run["tokens"], 105);
}

#[test]
fn cached_tokens_are_not_counted_as_input() {
    let usage = json!({"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 5, "total_tokens": 105});
    let record =
        entry("token_usage_record", json!({"response_id": "r", "model": "m", "usage": usage}));
    let run = imported([parent(), message("user", "Go"), record, token_count(105, 105)]);
    assert_eq!(pick(&run["usage"]["m"], &["input", "cache_read", "output"]), json!([40, 60, 5]));
    assert_eq!(run["tokens"], 105);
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

#[test]
fn a_rollout_whose_keys_were_sorted_gives_the_same_run() {
    let unused = entry("compacted", json!("any payload"));
    let mut rows = [parent(), message("user", "Go"), unused, call("1"), output("1", "built")];
    rows.iter_mut().for_each(Value::sort_all_objects);
    let run = imported(rows);
    assert_eq!(run["task"], "Go");
    assert_eq!(step_summaries(&run), ["tool_call: shell", "tool_result: built"]);
}
