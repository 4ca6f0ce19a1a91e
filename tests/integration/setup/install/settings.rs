//! Tests that installing into a user's settings files and then uninstalling restores the same
//! bytes.

use serde_json::{Value, json};

use super::leaves_no_trace;
use crate::support::sandbox::Sandbox;

const CLAUDE: &str = ".claude/settings.json";
const HERMES: &str = "../home/.hermes/config.yaml";

/// Asserts that installing and then uninstalling restores each text, also with Windows line endings
/// or no final newline. `check` gets the original and the installed text.
fn assert_round_trips(host: &str, file: &str, texts: &[&str], check: impl Fn(&str, &str)) {
    let repo = Sandbox::new();
    for text in texts {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for text in [text, text.trim_end(), &windows] {
            repo.write(file, text);
            leaves_no_trace(&repo, || {
                repo.penta(&["install", host]).ok();
                let installed = repo.read(file);
                let bare_line_feeds = installed.replace("\r\n", "").contains('\n');
                assert!(!(text.contains('\r') && bare_line_feeds), "{installed:?}");
                check(
                    text.trim_start_matches('\u{feff}'),
                    installed.trim_start_matches('\u{feff}'),
                );
                repo.penta(&["install", host]).ok().says("Nothing was changed");
                repo.penta(&["uninstall", host]).ok();
                assert_eq!(repo.read(file), text);
            });
        }
    }
}

/// Tells whether the JSON value `new` contains everything that `old` contains.
fn is_kept_in(old: &Value, new: &Value) -> bool {
    match old {
        Value::Null => true,
        Value::Object(fields) => fields.iter().all(|(key, it)| is_kept_in(it, &new[key])),
        Value::Array(items) => items.iter().all(|it| new.as_array().unwrap().contains(it)),
        _ => old == new,
    }
}

fn jsonc(text: &str) -> Value {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    parsed.unwrap().value.map(Value::from).unwrap_or_default()
}

#[test]
fn json_settings_come_back_byte_for_byte() {
    let texts = [
        "",
        "{}\n",
        "// nothing yet\n",
        "{\n  \"hooks\": { }\n}\n",
        "{\n\t\"hooks\": {\n\t\t\"Stop\": [],\n\t\t\"stop\": [\n\t\t]\n\t},\n\t\"név\": \"é\"\n}\n",
        r#"{"model":"opus","hooks":{"Stop":[{"hooks":[{"type":"command","command":"say"}]}]}}"#,
        "{\n    // ours, all\n    \"hooks\": {\n        /* none */\n    },\n    \"a\": 1.50, // b\n}\n",
        "{ \"env\": {\"A\": \"1\"} // last, really\n}\n",
    ];
    for (host, file, event) in
        [("claude-code", CLAUDE, "Stop"), ("cursor", ".cursor/hooks.json", "stop")]
    {
        assert_round_trips(host, file, &texts, |old, new| {
            assert!(is_kept_in(&jsonc(old), &jsonc(new)), "{new}");
            let last = jsonc(new)["hooks"][event].as_array().unwrap().last().unwrap().to_string();
            assert!(last.contains("penta hook"), "{new}");
            let is_strict = |text| serde_json::from_str::<Value>(text).is_ok();
            assert!(is_strict(new) || !is_strict(old), "{new}");
        });
    }
}

#[test]
fn a_users_own_mcp_server_called_penta_is_left_alone() {
    let texts = [
        r#"{"mcpServers": {"penta": {"command": "/opt/penta", "args": ["mcp"]}}}"#,
        r#"{"mcpServers": {"penta": {"type": "stdio", "command": "penta", "args": ["mcp"]}}}"#,
    ];
    assert_round_trips("claude-code", ".mcp.json", &texts, |old, new| assert_eq!(old, new));
}

#[test]
fn toml_settings_come_back_byte_for_byte() {
    let texts = [
        "",
        "# ours\nmodel = 'x'\n\n[mcp_servers.db]\ncommand = \"db\" # local\n\n",
        "[mcp_servers]\n",
    ];
    assert_round_trips("codex", ".codex/config.toml", &texts, |old, new| {
        let file = toml_edit::Document::parse(new).unwrap();
        assert!(new.starts_with(old));
        assert!(file["mcp_servers"]["penta"]["args"][1].as_str().unwrap().contains("penta mcp"));
    });
}

#[test]
fn yaml_settings_come_back_byte_for_byte() {
    let texts = [
        "",
        "# nothing yet\n",
        "model: x\nplugins:\n  enabled:\n  - other\n  disabled: []\nmcp_servers:\n  db:\n    command: db\n",
        "plugins:\n    # ours\n    enabled:\n        # first\n        - other # why\n\n# next\nids: {12: a}\n",
        "plugins: {enabled: [a, 'b']}\nmcp_servers: {db: {command: db}}\n",
        "plugins:\n  enabled: [] # none\nmcp_servers: {}\n",
        "plugins:\nmcp_servers: null\nprompt: |\n  plugins:\n  é\n",
        "---\nplugins:\n  disabled: [x]\n  enabled:\nmcp_servers: # later\n",
        "plugins:\n  enabled: [penta]\n",
    ];
    assert_round_trips("hermes", HERMES, &texts, |old, new| {
        let [old, new] = [old, new].map(|text| serde_yaml::from_str::<Value>(text).unwrap());
        assert!(is_kept_in(&old, &new), "{new}");
        assert_eq!(new["plugins"]["enabled"][0], "penta");
        assert_eq!(new["mcp_servers"]["penta"], json!({"command": "penta", "args": ["mcp"]}));
    });
}

#[test]
fn changes_made_since_the_install_are_kept() {
    let repo = Sandbox::new();
    repo.penta(&["install", "claude-code"]).ok();
    let mut file = jsonc(&repo.read(CLAUDE));
    let theirs = json!({"command": "say"});
    file["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    file["model"] = json!("opus");
    repo.write(CLAUDE, format!("{file:#}"));
    repo.write("AGENTS.md", format!("Before.\n\n{}After.\n", repo.read("AGENTS.md")));
    repo.penta(&["uninstall", "claude-code"]).ok();
    let left = json!({"hooks": {"Stop": [{"hooks": [theirs]}]}, "model": "opus"});
    assert_eq!(repo.read(CLAUDE), format!("{left:#}"));
    assert_eq!(repo.read("AGENTS.md"), "Before.\n\nAfter.\n");

    // Hermes rewrites its whole settings file whenever one setting changes.
    repo.penta(&["install", "hermes"]).ok();
    let server = "mcp_servers:\n  penta:\n    args:\n    - mcp\n    command: penta\n";
    repo.write(HERMES, format!("{server}# ours\nplugins:\n  enabled:\n  - a\n  - penta\nx: 1\n"));
    repo.penta(&["uninstall", "hermes"]).ok();
    assert_eq!(repo.read(HERMES), "# ours\nplugins:\n  enabled:\n  - a\nx: 1\n");
}

#[test]
fn comments_written_beside_pentas_entries_outlive_them() {
    let repo = Sandbox::new();
    repo.penta(&["install", "claude-code"]).ok();
    let with_comment = repo.read(".mcp.json").replace("\n    }\n", "\n    } // for the team\n");
    repo.write(".mcp.json", with_comment);
    repo.penta(&["uninstall", "claude-code"]).ok();
    assert_eq!(repo.read(".mcp.json"), "{\n  \"mcpServers\": {\n    // for the team\n  }\n}\n");

    repo.penta(&["install", "hermes"]).ok();
    repo.write(HERMES, repo.read(HERMES).replace("mcp_servers:\n", "mcp_servers:\n  # db: off\n"));
    repo.penta(&["uninstall", "hermes"]).ok();
    assert_eq!(repo.read(HERMES), "mcp_servers:\n  # db: off\n  {}\n");
}

#[test]
fn a_broken_file_is_named_and_nothing_is_changed() {
    let cases: [(_, _, &[u8], _); 10] = [
        ("claude-code", CLAUDE, b"{\n\"a\": 1\n\"b\": 2}", "this is not valid JSON"),
        (
            "claude-code",
            CLAUDE,
            b"{\n\"hooks\": []}",
            "settings.json:2: `hooks` has to be an object",
        ),
        (
            "codex",
            ".codex/hooks.json",
            br#"{"hooks": {"Stop": 1}}"#,
            "`hooks.Stop` has to be a list",
        ),
        ("cursor", ".cursor/mcp.json", b"[]", "one JSON object"),
        ("cursor", "AGENTS.md", b"\n<!-- penta:begin codex -->\n", "AGENTS.md:2: penta's section"),
        ("codex", ".codex/config.toml", b"a = 1\nb =\n", "config.toml:2: this is not valid TOML"),
        ("codex", ".codex/config.toml", b"mcp_servers = {}\n", "[mcp_servers.NAME]"),
        ("hermes", HERMES, b"a: 1\nb: [\n", "config.yaml:"),
        ("hermes", HERMES, b"a: 1\nplugins: {enabled: all}\n", "config.yaml:2: `plugins.enabled`"),
        ("prime-agent", "../home/.prime/agent/settings.json", b"\xff\xfe{\0}\0", "not UTF-8"),
    ];
    for (host, file, text, message) in cases {
        let repo = Sandbox::empty();
        repo.write(file, text);
        leaves_no_trace(&repo, || drop(repo.penta(&["install", host]).exits(2).says(message)));
    }
}

#[test]
fn claude_code_is_told_to_ask_before_a_decision_and_the_users_own_rules_stay() {
    let repo = Sandbox::new();
    let own = "{\"permissions\": {\"ask\": [\"Bash(git push *)\", \"Bash(penta trust)\"]}}\n";
    repo.write(CLAUDE, own);
    repo.penta(&["install", "claude-code"]).ok();
    let settings: serde_json::Value = serde_json::from_str(&repo.read(CLAUDE)).unwrap();
    assert_eq!(
        settings["permissions"]["ask"],
        serde_json::json!([
            "Bash(git push *)",
            "Bash(penta trust)",
            "Bash(penta review accept *)",
            "Bash(penta gate approve *)"
        ])
    );
    repo.penta(&["uninstall", "claude-code"]).ok();
    assert_eq!(repo.read(CLAUDE), own);
}
