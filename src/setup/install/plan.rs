//! Defines what an install or an uninstall would do, as data. Making a plan changes nothing.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde::Serialize;

use crate::base::git::Repo;
use crate::base::{Context, Error, Result, files};

/// The steps of an install or an uninstall. Paths are relative to the repository's root, or
/// absolute if they lie outside the repository.
#[derive(Debug, Serialize)]
pub struct Plan {
    #[serde(skip)]
    root: PathBuf,
    /// The folder of penta's own files, which only their owner may read.
    #[serde(skip)]
    private: PathBuf,
    pub applied: bool,
    pub steps: Vec<Step>,
    /// The edits that are left for the user to make, in files that penta must not change.
    pub by_hand: Vec<ByHand>,
    pub notes: Vec<&'static str>,
    /// The problems in the repository that keep the install from working in full, such as a symlink
    /// that leads out of the repository.
    pub warnings: Vec<Error>,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub path: PathBuf,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Debug, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Write {
        text: String,
        executable: bool,
    },
    /// Adds penta's entries to a file of the user's. The new text is never shown, since the file
    /// may hold keys.
    Add {
        what: &'static str,
        #[serde(skip)]
        text: String,
    },
    /// Takes penta's entries out of a file of the user's.
    TakeOut {
        what: &'static str,
        #[serde(skip)]
        text: String,
    },
    Move {
        to: PathBuf,
    },
    Remove,
    /// Removes a folder, provided that the earlier steps have left the folder empty.
    Tidy,
    Keep {
        reason: &'static str,
    },
}

/// An edit that the user has to make: the file, an instruction, and the text that it refers to.
#[derive(Debug, Serialize)]
pub struct ByHand {
    pub path: PathBuf,
    pub how: &'static str,
    pub text: String,
}

impl Plan {
    pub(super) fn new(repo: &Repo) -> Self {
        let root = repo.root().to_owned();
        Self {
            root,
            private: repo.work_tree_dir(),
            applied: false,
            steps: Vec::new(),
            by_hand: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn step(&mut self, path: &Path, action: Action) {
        self.steps.push(Step { path: self.shorten(path), action });
    }

    pub(super) fn keep(&mut self, path: &Path, reason: &'static str) {
        self.step(path, Action::Keep { reason });
    }

    pub(super) fn rename(&mut self, path: &Path, to: &Path) {
        self.step(path, Action::Move { to: self.shorten(to) });
    }

    pub(super) fn ask(&mut self, path: &Path, how: &'static str, text: String) {
        self.by_hand.push(ByHand { path: self.shorten(path), how, text });
    }

    pub(super) fn warn(&mut self, warning: Error) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Lists the files that the plan changes, except penta's private files.
    pub fn changed_files(&self) -> Vec<String> {
        self.files(Step::is_change)
    }

    /// Lists the files of the work tree that the plan changes or finds in place.
    pub(super) fn files_in_work_tree(&self) -> Vec<String> {
        self.files(|step| step.path.is_relative())
    }

    fn files(&self, is_wanted: impl Fn(&Step) -> bool) -> Vec<String> {
        let is_private = |step: &Step| self.root.join(&step.path).starts_with(&self.private);
        let steps = self.steps.iter().filter(|step| is_wanted(step) && !is_private(step));
        steps.map(|step| step.path.to_string_lossy().replace(MAIN_SEPARATOR, "/")).collect()
    }

    pub fn changes_nothing(&self) -> bool {
        !self.steps.iter().any(Step::is_change)
    }

    /// Carries out the steps of an install or an uninstall, in order. If a step fails, making and
    /// applying a new plan finishes the job.
    pub fn apply(&mut self) -> Result<()> {
        self.steps.iter().try_for_each(|step| step.apply(&self.root, &self.private))?;
        self.applied = true;
        Ok(())
    }

    fn shorten(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.root) {
            Ok(inside) if cfg!(windows) => inside.to_string_lossy().replace('\\', "/").into(),
            inside => inside.unwrap_or(path).to_owned(),
        }
    }
}

/// Returns an error if a file stands where `file` needs a folder. A copy of a repository that has
/// lost its symlinks has such files.
pub fn require_folders(repo: &Repo, file: &Path) -> Result<()> {
    let Some(obstacle) = file.ancestors().skip(1).find(|it| it.is_file()) else { return Ok(()) };
    let error = Error::new("this is a file, where penta needs a folder");
    let path = obstacle.strip_prefix(repo.root()).unwrap_or(obstacle);
    Err(error.in_file(path.display()).hint("make it a folder, or a symlink to one"))
}

impl Step {
    pub(super) fn is_change(&self) -> bool {
        !matches!(self.action, Action::Keep { .. } | Action::Tidy)
    }

    fn apply(&self, root: &Path, private: &Path) -> Result<()> {
        let path = root.join(&self.path);
        match &self.action {
            Action::Write { text, .. } if path.starts_with(private) => {
                files::replace_private(&path, text.as_bytes())
            }
            Action::Write { text, executable } => {
                files::replace(&path, text.as_bytes())?;
                if *executable { files::make_executable(&path) } else { Ok(()) }
            }
            Action::Add { text, .. } | Action::TakeOut { text, .. } => {
                files::replace(&path, text.as_bytes())
            }
            Action::Move { to } => {
                let target = root.join(to);
                fs::create_dir_all(target.parent().unwrap_or(root))
                    .and_then(|()| fs::rename(&path, &target))
                    .could_not(format_args!("move {} to {}", self.path.display(), to.display()))
            }
            Action::Remove => files::remove(&path).map(drop),
            Action::Tidy => {
                // Removing fails for a folder that is not empty, and such a folder is meant to
                // stay.
                fs::remove_dir(&path).ok();
                Ok(())
            }
            Action::Keep { .. } => Ok(()),
        }
    }
}
