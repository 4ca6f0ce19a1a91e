//! Installs and uninstalls any host in the table of hosts, and tells whether a host is installed,
//! trusted and up to date.
//!
//! [`Installer`] goes through the parts that the table lists for a host. A part is a file of
//! penta's, or penta's entries in a file of the user's. [`part`] edits one file, with the help of
//! [`hooks`], [`mcp`] and [`instructions`]. [`places`] finds each file, [`skills`] copies the
//! bundled skills, and [`user_files`] handles what goes into the user's own folder.

mod hooks;
mod instructions;
mod mcp;
mod nested;
mod part;
mod places;
mod reader;
mod skills;
mod unloaded_skills;
mod user_files;

use std::path::{Path, PathBuf};

pub use unloaded_skills::unloaded_skills;

use super::plan::Plan;
use super::receipt::Receipt;
use crate::base::Result;
use crate::base::git::Repo;
use crate::hosts::HookHost;
use crate::hosts::install::{Content, Part, Trust};
use crate::setup::sharing;
use crate::store::project::Project;
use crate::store::{config, hook_log};
use part::{Job, PartEditor};
use reader::DiskReader;

/// The note shown after the last host is uninstalled, which lists what uninstalling leaves behind.
const WHAT_STAYS: &str = "No host is connected now. These stay, until you delete them:
  the commit check and workflows  `penta uninstall git`, `penta uninstall github`
  what `penta init` wrote         .penta, .githooks, and penta's own skills
  what was learned                .memory, wiki, .gepa, and the rules in your skills
  the archive                     .git/penta, and the refs that `git for-each-ref refs/penta
                                  refs/heads/penta` lists, also on a remote that you synced with";

/// Plans the install and the uninstall of one host, and inspects what is installed.
#[derive(Clone, Copy)]
pub struct Installer {
    pub host: HookHost,
}

impl Installer {
    /// Lists an installer for each host that can be installed.
    pub fn all() -> impl Iterator<Item = Self> {
        HookHost::all().map(|host| Self { host })
    }

    /// Plans `penta install` for the host, with advice on what to do afterwards.
    pub fn install(self, project: &Project) -> Result<Plan> {
        let repo = &project.repo;
        let mut plan = self.connect(project, &[])?;
        plan.warnings.extend(sharing::warnings(repo, &plan.files_in_work_tree()));
        if !repo.file(config::PATH)?.exists() {
            plan.notes.insert(0, "This repository is not set up for penta yet: run `penta init`.");
        }
        plan.notes.push("Commit the repository's files, and start a new session of the host.");
        Ok(plan)
    }

    /// Plans to connect the host to penta. What the user has changed in the host's files stays.
    /// `planned` lists the files that other hosts' plans will have written by then.
    pub fn connect(self, project: &Project, planned: &[String]) -> Result<Plan> {
        let repo = &project.repo;
        let install = self.host.install();
        let mut job = Job::new(repo)?;
        // Without its first part the host is not connected at all, so that part is never left out.
        if let Some(part) = install.parts.first() {
            places::locate(repo, part.path)?;
        }
        // Either of two parts shows an earlier install, since the user may have deleted the other.
        let is_first = !self.is_installed(repo)? && !self.has(repo, &Part::INSTRUCTIONS)?;
        for (path, editor) in self.editors(repo, &mut job.plan) {
            if nested::are_hidden_by(repo, self.host, &path)? {
                editor.take(&mut job, &path, repo.root())?;
            } else {
                editor.put(&mut job, &path, is_first)?;
            }
        }
        skills::install(&mut job, project, self.host, planned)?;
        if let Some(user) = &install.user {
            user_files::install(&mut job, project, self.host, user)?;
        }

        // The receipt goes first, so that an install that is cut short can be undone too.
        let mut plan = Plan::new(repo);
        job.receipt.save(repo, &mut plan)?;
        plan.steps.append(&mut job.plan.steps);
        plan.warnings = job.plan.warnings;
        plan.notes.extend((install.warning)(repo));
        plan.notes.extend(install.notes);
        Ok(plan)
    }

    /// Plans to take out what [`Self::install`] wrote, except what another host still needs.
    pub fn uninstall(self, project: &Project) -> Result<Plan> {
        let repo = &project.repo;
        let mut job = Job::new(repo)?;
        // A host whose settings file is broken may well be installed.
        let stays = |it: &Self| it.host != self.host && it.is_installed(repo).unwrap_or(true);
        let others: Vec<_> = Self::all().filter(stays).map(|it| it.host).collect();
        if let Some(user) = &self.host.install().user {
            user_files::uninstall(&mut job, repo, self.host, user)?;
        }
        skills::uninstall(&mut job, repo, self.host, &others)?;
        for (path, editor) in self.editors(repo, &mut Plan::new(repo)).iter().rev() {
            editor.take(&mut job, path, repo.root())?;
        }
        if !job.plan.changes_nothing() {
            job.plan.notes.push("Committing this disconnects the host for your teammates too.");
        }
        if others.is_empty() {
            job.receipt = Receipt::default();
            job.plan.notes.extend(repo.file(config::PATH)?.exists().then_some(WHAT_STAYS));
        }
        job.receipt.save(repo, &mut job.plan)?;
        Ok(job.plan)
    }

    /// Tells whether the host is installed, judging by the repository's files alone.
    pub fn is_installed(self, repo: &Repo) -> Result<bool> {
        self.host.install().parts.first().map_or(Ok(false), |part| self.has(repo, part))
    }

    fn has(self, repo: &Repo, part: &'static Part) -> Result<bool> {
        // Nothing is installed through a symlink that leads out of the repository.
        let Ok(path) = repo.file(part.path) else { return Ok(false) };
        PartEditor::new(self.host, part).is_at(&path)
    }

    /// Says what installing the host adds to the user's file at `path`, if it adds anything.
    pub fn addition_to(self, repo: &Repo, path: &Path) -> Option<&'static str> {
        self.editors(repo, &mut Plan::new(repo)).into_iter().find_map(|editor| match editor {
            (file, PartEditor::Entry(entry)) if file == path => Some(entry.what()),
            _ => None,
        })
    }

    /// Returns when the file that shows the host to be installed was last written in this clone.
    pub fn installed_at(self, repo: &Repo) -> Option<jiff::Timestamp> {
        let part = self.host.install().parts.first()?;
        hook_log::state::modified(&repo.file(part.path).ok()?)
    }

    /// Finds out whether the host will run the hooks that are installed.
    pub fn trust(self, repo: &Repo) -> Result<Trust> {
        (self.host.install().trust)(repo, &DiskReader)
    }

    /// Tells whether this user has installed the host for this repository, as recorded in the
    /// user's own folder of the host.
    pub fn is_installed_by_user(self, repo: &Repo) -> bool {
        self.host
            .install()
            .user
            .as_ref()
            .is_some_and(|user| user_files::lists_repository(user, repo))
    }

    /// Lists the real path of each file that installing the host changes, with the editor that
    /// changes it. A file is listed only once, so an instruction file that is a symlink to
    /// AGENTS.md does not import itself.
    fn editors(self, repo: &Repo, plan: &mut Plan) -> Vec<(PathBuf, PartEditor)> {
        let mut editors = Vec::<(PathBuf, PartEditor)>::new();
        let has_section = repo.file(Part::INSTRUCTIONS.path).is_ok();
        for part in self.host.install().parts {
            if (has_section || !matches!(part.content, Content::ImportOfInstructions))
                && let Some(path) = places::locate_or_warn(repo, part.path, plan)
                && editors.iter().all(|(taken, _)| *taken != path)
            {
                editors.push((path, PartEditor::new(self.host, part)));
            }
        }
        editors
    }
}
