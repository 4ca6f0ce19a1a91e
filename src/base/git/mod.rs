//! Reads and changes git repositories.
//!
//! [`Repo`] is the entry point, and most files in this folder add one group of methods to it.
//! `command` runs the `git` program, `pack` writes objects, and `snapshot` reads the project's
//! files from the work tree, the index or a commit.
//!
//! Objects are read and built with `git2`, which is given the object folder and nothing else. Refs,
//! the index, config, signing and the network go through the `git` program. So penta works with
//! every repository format that the user's git understands.

mod authors;
mod checkout;
mod command;
mod commit;
mod default_branch;
mod encoder;
mod identify;
mod ignored;
mod location;
mod log;
mod nested;
mod objects;
mod pack;
mod ref_reader;
mod refs;
mod remote;
mod repack;
mod search;
mod snapshot;
mod stamps;
mod substitutes;
mod symlinks;
mod version;
mod worktree;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use checkout::Checkout;
pub use command::LOCATION_VARIABLES;
pub use commit::{Commit, Merge};
pub use encoder::{EncodedObject, Encoder};
pub use identify::RemoteAddress;
pub use location::Location;
pub use log::LogEntry;
pub use objects::{Change, Entry, Folder, Mode, Oid};
pub use pack::Pack;
pub use refs::Move;
pub use remote::Remote;
pub use snapshot::Snapshot;
pub use stamps::{Stamp, of as stamp_of_file, stamp_of, stamp_of_program};
pub use version::check_version;

use crate::base::{Error, Result};
use authors::RecentIdentities;
use command::Git;
use objects::Objects;
use ref_reader::RefReader;

/// A git repository, opened from one of its work trees.
pub struct Repo {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    objects: Objects,
    /// The git process that looks up refs. The first lookup starts it.
    ref_reader: RefCell<Option<RefReader>>,
    identities: RefCell<RecentIdentities>,
    /// The paths that git's index records as symlinks. They are loaded only when a text file may
    /// stand for a symlink, as it does where `core.symlinks` is off.
    indexed_symlinks: OnceCell<BTreeSet<String>>,
}

impl Repo {
    /// Finds the repository that contains `folder`, as git would.
    pub fn discover(folder: &Path) -> Result<Self> {
        let output = Git::at(folder)
            .args(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"])
            .args(["--git-common-dir", "--git-path", "objects", "--show-object-format"])
            .text()
            .map_err(|error| match error.hint {
                Some(_) => error,
                None => error.hint("run penta inside a git work tree; `git init` makes one"),
            })?;
        let lines: Vec<_> = output.lines().collect();
        let [root, git_dir, common_dir, objects, format] = lines[..] else {
            check_version()?;
            return Err(Error::new("could not understand where git keeps this repository")
                .hint("move it to a path that has no line break"));
        };
        substitutes::copy_index(Path::new(git_dir))?;
        Ok(Self {
            root: root.into(),
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            objects: Objects::open(&substitutes::object_folder(objects)?, format)?,
            ref_reader: RefCell::default(),
            identities: RefCell::default(),
            indexed_symlinks: OnceCell::new(),
        })
    }

    /// Opens this repository a second time, for use on another thread.
    pub fn reopen(&self) -> Result<Self> {
        Ok(Self {
            root: self.root.clone(),
            git_dir: self.git_dir.clone(),
            common_dir: self.common_dir.clone(),
            objects: self.objects.reopen()?,
            ref_reader: RefCell::default(),
            identities: RefCell::default(),
            indexed_symlinks: OnceCell::new(),
        })
    }

    /// Creates a repository on branch `main` whose commits are unsigned and made by the given
    /// author.
    pub fn create_scratch(folder: &Path, name: &str, email: &str) -> Result<()> {
        let git = || Git::in_other_work_tree(folder);
        git().args(["init", "--quiet", "--template=", "--initial-branch=main"]).run()?;
        for setting in [
            ["user.name", name],
            ["user.email", email],
            ["commit.gpgsign", "false"],
            ["core.hooksPath", ".githooks"],
        ] {
            git().arg("config").args(setting).run()?;
        }
        Ok(())
    }

    /// Returns the root folder of the work tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns the folder `.git/penta`, for data that stays on this machine. All work trees share
    /// it.
    pub fn local_dir(&self) -> PathBuf {
        self.common_dir.join("penta")
    }

    /// Returns the folder for penta's data about this work tree alone. Git deletes it when the work
    /// tree is removed.
    pub fn work_tree_dir(&self) -> PathBuf {
        self.git_dir.join("penta")
    }

    /// Returns the folder from which git runs hooks. `core.hooksPath` or a symlink may have put it
    /// anywhere.
    pub fn hooks_in_use(&self) -> Result<PathBuf> {
        let git = self.git().args(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
        git.text().map(PathBuf::from)
    }

    /// Returns the folder `.git/hooks`. All work trees share it, and no checkout changes it.
    pub fn own_hooks(&self) -> PathBuf {
        self.common_dir.join("hooks")
    }

    /// Reads a setting from git's config, or returns `None` if it is not set.
    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.git().args(["config", "--get", key]).text_if_yes()
    }

    fn git(&self) -> Git {
        let git = self.with_substitutes(Git::at(&self.root));
        // An inherited `GIT_DIR` may be relative to the folder that penta started in, so it is
        // replaced by the absolute path.
        match std::env::var_os("GIT_DIR") {
            Some(_) => git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root),
            None => git,
        }
    }
}
