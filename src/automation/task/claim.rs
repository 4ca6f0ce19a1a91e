//! Decides which worker gets a task. Each task has a claim: a ref that moves only by
//! compare-and-swap, so that a race has one winner.
//!
//! A claim's commit holds all of its task's steps. Any clone that sees the claim copies them into
//! its journal, so nothing is lost if the writer dies before it pushes its own journal.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::add::is_id;
use super::claim_store::{ClaimStore, RENEWAL, Renewal, branch_ref, claim_ref};
use super::history::{Task, TaskLog};
use super::queue::Queue;
use super::step::{self, Step};
use crate::archive::{self, Direction};
use crate::base::document::Document;
use crate::base::git::{Entry, Move, Oid, Pack, Repo};
use crate::base::{Error, Result};
use crate::store::journal::{self, CLAIMS, Journal, StepFile};
use crate::store::project::Project;
use crate::store::review::Base;
use crate::store::trust::Grant;

/// How long the claim of a finished task is kept. If it were deleted at once, a worker that had
/// read the task earlier could claim it again.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The most claims that are deleted at a time, to keep git's command line short.
const MOST_PRUNED: usize = 100;

/// The claims of all tasks, as this process last saw them. A claim is the git ref that decides
/// which worker gets a task.
pub(super) struct Claims<'p> {
    project: &'p Project,
    pub store: ClaimStore,
    /// The commit at which each ref was last seen in the repository that stores the tasks' claims.
    /// The refs are the claims, the tasks' branches, the journal and the default branch.
    refs: BTreeMap<String, Oid>,
    /// The full ref name of the default branch, which tasks start from, if there is one.
    base: Option<String>,
}

/// Lists the tasks after fetching the journal and the claims from the remote.
pub fn fetch(project: &Project, now: Timestamp) -> Result<Vec<Task>> {
    let mut queue = Queue::default();
    Claims::fetched(project)?.refresh(&mut queue, now)?;
    Ok(queue.into_list())
}

impl<'p> Claims<'p> {
    /// Finds out whether tasks' claims are stored on the remote or in this clone, without reading
    /// any claim yet.
    pub fn find(project: &'p Project) -> Result<Self> {
        let store = ClaimStore { remote: archive::shared_through(&project.repo)? };
        let base = Base::look_up(&project.repo, &project.config)?;
        let base = base.map(|base| format!("refs/heads/{}", base.name));
        Ok(Self { project, store, refs: BTreeMap::new(), base })
    }

    /// Fetches the journal, and then finds out where claims are stored. An unreachable remote is
    /// only a warning if the journal has never been shared there.
    pub fn fetched(project: &'p Project) -> Result<Self> {
        let fetched = archive::sync(project, None, &Direction::FetchOnly);
        let claims = Self::find(project)?;
        match fetched {
            Err(error) if claims.store.remote.is_some() => return Err(error),
            other => project.or_warn(other),
        };
        Ok(claims)
    }

    /// Fails if the task queue is shared on a remote and the user has not agreed to push the
    /// journal there, since a task's claim holds the same text as the journal. If the user has
    /// agreed, it applies the current privacy settings to the tasks' steps.
    pub fn require_push_consent(&self) -> Result<()> {
        let Some(remote) = &self.store.remote else {
            return Ok(());
        };
        if !Grant::push_journal(&remote.urls).is_allowed(self.project)? {
            let name = &remote.name;
            return Err(Error::new(format!(
                "the queue is shared on {name}, and you have not yet agreed to push to it"
            ))
            .hint("agree with `penta task work --yes`"));
        }
        archive::ready_tasks_to_share(self.project, remote)
    }

    /// Reads the task claims whose refs have moved since the last call, copies their new steps into
    /// the journal, and refreshes the queue.
    pub fn refresh(&mut self, queue: &mut Queue, now: Timestamp) -> Result<()> {
        let project = self.project;
        let repo = &project.repo;
        let all_claims = format!("{CLAIMS}*");
        let mut patterns = vec![all_claims.as_str(), "refs/heads/penta/task/*", journal::REF];
        patterns.extend(self.base.as_deref());
        let refs = self.store.list(repo, &patterns)?;
        let moved = refs.iter().filter(|&(name, tip)| self.refs.get(name) != Some(tip));
        let moved: Vec<_> = moved.map(|(name, tip)| (name.as_str(), *tip)).collect();
        let claims: Vec<_> =
            moved.iter().copied().filter(|(name, _)| name.starts_with(CLAIMS)).collect();
        if self.store.remote.is_some() && moved.iter().any(|(name, _)| *name == journal::REF) {
            archive::sync(project, None, &Direction::FetchOnly)?;
        }
        self.store.fetch(repo, &claims)?;

        let mut log = TaskLog::open(project)?;
        for (id, tip) in claims.iter().map(|(name, tip)| (&name[CLAIMS.len()..], *tip)) {
            // A claim that moved again before it was fetched is read next time. Until then, no swap
            // on it can succeed.
            if is_id(id) && repo.has_commit(tip) {
                let (steps, renewal) =
                    project.or_warn(read(repo, &log, id, tip)).unwrap_or_default();
                steps.into_iter().for_each(|file| log.add_file(id, file));
                queue.renewals.extend(renewal.map(|until| (id.to_owned(), until)));
            }
        }
        self.refs = refs;
        self.refs.retain(|name, tip| !name.starts_with(CLAIMS) || repo.has_commit(*tip));
        log.commit("Copy the steps of claimed tasks")?;
        queue.refresh(project, now)
    }

    /// Deletes the old claim refs of finished tasks, once all the steps in a claim are also in the
    /// journal of the repository that stores the claims.
    pub fn prune(&mut self, queue: &Queue, now: Timestamp) -> Result<()> {
        let repo = &self.project.repo;
        let tip = self.refs.get(journal::REF).copied().filter(|&tip| repo.has_commit(tip));
        let log = TaskLog::at(self.project, Journal::at(repo, tip)?);
        let mut expired = Vec::new();
        for (name, &tip) in &self.refs {
            if expired.len() == MOST_PRUNED {
                break;
            }
            if let Some(task) = name.strip_prefix(CLAIMS).and_then(|id| queue.get(id))
                && task.state.is_over()
                && now.duration_since(repo.commit(tip)?.time) >= KEPT_FOR
            {
                let (missing_steps, _) = read(repo, &log, &task.id, tip)?;
                if missing_steps.is_empty() {
                    expired.push((name.clone(), tip));
                }
            }
        }
        let claims: Vec<_> = expired.iter().map(|(name, tip)| (name.as_str(), *tip)).collect();
        self.store.delete(repo, &claims)?;
        for (name, _) in &expired {
            self.refs.remove(name);
        }
        Ok(())
    }

    /// Returns the commit that new work starts from. With a shared queue this is the remote's
    /// default branch, so that a pushed result carries no unpushed commits.
    pub fn base(&self) -> Result<Oid> {
        let Some(remote) = &self.store.remote else { return Ok(Base::find(self.project)?.tip) };
        let tip = match &self.base {
            Some(name) => self.commit_of(name)?,
            None => None,
        };
        tip.ok_or_else(|| {
            Error::new(format!("{} has no default branch to start from", remote.name))
                .hint("push it, or set `review.base` in .penta/config.md")
        })
    }

    /// Returns the tip of a task's review branch, if that branch still exists.
    pub fn branch_of(&self, id: &str) -> Result<Option<Oid>> {
        self.commit_of(&branch_ref(id))
    }

    /// Returns the commit that a ref was last seen at, after fetching it if this clone lacks it.
    fn commit_of(&self, name: &str) -> Result<Option<Oid>> {
        let Some(&tip) = self.refs.get(name) else { return Ok(None) };
        self.store.fetch(&self.project.repo, &[(name, tip)])?;
        Ok(Some(tip))
    }

    /// Returns the commit that a task's claim was last seen at.
    pub fn tip(&self, id: &str) -> Option<Oid> {
        self.refs.get(&claim_ref(id)).copied()
    }

    /// Remembers the commit that a task's claim is at after its lease was renewed.
    pub fn renewed(&mut self, id: &str, tip: Oid) {
        self.refs.insert(claim_ref(id), tip);
    }

    /// Records a step of a task, first in the task's claim ref and then in the journal. A step that
    /// delivers the result also sets the task's branch, in the same atomic update. Returns false,
    /// and records nothing, if the claim has moved since it was last seen.
    pub fn take_step(&mut self, task: &Task, step: Step, text: &str) -> Result<bool> {
        let project = self.project;
        let repo = &project.repo;
        let id = &task.id;
        let result = match &step {
            Step::Delivered { result } => result.commit,
            _ => None,
        };
        let mut log = TaskLog::open(project)?;
        let known = log.step_files(id)?;
        let file = log.draft(id, step::Entry::new(project, Timestamp::now(), step, text))?;
        let mut pack = Pack::new(repo)?;
        let mut files: BTreeMap<_, _> =
            known.iter().map(|(name, it)| (name.clone(), Some(*it))).collect();
        files.insert(file.name.clone(), Some(Entry::file(pack.blob(file.text.as_bytes())?)));
        let tree = pack.tree(None, &files)?;
        let name = claim_ref(id);
        let old = self.tip(id);
        let message = format!("Record step {} of task {id}", known.len());
        let new = repo.commit_unsigned(&mut pack, tree, old.as_slice(), &message)?;
        pack.store()?;

        let branch = branch_ref(id);
        let delivery =
            result.map(|new| Move { name: &branch, old: self.refs.get(&branch).copied(), new });
        if !self.store.swap(repo, Move { name: &name, old, new }, delivery)? {
            return Ok(false);
        }
        self.refs.insert(name, new);
        if let Some(delivery) = delivery.filter(|_| self.store.remote.is_some()) {
            project.or_warn(repo.move_ref(&branch, None, delivery.new, "penta: deliver"));
        }
        log.add_file(id, file);
        log.commit(&message)?;
        Ok(true)
    }
}

/// Reads a task's claim. Returns the task's steps in it that the journal lacks, and the time at
/// which the worker's lease ends, if the lease has been renewed.
fn read(
    repo: &Repo,
    log: &TaskLog<'_>,
    id: &str,
    tip: Oid,
) -> Result<(Vec<StepFile>, Option<Timestamp>)> {
    let known = log.step_files(id)?;
    let mut steps = Vec::new();
    let mut until = None;
    for (name, entry) in repo.folder(repo.tree_of(Some(tip))?)?.iter() {
        if !known.contains_key(name) {
            let file =
                Document::parse(&format!("{}:{name}", claim_ref(id)), repo.blob(entry.oid)?)?;
            match name.as_str() {
                RENEWAL => until = Some(file.data::<Renewal>()?.until),
                _ => steps.extend(StepFile::named(name, file.text())),
            }
        }
    }
    Ok((steps, until))
}
