//! Tests which kernels a task may start, and how trust is listed and revoked.

use serde_json::json;

use super::show;
use crate::support::sandbox::{Output, PENTA, Sandbox, column, pick, row, run};

/// A script that stands in for Claude Code, and appends each prompt to `$HOME/started`.
const HOST: &str = r#"#!/bin/sh
cat >> "$HOME/started"
echo '{"type":"system","session_id":"s"}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done."}'
"#;

/// Creates two clones that share a task queue, with the given settings and no trusted command.
fn team(settings: &str) -> [Sandbox; 2] {
    let repo = Sandbox::new();
    repo.write_program("../home/bin/claude", HOST);
    repo.configure(settings);
    repo.commit("Configure");
    let clones = repo.team(["ann", "bob"]);
    for clone in &clones {
        clone.penta(&["task", "add", "Share the journal", "--at", "1y"]).ok();
        clone.penta(&["sync", "--yes"]).ok();
    }
    clones
}

/// Runs penta with no real host on the PATH.
fn with_host(repo: &Sandbox, args: &[&str]) -> Output {
    let path = format!("{}:/usr/bin:/bin", repo.home().join("bin").display());
    run(repo.command(PENTA, args).env("PATH", path), "")
}

fn add(repo: &Sandbox, args: &[&str]) -> String {
    let id = repo.json(&[&["task", "add"], args].concat())["id"].as_str().unwrap().into();
    repo.penta(&["sync"]).ok();
    id
}

fn has_started(repo: &Sandbox, text: &str) -> bool {
    std::fs::read_to_string(repo.home().join("started")).is_ok_and(|it| it.contains(text))
}

#[test]
fn choosing_a_built_in_kernel_for_a_task_does_not_trust_it_for_another_clones_tasks() {
    let [ann, bob] = team("");
    let theirs = add(&bob, &["Bob's task", "--kernel", "claude-code", "--priority", "5"]);
    add(&ann, &["Ann's task", "--kernel", "claude-code"]);
    let worked = with_host(&ann, &["task", "work", "--kernel", "codex"]).exits(2);
    worked.says("`claude-code` is not trusted").says("penta trust").says("Did 1 of 2");
    assert!(has_started(&ann, "Ann's") && !has_started(&ann, "Bob's"));
    assert_eq!(pick(&show(&ann, &theirs), &["state", "attempts"]), json!(["queued", 0]));

    with_host(&ann, &["task", "work", &theirs, "--kernel", "claude-code"]).ok();
    add(&bob, &["Bob's second", "--kernel", "claude-code"]);
    with_host(&ann, &["task", "work"]).exits(2);
    ann.penta(&["trust"]).ok().says("run claude-code agents with claude");
    with_host(&ann, &["task", "work"]).ok();
    assert!(has_started(&ann, "Bob's second"));
}

#[test]
fn a_task_needs_trust_after_another_clone_changes_its_kernel_or_dependencies() {
    let [ann, bob] = team("");
    let swapped = add(&ann, &["Swapped", "--kernel", "codex"]);
    let steered = add(&ann, &["Steered", "--kernel", "claude-code"]);
    let hurried = add(&ann, &["Hurried", "--kernel", "claude-code"]);
    let advice = add(&bob, &["Advise", "--kernel", "claude-code"]);
    with_host(&bob, &["task", "work", &advice]).ok();
    bob.penta(&["task", "set", &swapped, "--kernel", "claude-code"]).ok();
    bob.penta(&["task", "set", &steered, "--after", &advice]).ok();
    bob.penta(&["task", "set", &hurried, "--priority", "3"]).ok();
    bob.penta(&["sync"]).ok();

    with_host(&ann, &["task", "work"]).exits(2).says("Did 1 of 3");
    assert!(has_started(&ann, "Hurried"));
    assert!(!has_started(&ann, "Swapped") && !has_started(&ann, "Steered"));
    ann.penta(&["task", "set", &swapped, "--kernel", "claude-code"]).ok();
    ann.penta(&["task", "set", &swapped, "--after", &advice]).ok();
    with_host(&ann, &["task", "work", &swapped]).ok();
}

#[test]
fn reusing_another_clones_key_does_not_trust_that_clones_task() {
    let [ann, bob] = team("");
    add(&bob, &["Planted", "--kernel", "claude-code", "--key", "nightly"]);
    ann.penta(&["sync"]).ok();
    add(&ann, &["Mine", "--kernel", "claude-code", "--key", "nightly"]);
    with_host(&ann, &["task", "work"]).exits(2).says("is not trusted");
}

#[test]
fn a_kernel_that_a_file_names_needs_trust() {
    let schedule = "---\nschedule: '@daily'\nkernel: claude-code\n---\nAudit.";
    for (settings, template, options) in [
        ("kernels: {default: claude-code}", "", [].as_slice()),
        ("kernels: {definitions: {codex: {preset: claude-code}}}", "", &["--kernel", "codex"]),
        ("", schedule, &[]),
    ] {
        let [ann, _] = team(settings);
        match template {
            "" => drop(add(&ann, &["Audit."])),
            _ => ann.write(".penta/tasks/audit.md", template),
        }
        let work = [&["task", "work"], options].concat();
        with_host(&ann, &work).exits(2).says("is not trusted in this clone");
        assert!(!has_started(&ann, "Audit"), "{settings}");
        ann.penta(&["trust"]).ok();
        with_host(&ann, &work).ok().says("Did 1 of 1");
    }
}

#[test]
fn a_preset_that_is_added_to_a_trusted_command_needs_trust_again() {
    let [ann, _] = team("kernels: {default: k, definitions: {k: {command: [claude, -p]}}}");
    ann.penta(&["trust"]).ok();
    ann.configure(
        "kernels: {default: k, definitions: {k: {preset: claude-code, command: [claude, -p]}}}",
    );
    add(&ann, &["Audit"]);
    with_host(&ann, &["task", "work"]).exits(2).says("is not trusted");
}

#[test]
fn a_case_starts_a_built_in_kernel_only_where_it_was_chosen() {
    let [ann, _] = team("");
    ann.penta(&["eval", "add", "Mine", "--check", "true", "--kernel", "claude-code"]).ok();
    let case = |name: &str, text: &str| {
        let file = format!("---\ncheck: 'true'\nkernel: claude-code\n---\n{text}\n");
        ann.write(&format!(".penta/evals/{name}.md"), file);
    };
    case("pulled", "Pulled");
    with_host(&ann, &["eval", "run"]).exits(2).says("1 passed").says("is not trusted");
    case("mine", "Rewritten");
    with_host(&ann, &["eval", "run"]).exits(2).says("2 with an error");
    assert!(!has_started(&ann, "Pulled") && !has_started(&ann, "Rewritten"));

    with_host(&ann, &["eval", "run", "--kernel", "claude-code"]).ok();
    ann.penta(&["trust"]).ok();
    with_host(&ann, &["eval", "run"]).ok();
}

#[test]
fn a_cancelled_task_gets_no_trust() {
    let [ann, bob] = team("");
    let id = add(&bob, &["Odd", "--kernel", "claude-code", "--check", "touch odd"]);
    ann.penta(&["sync"]).ok();
    ann.penta(&["task", "cancel", &id]).ok();
    assert_eq!(ann.json(&["trust"]), json!([]));
}

#[test]
fn trust_is_listed_without_passwords_and_revoked_one_by_one_or_whole() {
    let [ann, _] = team(
        "kernels: {default: k, definitions: {k: {command: echo fine}}}\n\
         models: {backends: {m: {command: 'ask https://ann:p/w@rd@models.invalid/v1'}}}",
    );
    ann.penta(&["trust"]).ok();
    let listed = ann.json(&["trust", "--list"]);
    let purposes = ["push the journal to", "run agents with", "send prompts to"];
    assert_eq!(column(&listed, "purpose"), purposes);
    assert_eq!(listed[2]["target"], "the command ask https://models.invalid/v1");
    assert!(!ann.read(".git/penta/trust.json").contains("p/w"));

    let ids = column(&listed, "id");
    ann.penta(&["trust", "--revoke", ids[1], "nonesuch"]).exits(2).says("no grant matches");
    assert_eq!(ann.json(&["trust", "--list"]), listed);
    ann.penta(&["trust", "--revoke", &ids[1][..8]]).ok().says("run agents with echo fine");
    add(&ann, &["Audit"]);
    ann.penta(&["task", "work"]).exits(2).says("`echo fine` is not trusted");

    ann.configure("kernels: [");
    assert_eq!(column(&ann.json(&["trust", "--revoke-all"]), "id"), [ids[0], ids[2]]);
    ann.penta(&["trust", "--list"]).ok().says("trusts nothing");
    ann.configure("");
    ann.penta(&["task", "work"]).exits(2).says("--yes");
}

#[test]
fn grants_stored_as_bare_hashes_still_apply_and_can_be_listed_and_revoked() {
    let kernel = |more: &str| {
        format!("kernels: {{default: k, definitions: {{k: {{{more}command: [claude, -v]}}}}}}")
    };
    let [ann, _] = team(&kernel(""));
    ann.penta(&["trust"]).ok();
    std::fs::remove_file(ann.path(".git/penta/trust.json")).unwrap();
    ann.write(".git/penta/trust", ann.read(".git/penta/trust") + "0123456789abcdef\n");
    // A grant that was stored as a bare hash does not say whether the kernel had a preset.
    ann.configure(&kernel("preset: claude-code, "));
    add(&ann, &["Audit"]);
    with_host(&ann, &["task", "work"]).ok();

    let listed = ann.json(&["trust", "--list"]);
    assert_eq!(listed[0]["purpose"], "push the journal to");
    assert_eq!(row(&listed, "id", "0123456789abcdef")["target"], json!(null));
    ann.penta(&["trust"]).ok();
    let listed = ann.json(&["trust", "--list"]);
    let id = row(&listed, "target", "claude -v")["id"].as_str().unwrap();
    ann.penta(&["trust", "--revoke", id, "01234567"]).ok();
    add(&ann, &["Again"]);
    with_host(&ann, &["task", "work"]).exits(2).says("is not trusted");
}
