//! A commit's files as a repository of their own, which borrows this one's objects.
//!
//! Unlike a linked work tree it shares no refs, remotes, settings or hooks. So whatever runs there
//! cannot move a branch or push, and a crash leaves nothing here to clean up.

use std::fs;
use std::path::{Path, PathBuf};

use git2::ObjectFormat;

use super::command::Git;
use super::{Oid, Repo};
use crate::base::{Context, Result, files};

const SETTINGS: &str = "[user]\nname = penta\nemail = penta@localhost\n[commit]\ngpgsign = false\n\
                        [core]\nhooksPath = .git/hooks\n[gc]\nauto = 0\n";

pub struct Checkout {
    pub folder: PathBuf,
    /// Ours, which nothing in the folder knows of.
    index: PathBuf,
}

impl Repo {
    /// Writes a commit's files into an empty folder, which git is not told of.
    pub fn export(&self, commit: Oid, folder: &Path) -> Result<()> {
        let scratch = tempfile::tempdir().could_not("make a temporary folder")?;
        self.fill(&Checkout { folder: folder.into(), index: scratch.path().join("index") }, commit)
    }

    /// Makes it as `name` in `parent`, with the commit as its HEAD and copies of `refs`.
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
        Git::apart(parent)
            .args(["init", "--quiet", "--template=", "--initial-branch=work"])
            .args([&format!("--object-format={format}"), "--", name])
            .run()?;
        self.fill(&checkout, commit)?;

        let own = checkout.folder.join(".git");
        let read = |path: &Path| files::read(path).map(Option::unwrap_or_default);
        let write = |name, content: &[u8]| files::replace_unsynced(&own.join(name), content);
        write("config", &[&read(&own.join("config"))?, SETTINGS.as_bytes()].concat())?;
        write("objects/info/alternates", self.objects.dir.as_bytes())?;
        if self.is_shallow() {
            write("shallow", &read(&self.common_dir.join("shallow"))?)?;
        }
        fs::copy(&checkout.index, own.join("index")).could_not("copy the index")?;
        let refs = [("HEAD", commit)].into_iter().chain(refs.iter().copied());
        let lines: String = refs.map(|(name, tip)| format!("update {name} {tip}\n")).collect();
        Git::apart(&checkout.folder).args(["update-ref", "--stdin"]).input(lines).run()?;
        Ok(checkout)
    }

    /// Stores its files as they are now, whether or not they were committed there.
    pub fn tree_in(&self, checkout: &Checkout) -> Result<Oid> {
        // Git would record only that there is a repository inside it, and none of its files.
        loop {
            let new = self
                .git_for(checkout)
                .args(["ls-files", "--others", "--exclude-standard", "-z"])
                .text()?;
            let Some(nested) = new.split('\0').find(|path| path.ends_with('/')) else { break };
            let own = checkout.folder.join(nested).join(".git");
            fs::remove_dir_all(&own)
                .or_else(|_| fs::remove_file(&own))
                .could_not(format_args!("take in {nested}"))?;
        }
        self.git_for(checkout).args(["add", "--all"]).run()?;
        self.git_for(checkout).arg("write-tree").text()?.parse()
    }

    /// This repository's git does it, so that its filters apply and a partial clone can fetch.
    fn fill(&self, checkout: &Checkout, commit: Oid) -> Result<()> {
        let git =
            self.git_for(checkout).args(["read-tree", "--reset", "-u", "--no-recurse-submodules"]);
        git.arg(commit.to_string()).run()
    }

    fn git_for(&self, Checkout { folder, index }: &Checkout) -> Git {
        let off = ["splitIndex", "fsmonitor", "sparseCheckout", "untrackedCache"];
        Git::apart(folder)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", folder)
            .env("GIT_INDEX_FILE", index)
            .args(off.iter().flat_map(|name| ["-c".into(), format!("core.{name}=false")]))
    }
}

impl Checkout {
    /// Commits what has been changed in it, there alone, so that it looks untouched.
    pub fn settle(&self) -> Result<()> {
        let git = || Git::apart(&self.folder);
        git().args(["add", "--all"]).run()?;
        git().args(["commit", "--quiet", "--allow-empty", "-m", "Update skills and memory"]).run()
    }
}
