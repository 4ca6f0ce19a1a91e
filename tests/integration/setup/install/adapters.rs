//! Tests the Hermes plugin and the PrimeAgent extension by running each between a fake host and the
//! real penta binary.

use std::fs;

use serde_json::{Value, json};

use crate::support::runs;
use crate::support::sandbox::{self, Sandbox, row};

const FAKE_HOSTS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/integration/setup/install/fake_hosts");
const NOTE: &str = "Run the tests with make check.";

/// Creates a repository that has penta installed for a host, a pinned note, and a retired agent
/// called `old`.
fn installed(host: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.penta(&["memory", "add", NOTE, "--pin"]).ok();
    repo.import(runs::each("old", 0..1, "failure", &[]));
    repo.penta(&["cluster", "retire", "old"]).ok();
    repo.penta(&["review", "accept", "penta/stage/old"]).ok();
    repo.penta(&["install", host]).ok();
    repo
}

fn fired(repo: &Sandbox, host: &str) -> Vec<String> {
    let report = repo.json(&["doctor"]);
    row(&report["hosts"], "host", host)["fired"].as_object().unwrap().keys().cloned().collect()
}

/// Asserts that the adapter answers null without an error when penta is missing, fails, or prints
/// something that is not JSON.
fn assert_broken_penta_is_ignored(repo: &Sandbox, program: &str, args: &[&str], event: &Value) {
    let bin = repo.at("../bin").dir;
    for penta in [None, Some("echo {}; exit 2"), Some("echo nonsense")] {
        if let Some(penta) = penta {
            repo.write_program("../bin/penta", &format!("#!/bin/sh\n{penta}\n"));
        }
        let mut host = repo.command(program, args);
        let output = sandbox::run(host.env("PATH", &bin), json!([event]).to_string()).ok();
        assert_eq!((output.json(), output.stderr.as_str()), (json!([null]), ""));
    }
}

/// Asks an interpreter for its own absolute path, so that a test can start it with any PATH.
fn locate(repo: &Sandbox, program: &str, args: &[&str]) -> String {
    sandbox::run(&mut repo.command(program, args), "").ok().stdout.trim().to_owned()
}

#[test]
#[ignore = "needs python3"]
fn the_hermes_plugin_relays_events_and_commands() {
    let repo = installed("hermes");
    let python = locate(&repo, "python3", &["-c", "import sys; print(sys.executable)"]);
    let host =
        [&format!("{FAKE_HOSTS}/fake_hermes.py"), "../home/.hermes/plugins/penta/__init__.py"];
    let hermes = |args: &[&str], events: Value| {
        sandbox::run(&mut repo.command(&python, &[&host, args].concat()), events.to_string())
    };
    let call = |tool| {
        let args = json!({"goal": "[agent: old] Test it"});
        json!(["pre_tool_call", {"session_id": "parent", "tool_name": tool, "args": args}])
    };
    assert_eq!(hermes(&[], json!([call("read_file")])).ok().json(), json!([null]));
    let shell =
        |command| json!(["pre_tool_call", {"tool_name": "terminal", "args": {"command": command}}]);
    let answers = hermes(&[], json!([shell("ls"), shell("penta trust")])).ok().json();
    assert_eq!((&answers[0], &answers[1]["action"]), (&Value::Null, &json!("block")));
    assert!(fired(&repo, "hermes").is_empty());

    let turn = json!({"session_id": "c", "platform": "subagent", "is_first_turn": true});
    let events = json!([["pre_llm_call", turn], call("delegate_task"), ["post_llm_call", turn]]);
    let answers = hermes(&[], events).ok().json();
    assert!(answers[0]["context"].as_str().unwrap().contains(NOTE));
    assert_eq!((&answers[1]["action"], &answers[2]), (&json!("block"), &Value::Null));

    assert_eq!(hermes(&["cluster", "--json", "list"], json!([])).ok().json()[0]["id"], "old");
    hermes(&["cluster", "promote", "old"], json!([])).exits(1).says("retired");
    hermes(&["wiki", "--help"], json!([])).ok().says("penta wiki");
    hermes(&["library", "nonsense"], json!([])).exits(2);
    hermes(&["penta", "memory", "show", "project"], json!([])).ok().says(NOTE);
    assert_broken_penta_is_ignored(&repo, &python, &host, &call("delegate_task"));
}

#[test]
#[ignore = "needs node and tsc"]
fn the_prime_agent_extension_relays_events() {
    let repo = installed("prime-agent");
    repo.write("../built/penta.mts", repo.read(".prime/agent/extensions/penta.ts"));
    repo.write(
        "../built/host.mts",
        fs::read(format!("{FAKE_HOSTS}/fake_prime_agent.mts")).unwrap(),
    );
    let compile = ["--noCheck", "--module", "nodenext", "../built/penta.mts", "../built/host.mts"];
    sandbox::run(&mut repo.command("tsc", &compile), "").ok();
    let node = locate(&repo, "node", &["-p", "process.execPath"]);
    let host = ["../built/host.mjs", "./penta.mjs"];
    let fire = |events: Value| sandbox::run(&mut repo.command(&node, &host), events.to_string());

    let cell = |code| json!(["tool_call", {"input": {"code": code}}]);
    assert_eq!(fire(json!([cell("print(1)")])).ok().json(), json!([null]));
    assert_eq!(fire(json!([cell("!penta trust")])).ok().json()[0]["block"], true);
    assert!(fired(&repo, "prime-agent").is_empty());

    let start = json!(["before_agent_start", {"prompt": "Test it"}]);
    let answers = fire(json!([start, start, cell("await rlm('Test it', name='old')")])).ok().json();
    assert!(answers[0]["message"]["content"].as_str().unwrap().contains(NOTE));
    assert_eq!((&answers[1], &answers[2]["block"]), (&Value::Null, &json!(true)));

    fire(json!([["agent_end", {"messages": []}], ["session_shutdown", {}]])).ok();
    assert_eq!(fired(&repo, "prime-agent").len(), 4);
    assert_broken_penta_is_ignored(&repo, &node, &host, &start);
}
