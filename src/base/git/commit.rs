//! Reads, creates and merges commits. Nothing in this file moves a ref or touches the work tree.

use git2::ObjectType;

use super::authors::Role;
use super::pack::retry_after_repack;
use super::{Oid, Pack, Repo};
use crate::base::{Error, Result};

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub message: String,
    pub author: String,
    pub author_email: String,
    pub time: jiff::Timestamp,
}

/// The result of merging two commits: the merged tree, or the paths that conflict.
pub enum Merge {
    Clean(Oid),
    Conflicts(Vec<String>),
}

impl Repo {
    pub fn commit(&self, id: Oid) -> Result<Commit> {
        self.read_or_fetch(id, |store| {
            let commit = store.find_commit(id.0)?;
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            let author = commit.author();
            Ok(Commit {
                id,
                tree: Oid(commit.tree_id()),
                parents: commit.parent_ids().map(Oid).collect(),
                message: text(commit.message_bytes()),
                author: text(author.name_bytes()),
                author_email: text(author.email_bytes()),
                time: jiff::Timestamp::from_second(author.when().seconds()).unwrap_or_default(),
            })
        })
    }

    /// Returns the tree of a commit, or `None`, which stands for the empty tree, if no commit is
    /// given.
    pub fn tree_of(&self, commit: Option<Oid>) -> Result<Option<Oid>> {
        commit.map(|id| Ok(self.commit(id)?.tree)).transpose()
    }

    /// Makes a commit as `git commit` would: as the user, and signed if `commit.gpgsign` is on. If
    /// the commit replaces an `original`, the original's author is kept.
    pub fn commit_as_user(
        &self,
        tree: Oid,
        parents: &[Oid],
        message: &str,
        original: Option<&Commit>,
    ) -> Result<Oid> {
        let sign = self.git().args(["config", "--type=bool", "commit.gpgsign"]).text_if_yes()?;
        let sign = sign.as_deref() == Some("true");
        let commit_tree = || {
            let mut git = self.git().args(["-c", "i18n.commitEncoding=UTF-8", "commit-tree"]);
            git = git.args(sign.then_some("-S")).args(parents.iter().map(|id| format!("-p{id}")));
            if let Some(original) = original {
                git = git.env("GIT_AUTHOR_NAME", &original.author);
                git = git.env("GIT_AUTHOR_EMAIL", &original.author_email);
            }
            git.arg(tree.to_string()).input(message).text()
        };
        let made = retry_after_repack(commit_tree).map_err(|error| {
            error.hint(if sign {
                "commit.gpgsign is on: make `git commit` work here first; nothing was changed"
            } else {
                "check that git knows user.name and user.email; nothing was changed"
            })
        });
        made?.parse()
    }

    /// Adds an unsigned commit to `pack`. If git knows no identity, as is common in CI, the author
    /// is "penta".
    pub fn commit_unsigned(
        &self,
        pack: &mut Pack<'_>,
        tree: Oid,
        parents: &[Oid],
        message: &str,
    ) -> Result<Oid> {
        let [author, committer] = [Role::Author, Role::Committer].map(|role| {
            self.identity(role).unwrap_or_else(|| {
                format!("penta <penta@localhost> {} +0000", jiff::Timestamp::now().as_second())
            })
        });
        let parents: String = parents.iter().map(|id| format!("parent {id}\n")).collect();
        let text =
            format!("tree {tree}\n{parents}author {author}\ncommitter {committer}\n\n{message}\n");
        pack.add(ObjectType::Commit, text.as_bytes())
    }

    pub fn is_ancestor(&self, ancestor: Oid, of: Oid) -> Result<bool> {
        Ok(ancestor == of || self.merge_base(ancestor, of)? == Some(ancestor))
    }

    pub fn merge_base(&self, a: Oid, b: Oid) -> Result<Option<Oid>> {
        let base = self.git().arg("merge-base").args([a, b].map(String::from)).text_if_yes()?;
        base.map(|id| id.parse()).transpose()
    }

    /// Lists the commits that are in the history of `tip` but not of `base`, newest first.
    pub fn commits_since(&self, base: Oid, tip: Oid) -> Result<Vec<Commit>> {
        let list =
            self.git().args(["rev-list", "--topo-order", &format!("{base}..{tip}")]).text()?;
        list.lines().map(|id| self.commit(id.parse()?)).collect()
    }

    /// Lists the blobs and trees that are in the history of `tip` but not of `base`, each with its
    /// path.
    pub fn objects_since(&self, base: Option<Oid>, tip: Oid) -> Result<Vec<(Oid, String)>> {
        let git = self.git().args(["rev-list", "--objects", &tip.to_string()]);
        let list = git.args(base.map(|base| format!("^{base}"))).text()?;
        let rows = list.lines().filter_map(|line| line.split_once(' '));
        rows.map(|(id, path)| Ok((id.parse()?, path.to_owned()))).collect()
    }

    /// Lists the commits on any local or remote-tracking branch whose message has one of `words`.
    pub fn commits_mentioning(&self, words: &[&str]) -> Result<Vec<Commit>> {
        let git = self.git().args(["rev-list", "--branches", "--remotes", "--fixed-strings"]);
        let list = git.args(words.iter().map(|word| format!("--grep={word}"))).text()?;
        list.lines().map(|id| self.commit(id.parse()?)).collect()
    }

    /// Returns the time of the last commit in the history of `tip` that changed `path`.
    pub fn last_change(&self, tip: Oid, path: &str) -> Result<Option<jiff::Timestamp>> {
        let git = self.git().args([
            "--literal-pathspecs",
            "rev-list",
            "-1",
            &tip.to_string(),
            "--",
            path,
        ]);
        git.text()?.lines().next().map(|id| Ok(self.commit(id.parse()?)?.time)).transpose()
    }

    /// Returns the time at which a file was last added to a branch. For a file that was merged in,
    /// this is the time of the merge.
    pub fn last_added_at(&self, tip: Oid, path: &str) -> Result<Option<jiff::Timestamp>> {
        let git = self.git().args([
            "--literal-pathspecs",
            "log",
            "-1",
            "--first-parent",
            "--no-patch",
            "--no-renames",
        ]);
        let git = git.args([
            "--no-show-signature",
            "--diff-filter=A",
            "--format=%ct",
            &tip.to_string(),
            "--",
            path,
        ]);
        Ok(git.text()?.trim().parse().ok().and_then(|time| jiff::Timestamp::from_second(time).ok()))
    }

    /// Finds the last commit in the first-parent history of `tip` that was made before `time`.
    pub fn last_before(&self, tip: Oid, time: jiff::Timestamp) -> Result<Option<Oid>> {
        let before = format!("--min-age={}", time.as_second() - 1);
        let found = self
            .git()
            .args(["rev-list", "-1", "--first-parent", &before, &tip.to_string()])
            .text()?;
        found.lines().next().map(str::parse).transpose()
    }

    /// Lists the commits in the history of `tip` that changed `path`, newest first.
    pub fn commits_changing(&self, tip: Oid, path: &str) -> Result<Vec<Oid>> {
        let git = self.git().args(["--literal-pathspecs", "rev-list", "--full-history"]);
        git.args([&tip.to_string(), "--", path]).text()?.lines().map(str::parse).collect()
    }

    /// Returns whether this is a shallow clone, which lacks the older part of its history.
    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// Merges two commits with `git merge-tree`, so that rename detection and the user's merge
    /// drivers apply.
    pub fn merge(&self, ours: Oid, theirs: Oid) -> Result<Merge> {
        let (code, output) = retry_after_repack(|| {
            self.git()
                .args(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"])
                .args([ours, theirs].map(String::from))
                .code_and_text(&[0, 1])
        })?;
        let mut fields = output.split('\0').filter(|field| !field.is_empty());
        let tree = fields.next().ok_or_else(|| Error::new("git merge-tree gave no result"))?;
        Ok(match code {
            0 => Merge::Clean(tree.parse()?),
            _ => Merge::Conflicts(fields.map(str::to_owned).collect()),
        })
    }
}
