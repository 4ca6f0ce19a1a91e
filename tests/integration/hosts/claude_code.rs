//! Tests the import of made-up Claude Code transcripts, in each layout that Claude Code has used.

use serde_json::{Value, json};

use super::{imported, only_run, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, column, pick, row};

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "sessionId": "s", "message": {"role": "user", "content": content.into()}})
}

fn assistant(id: &str, block: Value) -> Value {
    let usage = json!({"input_tokens": 100, "output_tokens": 20});
    json!({"type": "assistant", "sessionId": "s", "message": {"id": id, "model": "m", "content": [block], "usage": usage}})
}

fn says(text: &str) -> Value {
    assistant(text, json!({"type": "text", "text": text}))
}

fn calls(id: &str, tool: &str, input: Value) -> Value {
    assistant(id, json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
}

fn bash(id: &str, command: &str) -> Value {
    calls(id, "Bash", json!({"command": command}))
}

fn result(id: &str, output: &str, is_error: bool) -> Value {
    user(
        json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]),
    )
}

fn child(id: &str, rows: Vec<Value>) -> String {
    lines(rows.into_iter().map(|row| with(row, json!({"isSidechain": true, "agentId": id}))))
}

fn parent(report: Value) -> String {
    let spawn = calls("t", "Agent", json!({"subagent_type": "reader", "prompt": "Read it"}));
    lines([
        user("Please delegate"),
        spawn,
        with(result("t", "ok", false), json!({"toolUseResult": report})),
        says("Done"),
    ])
}

fn reader_rows() -> Vec<Value> {
    vec![
        user("Read it"),
        bash("1", "cat a"),
        result("1", "no such file", true),
        bash("2", "cat b"),
        result("2", "hi", false),
        says("It says hi"),
    ]
}

#[test]
fn each_sub_agent_is_a_run_of_its_own_in_every_layout() {
    let report = json!({"status": "completed", "agentId": "c"});
    let chained = reader_rows().into_iter().enumerate().map(|(n, row)| {
        with(row, json!({"isSidechain": true, "uuid": n.to_string(), "parentUuid": n.checked_sub(1).map(|n| n.to_string())}))
    });
    for (file, text) in [
        ("s/subagents/agent-c.jsonl", child("c", reader_rows())),
        ("agent-c.jsonl", child("c", reader_rows())),
        ("s.jsonl", parent(json!({})) + &lines(chained)),
    ] {
        let repo = Sandbox::empty();
        repo.write("../in/s.jsonl", parent(report.clone()));
        repo.write(&format!("../in/{file}"), text);
        repo.penta(&["library", "import", "../in"]).ok().says("Added 2 runs");
        let runs = repo.json(&["library", "list"]);
        let keys = ["task", "outcome", "verified", "tool_calls", "tool_errors", "tokens"];
        assert_eq!(
            pick(row(&runs, "agent", "reader"), &keys),
            json!(["Read it", "success", false, 2, 1, 360]),
            "{file}"
        );
        assert_eq!(row(&runs, "agent", "main")["tool_calls"], 1);
    }
}

#[test]
fn the_sidecar_names_the_agent_and_an_offloaded_result_is_read() {
    let repo = Sandbox::empty();
    let preview =
        "<persisted-output>\nOutput too large. Full output saved to: /elsewhere/big.txt\n\nPreview";
    repo.write(
        "../s/subagents/agent-c.jsonl",
        child("c", vec![user("Go"), bash("1", "ls"), result("1", preview, false)]),
    );
    repo.write("../s/subagents/agent-c.meta.json", r#"{"agentType": "plugin:helper"}"#);
    repo.write("../s/tool-results/big.txt", "all of it");
    assert_eq!(repo.json(&["library", "import", "../s"])["skipped"], json!([]));
    let run = only_run(&repo);
    assert_eq!(
        (&run["agent"], &run["timeline"][1]["output"]),
        (&json!("plugin:helper"), &json!("all of it"))
    );
}

#[test]
fn the_ending_that_the_host_reports_overrides_the_inferred_outcome() {
    let api_error = with(says("API Error: 500"), json!({"isApiErrorMessage": true}));
    for (report, last, expected) in [
        (
            json!({"status": "completed", "agentId": "c", "turnLimit": {}}),
            says("So far"),
            ["failure", "turn_limit"],
        ),
        (json!("Error"), api_error, ["unknown", "api_error"]),
        (json!({}), user("[Request interrupted by user]"), ["unknown", "interrupted"]),
    ] {
        let repo = Sandbox::empty();
        repo.write("../s.jsonl", parent(report));
        repo.write(
            "../s/subagents/agent-c.jsonl",
            child("c", [reader_rows(), vec![last]].concat()),
        );
        repo.penta(&["library", "import", "../s"]).ok();
        assert_eq!(pick(&only_run(&repo), &["outcome", "ending"]), json!(expected));
    }
}

#[test]
fn a_child_that_never_stops_is_one_unknown_run_until_it_grows() {
    let repo = Sandbox::empty();
    let started = child("c", reader_rows()[..2].to_vec()) + "{\"type\":\"user\",\"mess";
    repo.penta_with_input(&["library", "import", "-"], &started)
        .ok()
        .says("<stdin>:3: the JSON stops");
    assert_eq!(repo.import(&started)["unchanged"], 1);
    assert_eq!(only_run(&repo)["outcome"], "unknown");
    assert_eq!(repo.import(child("c", reader_rows()))["updated"], 1);
    assert_eq!(only_run(&repo)["outcome"], "success");
}

#[test]
fn internal_model_calls_of_the_host_and_of_penta_are_not_runs() {
    let repo = Sandbox::empty();
    repo.write(
        "../in/agent-acompact-1.jsonl",
        child("acompact-1", vec![user("Summarise"), says("Summary")]),
    );
    repo.write("../in/agent-x.jsonl", child("x", vec![user("Suggest"), says("This")]));
    repo.write("../in/agent-x.meta.json", r#"{"agentType": ""}"#);
    repo.write("../in/own.jsonl", lines([user("[penta:internal] Review this"), says("Fine")]));
    repo.penta(&["library", "import", "../in"])
        .ok()
        .says("Added 0 runs")
        .says("compaction")
        .says("penta's own model call");
    assert_eq!(repo.json(&["cluster", "list"]), json!([]));
}

#[test]
fn a_conversation_keeps_the_persons_words_local_and_tells_errors_apart() {
    let repo = Sandbox::empty();
    let refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse a branch";
    repo.import(lines([
        with(
            user("This session is being continued from before"),
            json!({"isCompactSummary": true}),
        ),
        user("<command-name>/model</command-name><command-args>big</command-args>"),
        user("<task-notification>done</task-notification>"),
        user("<system-reminder>x</system-reminder>Fix my typo"),
        bash("1", "git push"),
        result("1", refusal, true),
        bash("2", "ls"),
        result("2", "<tool_use_error>Sibling tool call errored</tool_use_error>", true),
        json!({"type": "api-request-blob", "message": {"role": "user", "content": "a copy"}}),
        says("Fixed"),
    ]));
    let run = only_run(&repo);
    assert_eq!(
        pick(&run, &["task", "outcome", "tool_errors"]),
        json!(["Fix my typo", "unknown", 2])
    );
    assert_eq!(column(&run["timeline"], "type")[..3], ["context"; 3]);
    assert_eq!(
        column(&run["timeline"], "type")[3..],
        ["tool_call", "error", "correction", "tool_call", "error", "final_answer"]
    );
    assert_eq!(
        [&run["timeline"][4]["kind"], &run["timeline"][5]["text"], &run["timeline"][7]["kind"]],
        ["refusal", "use a branch", "cancelled"]
    );
    assert!(!repo.journal_text().contains("typo") && !repo.journal_text().contains("use a branch"));
}

#[test]
fn a_conversation_that_goes_on_after_an_answer_updates_its_run() {
    let repo = Sandbox::empty();
    let first = lines([user("One"), says("Done")]);
    repo.import(&first);
    assert_eq!(repo.import(first + &lines([user("Two"), bash("1", "ls")]))["updated"], 1);
    assert_eq!(pick(&only_run(&repo), &["outcome", "tool_calls"]), json!(["unknown", 1]));
}

#[test]
fn words_typed_in_mid_turn_are_kept_once_in_either_form() {
    let queue = |operation: &str, content: Value| json!({"type": "queue-operation", "operation": operation, "content": content});
    let attached = json!({"type": "attachment", "sessionId": "s",
        "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "use yarn"}});
    for own_row in [None, Some(attached)] {
        let before = [
            user("Install"),
            bash("1", "ls"),
            queue("enqueue", json!("taken back")),
            queue("popAll", json!("taken back")),
            queue("enqueue", json!(r#"{"task_id":"a"}"#)),
            queue("enqueue", json!("use yarn")),
            result("1", "ok", false),
            queue("remove", Value::Null),
            queue("remove", Value::Null),
        ];
        let run = imported(before.into_iter().chain(own_row).chain([says("Done")]));
        assert_eq!(step_summaries(&run)[2..], ["prompt: use yarn", "final_answer: Done"]);
    }
}

#[test]
fn a_typed_answer_to_a_question_is_a_prompt_and_a_picked_one_is_not() {
    let question =
        |text: &str| json!({"question": text, "options": [{"label": "A"}, {"label": "B"}]});
    let answered = json!({"questions": [question("One?"), question("Two?")],
        "answers": {"One?": "B, A", "Two?": "A, but keep the old name"}});
    let run = imported([
        user("Rename it"),
        calls("1", "AskUserQuestion", json!({})),
        with(result("1", "answered", false), json!({"toolUseResult": answered})),
        says("Done"),
    ]);
    assert_eq!(step_summaries(&run)[2..], ["prompt: but keep the old name", "final_answer: Done"]);
}

#[test]
fn what_programs_add_to_a_prompt_is_kept_apart_and_stays_out_of_the_journal() {
    let wrapped = "<desk_rules>\nBOILERPLATE\n</desk_rules>\n\nFix <b>my</b> typo";
    let plan = "Implement the following plan:\n\n# Plan: Cache the index\n\nBOILERPLATE";
    let command = "<command-name>/ship</command-name>\n<command-args>now</command-args>";
    let output = "<local-command-stdout>BOILERPLATE</local-command-stdout>";
    let expansion = with(user("BOILERPLATE"), json!({"isMeta": true}));
    for (opening, task) in [
        (vec![user(wrapped)], "Fix <b>my</b> typo"),
        (vec![user(plan)], "Cache the index"),
        (vec![user(command), expansion], "/ship now"),
        (vec![user(command), user(output)], "/ship now"),
    ] {
        let repo = Sandbox::new();
        repo.configure("library: {share_prompts: true}");
        repo.commit("Share prompts");
        repo.penta(&["trust"]).ok();
        let closing = [
            says("Done"),
            user("Operation stopped by hook: busy"),
            user("<command-name>/exit</command-name>"),
            user("<local-command-stdout>Bye</local-command-stdout>"),
        ];
        repo.import(lines(opening.into_iter().chain(closing)));
        let run = only_run(&repo);
        assert_eq!(pick(&run, &["task", "outcome"]), json!([task, "success"]));
        assert_eq!(column(&run["timeline"], "type"), ["context", "final_answer"]);
        assert!(step_summaries(&run)[0].contains("BOILERPLATE"));
        assert!(repo.journal_text().contains(task) && !repo.journal_text().contains("BOILERPLATE"));
    }
}

#[test]
fn a_sub_agents_task_and_follow_up_lose_the_hosts_wrappers() {
    let meta = |text: &str| with(user(text), json!({"isMeta": true}));
    let follow_up = "The coordinator sent a message while you were working:\nAgain\n\nAddress this before completing your current task.";
    let parents_call =
        calls("t", "Agent", json!({"subagent_type": "fork", "prompt": "Count\nall"}));
    for opening in [
        vec![
            parents_call,
            user("<fork-boilerplate>x</fork-boilerplate>\nYour directive: Count\nall"),
        ],
        vec![user("<teammate-message teammate_id=\"team-lead\">\nCount\nall\n</teammate-message>")],
        vec![user("[Workflow harness] The computed task text follows:\n  Count\n  all")],
        vec![meta("Base directory for this skill: /p\n\nCount\nall")],
    ] {
        let repo = Sandbox::empty();
        repo.import(child("c", [opening, vec![says("1"), meta(follow_up), says("2")]].concat()));
        let run = only_run(&repo);
        assert_eq!(run["task"].as_str().unwrap().replace('\n', " "), "Count all");
        let mut steps = step_summaries(&run);
        steps.retain(|step| !step.starts_with("context"));
        assert_eq!(steps, ["final_answer: 1", "correction: Again", "final_answer: 2"]);
    }
}

/// Builds the rows in which a parent's transcript repeats the steps of the sub-agent `c`.
fn progress(steps: &[Value]) -> Vec<Value> {
    let repeat = |step: &Value| {
        json!({"type": "progress", "sessionId": "s", "parentToolUseID": "t",
            "data": {"type": "agent_progress", "agentId": "c", "prompt": "Read it", "message": step}})
    };
    steps.iter().map(repeat).collect()
}

#[test]
fn a_sub_agent_without_a_file_is_a_partial_run_until_its_file_turns_up() {
    let spawn = calls("t", "Agent", json!({"subagent_type": "reader", "prompt": "Read it"}));
    let reported = |report: Value| with(result("t", "ok", false), json!({"toolUseResult": report}));
    let completed = reported(json!({"status": "completed", "agentId": "c",
        "content": [{"type": "text", "text": "Hi"}], "usage": {"input_tokens": 7}}));
    let launched = reported(json!({"status": "async_launched", "agentId": "c"}));
    let notified = |status: &str| {
        user(format!(
            "<task-notification><task-id>c</task-id><status>{status}</status><result>Hi</result>\
             <usage><total_tokens>9</total_tokens></usage></task-notification>"
        ))
    };
    let steps = progress(&reader_rows()[..5]);
    let stopped = result("t", "[Request interrupted by user for tool use]", true);
    for (between, expected, last) in [
        (vec![completed.clone()], json!(["completed", 0, 7]), "final_answer: Hi"),
        (
            [steps.clone(), vec![completed]].concat(),
            json!(["completed", 2, 247]),
            "final_answer: Hi",
        ),
        ([steps, vec![stopped]].concat(), json!(["interrupted", 2, 240]), "tool_result: hi"),
        (
            vec![launched.clone(), notified("completed")],
            json!(["completed", 0, 9]),
            "final_answer: Hi",
        ),
        (
            vec![reported(
                json!({"status": "completed", "agentId": "c", "usage": {"input_tokens": 7},
                "content": [{"type": "text", "text": "Prompt is too long"}]}),
            )],
            json!(["api_error", 0, 7]),
            "thinking: Prompt is too long",
        ),
        (vec![launched, notified("killed")], json!(["interrupted", 0, 9]), "thinking: Hi"),
    ] {
        let repo = Sandbox::empty();
        let parent = lines([vec![user("Go"), spawn.clone()], between, vec![says("Done")]].concat());
        let reader = || {
            let runs = repo.json(&["library", "list"]);
            assert_eq!(runs.as_array().unwrap().len(), 2, "{runs:#}");
            assert_eq!(
                pick(row(&runs, "agent", "main"), &["tool_calls", "tokens"]),
                json!([1, 240])
            );
            repo.json(&["library", "show", row(&runs, "agent", "reader")["id"].as_str().unwrap()])
        };
        repo.import(&parent);
        let partial = reader();
        assert_eq!(pick(&partial, &["task", "partial"]), json!(["Read it", true]));
        assert_eq!(pick(&partial, &["ending", "tool_calls", "tokens"]), expected);
        assert_eq!(step_summaries(&partial).last().unwrap(), last);

        repo.write("../s.jsonl", &parent);
        repo.write("../s/subagents/agent-c.jsonl", child("c", reader_rows()));
        repo.penta(&["library", "import", "../s", "../s.jsonl"]).ok();
        repo.import(&parent);
        let whole = reader();
        assert_eq!(pick(&whole, &["id", "tokens"]), json!([partial["id"], 360]));
        assert_ne!(whole["partial"], true);
    }
}

#[test]
fn a_denied_call_is_a_refusal_whatever_its_wording() {
    let denied = with(result("1", "Not today", true), json!({"toolDenialKind": "permission-rule"}));
    let run = imported([user("Go"), bash("1", "ls"), denied]);
    assert_eq!(step_summaries(&run)[1], "refusal: Not today");
}

#[test]
fn rows_that_are_not_used_may_give_the_same_keys_any_shape() {
    let unused = [
        json!({"type": "system", "message": "Compacted", "uuid": 7, "isMeta": "yes"}),
        json!({"type": "progress", "data": {"type": "mcp_progress", "agentId": 7, "message": "…"}}),
        json!({"type": "progress", "data": [1, {"type": "bash_progress"}]}),
        json!({"type": "attachment", "attachment": "a.png"}),
        json!({"type": 7, "message": user("Stop")["message"]}),
        json!({"message": user("Stop")["message"]}),
    ];
    let answer = with(says("Done"), json!({"data": "text", "forkedFrom": 7}));
    let run = imported([user("Go")].into_iter().chain(unused).chain([answer]));
    assert_eq!(run["task"], "Go");
    assert_eq!(step_summaries(&run), ["final_answer: Done"]);
}

#[test]
fn a_message_that_cannot_be_read_is_left_out_with_its_line_and_cause() {
    let repo = Sandbox::empty();
    let rows = [
        user("Go"),
        json!({"type": "user", "sessionId": "s"}),
        with(user("Stop"), json!({"isMeta": "yes"})),
        says("Done"),
    ];
    repo.write("../s.jsonl", lines(rows) + "{\"type\":\"user\",\"toolUseResult\":{\"a\":tru}}\n");
    repo.penta(&["library", "import", "../s.jsonl"])
        .ok()
        .says("s.jsonl:2: the row has no `message`")
        .says("s.jsonl:3: invalid type: string \"yes\", expected a boolean")
        .says("s.jsonl:5: this is not valid JSON: expected ident at column 40");
    assert_eq!(step_summaries(&only_run(&repo)), ["final_answer: Done"]);
}
