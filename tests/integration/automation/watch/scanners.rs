//! The scanners of files and branches: each problem is found, and is gone once it is mended.

use serde_json::{Value, json};

use super::{in_days, review_branches, tasks, text, tick};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, pick};

pub const TOKEN: &str = concat!("ghp_", "Zq8Rk2Lm9Xv4Bn7Tc1Wd5Yf3Hs6Jp0Ga8Ke2");

/// What a dry run finds under a rule, or under all that start so, some days from now.
pub fn seen_in(repo: &Sandbox, days: i64, rule: &str) -> Vec<Value> {
    let found = tick(repo, &["--dry-run", "--now", &in_days(days)]);
    let mut found = found["findings"].as_array().unwrap().clone();
    found.retain(|it| text(it, "rule").starts_with(rule));
    found
}

pub fn seen(repo: &Sandbox, rule: &str) -> Vec<Value> {
    seen_in(repo, 0, rule)
}

#[track_caller]
pub fn one(mut found: Vec<Value>) -> Value {
    assert_eq!(found.len(), 1, "{found:#?}");
    found.remove(0)
}

#[track_caller]
pub fn none(found: Vec<Value>) {
    assert!(found.is_empty(), "{found:#?}");
}

/// Each as `rule subject`, in order.
pub fn names(found: Vec<Value>) -> Vec<String> {
    let name = |it: &Value| format!("{} {}", text(it, "rule"), text(it, "subject"));
    let mut names: Vec<_> = found.iter().map(name).collect();
    names.sort();
    names
}

#[test]
fn what_is_on_and_has_no_source_is_a_finding_and_what_is_off_is_not() {
    let repo = Sandbox::new();
    assert_eq!(names(seen(&repo, "")), ["scanner/no-source runs"]);
    repo.git(&["rm", "-rq", "wiki", ".memory"]);
    let missing = ["memory", "runs", "wiki"].map(|it| format!("scanner/no-source {it}"));
    assert_eq!(names(seen(&repo, "")), missing);
    repo.configure("modules: [gate]");
    repo.write("wiki/broken.md", "[a](gone.md)\n");
    none(seen(&repo, ""));

    let bare = names(seen(&Sandbox::empty(), ""));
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
        names(seen(&repo, "")),
        ["scanner/no-source runs", "wiki/broken-link wiki/index.md"]
    );
    assert_eq!(one(seen(&repo, "wiki"))["decision"], "report");
    repo.commit("Break it");
    assert_eq!(one(seen(&repo, "wiki"))["decision"], "queue");
    repo.write("notes.txt", "Back.\n");
    none(seen(&repo, "wiki"));
    assert!(names(seen_in(&repo, 200, "wiki")).contains(&"wiki/stale wiki/index.md".into()));
}

#[test]
fn a_page_is_linked_from_nowhere_and_repeats_a_note() {
    let repo = Sandbox::new();
    let fact = "The orders service keeps its data in PostgreSQL 15 on port 5433.";
    repo.write("wiki/stores.md", format!("# Stores\n\n{fact}\n"));
    repo.note(fact, &[]);
    assert_eq!(
        names(seen(&repo, "wiki")),
        ["wiki/duplicate wiki/stores.md", "wiki/orphan wiki/stores.md"]
    );
    super::write_page(&repo, "stores", "There are two.");
    none(seen(&repo, "wiki"));
}

#[test]
fn a_secret_is_told_of_and_neither_stored_nor_sent_to_an_agent() {
    let repo = Sandbox::new();
    let index = repo.read("wiki/index.md");
    repo.write("wiki/index.md", format!("{index}\nUse {TOKEN}, as in [this](gone.md).\n"));
    repo.commit("Leak");
    let found = tick(&repo, &[]).to_string();
    assert_eq!(one(seen(&repo, "files/secret"))["severity"], "high");
    assert_eq!(one(seen(&repo, "wiki"))["decision"], "report");
    assert!(!found.contains(TOKEN) && !repo.journal_text().contains(TOKEN));
    none(tasks(&repo));
    repo.write("wiki/index.md", index);
    none(seen(&repo, "files"));
}

#[test]
fn an_invalid_file_becomes_a_task() {
    let repo = Sandbox::new();
    let skill = |front: &str| format!("---\n{front}\n---\n\nBuild it.\n");
    repo.write("skills/web/SKILL.md", skill("name: [web"));
    repo.commit("Add a skill");
    let found = one(seen(&repo, "files"));
    assert_eq!(pick(&found, &["rule", "decision"]), json!(["files/front-matter", "queue"]));
    repo.write("skills/web/SKILL.md", skill("name: web\ndescription: Builds the site."));
    none(seen(&repo, "files"));
}

#[test]
fn memory_goes_stale_grows_old_and_lapses() {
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
        names(seen(&repo, "")),
        ["memory/old .memory/project-memory.md", stale, "scanner/no-source runs"]
    );
    repo.write("db.sql", "");
    note("port", format!("date: {}", in_days(0)));
    repo.commit("Look them over");
    none(seen(&repo, "memory"));

    tick(&repo, &["--now", &in_days(3)]);
    assert_eq!(
        (review_branches(&repo), repo.status()),
        ("penta/memory/compact".into(), String::new())
    );
    repo.penta(&["review", "accept", "memory/compact"]).ok();
    none(seen_in(&repo, 3, "memory"));
}

#[test]
fn a_branch_and_a_suggestion_are_left_waiting() {
    let repo = Sandbox::new();
    repo.import(runs::successes("builder", 0..3));
    repo.penta(&["cluster", "promote", "builder"]).ok();
    let suggestion =
        "id: a1\nkind: recovery\nrule: Prefer pnpm.\ntarget: skills/web/SKILL.md\nagents: [web]";
    repo.write(".gepa/pending/a1.md", format!("---\n{suggestion}\n---\n"));
    repo.commit("Suggest");
    none(seen_in(&repo, 2, "reviews"));
    assert_eq!(
        names(seen_in(&repo, 4, "reviews")),
        ["reviews/suggestion a1", "reviews/waiting penta/stage/builder"]
    );

    repo.write(".memory/agents/builder.md", "---\nstage: retired\n---\n");
    repo.commit("Retire it");
    assert_eq!(names(seen(&repo, "reviews")), ["reviews/conflict penta/stage/builder"]);
    repo.penta(&["review", "drop", "builder"]).ok();
    repo.penta(&["gepa", "reject", "a1"]).ok();
    none(seen_in(&repo, 4, "reviews"));
}

#[test]
fn an_approval_is_left_waiting() {
    let repo = Sandbox::new();
    repo.configure("gate: {approval_seconds: 172800}");
    repo.write("deploy.sh", "kubectl apply -f production.yaml\n");
    let task = "Deploy the new build to production";
    let gate = repo.penta(&["gate", "run", "--json", "--task", task, "deploy.sh"]).exits(3).json();
    none(seen(&repo, "reviews"));
    assert_eq!(
        pick(&one(seen_in(&repo, 1, "reviews")), &["subject", "severity"]),
        json!([gate["id"], "high"])
    );
    none(seen_in(&repo, 3, "reviews"));
    repo.penta(&["gate", "approve", text(&gate, "id")]).ok();
    none(seen_in(&repo, 1, "reviews"));
}

#[test]
fn hooks_fall_silent_and_fail_and_a_skill_is_not_loaded() {
    let repo = Sandbox::new();
    repo.write("../home/.claude/settings.json", "{}");
    repo.penta(&["install", "claude-code"]).ok();
    repo.commit("Install");
    none(seen(&repo, "hooks"));
    assert_eq!(names(seen_in(&repo, 8, "hooks")), ["hooks/silent claude-code"]);
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": repo.dir});
    repo.penta_with_input(&["hook", "claude-code"], start.to_string()).ok();
    // Nobody has worked here meanwhile.
    none(seen_in(&repo, 30, "hooks"));
    let date = format!("{}Z", &in_days(20)[..19]);
    let mut commit = repo
        .command("git", &["commit", "--allow-empty", "--no-verify", "-m", "Work", "--date", &date]);
    crate::support::sandbox::run(commit.env("GIT_COMMITTER_DATE", &date), "").ok();
    assert!(text(&one(seen_in(&repo, 30, "hooks")), "detail").contains("work has gone on"));

    repo.penta_with_input(&["hook", "claude-code"], "not JSON");
    repo.write(
        "skills/web/SKILL.md",
        "---\nname: web\ndescription: Builds the site.\n---\n\nBuild.\n",
    );
    assert_eq!(
        names(seen(&repo, "hooks")),
        ["hooks/fault hooks", "hooks/skill-not-loaded skills/web/SKILL.md"]
    );
    repo.penta(&["doctor", "--clear"]);
    std::fs::rename(repo.path("skills/web"), repo.path(".claude/skills/web")).unwrap();
    none(seen(&repo, "hooks"));
}

#[test]
fn runs_go_unsynced_branches_die_and_the_journal_grows() {
    let [repo] = Sandbox::new().team(["ada"]);
    repo.import(runs::successes("builder", 0..2));
    repo.git(&["branch", "spike"]);
    none(seen(&repo, "repository"));
    assert_eq!(names(seen_in(&repo, 2, "repository")), ["repository/unsynced origin"]);
    repo.penta(&["sync", "--yes"]).ok();
    assert_eq!(one(seen_in(&repo, 61, "repository"))["next"], "git branch -d spike");
    repo.git(&["branch", "-d", "spike"]);
    none(seen_in(&repo, 61, "repository"));
    repo.configure("watch: {thresholds: {journal_megabytes: 0}}");
    assert_eq!(names(seen(&repo, "repository")), ["repository/growth journal"]);
    repo.configure("watch: {thresholds: {traces_megabytes: 0}}");
    assert_eq!(one(seen(&repo, "repository"))["next"], "penta library prune");
    repo.penta(&["library", "prune", "--days=0"]).ok();
    none(seen_in(&repo, 1, "repository"));
}

#[test]
fn a_scanner_that_fails_is_a_finding_and_the_others_go_on() {
    let repo = Sandbox::new();
    repo.import(runs::successes("builder", 0..3));
    ["a", "b"].iter().for_each(|name| drop(repo.git(&["remote", "add", name, "../nowhere"])));
    let found = tick(&repo, &["--dry-run"]);
    assert_eq!(found["incomplete"], json!(["repository"]));
    assert_eq!(
        names(seen(&repo, "s")),
        [
            "scanner/failed repository",
            "scanner/no-source hooks",
            "stages/promotion builder to candidate"
        ]
    );
}
