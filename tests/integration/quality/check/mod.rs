//! Tests `penta check`, run by hand and as a pre-commit hook. This file also has the helpers that
//! the other files of the folder share.

mod adoption;
mod fix;
mod instructions;
mod output;
mod rules;
mod side_effects;
mod spelling;
mod staged;
mod weakened;

use serde_json::{Value, json};

use crate::support::runs;
use crate::support::sandbox::{self, Sandbox, pick};

const AGENT_FILE: &str = ".memory/agents/a.md";
const NO_FINDINGS: [&str; 0] = [];
/// An agent file that claims the permanent stage, with no evidence and no override.
const UNEARNED_STAGE: &str = "---\nstage: permanent\n---\n";

/// Runs `penta check`, and returns each finding as the array `[path, line, rule, severity]`.
fn findings(repo: &Sandbox, args: &[&str]) -> Vec<Value> {
    let rows = repo.penta(&[&["check", "--json"], args].concat()).json();
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| pick(row, &["path", "line", "rule", "severity"]))
        .collect()
}

/// Runs `penta check`, and returns each finding as `path:line rule severity`.
fn finding_lines(repo: &Sandbox, args: &[&str]) -> Vec<String> {
    let summarise =
        |row: Value| format!("{}:{} {} {}", row[0], row[1], row[2], row[3]).replace('"', "");
    findings(repo, args).into_iter().map(summarise).collect()
}

/// Returns the text of a valid skill file.
fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Helps.\n---\n{body}")
}

/// Returns the text of a suggestion file whose rule is "Use pnpm."
fn suggestion(id: &str, target: &str) -> String {
    format!("---\nid: {id}\nkind: pitfall\nrule: Use pnpm.\ntarget: {target}\nagents: [a]\n---\n")
}

/// Makes a repository in which git runs penta's pre-commit hook.
fn with_pre_commit_hook() -> Sandbox {
    let repo = Sandbox::new();
    repo.git(&["config", "core.hooksPath", ".githooks"]);
    repo
}

fn with_permanent_agent() -> Sandbox {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..10));
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.penta(&["review", "accept", "a"]).ok();
    repo
}

#[test]
fn faults_are_reported_by_file_and_line_and_do_not_hide_each_other() {
    let repo = Sandbox::new();
    repo.configure("gepa: {limit: many}");
    repo.write(".memory/agents/open.md", "---\nstage: transient\n");
    repo.write(".memory/agents/twice.md", "---\nstage: transient\nstage: retired\n---\n");
    repo.write(".memory/agents/bare.md", "No front matter.\n");
    repo.write(".gepa/pending/x.md", "---\nid: x\nkind: recovery\n---\n");
    assert_eq!(
        findings(&repo, &[]),
        [
            json!([".gepa/pending/x.md", 2, "schema", "error"]),
            json!([".memory/agents/bare.md", 1, "schema", "error"]),
            json!([".memory/agents/open.md", 1, "front-matter", "error"]),
            json!([".memory/agents/twice.md", 3, "front-matter", "error"]),
            json!([".penta/config.md", 3, "schema", "error"]),
        ]
    );
    repo.penta(&["check"]).exits(1).matches_snapshot("check_errors");
    repo.at(".memory")
        .penta(&["check", "agents/twice.md"])
        .exits(1)
        .says("--> .memory/agents/twice.md:3")
        .says("1 error,");
}

#[test]
fn what_hosts_accept_in_a_skill_is_at_most_a_warning() {
    let repo = Sandbox::new();
    repo.write(
        "skills/a/SKILL.md",
        "---\r\nname: a\r\ndescription: Fine.\r\nargument-hint: x\r\n---\r\n",
    );
    repo.write("skills/b/SKILL.md", "---\nname: b\ndescription: Use when: always\n---\n");
    repo.write("skills/c/SKILL.md", "---\nname: c\ndescriptoin: Oops\n---\n");
    repo.write("skills/README.md", "About these skills.\n");
    repo.penta(&["check"]).ok().says("did you mean `description`").says("0 errors, 2 warnings");
}

#[test]
fn a_stage_must_be_earned_or_overridden_with_a_reason() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..9));
    repo.write(AGENT_FILE, UNEARNED_STAGE);
    repo.penta(&["check"]).exits(1).says("a has not earned permanent: 9/10 successes");
    repo.write(AGENT_FILE, "---\nstage: permanent\noverride: {by: me, reason: ' '}\n---\n");
    repo.penta(&["check"]).exits(1);
    repo.write(
        AGENT_FILE,
        "---\nstage: permanent\noverride: {by: me, reason: Proven elsewhere}\n---\n",
    );
    assert_eq!(findings(&repo, &[]), [Value::Null; 0]);
    repo.commit("Override");
    repo.write(AGENT_FILE, repo.read(AGENT_FILE).replace("permanent", "evolved"));
    repo.penta(&["check"]).exits(1).says("has not earned evolved");
}

#[test]
fn an_earned_stage_is_a_warning_when_the_agent_falls_below_it_or_it_cannot_be_verified() {
    let repo = with_permanent_agent();
    repo.clone_as("fresh", &[]).penta(&["check"]).ok().says("could not verify");
    repo.import(runs::each("a", 10..20, "failure", &[]));
    repo.penta(&["check"]).ok().says("fallen below it: rate 50% (needs 80%)");
}

#[test]
fn a_change_cannot_lower_its_own_thresholds_or_cite_a_missing_journal() {
    let repo = with_pre_commit_hook();
    repo.import(runs::successes("a", 0..2));
    repo.configure("stages: {permanent: {successes: 1}}");
    for file in [
        UNEARNED_STAGE.to_owned(),
        format!("---\nstage: permanent\nevidence: {{journal: {}}}\n---\n", "a".repeat(40)),
    ] {
        repo.write(AGENT_FILE, file);
        repo.git(&["add", "--all"]);
        repo.try_git(&["commit", "-m", "Forge"]).exits(1).says("2/10 successes");
    }
}

#[test]
fn the_hook_reads_what_will_be_committed() {
    let repo = with_pre_commit_hook();
    let valid = "---\nstage: transient\n---\n";
    repo.write(AGENT_FILE, valid);
    repo.write("other", "1");
    repo.git(&["add", "--all"]);
    repo.write(AGENT_FILE, UNEARNED_STAGE);
    assert_eq!(repo.try_git(&["commit", "-qm", "Only the staged text counts"]).ok().stderr, "");
    repo.try_git(&["commit", "-am", "All"]).exits(1).says("unearned-stage");
    repo.at(".memory")
        .try_git(&["commit", "-m", "By path", "agents/a.md"])
        .exits(1)
        .says("unearned-stage");

    repo.git(&["add", AGENT_FILE]);
    repo.write(AGENT_FILE, valid);
    repo.write("other", "2");
    let before = repo.status();
    repo.try_git(&["commit", "-m", "Staged"]).exits(1).says("unearned-stage");
    assert_eq!(repo.status(), before);
    repo.try_git(&["commit", "-m", "Another path", "other"]).ok();
}

#[test]
fn the_hook_works_on_the_first_commit() {
    let repo = Sandbox::empty();
    repo.penta(&["init"]).ok();
    repo.git(&["config", "core.hooksPath", ".githooks"]);
    repo.write(AGENT_FILE, UNEARNED_STAGE);
    repo.git(&["add", "--all"]);
    repo.try_git(&["commit", "-m", "First"]).exits(1).says("unearned-stage");
    repo.git(&["rm", "-qf", AGENT_FILE]);
    repo.try_git(&["commit", "-m", "First"]).ok();
}

#[test]
fn the_hook_lets_a_merge_bring_in_a_stage_from_the_default_branch() {
    let clone =
        with_permanent_agent().clone_as("unsynced", &["--config", "core.hooksPath=.githooks"]);
    clone.git(&["switch", "-qc", "feature", "HEAD^"]);
    clone.commit("Own work");
    clone.git(&["merge", "-q", "--no-commit", "origin/main"]);
    clone.try_git(&["commit", "-m", "Merge"]).ok();
}

#[test]
#[cfg_attr(windows, ignore = "needs /bin/sh")]
fn without_penta_the_hook_warns_only_someone_who_has_used_it() {
    let repo = Sandbox::new();
    let only_git = repo.git(&["--exec-path"]);
    let hook = || {
        let mut shell = repo.command("/bin/sh", &[".githooks/pre-commit"]);
        sandbox::run(shell.env("PATH", &only_git), "").ok()
    };
    assert_eq!(hook().stderr, "");
    repo.import(runs::successes("a", 0..1));
    assert_eq!(hook().says("not on the PATH").stderr.lines().count(), 1);
}
