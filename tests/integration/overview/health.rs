//! Tests `penta status` and `penta doctor`.

use serde_json::{Value, json};

use crate::support::runs;
use crate::support::sandbox::{self, Output, PENTA, Sandbox, column, pick, row};

/// Runs `penta doctor`, and returns its findings about one subject, each as `level check`. Also
/// asserts that the exit code agrees with the findings, and that every problem has a hint.
#[track_caller]
fn findings(repo: &Sandbox, subject: &str) -> Vec<String> {
    let output = repo.penta(&["doctor", "--json"]);
    let all = output.json()["findings"].as_array().unwrap().clone();
    assert_eq!(output.code, i32::from(all.iter().any(|it| it["level"] == "broken")));
    assert!(all.iter().all(|it| it["level"] == "fine" || it["hint"].is_string()), "{all:#?}");
    let summarise = |it: &Value| format!("{} {}", it["level"], it["check"]).replace('"', "");
    all.iter().filter(|it| it["subject"] == subject).map(summarise).collect()
}

fn doctor(repo: &Sandbox) -> Output {
    repo.penta(&["doctor"])
}

/// Sends penta the hook event with which a host starts a session.
fn fire_hook(repo: &Sandbox, host: &str) {
    let event = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": repo.dir});
    repo.penta_with_input(&["hook", host], event.to_string()).ok();
}

/// Returns the commands that `penta status` suggests, joined by semicolons.
fn next_commands(repo: &Sandbox) -> String {
    column(&repo.json(&["status"])["next"], "command").join("; ")
}

#[test]
fn status_and_doctor_work_before_init_and_with_modules_off() {
    let repo = Sandbox::empty();
    assert_eq!(next_commands(&repo), "penta init; penta install HOST; penta library import");
    doctor(&repo).ok().matches_snapshot("doctor_before_init");
    assert_eq!(repo.status(), "");

    repo.configure("modules: [wiki]");
    let status = repo.json(&["status"]);
    assert_eq!(
        pick(&status, &["runs", "agents", "notes", "wiki_pages"]),
        json!([null, null, null, 0])
    );
    repo.penta(&["status"]).ok().says("Agents     off");
    assert_eq!(findings(&repo, "agents"), ["note module_off"]);

    repo.configure("modules: 3");
    doctor(&repo).exits(1).says(".penta/config.md:3");
}

#[test]
fn status_follows_a_project_and_says_what_is_next() {
    let [repo] = Sandbox::new().team(["clone"]);
    repo.import(runs::each("tester", 0..3, "success", &["ls"]));
    repo.penta(&["memory", "add", "Use pnpm here, never npm."]).ok();
    repo.penta(&["install", "claude-code"]).ok();
    assert_eq!(next_commands(&repo), "penta doctor; penta cluster promote --due; penta sync");
    repo.penta(&["status"]).ok().matches_snapshot("status");
    doctor(&repo).ok().matches_snapshot("doctor");
    assert_eq!(findings(&repo, "journal"), ["warning unsynced"]);

    repo.penta(&["cluster", "promote", "--due"]).ok();
    repo.penta(&["sync", "--yes"]).ok();
    fire_hook(&repo, "claude-code");
    assert_eq!(next_commands(&repo), "penta review list");
    repo.import(runs::each("tester", 3..4, "failure", &[]));
    let status = repo.json(&["status"]);
    assert_eq!(status["runs"]["runs"], json!(4));
    assert_eq!(status["unsynced"]["runs"], json!(1));
    assert_eq!(column(&status["reviews"], "branch"), ["penta/stage/tester"]);
}

#[test]
fn a_hooks_fault_is_shown_until_it_is_cleared() {
    let repo = Sandbox::new();
    repo.penta_with_input(&["hook", "codex"], "{not json").ok();
    repo.penta(&["status"]).ok().says("Faults     1 in hooks");
    assert_eq!(findings(&repo, "hooks"), ["warning fault"]);
    assert_eq!(repo.json(&["doctor", "--clear"])["faults"], json!([]));
}

#[test]
fn doctor_checks_that_hooks_are_installed_trusted_on_the_path_and_fired() {
    let repo = Sandbox::new();
    repo.penta(&["install", "claude-code"]).ok();
    assert_eq!(findings(&repo, "claude-code"), ["fine installed", "note trusted", "warning fired"]);
    doctor(&repo).ok().says("could not verify");

    fire_hook(&repo, "claude-code");
    repo.write(".mcp.json", "{}");
    repo.write("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(
        findings(&repo, "claude-code"),
        ["warning installed", "broken trusted", "fine fired"]
    );

    repo.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    doctor(&repo).ok();
    let mut without_penta = repo.command("sh", &["-c", r#"PATH=${PATH#*:} "$0" doctor"#, PENTA]);
    sandbox::run(&mut without_penta, "").says("on the PATH");

    repo.write(".claude/settings.json", "{\n,");
    doctor(&repo).exits(1).says("settings.json:2");
    repo.penta(&["status"]).ok().says("warning");
}

#[test]
fn codex_hooks_are_trusted_one_by_one() {
    // These are the hashes that Codex 0.177.3 records for penta's hooks. Changing a hook changes
    // its hash, and then every user has to trust the hook again.
    let hashes = [
        ("session_start:0", "a3ea144a78ca662c8f3c146be914ba17548c0d53c1357675aa7e6471afb25587"),
        ("pre_tool_use:0", "5759859683a049b4963ac725d14cafe82bad2baa2dd2310dda25cf83a949316b"),
        ("pre_tool_use:1", "d08114df65a8366e2db6b491137e28226a461f6e6b32a744be55a4c47c26c0dc"),
        (
            "user_prompt_submit:0",
            "e89fee65d2b912ef0172c410cdfdd848041a5d5d3ad55bd00d9df4d646a1c38d",
        ),
        ("post_tool_use:0", "b34fd719277e012e57dfce5db43e1eca81e29ee3ee5c5d9fe46ac9c8b15d27d0"),
        ("pre_compact:0", "40b5b0345caef3846e40cd695c253b4520db46cec58f487d349386cf0677e4fd"),
        ("subagent_start:0", "452d9f4f52d7b58efa57e42b6066dbdfd355335a4efe5d3eb411d6a6ff7139a2"),
        ("subagent_stop:0", "d0fdf83c9a75c15376d572b664cc07b8f452b75e7a64c98432d8fb6978c6439c"),
        ("stop:0", "f64f011786c7659562f7e3eea9de0db036c0acb89c0249ae0e1d7258747e28a2"),
        ("session_end:0", "3015b2c02e0cf3619692a898c62e895fec30f283c23ef0b759bf0926c859adb4"),
    ];
    let repo = Sandbox::new().at(".");
    repo.penta(&["install", "codex"]).ok();
    doctor(&repo).ok().says("this host has not been started on this machine");

    let file = repo.path(".codex/hooks.json").display().to_string();
    let states = hashes.map(|(event, hash)| {
        format!("[hooks.state.'{file}:{event}:0']\ntrusted_hash = 'sha256:{hash}'\n")
    });
    let trust = |config: String| {
        repo.write("../home/.codex/config.toml", config);
        row(&repo.penta(&["doctor", "--json"]).json()["hosts"], "host", "codex")["trusted"].clone()
    };
    assert_eq!(trust(states[1..].concat()), false);
    doctor(&repo).exits(1).says("are off: SessionStart\n").says("/hooks");
    assert_eq!(trust(states.concat()), true);
    assert_eq!(trust(states.concat() + "enabled = false\n"), false);
    assert_eq!(trust(states.concat().replace(":a3e", ":000")), Value::Null);
}

#[test]
fn the_hermes_plugin_has_to_be_enabled() {
    let repo = Sandbox::new();
    repo.penta(&["install", "hermes"]).ok();
    assert_eq!(findings(&repo, "hermes"), ["fine installed", "fine trusted", "warning fired"]);
    repo.write("../home/.hermes/config.yaml", "plugins: {disabled: [penta]}\n");
    doctor(&repo).exits(1).says("hermes plugins enable penta");

    repo.write("../home/.hermes/config.yaml", "[broken");
    assert_eq!(repo.penta(&["status"]).ok().says("hermes: no hook").stderr, "");
}

#[test]
fn a_teammates_unused_host_is_only_a_note_but_a_lost_installation_is_a_warning() {
    let repo = Sandbox::new();
    repo.penta(&["install", "claude-code"]).ok();
    let before = repo.read("AGENTS.md");
    repo.penta(&["install", "hermes"]).ok();
    fire_hook(&repo, "claude-code");
    assert_eq!(findings(&repo, "hermes").last().unwrap(), "note fired");

    repo.write("AGENTS.md", before);
    assert_eq!(findings(&repo, "hermes"), ["warning installed"]);
    repo.penta(&["install", "hermes"]).ok();
    repo.penta(&["uninstall", "hermes"]).ok().says("name from the shared section");
    repo.penta(&["uninstall", "claude-code"]).ok().says("These stay").says(".git/penta");
}

#[test]
fn skills_that_no_host_loads_are_named() {
    let repo = Sandbox::new();
    for path in [".claude/skills/a/SKILL.md", ".claude/skills/b.md", "skills/c/SKILL.md"] {
        repo.write(path, "---\nname: a\ndescription: A skill.\n---\n");
    }
    assert!(findings(&repo, "skills").is_empty());
    repo.penta(&["install", "claude-code"]).ok();
    assert_eq!(findings(&repo, "skills").len(), 2);
    doctor(&repo).ok().says("move it to .claude/skills/b/SKILL.md").says("skills/c/SKILL.md: no");

    repo.write("../home/.hermes/config.yaml", "skills: {external_dirs: [~/../repo/skills]}\n");
    repo.penta(&["install", "hermes"]).ok();
    assert_eq!(findings(&repo, "skills").len(), 1);
}

#[test]
fn each_reason_for_no_promotion_is_given() {
    let repo = Sandbox::new();
    let accept = || {
        repo.penta(&["review", "accept", "penta/stage/tester"]).ok();
    };
    repo.import(
        runs::each("tester", 0..2, "success", &[]) + &runs::each("tester", 2..3, "unknown", &[]),
    );
    assert_eq!(findings(&repo, "tester"), ["note shortfall", "note unknown_outcomes"]);
    doctor(&repo).ok().says("for candidate has 2/3 successes");

    repo.import(runs::each("tester", 3..4, "success", &[]));
    assert_eq!(findings(&repo, "tester"), ["note due"]);
    repo.git(&["branch", "old"]);
    repo.penta(&["cluster", "promote", "tester"]).ok();
    assert_eq!(findings(&repo, "tester"), ["note awaiting_review"]);
    accept();
    repo.git(&["switch", "-q", "old"]);
    assert_eq!(findings(&repo, "tester"), ["note behind_base"]);
    repo.git(&["switch", "-q", "main"]);

    repo.penta(&["cluster", "demote", "tester", "--reason", "Too slow"]).ok();
    accept();
    doctor(&repo).ok().says("held at transient by Test User: Too slow");
    repo.penta(&["cluster", "retire", "tester"]).ok();
    accept();
    assert_eq!(findings(&repo, "tester"), ["note retired"]);

    let self_reported_success = json!({"type": "final_answer", "text": "[SUCCESS]"});
    repo.import(runs::lines([json!({"type": "run", "agent": "Explore"}), self_reported_success]));
    repo.configure("stages: {count_unverified: false}\nreview: {base: gone}");
    let reasons = ["note shortfall", "note unverified_outcomes", "note generic_name"];
    assert_eq!(findings(&repo, "Explore"), reasons);
    assert!(!doctor(&repo).says("2 sub-agents could still be promoted").stdout.contains("Explore"));
    repo.penta(&["doctor", "--all"]).says("Explore").says("it was retired");
    assert_eq!(findings(&repo, "review"), ["broken no_base"]);
}
