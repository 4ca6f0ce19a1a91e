//! Tests that penta leaves data from a later version unchanged, and tells the user to upgrade.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};

use super::{CART, fixture, refs};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column};

const UPGRADE: &str = "upgrade penta";
const JOURNAL: &str = "refs/penta/journal";
/// A journal header in a later format, which need not have the keys of the current format.
const HEADER: &str = "---\nformat: 2\nera: second\n---\n";

/// Asserts that each command exits with 2 and asks for an upgrade, without moving a ref or changing
/// a file.
#[track_caller]
fn assert_refused(repo: &Sandbox, commands: &[&str]) {
    let state = || (refs(repo), repo.status());
    let before = state();
    for command in commands {
        let words: Vec<_> = command.split(' ').collect();
        repo.penta_with_input(&words, runs::successes("a", 0..1)).exits(2).says(UPGRADE);
        assert_eq!(state(), before, "{command}");
    }
}

fn edit_journal(repo: &Sandbox, edit: impl Fn(&Sandbox)) {
    repo.git(&["worktree", "add", "-q", "--detach", "../journal", JOURNAL]);
    let journal = repo.at("../journal");
    edit(&journal);
    journal.commit("Written by a later version");
    journal.git(&["update-ref", JOURNAL, "HEAD"]);
}

fn spooled(repo: &Sandbox) -> usize {
    repo.path(".git/penta/hooks/spool").read_dir().unwrap().count()
}

#[test]
fn newer_settings_are_refused() {
    let repo = fixture();
    repo.write(".penta/config.md", "---\nformat: 2\nstages: changed\n---\n");
    repo.commit("Upgrade");
    assert_refused(
        &repo,
        &["status", "init", "library import -", "memory add Note", "review accept 0e2b", "sync"],
    );
    repo.penta(&["check"]).says(UPGRADE);
    assert_eq!(spooled(&repo), 2);
}

#[test]
fn a_newer_journal_is_refused() {
    let repo = fixture();
    edit_journal(&repo, |journal| journal.write("journal.md", HEADER));
    let forget = format!("library forget {CART} --purge");
    assert_refused(
        &repo,
        &["library stats", "library import -", &forget, "task add Do", "gate approve 177b", "sync"],
    );
    // The hook's events were kept, so their run is archived once the journal is readable again.
    repo.git(&["update-ref", JOURNAL, &format!("{JOURNAL}~")]);
    assert_eq!(repo.run_count(), 17);
}

#[test]
fn a_newer_journal_on_the_remote_is_not_synced() {
    let repo = fixture();
    let remote = repo.clone_as("remote", &["--mirror"]);
    edit_journal(&remote, |journal| journal.write("journal.md", HEADER));
    repo.git(&["remote", "add", "origin", "../remote"]);
    assert_eq!(repo.run_count(), 17);
    let tips = || [&repo, &remote].map(|it| it.git(&["rev-parse", JOURNAL]));
    let before = tips();
    repo.penta(&["sync", "--yes"]).exits(2).says("the journal on origin").says(UPGRADE);
    assert_eq!(tips(), before);

    repo.import(runs::successes("a", 0..1));
    repo.penta(&["status"]).ok().says(UPGRADE);
}

#[test]
fn a_review_branch_with_a_newer_operation_is_neither_accepted_nor_rewritten() {
    const BRANCH: &str = "penta/gepa/0e2b8c254e61";
    let repo = fixture();
    let message = repo.git(&["log", "-1", "--format=%B", BRANCH]);
    repo.git(&["switch", "-q", BRANCH]);
    repo.git(&["commit", "-q", "--amend", "-m", &message.replace("\"forbid\"", "\"demand\"")]);
    repo.git(&["switch", "-q", "main"]);

    assert_eq!(column(&repo.json(&["review", "list"]), "branch").len(), 7);
    assert_refused(&repo, &["review accept 0e2b"]);
    let tip = repo.git(&["rev-parse", BRANCH]);
    repo.penta(&["review", "refresh"]).says("newer format");
    repo.penta(&["gepa", "apply", "0e2b"]);
    assert_eq!(repo.git(&["rev-parse", BRANCH]), tip);
}

#[test]
fn a_newer_trace_is_kept_and_the_digest_is_shown_instead() {
    let repo = fixture();
    let text = "{\"type\":\"run\",\"agent\":{\"name\":\"a\"}}\n";
    let hash = Sha256::new().chain_update((text.len() as u64).to_be_bytes()).chain_update(text);
    let hash = hex::encode(&hash.finalize()[..8]);
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(text.as_bytes()).unwrap();
    let path = format!(".git/penta/traces/f2/{CART}.{hash}.jsonl.gz");
    repo.write(&path, packed.finish().unwrap());
    edit_journal(&repo, |journal| {
        let record = journal.git(&["grep", "-l", "7acad5c1c0a7d64e"]);
        journal.write(&record, journal.read(&record).replace("7acad5c1c0a7d64e", &hash));
    });

    repo.penta(&["library", "show", CART]).ok().says(UPGRADE).says("pytest --slow");
    assert!(repo.path(&path).exists());
}

#[test]
fn a_newer_hook_event_stays_in_the_spool() {
    let repo = fixture();
    let event = r#"[{"host":"hermes","event":"forked"}]"#;
    repo.write(".git/penta/hooks/spool/0-1", event);
    let stats = repo.penta(&["library", "stats", "--json"]).ok().says(UPGRADE);
    assert_eq!((stats.json()["runs"].as_u64(), spooled(&repo)), (Some(17), 1));
    assert_eq!(repo.read(".git/penta/hooks/spool/0-1"), event);
}
