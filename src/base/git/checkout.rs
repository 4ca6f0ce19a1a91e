//! Checks out a commit as a separate repository that borrows this repository's objects.
//!
//! Unlike a linked work tree, the checkout shares no refs, remotes, settings or hooks. So a command
//! that runs in it cannot move a branch or push, and a crash leaves nothing to clean up in the
//! user's repository.

use std::fs;
use std::path::{Path, PathBuf};

use git2::ObjectFormat;

use super::command::Git;
use super::pack::retry_after_repack;
use super::{Oid, Repo};
use crate::base::{Context, Result, files};

const SETTINGS: &str = "[user]\nname = penta\nemail = penta@localhost\n[commit]\ngpgsign = false\n\
                        [core]\nhooksPath = .git/hooks\n[gc]\nauto = 0\n";

/// A temporary repository that holds the files of one commit, for running commands in isolation.
pub struct Checkout {
    pub folder: PathBuf,
    /// The git index that penta uses for a temporary checkout. It is kept outside the checkout's
    /// folder, so git commands that run there do not change it.
    index: PathBuf,
}

impl Repo {
    /// Writes a commit's files into an empty folder, without making that folder a repository.
    pub fn export(&self, commit: Oid, folder: &Path) -> Result<()> {
        let scratch = tempfile::tempdir().could_not("make a temporary folder")?;
        let checkout = Checkout { folder: folder.into(), index: scratch.path().join("index") };
        self.write_files(&checkout, commit)
    }

    /// Creates a checkout in the folder `parent/name`, with `commit` as its HEAD and with copies of
    /// `refs`.
    pub fn check_out(
        &self,
        commit: Oid,
        parent: &Path,
        name: &str,
        refs: &[(&str, Oid)],
    ) -> Result<Checkout> {
        let checkout =
            Checkout { folder: parent.join(name), index: parent.join(format!("{name}.index")) };
        let format = if self.objects.format == ObjectFormat::Sha256 { "sha256" } else { "sha1" };
        Git::in_other_work_tree(parent)
            .args(["init", "--quiet", "--template=", "--initial-branch=work"])
            .args([&format!("--object-format={format}"), "--", name])
            .run()?;
        self.write_files(&checkout, commit)?;

        let dot_git = checkout.folder.join(".git");
        let read = |path: &Path| files::read(path).map(Option::unwrap_or_default);
        let write = |name, content: &[u8]| files::replace_unsynced(&dot_git.join(name), content);
        write("config", &[&read(&dot_git.join("config"))?, SETTINGS.as_bytes()].concat())?;
        write("objects/info/alternates", self.objects.dir.as_bytes())?;
        if self.is_shallow() {
            write("shallow", &read(&self.common_dir.join("shallow"))?)?;
        }
        fs::copy(&checkout.index, dot_git.join("index")).could_not("copy the index")?;
        let refs = [("HEAD", commit)].into_iter().chain(refs.iter().copied());
        let lines: String = refs.map(|(name, tip)| format!("update {name} {tip}\n")).collect();
        Git::in_other_work_tree(&checkout.folder)
            .args(["update-ref", "--stdin"])
            .input(lines)
            .run()?;
        Ok(checkout)
    }

    /// Stores the checkout's current files as a tree in this repository, whether or not they were
    /// committed in the checkout, and returns the tree's id.
    pub fn tree_in(&self, checkout: &Checkout) -> Result<Oid> {
        // Remove the `.git` of each nested repository first. Otherwise git would record only that
        // the repository exists, and none of its files.
        loop {
            let new = self
                .git_for(checkout)
                .args(["ls-files", "--others", "--exclude-standard", "-z"])
                .text()?;
            let Some(nested) = new.split('\0').find(|path| path.ends_with('/')) else { break };
            let dot_git = checkout.folder.join(nested).join(".git");
            fs::remove_dir_all(&dot_git)
                .or_else(|_| fs::remove_file(&dot_git))
                .could_not(format_args!("add the files of the nested repository {nested}"))?;
        }
        retry_after_repack(|| self.git_for(checkout).args(["add", "--all"]).run())?;
        retry_after_repack(|| self.git_for(checkout).arg("write-tree").text())?.parse()
    }

    /// Writes a commit's files into a checkout. Git runs on the user's repository for this, so that
    /// the user's filters apply and a partial clone can fetch missing files.
    fn write_files(&self, checkout: &Checkout, commit: Oid) -> Result<()> {
        let git =
            self.git_for(checkout).args(["read-tree", "--reset", "-u", "--no-recurse-submodules"]);
        git.arg(commit.to_string()).run()
    }

    /// Starts a git command that uses this repository with the checkout's folder and index.
    fn git_for(&self, Checkout { folder, index }: &Checkout) -> Git {
        let off = ["splitIndex", "fsmonitor", "sparseCheckout", "untrackedCache"];
        Git::in_other_work_tree(folder)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", folder)
            .env("GIT_INDEX_FILE", index)
            .args(off.iter().flat_map(|name| ["-c".into(), format!("core.{name}=false")]))
    }
}

impl Checkout {
    /// Commits all changes in the checkout to its own repository, so that `git status` is clean
    /// there.
    pub fn commit_all(&self) -> Result<()> {
        let git = || Git::in_other_work_tree(&self.folder);
        git().args(["add", "--all"]).run()?;
        git().args(["commit", "--quiet", "--allow-empty", "-m", "Update skills and memory"]).run()
    }
}
