//! Shares the archive with a remote: fetches the remote's journal, merges it with the local one,
//! and pushes the result.

use std::time::Duration;

use serde::Serialize;

use super::outgoing::Outgoing;
use super::{leftovers, trace_store};
use crate::base::files::Lock;
use crate::base::git::{Move, Remote, Repo};
use crate::base::{Error, Result};
use crate::store::cache::Cache;
use crate::store::journal::{self, CLAIMS, Journal, LogId, LogKind, REMOTES, WithSecrets, Writer};
use crate::store::project::Project;
use crate::store::trust::Grant;

/// How many times a push of the journal is tried when teammates keep pushing first.
const MAX_ATTEMPTS: u32 = 12;

/// The report of what one `penta sync` fetched and pushed.
#[derive(Debug, Default, Serialize)]
pub struct Synced {
    /// The name of the remote that was synced with, or `None` if the repository has no remote.
    pub remote: Option<String>,
    /// How many runs the fetch added or changed.
    pub fetched: usize,
    pub pushed: usize,
    /// Whether the journal's history was rewritten, here or on the remote, to carry out a purge.
    pub purged: bool,
    /// A preview of what the push would have sent, if the user did not agree to it.
    pub withheld: Option<Outgoing>,
    pub traces_shared: usize,
    /// How many earlier records lost text under the current redaction and privacy settings.
    pub cleaned: usize,
}

#[derive(Debug, Serialize)]
pub struct Unsynced {
    pub remote: String,
    pub runs: u64,
}

/// A place from which teammates can read archived runs: a remote's journal, or the team's store of
/// full traces.
pub enum SharedPlace {
    Remote(String),
    TraceStore,
}

pub enum Direction<'a> {
    FetchOnly,
    /// The sync fetches the journal and then pushes it. `agrees` asks the user before the first
    /// push to a remote.
    Both {
        agrees: &'a dyn Fn(&Outgoing) -> bool,
    },
}

pub fn sync(project: &Project, remote: Option<&str>, direction: &Direction<'_>) -> Result<Synced> {
    let repo = &project.repo;
    let _one_at_a_time = Lock::take(&repo.local_dir().join("sync.lock"))?;
    let remote = repo.remote(remote)?;
    if matches!(direction, Direction::FetchOnly) {
        let mut synced = Synced::default();
        sync_journal(project, remote.as_ref(), direction, &mut synced)?;
        return Ok(synced);
    }
    project.require_clear_privacy()?;
    let for_push = project.for_push_to(remote.as_ref())?;
    let synced = sync_both_ways(&for_push, remote.as_ref(), direction);
    let notes = project.overruled.iter().chain(&for_push.overruled).cloned();
    notes.chain(for_push.take_warnings()).for_each(|warning| project.warn(warning));
    synced
}

fn sync_both_ways(
    project: &Project,
    remote: Option<&Remote>,
    direction: &Direction<'_>,
) -> Result<Synced> {
    let mut synced = Synced::default();
    sync_journal(project, remote, direction, &mut synced)?;
    if synced.withheld.is_none() {
        let uploaded = trace_store::share(project)?;
        synced.traces_shared = uploaded.traces;
        if uploaded.cleaned > 0 {
            // Teammates find a trace by the hash in its record. That hash has just changed, so push
            // again.
            synced.cleaned += uploaded.cleaned;
            sync_journal(project, remote, direction, &mut synced)?;
        }
    }
    Ok(synced)
}

fn sync_journal(
    project: &Project,
    remote: Option<&Remote>,
    direction: &Direction<'_>,
    synced: &mut Synced,
) -> Result<()> {
    let repo = &project.repo;
    let before = Journal::open(repo)?;
    let exchanged = remote.map_or(Ok(()), |remote| exchange(project, remote, direction, synced));

    // What was fetched counts even if the push then failed.
    let after = Journal::open(repo)?;
    if after.tip != before.tip {
        synced.fetched += after.runs_not_in(&before)?.len();
        synced.purged |= before.tip.is_some() && after.purged()? != before.purged()?;
        leftovers::remove(project, &before)?;
    }
    exchanged
}

/// Applies the current redaction and privacy settings to the steps of queued tasks that a remote
/// does not have yet. A worker needs this before it claims a task, since the claim carries the
/// task's steps to the remote ahead of any sync.
pub fn ready_tasks_to_share(project: &Project, remote: &Remote) -> Result<()> {
    project.require_clear_privacy()?;
    // The worker writes new steps under its own settings, so applying stricter ones here would not
    // be enough.
    if project.for_push_to(Some(remote))?.config.is_more_private_than(&project.config) {
        let message = format!("the privacy settings on {} are stricter than here", remote.name);
        return Err(Error::new(message).hint("pull the default branch, then run the command again"));
    }
    let repo = &project.repo;
    let theirs = Journal::at(repo, repo.resolve(&tracking_ref(remote))?)?;
    let is_task = |path: &str| LogId::at(path).is_some_and(|it| it.kind == LogKind::Tasks);
    let unshared_tasks = |ours: &Journal<'_>| {
        Ok(ours.files_not_in(&theirs)?.into_iter().filter(|(path, _)| is_task(path)).collect())
    };
    Journal::clean_files(project, unshared_tasks).map(drop)
}

/// Searches each remote's journal, as of the last sync, and the trace store for secrets that the
/// current redaction rules would remove. Returns each place that has any, with the affected
/// records.
pub fn shared_secrets(project: &Project) -> Result<Vec<(SharedPlace, WithSecrets)>> {
    let mut found = Vec::new();
    for (name, tip) in project.repo.refs(&[REMOTES])? {
        let records = Journal::at(&project.repo, Some(tip))?.find_secrets(&project.config)?;
        let remote = name.trim_start_matches(REMOTES).trim_end_matches("/journal");
        found.push((SharedPlace::Remote(remote.to_owned()), records));
    }
    let runs = project.or_warn(trace_store::with_secrets(project)).unwrap_or_default();
    found.push((SharedPlace::TraceStore, WithSecrets { runs, ..WithSecrets::default() }));
    found.retain(|(_, records)| !records.runs.is_empty() || !records.logs.is_empty());
    Ok(found)
}

/// Counts the runs that the default remote did not have at the last sync, including those added
/// since. Returns `None` if there is no remote.
pub fn unsynced(project: &Project) -> Result<Option<Unsynced>> {
    let repo = &project.repo;
    let cache = Cache::open(project)?;
    let Some(remote) = repo.remote(None)? else { return Ok(None) };
    let runs = match repo.resolve(&tracking_ref(&remote))? {
        None => cache.total()?.runs,
        tip => cache.count_runs_not_in(&Journal::at(repo, tip)?)? as u64,
    };
    Ok(Some(Unsynced { remote: remote.name, runs }))
}

/// Returns the default remote if it had the journal at the last sync.
pub fn shared_through(repo: &Repo) -> Result<Option<Remote>> {
    let Ok(Some(remote)) = repo.remote(None) else { return Ok(None) };
    Ok(repo.resolve(&tracking_ref(&remote))?.map(|_| remote))
}

/// Returns whether any run that the remote lacks was already in the local journal before `time`.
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
        let ours = Journal::at(repo, Writer::new(repo)?.lock()?.merge(&theirs)?)?;
        // The local mirror of the remote's journal still has what was purged here, and must not
        // keep those objects reachable.
        let carries_a_purge = !ours.purges_not_in(&theirs)?.is_empty();
        if carries_a_purge && let Some(tip) = repo.resolve(&tracking)? {
            repo.delete_ref(&tracking, tip)?;
        }
        let Direction::Both { agrees } = direction else { break };
        let (ours, cleaned) = Journal::ready_to_push(project, &theirs)?;
        synced.cleaned += cleaned;
        let Some(tip) = ours.tip.filter(|_| ours.tip != theirs.tip) else { break };

        let grant = Grant::push_journal(&remote.urls);
        if !grant.is_given(project)? {
            let outgoing = Outgoing::of(project, remote, &ours, &theirs)?;
            if !agrees(&outgoing) {
                synced.withheld = Some(outgoing);
                break;
            }
            // `--trust` holds for one command, and records nothing.
            if !project.trusts_settings {
                grant.give(project)?;
            }
        }
        // Tasks' claim refs are purged first, so that a failure leaves the whole purge to the next
        // sync.
        if carries_a_purge {
            purge_claims(repo, remote, &ours)?;
        }
        let Err(error) = repo.push(remote, journal::REF, theirs.tip, tip) else {
            synced.pushed += ours.runs_not_in(&theirs)?.len();
            synced.purged |= theirs.tip.is_some() && carries_a_purge;
            return repo.clearing_stale_lock(&tracking, || repo.set_mirror_ref(&tracking, tip));
        };
        // The wait depends on the process id, so that two processes which collided do not collide
        // again.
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
            .clearing_stale_lock(tracking, || repo.fetch(remote, journal::REF, tracking))
            .and_then(|()| repo.resolve(tracking)),
    };
    let hint = format!("the journal here is safe; sync again when {} can be reached", remote.name);
    let tip = fetch().map_err(|error| error.hint(hint))?;
    Journal::at(repo, tip).map_err(|error| error.in_file(format!("the journal on {}", remote.name)))
}

/// Removes the text that has been purged from the journal from a remote's claims, the refs by which
/// workers take tasks.
fn purge_claims(repo: &Repo, remote: &Remote, journal: &Journal<'_>) -> Result<()> {
    let claims = repo.remote_refs(remote, &[&format!("{CLAIMS}*")])?;
    let missing = claims.iter().filter(|(_, tip)| !repo.has_commit(**tip));
    let missing: Vec<_> = missing.map(|(name, _)| name.as_str()).collect();
    if !missing.is_empty() {
        repo.fetch_objects(remote, &missing)?;
    }
    for (name, &tip) in &claims {
        if let Some(new) = journal.purged_claim(name, tip)? {
            repo.push_without_hook(remote, Move { name, old: Some(tip), new }).map_err(
                |error| error.hint("the purge has not reached this remote yet; sync again"),
            )?;
        }
    }
    Ok(())
}
