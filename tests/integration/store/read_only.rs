//! Tests the commands that agents run where `.git` is read-only, as it is in Codex's sandbox.

use serde_json::json;

use crate::support::runs;
use crate::support::sandbox::{self, Output, PENTA, Sandbox};

/// Runs penta with `.git` mounted read-only. File modes would not stop a test that runs as root.
fn sandboxed(repo: &Sandbox, args: &[&str]) -> Output {
    let script = r#"mount --bind .git .git && mount -o remount,bind,ro .git && exec "$@""#;
    let prefix = ["--map-root-user", "--mount", "sh", "-c", script, "sh", PENTA];
    sandbox::run(&mut repo.command("unshare", &[&prefix[..], args].concat()), "")
}

#[test]
#[ignore = "needs user namespaces"]
fn an_agent_adds_and_finds_notes_and_the_runs_from_hooks_wait() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..3));
    let quietly = |args: &[&str]| {
        let output = sandboxed(&repo, args).ok();
        assert_eq!(output.stderr, "", "{args:?}");
        output
    };
    // At first there is no lock and no index. Then there are both, and the index is out of date.
    quietly(&["memory", "add", "Install with pnpm"]);
    quietly(&["search", "pnpm"]).says("Install with pnpm");
    repo.penta(&["memory", "add", "Deploy on Mondays"]).ok();
    repo.penta(&["search", "pnpm"]).ok();
    quietly(&["memory", "add", "Lint with biome"]);
    quietly(&["search", "biome"]).says("Lint with biome");
    quietly(&["cluster", "route", "task"]);

    let call = json!({"hook_event_name": "postToolUse", "conversation_id": "p", "tool_name": "Read", "workspace_roots": [repo.dir]});
    repo.hook("cursor", &call);
    quietly(&["context", "main", "--task", "Lint it"]).says("Lint with biome");
    sandboxed(&repo, &["library", "list"]).ok().says("latest runs from hooks are left out");
    sandboxed(&repo, &["task", "add", "Lint it"]).exits(2).says("MCP tools");

    let end = json!({"hook_event_name": "sessionEnd", "conversation_id": "p", "workspace_roots": [repo.dir]});
    repo.hook("cursor", &end);
    assert_eq!(repo.json(&["library", "list", "--agent", "main"])[0]["tool_calls"], 1);
}
