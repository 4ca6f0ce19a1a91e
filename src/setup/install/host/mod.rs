//! Agent hosts. Each is a file that lists its parts; putting those in and taking them out is shared.

mod claude_code;
mod codex;
mod codex_trust;
mod cursor;
mod hermes;
mod hooks;
mod inspect;
mod instructions;
mod mcp;
mod part;
mod prime_agent;
mod skills;
mod unloaded;
mod user;

use std::path::PathBuf;

use super::plan::Plan;
use super::receipt::Receipt;
use crate::base::Result;
use crate::base::git::Repo;
use crate::store::config;
use crate::store::hook_log::{self, Host};
use crate::store::project::Project;
use part::{Job, Part};
use user::UserSide;

pub use claude_code::CLAUDE_CODE;
pub use codex::CODEX;
pub use cursor::CURSOR;
pub use hermes::HERMES;
pub use inspect::Trust;
pub use prime_agent::PRIME_AGENT;
pub use unloaded::unloaded_skills;

pub const AGENTS: [&Agent; 5] = [&CLAUDE_CODE, &CODEX, &CURSOR, &HERMES, &PRIME_AGENT];

const WHAT_STAYS: &str = "No host is connected now. These stay, until you delete them:
  the commit check and workflows  `penta uninstall git`, `penta uninstall github`
  what `penta init` wrote         .penta, .githooks/pre-commit, and penta's own skills
  what was learned                .memory, wiki, .gepa, and the rules in your skills
  the archive                     .git/penta, and the refs that `git for-each-ref refs/penta
                                  refs/heads/penta` lists, also on a remote that you synced with";

pub struct Agent {
    pub host: Host,
    /// What goes in the repository. The first part is the sign that the host is installed.
    parts: fn() -> Vec<Part>,
    /// The repository's folders that it loads skills from. New ones go in the first.
    pub skill_folders: &'static [&'static str],
    /// What the host takes only from the user's own folder.
    user: Option<UserSide>,
    trust: fn(&Repo) -> Result<Trust>,
    notes: &'static [&'static str],
}

impl Agent {
    pub fn install(&self, project: &Project) -> Result<Plan> {
        let repo = &project.repo;
        let mut job = Job::new(repo)?;
        // Either sign is enough, since the user may have deleted the other's file.
        let section = instructions::section(self.host.name());
        let is_first = !self.is_installed(repo)? && !section.is_at(&repo.file(section.path)?)?;
        for (path, part) in self.placed_parts(repo)? {
            part.put(&mut job, &path, is_first)?;
        }
        skills::install(&mut job, project, self)?;
        if let Some(user) = &self.user {
            user.install(&mut job, project)?;
        }

        // The receipt goes first, so that an install that is cut short can be undone too.
        let mut plan = Plan::new(repo);
        job.receipt.save(repo, &mut plan)?;
        plan.steps.append(&mut job.plan.steps);
        if !repo.file(config::PATH)?.exists() {
            plan.notes.push("This repository is not set up for penta yet: run `penta init`.");
        }
        plan.notes.extend(instructions::hides_claude_md(repo, self));
        plan.notes.extend(self.notes);
        plan.notes.push("Commit the repository's files, and start a new session of the host.");
        Ok(plan)
    }

    pub fn uninstall(&self, project: &Project) -> Result<Plan> {
        let repo = &project.repo;
        let mut job = Job::new(repo)?;
        let others = AGENTS.into_iter().filter(|other| other.host != self.host);
        // A host whose file is broken may well be installed.
        let others: Vec<_> = others.filter(|it| it.is_installed(repo).unwrap_or(true)).collect();
        if let Some(user) = &self.user {
            user.uninstall(&mut job, repo)?;
        }
        skills::uninstall(&mut job, repo, self, &others)?;
        for (path, part) in self.placed_parts(repo)?.iter().rev() {
            part.take(&mut job, path, repo.root())?;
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

    /// By the repository's files alone.
    pub fn is_installed(&self, repo: &Repo) -> Result<bool> {
        let sign = (self.parts)().into_iter().next();
        // Nothing is installed through a link that leads out of the repository.
        let found = sign.and_then(|part| Some((repo.file(part.path).ok()?, part)));
        found.map_or(Ok(false), |(path, part)| part.is_at(&path))
    }

    /// When the sign of it was last written in this clone.
    pub fn installed_at(&self, repo: &Repo) -> Option<jiff::Timestamp> {
        hook_log::store::modified(&repo.file((self.parts)().first()?.path).ok()?)
    }

    /// A file gets one part. So a CLAUDE.md that is a link to AGENTS.md does not import itself.
    fn placed_parts(&self, repo: &Repo) -> Result<Vec<(PathBuf, Part)>> {
        let mut placed = Vec::<(PathBuf, Part)>::new();
        for part in (self.parts)() {
            let path = repo.file(part.path)?;
            if placed.iter().all(|(taken, _)| *taken != path) {
                placed.push((path, part));
            }
        }
        Ok(placed)
    }
}
