//! Claims: a ref for each task, which moves only by compare-and-swap, so a race has one winner.
//!
//! A claim's commit holds all of its task's steps. Whoever sees one copies them into the journal,
//! so nothing is lost if its writer dies first.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::add::is_id;
use super::history::{Task, TaskLog};
use super::queue::Queue;
use super::step::{self, Step};
use super::venue::{RENEWAL, Renewal, Venue, branch_ref, claim_ref};
use crate::archive::{self, Direction};
use crate::base::document::Document;
use crate::base::git::{Entry, Move, Oid, Pack, Repo};
use crate::base::{Error, Result};
use crate::store::journal::{self, CLAIMS, Journal, StepFile};
use crate::store::project::Project;
use crate::store::review::Base;
use crate::store::trust::Grant;

/// A worker that had seen a task before it was claimed would win it again once the claim is gone.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// At a time, to keep git's command line short.
const MOST_PRUNED: usize = 100;

pub(super) struct Claims<'p> {
    project: &'p Project,
    pub venue: Venue,
    /// The claims, the tasks' branches and the base, as they were last seen there.
    refs: BTreeMap<String, Oid>,
    base: Option<String>,
}

/// Lists the tasks after fetching the journal and the claims from the remote.
pub fn fetch(project: &Project, now: Timestamp) -> Result<Vec<Task>> {
    let mut queue = Queue::default();
    Claims::fetched(project)?.look(&mut queue, now)?;
    Ok(queue.into_list())
}

impl<'p> Claims<'p> {
    pub fn find(project: &'p Project) -> Result<Self> {
        let venue = Venue(archive::shared_through(&project.repo)?);
        let base = Base::look_up(&project.repo, &project.config)?;
        let base = base.map(|base| format!("refs/heads/{}", base.name));
        Ok(Self { project, venue, refs: BTreeMap::new(), base })
    }

    /// After fetching the journal. A remote that has never had it need not be within reach.
    pub fn fetched(project: &'p Project) -> Result<Self> {
        let fetched = archive::sync(project, None, &Direction::FetchOnly);
        let claims = Self::find(project)?;
        match fetched {
            Err(error) if claims.venue.0.is_some() => return Err(error),
            other => project.or_warn(other),
        };
        Ok(claims)
    }

    /// Claims hold what the journal does, so they leave this machine on the same terms.
    pub fn demand_consent(&self) -> Result<()> {
        let Some(remote) = &self.venue.0 else {
            return Ok(());
        };
        if !Grant::push_journal(&remote.urls).is_allowed(self.project)? {
            let name = &remote.name;
            return Err(Error::new(format!(
                "the queue is shared on {name}, and nothing was ever agreed to go there"
            ))
            .hint("agree with `penta task work --yes`"));
        }
        archive::ready_tasks_to_share(self.project, remote)
    }

    /// Brings the journal, and then the queue, up to date with every claim.
    pub fn look(&mut self, queue: &mut Queue, now: Timestamp) -> Result<()> {
        let (project, repo) = (self.project, &self.project.repo);
        let claims = format!("{CLAIMS}*");
        let names = [&claims, "refs/heads/penta/task/*", journal::REF];
        let refs =
            self.venue.list(repo, &[&names[..], self.base.as_deref().as_slice()].concat())?;
        let moved = refs.iter().filter(|&(name, tip)| self.refs.get(name) != Some(tip));
        let moved: Vec<_> = moved.map(|(name, tip)| (name.as_str(), *tip)).collect();
        let claims: Vec<_> = moved.iter().copied().filter(|it| it.0.starts_with(CLAIMS)).collect();
        if self.venue.0.is_some() && moved.iter().any(|it| it.0 == journal::REF) {
            archive::sync(project, None, &Direction::FetchOnly)?;
        }
        self.venue.fetch(repo, &claims)?;

        let mut log = TaskLog::open(project)?;
        for (id, tip) in claims.iter().map(|(name, tip)| (&name[CLAIMS.len()..], *tip)) {
            // One that moved again before it was fetched is read next time, and cannot be swapped.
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

    /// Deletes the old claims of tasks that are over, once the journal beside them has their steps.
    pub fn prune(&mut self, queue: &Queue, now: Timestamp) -> Result<()> {
        let repo = &self.project.repo;
        let tip = self.refs.get(journal::REF).copied().filter(|&tip| repo.has_commit(tip));
        let log = TaskLog::at(self.project, Journal::at(repo, tip)?);
        let mut spent = Vec::new();
        for (name, &tip) in &self.refs {
            let task = name.strip_prefix(CLAIMS).and_then(|id| queue.get(id));
            if let Some(task) = task.filter(|it| it.state.is_over() && spent.len() < MOST_PRUNED)
                && now.duration_since(repo.commit(tip)?.time) >= KEPT_FOR
                && read(repo, &log, &task.id, tip)?.0.is_empty()
            {
                spent.push((name.clone(), tip));
            }
        }
        self.venue
            .delete(repo, &Vec::from_iter(spent.iter().map(|(name, tip)| (&**name, *tip))))?;
        self.refs.retain(|name, _| spent.iter().all(|it| it.0 != *name));
        Ok(())
    }

    /// The commit that new work starts from. A shared result carries nothing that is not pushed.
    pub fn base(&self) -> Result<Oid> {
        let Some(remote) = &self.venue.0 else { return Ok(Base::find(self.project)?.tip) };
        let tip = self.base.as_ref().map(|name| self.commit_of(name)).transpose()?.flatten();
        tip.ok_or_else(|| {
            Error::new(format!("{} has no default branch to start from", remote.name))
                .hint("push it, or set `review.base` in .penta/config.md")
        })
    }

    /// A task's result, for as long as its branch is there.
    pub fn branch_of(&self, id: &str) -> Result<Option<Oid>> {
        self.commit_of(&branch_ref(id))
    }

    fn commit_of(&self, name: &str) -> Result<Option<Oid>> {
        let tip = self.refs.get(name).copied();
        self.venue.fetch(&self.project.repo, tip.map(|tip| (name, tip)).as_slice()).map(|()| tip)
    }

    pub fn tip(&self, id: &str) -> Option<Oid> {
        self.refs.get(&claim_ref(id)).copied()
    }

    /// Notes where a renewal has left a claim.
    pub fn renewed(&mut self, id: &str, tip: Oid) {
        self.refs.insert(claim_ref(id), tip);
    }

    /// Adds a step, unless the claim has moved since it was last seen. A delivery's branch is set
    /// in the same move. Returns whether it was added.
    pub fn take_step(&mut self, task: &Task, step: Step, text: &str) -> Result<bool> {
        let (project, repo, id) = (self.project, &self.project.repo, &task.id);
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
        let (name, old, tree) = (claim_ref(id), self.tip(id), pack.tree(None, &files)?);
        let message = format!("Record step {} of task {id}", known.len());
        let new = repo.commit_unsigned(&mut pack, tree, old.as_slice(), &message)?;
        pack.store()?;

        let branch = branch_ref(id);
        let delivery =
            result.map(|new| Move { name: &branch, old: self.refs.get(&branch).copied(), new });
        if !self.venue.swap(repo, Move { name: &name, old, new }, delivery)? {
            return Ok(false);
        }
        self.refs.insert(name, new);
        if let Some(delivery) = delivery.filter(|_| self.venue.0.is_some()) {
            project.or_warn(repo.move_ref(&branch, None, delivery.new, "penta: deliver"));
        }
        log.add_file(id, file);
        log.commit(&message)?;
        Ok(true)
    }
}

/// The steps in a claim that the journal lacks, and until when it has been renewed.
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
