//! Tests that a hook's event is saved even if the hook is killed or its host stops reading.

use std::fs::File;
use std::io::Write;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use super::{ClaudeSession, with_notes_and_rules};
use crate::support::sandbox::{PENTA, Sandbox, row};

fn send(mut hook: Child, payload: &Value) -> Child {
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    hook
}

fn start(repo: &Sandbox, host: &str, payload: &Value) -> Child {
    send(repo.command(PENTA, &["hook", host]).spawn().unwrap(), payload)
}

fn kill(mut hook: Child) {
    hook.kill().unwrap();
    hook.wait().unwrap();
}

#[track_caller]
fn wait_for(repo: &Sandbox, path: &str) {
    let is_there = |_| {
        std::thread::sleep(Duration::from_millis(20));
        repo.path(path).exists()
    };
    assert!((0..6000).any(is_there), "{path} never came");
}

const SETTINGS: &str = ".penta/config.md";

/// Replaces the settings with a pipe that nobody writes to, so that a hook hangs when it reads them.
fn stall_the_settings(repo: &Sandbox) {
    std::fs::remove_file(repo.path(SETTINGS)).unwrap();
    assert!(repo.command("mkfifo", &[SETTINGS]).status().unwrap().success());
}

fn restore_the_settings(repo: &Sandbox) {
    std::fs::remove_file(repo.path(SETTINGS)).unwrap();
    repo.git(&["checkout", SETTINGS]);
}

fn run_of_reader(repo: &Sandbox) -> Value {
    row(&repo.json(&["library", "list"]), "agent", "reader").clone()
}

#[test]
fn a_start_that_is_killed_keeps_its_task_and_records_no_context() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    host.delegate("reader", "Read the minutes");
    stall_the_settings(&repo);
    let started = host.payload("SubagentStart", json!({"agent_id": "a", "agent_type": "reader"}));
    let hook = start(&repo, "claude-code", &started);
    wait_for(&repo, ".git/penta/hooks/fired/claude-code/SubagentStart");
    kill(hook);
    restore_the_settings(&repo);

    host.fire("SessionEnd", Value::Null);
    let run = run_of_reader(&repo);
    assert_eq!((&run["task"], &run["given"]), (&json!("Read the minutes"), &Value::Null));
}

#[test]
fn a_hook_that_gives_up_by_itself_keeps_its_event_and_lets_cursor_go_on() {
    let repo = with_notes_and_rules();
    stall_the_settings(&repo);
    let history = json!([{"role": "user", "content": "[agent: reader] Read"}]);
    let turn = json!({"hook_event_name": "pre_llm_call", "session_id": "c", "platform": "subagent",
        "is_first_turn": true, "user_message": "[agent: reader] Read", "conversation_history": history});
    let task = json!({"hook_event_name": "preToolUse", "conversation_id": "p", "tool_name": "Task",
        "tool_input": {"prompt": "Read"}});
    let [hermes, cursor] = [start(&repo, "hermes", &turn), start(&repo, "cursor", &task)]
        .map(|hook| hook.wait_with_output().unwrap());
    assert!(String::from_utf8_lossy(&hermes.stderr).contains("gave no answer"));
    assert_eq!((&hermes.stdout[..], &cursor.stdout[..]), (&b""[..], &b"{}\n"[..]));
    restore_the_settings(&repo);

    repo.hook("hermes", &json!({"hook_event_name": "on_session_finalize", "session_id": "c"}));
    assert_eq!(run_of_reader(&repo)["given"], Value::Null);
}

#[test]
#[cfg(target_os = "linux")]
fn a_context_that_could_not_be_written_to_the_host_is_not_recorded_as_given() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    let full = File::options().write(true).open("/dev/full").unwrap();
    let hook = repo.command(PENTA, &["hook", "claude-code"]).stdout(full).spawn().unwrap();
    let started = host.payload("SubagentStart", json!({"agent_id": "a", "agent_type": "reader"}));
    assert!(send(hook, &started).wait().unwrap().success());
    host.fire("SessionEnd", Value::Null);
    assert_eq!(run_of_reader(&repo)["given"], Value::Null);
}

#[test]
fn a_stop_is_archived_only_after_the_hook_that_runs_its_gate_is_killed() {
    let repo = Sandbox::new();
    repo.configure("gate: {hooks: true}");
    let reviewer = format!("touch {}/reviewing; sleep 120", repo.home().display());
    repo.write(".penta/gate/roles/slow.md", format!("---\ncommand: {reviewer}\n---\n"));
    repo.commit("Gate sub-agents");
    repo.penta(&["trust"]).ok();

    let host = ClaudeSession { repo: &repo, session: "s" };
    let answer = "```\nread_minutes()\n```";
    host.write_transcript(Some(("a", "reader")), Some(answer));
    let stop = json!({"agent_id": "a", "agent_type": "reader", "last_assistant_message": answer});
    let hook = start(&repo, "claude-code", &host.payload("SubagentStop", stop));
    wait_for(&repo, "../home/reviewing");
    assert_eq!(repo.run_count(), 0);
    kill(hook);
    assert_eq!(run_of_reader(&repo)["tool_calls"], 2);
}
