//! Finds the project's files and commit messages that quote a purged run.
//!
//! They are part of the project's own history, which penta never rewrites, so a purge only lists
//! them.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::base::Result;
use crate::base::git::{Oid, Repo};
use crate::store::journal::{CHUNK, Quotes};
use crate::store::project::Project;

/// The largest committed file, in bytes, that is searched for quotations of a purged run. A larger
/// file is taken for data or generated code.
const MAX_FILE: usize = 1 << 20;
/// The folders in which penta writes what it has learned from runs, before anyone commits it.
const WRITTEN_BY_PENTA: [&str; 3] = [".gepa", ".memory", ".penta/evals"];

/// A place in the project that still quotes a purged run.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Quoting {
    /// A file quotes the purged run. It is on `branch` if that is set, and otherwise in the
    /// checked-out commit or the work tree.
    File { path: String, branch: Option<String> },
    /// A commit whose message names the purged run.
    Commit { commit: Oid, subject: String },
}

/// Finds quotations of purged runs in the checked-out commit, the default branch, the review
/// branches, and the files that penta has written into the work tree.
pub fn find(project: &Project, quotes: &Quotes) -> Result<Vec<Quoting>> {
    let repo = &project.repo;
    let head = repo.tree_of(repo.resolve("HEAD")?)?;
    let mut searched = HashSet::new();
    let mut paths = search_changes(repo, None, head, quotes, &mut searched)?;

    let work_tree = project.files()?;
    for folder in WRITTEN_BY_PENTA {
        for path in work_tree.list(folder)? {
            let content = work_tree.read(&path).ok().flatten().unwrap_or_default();
            if !paths.contains(&path) && is_quoting(&content, quotes) {
                paths.push(path);
            }
        }
    }
    let mut found: Vec<_> =
        paths.into_iter().map(|path| Quoting::File { path, branch: None }).collect();

    for (branch, tip) in other_branches(project)? {
        let paths = search_changes(repo, head, repo.tree_of(Some(tip))?, quotes, &mut searched)?;
        found.extend(
            paths.into_iter().map(|path| Quoting::File { path, branch: Some(branch.clone()) }),
        );
    }
    for commit in repo.commits_mentioning(&Vec::from_iter(quotes.runs()))? {
        let subject = commit.message.lines().next().unwrap_or_default().to_owned();
        found.push(Quoting::Commit { commit: commit.id, subject });
    }
    Ok(found)
}

/// Lists the default branch and the review branches, both local and as last fetched.
fn other_branches(project: &Project) -> Result<Vec<(String, Oid)>> {
    let repo = &project.repo;
    let default = repo.default_branch(project.config.review.base.as_deref())?;
    let names = default.iter().map(|branch| branch.name.as_str()).chain(["penta/**"]);
    let patterns: Vec<_> = names
        .flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")])
        .collect();
    let branches = repo.refs(&Vec::from_iter(patterns.iter().map(String::as_str)))?;
    let short = |name: &str| name.splitn(3, '/').last().unwrap_or_default().to_owned();
    Ok(branches.into_iter().map(|(name, tip)| (short(&name), tip)).collect())
}

/// Lists the files of `tree` that differ from `base` and quote a purged run, skipping the file
/// versions that are already in `searched`.
fn search_changes(
    repo: &Repo,
    base: Option<Oid>,
    tree: Option<Oid>,
    quotes: &Quotes,
    searched: &mut HashSet<(String, Oid)>,
) -> Result<Vec<String>> {
    let files: Vec<_> = repo
        .changes(base, tree)?
        .into_iter()
        .filter_map(|change| Some((change.path, change.new.filter(|it| it.mode.is_file())?.oid)))
        .filter(|file| searched.insert(file.clone()))
        .collect();
    let mut paths = Vec::new();
    for chunk in files.chunks(CHUNK) {
        // Git objects are read on one thread, and then searched on all cores.
        let mut contents = Vec::new();
        for (path, blob) in chunk {
            let content = repo.blob(*blob)?;
            if content.len() <= MAX_FILE {
                contents.push((path, content));
            }
        }
        let quoting = contents.par_iter().filter(|(_, content)| is_quoting(content, quotes));
        paths.par_extend(quoting.map(|(path, _)| (*path).clone()));
    }
    Ok(paths)
}

fn is_quoting(content: &[u8], quotes: &Quotes) -> bool {
    str::from_utf8(content).is_ok_and(|text| quotes.names_a_run(text) || quotes.is_quoted_in(text))
}
