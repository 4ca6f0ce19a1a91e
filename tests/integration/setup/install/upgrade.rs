//! Tests that `penta install` adds the hook on shell calls to an install that lacks it.

use serde_json::{Value, json};

use super::leaves_no_trace;
use crate::support::sandbox::Sandbox;

const CLAUDE: &str = ".claude/settings.json";

fn read(repo: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&repo.read(file)).unwrap()
}

#[test]
fn doctor_asks_for_an_install_which_adds_only_the_hook_on_shell_calls() {
    for (host, file) in
        [("claude-code", CLAUDE), ("codex", ".codex/hooks.json"), ("cursor", ".cursor/hooks.json")]
    {
        let repo = Sandbox::new();
        repo.write("../home/.codex/config.toml", "");
        let own = "{\n  \"mine\": 1\n}\n";
        repo.write(file, own);
        repo.penta(&["install", host]).ok();
        let current = read(&repo, file);
        let mut older = current.clone();
        older["hooks"].as_object_mut().unwrap().shift_remove("beforeShellExecution");
        if let Some(Value::Array(groups)) = older["hooks"].get_mut("PreToolUse") {
            groups.truncate(1);
        }
        repo.write(file, format!("{older:#}\n"));

        repo.penta(&["doctor"]).says(&format!("out of date: {file}"));
        repo.penta(&["install", host]).ok();
        assert_eq!(read(&repo, file), current);
        assert!(!repo.penta(&["doctor"]).stdout.contains("out of date"));
        repo.penta(&["uninstall", host]).ok();
        assert_eq!(repo.read(file), own);
    }
}

#[test]
fn a_hook_of_the_users_that_already_sees_shell_calls_is_not_doubled() {
    for (matcher, groups) in [("", 1), ("*", 1), ("Bash|Agent", 1), ("Agent", 2), ("Bash", 2)] {
        let repo = Sandbox::new();
        let handler = json!({"type": "command", "command": "/opt/penta hook claude-code"});
        let settings = json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [handler]}]}});
        repo.write(CLAUDE, settings.to_string());
        leaves_no_trace(&repo, || {
            repo.penta(&["install", "claude-code"]).ok();
            let installed = read(&repo, CLAUDE)["hooks"]["PreToolUse"].as_array().unwrap().len();
            assert_eq!(installed, groups, "{matcher}");
            repo.penta(&["uninstall", "claude-code"]).ok();
        });
    }
}
