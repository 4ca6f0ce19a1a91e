//! Tests that each module works on its own, and tests the skills that come with each module.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::json;

use crate::knowledge::memory::assert_contains;
use crate::support::runs;
use crate::support::sandbox::Sandbox;

fn with_only(module: &str, skills: &[&str]) -> Sandbox {
    let repo = Sandbox::empty();
    repo.penta(&["init", "--only", module]).ok();
    repo.commit("Set up penta");
    let installed = repo.git(&["ls-files", ".claude/skills"]);
    assert_eq!(
        installed.lines().map(|path| path.split('/').nth(2).unwrap()).collect::<Vec<_>>(),
        skills
    );
    repo
}

#[test]
fn every_module_works_with_all_the_others_off() {
    let library = with_only("library", &["sub-agent-archiver"]);
    library.import(runs::successes("a", 0..1));
    assert_contains(&library.context("b", "", &["--from", "a"]), &["Done."], &[]);

    let cluster = with_only("cluster", &["liquid-cluster"]);
    cluster.import(runs::with_three_lessons());
    cluster.propose_and_accept(&["cluster", "promote", "builder"]);
    cluster.penta(&["cluster", "route", "task 1"]).ok().says("permanent");
    assert_contains(&cluster.read(".memory/agents/builder.md"), &[], &["Usual tools"]);

    let memory = with_only("memory", &["memory-inheritance", "memory-system"]);
    memory.add_note("Use pnpm", &[]);
    memory.write("wiki/theirs.md", "Their pnpm page");
    memory.set_stage("a", "permanent");
    assert_contains(&memory.context("a", "pnpm", &[]), &["Use pnpm"], &["Their"]);

    let wiki = with_only("wiki", &["wiki-knowledge"]);
    wiki.penta(&["wiki", "new", "Kiosk"]).ok();
    wiki.penta(&["wiki", "lint", "--strict"]).ok();
    assert_eq!(wiki.json(&["search", "kiosk"])[0]["path"], "wiki/kiosk.md");

    let gepa = with_only("gepa", &["gepa"]);
    gepa.import(runs::with_three_lessons());
    let id = gepa.json(&["gepa", "run"])["suggestions"][0]["id"].clone();
    gepa.propose_and_accept(&["gepa", "apply", id.as_str().unwrap()]);
    assert_contains(&gepa.context("builder", "", &[]), &["## Rules from past runs"], &[]);

    assert!([&library, &wiki, &gepa].iter().all(|repo| !repo.path(".memory").exists()));
    for repo in [library, cluster, memory, wiki, gepa] {
        assert_eq!(repo.json(&["check"]), json!([]));
    }
}

#[test]
fn a_modules_own_init_turns_it_on() {
    let repo = with_only("gepa", &["gepa"]);
    repo.penta(&["memory", "add", "Use pnpm"]).ok().says("memory is off");
    repo.penta(&["memory", "init"]).ok().says("changed .penta/config.md");
    assert_contains(&repo.context("a", "pnpm", &[]), &["Use pnpm"], &[]);
    repo.write("wiki/Home.md", "Ours");
    assert_eq!(
        repo.json(&["wiki", "init"])["created"],
        json!([".claude/skills/wiki-knowledge/SKILL.md"])
    );
}

/// Finds each `penta ...` code span in Markdown text, and returns its arguments.
pub fn commands_in(markdown: &str) -> BTreeSet<Vec<String>> {
    let spans = Regex::new(r"`penta ([^`]+)`").unwrap();
    let words = Regex::new(r#""[^"]*"|\S+"#).unwrap();
    let split = |span: &str| words.find_iter(span).map(|word| word.as_str().to_owned()).collect();
    spans.captures_iter(markdown).map(|span| split(&span[1])).collect()
}

#[test]
fn every_command_that_a_skill_mentions_is_real() {
    let repo = Sandbox::new();
    let nowhere = Sandbox::no_repository();
    let skills = repo.git(&["ls-files", ".claude/skills"]);
    assert_eq!(skills.lines().count(), 7);
    for path in skills.lines() {
        let commands = commands_in(&repo.read(path));
        assert!(commands.len() >= 3, "{path}");
        for words in commands {
            // A command whose arguments parse goes on to look for a repository, and finds none.
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            nowhere.penta(&words).exits(2).says("not a git repository");
        }
    }
}
