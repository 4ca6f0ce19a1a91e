//! Tests `penta init` and `penta install` in repositories with ignored folders, symlinks and CRLF.

use serde_json::json;

use super::install::leaves_no_trace;
use crate::support::sandbox::{Sandbox, run, symlink};

const SETTINGS: &str = ".claude/settings.json";

fn link(repo: &Sandbox, path: &str, target: &str) {
    std::fs::create_dir_all(repo.path(path).parent().unwrap()).unwrap();
    symlink(target, repo.path(path)).unwrap();
}

#[test]
fn files_that_git_ignores_are_named_and_left_out_of_the_commit_command() {
    for (ignore_file, pattern, host, file) in [
        (".gitignore", ".claude/", "claude-code", SETTINGS),
        (".git/info/exclude", ".c*\r\n.agents", "codex", ".codex/hooks.json"),
        ("../home/.config/git/ignore", "*.json\n!hooks.json", "cursor", ".cursor/mcp.json"),
    ] {
        let repo = Sandbox::empty();
        repo.write(ignore_file, pattern);
        let commit = repo.json(&["init"])["next"][0]["command"].take();
        run(&mut repo.command("sh", &["-c", commit.as_str().unwrap()]), "").ok();

        let plan = repo.json(&["install", host]);
        let warning = &plan["warnings"][0];
        assert!(warning["message"].as_str().unwrap().contains(file), "{plan:#}");
        assert!(!warning.to_string().contains(".cursor/hooks.json"));
        repo.write("../home/.codex/config.toml", "");
        repo.penta(&["doctor"]).says("git ignores").says(file);
        repo.git(&["add", "--force", "."]);
        assert_eq!(repo.json(&["install", host])["warnings"], json!([]));
    }
}

#[test]
fn files_in_a_submodule_are_named_and_left_out_of_the_commit_command() {
    let repo = Sandbox::empty();
    repo.git(&["init", "-q", ".claude"]);
    repo.at(".claude").commit("Start");
    repo.commit("Add the submodule");
    let done = repo.json(&["setup", "--yes", "--host", "claude-code"]);
    assert!(done["warnings"][0]["message"].as_str().unwrap().contains(SETTINGS), "{done:#}");
    run(&mut repo.command("sh", &["-c", done["next"][0]["command"].as_str().unwrap()]), "").ok();
    assert_eq!(repo.git(&["ls-files", "--others"]), "");
}

#[test]
fn a_symlink_that_leads_outside_is_left_out_and_the_hooks_are_installed() {
    for (path, target) in [
        (".claude/skills", "../../outside"),
        (".claude/skills", "../../missing"),
        (".claude/skills/gepa", "../../../outside"),
        (".claude/skills", "skills"),
        ("CLAUDE.md", "../outside/CLAUDE.md"),
        ("AGENTS.md", "../outside/AGENTS.md"),
    ] {
        let repo = Sandbox::empty();
        let outside = repo.at("../outside");
        link(&repo, path, target);
        repo.penta(&["init"]).ok();
        leaves_no_trace(&repo, || {
            let plan = repo.json(&["install", "claude-code"]);
            assert_eq!(plan["warnings"][0]["path"], path);
            assert!(repo.read(SETTINGS).contains("penta hook"));
            assert_eq!(outside.dir.read_dir().unwrap().count(), 0);
            repo.penta(&["uninstall", "claude-code"]).ok();
        });
        repo.penta(&["check"]).ok();
    }
}

#[test]
fn a_host_whose_own_folder_is_outside_or_is_a_file_is_not_installed() {
    let repo = Sandbox::new();
    link(&repo, ".codex", "../outside");
    repo.write(".cursor", "");
    leaves_no_trace(&repo, || {
        repo.penta(&["install", "codex"]).exits(2).says(".codex: this symlink leads out");
        repo.penta(&["install", "cursor"]).exits(2).says(".cursor: this is a file");
    });
}

#[test]
fn symlinks_are_followed_also_where_they_dangle_or_are_checked_out_as_text() {
    let source = Sandbox::empty();
    source.write("docs/rules.md", "# House rules\n");
    link(&source, "AGENTS.md", "docs/rules.md");
    link(&source, "CLAUDE.md", "AGENTS.md");
    link(&source, ".claude/skills", "../shared/skills");
    source.commit("Link");
    for symlinks in [true, false] {
        let setting = format!("core.symlinks={symlinks}");
        let repo = source.clone_as(&format!("clone-{symlinks}"), &["--config", &setting]);
        repo.penta(&["init"]).ok().says("created shared/skills/gepa/SKILL.md");
        let output = repo.penta(&["install", "claude-code"]).ok();
        assert_eq!(output.stdout.contains("as a text file"), !symlinks);
        assert_eq!(repo.git(&["diff", "--name-only"]), "docs/rules.md");
        let rules = repo.read("docs/rules.md");
        assert!(rules.contains("## penta") && !rules.contains("@AGENTS.md"));
        assert_eq!(repo.json(&["check"]), json!([]));
        repo.penta(&["uninstall", "claude-code"]).ok();
        assert_eq!(repo.git(&["diff", "--name-only"]), "");
    }
}

#[test]
fn a_crlf_checkout_is_up_to_date_and_its_hook_runs() {
    let source = Sandbox::empty();
    source.write("AGENTS.md", "# Ours\n");
    source.commit("Start");
    source.penta(&["init"]).ok();
    for host in ["claude-code", "codex"] {
        source.penta(&["install", host]).ok();
    }
    source.commit("Set up penta");
    let repo = source.clone_as("crlf", &["--config", "core.autocrlf=true"]);
    assert!(repo.read(".claude/skills/gepa/SKILL.md").contains("\r\n"));
    repo.git(&["config", "core.hooksPath", ".githooks"]);
    repo.git(&["commit", "--allow-empty", "-qm", "Work"]);

    assert_eq!(repo.json(&["init", "--update"])["changed"], json!([]));
    assert_eq!(repo.json(&["check"]), json!([]));
    for host in ["claude-code", "codex"] {
        repo.penta(&["install", host]).ok().says("Nothing was changed");
        repo.penta(&["uninstall", host]).ok();
    }
    assert_eq!(repo.read("AGENTS.md"), "# Ours\r\n");
    assert!([".agents", ".codex", ".mcp.json", SETTINGS].iter().all(|it| !repo.path(it).exists()));
}
