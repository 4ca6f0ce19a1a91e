//! Tests `penta insights`: which history it reads, what it counts, and that it writes nothing.

mod cost;
mod history;
mod picture;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, column, pick, row};
use history::{NO_DATABASE, Session};

/// Reads an amount of dollars as whole cents.
fn cents(dollars: &Value) -> i64 {
    (dollars.as_f64().unwrap() * 100.0).round() as i64
}

/// Saves six conversations of five requests, which each lose two to a missing database.
fn save_failing_tests(sandbox: &Sandbox, name: &str, folder: &Path) {
    for day in 1..=6 {
        let mut session = Session::new(format!("{name}{day}"), folder, day, &format!("Job {day}"));
        session.runs("git status", "clean").meets_no_database().answers().save(sandbox);
    }
}

/// Lists everything below a folder, with the time of its last change.
fn changes_in(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.map(|it| (it.path().into(), it.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn it_needs_no_init_writes_nothing_and_counts_what_an_import_gives() {
    let repo = Sandbox::empty();
    save_failing_tests(&repo, "s", &repo.path("."));
    let mut child = Session::new("s1", Path::new("/elsewhere"), 1, "Look").into_sub_agent("a1");
    let file = child.runs("ls", "src").answers().save(&repo);
    std::fs::copy(&file, file.replace("a1", "a1-copy")).unwrap();
    Session::new("other", Path::new("/"), 1, "Not ours").answers().save(&repo);

    let before = [changes_in(&repo.path(".")), changes_in(&repo.home())];
    let found = repo.json(&["insights"]);
    repo.penta(&["insights"]).ok().matches_snapshot("insights");
    assert_eq!([changes_in(&repo.path(".")), changes_in(&repo.home())], before);
    assert_eq!(pick(&found, &["runs", "conversations", "sub_agents"]), json!([7, 6, 1]));
    assert_eq!([cents(&found["cost_usd"]), cents(&found["lost"]["cost_usd"])], [160, 60]);

    repo.penta(&["init"]).ok();
    repo.penta(&["library", "import"]).ok();
    let keys = ["runs", "tool_calls", "tokens", "cost_usd", "unpriced"];
    assert_eq!(pick(&found, &keys), pick(&repo.json(&["library", "stats"]), &keys));
    let candidates = repo.json(&["gepa", "candidates"]);
    let keys = ["id", "title", "sessions", "wasted_calls", "examples"];
    assert_eq!(pick(&found["topics"][0], &keys), pick(&candidates["topics"][0], &keys));
    repo.penta(&["insights", "--by", "agent"]).ok().matches_snapshot("insights_by_agent");
}

#[test]
fn a_call_is_lost_once_and_shares_its_request_with_the_calls_beside_it() {
    let repo = Sandbox::empty();
    for day in 1..=6 {
        Session::new(day, &repo.path("."), day, &format!("Job {day}"))
            .runs_together(&[("git status", "clean"), ("npm test", NO_DATABASE)])
            .runs("docker-compose up -d", "Exit code 127\nbash: docker-compose: command not found")
            .runs("docker compose up -d", "Started")
            .runs("npm test", "Tests: 42 passed, 42 total")
            .save(&repo);
    }
    let found = repo.json(&["insights"]);
    assert_eq!(pick(&found["lost"], &["failures", "tool_calls"]), json!([2, 18]));
    assert_eq!(cents(&found["lost"]["cost_usd"]), 75);
    let topics = found["topics"].as_array().unwrap();
    assert_eq!(topics.iter().map(|it| cents(&it["cost_usd"])).sum::<i64>(), 75);

    // The archive gives each topic the same calls and the same cost, also through an export.
    repo.penta(&["library", "import"]).ok();
    let copy = Sandbox::empty();
    copy.import(repo.penta(&["library", "export"]).ok().stdout);
    let costs = |listed: &Value| {
        let keys = ["id", "wasted_calls", "tokens", "cost_usd", "estimated_usd", "unpriced_calls"];
        Vec::from_iter(listed["topics"].as_array().unwrap().iter().map(|it| pick(it, &keys)))
    };
    assert_eq!(costs(&repo.json(&["gepa", "candidates"])), costs(&found));
    assert_eq!(costs(&copy.json(&["gepa", "candidates"])), costs(&found));
    let id = topics[0]["id"].as_str().unwrap();
    let cost = format!("${:.2}", topics[0]["cost_usd"].as_f64().unwrap());
    repo.penta(&["gepa", "candidates"]).ok().says(&format!(" {cost}"));
    repo.penta(&["gepa", "show", id]).ok().says(&format!("or {cost} at API list prices"));
    let desk = repo.read(repo.json(&["report"])["path"].as_str().unwrap());
    assert!(desk.contains(&format!(r#""cost":"{cost}""#)));

    // A teammate has no traces, and so only each run's total.
    std::fs::remove_dir_all(repo.path(".git/penta/traces")).unwrap();
    repo.penta(&["gepa", "candidates"]).ok().says(" ~$0.").says("A ~ marks an estimate");
}

#[test]
fn all_finds_each_projects_own_topics_and_needs_no_repository() {
    let repo = Sandbox::empty();
    repo.commit("Start");
    repo.git(&["worktree", "add", "-q", "../linked"]);
    save_failing_tests(&repo, "a", Path::new("/gone/shop/.worktrees/cart"));
    Session::new("b", Path::new("/gone/shop"), 9, "Tidy").answers().save(&repo);
    Session::new("c", &repo.path("src"), 9, "Test").meets_no_database().save(&repo);
    let mut overnight = Session::new("d", &repo.path("../linked"), 9, "Wait");
    overnight.answers().day = 10;
    overnight.answers().save(&repo);

    let outside = repo.at("..");
    outside.penta(&["insights"]).exits(2).says("penta insights --all");
    let found = outside.json(&["insights", "--all"]);
    assert_eq!(column(&found["projects"], "name"), ["shop", "repo"]);
    assert_eq!(pick(&found["topics"][0], &["project", "sessions"]), json!(["shop", 6]));
    assert_eq!(cents(&row(&found["days"], "name", "2026-03-10")["cost_usd"]), 5);
    outside.penta(&["insights", "--all"]).ok().says("[shop] ");

    let recent = outside.json(&["insights", "--all", "--since", "2026-03-06"]);
    assert_eq!(pick(&recent, &["runs", "earlier_runs"]), json!([4, 5]));
    outside.penta(&["insights", "--all", "--since", "2026-04-01"]).ok().says("left out 9 runs");
}

#[test]
fn what_it_quotes_is_redacted_by_each_projects_settings_and_cleaned() {
    let repo = Sandbox::empty();
    repo.configure("redact: {patterns: ['ACME-\\d+']}");
    let token = format!("ghp_{}", "Zq8Lm3Vt7Xc1".repeat(3));
    for day in 1..=6 {
        let mut session = Session::new(day, &repo.path("."), day, &format!("Job {day}"));
        session.model = "ACME-7\x1b[2J";
        let error = format!("{NO_DATABASE} for ACME-42 {token} in /home/alice/x \x1b]0;title\x07");
        session.runs("npm test", &error).runs("make db", "ok").runs("npm test", "ok").save(&repo);
    }
    let outside = repo.at("..");
    for arguments in [&["insights", "--all"][..], &["insights", "--all", "--json"]] {
        let printed = outside.penta(arguments).ok().says("5432").stdout;
        for secret in ["ACME", &token, "alice", "\x1b", "\\u001b"] {
            assert!(!printed.contains(secret), "{secret} in {printed}");
        }
    }
    repo.configure("redact: {patterns: ['ACME-(']}");
    let found = outside.json(&["insights", "--all"]);
    assert_eq!(pick(&found, &["runs", "topics"]), json!([6, []]));
    assert!(found["warnings"][0]["path"].as_str().unwrap().ends_with("config.md"));
    let warning: String =
        found["warnings"][0]["message"].as_str().unwrap().chars().take(20).collect();
    outside.penta(&["insights", "--all"]).says(&format!("lists 1 warning: {warning}"));
}

#[test]
fn with_no_history_it_says_where_it_looked() {
    let repo = Sandbox::empty();
    Session::new("other", Path::new("/"), 1, "Not ours").answers().save(&repo);
    repo.penta(&["insights"]).ok().matches_snapshot("insights_without_history");
    let found = repo.json(&["insights"]);
    assert_eq!(pick(&found, &["runs", "cost_usd", "topics"]), json!([0, 0.0, []]));
}

#[test]
fn a_path_that_cannot_be_read_is_named_and_the_rest_is_shown() {
    let folder = Sandbox::no_repository();
    let file = Session::new("s", Path::new("/gone"), 1, "Count").answers().save(&folder);
    folder.penta(&["insights", &file, "absent.jsonl"]).exits(2).says("absent.jsonl").says("$0.05");
}
