//! Tests adding, showing and forgetting notes.

use serde_json::json;

use super::assert_contains;
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, pick, row};

#[test]
fn a_note_keeps_its_author_date_tags_files_and_run() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..1));
    repo.write("web/package.json", "{}");
    let run = repo.json(&["library", "list"])[0]["id"].clone();
    let options = ["--tag", "js,tools", "--pin", "--cite", "package.json", "--expires", "30d"];
    let run_prefix = &run.as_str().unwrap()[..6];
    repo.at("web")
        .add_note("Use pnpm: it's faster", &[&options[..], &["--run", run_prefix]].concat());

    let note = &repo.json(&["memory", "show", "project"])["notes"][0];
    assert_eq!(
        pick(note, &["text", "author", "tags", "pinned", "files", "run", "state"]),
        json!([
            "Use pnpm: it's faster",
            "Test User",
            ["js", "tools"],
            true,
            ["web/package.json"],
            run,
            "in_force"
        ])
    );
    assert!(note["date"].as_str() < note["expires"].as_str());
    assert_eq!(repo.json(&["check"]), json!([]));
}

#[test]
fn adding_is_repeatable_redacts_and_points_out_near_duplicates() {
    let repo = Sandbox::new();
    let text = "Start the test database with make db-up before the API tests";
    let id = repo.add_note(text, &[]);
    assert_eq!(
        pick(&repo.json(&["memory", "add", text]), &["id", "status"]),
        json!([id, "unchanged"])
    );
    assert_eq!(repo.json(&["memory", "add", text, "--tag", "db"])["status"], "updated");
    assert_eq!(repo.status().lines().count(), 1);

    let near = repo.json(&["memory", "add", "Before API tests, start the database: make db-up"]);
    assert_eq!(column(&near["similar"], "id"), [&id]);
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let added = repo.json(&["memory", "add", &format!("{secret} is the deploy token")]);
    assert_eq!(added["redacted"], json!(true));
    assert_eq!(added["similar"], json!([]));
    assert_contains(
        &(repo.status() + &repo.read(added["path"].as_str().unwrap())).to_lowercase(),
        &[],
        &["a1b2"],
    );
}

#[test]
fn specialist_memory_is_refused_before_promotion_and_the_error_says_what_is_missing() {
    let repo = Sandbox::new();
    let add = || repo.penta(&["memory", "add", "Orders are in shop", "--agent", "数据库助手"]);
    repo.import(runs::successes("数据库助手", 0..7));
    add().exits(1).says("7/10 successes");
    repo.import(runs::successes("数据库助手", 7..10));
    add().exits(1).says("penta cluster promote");
    repo.propose_and_accept(&["cluster", "promote", "数据库助手"]);
    add().ok().says(".memory/agents/数据库助手/");
    repo.penta(&["memory", "show", "数据库助手"]).ok().says("Orders are in shop").says("task 9");
}

#[test]
fn bad_ids_sizes_and_symlinks_are_refused_and_nothing_is_written() {
    let repo = Sandbox::new();
    let refused = |args: &[&str], why| {
        repo.penta(args).exits(2).says(why);
    };
    refused(&["memory", "add", "x", "--agent", "../up"], "without `..` or a slash");
    refused(&["memory", "add", "x", "--user", "a/b"], "without `..` or a slash");
    refused(&["memory", "show", "a/b"], "without `..` or a slash");
    refused(&["context", ".."], "without `..` or a slash");
    refused(&["memory", "forget", "../../README"], "without `..` or a slash");
    refused(&["memory", "add", &"word ".repeat(1000)], "4,000 bytes");
    refused(&["memory", "add", " "], "empty");
    refused(&["memory", "add", "x", "--cite", "gone.txt"], "no such file");
    refused(&["memory", "add", "x", "--cite", "../home/.gitconfig"], "out of the repository");
    refused(&["memory", "add", "x", "--supersedes", "nothing"], "no note matches");
    refused(&["memory", "add", "x", "--expires", "01/02/2030"], "01/02/2030");
    assert_eq!(repo.status(), "");
    #[cfg(unix)]
    {
        repo.write("../outside/secret.md", "---\npinned: true\n---\nThe outside secret");
        std::os::unix::fs::symlink("../../outside", repo.path(".memory/project-memory")).unwrap();
        refused(&["memory", "add", "x"], "out of the repository");
        let given = repo.penta(&["context", "a", "--task", "outside secret"]).ok();
        assert_eq!(given.says("out of the repository").stdout, "");
    }
}

#[test]
fn hand_written_passages_can_be_shown_superseded_and_forgotten() {
    let repo = Sandbox::new();
    let file = "\u{feff}# Ours\r\n\r\n##\u{a0}Pinned\r\n\r\n*\u{a0}Be brief.\r\n\r\n## Tools\r\n\r\n*\u{a0}Use npm.\r\n* Use make.\r\n";
    repo.write(".memory/project-memory.md", file);
    repo.write(
        ".memory/project-memory/我的 笔记.md",
        "---\ntags: a, b\npinned: yes\ndate: 2026/1/2\n---\n先跑测试",
    );
    repo.add_note("Use pnpm.", &["--supersedes", "use-npm"]);
    assert_contains(
        &repo.context("a", "npm pnpm", &[]),
        &["- Be brief.", "先跑测试", "Use pnpm."],
        &["Use npm."],
    );

    repo.penta(&["memory", "forget", "use-make"]).ok();
    assert_eq!(repo.read(".memory/project-memory.md"), file.replace("* Use make.\r\n", ""));
    repo.penta(&["memory", "forget", "use-pnpm"]).ok().says("in force again");
    repo.penta(&["memory", "forget", "我的"]).ok();
    assert_eq!(
        column(&repo.json(&["memory", "show", "project"])["notes"], "text"),
        ["Be brief.", "Tools: Use npm."]
    );
}

#[test]
fn status_and_the_index_cover_the_four_layers_and_leave_git_clean() {
    let repo = Sandbox::new();
    repo.import(runs::successes("sql", 0..2));
    repo.set_stage("sql", "permanent");
    repo.add_note("Orders are in shop", &["--agent", "sql"]);
    repo.commit("Add a note");
    assert_eq!(repo.json(&["memory", "status"])["index"], "missing");
    repo.penta(&["memory", "index"]).ok();
    assert_contains(
        &repo.read(".memory/INDEX.md"),
        &["## `sql`", "(agents/sql/orders-are-in-shop-"],
        &[],
    );

    let status = repo.json(&["memory", "status"]);
    assert_eq!(pick(&status, &["runs", "index"]), json!([2, "current"]));
    let sql = row(&status["memories"], "agent", "sql");
    assert!(sql["notes"] == 1 && sql["bytes"].as_u64() > Some(100) && sql["updated"].is_string());
    assert_eq!(repo.status(), "");
    repo.add_note("Another", &[]);
    assert_eq!(repo.json(&["memory", "status"])["index"], "out_of_date");
}

#[test]
fn two_clones_that_write_the_same_note_merge_without_conflict() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    for (clone, author) in [(&one, "One"), (&two, "Two")] {
        clone.add_note("Use pnpm", &["--author", author]);
        clone.commit("Add a note");
    }
    one.git(&["push", "-q"]);
    two.git(&["pull", "-q", "--no-rebase"]);
    assert_eq!(two.context("a", "pnpm", &[]).matches("Use pnpm").count(), 1);
}
