//! Finishes the search index, syncs, mines and pushes review branches without a person, in the
//! detached process that a hook starts. There is no daemon, and one process works at a time.
//!
//! Start with [`run`]. [`consent`] records that a person allows automatic syncs, [`exchange`] talks
//! to the remote, and [`step`] reports each part's failure to `penta status` and `penta doctor`.

pub mod consent;
mod exchange;
mod step;

use crate::base::Result;
use crate::base::files::Lock;
use crate::base::git::Repo;
use crate::hook::{self, Pace};
use crate::knowledge::search;
use crate::learning::{cluster, gepa};
use crate::store::config::Module;
use crate::store::hook_log::{self, state};
use crate::store::project::Project;
use crate::store::review::{self, Base, Branch, Key, State, notice};
use step::Step;

/// Does the background work that is due, such as syncing and searching the runs for rules. Failures
/// are logged, since nobody sees this process's output.
pub fn run(repo: &Repo) -> Result<()> {
    run_in_turn(repo).inspect_err(|error| hook_log::record_fault(repo, None, error))
}

fn run_in_turn(repo: &Repo) -> Result<()> {
    // One process may queue behind the one at work, so that the runs of the last turn are not
    // missed. Any further process would find nothing left to do.
    let Some(in_queue) = Lock::if_free(&state::folder(repo, "background-queue.lock"))? else {
        return Ok(());
    };
    let _at_work = Lock::take(&state::folder(repo, "background.lock"))?;
    drop(in_queue);

    // The project is opened afresh, so that it has no tenant, and `--trust` does not apply.
    let project = &Project::open(repo.root())?;
    if search::mark_of_unfinished_index(repo).exists() {
        Step::Index.run(repo, || search::finish_index(project).map(Some));
    }
    let synced = Step::Sync.run(repo, || exchange::sync_if_due(project));
    let Some(base) = Base::look_up(repo, &project.config)? else { return Ok(()) };
    Step::Tidy.run(repo, || tidy(project, &base).map(Some));
    if synced.is_some() && project.config.is_on(Module::Cluster) {
        Step::Promote.run(repo, || cluster::offer_promotions(project).map(Some));
    }
    if project.config.is_on(Module::Gepa) && project.config.gepa.background {
        Step::Deduplicate.run(repo, || gepa::propose_removing_repeats(project, &base).map(Some));
        let catch_up = || hook::archive_pending(project, Pace::AtOnce);
        Step::Mine.run(repo, || Ok(gepa::mine_if_due(project, &base, catch_up)?.then_some(())));
    }
    if let Some(remote) = synced.and_then(|it| it.takes_branches) {
        Step::Push.run(repo, || exchange::push_branches(project, &remote).map(Some));
    }
    Ok(())
}

/// Withdraws the user's consent to automatic syncs, and clears the errors that those syncs have
/// logged. Returns whether automatic syncs had been allowed.
pub fn end_automatic_syncs(repo: &Repo) -> Result<bool> {
    let was_allowed = consent::Consent::withdraw(repo)?;
    [Step::Sync, Step::Push].into_iter().for_each(|step| step.clear_fault(repo));
    Ok(was_allowed)
}

/// Deletes the merged review branches of rules and of agents' promotions, and records which of the
/// teammates' branches wait for review.
fn tidy(project: &Project, base: &Base) -> Result<()> {
    let repo = &project.repo;
    let Some(_no_accept) = Lock::if_free(&repo.local_dir().join("review.lock"))? else {
        return Ok(());
    };
    for branch in Branch::all(repo)? {
        if is_routine(&branch.key(repo, base)?)
            && branch.summary(repo, base)?.state == State::Landed
        {
            review::drop_unless_edited(project, &branch)?;
        }
    }
    notice::update(repo, base)
}

/// Tells whether a proposed change is of a kind that penta makes in the background: a new rule, the
/// removal of duplicate rules, or an agent's promotion to a stage that it has earned.
fn is_routine(key: &Key) -> bool {
    key.suggestion_id().is_some()
        || Key::is_for_repeats(key.branch())
        || cluster::earned_stage(key).is_some()
}
