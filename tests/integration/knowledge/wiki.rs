//! Tests the `penta wiki` commands: new pages, their history, and lint.

use serde_json::{Value, json};

use crate::knowledge::memory::assert_contains;
use crate::support::sandbox::{Sandbox, column, pick, run};

/// Runs `wiki lint`, and returns each finding as `rule path:line`.
fn lint(repo: &Sandbox) -> Vec<String> {
    let summarise =
        |it: &Value| format!("{} {}:{}", it["rule"], it["path"], it["line"]).replace('"', "");
    repo.penta(&["wiki", "lint", "--json"])
        .json()
        .as_array()
        .unwrap()
        .iter()
        .map(summarise)
        .collect()
}

#[test]
fn a_new_wiki_passes_lint_and_new_pages_come_from_templates() {
    let repo = Sandbox::new();
    assert_eq!(
        repo.json(&["wiki", "new", "ops/Rolling back", "--template", "pattern"])["path"],
        "wiki/ops/rolling-back.md"
    );
    repo.penta(&["wiki", "new", "术语 [旧]", "--template", "glossary"]).ok();
    repo.penta(&["wiki", "show", "rolling back"]).ok().says("## When it applies");
    repo.penta(&["wiki", "show", "术语 [旧]"]).ok();
    assert_eq!(repo.json(&["wiki", "new", "CI/CD: how?"])["path"], "wiki/ci-cd-how.md");
    repo.penta(&["wiki", "lint", "--strict"]).ok();
    assert_eq!(repo.json(&["wiki", "status"])["pages"].as_array().unwrap().len(), 7);
    repo.commit("Add pages");
    assert_eq!(column(&repo.json(&["wiki", "log", "rolling-back"]), "subject"), ["Add pages"]);

    repo.penta(&["wiki", "new", "Glossary"]).exits(2).says("there already");
    repo.penta(&["wiki", "show", "glosary"]).exits(2).says("did you mean `glossary`");
    for command in ["new", "show", "log"] {
        repo.penta(&["wiki", command, "../README"]).exits(2).says("without `..`");
    }
}

#[test]
fn the_log_follows_a_page_through_renames() {
    let repo = Sandbox::empty();
    assert_eq!(repo.json(&["wiki", "log"]), json!([]));
    repo.write("wiki/旧 name.md", "# A\n\nA text that is long enough to be known again.\n");
    repo.commit("Write");
    repo.git(&["mv", "wiki/旧 name.md", "wiki/new.md"]);
    repo.commit("Rename");
    repo.write("wiki/other.md", "Other");
    repo.commit("Unrelated");
    let log = repo.json(&["wiki", "log", "new"]);
    assert_eq!(column(&log, "subject"), ["Rename", "Write"]);
    assert_eq!(
        pick(&log[0]["changes"][0], &["action", "from"]),
        json!(["renamed", "wiki/旧 name.md"])
    );
    assert_eq!(
        column(&repo.json(&["wiki", "log", "--limit", "2"]), "subject"),
        ["Unrelated", "Rename"]
    );
}

#[test]
fn lint_follows_links_aliases_and_headings_and_finds_orphans() {
    let repo = Sandbox::empty();
    repo.write(
        "wiki/ops/Roll Back.md",
        "---\naliases: [回滚]\nrelated: ['[[gone]]']\n---\n# First: step\n\n[[#nope]]\n",
    );
    repo.write("wiki/alone.md", "[[alone]] and `[[code]]`");
    repo.write("wiki/bad.md", b"\xff");
    repo.write(
        "wiki/index.md",
        "[[roll back|a label]] [[回滚#First: step]] [x](ops/Roll%20Back.md#first-step) [y](https://example.com/a#b)\n\n\
         | a |\n|---|\n| [[ops/Roll Back\\|label]] |\n\n[[Roll Back#Second]]\n\n[[missing|label]]\n\n[z](missing.md)\n",
    );
    assert_eq!(
        lint(&repo),
        [
            "orphan wiki/alone.md:1",
            "unreadable wiki/bad.md:1",
            "broken-link wiki/index.md:7",
            "broken-link wiki/index.md:9",
            "broken-link wiki/index.md:11",
            "broken-link wiki/ops/Roll Back.md:3",
            "broken-link wiki/ops/Roll Back.md:7",
        ]
    );
    repo.penta(&["wiki", "lint"]).exits(1).says("has no heading `Second`");
}

#[test]
fn in_an_obsidian_vault_any_link_may_name_a_file_by_the_end_of_its_path() {
    let page = "[a](Roll%20back.md#%5Eb1) ![b](Map.png) [c](ops/deploy.md#First%20step)\n\
                ![[map.png|100]] [[Deploy#^b2]]\n[d](Deleted.md)\n";
    for (sign, text, attachments) in [
        ("wiki/.obsidian/app.json", "{}", "wiki/files"),
        (".obsidian/app.json", "{}", "attachments"),
        (".gitignore", ".obsidian/\n", "wiki/files"),
    ] {
        let repo = Sandbox::empty();
        repo.write("wiki/start/index.md", page);
        repo.write("wiki/ops/Roll back.md", "Undo it. ^b1\n");
        repo.write("wiki/ops/Deploy.md", "# First step\n");
        repo.write("wiki/.trash/Deleted.md", "");
        repo.write(&format!("{attachments}/map.png"), "");
        assert!(lint(&repo).contains(&"broken-link wiki/start/index.md:1".into()));
        repo.write(sign, text);
        assert_eq!(lint(&repo), ["broken-link wiki/start/index.md:3"], "{sign}");
    }
}

#[test]
fn text_that_only_looks_like_a_link_is_not_reported() {
    let repo = Sandbox::empty();
    let lookalikes = [
        "if [[ -f a ]] or [[ $a == b ]], then [[1, 2], [3, 4]] and [['a']]",
        "rows[i](x), list[[key]], [[:alpha:]], [a-z](foo|bar) and a source [[1]](https://a.invalid)",
        "[[_TOC_]] [[{{date}}]] [[<% tp.file.title %>]] [text](url) [a](path/to/file.md) [b](#top)",
        "$[f](x)$ and %% [[draft]] %%",
        "$$\n[[a]] + [g](y)\n$$",
        "> [!note] A callout[^1]\n\n[^1]: word",
    ];
    let real = "It costs $5: see [this](gone.md), 见[[无]] and [[2024 plan]], or $6.";
    repo.write("wiki/index.md", format!("{real}\n\n{}\n", lookalikes.join("\n\n")));
    assert_eq!(lint(&repo), ["broken-link wiki/index.md:1"; 3]);
}

#[test]
fn a_page_is_stale_by_its_commit_its_own_date_or_a_missing_file() {
    let repo = Sandbox::empty();
    for page in ["old", "edited", "moving"] {
        repo.write(&format!("wiki/{page}.md"), page);
    }
    repo.write("wiki/reviewed.md", "---\nreviewed: 2999-01-01\n---\n");
    repo.git(&["add", "."]);
    run(
        repo.command("git", &["commit", "-qm", "Old"]).env("GIT_AUTHOR_DATE", "2020-01-01T00:00Z"),
        "",
    )
    .ok();
    repo.git(&["mv", "wiki/moving.md", "wiki/moved.md"]);
    repo.write("wiki/dated.md", "---\nupdated: 2020-01-01\n---\n");
    repo.write("wiki/cites.md", "---\nfiles: [gone.rs]\n---\n");
    repo.commit("New");
    repo.write("wiki/edited.md", "edited again");
    let stale = lint(&repo).into_iter().filter(|it| it.starts_with("stale")).collect::<Vec<_>>();
    assert_eq!(
        stale,
        [
            "stale wiki/cites.md:2",
            "stale wiki/dated.md:1",
            "stale wiki/moved.md:1",
            "stale wiki/old.md:1"
        ]
    );
    repo.penta(&["wiki", "lint"]).ok();
    repo.penta(&["wiki", "lint", "--strict"]).exits(1);
}

#[test]
fn lint_says_where_text_belongs_that_is_in_both_the_wiki_and_memory() {
    let repo = Sandbox::empty();
    repo.write(
        "wiki/index.md",
        "We have two stores. The orders service keeps its data in\nPostgreSQL 15 on port 5433.\n\n\
         I tried raising the pool size and the import failed again.\n\n生产环境的数据库每天凌晨自动备份。\n",
    );
    repo.add_note("The orders service keeps data in PostgreSQL 15, on port 5433", &[]);
    repo.add_note("I tried raising the pool size, and the import failed again", &[]);
    repo.add_note("生产环境数据库每天凌晨自动备份", &[]);
    repo.add_note("The orders page is slow on Mondays", &[]);
    let findings = repo.json(&["wiki", "lint"]);
    assert_eq!(column(&findings, "belongs_in"), ["wiki", "memory", "wiki"]);
    assert_contains(
        findings[0]["hint"].as_str().unwrap(),
        &["penta memory forget the-orders-service"],
        &[],
    );
}
