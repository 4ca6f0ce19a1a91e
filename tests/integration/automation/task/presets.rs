//! Tests the built-in kernels against a script that stands in for the host: what penta sends, and
//! how it reads the reply. `tests/hosts/kernel_tasks.py` checks that the real hosts behave the same
//! way.

use serde_json::{Value, json};

use super::show;
use crate::support::sandbox::{Output, PENTA, Sandbox, column, pick, row, run};

const TASK: &str = "Count the $(pallets)";
/// A script that stands in for a host. It saves its arguments and prompt, writes its working folder
/// into the prepared transcripts, and prints the prepared events.
const HOST: &str = r#"#!/bin/sh
echo "$@" > "$HOME/arguments"
cat > "$HOME/prompt"
find "$HOME" -name '*.jsonl' | while read -r file; do
    rows=$(sed "s|WORKTREE|$PWD|" "$file"); printf '%s\n' "$rows" > "$file"
done
cat "$HOME/events"
. "$HOME/then"
"#;

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// Creates a repository whose fake hosts print `events`, and then run the shell script `then`.
fn with_hosts(events: &str, then: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("../home/events", events);
    repo.write("../home/then", then);
    for program in ["../home/bin/claude", "../home/bin/codex"] {
        repo.write(program, HOST);
        run(&mut repo.command("chmod", &["+x", program]), "").ok();
    }
    repo.commit("Start");
    repo
}

/// Queues a task and runs a worker with no real host on the PATH. Returns the task's final state
/// and the worker's output.
fn work(repo: &Sandbox, kernel: &str) -> (Value, Output) {
    let added = repo.json(&["task", "add", TASK, "--kernel", kernel, "--retries", "0"]);
    let id = added["id"].as_str().unwrap();
    let path = format!("{}:/usr/bin:/bin", repo.home().join("bin").display());
    let output = run(repo.command(PENTA, &["task", "work", id]).env("PATH", path), "");
    (show(repo, id), output)
}

/// Lists the agent, ending, tokens, calls and failed calls of each archived run, starting with the
/// kernel's own run.
fn archived_runs(repo: &Sandbox) -> Value {
    let mut runs = repo.json(&["library", "list"]).as_array().unwrap().clone();
    runs.sort_by_key(|run| (run["source"] != "kernel", run["agent"].to_string()));
    let keys = ["agent", "ending", "tokens", "tool_calls", "tool_errors"];
    runs.iter().map(|run| pick(run, &keys)).collect()
}

/// Builds the events that a Claude Code session prints. `changes` overrides fields of the final
/// result event.
fn claude_events(between: &[Value], changes: Value) -> String {
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20,
        "cache_read_input_tokens": 300, "output_tokens": 4000});
    let mut result = json!({"type": "result", "subtype": "success", "is_error": false,
        "result": "417 pallets.", "usage": usage});
    result.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let init = json!({"type": "system", "subtype": "init", "session_id": "s1"});
    lines(&[&[init], between, &[result]].concat())
}

fn claude_transcript(session: &str, child: Option<&str>) -> String {
    let row = |role, content| {
        json!({"type": role, "sessionId": session, "cwd": "WORKTREE", "agentId": child,
            "attributionAgent": child, "isSidechain": child.is_some(), "message": {"content": content}})
    };
    lines(&[
        row("user", json!("Count")),
        row("assistant", json!([{"type": "tool_use", "id": "c", "name": "Bash"}])),
        row("user", json!([{"type": "tool_result", "tool_use_id": "c", "is_error": true}])),
        row("assistant", json!("Counted.")),
    ])
}

fn codex_events(last: Value) -> String {
    lines(&[
        json!({"type": "thread.started", "thread_id": "t1"}),
        json!({"type": "item.completed", "item": {"type": "error", "message": "A warning"}}),
        last,
    ])
}

fn rollout(id: &str, parent: Option<&str>) -> String {
    let meta = json!({"id": id, "parent_thread_id": parent, "agent_role": id, "cwd": "WORKTREE"});
    let item = |payload| json!({"type": "response_item", "payload": payload});
    lines(&[
        json!({"type": "session_meta", "payload": meta}),
        item(json!({"type": "message", "role": "user", "content": "Count"})),
        item(json!({"type": "function_call", "call_id": "c", "name": "shell"})),
        item(json!({"type": "function_call_output", "call_id": "c", "output": "417"})),
    ])
}

#[test]
fn claude_code_needs_no_definition_and_its_runs_are_archived_once() {
    // This event is larger than the amount of a command's output that penta keeps.
    let long = json!({"type": "user", "message": {"content": "x".repeat(5 << 20)}});
    let repo = with_hosts(&claude_events(&[long], json!({})), "");
    for (file, session, child) in [
        ("s1.jsonl", "s1", None),
        ("s1/subagents/agent-counter.jsonl", "s1", Some("counter")),
        ("s2.jsonl", "s2", None),
    ] {
        let path = format!("../home/.claude/projects/work/{file}");
        repo.write(&path, claude_transcript(session, child));
    }

    let (task, _) = work(&repo, "claude-code");
    assert_eq!(pick(&task, &["state", "answer"]), json!(["done", "417 pallets."]));
    let arguments = repo.read("../home/arguments");
    let (flags, settings) = arguments.split_once(" --settings=").unwrap();
    assert_eq!(
        flags,
        "--print --output-format=stream-json --verbose --permission-mode=acceptEdits --allowedTools=Bash"
    );
    assert!(settings.contains("Edit(./.claude/skills/**)"), "{settings}");
    assert_eq!(repo.read("../home/prompt"), format!("{TASK}\n"));
    let runs = json!([["general-purpose", "completed", 4321, 1, 1], ["counter", null, null, 1, 1]]);
    assert_eq!(archived_runs(&repo), runs);
    let kinds = ["input", "cache_write", "cache_read", "output"];
    let tokens = pick(&repo.json(&["library", "stats"])["tokens"], &kinds);
    assert_eq!(tokens, json!([1, 20, 300, 4000]));

    let imported = repo.json(&["library", "import", "../home/.claude"]);
    let skipped = column(&imported["skipped"], "reason");
    assert_eq!(skipped, ["a kernel's run, for a task or an evaluation"; 3]);
    assert_eq!(archived_runs(&repo), runs);
}

#[test]
fn the_calls_that_claude_code_has_refused_are_named() {
    let denials = json!([
        {"tool_name": "Write", "tool_input": {"file_path": ".claude/settings.json"}},
        {"tool_name": "WebFetch", "tool_input": {}},
    ]);
    let repo = with_hosts(&claude_events(&[], json!({"permission_denials": denials})), "");
    let (_, output) = work(&repo, "claude-code");
    output.says("may be incomplete: WebFetch, Write of .claude/settings.json");
}

#[test]
fn codex_archives_its_descendant_threads_and_no_other_thread() {
    let answer =
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": "417."}});
    let usage = json!({"input_tokens": 300, "cached_input_tokens": 200, "output_tokens": 21});
    let end = lines(&[json!({"type": "turn.completed", "usage": usage})]);
    let repo = with_hosts(&(codex_events(answer) + &end), "");
    // The children are filed under the next day, and the grandchild's file sorts before its
    // parent's, as it can after a clock change.
    for (day, id, parent) in [
        ("01/31", "t1", None),
        ("01/31", "stranger", Some("t0")),
        ("02/01", "son", Some("t1")),
        ("02/01", "grandson", Some("son")),
    ] {
        let path = format!("../home/.codex/sessions/2026/{day}/rollout-{id}.jsonl");
        repo.write(&path, rollout(id, parent));
    }

    let (task, _) = work(&repo, "codex");
    assert_eq!(pick(&task, &["state", "answer"]), json!(["done", "417."]));
    assert_eq!(
        repo.read("../home/arguments"),
        "exec --json --sandbox=workspace-write --add-dir=.agents/skills -\n"
    );
    let child = |name| json!([name, null, null, 1, 0]);
    let runs =
        json!([["general-purpose", "completed", 321, 1, 0], child("grandson"), child("son")]);
    assert_eq!(archived_runs(&repo), runs);
    assert_eq!(repo.json(&["library", "import", "../home/.codex"])["added"], 0);
}

#[test]
fn a_definition_needs_trust_and_its_arguments_override_the_presets() {
    let repo = with_hosts(&claude_events(&[], json!({})), "");
    repo.configure(
        "kernels: {definitions: {
            claude-code: {preset: claude-code, command: [claude, --allowedTools, Read]},
            line: {preset: codex, command: 'codex exec -s read-only'},
            plain: {preset: claude-code},
            empty: {}}}",
    );
    let output_of = |kernel| {
        let (_task, output) = work(&repo, kernel);
        output
    };
    output_of("claude-code").says("`claude --allowedTools Read` is not trusted");
    output_of("empty").says("the kernel `empty` has nothing to run");
    output_of("claude").says("claude-code, codex");
    output_of("plain").says("`claude` is not trusted");
    assert!(!repo.home().join("arguments").exists());

    repo.penta(&["trust"]).ok();
    output_of("plain").ok().says("Claude Code left no transcript, so the run has no steps");
    output_of("claude-code").ok();
    assert_eq!(
        repo.read("../home/arguments"),
        "--allowedTools Read --print --output-format=stream-json --verbose --permission-mode=acceptEdits\n"
    );
    work(&repo, "line");
    assert_eq!(repo.read("../home/arguments"), "exec -s read-only --json -\n");
}

#[test]
fn a_run_that_did_not_complete_says_why() {
    let claude = |changes| ("claude-code", claude_events(&[], changes));
    let codex = |last| ("codex", codex_events(last));
    let expired = json!({"type": "assistant", "error": "authentication_failed"});
    let expired = claude_events(
        &[json!({"type": "assistant"}), expired],
        json!({"is_error": true, "result": "The token has expired"}),
    );
    let budget = json!({"subtype": "error_max_budget_usd", "result": null, "errors": ["Spent"]});
    let limit = json!({"type": "turn.failed", "error": {"message": "Usage limit"}});
    for ((kernel, events), then, why, ending) in [
        (claude(json!({"is_error": true, "result": "API Error"})), "", "API Error", "api_error"),
        (claude(json!({"subtype": "error_max_turns"})), "exit 1", "limit of turns", "turn_limit"),
        (claude(budget), "exit 1", "failed: Spent", "api_error"),
        (("claude-code", expired), "exit 1", "failed: The token has expired", "api_error"),
        (claude(json!({})), "exit 3", "it exited with 3", "api_error"),
        (codex(limit), "exit 1", "failed: Usage limit", "api_error"),
        (codex(json!({"type": "turn.renamed"})), "", "did not say how it ended", "api_error"),
    ] {
        let repo = with_hosts(&events, then);
        let (task, output) = work(&repo, kernel);
        output.says(why);
        assert_eq!([&task["state"], &archived_runs(&repo)[0][1]], ["failed", ending], "{why}");
    }
}

#[test]
fn a_host_that_cannot_work_costs_the_task_no_attempt() {
    let locked_out = claude_events(
        &[json!({"type": "assistant", "error": "authentication_failed"})],
        json!({"is_error": true, "result": "Please run /login"}),
    );
    let refused = json!({"type": "turn.failed", "error": {"message": "status 401 Unauthorized"}});
    for (kernel, events, then, why) in [
        ("claude-code", locked_out, "exit 1", "Claude Code is not logged in: Please run /login"),
        ("codex", codex_events(refused), "exit 1", "run `codex login`"),
        ("codex", String::new(), "echo 'error: no --json' >&2; exit 2", "no --json"),
        ("claude-code", "Hello\n".into(), "", "printed no event that penta knows"),
        ("gone", String::new(), "", "check that it is installed"),
    ] {
        let repo = with_hosts(&events, then);
        repo.configure("kernels: {definitions: {gone: {preset: codex, command: [no-codex]}}}");
        repo.penta(&["trust"]).ok();
        let (task, output) = work(&repo, kernel);
        output.says(why);
        assert_eq!((&task["state"], repo.run_count()), (&json!("queued"), 0), "{why}");
    }
}

#[test]
#[ignore = "needs outside data"]
fn outside_data_recordings_of_both_hosts_give_the_same_runs() {
    for (case, calls, child) in [
        ("claude-code/foreground", 1, json!(["completed", 2, 1])),
        ("claude-code/background", 1, json!(["completed", 2, 1])),
        ("claude-code/api-error", 1, json!(["api_error", 1, 0])),
        ("claude-code/turn-limit", 1, json!(["turn_limit", 2, 0])),
        ("codex/v1", 2, json!([null, 2, 1])),
        ("codex/v2-code-mode-forked", 2, json!([null, 2, 1])),
        ("codex/api-error", 2, json!(["api_error", 0, 0])),
    ] {
        let recording = crate::archive::outside_data::data(&format!("hosts/{case}"));
        let replay = format!(
            "for to in .claude/projects .codex; do mkdir -p ~/$to; cp -R '{recording}/transcripts' ~/$to/sessions; done
            cat '{recording}/stdout.jsonl'"
        );
        let repo = with_hosts("", &replay);
        let (host, _) = case.split_once('/').unwrap();
        let (task, _) = work(&repo, host);
        assert_eq!(task["answer"], "Parent done.", "{case}");
        let runs = repo.json(&["library", "list"]);
        assert_eq!(row(&runs, "source", "kernel")["tool_calls"], calls, "{case}");
        let keys = ["ending", "tool_calls", "tool_errors"];
        assert_eq!(pick(row(&runs, "agent", "note-reader"), &keys), child, "{case}");
        assert_eq!(repo.run_count(), 2, "{case}");
    }
}
