//! Finding the submodules and nested repositories of a change, which a list of files leaves out.

use std::collections::BTreeSet;
use std::process::Command;

use crate::git::{LOCATION_VARIABLES, Oid, Repo};
use crate::kit::{Context, Error, Result, hash};

/// The mode that git gives a submodule.
const GITLINK: &str = "160000";

/// Lists the repositories inside the work tree that are new, changed or gone since a commit.
pub fn changed_since(repo: &Repo, commit: Oid) -> Result<BTreeSet<String>> {
    let commit = commit.to_string();
    let diff = ["diff", "--raw", "-z", "--no-renames", "--ignore-submodules=none", &commit, "--"];
    let changes = git_fields(repo, &diff)?;
    let is_submodule = |about: &str| about.split([':', ' ']).take(3).any(|mode| mode == GITLINK);
    let submodules = changes.chunks_exact(2).filter(|it| is_submodule(&it[0])).map(|it| &*it[1]);

    // Git lists an untracked repository as a folder. Another work tree of this one is not work.
    let untracked = git_fields(repo, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    let worktrees = repo.worktrees()?;
    let is_worktree = |path: &str| worktrees.iter().any(|it| it.path == repo.root().join(path));
    let folders = untracked.iter().filter_map(|path| path.strip_suffix('/'));
    Ok(submodules.chain(folders.filter(|path| !is_worktree(path))).map(str::to_owned).collect())
}

/// Returns a hash that changes when the repository in this folder does, or `None` if it is a plain folder.
pub fn state(repo: &Repo, path: &str) -> Result<Option<String>> {
    let folder = repo.root().join(path);
    let mut facts = git_fields(repo, &["--literal-pathspecs", "ls-files", "-sz", "--", path])?;
    facts.retain(|row| row.starts_with(GITLINK) && row.ends_with(&format!("\t{path}")));
    if facts.is_empty() && !folder.join(".git").exists() {
        return Ok(None);
    }
    let walk = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry.could_not(format_args!("list {path}"))?;
        let file = entry.metadata().could_not(format_args!("list {path}"))?;
        if !file.is_dir() {
            facts.push(format!("{:?}", (entry.path(), file.len(), file.modified().ok())));
        }
    }
    Ok(Some(hash::of(&Vec::from_iter(facts.iter().map(String::as_str)))))
}

/// Runs git in the work tree, and splits its output at each NUL.
fn git_fields(repo: &Repo, args: &[&str]) -> Result<Vec<String>> {
    let mut git = Command::new("git");
    for variable in LOCATION_VARIABLES {
        git.env_remove(variable);
    }
    let output = git.current_dir(repo.root()).args(args).output().could_not("start git")?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!("git could not list the submodules: {}", said.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(str::to_owned).collect())
}
