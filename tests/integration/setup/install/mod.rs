//! Tests `penta install` and `penta uninstall`.

mod adapters;
mod agents;
mod git;
mod github;
mod managers;
mod settings;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::sandbox::{Output, Sandbox};

const HOOK: &str = ".git/hooks/pre-commit";

/// Records the mode, and the content or link target, of every file and folder in the sandbox.
fn snapshot(repo: &Sandbox) -> BTreeMap<PathBuf, (fs::Permissions, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(repo.path("..")).into_iter().map(Result::unwrap);
    let describe = |entry: walkdir::DirEntry| {
        let content = match entry.path().read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => fs::read(entry.path()).unwrap_or_default(),
        };
        let mode = entry.path().symlink_metadata().unwrap().permissions();
        (entry.path().to_owned(), (mode, content))
    };
    entries.map(describe).collect()
}

/// Asserts that every file and folder in the sandbox, HOME included, is the same after `act` as
/// before.
#[track_caller]
pub fn leaves_no_trace(repo: &Sandbox, act: impl FnOnce()) {
    let before = snapshot(repo);
    act();
    let after = snapshot(repo);
    let paths = before.keys().chain(after.keys());
    let changed: Vec<_> = paths.filter(|path| before.get(*path) != after.get(*path)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

fn try_commit(repo: &Sandbox) -> Output {
    repo.try_git(&["commit", "-q", "--allow-empty", "-m", "Work"])
}

#[track_caller]
fn assert_hook_blocks_only_bad_commits(repo: &Sandbox) {
    let file = ".memory/agents/a.md";
    repo.write(file, "---\nstage: permanent\n---\n");
    repo.git(&["add", "--all"]);
    try_commit(repo).exits(1).says("unearned-stage");
    repo.git(&["rm", "-qf", file]);
    try_commit(repo).ok();
}
