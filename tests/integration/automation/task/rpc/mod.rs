//! Tests the kernels `pi` and `prime-agent` against a fake host that follows a scripted dialogue.
//! The dialogues spell out the parts of the RPC protocol that penta relies on; `host.sh` explains
//! their notation.

mod outside_data;
mod refine;

use serde_json::json;

use super::{show, wait_until};
use crate::support::sandbox::{Output, PENTA, Sandbox, column, pick, row, run};

const GREETING: &str = r#"< {"type":"get_state"}
> {"type":"response","command":"get_state","success":true,"data":{"isStreaming":false,"isCompacting":false}}"#;
const START: &str = r#"< {"type":"prompt","message":"Count\n"}
> {"type":"response","command":"prompt","success":true}
> {"type":"agent_start"}
$ echo '{"type":"session","version":3,"id":"p","cwd":"/w"}' > "$sessions/p.jsonl"
$ echo '{"type":"message","message":{"role":"user","content":"Count"}}' >> "$sessions/p.jsonl"
$ echo '{"type":"message","message":{"role":"assistant","model":"m1","content":[{"type":"toolCall","id":"1","name":"ipython","arguments":{}}],"usage":{"input":7}}}' >> "$sessions/p.jsonl""#;
const ANSWER: &str = r#"> {"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"There are 417."}],"stopReason":"stop"}}"#;
const END: &str = r#"> {"type":"agent_end","messages":[]}"#;

/// Creates a repository that has no kernel in its settings, with a fake `pi` and a fake
/// `prime-agent` installed.
fn with_hosts() -> Sandbox {
    let repo = Sandbox::new();
    for host in ["../bin/pi", "../bin/prime-agent"] {
        repo.write_program(host, include_str!("host.sh"));
    }
    repo
}

/// Wraps `middle` in the dialogue that opens and closes a session.
fn full_session(middle: &str) -> String {
    [GREETING, START, middle, END, GREETING, "< END"].join("\n")
}

/// Queues a task for which the fake host will follow `dialogue`, and returns the task's id.
fn queue(repo: &Sandbox, kernel: &str, dialogue: &str, options: &[&str]) -> String {
    repo.write("../home/dialogue", format!("{dialogue}\n"));
    let add = ["task", "add", "Count", "--kernel", kernel, "--agent", "clerk", "--retries", "0"];
    repo.json(&[&add, options].concat())["id"].as_str().unwrap().into()
}

fn worker(repo: &Sandbox, id: &str) -> std::process::Command {
    let mut worker = repo.command(PENTA, &["task", "work", id]);
    let hosts = repo.path("../bin");
    worker.env("PATH", format!("{}:{}", hosts.display(), std::env::var("PATH").unwrap()));
    worker
}

/// Runs a task against a host that follows `dialogue`. Returns the task's id and the worker's
/// output.
fn run_task(repo: &Sandbox, kernel: &str, dialogue: &str) -> (String, Output) {
    let id = queue(repo, kernel, dialogue, &[]);
    let output = run(&mut worker(repo, &id), "");
    (id, output)
}

#[test]
fn a_parent_and_its_child_are_waited_for_and_archived_once_each() {
    let repo = with_hosts();
    let dialogue = full_session(&format!("{}{ANSWER}", include_str!("parent_and_child.dialogue")));
    let (id, output) = run_task(&repo, "prime-agent", &dialogue);
    output.ok().says("asked 1 question, which nobody");
    assert_eq!(show(&repo, &id)["answer"], "There are 417.");
    assert_eq!(
        repo.git(&["diff", "--name-only", "main", &format!("penta/task/{id}")]),
        "count.txt"
    );

    repo.penta(&["library", "import"]);
    let runs = repo.json(&["library", "list"]);
    assert_eq!(column(&runs, "agent").len(), 2);
    assert_eq!(row(&runs, "agent", "counter")["task"], "Count");
    let own = repo.json(&["library", "show", row(&runs, "agent", "clerk")["id"].as_str().unwrap()]);
    assert_eq!(pick(&own, &["model", "tokens", "ending"]), json!(["m1", 7, "completed"]));
    assert!(repo.read("../home/arguments").starts_with("--daemon-socket /"));
}

#[test]
fn a_definition_adjusts_the_command_and_needs_trust() {
    let repo = with_hosts();
    repo.configure("kernels: {definitions: {big: {preset: pi, command: [pi, --model, x]}}}");
    let (id, output) = run_task(&repo, "big", &full_session(ANSWER));
    output.exits(2).says("is not trusted");
    repo.penta(&["trust"]).ok();
    run(&mut worker(&repo, &id), "").ok();
    assert!(repo.read("../home/arguments").starts_with("--model x --mode rpc --session-dir /"));
}

#[test]
fn a_host_that_cannot_begin_leaves_the_task_in_the_queue() {
    let repo = with_hosts();
    let refusal =
        r#"> {"type":"response","command":"prompt","success":false,"error":"No API key"}"#;
    let locked_out = r#"> {"type":"message_end","message":{"role":"assistant","content":[],"stopReason":"error","errorMessage":"401 bad key"}}"#;
    for (dialogue, said) in [
        ("> Usage: pi FILE".into(), "did not answer in pi's RPC protocol, and printed `Usage"),
        ("$ echo 'error: no model' >&2; exit 1".into(), "it exited with 1: error: no model"),
        ("> {\"jsonrpc\":\"2.0\"}\n$ sleep 600".into(), "this penta does not understand"),
        (GREETING.replace("isStreaming", "busy"), "missing field `isStreaming`"),
        (format!("{GREETING}\n{refusal}"), "it refused the prompt: No API key"),
        (full_session(locked_out), "is not logged in: 401 bad key"),
    ] {
        let (id, output) = run_task(&repo, "pi", &dialogue);
        output.exits(2).says(said);
        assert_eq!(show(&repo, &id)["state"], "queued");
    }
    repo.configure("kernels: {definitions: {gone: {preset: pi, command: [./not-there]}}}");
    repo.penta(&["trust"]).ok();
    let (_, output) = run_task(&repo, "gone", "");
    output.exits(2).says("check that it is installed");
    assert_eq!(repo.run_count(), 0);
}

#[test]
fn work_that_breaks_off_fails_and_is_archived() {
    let repo = with_hosts();
    let stop = |reason: &str| full_session(&ANSWER.replace(r#""stop""#, reason));
    let new_status = r#"> {"type":"rlm_child_update","child":{"id":"s","status":"paused"}}"#;
    let dialogues = [
        (stop(r#""error","errorMessage":"529 overloaded""#), "API gave an error: 529 overloaded"),
        (stop(r#""length""#), "cut off"),
        (full_session(&ANSWER.replace("stopReason", "stop_reason")), "missing field `stopReason`"),
        (full_session(new_status), "unknown variant `paused`"),
        ([GREETING, START, ANSWER].join("\n"), "it left before its work was over"),
        // The host's background process keeps the host's stdout open.
        ([GREETING, START, "$ sleep 600 & exit 3"].join("\n"), "it exited with 3"),
    ];
    for (dialogue, said) in &dialogues {
        let (_, output) = run_task(&repo, "prime-agent", dialogue);
        output.exits(1).says(said);
    }
    assert_eq!(repo.run_count(), dialogues.len() as u64);
}

#[test]
fn the_time_limit_stops_a_host_that_never_stops_printing() {
    let repo = with_hosts();
    let dialogue = [GREETING, START, r#"$ yes '{"type":"message_update"}'"#].join("\n");
    let id = queue(&repo, "pi", &dialogue, &["--timeout", "1"]);
    run(&mut worker(&repo, &id), "").exits(1).says("ran out of time after 1 s");
}

#[test]
fn cancelling_ends_the_host() {
    let repo = with_hosts();
    let stay = r#"$ echo $$ > "$HOME/new"; mv "$HOME/new" "$HOME/pid"; exec sleep 600"#;
    let id = queue(&repo, "pi", &[GREETING, START, stay].join("\n"), &[]);
    let worker = worker(&repo, &id).spawn().unwrap();
    wait_until(|| repo.home().join("pid").exists());
    repo.penta(&["task", "cancel", &id]).ok();
    let said = worker.wait_with_output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("was cancelled"));
    let probe = format!("kill -0 {}", repo.read("../home/pid"));
    run(&mut repo.command("sh", &["-c", &probe]), "").exits(1);
}
