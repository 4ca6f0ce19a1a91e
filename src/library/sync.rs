//! Sharing the archive: fetch the remote's journal, unite it with ours, and push the result.

use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::{Outgoing, retention};
use crate::cache::{Cache, Filter};
use crate::git::{Remote, Repo};
use crate::journal::traces::{Name, Shared, Traces};
use crate::journal::{self, Journal, REMOTES, Writer};
use crate::kit::Result;
use crate::kit::files::Lock;
use crate::project::Project;

use crate::trust::Grant;

/// Pushes that may be lost to a teammate's before giving up.
const MAX_ATTEMPTS: u32 = 12;

#[derive(Debug, Default, Serialize)]
pub struct Synced {
    /// `None` if the repository has no remote.
    pub remote: Option<String>,
    /// Runs that came, or that changed, with the fetch.
    pub fetched: usize,
    pub pushed: usize,
    /// The history was replaced, here or on the remote, to carry out a purge.
    pub purged: bool,
    /// What the push would send, if it was not agreed to.
    pub withheld: Option<Outgoing>,
    pub traces_shared: usize,
}

#[derive(Debug, Serialize)]
pub struct Unsynced {
    pub remote: String,
    pub runs: u64,
}

pub enum Direction<'a> {
    FetchOnly,
    /// Asks before the first push to a remote, and before sending what the settings now forbid.
    Both {
        agrees: &'a dyn Fn(&Outgoing) -> bool,
    },
}

pub fn sync(project: &Project, remote: Option<&str>, direction: &Direction<'_>) -> Result<Synced> {
    let repo = &project.repo;
    let _one_at_a_time = Lock::take(&repo.local_dir().join("sync.lock"))?;
    let (before, mut synced) = (Journal::open(repo)?, Synced::default());
    let exchanged = repo
        .remote(remote)?
        .map_or(Ok(()), |remote| exchange(project, &remote, direction, &mut synced));

    // What was fetched counts even if the push then failed.
    let after = Journal::open(repo)?;
    if after.tip != before.tip {
        synced.fetched = after.runs_not_in(&before)?.len();
        synced.purged |= before.tip.is_some() && after.purged()? != before.purged()?;
        retention::clear_forgotten(project, &before)?;
        project.or_warn(repo.tidy());
    }
    exchanged?;
    if matches!(direction, Direction::Both { .. }) && synced.withheld.is_none() {
        synced.traces_shared = share_traces(project)?;
    }
    Ok(synced)
}

/// The runs that the remote lacked at the last sync, or that came since. `None` if there is no remote.
pub fn unsynced(project: &Project) -> Result<Option<Unsynced>> {
    let (repo, cache) = (&project.repo, Cache::open(project)?);
    let Some(remote) = repo.remote(None)? else { return Ok(None) };
    let runs = match repo.resolve(&tracking_ref(&remote))? {
        None => cache.total()?.runs,
        tip => cache.lead_over(&Journal::at(repo, tip)?)? as u64,
    };
    Ok(Some(Unsynced { remote: remote.name, runs }))
}

/// The default remote, if it had the journal at the last sync.
pub fn shared_through(repo: &Repo) -> Result<Option<Remote>> {
    let Ok(Some(remote)) = repo.remote(None) else { return Ok(None) };
    Ok(repo.resolve(&tracking_ref(&remote))?.map(|_| remote))
}

/// Whether a run that the remote lacks was here before a time.
pub fn is_unsynced_since(project: &Project, time: jiff::Timestamp) -> Result<bool> {
    let repo = &project.repo;
    let Some((remote, tip)) = repo.remote(None)?.zip(Journal::open(repo)?.tip) else {
        return Ok(false);
    };
    let theirs = Journal::at(repo, repo.resolve(&tracking_ref(&remote))?)?;
    Ok(!Journal::at(repo, repo.last_before(tip, time)?)?.runs_not_in(&theirs)?.is_empty())
}

fn tracking_ref(remote: &Remote) -> String {
    format!("{REMOTES}{}/journal", remote.name)
}

fn exchange(
    project: &Project,
    remote: &Remote,
    direction: &Direction<'_>,
    synced: &mut Synced,
) -> Result<()> {
    let repo = &project.repo;
    let tracking = tracking_ref(remote);
    synced.remote = Some(remote.name.clone());
    for attempt in 1.. {
        let theirs = fetch(project, remote, &tracking)?;
        let ours = Journal::at(repo, Writer::new(repo)?.lock()?.unite(&theirs)?)?;
        // The remote's copy still holds what was purged here, and must not keep it alive.
        if !theirs.purged()?.is_superset(&ours.purged()?)
            && let Some(tip) = repo.resolve(&tracking)?
        {
            repo.delete_ref(&tracking, tip)?;
        }
        let (Direction::Both { agrees }, Some(tip)) =
            (direction, ours.tip.filter(|_| ours.tip != theirs.tip))
        else {
            break;
        };

        let (outgoing, grant) =
            (Outgoing::of(project, remote, &ours, &theirs)?, Grant::push_journal(&remote.urls));
        if !grant.is_given(project)? || !outgoing.against_settings.is_empty() {
            if !agrees(&outgoing) {
                synced.withheld = Some(outgoing);
                break;
            }
            grant.give(project)?;
        }
        let Err(error) = repo.push(remote, journal::REF, theirs.tip, tip) else {
            synced.pushed = ours.runs_not_in(&theirs)?.len();
            synced.purged = theirs.tip.is_some() && ours.purged()? != theirs.purged()?;
            return repo.healing(&tracking, || repo.set_mirror_ref(&tracking, tip));
        };
        // Each process waits differently, or the same two would meet again.
        std::thread::sleep(Duration::from_millis(
            (20 + u64::from(std::process::id() % 7) * 15) * u64::from(attempt),
        ));
        let lost_a_race = repo.remote_tip(remote, journal::REF).is_ok_and(|now| now != theirs.tip);
        if attempt == MAX_ATTEMPTS || (attempt > 1 && !lost_a_race) {
            return Err(error.hint(
                "the journal here is safe; once the remote takes pushes to refs/penta/, sync again",
            ));
        }
    }
    Ok(())
}

fn fetch<'p>(project: &'p Project, remote: &Remote, tracking: &str) -> Result<Journal<'p>> {
    let repo = &project.repo;
    let fetch = || match repo.remote_tip(remote, journal::REF)? {
        None => Ok(None),
        tip if tip == repo.resolve(tracking)? => Ok(tip),
        _ => repo
            .healing(tracking, || repo.fetch(remote, journal::REF, tracking))
            .and_then(|()| repo.resolve(tracking)),
    };
    let hint = format!("the journal here is safe; sync again when {} can be reached", remote.name);
    let tip = fetch().map_err(|error| error.hint(hint))?;
    Journal::at(repo, tip).map_err(|error| error.in_file(format!("the journal on {}", remote.name)))
}

/// Uploads the traces that the store lacks, and removes those of forgotten runs from it.
fn share_traces(project: &Project) -> Result<usize> {
    let Some(store) = Shared::open(project)? else { return Ok(0) };
    let (cache, local, there) = (Cache::open(project)?, Traces::of(&project.repo), store.list()?);
    let forgotten = cache.journal.forgotten()?;
    there
        .iter()
        .filter(|name| forgotten.contains_key(&name.run))
        .try_for_each(|name| store.remove(name))?;

    let runs = cache.runs(&Filter::default())?;
    let shareable =
        runs.iter().filter(|run| !run.record.conversation || project.config.library.share_prompts);
    let missing: Vec<_> = shareable
        .filter_map(|run| Name::of(&run.record))
        .filter(|name| !there.contains(name))
        .collect();
    let upload = |name: &Name| {
        local.packed(name)?.map_or(Ok(0), |packed| store.put(name, &packed).map(|()| 1))
    };
    missing.par_iter().map(upload).sum()
}
