//! Tests how Copilot CLI's history is found and read.

use serde_json::{Value, json};

use super::{assert_grows, imported, only_run, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

pub fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data, "timestamp": "2026-03-01T10:00:00Z"})
}

pub fn start(session: &str, context: Value) -> Value {
    event("session.start", json!({"sessionId": session, "context": context}))
}

pub fn prompt(text: &str) -> Value {
    event("user.message", json!({"content": text, "transformedContent": "<now/> changed"}))
}

pub fn says(text: &str) -> Value {
    event("assistant.message", json!({"content": text, "model": "claude-sonnet-4.5"}))
}

/// Builds the three events of a call. `ending` has the fields of the last one.
fn call(id: &str, tool: &str, arguments: Value, ending: Value) -> [Value; 3] {
    let request = json!({"toolCallId": id, "name": tool, "arguments": arguments});
    [
        event("assistant.message", json!({"content": "", "toolRequests": [request]})),
        event("tool.execution_start", json!({"toolCallId": id, "toolName": tool})),
        event("tool.execution_complete", with(json!({"toolCallId": id}), ending)),
    ]
}

fn prints(text: &str) -> Value {
    json!({"success": true, "result": {"content": text}})
}

pub fn shell(id: &str, command: &str, result: &str) -> [Value; 3] {
    call(id, "bash", json!({"command": command}), prints(result))
}

/// Marks events as those of a sub-agent, and puts its start and end around them.
pub fn sub_agent(id: &str, name: &str, events: Vec<Value>) -> Vec<Value> {
    let about = json!({"toolCallId": id, "agentName": name, "agentDisplayName": "kid"});
    let first = event("subagent.started", about.clone());
    let all = [first].into_iter().chain(events).chain([event("subagent.completed", about)]);
    all.map(|it| with(it, json!({"agentId": id}))).collect()
}

#[test]
fn a_command_has_its_exit_code_also_when_it_outlasts_its_call() {
    let hinted = "no rule\n<shellId: 0 completed with exit code 2>\n\n\
                  Tool \"bash\" succeeded. Additional guidance from postToolUse hooks:\nTry just.";
    let poll = |id, text| call(id, "read_bash", json!({"shellId": "1"}), prints(text));
    let feedback = "Denied by user. The user provided the following feedback: Never push";
    let denied = json!({"success": false, "error": {"message": feedback, "code": "denied"}});
    let rows = [
        &[start("s", json!({})), prompt("Build it")][..],
        &[event("user.message", json!({"content": "A skill", "source": "skill-pdf"}))],
        &shell("a", "make", hinted),
        &shell("b", "just", "<command started in background with shellId: 1>"),
        &poll("c", "step 1\n<command with shellId: 1 is still running after 5 seconds.>"),
        &poll("d", "no linker\n<shellId: 1 completed with exit code 101>"),
        &[event("user.message", json!({"content": "Use mold", "delivery": "steering"}))],
        &shell("e", "just mold", "built\n<exited with exit code 0>"),
        &call("f", "bash", json!({"command": "git push"}), denied),
        &[says("Built.")],
    ]
    .concat();
    let run = imported(rows.clone());
    assert_eq!(run["task"], "Build it");
    assert_eq!(
        step_summaries(&run),
        [
            "context: A skill",
            "tool_call: bash",
            "error: Exit code 2\nno rule",
            "tool_call: bash",
            "error: Exit code 101\nstep 1\nno linker",
            "prompt: Use mold",
            "tool_call: bash",
            "tool_result: built",
            "tool_call: bash",
            &format!("refusal: {feedback}"),
            "correction: Never push",
            "final_answer: Built.",
        ]
    );
    assert_grows(&rows, 6);
}

#[test]
fn tokens_come_from_each_request_or_else_from_the_sessions_totals() {
    let usage = json!({"inputTokens": 1000, "outputTokens": 50, "cacheReadTokens": 700, "cacheWriteTokens": 200});
    let request = event(
        "session.usage_record",
        json!({"usage": with(usage.clone(), json!({"model": "gpt-5"}))}),
    );
    let totals = event("session.shutdown", json!({"modelMetrics": {"gpt-5": {"usage": usage}}}));
    let opening = [start("s", json!({})), prompt("Go"), says("Done")];
    for rest in [vec![request, totals.clone()], vec![totals]] {
        let run = imported([&opening[..], &rest].concat());
        let kinds = pick(&run["usage"]["gpt-5"], &["input", "output", "cache_read", "cache_write"]);
        assert_eq!(kinds, json!([100, 50, 700, 200]));
    }
}

#[test]
fn requests_that_share_a_line_each_count() {
    let request = |id| {
        with(
            event("session.usage_record", json!({"usage": {"outputTokens": 5}})),
            json!({"id": id}),
        )
    };
    let rows = [start("s", json!({})), prompt("Go"), request("a"), request("b"), says("Done")];
    let repo = Sandbox::empty();
    repo.import(json!(rows).to_string());
    assert_eq!(only_run(&repo)["tokens"], 10);
}

#[test]
fn a_sub_agent_without_an_id_is_known_by_its_parents_call() {
    let [asked, began, ended] = call("t", "task", json!({"prompt": "Look"}), prints("Seen"));
    let about = json!({"toolCallId": "t", "agentName": "scout"});
    let mut own = shell("a", "ls", "x\n<exited with exit code 0>");
    own.iter_mut().for_each(|it| it["data"]["parentToolCallId"] = "t".into());
    let repo = Sandbox::empty();
    repo.import(lines(
        [
            &[start("s", json!({})), prompt("Go"), asked, began][..],
            &[event("subagent.started", about.clone())],
            &own[1..],
            &[event("subagent.completed", about), ended],
        ]
        .concat(),
    ));
    let runs = repo.json(&["library", "list"]);
    let summary = |agent| pick(row(&runs, "agent", agent), &["task", "tool_calls"]);
    assert_eq!([summary("main"), summary("scout")], [json!(["Go", 1]), json!(["Look", 1])]);
}

#[test]
fn only_this_repositorys_sessions_are_imported_and_copied_turns_count_once() {
    let repo = Sandbox::empty();
    let save = |file: &str, rows: &[Value]| {
        repo.write(&format!("../home/.copilot/session-state/{file}"), lines(rows.to_vec()));
    };
    let first_turn = [
        &[with(prompt("Build"), json!({"id": "0b9f6a52-8d0e-4c0a-9a53-7d1f6f0c1e11"}))][..],
        &shell("a", "make", "no rule\n<shellId: 0 completed with exit code 2>"),
    ]
    .concat();
    let here = json!({"cwd": repo.dir});
    save("a/events.jsonl", &[&[start("a", here.clone())], &first_turn[..]].concat());
    save("a/files/saved.jsonl", &[json!({"some": "data"})]);
    save("b/events.jsonl", &[start("b", json!({"cwd": repo.home()})), prompt("Elsewhere")]);
    let report = repo.json(&["library", "import"]);
    let found = row(&report["hosts"], "host", "Copilot CLI");
    assert_eq!(pick(found, &["found", "other_projects", "could_not_tell"]), json!([1, 1, []]));
    assert_eq!(only_run(&repo)["task"], "Build");

    let own_turn = [prompt("Why?"), says("No Makefile.")];
    save("c/events.jsonl", &[&[start("c", here)], &first_turn[..], &own_turn].concat());
    repo.penta(&["library", "import"]).ok();
    assert_eq!(row(&repo.json(&["library", "list"]), "task", "Why?")["tool_calls"], 0);
}
