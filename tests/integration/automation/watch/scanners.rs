//! Tests that the scanners of files and branches find each problem, and stop reporting it once it
//! is fixed.

use serde_json::{Value, json};

use super::{in_days, review_branches, tasks, text, tick};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, pick};

pub const TOKEN: &str = concat!("ghp_", "Zq8Rk2Lm9Xv4Bn7Tc1Wd5Yf3Hs6Jp0Ga8Ke2");

/// Runs a dry tick as if `days` days had passed, and returns the findings whose rule starts with
/// `rule`.
pub fn scan_after_days(repo: &Sandbox, days: i64, rule: &str) -> Vec<Value> {
    let found = tick(repo, &["--dry-run", "--now", &in_days(days)]);
    let mut found = found["findings"].as_array().unwrap().clone();
    found.retain(|it| text(it, "rule").starts_with(rule));
    found
}

pub fn scan(repo: &Sandbox, rule: &str) -> Vec<Value> {
    scan_after_days(repo, 0, rule)
}

/// Asserts that a list has exactly one item, and returns that item.
#[track_caller]
pub fn one(mut found: Vec<Value>) -> Value {
    assert_eq!(found.len(), 1, "{found:#?}");
    found.remove(0)
}

#[track_caller]
pub fn assert_empty(found: Vec<Value>) {
    assert!(found.is_empty(), "{found:#?}");
}

/// Describes each finding as `rule subject`, and sorts the descriptions.
pub fn names(found: Vec<Value>) -> Vec<String> {
    let name = |it: &Value| format!("{} {}", text(it, "rule"), text(it, "subject"));
    let mut names: Vec<_> = found.iter().map(name).collect();
    names.sort();
    names
}

#[test]
fn a_module_with_nothing_to_scan_is_a_finding_only_while_the_module_is_on() {
    let repo = Sandbox::new();
    assert_eq!(names(scan(&repo, "")), ["scanner/no-source runs"]);
    repo.git(&["rm", "-rq", "wiki", ".memory"]);
    let missing = ["memory", "runs", "wiki"].map(|it| format!("scanner/no-source {it}"));
    assert_eq!(names(scan(&repo, "")), missing);
    repo.configure("modules: [gate]");
    repo.write("wiki/broken.md", "[a](gone.md)\n");
    assert_empty(scan(&repo, ""));

    let bare = names(scan(&Sandbox::empty(), ""));
    assert!(
        ["settings", "default branch"]
            .iter()
            .all(|it| bare.contains(&format!("scanner/no-source {it}"))),
        "{bare:?}"
    );
}

#[test]
fn a_broken_link_is_one_finding_and_a_task_only_once_it_is_on_the_default_branch() {
    let repo = Sandbox::new();
    repo.write("notes.txt", "Here.\n");
    repo.write("wiki/index.md", repo.read("wiki/index.md") + "\n[Notes](../notes.txt)\n");
    repo.commit("Link");
    repo.git(&["rm", "-q", "notes.txt"]);
    assert_eq!(
        names(scan(&repo, "")),
        ["scanner/no-source runs", "wiki/broken-link wiki/index.md"]
    );
    assert_eq!(one(scan(&repo, "wiki"))["decision"], "report");
    repo.commit("Break it");
    assert_eq!(one(scan(&repo, "wiki"))["decision"], "queue");
    repo.write("notes.txt", "Back.\n");
    assert_empty(scan(&repo, "wiki"));
    assert!(
        names(scan_after_days(&repo, 200, "wiki")).contains(&"wiki/stale wiki/index.md".into())
    );
}

#[test]
fn an_orphan_page_and_a_page_that_repeats_a_note_are_found() {
    let repo = Sandbox::new();
    let fact = "The orders service keeps its data in PostgreSQL 15 on port 5433.";
    repo.write("wiki/stores.md", format!("# Stores\n\n{fact}\n"));
    repo.add_note(fact, &[]);
    assert_eq!(
        names(scan(&repo, "wiki")),
        ["wiki/duplicate wiki/stores.md", "wiki/orphan wiki/stores.md"]
    );
    super::write_page(&repo, "stores", "There are two.");
    assert_empty(scan(&repo, "wiki"));
}

#[test]
fn a_secret_is_reported_and_neither_stored_nor_sent_to_an_agent() {
    let repo = Sandbox::new();
    let index = repo.read("wiki/index.md");
    repo.write("wiki/index.md", format!("{index}\nUse {TOKEN}, as in [this](gone.md).\n"));
    repo.commit("Leak");
    let found = tick(&repo, &[]).to_string();
    assert_eq!(one(scan(&repo, "files/secret"))["severity"], "high");
    assert_eq!(one(scan(&repo, "wiki"))["decision"], "report");
    assert!(!found.contains(TOKEN) && !repo.journal_text().contains(TOKEN));
    assert_empty(tasks(&repo));
    repo.write("wiki/index.md", index);
    assert_empty(scan(&repo, "files"));
}

#[test]
fn an_invalid_file_becomes_a_task() {
    let repo = Sandbox::new();
    let skill = |front: &str| format!("---\n{front}\n---\n\nBuild it.\n");
    repo.write("skills/web/SKILL.md", skill("name: [web"));
    repo.commit("Add a skill");
    let found = one(scan(&repo, "files"));
    assert_eq!(pick(&found, &["rule", "decision"]), json!(["files/front-matter", "queue"]));
    repo.write("skills/web/SKILL.md", skill("name: web\ndescription: Builds the site."));
    assert_empty(scan(&repo, "files"));
}

#[test]
fn stale_old_and_expired_notes_are_found() {
    let repo = Sandbox::new();
    let note = |name: &str, front: String| {
        repo.write(
            &format!(".memory/project-memory/{name}.md"),
            format!("---\n{front}\n---\n\nAbout {name}.\n"),
        );
    };
    note("schema", "files: [db.sql]".into());
    note("freeze", format!("expires: {}", in_days(2)));
    note("port", format!("date: {}", in_days(-200)));
    repo.commit("Remember");
    let stale = "memory/stale .memory/project-memory/schema.md";
    assert_eq!(
        names(scan(&repo, "")),
        ["memory/old .memory/project-memory.md", stale, "scanner/no-source runs"]
    );
    repo.write("db.sql", "");
    note("port", format!("date: {}", in_days(0)));
    repo.commit("Look them over");
    assert_empty(scan(&repo, "memory"));

    tick(&repo, &["--now", &in_days(3)]);
    assert_eq!(
        (review_branches(&repo), repo.status()),
        ("penta/memory/compact".into(), String::new())
    );
    repo.penta(&["review", "accept", "memory/compact"]).ok();
    assert_empty(scan_after_days(&repo, 3, "memory"));
}

#[test]
fn a_branch_or_a_suggestion_that_waits_too_long_is_found() {
    let repo = Sandbox::new();
    repo.import(runs::successes("builder", 0..3));
    repo.penta(&["cluster", "promote", "builder"]).ok();
    let suggestion =
        "id: a1\nkind: recovery\nrule: Prefer pnpm.\ntarget: skills/web/SKILL.md\nagents: [web]";
    repo.write(".gepa/pending/a1.md", format!("---\n{suggestion}\n---\n"));
    repo.commit("Suggest");
    assert_empty(scan_after_days(&repo, 2, "reviews"));
    assert_eq!(
        names(scan_after_days(&repo, 4, "reviews")),
        ["reviews/suggestion a1", "reviews/waiting penta/stage/builder"]
    );

    repo.write(".memory/agents/builder.md", "---\nstage: retired\n---\n");
    repo.commit("Retire it");
    assert_eq!(names(scan(&repo, "reviews")), ["reviews/conflict penta/stage/builder"]);
    repo.penta(&["review", "drop", "builder"]).ok();
    repo.penta(&["gepa", "reject", "a1"]).ok();
    assert_empty(scan_after_days(&repo, 4, "reviews"));
}

#[test]
fn an_approval_that_waits_too_long_is_found() {
    let repo = Sandbox::new();
    repo.configure("gate: {approval_seconds: 172800}");
    repo.write("deploy.sh", "kubectl apply -f production.yaml\n");
    let task = "Deploy the new build to production";
    let gate = repo.penta(&["gate", "run", "--json", "--task", task, "deploy.sh"]).exits(3).json();
    assert_empty(scan(&repo, "reviews"));
    assert_eq!(
        pick(&one(scan_after_days(&repo, 1, "reviews")), &["subject", "severity"]),
        json!([gate["id"], "high"])
    );
    assert_empty(scan_after_days(&repo, 3, "reviews"));
    repo.penta(&["gate", "approve", text(&gate, "id")]).ok();
    assert_empty(scan_after_days(&repo, 1, "reviews"));
}

#[test]
fn silent_hooks_failing_hooks_and_an_unloaded_skill_are_found() {
    let repo = Sandbox::new();
    repo.write("../home/.claude/settings.json", "{}");
    repo.penta(&["install", "claude-code"]).ok();
    repo.commit("Install");
    assert_empty(scan(&repo, "hooks"));
    assert_eq!(names(scan_after_days(&repo, 8, "hooks")), ["hooks/silent claude-code"]);
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": repo.dir});
    repo.penta_with_input(&["hook", "claude-code"], start.to_string()).ok();
    // Hooks are expected to be silent while nobody works in the repository.
    assert_empty(scan_after_days(&repo, 30, "hooks"));
    let date = format!("{}Z", &in_days(20)[..19]);
    let mut commit = repo
        .command("git", &["commit", "--allow-empty", "--no-verify", "-m", "Work", "--date", &date]);
    crate::support::sandbox::run(commit.env("GIT_COMMITTER_DATE", &date), "").ok();
    assert!(text(&one(scan_after_days(&repo, 30, "hooks")), "detail").contains("work has gone on"));

    repo.penta_with_input(&["hook", "claude-code"], "not JSON");
    repo.write(
        "skills/web/SKILL.md",
        "---\nname: web\ndescription: Builds the site.\n---\n\nBuild.\n",
    );
    assert_eq!(
        names(scan(&repo, "hooks")),
        ["hooks/fault hooks", "hooks/skill-not-loaded skills/web/SKILL.md"]
    );
    repo.penta(&["doctor", "--clear"]);
    std::fs::rename(repo.path("skills/web"), repo.path(".claude/skills/web")).unwrap();
    assert_empty(scan(&repo, "hooks"));
}

#[test]
fn unsynced_runs_dead_branches_and_a_large_journal_are_found() {
    let [repo] = Sandbox::new().team(["ada"]);
    repo.import(runs::successes("builder", 0..2));
    repo.git(&["branch", "spike"]);
    assert_empty(scan(&repo, "repository"));
    assert_eq!(names(scan_after_days(&repo, 2, "repository")), ["repository/unsynced origin"]);
    repo.penta(&["sync", "--yes"]).ok();
    assert_eq!(one(scan_after_days(&repo, 61, "repository"))["next"], "git branch -d spike");
    repo.git(&["branch", "-d", "spike"]);
    assert_empty(scan_after_days(&repo, 61, "repository"));
    repo.configure("watch: {thresholds: {journal_megabytes: 0}}");
    assert_eq!(names(scan(&repo, "repository")), ["repository/growth journal"]);
    repo.configure("watch: {thresholds: {traces_megabytes: 0}}");
    assert_eq!(one(scan(&repo, "repository"))["next"], "penta library prune");
    repo.penta(&["library", "prune", "--days=0"]).ok();
    assert_empty(scan_after_days(&repo, 1, "repository"));
}

#[test]
fn a_scanner_that_fails_is_a_finding_and_the_others_go_on() {
    let repo = Sandbox::new();
    repo.import(runs::successes("builder", 0..3));
    for name in ["a", "b"] {
        repo.git(&["remote", "add", name, "../nowhere"]);
    }
    let found = tick(&repo, &["--dry-run"]);
    assert_eq!(found["incomplete"], json!(["repository"]));
    assert_eq!(
        names(scan(&repo, "s")),
        [
            "scanner/failed repository",
            "scanner/no-source hooks",
            "stages/promotion builder to candidate"
        ]
    );
}
