//! Tests what `penta install` writes for each agent host, and the files that several hosts or
//! repositories share.

use serde_json::{Value, json};

use super::leaves_no_trace;
use crate::support::sandbox::{self, PENTA, Sandbox, symlink};

const HOSTS: [&str; 7] =
    ["claude-code", "codex", "cursor", "copilot", "opencode", "hermes", "prime-agent"];
const COPY: &str = ".agents/skills/gepa/SKILL.md";
const PLUGIN: &str = "../home/.hermes/plugins/penta/__init__.py";

fn for_each_host(repo: &Sandbox, verb: &str, hosts: &[&str]) {
    for host in hosts {
        repo.penta(&[verb, host]).ok();
    }
}

fn hooks(repo: &Sandbox, file: &str) -> Value {
    serde_json::from_str::<Value>(&repo.read(file)).unwrap()["hooks"].take()
}

fn events(hooks: &Value) -> String {
    Vec::from_iter(hooks.as_object().unwrap().keys().cloned()).join(" ")
}

#[test]
fn each_host_can_be_previewed_repeated_and_undone() {
    for repo in [Sandbox::new(), Sandbox::empty()] {
        for host in HOSTS {
            leaves_no_trace(&repo, || drop(repo.penta(&["install", host, "--dry-run"]).ok()));
            leaves_no_trace(&repo, || {
                repo.penta(&["uninstall", host]).ok().says("Nothing was changed");
                repo.penta(&["install", host]).ok().says("AGENTS.md");
                repo.penta(&["install", host]).ok().says("Nothing was changed");
                repo.penta(&["uninstall", host]).ok();
            });
        }
    }
    Sandbox::empty().penta(&["install", "hermes"]).ok().says("run `penta init`");
}

#[test]
#[cfg_attr(windows, ignore = "needs /bin/sh")]
fn hooks_are_registered_and_let_a_teammate_without_penta_work() {
    let repo = Sandbox::new();
    for_each_host(&repo, "install", &HOSTS);
    repo.penta(&["install", "codex"]).ok().says("/hooks");
    assert!(!repo.home().join(".codex").exists());
    repo.commit("Install");
    assert_eq!(repo.json(&["check"]), json!([]));

    let [claude, codex, cursor] =
        [".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json"]
            .map(|file| hooks(&repo, file));
    assert_eq!(
        events(&claude),
        "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PreCompact \
         SubagentStart SubagentStop StopFailure Stop SessionEnd"
    );
    assert_eq!(
        events(&codex),
        "SessionStart UserPromptSubmit PreToolUse PostToolUse PreCompact SubagentStart \
         SubagentStop Stop SessionEnd"
    );
    assert_eq!(
        events(&cursor),
        "sessionStart beforeSubmitPrompt preToolUse beforeShellExecution subagentStart \
         subagentStop postToolUse postToolUseFailure preCompact stop sessionEnd"
    );
    assert_eq!(claude["PostToolUse"][0]["matcher"], "Agent|Task");
    assert_eq!(codex["SubagentStart"][0]["hooks"][0]["additionalContextLimit"], 0);
    for (handler, answer) in [
        (&claude["Stop"][0]["hooks"][0], ""),
        (&codex["Stop"][0]["hooks"][0], ""),
        (&claude["PreToolUse"][1]["hooks"][0], ""),
        (&cursor["beforeShellExecution"][0], "{}\n"),
        (&cursor["stop"][0], "{}\n"),
        (&hooks(&repo, ".github/hooks/penta.json")["PreToolUse"][0], ""),
    ] {
        let mut shell = repo.command("/bin/sh", &["-c", handler["command"].as_str().unwrap()]);
        let output = sandbox::run(shell.env("PATH", repo.home()), "{}").ok();
        assert_eq!((output.stdout.as_str(), output.stderr.as_str()), (answer, ""));
    }
}

#[test]
fn an_install_that_was_repaired_is_still_undone() {
    let repo = Sandbox::new();
    leaves_no_trace(&repo, || {
        for_each_host(&repo, "install", &["claude-code"]);
        std::fs::remove_file(repo.path(".claude/settings.json")).unwrap();
        for_each_host(&repo, "install", &["claude-code"]);
        for_each_host(&repo, "uninstall", &["claude-code"]);
    });
}

#[test]
fn files_that_hosts_share_are_removed_with_the_last_host() {
    let repo = Sandbox::new();
    repo.write("AGENTS.md", "# Ours\r\n\r\nBe brief.");
    std::fs::create_dir(repo.path(".agents")).unwrap();
    leaves_no_trace(&repo, || {
        for_each_host(&repo, "install", &HOSTS);
        assert_eq!(repo.read("AGENTS.md").matches("## penta").count(), 1);
        for_each_host(&repo, "uninstall", &HOSTS[..6]);
        assert!(repo.read("AGENTS.md").contains("penta search") && repo.path(COPY).exists());
        for_each_host(&repo, "uninstall", &HOSTS[6..]);
    });
}

#[test]
fn skills_are_copied_only_where_needed_and_kept_once_edited() {
    let repo = Sandbox::new();
    for_each_host(&repo, "install", &["claude-code", "cursor"]);
    assert!(!repo.path(".agents").exists());

    repo.configure("modules: [gepa, wiki]");
    for_each_host(&repo, "install", &["codex"]);
    assert_eq!(repo.path(".agents/skills").read_dir().unwrap().count(), 2);
    repo.write(COPY, repo.read(COPY).replace("# ", "# Our "));
    repo.penta(&["uninstall", "codex"]).ok().says("it has been edited");
    assert_eq!(repo.path(".agents/skills").read_dir().unwrap().count(), 1);
}

#[test]
fn claude_md_includes_pentas_section_exactly_once() {
    let repo = Sandbox::new();
    for_each_host(&repo, "install", &["claude-code"]);
    assert!(repo.read("CLAUDE.md").contains("\n@AGENTS.md\n"));
    for_each_host(&repo, "uninstall", &["claude-code"]);

    repo.write("CLAUDE.md", "See @AGENTS.md\n");
    for_each_host(&repo, "install", &["claude-code"]);
    assert_eq!(repo.read("CLAUDE.md"), "See @AGENTS.md\n");

    // Editors may change a file's line endings after the install.
    for_each_host(&repo, "uninstall", &["claude-code"]);
    repo.write("CLAUDE.md", "Be brief.\n");
    for_each_host(&repo, "install", &["claude-code"]);
    let with_returns = repo.read("CLAUDE.md").replace('\n', "\r");
    repo.write("CLAUDE.md", &with_returns);
    for_each_host(&repo, "install", &["claude-code"]);
    assert_eq!(repo.read("CLAUDE.md"), with_returns);
    for_each_host(&repo, "uninstall", &["claude-code"]);
    assert_eq!(repo.read("CLAUDE.md"), "Be brief.\r");

    let linked = Sandbox::new();
    linked.write("AGENTS.md", "Be brief.\n");
    symlink("AGENTS.md", linked.path("CLAUDE.md")).unwrap();
    leaves_no_trace(&linked, || {
        for_each_host(&linked, "install", &["claude-code"]);
        let text = linked.read("CLAUDE.md");
        assert!(text.contains("## penta") && !text.contains("@AGENTS.md"));
        for_each_host(&linked, "uninstall", &["claude-code"]);
    });
}

#[test]
fn no_claude_md_of_pentas_switches_off_nested_agents_md_files() {
    let repo = Sandbox::new();
    for_each_host(&repo, "install", &["claude-code"]);
    repo.write("api/AGENTS.md", "Use sqlx.\n");
    for _ in 0..2 {
        for_each_host(&repo, "install", &["claude-code"]);
        assert!(!repo.path("CLAUDE.md").exists() && repo.read("AGENTS.md").contains("## penta"));
    }

    // The user's own file has switched them off already.
    repo.write("CLAUDE.md", "Be brief.\n");
    for_each_host(&repo, "install", &["claude-code"]);
    assert!(repo.read("CLAUDE.md").contains("\n@AGENTS.md\n"));
}

#[test]
fn a_teammate_can_uninstall_what_was_committed() {
    let repo = Sandbox::new();
    repo.write(".claude/settings.json", "{\n\t\"model\": \"opus\"\n}");
    repo.commit("Settings");
    for_each_host(&repo, "install", &HOSTS[..5]);
    repo.commit("Install");
    let clone = repo.clone_as("clone", &[]);
    for_each_host(&clone, "uninstall", &HOSTS[..5]);
    clone.commit("Uninstall");
    assert_eq!(clone.git(&["diff", "HEAD~2"]), "");
}

#[test]
fn the_users_files_stay_while_another_repository_uses_them() {
    let repo = Sandbox::new();
    let other = repo.clone_as("other", &[]);
    leaves_no_trace(&repo, || {
        for_each_host(&repo, "install", &HOSTS[5..]);
        for_each_host(&other, "install", &HOSTS[5..]);
        for_each_host(&repo, "uninstall", &HOSTS[5..]);
        assert!(repo.path(PLUGIN).exists());
        assert!(repo.read("../home/.prime/agent/settings.json").contains("mcpServers"));
        repo.write("../home/.hermes/plugins/penta/__pycache__/__init__.cpython-313.pyc", "");
        for_each_host(&other, "uninstall", &HOSTS[5..]);
    });
}

#[test]
fn hermes_is_found_by_its_variable_its_profile_and_through_links() {
    let repo = Sandbox::new();
    repo.write("../dotfiles/hermes.yaml", "model: {api_key: made-up-key}\n");
    repo.write("../moved/active_profile", "work\n");
    repo.write("../moved/profiles/work/SOUL.md", "");
    let config = repo.path("../moved/profiles/work/config.yaml");
    symlink(repo.path("../dotfiles/hermes.yaml"), &config).unwrap();
    let penta = |verb| {
        let mut command = repo.command(PENTA, &[verb, "hermes", "--json"]);
        sandbox::run(command.env("HERMES_HOME", repo.at("../moved").dir), "").ok()
    };
    leaves_no_trace(&repo, || {
        assert!(!penta("install").stdout.contains("made-up-key"));
        assert!(config.is_symlink() && repo.read("../dotfiles/hermes.yaml").contains("- penta"));
        assert!(repo.path("../moved/profiles/work/skills/penta/gepa/SKILL.md").exists());
        assert!(!repo.path(PLUGIN).exists());
        penta("uninstall");
    });
}

#[test]
fn a_timeout_that_the_user_has_changed_is_kept() {
    for (host, file) in [
        ("claude-code", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("cursor", ".cursor/hooks.json"),
    ] {
        let repo = Sandbox::new();
        for_each_host(&repo, "install", &[host]);
        let changed = repo.read(file).replace(": 1500", ": 60");
        assert_ne!(changed, repo.read(file));

        repo.write(file, changed);
        repo.penta(&["install", host]).ok().says("Nothing was changed");
    }
}
