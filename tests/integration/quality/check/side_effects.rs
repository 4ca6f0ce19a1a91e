//! Tests that `--staged` and `--base` report what a change breaks in files that it does not touch.

use super::{
    AGENT_FILE, NO_FINDINGS, UNEARNED_STAGE, finding_lines, skill, suggestion, with_pre_commit_hook,
};
use crate::support::runs;
use crate::support::sandbox::Sandbox;

const MEMORY: &str = ".memory/project-memory.md";

/// Stages all changes, and asserts that a plain check, `--staged` and `--base` each report only
/// this finding, apart from weakened safeguards. Then discards the changes.
#[track_caller]
fn every_check_finds(repo: &Sandbox, finding: &str) {
    repo.git(&["add", "--all"]);
    for args in [&[][..], &["--staged"], &["--base", "HEAD"]] {
        let mut findings = finding_lines(repo, args);
        findings.retain(|it| !it.contains("weakened-safeguard"));
        assert_eq!(findings, [finding], "{args:?}");
    }
    repo.git(&["reset", "-q", "--hard"]);
}

#[test]
fn a_link_breaks_when_its_file_or_folder_is_removed_or_renamed() {
    let repo = Sandbox::new();
    repo.write(
        MEMORY,
        "[Schema](../db/schema.sql)\n[Jobs](../jobs/)\n[Deploy](../wiki/deploy.md)\n",
    );
    for path in ["db/schema.sql", "jobs/nightly/run.sh", "wiki/deploy.md"] {
        repo.write(path, path);
    }
    repo.commit("Link");
    for (line, change) in [
        (1, &["mv", "db/schema.sql", "db/tables.sql"][..]),
        (2, &["rm", "-qr", "jobs"]),
        (3, &["rm", "-q", "wiki/deploy.md"]),
    ] {
        repo.git(change);
        every_check_finds(&repo, &format!("{MEMORY}:{line} broken-link error"));
    }
}

#[test]
fn changed_settings_are_checked_against_the_unchanged_files() {
    let repo = Sandbox::new();
    repo.write(MEMORY, "The licence is ACME-20931187.\n");
    repo.write(".gepa/pending/x.md", suggestion("x", "skills/a.md"));
    repo.commit("Add");
    for (settings, finding) in [
        ("redact: {patterns: ['ACME-[0-9]{8}']}", format!("{MEMORY}:1 secret error")),
        ("check: {budgets: {memory: 10}}", format!("{MEMORY}:1 size-budget error")),
        (
            "skills: ['.claude/skills/**/SKILL.md']",
            ".gepa/pending/x.md:5 broken-reference error".into(),
        ),
    ] {
        repo.configure(settings);
        every_check_finds(&repo, &finding);
    }
}

#[test]
fn raising_a_threshold_or_removing_an_override_makes_a_stage_unearned() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..10));
    repo.write(AGENT_FILE, UNEARNED_STAGE);
    let overridden = ".memory/agents/b.md";
    repo.write(overridden, "---\nstage: permanent\noverride: {by: me, reason: Proven}\n---\n");
    repo.commit("Record stages");
    repo.configure("stages: {permanent: {successes: 11}}");
    every_check_finds(&repo, &format!("{AGENT_FILE}:2 unearned-stage error"));
    repo.write(overridden, UNEARNED_STAGE);
    every_check_finds(&repo, &format!("{overridden}:2 unearned-stage error"));
}

#[test]
fn reverting_a_rule_that_an_evolved_stage_needs_is_only_a_warning() {
    let repo = with_pre_commit_hook();
    repo.configure("stages: {evolved: {high_quality: 0, adopted: 1}}");
    repo.write("skills/a.md", skill("a", "Use pnpm.\n"));
    repo.write(".gepa/applied/x.md", suggestion("x", "skills/a.md"));
    repo.commit("Adopt");
    repo.import(runs::successes("a", 0..10));
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.penta(&["review", "accept", "a"]).ok().says("to evolved");
    repo.git(&["rm", "-q", ".gepa/applied/x.md"]);
    repo.try_git(&["commit", "-m", "Revert"]).ok();
    repo.penta(&["check"]).ok().says("fallen below it: 0/1 adopted");
}

#[test]
fn a_new_duplicate_is_reported_in_the_file_that_the_commit_adds() {
    let repo = Sandbox::new();
    let note = "---\nid: db\n---\n\nOrders are in `shop`.\n";
    repo.write(".memory/project-memory/z.md", note);
    repo.commit("Note");
    repo.write(".memory/project-memory/a.md", note);
    repo.git(&["add", "--all"]);
    assert_eq!(
        finding_lines(&repo, &["--staged"]),
        [".memory/project-memory/a.md:2 duplicate error"]
    );
}

#[test]
fn an_old_fault_in_an_unchanged_file_stops_no_commit() {
    let repo = Sandbox::new();
    repo.write(MEMORY, "[Gone](gone.md) and [code](../old.rs)\nDB_PASSWORD=k8Qz2vLp9w\n");
    repo.write(AGENT_FILE, UNEARNED_STAGE);
    repo.write("old.rs", "");
    repo.write("unused.rs", "");
    repo.commit("Faults");
    repo.git(&["rm", "-q", "unused.rs"]);
    repo.configure("stages: {permanent: {successes: 11}}");
    repo.git(&["add", "--all"]);
    assert_eq!(finding_lines(&repo, &["--staged"]), NO_FINDINGS);
    repo.git(&["rm", "-q", "old.rs"]);
    repo.penta(&["check", "--staged"]).exits(1).says("no file `../old.rs`").says("1 error,");
}
