//! Tests checking the files that hosts give to agents: instructions, rules, commands and their
//! imports.

use super::{NO_FINDINGS, finding_lines, skill, with_pre_commit_hook};
use crate::support::sandbox::{self, PENTA, Sandbox, symlink};

/// Returns a line with a made-up token. The token is built from parts, so that secret scanners do
/// not flag this source file.
fn line_with_token() -> String {
    format!("Deploy with {}_{}\n", "ghp", "R4tK8wQz2NvB7mXc5LpD9sHf3JgY6uEa1WoT")
}

#[test]
fn a_token_is_refused_in_each_hosts_files_at_any_depth() {
    let repo = Sandbox::new();
    repo.write("skills/pdf/SKILL.md", skill("pdf", ""));
    repo.commit("Add a skill");
    for path in [
        "AGENTS.md",
        "services/api/CLAUDE.md",
        "web/agents.md",
        "AGENTS.override.md",
        ".claude/rules/backend/db.md",
        "web/.claude/commands/ship.md",
        "web/.claude/agents/helper.md",
        ".codex/agents/helper.toml",
        ".cursor/rules/style.mdc",
        ".cursorrules",
        ".hermes.md",
        ".github/copilot-instructions.md",
        ".opencode/agents/helper.md",
        ".prime/agent/APPEND_SYSTEM.md",
        ".cursor/skills/pdf/SKILL.md",
        "skills/pdf/references/forms.md",
    ] {
        repo.write(path, line_with_token());
        repo.git(&["add", path]);
        for args in [&["--staged"][..], &[], &["--base", "HEAD"], &[path]] {
            assert_eq!(finding_lines(&repo, args), [format!("{path}:1 secret error")], "{args:?}");
        }
        repo.git(&["rm", "-qf", path]);
    }
}

#[test]
fn the_installed_hook_stops_a_token_and_does_not_print_it() {
    let repo = Sandbox::new();
    repo.penta(&["install", "git"]).ok();
    repo.write("lib/AGENTS.md", line_with_token());
    repo.git(&["add", "--all"]);
    let refused = repo.try_git(&["commit", "-m", "Add"]).exits(1).says("lib/AGENTS.md:1");
    assert!(!refused.stderr.contains("R4tK8wQz"));
}

#[test]
fn an_import_is_checked_when_it_changes_and_when_it_is_first_imported() {
    let repo = with_pre_commit_hook();
    repo.write("app/CLAUDE.md", "Follow @../docs/team\\ rules.md. Not `@../unused.txt`.\n");
    repo.write("docs/team rules.md", "Hosts are in (@../ops/hosts.txt).\n@../app/CLAUDE.md\n");
    repo.write("ops/hosts.txt", "None yet.\n");
    repo.write("unused.txt", line_with_token());
    repo.commit("Add instructions");
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);

    repo.write("ops/hosts.txt", line_with_token());
    repo.try_git(&["commit", "-am", "Add a host"]).exits(1).says("ops/hosts.txt:1");
    repo.git(&["add", "--all"]);
    let mut as_editors_run_it = repo.command(PENTA, &["check", "--staged"]);
    sandbox::run(as_editors_run_it.env("GIT_LITERAL_PATHSPECS", "1"), "").exits(1);
    repo.git(&["reset", "-q", "--hard"]);

    repo.write(".cursor/rules/ops.mdc", "---\nglobs: *.tf\n---\nSee @unused.txt\n");
    repo.git(&["add", "--all"]);
    assert_eq!(finding_lines(&repo, &["--staged"]), ["unused.txt:1 secret error"]);
}

#[test]
fn the_file_behind_a_symlink_is_checked_once() {
    let repo = Sandbox::new();
    for path in ["docs/guide.md", "prompts/ship.md", "docs/sql.md"] {
        repo.write(path, skill("sql", ""));
    }
    repo.write("skills/README.md", "");
    repo.write(".claude/settings.json", "{}");
    for (link, target) in [
        ("AGENTS.md", "docs/guide.md"),
        ("CLAUDE.md", "AGENTS.md"),
        (".claude/commands", "../prompts"),
        ("skills/sql.md", "../docs/sql.md"),
    ] {
        symlink(target, repo.path(link)).unwrap();
    }
    repo.commit("Link");
    for (changed, reported) in [
        ("docs/guide.md", "docs/guide.md"),
        ("prompts/ship.md", "prompts/ship.md"),
        ("docs/sql.md", "skills/sql.md"),
    ] {
        repo.write(changed, skill("sql", &line_with_token()));
        repo.git(&["add", "--all"]);
        for args in [&["--staged"][..], &[]] {
            assert_eq!(finding_lines(&repo, args), [format!("{reported}:5 secret error")]);
        }
        repo.git(&["reset", "-q", "--hard"]);
    }
}

#[test]
fn ordinary_instruction_files_and_ignored_ones_give_no_finding() {
    let repo = Sandbox::new();
    repo.write(".gitignore", "CLAUDE.local.md\n.env\nnode_modules\n");
    for ignored in ["CLAUDE.local.md", ".env", "node_modules/left-pad/AGENTS.md"] {
        repo.write(ignored, line_with_token());
    }
    repo.write("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let text =
        "---\n\nAsk @maria, or see [this](gone.md), @.env, @logo.png, @~/mine.md and @wiki.\n";
    repo.write("AGENTS.md", text.to_owned() + &"Keep it short.\n".repeat(5000));
    repo.write(
        ".cursor/rules/ts.mdc",
        "---\nglobs: **/*.ts\ndescription:\n---\nUse @types/node.\n",
    );
    repo.git(&["add", "--all"]);
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);
    assert_eq!(finding_lines(&repo, &["--staged"]), NO_FINDINGS);
}

#[test]
fn hidden_text_conflicts_and_generated_passwords_are_errors_and_samples_are_not() {
    let repo = Sandbox::new();
    for (text, finding) in [
        ("Be brief.\u{e0041}\u{e0042}\n", "invisible-character error"),
        ("Be br\u{200b}ief.\n", "invisible-character warning"),
        ("<<<<<<< HEAD\nnpm\n=======\npnpm\n>>>>>>> topic\n", "conflict-marker error"),
        ("Set DB_PASSWORD=k8Qz2vLp9w\n", "secret error"),
    ] {
        repo.write("CLAUDE.md", text);
        assert_eq!(finding_lines(&repo, &[]), [format!("CLAUDE.md:1 {finding}")]);
    }
    repo.write("CLAUDE.md", "DB_PASSWORD=postgres2024\nAPI_KEY=a1b2c3d4e5f6\n");
    repo.penta(&["check"]).ok();
}

#[test]
fn another_encoding_hides_no_token_and_an_unreadable_file_does_not_pass() {
    let repo = Sandbox::new();
    let utf16 = format!("\u{feff}{}", line_with_token());
    repo.write("AGENTS.md", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    repo.write("wiki/cafe.md", [b"caf\xe9\n", line_with_token().as_bytes()].concat());
    repo.write("CLAUDE.md", b"\0\x01\x02");
    assert_eq!(
        finding_lines(&repo, &[]),
        [
            "AGENTS.md:1 front-matter warning",
            "AGENTS.md:1 secret error",
            "CLAUDE.md:1 front-matter error",
            "wiki/cafe.md:1 front-matter warning",
            "wiki/cafe.md:2 secret error",
        ]
    );
    assert!(!repo.penta(&["check"]).stdout.contains("R4tK8wQz"));
}
