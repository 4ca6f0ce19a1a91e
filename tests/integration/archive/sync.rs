//! Tests how `penta sync` shares the journal between clones.

use serde_json::{Value, json};

use crate::support::runs::{self, successes};
use crate::support::sandbox::{Sandbox, pick, run};

fn sync(clone: &Sandbox) -> Value {
    pick(&clone.json(&["sync", "--yes"]), &["fetched", "pushed"])
}

fn journal_commit(repo: &Sandbox) -> String {
    repo.git(&["rev-parse", "refs/penta/journal"])
}

fn assert_gone(text: &str, repos: &[&Sandbox]) {
    for repo in repos {
        repo.git(&["gc", "-q", "--prune=now"]);
        assert!(!repo.all_objects().contains(text), "{text} is still in {}", repo.dir.display());
        repo.git(&["fsck", "--strict"]);
    }
}

#[test]
fn two_clones_with_unrelated_journals_and_notes_merge_and_a_shared_run_counts_once() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    for (clone, name, numbers) in [(&one, "one", 0..3), (&two, "two", 2..4)] {
        clone.import(successes("a", numbers));
        clone.write(&format!(".memory/project-memory/note-{name}.md"), "A note.\n");
        clone.commit("Add a note");
        clone.git(&["pull", "-q", "--no-rebase", "--no-edit"]);
        clone.git(&["push", "-q"]);
    }
    std::fs::remove_file(one.home().join(".gitconfig")).unwrap();
    assert_eq!(
        [sync(&one), sync(&two), sync(&one), sync(&two)],
        [json!([0, 3]), json!([2, 1]), json!([1, 0]), json!([0, 0])]
    );
    assert_eq!(
        (one.run_count(), journal_commit(&one), one.status()),
        (4, journal_commit(&two), String::new())
    );
    assert_eq!(two.json(&["check"]), json!([]));
}

/// A wrapper around git fails the first `fetch` and the first `unpack-objects`, as git can while
/// another process repacks the repository.
#[test]
#[cfg_attr(windows, ignore = "runs a script in place of git")]
fn a_write_that_fails_during_a_repack_is_retried() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    one.import(successes("a", 0..2));
    sync(&one);
    two.write_program(
        "../bin/git",
        r#"#!/bin/sh
for word in fetch unpack-objects; do
    case " $* " in *" $word "*)
        mkdir "$HOME/$word" 2>/dev/null && cat >/dev/null && echo 'unpack-objects failed' >&2 && exit 128
    esac
done
PATH=${PATH#*:} exec git "$@"
"#,
    );
    let penta_with_flaky_git = |command: &str, input: &str| {
        let line = format!("PATH={}:$PATH penta {command}", two.path("../bin").display());
        run(&mut two.command("sh", &["-c", &line]), input).ok()
    };
    penta_with_flaky_git("library import -", &successes("a", 2..3));
    penta_with_flaky_git("sync --fetch-only", "");
    assert!(two.home().join("fetch").exists() && two.home().join("unpack-objects").exists());
    assert_eq!(two.run_count(), 3);
}

#[test]
fn the_first_push_shows_the_text_and_needs_a_yes_for_each_remote() {
    let [clone] = Sandbox::new().team(["one"]);
    clone.import(runs::run(
        "a",
        "Ship it",
        "success",
        &["deploy --now => no route", "ls", "deploy"],
    ));
    clone.penta(&["sync"]).exits(1).matches_snapshot("sync_first_push");
    clone.penta(&["sync", "--fetch-only"]).ok();
    assert_eq!(clone.at("../remote").git(&["for-each-ref", "refs/penta"]), "");

    sync(&clone);
    clone.import(successes("a", 0..1));
    clone.penta(&["sync"]).ok().says("pushed 1");
    clone.git(&["init", "-q", "--bare", "../public"]);
    clone.git(&["remote", "set-url", "origin", "../public"]);
    clone.penta(&["sync"]).exits(1).says("2 run records would go to ../public");
}

#[test]
fn with_no_remote_or_no_network_nothing_is_lost() {
    let repo = Sandbox::new();
    repo.import(successes("a", 0..1));
    repo.penta(&["sync"]).ok().says("no remote");
    repo.penta(&["sync", "upstream"]).exits(2).says("there is no remote `upstream`");
    repo.git(&["remote", "add", "origin", "../unplugged"]);
    repo.penta(&["sync", "--yes"]).exits(2).says("the journal here is safe");
    assert_eq!(repo.run_count(), 1);
}

#[cfg(unix)]
#[test]
fn a_lost_race_is_retried_and_a_refusal_is_reported() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    let hook = |script: &str| {
        one.write_program(".git/hooks/pre-push", &format!("#!/bin/sh\n{script}\n"));
    };
    one.import(successes("a", 0..1));
    two.import(successes("a", 1..2));
    hook("echo not today >&2; exit 1");
    one.penta(&["sync", "--yes"]).exits(2).says("not today");
    // The teammate's push lands between this clone's fetch and its push.
    hook("rm .git/hooks/pre-push; unset GIT_DIR; penta -C ../two sync --yes >/dev/null");
    assert_eq!(sync(&one), json!([1, 1]));
    assert_eq!(sync(&two), json!([1, 0]));
}

#[test]
fn stages_and_lessons_work_from_a_fetched_journal_in_any_kind_of_clone() {
    let [one] = Sandbox::new().team(["one"]);
    one.import(runs::with_three_lessons());
    sync(&one);
    let remote = one.at("../remote");
    remote.git(&["config", "uploadpack.allowFilter", "true"]);
    for (name, option) in [("shallow", "--depth=1"), ("partial", "--filter=blob:none")] {
        let ci = remote.clone_as(name, &[option]);
        ci.penta(&["sync", "--fetch-only"]).ok().says("Fetched 12 runs");
        assert!(
            !ci.git(&["rev-list", "--objects", "--missing=print", "refs/penta/journal"])
                .contains('?')
        );
        assert_eq!(ci.json(&["cluster", "show", "builder"])["earned"], "permanent");
        assert_eq!(ci.json(&["gepa", "run"])["lessons"], 3);
    }
}

#[test]
fn marks_revisions_and_tombstones_reach_every_clone() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    one.import(successes("a", 0..3));
    two.import(successes("a", 0..2) + &runs::each("a", 2..3, "success", &["make", "make again"]));
    one.penta(&["library", "mark", "task 0", "unknown"]).ok();
    two.penta(&["library", "mark", "task 0", "failure"]).ok();
    one.penta(&["library", "forget", "task 1"]).ok();
    for clone in [&one, &two, &one] {
        sync(clone);
    }
    assert_eq!(one.json(&["library", "list"]), two.json(&["library", "list"]));
    assert_eq!(
        pick(&one.json(&["library", "stats"]), &["runs", "failures", "tool_calls"]),
        json!([2, 1, 3])
    );
}

#[test]
fn a_teammates_sync_does_not_bring_a_purged_run_back() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    let leak = runs::run("a", "leaked words", "success", &[]);
    one.import(leak.clone() + &successes("a", 0..1));
    sync(&one);
    sync(&two);
    two.import(successes("a", 1..2));
    sync(&two);
    two.import(successes("a", 2..3));

    one.penta(&["library", "forget", "leaked words", "--purge"]).ok();
    for clone in [&one, &two] {
        clone.penta(&["sync"]).ok().says("A purge has replaced");
    }
    two.import(leak);
    sync(&one);
    assert_eq!((one.run_count(), journal_commit(&one)), (3, journal_commit(&two)));
    assert!(one.git(&["show", "refs/penta/journal:journal.md"]).contains("epoch: 1"));
    assert_gone("leaked words", &[&one, &two, &one.at("../remote")]);
}

#[test]
fn purges_made_separately_in_two_clones_both_take_effect() {
    let [one, two] = Sandbox::new().team(["one", "two"]);
    one.import(successes("a", 0..3));
    sync(&one);
    sync(&two);
    one.penta(&["library", "forget", "task 0", "--purge"]).ok();
    two.penta(&["library", "forget", "task 1", "--purge"]).ok();
    for clone in [&one, &two, &one] {
        sync(clone);
    }
    assert_eq!((one.run_count(), journal_commit(&one)), (1, journal_commit(&two)));
    for text in ["task 0", "task 1"] {
        assert_gone(text, &[&one, &two, &one.at("../remote")]);
    }
}

#[test]
fn fetching_after_a_purge_does_not_keep_the_remotes_old_history() {
    let [clone] = Sandbox::new().team(["one"]);
    clone.import(successes("a", 0..2));
    sync(&clone);
    clone.penta(&["library", "forget", "task 0", "--purge"]).ok();
    clone.penta(&["sync", "--fetch-only"]).ok();
    assert_gone("task 0", &[&clone]);
}
