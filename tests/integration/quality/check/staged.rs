//! Tests which files `--staged` and `--base` read, and which they leave alone.

use super::{
    AGENT_FILE, NO_FINDINGS, UNEARNED_STAGE, finding_lines, skill, suggestion, with_pre_commit_hook,
};
use crate::support::runs;
use crate::support::sandbox::{self, PENTA, Sandbox};

#[test]
fn a_lost_rule_is_reported_when_only_its_skill_is_changed_or_deleted() {
    let repo = Sandbox::new();
    let path = "skills/a/SKILL.md";
    repo.write(path, skill("a", "- Use pnpm. <!-- penta:x -->\n"));
    repo.write(".gepa/applied/x.md", suggestion("x", path));
    repo.commit("Adopt");
    repo.write(path, skill("a", "- Use\n  pnpm.\n"));
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);

    repo.write(path, skill("a", ""));
    assert_eq!(finding_lines(&repo, &["--staged"]), NO_FINDINGS);
    repo.git(&["add", path]);
    for args in [&["--staged"], &[path]] {
        assert_eq!(finding_lines(&repo, args), [".gepa/applied/x.md:4 lost-rule warning"]);
    }
    repo.git(&["rm", "-qf", path]);
    for args in [&["--staged"][..], &["--staged", path], &[]] {
        assert_eq!(finding_lines(&repo, args), [".gepa/applied/x.md:5 lost-rule warning"]);
    }
}

#[test]
fn a_change_cannot_soften_the_rule_that_judges_its_stages() {
    for level in ["off", "warning"] {
        let repo = Sandbox::new();
        repo.configure(&format!("check: {{severity: {{unearned-stage: {level}}}}}"));
        repo.write(AGENT_FILE, UNEARNED_STAGE);
        repo.git(&["add", "--all"]);
        repo.penta(&["check", "--staged"]).exits(1).says("unearned-stage");
        repo.commit("Forge");
        repo.penta(&["check", "--base", "HEAD^"]).exits(1).says("unearned-stage");
        repo.write(".memory/agents/b.md", UNEARNED_STAGE);
        repo.penta(&["check", "--base", "HEAD"]).ok();
    }
}

#[test]
fn the_hook_stops_a_merge_whose_conflict_was_staged_unresolved() {
    let repo = with_pre_commit_hook();
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("wiki/a.md", "Theirs.\n");
    repo.commit("Theirs");
    repo.git(&["switch", "-q", "main"]);
    repo.write("wiki/a.md", "Ours.\n");
    repo.commit("Ours");
    repo.try_git(&["merge", "topic"]).exits(1);
    repo.git(&["add", "--all"]);
    repo.write("wiki/a.md", "Both.\n");
    repo.try_git(&["commit", "-m", "Merge"]).exits(1).says("conflict-marker");
    repo.try_git(&["commit", "-am", "Merge"]).ok();
}

#[test]
fn an_unrelated_commit_costs_a_few_git_processes_and_never_opens_the_journal() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..3));
    repo.write(AGENT_FILE, UNEARNED_STAGE);
    repo.write("CLAUDE.md", "@AGENTS.md\n");
    repo.write("AGENTS.md", "Be brief.\n");
    repo.commit("Forge");
    std::fs::remove_dir_all(repo.path(".git/penta")).unwrap();
    for (path, processes) in [("src/main.rs", 3), ("README.md", 4)] {
        repo.write(path, "x");
        repo.git(&["add", "--all"]);
        let log = repo.home().join(format!("trace-{processes}"));
        let mut check = repo.command(PENTA, &["check", "--staged"]);
        let output = sandbox::run(check.env("GIT_TRACE", &log), "").ok();
        assert_eq!(output.stdout + &output.stderr, "");
        let log = std::fs::read_to_string(log).unwrap();
        assert_eq!(log.matches("built-in: git").count(), processes, "{log}");
    }
    assert!(!repo.path(".git/penta").exists());
}
