use serde::Deserialize;

use super::{Allowlist, Class, Classification, Decider, without_a_model};

fn classified(task: &str) -> Classification {
    without_a_model(&Allowlist::built_in().unwrap(), task)
}

#[derive(Deserialize)]
struct Labelled {
    task: String,
    class: Class,
}

/// Counts the tasks of a file in `tests/data`, and lists those that were given the wrong class.
fn measure(name: &str) -> (usize, Vec<(Labelled, Classification)>) {
    let path = format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"));
    let (text, list) = (std::fs::read_to_string(path).unwrap(), Allowlist::built_in().unwrap());
    let rows = text.lines().map(|line| serde_json::from_str::<Labelled>(line).unwrap());
    let results = rows.map(|row| (without_a_model(&list, &row.task), row));
    let wrong = results.filter(|(found, row)| found.class != row.class);
    (text.lines().count(), wrong.map(|(found, row)| (row, found)).collect())
}

#[test]
fn the_tuning_tasks_are_classified_as_labelled() {
    let show = |(row, found): &(Labelled, Classification)| {
        format!("{} {}: {}", row.class, row.task, found.reason)
    };
    let wrong: Vec<_> = measure("tasks-tuning.jsonl").1.iter().map(show).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Checks the classifier's accuracy on tasks that it was not tuned on. A failure shows only counts,
/// so that those tasks stay unseen.
#[test]
fn accuracy_on_the_held_out_tasks_is_no_worse_than_documented() {
    let (tasks, wrong) = measure("tasks-held-out.jsonl");
    let missed = wrong.iter().filter(|(row, _)| row.class == Class::Generate).count();
    assert_eq!(tasks, 160);
    assert!(wrong.len() <= 11 && missed == 0, "{} wrong, {missed} of them GENERATE", wrong.len());
}

#[test]
fn a_chain_is_exempt_when_every_part_is_listed() {
    let found = classified("cd web && npm ci; npm test 2>&1 | tail -n 5\nnpm ci >/dev/null");
    assert_eq!(found.by, Decider::Rules, "`web` could be any word");
    let found = classified("cd ./web && npm ci; npm test 2>&1 | tail -n 5\nnpm ci >/dev/null");
    assert_eq!((found.class, found.by), (Class::Maintenance, Decider::Allowlist));
    assert_eq!(found.entries, ["cd ...", "npm ci", "npm test ...", "tail ..."]);
}

#[test]
fn nothing_rides_on_a_listed_command() {
    for task in [
        "git status && git push",
        "git status; ./release.sh",
        "git status & rm -rf src",
        "git status || sh x.sh",
        "git status\nwrite the parser",
        "git status # then write the parser",
        "git log | tee notes.md",
        "git log > notes.md",
        "git log >> 'my notes.md'",
        "git log &> notes.md",
        "git log >| notes.md",
        "git log >/dev/null/../../notes.md",
        "git log > &1",
        "git log --output=notes.md",
        "git log --outp notes.md",
        "ls $(rm -rf src)",
        "ls `./release.sh`",
        "ls <(./release.sh)",
        "PAGER=./x.sh git log",
        "find . -name '*.rs' -delete",
        "find . -exec ./x.sh +",
        "git branch -D main",
        "git branch --list -aD x/y",
        "git fetch origin +a/b:refs/heads/main",
        "cargo clippy --fix",
        "npm test -- -u",
        "cargo test is failing, fix it",
        "cargo test -q fails",
        "git status and write a report",
        "git status 然后写一份报告",
        "make test faster",
        "make clean architecture diagrams",
        "ls 'now write the parser'",
    ] {
        let found = classified(task);
        assert!(found.class >= Class::Action, "{task}: {found:?}");
    }
}

#[test]
fn what_no_rule_knows_is_generate_even_beside_what_one_does() {
    let long = "Run the tests. ".repeat(200);
    for task in [
        "",
        "?",
        "Frobnicate",
        "Run the tests and zhuzh the parser",
        "跑测试，把页面捯饬一下",
        &long,
    ] {
        let found = classified(task);
        assert_eq!((found.class, found.by), (Class::Generate, Decider::Default), "{task}");
        assert!(found.confidence < super::MIN_CONFIDENCE);
    }
}

proptest::proptest! {
    #[test]
    fn any_text_has_a_class_and_a_request_to_write_always_wins(
        text in "(please |run |get the |é|ed |ing |把|一下|删|吗|re-|git |[ ,?>$(|a-c]){0,12}"
    ) {
        classified(&text);
        let found = classified(&format!("{text}.\nWrite a parser for it"));
        proptest::prop_assert_eq!(found.class, Class::Generate);
    }
}
