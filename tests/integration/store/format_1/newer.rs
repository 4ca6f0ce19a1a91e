//! What a later version wrote gets "upgrade penta", and is left as it is.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};

use super::{CART, fixture, refs};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column};

const UPGRADE: &str = "upgrade penta";
const JOURNAL: &str = "refs/penta/journal";
/// It need not have the keys of today's.
const HEADER: &str = "---\nformat: 2\nera: second\n---\n";

/// Each command exits with 2, and moves no ref and changes no file.
#[track_caller]
fn refuses(repo: &Sandbox, commands: &[&str]) {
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
fn settings() {
    let repo = fixture();
    repo.write(".penta/config.md", "---\nformat: 2\nstages: changed\n---\n");
    repo.commit("Upgrade");
    refuses(
        &repo,
        &["status", "init", "library import -", "memory add Note", "review accept 0e2b", "sync"],
    );
    repo.penta(&["check"]).says(UPGRADE);
    assert_eq!(spooled(&repo), 2);
}

#[test]
fn the_journal() {
    let repo = fixture();
    edit_journal(&repo, |journal| journal.write("journal.md", HEADER));
    let forget = format!("library forget {CART} --purge");
    refuses(
        &repo,
        &["library stats", "library import -", &forget, "task add Do", "gate approve 177b", "sync"],
    );
    // The hook's run has waited.
    repo.git(&["update-ref", JOURNAL, &format!("{JOURNAL}~")]);
    assert_eq!(repo.run_count(), 17);
}

#[test]
fn a_remotes_journal() {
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
fn a_review_branchs_operation() {
    const BRANCH: &str = "penta/gepa/0e2b8c254e61";
    let repo = fixture();
    let message = repo.git(&["log", "-1", "--format=%B", BRANCH]);
    repo.git(&["switch", "-q", BRANCH]);
    repo.git(&["commit", "-q", "--amend", "-m", &message.replace("\"forbid\"", "\"demand\"")]);
    repo.git(&["switch", "-q", "main"]);

    assert_eq!(column(&repo.json(&["review", "list"]), "branch").len(), 7);
    refuses(&repo, &["review accept 0e2b"]);
    let tip = repo.git(&["rev-parse", BRANCH]);
    repo.penta(&["review", "refresh"]).says("newer format");
    repo.penta(&["gepa", "apply", "0e2b"]);
    assert_eq!(repo.git(&["rev-parse", BRANCH]), tip);
}

#[test]
fn a_trace() {
    let (repo, text) = (fixture(), "{\"type\":\"run\",\"agent\":{\"name\":\"a\"}}\n");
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
fn a_hooks_event() {
    let (repo, event) = (fixture(), r#"[{"host":"hermes","event":"forked"}]"#);
    repo.write(".git/penta/hooks/spool/0-1", event);
    let stats = repo.penta(&["library", "stats", "--json"]).ok().says(UPGRADE);
    assert_eq!((stats.json()["runs"].as_u64(), spooled(&repo)), (Some(17), 1));
    assert_eq!(repo.read(".git/penta/hooks/spool/0-1"), event);
}
